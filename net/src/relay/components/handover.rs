//! The state of a relay whose match can be handed over.

use crate::{Succession, time::Micros};

pub struct Handover {
    pub succession: Succession,
    pub term: u32,
    /// The term with which the match came to this relay.
    pub first_term: u32,
    pub note: Vec<u8>,
    /// Whether an arbiter, such as a hub, decides a tie.
    pub has_arbiter: bool,
    /// Whether the arbiter has decided the present tie for this relay.
    pub has_won: bool,
    pub doubt: Option<Doubt>,
    edition: u64,
}

/// The relay has players whom it cannot reach, and may not drop.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub since: Micros,
    /// They would need the arbiter to go on.
    pub is_tie: bool,
}

impl Handover {
    pub fn new(succession: Succession, term: u32, note: Vec<u8>) -> Self {
        Self { succession, term, first_term: term, note, has_arbiter: false, has_won: false, doubt: None, edition: 1 }
    }

    /// Counts the changes to the roster, from 1.
    pub fn edition(&self) -> u64 {
        self.edition
    }

    pub fn revise(&mut self) {
        self.edition += 1;
    }
}
