//! What one member has reported of its state: its hashes, until they are checked, and whom it sees as defeated.

use std::collections::VecDeque;

use phalanx_engine::{PlayerId, TurnNumber};

use crate::{
    Breach,
    protocol::{Report, SeatSet},
    relay::components::log::Log,
};

#[derive(Default)]
pub struct ReceivedReports {
    /// The reports on the turns from `checked` on.
    unchecked: VecDeque<Report>,
    checked: TurnNumber,
    is_game_over: bool,
    is_from_snapshot: bool,
    defeated: SeatSet,
}

impl ReceivedReports {
    pub fn new(first_turn: TurnNumber) -> Self {
        Self { checked: first_turn, ..Self::default() }
    }

    /// How many of the member's turns are known to have the agreed hash.
    pub fn checked(&self) -> TurnNumber {
        self.checked
    }

    /// The turn that the member's next report is about.
    pub fn next_turn(&self) -> TurnNumber {
        self.checked + self.unchecked.len() as TurnNumber
    }

    /// The report on the first turn that is not checked.
    pub fn oldest(&self) -> Option<Report> {
        self.unchecked.front().copied()
    }

    /// Whether the member has said that the game is over.
    pub fn is_game_over(&self) -> bool {
        self.is_game_over
    }

    /// Whether the member's state comes from a snapshot, and not from running every turn that the first players ran.
    pub fn is_from_snapshot(&self) -> bool {
        self.is_from_snapshot
    }

    /// Takes a report from a member that can have run at most `could_have_run` turns.
    pub fn add(&mut self, report: Report, could_have_run: TurnNumber) -> Result<(), Breach> {
        let is_last = matches!(report, Report::Over(_));
        if self.is_game_over || self.next_turn() + u32::from(!is_last) > could_have_run {
            return Err(Breach::TooEarly);
        }
        self.unchecked.push_back(report);
        self.is_game_over = is_last;
        Ok(())
    }

    /// Checks the reports on the turns that are agreed. The error is the first turn that differs.
    pub fn check(&mut self, log: &Log) -> Result<(), TurnNumber> {
        while let Some(report) = self.unchecked.pop_front_if(|_| self.checked < log.agreed()) {
            if log.hash(self.checked).is_some_and(|agreed| report != Report::Hash(agreed)) {
                return Err(self.checked);
            }
            self.checked += 1;
        }
        Ok(())
    }

    /// Forgets the unchecked reports of a member that has diverged.
    pub fn discard(&mut self) {
        self.unchecked.clear();
    }

    /// Notes that the member has restored a true snapshot, and reports on `next_turn` next.
    pub fn restart_from_snapshot(&mut self, next_turn: TurnNumber) {
        *self = Self { is_from_snapshot: true, defeated: self.defeated, ..Self::new(next_turn) };
    }

    pub fn set_defeated(&mut self, seats: SeatSet) {
        self.defeated = seats;
    }

    pub fn says_defeated(&self, player: PlayerId) -> bool {
        self.defeated.contains(player)
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::state::StateHash;

    use super::*;

    #[test]
    fn the_first_wrong_hash_is_named_and_none_is_taken_for_an_unsent_turn() {
        let (mut reports, mut log) = (ReceivedReports::new(0), Log::new(0));
        for (agreed, reported) in [(1, 1), (2, 9)] {
            log.close_next();
            log.agree(StateHash(agreed));
            reports.add(Report::Hash(StateHash(reported)), 2).unwrap();
        }
        assert_eq!(reports.add(Report::Hash(StateHash(3)), 2), Err(Breach::TooEarly));
        assert_eq!((reports.check(&log), reports.checked()), (Err(1), 1));
    }
}
