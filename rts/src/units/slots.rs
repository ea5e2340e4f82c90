//! Finds the slot for a new unit.

use crate::{
    context::Context,
    orders::{MAX_UNITS, UnitId},
    world::{NOBODY, SeatState, World},
};

impl World {
    /// Call it once the starting units have their slots.
    pub(crate) fn begin_slots(&mut self, context: &Context) {
        if context.behaviour.separates_players {
            let shares = &context.slot_shares;
            let seat = |share: usize| SeatState { slots_used: shares.starting_end(share), ..SeatState::default() };
            self.seats = (0..shares.count()).map(seat).collect();
        } else {
            self.first_free = self.units.slots() as u32;
        }
    }

    /// Takes the lowest empty slot that this owner can have, if there is one.
    pub(crate) fn take_slot(&mut self, context: &Context, owner: u8) -> Option<usize> {
        let units = &self.units;
        let is_free = |slot: &u32| {
            let is_retired =
                |slot: usize| context.behaviour.retires_slots && units.generation[slot] >= UnitId::GENERATIONS;
            units.owner.get(*slot as usize).is_none_or(|owner| *owner == NOBODY && !is_retired(*slot as usize))
        };
        let share = context.slot_shares.share_of(owner);
        let slot = match self.seats.get_mut(share) {
            Some(seat) => {
                let slot = context.slot_shares.runs_from(share, seat.first_free).flatten().find(is_free);
                seat.first_free = slot.map_or(MAX_UNITS, |slot| slot + 1);
                seat.slots_used = seat.slots_used.max(slot? + 1);
                slot?
            }
            None => {
                let slot = (self.first_free.min(units.slots() as u32)..MAX_UNITS).find(is_free)?;
                self.first_free = slot + 1;
                slot
            }
        };
        self.units.grow_to(slot as usize + 1);
        Some(slot as usize)
    }

    pub(crate) fn free_slot(&mut self, context: &Context, slot: usize) {
        let seat = self.seats.get_mut(context.slot_shares.share_of(self.units.owner[slot]));
        let first_free = seat.map_or(&mut self.first_free, |seat| &mut seat.first_free);
        *first_free = (slot as u32).min(*first_free);
        (self.units.owner[slot], self.units.flags[slot]) = (NOBODY, 0);
        self.units.generation[slot] = self.units.generation[slot].wrapping_add(1);
    }

    /// No unit of this player has this slot or a later one.
    pub(crate) fn end_of_slots(&self, owner: u8) -> usize {
        self.seats.get(usize::from(owner)).map_or(usize::MAX, |seat| seat.slots_used as usize).min(self.units.slots())
    }
}
