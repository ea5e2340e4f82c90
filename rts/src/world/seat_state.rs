//! What the simulation keeps for each player, and no view shows.

use serde::{Deserialize, Serialize};

use super::backlog::Backlog;
use crate::routes::SuspendedSearch;

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(crate) struct SeatState {
    /// None of the player's slots below this one is empty.
    pub first_free: u32,
    /// None of the player's slots from this one on has ever had a unit.
    pub slots_used: u32,
    /// The entries that the player's units have in the world's `agenda`.
    pub queued_orders: u32,
    pub backlog: Backlog,
    /// A route search that did not fit in its turn, and the index of its group. It lapses unless that `is_searching`.
    pub search: Option<(u32, SuspendedSearch)>,
}
