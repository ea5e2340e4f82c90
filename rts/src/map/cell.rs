//! The coordinates of one square of the map.

use phalanx_engine::math::{Fx, Vec2};
use serde::{Deserialize, Serialize};

/// One square of a map. Cell (x, y) spans x to x + 1 and y to y + 1, and (0, 0) is top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Cell {
    /// The cell in column `x` and row `y`.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell that holds a point.
    #[inline]
    pub const fn of(point: Vec2) -> Self {
        Self::new(point.x.floor(), point.y.floor())
    }

    /// The middle of the cell.
    pub fn centre(self) -> Vec2 {
        Vec2::from_ints(self.x, self.y) + Vec2::new(Fx::HALF, Fx::HALF)
    }

    #[inline]
    pub(crate) fn offset(self, x: i32, y: i32) -> Self {
        Self::new(self.x + x, self.y + y)
    }

    /// The top left corner of the rectangle around both cells.
    pub(crate) fn least(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y))
    }

    /// The bottom right corner of the rectangle around both cells.
    pub(crate) fn most(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y))
    }

    /// The nearest cell of the rectangle from `low` to `high`.
    #[inline]
    pub(crate) fn clamped(self, low: Self, high: Self) -> Self {
        self.most(low).least(high)
    }

    /// A cell of the map as one number, for a column. The numbers ascend row by row.
    pub(crate) fn packed(self) -> u32 {
        (self.y as u32) << 16 | self.x as u32
    }

    pub(crate) fn unpacked(bits: u32) -> Self {
        Self::new((bits & 0xffff) as i32, (bits >> 16) as i32)
    }

    /// The cell and its eight neighbours.
    pub(crate) fn surroundings(self) -> impl Iterator<Item = Self> {
        (0..9).map(move |index| self.offset(index % 3 - 1, index / 3 - 1))
    }

    pub(crate) fn sides(self) -> [Self; 4] {
        [self.offset(-1, 0), self.offset(1, 0), self.offset(0, -1), self.offset(0, 1)]
    }

    pub(crate) fn distance_squared(self, other: Self) -> i32 {
        (self.x - other.x).pow(2) + (self.y - other.y).pow(2)
    }
}
