//! A route: the goal and the corridor of sectors that leads to it. It is part of the state.

use phalanx_engine::{
    Column,
    math::{Fx, Vec2},
};

use super::sector::{SectorGrid, sector_of};
use crate::{map::Cell, revision::revised};

/// The next leg is planned this many cells before the waypoint, so that nobody swerves to reach it.
pub(crate) const LEG_OVERLAP: u32 = 48;

/// All that a field is computed from, besides the layer. It is state, and the field is a cache of it.
#[derive(Debug, Default, PartialEq, Eq, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Route {
    pub goal: Cell,
    /// The cells that the group needs to stand on.
    pub room: u32,
    /// Whether the goal is only a waypoint, before which the rest of the way must be planned.
    pub is_leg: bool,
    /// The indexes of the corridor's sectors, ascending.
    pub sectors: Column<u16>,
    /// The [packed](Cell::packed) cells that count as walls, because units stand there who will not make way.
    pub avoided: Column<u32>,
}

revised!(Route { goal, room, is_leg, sectors } since 2 { avoided });

impl Route {
    /// Whether a field can be built from this. The goal must be on the map.
    pub fn is_valid(&self, grid: SectorGrid) -> bool {
        self.sectors.iter().all(|sector| usize::from(*sector) < grid.count())
            && self.sectors.is_sorted_by(|a, b| a < b)
            && self.sectors.contains(&grid.index(sector_of(self.goal)))
            && self.avoided.iter().all(|cell| grid.contains(sector_of(Cell::unpacked(*cell))))
    }

    /// Whether it covers any of these sectors, which must be ascending. Only a change there can change its field.
    pub fn crosses(&self, sectors: &[u16]) -> bool {
        let (few, many) = if sectors.len() < self.sectors.len() {
            (sectors, &self.sectors[..])
        } else {
            (&self.sectors[..], sectors)
        };
        few.iter().any(|sector| many.binary_search(sector).is_ok())
    }

    /// Whether a straight walk would lead through a cell that it avoids.
    pub fn avoids_line(&self, from: Vec2, to: Vec2) -> bool {
        let (ahead, length) = (to - from).direction_and_length();
        let above = |y: i32| self.avoided.partition_point(|cell| Cell::unpacked(*cell).y < y);
        let rows =
            self.avoided.iter().take(above(from.y.max(to.y).floor() + 2)).skip(above(from.y.min(to.y).floor() - 1));
        rows.map(|cell| Cell::unpacked(*cell).centre() - from).any(|offset| {
            (Fx::ZERO..=length).contains(&offset.dot(ahead))
                && offset.dot(ahead.perpendicular()).abs() < Fx::ratio(3, 4)
        })
    }
}
