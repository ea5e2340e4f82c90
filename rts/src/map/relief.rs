//! What a cell can be besides ground or wall: high, slow, wet or in the way of sight. Also the map's named areas.

use std::ops::RangeInclusive;

use phalanx_engine::{SetupError, math::Vec2};
use serde::{Deserialize, Serialize};

use super::{body::Medium, cell::Cell, walls::Map};

/// The height of the highest ground.
pub const MAX_HEIGHT: u8 = 15;
/// The bits of a cell's relief above its height.
const BLOCKS_SIGHT: u8 = 1 << 4;
const WATER: u8 = 1 << 5;
const MAX_AREAS: usize = 65_536;

/// All that one cell is. The default is open, level ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ground {
    /// Whether only what flies can cross it.
    pub blocked: bool,
    /// Whether it is water.
    pub water: bool,
    /// Whether it hides what is behind it from units on the ground.
    pub blocks_sight: bool,
    /// From 0 to [`MAX_HEIGHT`]. Units on the ground see nothing that is higher than they are.
    pub height: u8,
    /// The percentage of their speed at which units cross it, within [`Ground::SPEEDS`].
    pub speed: u8,
}

impl Ground {
    /// The speeds that ground can have.
    pub const SPEEDS: RangeInclusive<u8> = 10..=200;
}

impl Default for Ground {
    fn default() -> Self {
        Self { blocked: false, water: false, blocks_sight: false, height: 0, speed: 100 }
    }
}

/// A rectangle of the map with a name, for a game's own use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Area {
    /// Several areas may share it.
    pub name: String,
    /// Its top left corner.
    pub from: Vec2,
    /// Its bottom right corner.
    pub to: Vec2,
}

impl Area {
    /// Whether a point is inside it or on its edge.
    pub fn contains(&self, point: Vec2) -> bool {
        (self.from.x..=self.to.x).contains(&point.x) && (self.from.y..=self.to.y).contains(&point.y)
    }
}

impl Map {
    #[inline]
    fn index_of(&self, cell: Cell) -> usize {
        if self.contains(cell) { cell.y as usize * self.width() as usize + cell.x as usize } else { usize::MAX }
    }

    #[inline]
    fn relief_at(&self, cell: Cell) -> u8 {
        self.relief.get(self.index_of(cell)).copied().unwrap_or(0)
    }

    /// What a cell is. One off the map is blocked.
    pub fn ground(&self, cell: Cell) -> Ground {
        let (height, blocks_sight) = self.occlusion_at(cell);
        let (water, speed) = (self.relief_at(cell) & WATER != 0, self.speed_at(cell));
        Ground { blocked: !water && !self.is_walkable(cell), water, blocks_sight, height, speed }
    }

    /// Changes a cell. A cell off the map is ignored, and a height or a speed is cut to its limits.
    pub fn set_ground(&mut self, cell: Cell, ground: Ground) {
        self.set_walkable(cell, !ground.blocked && !ground.water);
        let flags =
            (u8::from(ground.blocks_sight) * BLOCKS_SIGHT) | (u8::from(ground.water && !ground.blocked) * WATER);
        let speed = ground.speed.clamp(*Ground::SPEEDS.start(), *Ground::SPEEDS.end());
        let (index, cells) = (self.index_of(cell), (self.width() * self.height()) as usize);
        for (plane, value, usual) in
            [(&mut self.relief, ground.height.min(MAX_HEIGHT) | flags, 0), (&mut self.speeds, speed, 100)]
        {
            if index < cells && (value != usual || !plane.is_empty()) {
                plane.resize(cells, usual);
                plane[index] = value;
            }
        }
    }

    /// Blocks each cell that is 2 or more above one beside it. A difference of 1 stays walkable, as a ramp.
    pub fn block_cliffs(&mut self) {
        for index in 0..self.relief.len() as u32 {
            let cell = Cell::new((index % self.width()) as i32, (index / self.width()) as i32);
            let is_below =
                |side: &Cell| self.contains(*side) && self.occlusion_at(*side).0 + 1 < self.occlusion_at(cell).0;
            if cell.sides().iter().any(is_below) {
                self.set_walkable(cell, false);
            }
        }
    }

    /// The named areas, in the order in which they were added.
    pub fn areas(&self) -> &[Area] {
        &self.areas
    }

    /// Names the rectangle between two corners.
    pub fn add_area(&mut self, name: &str, from: Vec2, to: Vec2) -> Result<(), SetupError> {
        if self.areas.len() == MAX_AREAS {
            return Err(SetupError::new(format!("a map can have at most {MAX_AREAS} areas")));
        }
        self.areas.push(Area { name: name.into(), from, to });
        Ok(())
    }

    /// Whether a unit that moves over this medium can be in a cell, buildings aside.
    #[inline]
    pub fn is_open_to(&self, medium: Medium, cell: Cell) -> bool {
        match medium {
            Medium::Land => self.is_walkable(cell),
            Medium::Water => self.relief_at(cell) & WATER != 0,
            Medium::Amphibious => self.is_walkable(cell) || self.relief_at(cell) & WATER != 0,
            Medium::Air => self.contains(cell),
        }
    }

    /// Whether it has nothing but level ground and walls.
    pub fn is_plain(&self) -> bool {
        self.relief.is_empty() && self.speeds.is_empty() && self.areas.is_empty()
    }

    /// A cell's height, and whether it blocks sight.
    #[inline]
    pub(crate) fn occlusion_at(&self, cell: Cell) -> (u8, bool) {
        (self.relief_at(cell) & MAX_HEIGHT, self.relief_at(cell) & BLOCKS_SIGHT != 0)
    }

    #[inline]
    pub(crate) fn speed_at(&self, cell: Cell) -> u8 {
        self.speeds.get(self.index_of(cell)).copied().unwrap_or(100)
    }

    #[inline]
    pub(crate) fn has_speeds(&self) -> bool {
        !self.speeds.is_empty()
    }

    pub(crate) fn has_water(&self) -> bool {
        self.relief.iter().any(|cell| cell & WATER != 0)
    }

    /// Whether any cell can hide another.
    pub(crate) fn has_occlusion(&self) -> bool {
        self.relief.iter().any(|cell| cell & !WATER != 0)
    }

    pub(super) fn drain(&mut self, cell: Cell) {
        let index = self.index_of(cell);
        if let Some(relief) = self.relief.get_mut(index) {
            *relief &= !WATER;
        }
    }

    pub(super) fn check_relief(&self) -> Result<(), SetupError> {
        let cell_of = |index: u32| Cell::new((index % self.width()) as i32, (index / self.width()) as i32);
        let is_sound = self.speeds.iter().all(|speed| Ground::SPEEDS.contains(speed))
            && (0..)
                .zip(self.relief.iter())
                .all(|(index, bits)| bits & WATER == 0 || !self.is_walkable(cell_of(index)));
        if is_sound { Ok(()) } else { Err(SetupError::new("the map has a wrong speed, or water that is also land")) }
    }
}
