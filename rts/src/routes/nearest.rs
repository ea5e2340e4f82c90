//! Finds the place on an island that is nearest to one that is not on it.

use phalanx_engine::math::{Fx, Vec2};

use super::{
    islands::Island,
    layer::{BLOCK_SIDE, Layer},
    sector::{SECTOR_CELLS, cell_in},
};
use crate::map::{Cell, Footprint};

/// The rings of cells around a blocked target that are tried one by one, before whole regions are.
const NEARBY: u8 = 6;
/// Looking at this many regions or cells takes about as long as one step of a route search.
const LOOKS_PER_STEP: usize = 32;

impl Layer {
    /// The island's cell nearest to `target`, which must be on the map.
    pub fn nearest_on(&self, island: Island, target: Cell) -> Cell {
        if self.island_of(target) == Some(island) {
            return target;
        }
        self.nearest_where(|other| other == island, target).0.unwrap_or(target)
    }

    /// A point on the map, or else the middle of the island's nearest cell. Of a building's sides, it takes the one
    /// towards `from`. It also returns the work in steps.
    pub fn reachable(&self, island: Island, point: Vec2, from: Vec2) -> (Vec2, u32) {
        if self.island_of(Cell::of(point)) == Some(island) {
            return (point, 0);
        }
        let nearby = Footprint::around(point, 1).grown(NEARBY);
        let steps = (nearby.side().pow(2) as usize / LOOKS_PER_STEP) as u32;
        match self.nearest_of(island, nearby.cells(), point, from) {
            Some(at) if (at - point).is_within(Fx::from_int(NEARBY.into())) => (at, steps),
            _ => {
                let (cell, more_steps) = self.nearest_where(|other| other == island, Cell::of(point));
                (cell.unwrap_or(Cell::of(point)).centre(), steps + more_steps)
            }
        }
    }

    /// Of those cells that are on the island, the middle of the nearest to `point`. Ties go to the nearest to `from`.
    pub fn nearest_of(
        &self,
        island: Island,
        cells: impl Iterator<Item = Cell>,
        point: Vec2,
        from: Vec2,
    ) -> Option<Vec2> {
        let middles = cells.filter(|cell| self.island_of(*cell) == Some(island)).map(Cell::centre);
        middles.min_by_key(|at| [point, from].map(|other| (*at - other).length_squared_bits()))
    }

    /// The cell nearest to `target` on any island of at least `cells` cells.
    pub fn nearest_with_room(&self, cells: u32, target: Cell) -> Option<Cell> {
        self.nearest_where(|island| island.cells >= cells, target).0
    }

    /// Takes the blocks nearest first, and passes over each block and region that is too far to hold a better cell.
    fn nearest_where(&self, is_wanted: impl Fn(Island) -> bool, target: Cell) -> (Option<Cell>, u32) {
        let gap_to = |low: Cell, high: Cell| target.clamped(low, high).distance_squared(target);
        let last_of = |origin: Cell| cell_in(origin.offset(BLOCK_SIDE - 1, BLOCK_SIDE - 1), SECTOR_CELLS - 1);
        let gaps = self.blocks.iter().map(|block| gap_to(cell_in(block.origin, 0), last_of(block.origin)));
        let mut blocks: Vec<(i32, usize)> = gaps.zip(0..).collect();
        blocks.sort_unstable();
        let (mut best, mut looks) = ((i32::MAX, None), 4 * blocks.len());
        for (gap, index) in blocks {
            if gap > best.0 {
                break;
            }
            let (block, islands) = (&self.blocks[index], self.islands_in(index));
            looks += islands.len();
            if !islands.iter().any(|island| is_wanted(*island)) {
                continue;
            }
            let regions = block.sectors.iter().enumerate().flat_map(|(index, sector)| {
                (1..).zip(&sector.regions).map(move |(label, region)| (index, sector, label, region))
            });
            let regions = regions.filter(|(.., region)| is_wanted(islands[usize::from(region.district)]));
            for (.., region) in regions.clone() {
                best = best.min((region.centre.distance_squared(target), Some(region.centre)));
                looks += 4;
            }
            for (index, sector, label, region) in regions {
                let place = block.place_of(index);
                if gap_to(cell_in(place, region.bounds[0].into()), cell_in(place, region.bounds[1].into())) <= best.0 {
                    let cells = (0..SECTOR_CELLS).filter(|it| sector.labels[*it] == label).map(|it| cell_in(place, it));
                    best = cells.map(|cell| (cell.distance_squared(target), Some(cell))).fold(best, Ord::min);
                    looks += SECTOR_CELLS;
                }
            }
        }
        (best.1, (looks / LOOKS_PER_STEP) as u32)
    }
}
