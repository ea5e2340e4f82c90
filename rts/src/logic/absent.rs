//! Takes the place of this folder without the feature `logic`, and refuses every match that has any.

use phalanx_engine::{Notice, PlayerId, SetupError, Turn};

use crate::{
    context::Context,
    events::Event,
    orders::Command,
    rules::{Logic, LogicError},
    setup::Setup,
    world::{LogicState, World, shown},
};

pub(crate) enum LogicTurn {}

fn refusal(file: &str) -> LogicError {
    LogicError { file: shown(file), line: 1, cause: "this build cannot run logic: it lacks the feature `logic`".into() }
}

pub(crate) fn load(context: &mut Context) -> Result<Option<Box<LogicState>>, SetupError> {
    context.rules().logic.first().map_or(Ok(None), |logic| Err(SetupError::new(refusal(logic.file()).to_string())))
}

impl Logic {
    /// Reads logic, in a build with the feature `logic`.
    pub fn new(file: &str, _source: &str) -> Result<Self, LogicError> {
        Err(refusal(file))
    }
}

impl Setup {
    /// Lists what is wrong with the logic, in a build with the feature `logic`.
    pub fn check_logic(&self) -> Vec<LogicError> {
        self.rules.logic.iter().map(|logic| refusal(logic.file())).collect()
    }
}

impl World {
    pub(crate) fn begin_logic(&self, _: &Context, _: &Turn<Command>, _: &[Event]) -> Option<LogicTurn> {
        None
    }

    pub(crate) fn run_logic_and_defeats(&self, _: &Context, turn: &LogicTurn, _: &[(PlayerId, Notice)], _: &[Event]) {
        match *turn {}
    }
}
