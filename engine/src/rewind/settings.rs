//! How far back a history of hitboxes reaches, and how finely it stores positions.

use serde::{Deserialize, Serialize};

use crate::math::Fx;

/// The size of a [`History`](super::History), and the scale of the game's world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HistorySettings {
    /// How many turns it reaches back: the longest [`Policy::turns`](super::Policy::turns) of any weapon.
    pub turns: u8,
    /// The farthest that anything moves along an axis in a turn, by default 4. A longer move counts as a teleport.
    /// Positions are rounded by at most a 32,000th of it.
    pub longest_step: Fx,
    /// The side of the tiles by which queries find hitboxes, by default 4. About four bodies' widths is fastest.
    pub tile: Fx,
}

impl HistorySettings {
    /// For a world in which a body is about 1 wide.
    pub fn new(turns: u8) -> Self {
        Self { turns, longest_step: Fx::from_int(4), tile: Fx::from_int(4) }
    }

    /// The low bits that a position loses, so that the longest step fits 16 bits.
    #[inline]
    pub(super) fn grain(self) -> u32 {
        self.longest_step.to_bits().max(1).ilog2().saturating_sub(14)
    }

    /// Rounding may make a step a grain longer.
    #[inline]
    pub(super) fn longest_step_bits(self) -> u32 {
        ((self.longest_step.to_bits().max(0) as u32 >> self.grain()) + 1).min(i16::MAX as u32) << self.grain()
    }

    #[inline]
    pub(super) fn tile_shift(self) -> u32 {
        self.tile.to_bits().max(1 << 4).ilog2()
    }
}
