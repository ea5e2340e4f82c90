//! Whether a lobby is *settled*, which it is while every seat is taken and ready.
//!
//! Each time that it settles, a new *round* of loading begins. If a player leaves before the start, it reopens.

use crate::time::{Micros, SECOND};

/// An open lobby is sent this often even if nothing changes, so that its round trips stay current.
const REFRESH_GAP: Micros = 2 * SECOND;

#[derive(Default)]
pub struct Lobby {
    is_settled: bool,
    round: u32,
    shown_at: Micros,
}

impl Lobby {
    /// Settles an open lobby if everyone is ready. Returns the round if the lobby is then settled.
    pub fn settle_if(&mut self, is_everyone_ready: impl FnOnce() -> bool) -> Option<u32> {
        if !self.is_settled && is_everyone_ready() {
            self.is_settled = true;
            self.round += 1;
        }
        self.settled_round()
    }

    pub fn reopen(&mut self) {
        self.is_settled = false;
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// The newest round, counted from 1.
    pub fn round(&self) -> u32 {
        self.round
    }

    pub fn settled_round(&self) -> Option<u32> {
        self.is_settled.then_some(self.round)
    }

    pub fn note_shown(&mut self, now: Micros) {
        self.shown_at = now;
    }

    pub fn is_refresh_due(&self, now: Micros) -> bool {
        !self.is_settled && now - self.shown_at >= REFRESH_GAP
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_settling_begins_one_round() {
        let mut lobby = Lobby::default();
        assert_eq!([false, true, true].map(|is_ready| lobby.settle_if(|| is_ready)), [None, Some(1), Some(1)]);
        assert!(!lobby.is_refresh_due(REFRESH_GAP));
        lobby.reopen();
        assert!(lobby.is_refresh_due(REFRESH_GAP));
        assert_eq!(lobby.settle_if(|| true), Some(2));
    }
}
