//! Tells which of the inputs that a member sends again after a handover are already in the log.

use std::collections::BTreeMap;

use phalanx_engine::{PlayerId, TurnNumber};

use crate::{Late, protocol::Input, relay::components::log::Log};

#[derive(Default)]
pub struct RepeatedInput {
    /// How many of the next inputs may be in the log.
    left: u32,
    /// Under `defer`, how often each of the member's commands is in the turns that it has yet to run.
    commands: BTreeMap<Box<[u8]>, u32>,
}

impl RepeatedInput {
    /// For a player whose own turns go on with `first`. Under `defer`, its first `repeated` inputs were sent before.
    pub fn new(late: Late, player: PlayerId, first: TurnNumber, repeated: u32, log: &Log) -> Self {
        if late == Late::Wait {
            return Self { left: log.closed().saturating_sub(first), ..Self::default() };
        }
        let mut commands = BTreeMap::new();
        for turn in first..log.closed() {
            for (_, command) in log.record(turn).commands.iter().filter(|(sender, _)| *sender == player) {
                *commands.entry(command.0.into()).or_default() += 1;
            }
        }
        Self { left: repeated, commands }
    }

    /// Takes the member's next input, and says whether the log has it.
    pub fn is_logged(&mut self, input: &Input<'_>) -> bool {
        let Some(left) = self.left.checked_sub(1) else { return false };
        self.left = left;
        let Input::Deferred(_, command) = input else { return true };
        let count = command.and_then(|command| self.commands.get_mut(command.0)).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    }
}
