//! A column of extra values for each unit, for a game that wraps the RTS.

use phalanx_engine::{Column, Element};
use serde::{Deserialize, Serialize};

use crate::orders::UnitId;

/// A number for each unit, for a game that wraps a [`World`](crate::World). It is hashed and saved at a column's speed.
///
/// A unit starts with 0, also when it takes the slot of one that has died.
///
/// ```
/// use phalanx_rts::{PerUnit, UnitId};
///
/// let mut kills = PerUnit::<u16>::default();
/// kills.set(UnitId(7), kills.get(UnitId(7)) + 1);
/// assert_eq!([7, 8].map(|id| kills.get(UnitId(id))), [1, 0]);
/// ```
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
#[serde(bound = "")]
pub struct PerUnit<T: Element> {
    /// The value for each slot, as in the world's own columns.
    value: Column<T>,
    /// The unit that each value was set for.
    unit: Column<u32>,
}

impl<T: Element> PerUnit<T> {
    /// The unit's number.
    pub fn get(&self, id: UnitId) -> T {
        let is_its_own = self.unit.get(id.slot()) == Some(&id.0);
        self.value.get(id.slot()).copied().filter(|_| is_its_own).unwrap_or_else(T::zeroed)
    }

    /// Sets the number of a living unit. Check an id from a command first: this grows to hold its slot.
    pub fn set(&mut self, id: UnitId, value: T) {
        let slots = self.value.len().max(id.slot() + 1);
        self.value.resize(slots, T::zeroed());
        self.unit.resize(slots, 0);
        (self.value[id.slot()], self.unit[id.slot()]) = (value, id.0);
    }
}
