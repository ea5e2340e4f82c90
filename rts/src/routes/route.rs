//! A route: the goal and the corridor of sectors that leads to it. It is part of the state.

use phalanx_engine::Column;
use serde::{Deserialize, Serialize};

use super::layer::{Layer, sector_of};
use crate::map::{Cell, Footprint};

/// The next leg is planned this many cells before the waypoint, so that nobody swerves to reach it.
pub(crate) const LEG_OVERLAP: u32 = 48;

/// All that a field is computed from, besides the layer. It is state, and the field is a cache of it.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Route {
    pub goal: Cell,
    /// The cells that the group needs to stand on.
    pub room: u32,
    /// Whether the goal is only a waypoint, before which the rest of the way must be planned.
    pub is_leg: bool,
    /// The indexes of the corridor's sectors, ascending.
    pub sectors: Column<u16>,
}

impl Route {
    /// Whether a field can be built from this. The goal must be on the map.
    pub fn is_valid(&self, layer: &Layer) -> bool {
        self.sectors.iter().all(|sector| usize::from(*sector) < layer.labels().len())
            && self.sectors.is_sorted_by(|a, b| a < b)
            && self.sectors.contains(&layer.sector_index(sector_of(self.goal)))
    }

    /// Whether a change of the ground in this square can change the field.
    pub fn crosses(&self, layer: &Layer, square: Footprint) -> bool {
        layer.sectors_under(square).any(|sector| self.sectors.binary_search(&sector).is_ok())
    }
}
