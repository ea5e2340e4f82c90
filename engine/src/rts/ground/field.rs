//! The fine half of a route: a direction and a distance for each cell of a corridor.
//!
//! A breadth-first wave solves the eikonal equation as it spreads, so directions take any angle rather than one of
//! eight. A cell points only at cells that the wave reached earlier, so following a field always ends at its goal.

use serde::{Deserialize, Serialize};

use super::{
    Footprint, Layer,
    layer::{SECTOR_CELLS, cell_in, sector_of, within_sector},
};
use crate::{
    Column,
    math::{Fx, Vec2},
    rts::Cell,
};

/// The wave's time to cross a cell. A path through every cell of the largest map still fits in 32 bits.
const CELL_TIME: u32 = 128;
const NEVER: u32 = u32::MAX;
/// A direction's code is a quadrant in the top two bits and a slant from 1 to 63, where 32 is the diagonal.
const DIAGONAL: i32 = 32;
const NO_DIRECTION: u8 = 0;
const AT_GOAL: u8 = 0x40;

/// All that a field is computed from, besides the layer. It is state, and the field is a cache of it.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(in crate::rts) struct Route {
    pub goal: Cell,
    /// The cells that the group needs to stand on.
    pub room: u32,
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
    cells: Vec<[u8; 2]>,
    reach: Fx,
    shift: Vec2,
}

/// The time at which the wave enters a cell, after its earlier neighbour, given how much later the other one is.
const ARRIVAL: [u8; CELL_TIME as usize + 1] = {
    let mut table = [0; CELL_TIME as usize + 1];
    let mut lag = 0;
    while lag <= CELL_TIME {
        table[lag as usize] = (2 * lag + (8 * CELL_TIME * CELL_TIME - 4 * lag * lag).isqrt() + 2).wrapping_div(4) as u8;
        lag += 1;
    }
    table
};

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
        let sectors: Vec<Cell> = route.sectors.iter().map(|index| layer.sector_at(*index)).collect();
        let goal_sector = sector_of(route.goal);
        let origin = sectors.iter().fold(goal_sector, |low, at| Cell::new(low.x.min(at.x), low.y.min(at.y)));
        let last = sectors.iter().fold(goal_sector, |high, at| Cell::new(high.x.max(at.x), high.y.max(at.y)));
        let (across, down) = ((last.x - origin.x + 1) as u32, (last.y - origin.y + 1) as u32);
        let mut field = Self { origin, across, down, tile_of: vec![0; (across * down) as usize], ..Self::default() };
        for (tile, sector) in (1..).zip(&sectors) {
            field.tile_of[((sector.y - origin.y) * across as i32 + sector.x - origin.x) as usize] = tile;
        }
        let beside = sectors.iter().map(|sector| sector.sides().map(|side| field.tile_start(side)));
        let beside: Vec<[usize; 4]> = [[0; 4]].into_iter().chain(beside).collect();
        let labels = route.sectors.iter().map(|index| &layer.labels()[usize::from(*index)]);
        let unreached: Vec<[u8; SECTOR_CELLS]> = [&[0; SECTOR_CELLS]].into_iter().chain(labels).copied().collect();
        let nearest = field.spread(field.index_of(route.goal), route.room, &beside, &mut unreached.into_flattened());
        let cells = nearest.iter().map(|index| *index as usize).filter(|index| *index >= SECTOR_CELLS);
        let cells = cells.map(|index| cell_in(sectors[index / SECTOR_CELLS - 1], index % SECTOR_CELLS));
        let sums =
            cells.fold([0, 0], |[x, y], at| [x + i64::from(at.x - route.goal.x), y + i64::from(at.y - route.goal.y)]);
        let [x, y] = sums.map(|sum| (sum / nearest.len().max(1) as i64) as i32);
        field.shift = Vec2::from_ints(x, y);
        field
    }

    /// `unreached` is nonzero for each cell that the wave may still enter. Returns the `room` cells nearest the goal.
    fn spread(&mut self, goal: usize, room: u32, beside: &[[usize; 4]], unreached: &mut [u8]) -> Vec<u32> {
        let mut times = vec![NEVER; unreached.len()];
        let mut cells = vec![[NO_DIRECTION, 0]; unreached.len()];
        let mut queue = vec![goal as u32; unreached.len() + 1];
        let (mut done, mut queued) = (0, 1);
        unreached[goal] = 0;
        while done < queued {
            let cell = queue[done] as usize;
            let (tile, local) = (&beside[cell / SECTOR_CELLS], cell % SECTOR_CELLS);
            let pick = std::hint::select_unpredictable;
            let sides = [
                pick(local % 16 == 0, tile[0] + local + 15, cell - 1),
                pick(local % 16 == 15, (tile[1] + local).wrapping_sub(15), cell + 1),
                pick(local < 16, tile[2] + local + 240, cell - 16),
                pick(local >= 240, (tile[3] + local).wrapping_sub(240), cell + 16),
            ];
            let [left, right, up, down] = sides.map(|side| times[side]);
            let (time_x, time_y) = (left.min(right), up.min(down));
            let lag = time_x.abs_diff(time_y).min(CELL_TIME);
            let time = if done == 0 { 0 } else { time_x.min(time_y) + u32::from(ARRIVAL[lag as usize]) };
            let slant = ((lag * (DIAGONAL as u32 - 1) + CELL_TIME / 2) / CELL_TIME) as i32;
            let slant = DIAGONAL + if time_x < time_y { slant } else { -slant };
            let code = slant as u8 | u8::from(left < right) << 6 | u8::from(up < down) << 7;
            times[cell] = time;
            cells[cell] = [code, (time / CELL_TIME).min(255) as u8];
            for side in sides {
                queue[queued] = side as u32;
                queued += usize::from(std::mem::take(&mut unreached[side]) != 0);
            }
            done += 1;
        }
        cells[goal][0] = AT_GOAL;
        queue.truncate(queued.min(room as usize));
        let farthest = queue.iter().map(|cell| times[*cell as usize]).max().unwrap_or(0);
        // The wave spreads as a diamond, whose tips reach farther than a disc of the same area.
        self.reach = Fx::from_int((farthest / CELL_TIME) as i32) * Fx::ratio(7, 8);
        self.cells = cells;
        queue
    }

    #[inline]
    fn tile_start(&self, sector: Cell) -> usize {
        let (x, y) = ((sector.x - self.origin.x) as u32, (sector.y - self.origin.y) as u32);
        let inside = x < self.across && y < self.down;
        if inside { self.tile_of[(y * self.across + x) as usize] as usize * SECTOR_CELLS } else { 0 }
    }

    #[inline]
    fn index_of(&self, cell: Cell) -> usize {
        self.tile_start(sector_of(cell)) + within_sector(cell)
    }

    /// `None` outside the corridor.
    #[inline]
    pub fn at(&self, cell: Cell) -> Option<Flow> {
        let [code, distance] = *self.cells.get(self.index_of(cell)).filter(|entry| entry[0] != NO_DIRECTION)?;
        let direction = (code != AT_GOAL).then(|| DIRECTIONS[usize::from(code)]);
        Some(Flow { direction, distance: Fx::from_int(distance.into()) })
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
