//! The storage for queued orders: one linked list for each unit, all in one table.

use phalanx_engine::table;
use serde::{Deserialize, Serialize};

/// The most orders that wait behind a unit's present one.
pub const MAX_QUEUED_ORDERS: usize = 64;

/// The most queued orders in a whole match.
pub(crate) const MAX_ENTRIES: usize = 1 << 22;

pub(crate) const NO_ENTRY: u32 = u32::MAX;

table! {
    /// Each unit's entries are a linked list, and so are the spare ones.
    pub(crate) QueueEntries of QueueEntry {
        group: u32,
        spot_x: i16,
        spot_y: i16,
        next: u32,
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(crate) struct OrderQueues {
    pub entries: QueueEntries,
    pub first_spare: u32,
    pub in_use: u32,
}

impl OrderQueues {
    /// The indexes of a list. It ends early at one that is out of bounds.
    pub fn list(&self, first: u32) -> impl Iterator<Item = usize> {
        let known = |index: u32| Some(index as usize).filter(|index| *index < self.entries.len());
        std::iter::successors(known(first), move |index| known(self.entries.next[*index]))
    }
}
