//! The cells that one team sees and has seen. The memory grows with what the team has explored, not with the map.

use phalanx_engine::{
    Column,
    math::{Fx, Vec2},
};
use serde::{Deserialize, Serialize};

use crate::{
    events::Refusal,
    map::{Cell, Footprint, Map},
};

/// A block is 8 x 8 cells, which is a bit for each in a `u64`, row by row.
pub(crate) const BLOCK_BITS: u32 = 3;

/// What a team knows of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    /// It has never seen it.
    Hidden,
    /// It has seen it, but does not now.
    Explored,
    /// It sees it now.
    Visible,
}

/// One team's fog of war.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub struct Fog {
    /// Whether the rules have no fog, so that every cell is visible.
    lifted: bool,
    /// The [`key`] of each block with an explored cell, ascending.
    pub(super) blocks: Column<u32>,
    pub(super) visible: Column<u64>,
    pub(super) explored: Column<u64>,
}

pub(crate) fn key(block: Cell) -> u32 {
    (block.y as u32) << 16 | block.x as u32
}

pub(crate) fn block_at(key: u32) -> Cell {
    Cell::new((key & 0xffff) as i32, (key >> 16) as i32)
}

pub(crate) fn block_of(cell: Cell) -> Cell {
    Cell::new(cell.x >> BLOCK_BITS, cell.y >> BLOCK_BITS)
}

/// The bits of a block's row from one column to another, both included and counted from the block's first.
pub(crate) fn row_bits(first: i32, last: i32) -> u64 {
    if last < 0 || first > 7 { 0 } else { (0xff >> (7 - last.min(7))) & (0xff << first.max(0)) }
}

impl Fog {
    pub(crate) fn new(lifted: bool) -> Self {
        Self { lifted, ..Self::default() }
    }

    /// What the team knows of a cell of the map.
    pub fn at(&self, cell: Cell) -> Visibility {
        let bit = 1 << ((cell.y & 7) << BLOCK_BITS | cell.x & 7);
        match self.find(block_of(cell)) {
            _ if self.lifted => Visibility::Visible,
            Some(index) if self.visible[index] & bit != 0 => Visibility::Visible,
            Some(index) if self.explored[index] & bit != 0 => Visibility::Explored,
            _ => Visibility::Hidden,
        }
    }

    /// Each block of 8 x 8 cells that has an explored one: its top left cell, and its visible and its explored cells.
    /// Those have a bit each, row by row from the lowest. Under rules without fog there are no blocks.
    pub fn blocks(&self) -> impl Iterator<Item = (Cell, u64, u64)> {
        self.blocks.iter().zip(self.visible.iter().zip(self.explored.iter())).map(|(key, (visible, explored))| {
            let block = block_at(*key);
            (Cell::new(block.x << BLOCK_BITS, block.y << BLOCK_BITS), *visible, *explored)
        })
    }

    /// Whether the team sees any cell of the square around a body. That is what it takes to see the body.
    pub fn shows(&self, centre: Vec2, radius: Fx) -> bool {
        let half = Vec2::new(radius, radius);
        let (low, high) = (Cell::of(centre - half), Cell::of(centre + half - Vec2::from_bits(1, 1)));
        let (first, last) = (block_of(low.most(Cell::default())), block_of(high));
        let shows_part = |(key, visible): (&u32, &u64)| {
            let (left, top) = (block_at(*key).x << BLOCK_BITS, block_at(*key).y << BLOCK_BITS);
            let columns = row_bits(low.x - left, high.x - left) * 0x0101_0101_0101_0101;
            let rows = u64::MAX << (8 * (low.y - top).max(0)) & u64::MAX >> (8 * (7 - (high.y - top).min(7)));
            visible & columns & rows != 0
        };
        let shows_row = |y: i32| {
            let start = self.blocks.partition_point(|other| *other < key(Cell::new(first.x, y)));
            let row = self.blocks[start..].iter().take_while(|other| **other <= key(Cell::new(last.x, y)));
            row.zip(&self.visible[start..]).any(|block| *block.1 != 0 && shows_part(block))
        };
        self.lifted || last.x >= 0 && (first.y..last.y + 1).any(shows_row)
    }

    /// Whether the team could order a building on `site`, given the buildings and deposits that it knows of.
    pub fn check_site(
        &self,
        map: &Map,
        known: impl IntoIterator<Item = Footprint>,
        site: Footprint,
    ) -> Result<(), Refusal> {
        if !site.cells().all(|cell| map.is_walkable(cell)) || known.into_iter().any(|other| other.overlaps(site)) {
            return Err(Refusal::Blocked);
        }
        if site.cells().any(|cell| self.at(cell) == Visibility::Hidden) { Err(Refusal::Unexplored) } else { Ok(()) }
    }

    #[inline]
    fn find(&self, block: Cell) -> Option<usize> {
        (0..1 << 16).contains(&(block.x | block.y)).then(|| self.blocks.binary_search(&key(block)).ok())?
    }

    pub(crate) fn is_valid(&self, map: &Map) -> bool {
        let last = block_of(Cell::new(map.width() as i32 - 1, map.height() as i32 - 1));
        [self.visible.len(), self.explored.len()] == [self.blocks.len(); 2]
            && self.blocks.is_sorted_by(|a, b| a < b)
            && self.blocks.iter().map(|key| block_at(*key)).all(|block| block.x <= last.x && block.y <= last.y)
    }
}
