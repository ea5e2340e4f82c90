//! Fills a field. A breadth-first wave solves the eikonal equation as it spreads, so directions take any angle rather
//! than one of eight.
//!
//! A cell points between two of its sides only if both of those and the corner between them are fewer steps from the
//! goal. So every cell that a unit can enter next is nearer, and following a field always ends at its goal. Revision 1
//! does not look at the corner, where a wave that came round the other side of an obstacle can point back.
//!
//! Where some ground is slow, the wave takes cells in the order of their times instead, and the same holds for those.

use phalanx_engine::math::{Fx, Vec2};

use super::{
    field::{ALONG_X, ALONG_Y, AT_GOAL, DIAGONAL, Field},
    front::Front,
    layer::Layer,
    route::Route,
    sector::{SECTOR_CELLS, cell_in},
};
use crate::map::Cell;

/// The wave's time to cross a cell. A path through every cell of the largest map still fits in 32 bits.
const CELL_TIME: u32 = 128;
/// The time of a cell that is a wall or is in the queue, and of one that the wave has yet to meet.
const SHUT: u32 = u32::MAX - 1;
const UNMET: u32 = u32::MAX;
/// On slow ground a time stops here, so that crossing one more cell cannot overflow.
const LATEST: u32 = SHUT - (1 << 12);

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

/// Builds a field, at once or in parts over several turns. Where it pauses has no effect on the result.
#[derive(Clone)]
pub(crate) struct FieldBuilder {
    field: Field,
    checks_corners: bool,
    /// For each tile, where the tiles to its left, right, top and bottom start.
    beside: Vec<[usize; 4]>,
    times: Vec<u32>,
    /// The cells in the order in which they were met, up to `queued`. Those before `done` have their direction.
    queue: Vec<u32>,
    done: usize,
    queued: usize,
    slow_ground: Option<SlowGround>,
}

#[derive(Clone)]
struct SlowGround {
    /// The wave's time to cross each cell.
    costs: Vec<u16>,
    front: Front,
}

impl FieldBuilder {
    pub fn new(layer: &Layer, route: &Route, checks_corners: bool) -> Self {
        let (grid, field) = (layer.grid(), Field::blank(layer.grid(), route));
        let beside = route.sectors.iter().map(|index| grid.at(*index).sides().map(|side| field.tile_start(side)));
        let mut times = Vec::with_capacity(field.cells.len());
        times.resize(SECTOR_CELLS, SHUT);
        for index in route.sectors.iter() {
            times.extend(
                layer.sector(grid.at(*index)).labels.iter().map(|label| if *label == 0 { SHUT } else { UNMET }),
            );
        }
        for cell in route.avoided.iter() {
            times[field.index_of(Cell::unpacked(*cell))] = SHUT;
        }
        // Zeros, so that its pages are touched only as the wave goes.
        let mut queue = vec![0; times.len() + 1];
        queue[0] = field.index_of(route.goal) as u32;
        let slow_ground = layer.speeds.as_ref().filter(|speeds| !speeds.are_usual(&route.sectors)).map(|speeds| {
            let mut costs = vec![CELL_TIME as u16; times.len()];
            for (index, costs) in route.sectors.iter().zip(costs.chunks_exact_mut(SECTOR_CELLS).skip(1)) {
                let count = if speeds.are_usual(&[*index]) { 0 } else { SECTOR_CELLS };
                for (local, cost) in costs[..count].iter_mut().enumerate() {
                    *cost = (CELL_TIME * speeds.time_at(cell_in(grid.at(*index), local)) / 100) as u16;
                }
            }
            let mut front = Front::new(times.len());
            front.push(queue[0], 0);
            SlowGround { costs, front }
        });
        Self {
            slow_ground,
            beside: [[0; 4]].into_iter().chain(beside).collect(),
            field,
            checks_corners,
            times,
            queue,
            done: 0,
            queued: 1,
        }
    }

    /// Divides the remaining work into `parts` equal parts, and does one of them.
    pub fn advance(&mut self, parts: usize) {
        match self.slow_ground.take() {
            None => self.spread(parts, None),
            Some(mut ground) => {
                self.spread(parts, Some(&mut ground));
                self.slow_ground = Some(ground);
            }
        }
    }

