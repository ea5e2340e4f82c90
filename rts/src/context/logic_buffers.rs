//! The compiled logic, and what a turn hands to it.

use std::time::Duration;

use phalanx_engine::PlayerId;

use super::Context;
use crate::orders::{Order, UnitId};

/// One of the logic's own commands, with those of its units that live and are the player's.
#[derive(Clone)]
#[cfg_attr(not(feature = "logic"), expect(dead_code, reason = "only the logic reads it"))]
pub(crate) struct LogicCommand {
    pub player: PlayerId,
    pub order: Order,
    pub units: Vec<UnitId>,
}

#[derive(Clone, Default)]
pub(crate) struct LogicBuffers {
    #[cfg(feature = "logic")]
    pub program: Option<std::sync::Arc<crate::interpreter::Program>>,
    pub commands: Vec<LogicCommand>,
    pub cost: LogicCost,
}

/// What the logic did in one turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogicCost {
    /// The steps that it took, which are the same on every machine.
    pub steps: u32,
    /// The time that it took, if the [workers have a clock](phalanx_engine::Workers::with_clock).
    pub time: Duration,
}

impl Context {
    /// What the logic did in the last turn that ran with this context.
    pub fn logic_cost(&self) -> LogicCost {
        self.logic.cost
    }
}
