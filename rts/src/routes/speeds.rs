//! How slow the ground is, for the search over sectors and for the flow field.

use std::sync::Arc;

use phalanx_engine::math::Vec2;

use super::sector::{SECTOR_CELLS, SectorGrid, cell_in};
use crate::map::{Cell, Map, Medium};

/// A longer line counts as slow, which bounds the cost of looking along it.
const MAX_PROBES: i32 = 96;

/// There is none for a map on which all ground is equally fast.
#[derive(PartialEq)]
pub(crate) struct Speeds {
    map: Arc<Map>,
    grid: SectorGrid,
    /// The mean time to cross a cell of each sector, in percent of the usual.
    sectors: Vec<u16>,
    /// For each sector, whether all of its cells have the usual speed.
    is_usual: Vec<bool>,
}

impl Speeds {
    pub fn new(map: Arc<Map>) -> Self {
        let grid = SectorGrid::new(map.width() as i32, map.height() as i32);
        let mean_of = |index: usize| {
            let cells = (0..SECTOR_CELLS).map(|cell| cell_in(grid.at(index as u16), cell));
            let times = cells.filter(|cell| map.is_open_to(Medium::Amphibious, *cell)).map(|cell| time_at(&map, cell));
            let (count, sum) = times.fold((0, 0), |(count, sum), time| (count + 1, sum + time));
            sum.checked_div(count).unwrap_or(100) as u16
        };
        let is_usual =
            |index: usize| (0..SECTOR_CELLS).all(|cell| map.speed_at(cell_in(grid.at(index as u16), cell)) == 100);
        let (sectors, is_usual) = (0..grid.count()).map(|index| (mean_of(index), is_usual(index))).unzip();
        Self { sectors, is_usual, map, grid }
    }

    /// Whether every cell of these sectors has the usual speed.
    pub fn are_usual(&self, sectors: &[u16]) -> bool {
        sectors.iter().all(|index| self.is_usual[usize::from(*index)])
    }

    /// The time to cross a cell, in percent of the usual.
    #[inline]
    pub fn time_at(&self, cell: Cell) -> u32 {
        time_at(&self.map, cell)
    }

    /// Weighs the cost of a step from one sector to another.
    #[inline]
    pub fn weigh(&self, cost: u32, from: Cell, to: Cell) -> u32 {
        let time_of = |sector: Cell| u32::from(self.sectors[usize::from(self.grid.index(sector))]);
        cost * (time_of(from) + time_of(to)) / 200
    }

    pub fn line_is_quick(&self, from: Vec2, to: Vec2) -> bool {
        let line = to - from;
        let probes = line.x.abs().max(line.y.abs()).ceil().max(1);
        probes <= MAX_PROBES && (0..=probes).all(|nth| self.map.speed_at(Cell::of(from + line / probes * nth)) >= 100)
    }
}

#[inline]
fn time_at(map: &Map, cell: Cell) -> u32 {
    10_000 / u32::from(map.speed_at(cell))
}
