//! All that a match's logic remembers.

use std::{
    collections::{BTreeMap, VecDeque},
    fmt,
};

use phalanx_engine::{Column, TurnNumber, state::Key, wire::bounded};
use serde::{Deserialize, Serialize};

use super::{
    board::Board,
    region::Region,
    state::World,
    stored_value::{Record, Value, size_of_text},
};

/// The most values in the store and the timers together.
pub(crate) const MAX_STORE_SIZE: usize = 1 << 18;
pub(crate) const MAX_WATCHES: usize = 64;
/// The most calls of the logic's functions inside each other, counting the hook.
pub(crate) const MAX_CALLS: usize = 32;

/// The names are such that the match's key `scores` has the path `logic.scores`, and no key has the path of another field.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(crate) struct LogicState {
    #[serde(rename = "")]
    pub of_match: Record,
    /// One for each player, and for the creeps.
    #[serde(rename = "@players")]
    pub of_players: Vec<Record>,
    /// By id, for each unit that has any key.
    #[serde(rename = "@units")]
    pub of_units: BTreeMap<Key<u32>, Record>,
    /// In the order in which they are due, and then in which they were set.
    #[serde(rename = "@timers")]
    pub timers: VecDeque<Timer>,
    /// How many values the four fields above count as.
    #[serde(rename = "@size")]
    pub size: u32,
    #[serde(rename = "@watches", deserialize_with = "bounded::<_, _, MAX_WATCHES>")]
    pub watches: Vec<Watch>,
    /// One for each seat.
    #[serde(rename = "@boards")]
    pub boards: Vec<Board>,
    /// Whether a player stays in the match without units or buildings.
    #[serde(rename = "@replaces_defeat")]
    pub replaces_defeat: bool,
    /// Whether the logic has ended the match. It is then never called again.
    #[serde(rename = "@has_ended")]
    pub has_ended: bool,
    #[serde(rename = "@fault")]
    pub fault: Option<LogicFault>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Timer {
    pub due: TurnNumber,
    /// The turns until it is due again, or 0 if it runs once.
    pub period: u32,
    /// The index of the file that has the function.
    pub file: u8,
    pub function: String,
    pub value: Option<Value>,
}

/// An area whose comings and goings the logic hears of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Watch {
    pub name: String,
    pub regions: Vec<Region>,
    /// The ids of the units that were in it at the last look, in slot order.
    pub inside: Column<u32>,
}

/// The error, or the exhausted limit, with which logic has ended a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LogicFault {
    /// The turn in which it happened, which is the match's last.
    pub turn: TurnNumber,
    /// The name of the file.
    pub file: String,
    /// What went wrong.
    pub cause: String,
    /// Each function that was running and the line that it had reached, from the innermost out to the hook.
    #[serde(deserialize_with = "bounded::<_, _, MAX_CALLS>")]
    pub stack: Vec<(String, u32)>,
}

impl Timer {
    pub fn size(&self) -> usize {
        1 + size_of_text(&self.function) + self.value.as_ref().map_or(0, Value::size)
    }
}

impl LogicFault {
    /// The line on which it happened.
    pub fn line(&self) -> u32 {
        self.stack.first().map_or(1, |(_, line)| *line)
    }
}

/// It has a line for each call, and one for each run of equal calls.
impl fmt::Display for LogicFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the logic failed in turn {}: {}: line {}: {}", self.turn, self.file, self.line(), self.cause)?;
        self.stack.chunk_by(PartialEq::eq).try_for_each(|run| {
            let (function, line) = &run[0];
            write!(f, "\n    in {function}, line {line}")?;
            if run.len() > 1 { write!(f, ", {} times", run.len()) } else { Ok(()) }
        })
    }
}

impl World {
    /// What went wrong, if the logic has ended the match with an error. The outcome is then a draw.
    pub fn logic_fault(&self) -> Option<&LogicFault> {
        self.logic.as_ref()?.fault.as_ref()
    }
}