    /// It is inlined so that the usual case gets a loop without the front.
    #[inline(always)]
    fn spread(&mut self, parts: usize, mut slow_ground: Option<&mut SlowGround>) {
        let (times, queue, cells) = (&mut self.times[..], &mut self.queue[..], &mut self.field.cells[..]);
        let (mut done, mut queued, pause) = (self.done, self.queued, self.done + (queue.len() - self.done) / parts);
        while done < queued.min(pause) {
            if let Some(ground) = &mut slow_ground {
                queue[done] = ground.front.pop();
            }
            let (cell, queued_before) = (queue[done] as usize, queued);
            let cost = slow_ground.as_ref().map_or(CELL_TIME, |ground| ground.costs[cell].max(1).into());
            let (tile, local) = (&self.beside[cell / SECTOR_CELLS], cell % SECTOR_CELLS);
            let pick = std::hint::select_unpredictable;
            let sides = [
                pick(local % 16 == 0, tile[0] + local + 15, cell - 1),
                pick(local % 16 == 15, (tile[1] + local).wrapping_sub(15), cell + 1),
                pick(local < 16, tile[2] + local + 240, cell - 16),
                pick(local >= 240, (tile[3] + local).wrapping_sub(240), cell + 16),
            ];
            let mut meet = |side: usize| {
                let time = times[side];
                times[side] = time.min(SHUT);
                queue[queued] = side as u32;
                queued += usize::from(time == UNMET);
                time.min(SHUT)
            };
            // `map` is not inlined here.
            let [left, right, up, down] = [meet(sides[0]), meet(sides[1]), meet(sides[2]), meet(sides[3])];
            let (time_x, time_y) = (left.min(right), up.min(down));
            let quadrant = u8::from(left < right) << 6 | u8::from(up < down) << 7;
            let gap = time_x.abs_diff(time_y).min(cost);
            let mut lag = if cost == CELL_TIME { gap } else { gap * CELL_TIME / cost };
            if self.checks_corners {
                // The corner is nearer if either side leans towards it.
                let [beside, _] = cells[pick(left < right, sides[0], sides[1])];
                let [above, _] = cells[pick(up < down, sides[2], sides[3])];
                let leans = ((beside ^ quadrant) & 0x80 == 0) & (beside % 64 != ALONG_X)
                    | ((above ^ quadrant) & 0x40 == 0) & (above % 64 != ALONG_Y);
                lag = if leans { lag } else { CELL_TIME };
            }
            let crossing = u32::from(ARRIVAL[lag as usize]) * cost / CELL_TIME;
            let mut time = if done == 0 { 0 } else { time_x.min(time_y) + crossing };
            if let Some(ground) = &mut slow_ground {
                time = time.min(LATEST);
                for side in &queue[queued_before..queued] {
                    ground.front.push(*side, time + u32::from(ground.costs[*side as usize]));
                }
            }
            let slant = ((lag * (DIAGONAL as u32 - 1) + CELL_TIME / 2) / CELL_TIME) as i32;
            let slant = DIAGONAL + if time_x < time_y { slant } else { -slant };
            times[cell] = time;
            cells[cell] = [slant as u8 | quadrant, (time / CELL_TIME).min(255) as u8];
            done += 1;
        }
        (self.done, self.queued) = (done, queued);
    }

    pub fn finish(mut self, layer: &Layer, route: &Route) -> Field {
        self.advance(1);
        self.field.cells[self.queue[0] as usize][0] = AT_GOAL;
        let nearest = self.queue[..self.queued.min(route.room as usize)].iter().map(|index| *index as usize);
        let farthest = nearest.clone().map(|index| self.times[index]).max().unwrap_or(0);
        // The wave spreads as a diamond, whose tips reach farther than a disc of the same area.
        self.field.reach = Fx::from_int((farthest / CELL_TIME) as i32) * Fx::ratio(7, 8);
        let count = nearest.len().max(1) as i64;
        let cell_of =
            |index: usize| cell_in(layer.grid().at(route.sectors[index / SECTOR_CELLS - 1]), index % SECTOR_CELLS);
        let cells = nearest.filter(|index| *index >= SECTOR_CELLS).map(cell_of);
        let [x, y] =
            cells.fold([0, 0], |[x, y], at| [x + i64::from(at.x - route.goal.x), y + i64::from(at.y - route.goal.y)]);
        self.field.shift = Vec2::from_ints((x / count) as i32, (y / count) as i32);
        self.field
    }
}

impl Field {
    pub fn new(layer: &Layer, route: &Route, checks_corners: bool) -> Self {
        FieldBuilder::new(layer, route, checks_corners).finish(layer, route)
    }
}
