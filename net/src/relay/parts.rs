//! One player's commands, kept until every other player has been sent them.

use std::collections::VecDeque;

use phalanx_engine::{TurnNumber, wire::Bytes};

use crate::{Breach, COMMAND_OVERHEAD, MAX_BACKLOG_BYTES, MAX_TURN_BYTES, MAX_TURN_COMMANDS, protocol::Part};

#[derive(Default)]
pub(super) struct Parts {
    first: TurnNumber,
    turns: VecDeque<Vec<Box<[u8]>>>,
    size: usize,
}

fn size_of<'a>(commands: impl Iterator<Item = &'a [u8]>) -> usize {
    commands.map(|command| command.len() + COMMAND_OVERHEAD).sum()
}

impl Parts {
    /// How many turns the player has sent.
    pub fn count(&self) -> TurnNumber {
        self.first + self.turns.len() as TurnNumber
    }

    pub fn push(&mut self, part: &Part<'_>) -> Result<(), Breach> {
        let size = size_of(part.iter().map(|command| command.0));
        // A part can come before those that its sender has already run are dropped here, hence the extra turn's worth.
        if part.len() > MAX_TURN_COMMANDS || size > MAX_TURN_BYTES || self.size > MAX_BACKLOG_BYTES + MAX_TURN_BYTES {
            return Err(Breach::TooMuch);
        }
        self.size += size;
        self.turns.push_back(part.iter().map(|command| command.0.into()).collect());
        Ok(())
    }

    pub fn of_turn(&self, turn: TurnNumber) -> impl Iterator<Item = Bytes<'_>> {
        self.turns[(turn - self.first) as usize].iter().map(|command| Bytes(command))
    }

    pub fn drop_before(&mut self, turn: TurnNumber) {
        while self.first < turn
            && let Some(part) = self.turns.pop_front()
        {
            self.size -= size_of(part.iter().map(|command| &**command));
            self.first += 1;
        }
    }
}
