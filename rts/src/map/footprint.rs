//! The square of cells that a building or a deposit covers.

use std::ops::RangeInclusive;

use phalanx_engine::math::{Fx, Vec2};

use super::{cell::Cell, walls::MAX_MAP_SIDE};

/// The square of cells that a building or a deposit blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Footprint {
    corner: Cell,
    side: i32,
}

impl Footprint {
    /// The square of this many cells a side whose centre is nearest to `point`.
    pub fn around(point: Vec2, size: u8) -> Self {
        let side = i32::from(size);
        let first = |part: Fx| (part - Fx::ratio(side - 1, 2)).floor().clamp(-512, MAX_MAP_SIDE as i32 + 512);
        Self { corner: Cell::new(first(point.x), first(point.y)), side }
    }

    /// Its top left cell.
    pub fn corner(self) -> Cell {
        self.corner
    }

    /// Its bottom right cell.
    pub fn last(self) -> Cell {
        self.corner.offset(self.side - 1, self.side - 1)
    }

    /// Where a building on it stands.
    pub fn centre(self) -> Vec2 {
        (self.corner.centre() + self.last().centre()) / 2
    }

    /// Its cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.side).flat_map(move |y| (0..self.side).map(move |x| self.corner.offset(x, y)))
    }

    /// Whether it covers a cell.
    pub fn contains(self, cell: Cell) -> bool {
        self.overlaps(Self { corner: cell, side: 1 })
    }

    /// Whether the two share a cell.
    pub fn overlaps(self, other: Self) -> bool {
        let (a, b) = (self.corner, other.corner);
        a.x <= other.last().x && b.x <= self.last().x && a.y <= other.last().y && b.y <= self.last().y
    }

    /// The square with this many more rings of cells around it.
    pub fn grown(self, rings: u8) -> Self {
        let rings = i32::from(rings);
        Self { corner: self.corner.offset(-rings, -rings), side: self.side + 2 * rings }
    }

    /// The point just outside it that is nearest to `from`, or `from` itself if that is inside.
    pub(crate) fn edge_towards(self, from: Vec2) -> Vec2 {
        let margin = Fx::ratio(1, 64);
        let onto = |part: Fx, low: i32| part.clamp(Fx::from_int(low) - margin, Fx::from_int(low + self.side) + margin);
        Vec2::new(onto(from.x, self.corner.x), onto(from.y, self.corner.y))
    }

    /// The squares that come first and last among all whose left edge is from `left` to `right`.
    pub(crate) fn columns(left: i32, right: i32) -> RangeInclusive<Self> {
        Self { corner: Cell::new(left, i32::MIN), side: 0 }..=Self { corner: Cell::new(right, i32::MAX), side: 0 }
    }

    pub(crate) fn side(self) -> i32 {
        self.side
    }

    /// The cells that share a side with it.
    pub(crate) fn adjacent_cells(self) -> impl Iterator<Item = Cell> + Clone {
        let offsets = move |along: i32| [(along, -1), (along, self.side), (-1, along), (self.side, along)];
        (0..self.side).flat_map(offsets).map(move |(x, y)| self.corner.offset(x, y))
    }
}
