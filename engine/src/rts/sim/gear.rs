//! Each unit's ammunition, and when its abilities are ready.

use super::{World, units::NOBODY};
use crate::{PlayerId, TurnNumber, rts::UnitId, table::table};

table! {
    /// By slot, as far as the last unit that has used an ability.
    Gears of Wear {
        ammo_used: u32,
        shoots_from: TurnNumber,
        teleports_from: TurnNumber,
        changes_from: TurnNumber,
    }
}

const UNUSED: Wear = Wear { ammo_used: 0, shoots_from: 0, teleports_from: 0, changes_from: 0 };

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
        let slots = 0..self.gears.as_ref().filter(|_| player.0 != NOBODY).map_or(0, Gears::len);
        let used = slots.filter(move |slot| self.units.owner[*slot] == player.0 && self.wear(*slot) != UNUSED);
        used.map(|slot| {
            let Wear { ammo_used, shoots_from, teleports_from, changes_from } = self.wear(slot);
            (self.units.id(slot), Gear { ammo_used, shoots_from, teleports_from, changes_from })
        })
    }

    pub(super) fn wear(&self, slot: usize) -> Wear {
        self.gears.as_ref().filter(|gears| slot < gears.len()).map_or(UNUSED, |gears| gears.row(slot))
    }

    /// The table, with a row for this slot.
    pub(super) fn gears_to(&mut self, slot: usize) -> &mut Gears {
        let gears = self.gears.get_or_insert_default();
        (gears.len()..=slot).for_each(|slot| gears.put(slot, UNUSED));
        gears
    }

    pub(super) fn discard_gear(&mut self, slot: usize) {
        self.gears.iter_mut().filter(|gears| slot < gears.len()).for_each(|gears| gears.put(slot, UNUSED));
    }
}
