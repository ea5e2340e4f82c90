//! The id by which commands and events name a unit.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Names one unit. The low 21 bits are its slot in the columns; the rest count the slot's earlier units.
///
/// The id of a starting unit is therefore its number in the setup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct UnitId(pub u32);

impl UnitId {
    pub(crate) const SLOT_BITS: u32 = 21;
    /// Its slot is above [`MAX_UNITS`], so it never names a unit.
    pub(crate) const NONE: Self = Self(u32::MAX);
    /// In an event of a player's view, it stands for a unit that the player does not see. No unit has it.
    pub const UNSEEN: Self = Self::NONE;
    /// How many ids a slot has.
    pub(crate) const GENERATIONS: u16 = 1 << (u32::BITS - Self::SLOT_BITS);

    #[inline]
    pub(crate) fn new(slot: usize, generation: u16) -> Self {
        Self(u32::from(generation) << Self::SLOT_BITS | slot as u32)
    }

    /// The unit's index in the state's columns, as in `units.hp[7]`.
    #[inline]
    pub fn slot(self) -> usize {
        (self.0 % (1 << Self::SLOT_BITS)) as usize
    }
}

impl fmt::Display for UnitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The most units in a match, with buildings and deposits.
pub const MAX_UNITS: u32 = 2_000_000;
