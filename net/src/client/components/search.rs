//! A client's search for a successor: when it begins, and whom it has tried.

use crate::time::{Micros, SECOND};

/// After this much silence, a client looks for a successor.
const SUSPICIOUS_SILENCE: Micros = 5 * SECOND / 2;
/// Each successor has this head start over the next.
const HEAD_START: Micros = 3 * SECOND / 2;
const MAX_PLEDGES: u32 = 8;

#[derive(Default)]
pub struct Search {
    /// When the connection to the relay was closed.
    closed_at: Option<Micros>,
    is_relay_gone: bool,
    /// When the search began, and how many successors it has tried.
    running: Option<(Micros, usize)>,
    /// How many successors the client has pledged itself to, since it last had a relay.
    pledges: u32,
    moves: u32,
}

impl Search {
    pub fn note_closed(&mut self, now: Micros, is_relay_gone: bool) {
        self.closed_at.get_or_insert(now);
        // A successor that gives up says nothing of the relay before it.
        self.is_relay_gone |= is_relay_gone && self.pledges == 0;
    }

    pub fn is_closed(&self) -> bool {
        self.closed_at.is_some()
    }

    pub fn is_relay_gone(&self) -> bool {
        self.is_relay_gone
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether the client has left its relay, and has no new one yet.
    pub fn is_pledged(&self) -> bool {
        self.pledges > 0
    }

    pub fn may_pledge(&self) -> bool {
        self.is_running() && self.pledges < MAX_PLEDGES
    }

    /// Ends the search if the relay has been heard since it began. Returns whether it did.
    pub fn withdraw_if_heard(&mut self, last_heard: Micros) -> bool {
        self.running.take_if(|(since, _)| self.closed_at.is_none() && last_heard >= *since).is_some()
    }

    /// The rank of the next successor to try, and when.
    pub fn next(&self, last_heard: Micros) -> (usize, Micros) {
        match self.running {
            Some((since, tried)) => (tried, since + HEAD_START * tried as Micros),
            None => (0, self.closed_at.unwrap_or(last_heard + SUSPICIOUS_SILENCE)),
        }
    }

    pub fn note_tried(&mut self, now: Micros) {
        self.running.get_or_insert((now, 0)).1 += 1;
    }

    pub fn pledge(&mut self) {
        (self.closed_at, self.running, self.pledges) = (None, None, self.pledges + 1);
    }

    pub fn finish(&mut self) {
        *self = Self { moves: self.moves + 1, running: self.running, ..Self::default() };
    }

    /// How often the match has gone on at another relay.
    pub fn moves(&self) -> u32 {
        self.moves
    }
}
