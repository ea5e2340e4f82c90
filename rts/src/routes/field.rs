//! The fine half of a route: a direction and a distance for each cell of a corridor.

use phalanx_engine::math::{Fx, Vec2};

use super::{
    route::{LEG_OVERLAP, Route},
    sector::{SECTOR_CELLS, SectorGrid, sector_of, within_sector},
};
use crate::map::Cell;

/// A direction's code is a quadrant in the top two bits and a slant from 1 to 63, where 32 is the diagonal.
pub(crate) const DIAGONAL: i32 = 32;
/// The slants that lead straight along the y axis and along the x axis.
pub(crate) const ALONG_Y: u8 = 1;
pub(crate) const ALONG_X: u8 = 63;
const NO_DIRECTION: u8 = 0;
pub(crate) const AT_GOAL: u8 = 0x40;

/// What a field says about one cell.
pub(crate) struct Flow {
    /// The direction to walk in, of length 1, or `None` in the goal's own cell.
    pub direction: Option<Vec2>,
    /// The walk to the goal in whole cells, up to 255.
    pub distance: Fx,
}

/// A flow field: for each cell of a corridor, the direction towards the goal and the distance to it.
#[derive(Clone, Default)]
pub(crate) struct Field {
    /// The first sector and the size of the rectangle of sectors around the corridor.
    origin: Cell,
    across: u32,
    down: u32,
    /// For each sector of that rectangle, its tile. Tile 0 is empty, and stands for all that is outside the corridor.
    tile_of: Vec<u32>,
    /// For each tile and cell, the direction's code and the distance.
    pub(crate) cells: Vec<[u8; 2]>,
    pub(crate) reach: Fx,
    pub(crate) shift: Vec2,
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

/// The direction that a field gave, from the heading to which it was rounded. The difference of its parts is its slant.
#[inline(always)]
pub(crate) fn direction_of_heading(x: i8, y: i8) -> Vec2 {
    let difference = i32::from(x.unsigned_abs()) - i32::from(y.unsigned_abs());
    // This rounds `difference * 31 / 127`: a heading has 127 steps to each side, and a slant 31.
    let slant = ((difference * 250 + 512) >> 10) + DIAGONAL;
    DIRECTIONS[usize::from(slant as u8 | u8::from(x < 0) << 6 | u8::from(y < 0) << 7)]
}

impl Field {
    /// A field with a tile for each of the route's sectors, and no direction yet.
    pub(crate) fn blank(grid: SectorGrid, route: &Route) -> Self {
        let sectors = route.sectors.iter().map(|index| grid.at(*index));
        let goal_sector = sector_of(route.goal);
        let origin = sectors.clone().fold(goal_sector, Cell::least);
        let last = sectors.clone().fold(goal_sector, Cell::most);
        let (across, down) = ((last.x - origin.x + 1) as u32, (last.y - origin.y + 1) as u32);
        let mut tile_of = vec![0; (across * down) as usize];
        for (tile, sector) in (1..).zip(sectors) {
            tile_of[((sector.y - origin.y) * across as i32 + sector.x - origin.x) as usize] = tile;
        }
        let cells = vec![[NO_DIRECTION, 0]; (route.sectors.len() + 1) * SECTOR_CELLS];
        Self { origin, across, down, tile_of, cells, is_leg: route.is_leg, ..Self::default() }
    }

    #[inline]
    pub(crate) fn tile_start(&self, sector: Cell) -> usize {
        let (x, y) = ((sector.x - self.origin.x) as u32, (sector.y - self.origin.y) as u32);
        let inside = x < self.across && y < self.down;
        if inside { self.tile_of[(y * self.across + x) as usize] as usize * SECTOR_CELLS } else { 0 }
    }

    #[inline]
    pub(crate) fn index_of(&self, cell: Cell) -> usize {
        self.tile_start(sector_of(cell)) + within_sector(cell)
    }

    /// The direction and the distance at a cell, or `None` outside the corridor.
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

    /// Whether a unit at a cell with this flow is so near a waypoint that the next leg is due.
    #[inline]
    pub fn runs_out(&self, flow: &Flow) -> bool {
        self.is_leg && flow.distance < Fx::from_int(LEG_OVERLAP as i32)
    }

    /// The walk from the goal within which there is room for the whole group. Walls make it longer.
    pub fn reach(&self) -> Fx {
        self.reach
    }

    /// The offset from the goal to the middle of the ground on which the group will stand. It is zero in the open, and
    /// leads away from a wall.
    pub fn shift(&self) -> Vec2 {
        self.shift
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::movement::Intent;

    #[test]
    fn a_heading_gives_its_direction_back_exactly() {
        for direction in DIRECTIONS.into_iter().filter(|direction| *direction != Vec2::ZERO) {
            let [x, y] = Intent::Flow(direction).heading();
            assert_eq!(direction_of_heading(x, y), direction);
        }
    }
}
