//! The hashes that a client has yet to send to the relay.
//!
//! Under `wait` a client can run a turn before the relay has its own part of it. The hash waits here until the relay
//! does, since the relay drops a client that reports on a turn that is not complete.

use std::collections::VecDeque;

use phalanx_engine::{Outcome, TurnNumber, state::StateHash};

use crate::protocol::Report;

#[derive(Default)]
pub struct HashReports {
    unsent: VecDeque<Report>,
    /// The turn that the first unsent hash is about.
    first_unsent: TurnNumber,
    is_game_over: bool,
}

impl HashReports {
    pub fn start_at(&mut self, turn: TurnNumber) {
        self.first_unsent = turn;
    }

    /// Forgets all that was reported of a state that a snapshot has replaced.
    pub fn restart_at(&mut self, turn: TurnNumber) {
        *self = Self { first_unsent: turn, ..Self::default() };
    }

    /// Queues the hash of the oldest turn before `next_turn` that lacks one. Returns whether there is such a turn.
    pub fn add_hash(&mut self, hash: StateHash, next_turn: TurnNumber) -> bool {
        let is_owed = !self.is_game_over && self.first_unsent + (self.unsent.len() as TurnNumber) < next_turn;
        if is_owed {
            self.unsent.push_back(Report::Hash(hash));
        }
        is_owed
    }

    /// Queues the report that the game is over. Returns false if that has been said before.
    pub fn add_game_over(&mut self, outcome: Option<Outcome>) -> bool {
        let is_new = !std::mem::replace(&mut self.is_game_over, true);
        if is_new {
            self.unsent.push_back(Report::Over(outcome));
        }
        is_new
    }

    pub fn is_game_over(&self) -> bool {
        self.is_game_over
    }

    /// The next report, unless it is the hash of a turn beyond the `confirmed` ones.
    pub fn take_sendable(&mut self, confirmed: TurnNumber) -> Option<Report> {
        let report = self.unsent.pop_front_if(|it| matches!(it, Report::Over(_)) || self.first_unsent < confirmed)?;
        self.first_unsent += u32::from(matches!(report, Report::Hash(_)));
        Some(report)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_waits_for_its_turn_to_be_confirmed_and_the_end_waits_behind_it() {
        let (mut reports, hash) = (HashReports::default(), StateHash::default());
        assert!(reports.add_hash(hash, 1) && !reports.add_hash(hash, 1));
        assert!(reports.add_game_over(None) && !reports.add_game_over(None));
        let sent = [0, 1, 1].map(|confirmed| reports.take_sendable(confirmed));
        assert_eq!(sent, [None, Some(Report::Hash(hash)), Some(Report::Over(None))]);
    }
}
