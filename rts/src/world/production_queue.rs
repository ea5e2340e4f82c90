//! The state of one building's production: its queue and its rally point.

use phalanx_engine::Column;
use serde::{Deserialize, Serialize};

use crate::orders::Point;

/// The most units in one building's queue.
pub const MAX_PRODUCTION_QUEUE: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ProductionQueue {
    /// The types to train, in order. The progress on the first is in the building's `work` column.
    pub queue: Column<u8>,
    pub rally: Option<Point>,
}
