//! A player's commands that did not fit in their turn's budget, oldest first.

use phalanx_engine::{Column, PlayerId};
use serde::{Deserialize, Serialize};

use super::state::World;
use crate::{events::Refusal, orders::Command};

/// The most bytes of one player's commands that can wait for a later turn. A usual command takes about 14.
pub const MAX_BACKLOG_BYTES: usize = 4 << 20;

/// The commands stay packed, so that a long backlog is hashed and copied at a column's speed.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Backlog {
    lengths: Column<u32>,
    bytes: Column<u8>,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    pub fn push(&mut self, command: &Command) -> Result<(), Refusal> {
        let bytes = command.pack();
        if self.bytes.len() + bytes.len() + size_of::<u32>() * (self.lengths.len() + 1) > MAX_BACKLOG_BYTES {
            return Err(Refusal::QueueFull);
        }
        self.lengths.push(bytes.len() as u32);
        self.bytes.extend(bytes);
        Ok(())
    }

    /// Makes what is left of a command the oldest again.
    pub fn put_back(&mut self, command: &Command) {
        let bytes = command.pack();
        self.lengths.insert(0, bytes.len() as u32);
        self.bytes.splice(..0, bytes);
    }

    /// Takes the oldest commands out and gives them to `run`, until that returns false.
    pub fn drain_while(&mut self, mut run: impl FnMut(Command) -> bool) {
        let (mut count, mut end) = (0, 0);
        for length in self.lengths.iter().map(|length| *length as usize) {
            (count, end) = (count + 1, end + length);
            if Command::unpack(&self.bytes[end - length..end]).is_some_and(|command| !run(command)) {
                break;
            }
        }
        self.lengths.drain(..count);
        self.bytes.drain(..end);
    }

    pub fn is_valid(&self) -> bool {
        self.lengths.iter().map(|length| u64::from(*length)).sum::<u64>() == self.bytes.len() as u64
    }
}

impl World {
    /// How many of a player's commands wait for a later turn, because earlier ones have used up the budget.
    pub fn commands_waiting(&self, player: PlayerId) -> usize {
        self.player(player).and(self.seats.get(player.index())).map_or(0, |seat| seat.backlog.lengths.len())
    }
}
