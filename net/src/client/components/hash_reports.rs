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
    /// The report that the game is over, once it has been made.
    game_over: Option<Report>,
}

impl HashReports {
    pub fn start_at(&mut self, turn: TurnNumber) {
        self.first_unsent = turn;
    }

    /// Forgets all that was reported of a state that a snapshot has replaced.
    pub fn restart_at(&mut self, turn: TurnNumber) {
        *self = Self { first_unsent: turn, ..Self::default() };
    }

    /// Queues these hashes of the turns from `first` on for a successor, in place of all others.
    pub fn send_again(&mut self, first: TurnNumber, hashes: impl Iterator<Item = StateHash>) {
        (self.first_unsent, self.unsent) = (first, hashes.map(Report::Hash).chain(self.game_over).collect());
    }

    /// Queues the hash of the oldest turn before `next_turn` that lacks one. Returns that turn, if there is one.
    pub fn add_hash(&mut self, hash: StateHash, next_turn: TurnNumber) -> Option<TurnNumber> {
        let turn = self.first_unsent + self.unsent.len() as TurnNumber;
        (!self.is_game_over() && turn < next_turn).then(|| self.unsent.push_back(Report::Hash(hash))).and(Some(turn))
    }

    /// Queues the report that the game is over. Returns false if that has been said before.
    pub fn add_game_over(&mut self, outcome: Option<Outcome>) -> bool {
        let is_new = !self.is_game_over();
        if is_new {
            self.unsent.push_back(*self.game_over.insert(Report::Over(outcome)));
        }
        is_new
    }

    pub fn is_game_over(&self) -> bool {
        self.game_over.is_some()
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
        assert_eq!([reports.add_hash(hash, 1), reports.add_hash(hash, 1)], [Some(0), None]);
        assert!(reports.add_game_over(None) && !reports.add_game_over(None));
        let sent = [0, 1, 1].map(|confirmed| reports.take_sendable(confirmed));
        assert_eq!(sent, [None, Some(Report::Hash(hash)), Some(Report::Over(None))]);
    }
}
