//! Starts and ends [errands](super::Errand). The order that one interrupts waits at the front of the unit's queue.

use super::{
    groups::{Group, NO_GROUP},
    order_queues::NO_ENTRY,
    state::World,
    units::flag,
};

impl World {
    pub(crate) fn is_on_errand(&self, slot: usize) -> bool {
        self.groups.get(self.units.group[slot]).is_some_and(|group| group.errand.is_some())
    }

    /// Whether the unit has no order from its player. It may be on an errand.
    pub(crate) fn is_idle(&self, slot: usize) -> bool {
        self.units.group[slot] == NO_GROUP || self.is_on_errand(slot) && self.units.agenda[slot] == NO_ENTRY
    }

    /// The groups of the orders that the unit has from its player, with the present one first.
    pub(crate) fn ordered_groups(&self, slot: usize) -> impl Iterator<Item = &Group> {
        let groups = std::iter::once(self.units.group[slot]).chain(self.queued_groups(slot));
        groups.filter_map(|index| self.groups.get(index)).filter(|group| group.errand.is_none())
    }

    /// Sends units on the errand of a new group, in the place of any that they are on. It does nothing, and returns false,
    /// if their player has no room to keep their orders.
    pub(crate) fn send_on_errand(&mut self, slots: &[u32], group: Group, first_free_group: &mut usize) -> bool {
        if slots.is_empty() || slots.len() > self.spare_entries(group.owner) {
            return false;
        }
        let count = slots.len() as u32;
        let group = Group { members: count, first_members: count, leader: slots[0], ..group };
        let index = self.groups.add(group, first_free_group);
        for slot in slots.iter().map(|slot| *slot as usize) {
            if self.is_on_errand(slot) {
                self.drop_order(slot)
            } else {
                self.put_order_aside(slot)
            }
            self.start_or_queue_order(slot, index, [0, 0]);
            self.units.flags[slot] |= flag::FRESH;
        }
        true
    }
}
