//! The fine half of a route: a direction and a distance for each cell of a corridor.

use serde::{Deserialize, Serialize};

use super::{
    Footprint, Layer, Wave,
    corridor::LEG_OVERLAP,
    layer::{SECTOR_CELLS, sector_of, within_sector},
};
use crate::{
    Column,
    math::{Fx, Vec2},
    rts::Cell,
};

/// A direction's code is a quadrant in the top two bits and a slant from 1 to 63, where 32 is the diagonal.
pub(super) const DIAGONAL: i32 = 32;
const NO_DIRECTION: u8 = 0;
pub(super) const AT_GOAL: u8 = 0x40;

/// All that a field is computed from, besides the layer. It is state, and the field is a cache of it.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(in crate::rts) struct Route {
    pub goal: Cell,
    /// The cells that the group needs to stand on.
    pub room: u32,
    /// Whether the goal is only a waypoint, before which the rest of the way must be planned.
    pub is_leg: bool,
    /// Ascending.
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

/// What a field says about one cell.
pub(in crate::rts) struct Flow {
    /// Of length 1, or `None` in the goal's own cell.
    pub direction: Option<Vec2>,
    /// The walk to the goal in whole cells, up to 255.
    pub distance: Fx,
}

#[derive(Clone, Default)]
pub(in crate::rts) struct Field {
    /// The first sector and the size of the rectangle of sectors around the corridor.
    origin: Cell,
    across: u32,
    down: u32,
    /// For each sector of that rectangle, its tile. Tile 0 is empty, and stands for all that is outside the corridor.
    tile_of: Vec<u32>,
    /// For each tile and cell, the direction's code and the distance.
    pub(super) cells: Vec<[u8; 2]>,
    pub(super) reach: Fx,
    pub(super) shift: Vec2,
    is_leg: bool,
}

const DIRECTIONS: [Vec2; 256] = {
    let mut table = [Vec2::ZERO; 256];
    let mut code = 0;
    while code < 256 {
        if code % 64 != 0 {
            let slant = ((code as i64 % 64 - DIAGONAL as i64) << 16) / (DIAGONAL as i64 - 1);
            let root = ((2 << 32) - slant * slant).isqrt();
            let (x, y) = (((root + slant) / 2) as i32, ((root - slant) / 2) as i32);
            table[code] = Vec2::from_bits(if code & 0x40 == 0 { x } else { -x }, if code & 0x80 == 0 { y } else { -y });
        }
        code += 1;
    }
    table
};

impl Field {
    pub fn new(layer: &Layer, route: &Route) -> Self {
        Wave::new(layer, route).finish(layer, route)
    }

    /// A field with a tile for each of the route's sectors, and no direction yet.
    pub(super) fn blank(layer: &Layer, route: &Route) -> Self {
        let sectors = route.sectors.iter().map(|index| layer.sector_at(*index));
        let goal_sector = sector_of(route.goal);
        let origin = sectors.clone().fold(goal_sector, |low, at| Cell::new(low.x.min(at.x), low.y.min(at.y)));
        let last = sectors.clone().fold(goal_sector, |high, at| Cell::new(high.x.max(at.x), high.y.max(at.y)));
        let (across, down) = ((last.x - origin.x + 1) as u32, (last.y - origin.y + 1) as u32);
        let mut tile_of = vec![0; (across * down) as usize];
        for (tile, sector) in (1..).zip(sectors) {
            tile_of[((sector.y - origin.y) * across as i32 + sector.x - origin.x) as usize] = tile;
        }
        let cells = vec![[NO_DIRECTION, 0]; (route.sectors.len() + 1) * SECTOR_CELLS];
        Self { origin, across, down, tile_of, cells, is_leg: route.is_leg, ..Self::default() }
    }

    #[inline]
    pub(super) fn tile_start(&self, sector: Cell) -> usize {
        let (x, y) = ((sector.x - self.origin.x) as u32, (sector.y - self.origin.y) as u32);
        let inside = x < self.across && y < self.down;
        if inside { self.tile_of[(y * self.across + x) as usize] as usize * SECTOR_CELLS } else { 0 }
    }

    #[inline]
    pub(super) fn index_of(&self, cell: Cell) -> usize {
        self.tile_start(sector_of(cell)) + within_sector(cell)
    }

    /// `None` outside the corridor.
    #[inline]
    pub fn at(&self, cell: Cell) -> Option<Flow> {
        let [code, distance] = *self.cells.get(self.index_of(cell)).filter(|entry| entry[0] != NO_DIRECTION)?;
        let direction = (code != AT_GOAL).then(|| DIRECTIONS[usize::from(code)]);
        Some(Flow { direction, distance: Fx::from_int(distance.into()) })
    }

    /// Whether it leads only to a waypoint.
    #[inline]
    pub fn is_leg(&self) -> bool {
        self.is_leg
    }

    /// Whether one who has this flow is so near a waypoint that the next leg is due.
    #[inline]
    pub fn runs_out(&self, flow: &Flow) -> bool {
        self.is_leg && flow.distance < Fx::from_int(LEG_OVERLAP as i32)
    }

    /// The walk from the goal within which there is room for the whole group. Walls make it longer.
    pub fn reach(&self) -> Fx {
        self.reach
    }

    /// From the goal to the middle of that room. It is zero in the open, and leads away from a wall.
    pub fn shift(&self) -> Vec2 {
        self.shift
    }
}
