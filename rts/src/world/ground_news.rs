//! What a team has lately learnt of buildings and deposits that came or went. Its routes then follow.

use phalanx_engine::{Column, TurnNumber};
use serde::{Deserialize, Serialize};

use crate::{
    map::{Footprint, SizeClass},
    routes::SectorGrid,
};

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(crate) struct GroundNews {
    /// The sectors that have changed since routes were last planned, in any order.
    pub sectors: Column<u16>,
    /// Whether ground was freed in any of them.
    pub has_opening: bool,
    /// Before this turn, the units that walk a straight line check at each look that it is still clear.
    pub rechecks_until: TurnNumber,
}

impl GroundNews {
    pub fn note(&mut self, grid: SectorGrid, square: Footprint, is_opening: bool) {
        self.sectors.extend(grid.under(square.grown(SizeClass::MOST_RINGS)));
        self.has_opening |= is_opening;
    }
}
