//! The map: a grid in which each cell is ground or wall.

use phalanx_engine::{Column, SetupError};
use serde::{Deserialize, Serialize};

use super::cell::Cell;

/// The most cells along a side of a map.
pub const MAX_MAP_SIDE: u32 = 4096;

/// A grid of ground and walls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "StoredMap")]
pub struct Map {
    width: u32,
    height: u32,
    /// A bit for each cell, row by row, from the lowest bit up.
    walkable: Column<u8>,
}

#[derive(Deserialize)]
struct StoredMap(u32, u32, Column<u8>);

impl TryFrom<StoredMap> for Map {
    type Error = SetupError;

    fn try_from(StoredMap(width, height, walkable): StoredMap) -> Result<Self, SetupError> {
        if Self::bytes_for(width, height)? != walkable.len() {
            return Err(SetupError::new("the map's cells do not match its size"));
        }
        Ok(Self { width, height, walkable })
    }
}

impl Map {
    /// A map without walls.
    pub fn open(width: u32, height: u32) -> Result<Self, SetupError> {
        Ok(Self { width, height, walkable: vec![0xff; Self::bytes_for(width, height)?].into() })
    }

    fn bytes_for(width: u32, height: u32) -> Result<usize, SetupError> {
        if [width, height].iter().all(|side| (1..=MAX_MAP_SIDE).contains(side)) {
            return Ok((width * height).div_ceil(8) as usize);
        }
        Err(SetupError::new(format!("a map's sides must be from 1 to {MAX_MAP_SIDE}, not {width} x {height}")))
    }

    /// Cells from left to right.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Cells from top to bottom.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Whether the cell is on the map.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (cell.x as u32) < self.width && (cell.y as u32) < self.height
    }

    /// Whether the cell is on the map and is not a wall.
    #[inline]
    pub fn is_walkable(&self, cell: Cell) -> bool {
        self.bit(cell).is_some_and(|(byte, bit)| self.walkable[byte] & bit != 0)
    }

    /// Makes a cell ground or wall. A cell off the map is ignored.
    pub fn set_walkable(&mut self, cell: Cell, walkable: bool) {
        if let Some((byte, bit)) = self.bit(cell) {
            self.walkable[byte] = self.walkable[byte] & !bit | if walkable { bit } else { 0 };
        }
    }

    #[inline]
    fn bit(&self, cell: Cell) -> Option<(usize, u8)> {
        self.contains(cell).then(|| {
            let index = cell.y as usize * self.width as usize + cell.x as usize;
            (index / 8, 1 << (index % 8))
        })
    }
}
