//! Reads and writes what each unit has used of its abilities.

use phalanx_engine::{PlayerId, TurnNumber};

use super::{
    gear_table::{GearRow, GearTable, UNUSED_GEAR},
    state::World,
    units::NOBODY,
};
use crate::orders::UnitId;

/// What a unit has used of its abilities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gear {
    /// The shots that it has fired from weapons with limited `ammo`, in any stance.
    pub ammo_used: u32,
    /// The first turn in which it can fire the next.
    pub shoots_from: TurnNumber,
    /// The first turn in which it can teleport.
    pub teleports_from: TurnNumber,
    /// The first turn in which it can change its stance.
    pub changes_from: TurnNumber,
}

impl World {
    /// The gear of each of a player's units that has used an ability, in slot order. That of the others is the default.
    pub fn used_gear(&self, player: PlayerId) -> impl Iterator<Item = (UnitId, Gear)> {
        let slots = 0..self.gears.as_ref().filter(|_| player.0 != NOBODY).map_or(0, GearTable::len);
        let used = slots.filter(move |slot| self.units.owner[*slot] == player.0 && self.gear_row(*slot) != UNUSED_GEAR);
        used.map(|slot| {
            let GearRow { ammo_used, shoots_from, teleports_from, changes_from } = self.gear_row(slot);
            (self.units.id(slot), Gear { ammo_used, shoots_from, teleports_from, changes_from })
        })
    }

    pub(crate) fn gear_row(&self, slot: usize) -> GearRow {
        self.gears.as_ref().filter(|gears| slot < gears.len()).map_or(UNUSED_GEAR, |gears| gears.row(slot))
    }

    /// The table, with a row for this slot.
    pub(crate) fn gear_table_with(&mut self, slot: usize) -> &mut GearTable {
        let gears = self.gears.get_or_insert_default();
        for slot in gears.len()..=slot {
            gears.put(slot, UNUSED_GEAR);
        }
        gears
    }

    pub(crate) fn discard_gear(&mut self, slot: usize) {
        if let Some(gears) = self.gears.as_mut().filter(|gears| slot < gears.len()) {
            gears.put(slot, UNUSED_GEAR);
        }
    }
}
