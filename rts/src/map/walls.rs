//! The map: a grid in which each cell is ground or not. `relief.rs` has what else a cell can be.

use phalanx_engine::{Column, SetupError};

use super::{cell::Cell, relief::Area};

/// The most cells along a side of a map.
pub const MAX_MAP_SIDE: u32 = 4096;

/// A grid of ground, water and walls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    pub(super) width: u32,
    pub(super) height: u32,
    /// A bit for each cell, row by row, from the lowest bit up.
    pub(super) walkable: Column<u8>,
    /// Each cell's height and flags. It is empty while all are 0.
    pub(super) relief: Column<u8>,
    /// Each cell's speed in percent. It is empty while all are 100.
    pub(super) speeds: Column<u8>,
    pub(super) areas: Vec<Area>,
}

impl Map {
    pub(super) fn checked(self) -> Result<Self, SetupError> {
        let cells = self.width as usize * self.height as usize;
        let is_whole = Self::bytes_for(self.width, self.height)? == self.walkable.len()
            && [&self.relief, &self.speeds].iter().all(|plane| plane.is_empty() || plane.len() == cells);
        if !is_whole {
            return Err(SetupError::new("the map's cells do not match its size"));
        }
        self.check_relief().map(|()| self)
    }

    /// A map without walls.
    pub fn open(width: u32, height: u32) -> Result<Self, SetupError> {
        let walkable = vec![0xff; Self::bytes_for(width, height)?].into();
        Ok(Self { width, height, walkable, relief: Column::default(), speeds: Column::default(), areas: Vec::new() })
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

    /// Whether the cell is on the map, and is neither wall nor water.
    #[inline]
    pub fn is_walkable(&self, cell: Cell) -> bool {
        self.bit(cell).is_some_and(|(byte, bit)| self.walkable[byte] & bit != 0)
    }

    /// Makes a cell ground or wall. A cell off the map is ignored.
    pub fn set_walkable(&mut self, cell: Cell, walkable: bool) {
        if let Some((byte, bit)) = self.bit(cell) {
            self.walkable[byte] = self.walkable[byte] & !bit | if walkable { bit } else { 0 };
            self.drain(cell);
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
