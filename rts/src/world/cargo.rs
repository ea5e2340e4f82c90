//! Who is inside which transport or building.
//!
//! A passenger keeps its slot and its id. It loses the flag `BODY`, so that nothing meets it, and has `HOLDING` if it may fire.

use phalanx_engine::Column;
use serde::{Deserialize, Serialize};

use super::{state::World, units::flag};
use crate::{orders::UnitId, rules::Rules};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Hold {
    /// Their ids, in the order in which they got in. There is at least one.
    pub passengers: Column<u32>,
    /// Whether they get out if the carrier dies. They do so at the end of that turn.
    pub spills: bool,
}

impl World {
    /// The units inside a transport or a building, in the order in which they got in.
    pub fn passengers(&self, carrier: UnitId) -> impl Iterator<Item = UnitId> + Clone {
        self.holds.get(&carrier.0).into_iter().flat_map(|hold| hold.passengers.iter().copied().map(UnitId))
    }

    /// What the living unit in a slot is inside.
    #[inline]
    pub(crate) fn carrier_of(&self, slot: usize) -> Option<UnitId> {
        let units = &self.units;
        let is_inside =
            !units.has(slot, flag::BODY | flag::BUILDING) && usize::from(units.owner[slot]) < self.players.len();
        is_inside.then(|| UnitId(units.work[slot]))
    }

    pub(crate) fn free_room(&self, rules: &Rules, carrier: UnitId) -> u32 {
        let taken = self.passengers(carrier).map(|id| rules[self.units.type_of(id.slot())].room_as_passenger());
        rules[self.units.type_of(carrier.slot())].carries.saturating_sub(taken.sum())
    }

    /// Takes the unit in a slot off its carrier's list, if it has a carrier.
    pub(crate) fn leave_hold(&mut self, slot: usize) {
        let Some((carrier, id)) = self.carrier_of(slot).map(|carrier| (carrier, self.units.id(slot))) else { return };
        let Some(hold) = self.holds.get_mut(&carrier.0) else { return };
        hold.passengers.retain(|other| *other != id.0);
        if hold.passengers.is_empty() {
            self.holds.remove(&carrier.0);
        }
    }
}
