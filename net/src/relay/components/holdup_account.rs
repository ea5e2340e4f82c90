//! One seat's account of the waiting that it has caused.

use phalanx_engine::TurnNumber;

use crate::time::{Micros, SECOND};

/// Each second of play makes up for this many seconds of waiting, so a slow machine may run at a fifth of the speed.
const REPAID_PER_SECOND_OF_PLAY: Micros = 4;
/// How much waiting a player is forgiven while large turns get through.
pub const FORGIVENESS: Micros = 120 * SECOND;
/// A stream that moves at least this fast excuses the wait for it.
const EXCUSING_BYTES_PER_SECOND: Micros = 16 << 10;
/// A turn that nobody has finished after this long never will be. It is also the most credit that a player can have.
pub const LONGEST_TURN: Micros = 600 * SECOND;

pub struct HoldupAccount {
    debt: Micros,
    credit: Micros,
    /// How much more waiting is forgiven while a large turn is getting through.
    forgiveness: Micros,
    /// The bytes that the player's turn streams had delivered when time was last booked.
    delivered: u64,
    /// The player has been able to run every turn before this one since that moment.
    backlog: (TurnNumber, Micros),
    /// The player spent this long on the turns before that one while somebody else was not running them yet.
    head_start: (TurnNumber, Micros),
}

impl HoldupAccount {
    pub fn new() -> Self {
        Self { debt: 0, credit: 0, forgiveness: FORGIVENESS, delivered: 0, backlog: (0, 0), head_start: (0, 0) }
    }

    /// Gives a player who has returned a fresh start, except in how much they can still be forgiven.
    pub fn reopen(&mut self) {
        (self.debt, self.credit, self.backlog, self.head_start) = (0, 0, (0, 0), (0, 0));
    }

    /// How long the player has held the match up, less what they have made up for.
    pub fn debt(&self) -> Micros {
        self.debt
    }

    /// How much longer than the fastest player this one may take over turns that are slow for all.
    pub fn credit(&self) -> Micros {
        self.credit
    }

    /// Books the time for which the match has `waited` for this player, if it has, and the time that it has `played`.
    /// `delivered` is the total of the bytes that have got through on the player's turn streams.
    pub fn book(&mut self, waited: Option<Micros>, played: Micros, delivered: u64) {
        let moved = delivered.saturating_sub(std::mem::replace(&mut self.delivered, delivered));
        if let Some(waited) = waited {
            self.charge(waited, moved as Micros);
        }
        self.debt = (self.debt - played * REPAID_PER_SECOND_OF_PLAY).max(0);
    }

    fn charge(&mut self, waited: Micros, moved_bytes: Micros) {
        let covered = waited.min(self.credit);
        let owed = self.debt + waited - covered;
        let excused = (moved_bytes * SECOND / EXCUSING_BYTES_PER_SECOND).min(self.forgiveness).min(owed);
        (self.debt, self.credit, self.forgiveness) =
            (owed - excused, self.credit - covered, self.forgiveness - excused);
    }

    /// Gives credit for time that every player has lost.
    pub fn add_credit(&mut self, lost: Micros) {
        self.credit = (self.credit + lost * REPAID_PER_SECOND_OF_PLAY).min(LONGEST_TURN);
    }

    /// Lowers the credit to at most this.
    pub fn cap_credit(&mut self, most: Micros) {
        self.credit = self.credit.min(most).max(0);
    }

    /// Whether the player has already lost time over this turn, before the others could begin it.
    pub fn has_head_start(&self, turn: TurnNumber) -> bool {
        self.head_start.0 > turn && self.head_start.1 > 0
    }

    /// Notes time that the player loses alone. What they lost over turns that even the `slowest` has run no longer counts.
    pub fn add_head_start(&mut self, elapsed: Micros, slowest: TurnNumber) {
        let (until, spent) = self.head_start;
        self.head_start = (self.backlog.0, elapsed + if until > slowest { spent } else { 0 });
    }

    pub fn spend_head_start(&mut self, elapsed: Micros) {
        self.head_start.1 -= elapsed;
    }

    /// Once the player has `reported` on their last backlog of turns, starts to time the next, which ends at
    /// `runnable`.
    pub fn note_backlog(&mut self, reported: TurnNumber, runnable: TurnNumber, now: Micros) {
        if reported >= self.backlog.0 {
            self.backlog = (runnable, now);
        }
    }

    pub fn backlog_since(&self) -> Micros {
        self.backlog.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credit_a_moving_stream_and_play_each_make_up_for_waiting() {
        let mut account = HoldupAccount::new();
        account.add_credit(SECOND);
        account.book(Some(10 * SECOND), 0, EXCUSING_BYTES_PER_SECOND as u64);
        assert_eq!((account.debt(), account.credit()), (5 * SECOND, 0));
        account.book(None, SECOND, 0);
        assert_eq!(account.debt(), SECOND);
    }
}
