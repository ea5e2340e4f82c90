//! Own commands that the referee has refused, until the game reads them.

use std::collections::VecDeque;

use phalanx_engine::{Game, TurnNumber, wire};

use super::Client;
use crate::{MAX_BACKLOG_BYTES, MAX_REASON_BYTES};

/// An own command that the referee has refused. It never runs, and no other player hears of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RefusedCommand<C> {
    /// The turn that would have had it.
    pub turn: TurnNumber,
    /// The command.
    pub command: C,
    /// What [`Game::vet`] said.
    pub reason: String,
}

#[derive(Default)]
pub(super) struct UnreadRefusals {
    encoded: VecDeque<RefusedCommand<Vec<u8>>>,
    bytes: usize,
}

impl UnreadRefusals {
    pub fn add(&mut self, turn: TurnNumber, command: Vec<u8>, reason: &str) {
        self.bytes += command.len() + MAX_REASON_BYTES;
        let reason = reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].into();
        self.encoded.push_back(RefusedCommand { turn, command, reason });
        while self.bytes > MAX_BACKLOG_BYTES {
            self.take();
        }
    }

    fn take(&mut self) -> Option<RefusedCommand<Vec<u8>>> {
        self.encoded.pop_front().inspect(|refused| self.bytes -= refused.command.len() + MAX_REASON_BYTES)
    }
}

impl<G: Game> Client<G> {
    /// The oldest own command that the referee has refused, in the turns run so far. The newest 4 MiB of them are kept.
    pub fn poll_refusal(&mut self) -> Option<RefusedCommand<G::Command>> {
        std::iter::from_fn(|| self.refusals.take()).find_map(|RefusedCommand { turn, command, reason }| {
            Some(RefusedCommand { turn, command: wire::decode(&command).ok()?, reason })
        })
    }
}
