//! Starts, queues and ends a unit's orders. A queued order is a place in a group that was formed when the order was
//! given, and that the unit joins later.

use super::{
    groups::NO_GROUP,
    order_queues::{MAX_ENTRIES, NO_ENTRY, OrderQueues, QueueEntries, QueueEntry},
    seat_state::SeatState,
    state::World,
    units::{Post, flag},
};
use crate::orders::{Order, UnitId};

impl World {
    /// The orders that wait behind a living unit's present one, in order.
    pub fn queued_orders(&self, id: UnitId) -> impl Iterator<Item = Order> {
        let groups = self.units.owner_of(id).into_iter().flat_map(move |_| self.ordered_groups(id.slot()));
        groups.skip(1).map(|group| group.order())
    }

    /// The groups of a unit's queued orders.
    pub(crate) fn queued_groups(&self, slot: usize) -> impl Iterator<Item = u32> {
        let first = self.units.agenda[slot];
        self.agenda.iter().flat_map(move |agenda| agenda.list(first).map(|index| agenda.entries.group[index]))
    }

    /// How many more orders a player's units can queue. Where players have a seat's state, each has an equal share.
    pub(crate) fn spare_entries(&self, owner: u8) -> usize {
        let share = |seat: &SeatState| (MAX_ENTRIES / self.players.len()).saturating_sub(seat.queued_orders as usize);
        let spare = MAX_ENTRIES - self.agenda.as_ref().map_or(0, |agenda| agenda.in_use as usize);
        self.seats.get(usize::from(owner)).map_or(spare, share).min(spare)
    }

    fn count_entries(&mut self, slot: usize, change: i32) {
        if let Some(seat) = self.seats.get_mut(usize::from(self.units.owner[slot])) {
            seat.queued_orders = seat.queued_orders.saturating_add_signed(change);
        }
    }

    /// Starts the unit on a group's order, or queues it if the unit is busy. The group has counted it already.
    pub(crate) fn start_or_queue_order(&mut self, slot: usize, group: u32, [spot_x, spot_y]: [i16; 2]) {
        if self.units.group[slot] == NO_GROUP {
            self.forget_order(slot);
            (self.units.group[slot], self.units.spot_x[slot], self.units.spot_y[slot]) = (group, spot_x, spot_y);
        } else {
            self.push_entry(slot, QueueEntry { group, spot_x, spot_y, next: NO_ENTRY });
        }
    }

    /// Moves the unit's present order, if it has one, to the front of its queue.
    pub(crate) fn put_order_aside(&mut self, slot: usize) {
        let units = &mut self.units;
        let group = std::mem::replace(&mut units.group[slot], NO_GROUP);
        if group != NO_GROUP {
            let entry =
                QueueEntry { group, spot_x: units.spot_x[slot], spot_y: units.spot_y[slot], next: units.agenda[slot] };
            self.units.agenda[slot] = self.store_entry(slot, entry);
        }
    }

    pub(crate) fn push_entry(&mut self, slot: usize, entry: QueueEntry) {
        let (index, first) = (self.store_entry(slot, entry), &mut self.units.agenda[slot]);
        match self.agenda.as_mut().and_then(|agenda| Some((agenda.list(*first).last()?, agenda))) {
            Some((last, agenda)) => agenda.entries.next[last] = index,
            None => *first = index,
        }
    }

    /// Returns the entry's index.
    fn store_entry(&mut self, slot: usize, entry: QueueEntry) -> u32 {
        self.count_entries(slot, 1);
        let agenda = self.agenda.get_or_insert(OrderQueues {
            entries: QueueEntries::default(),
            first_spare: NO_ENTRY,
            in_use: 0,
        });
        let index = (agenda.first_spare as usize).min(agenda.entries.len());
        agenda.first_spare = agenda.entries.next.get(index).copied().unwrap_or(NO_ENTRY);
        agenda.entries.put(index, entry);
        agenda.in_use += 1;
        index as u32
    }

    fn pop_entry(&mut self, slot: usize) -> Option<QueueEntry> {
        let (agenda, index) = (self.agenda.as_mut()?, self.units.agenda[slot]);
        let entry = (index != NO_ENTRY).then(|| agenda.entries.row(index as usize))?;
        self.units.agenda[slot] = entry.next;
        agenda.entries.next[index as usize] = std::mem::replace(&mut agenda.first_spare, index);
        agenda.in_use -= 1;
        if agenda.in_use == 0 {
            self.agenda = None;
        }
        self.count_entries(slot, -1);
        Some(entry)
    }

    fn forget_order(&mut self, slot: usize) {
        let units = &mut self.units;
        units.flags[slot] &= !flag::OF_ORDER;
        (units.target[slot], units.status[slot]) = (UnitId::NONE.0, 0);
        (units.stalled[slot], units.spot_x[slot], units.spot_y[slot]) = (0, 0, 0);
        if units.has(slot, flag::BODY) {
            units.work[slot] = 0;
        }
    }

    /// Ends the unit's present order, and leaves those that are queued.
    pub(crate) fn drop_order(&mut self, slot: usize) {
        self.groups.leave(std::mem::replace(&mut self.units.group[slot], NO_GROUP));
        self.forget_order(slot);
    }

    /// Ends all of the unit's orders.
    pub(crate) fn clear_orders(&mut self, slot: usize) {
        self.drop_order(slot);
        self.units.post[slot] = Post::NONE.0;
        while let Some(entry) = self.pop_entry(slot) {
            self.groups.leave(entry.group);
        }
    }

    /// Ends the unit's present order, and starts the next if there is one.
    pub(crate) fn advance_order(&mut self, slot: usize) {
        self.drop_order(slot);
        self.start_next(slot);
    }

    pub(crate) fn start_next(&mut self, slot: usize) {
        if let Some(entry) = self.pop_entry(slot) {
            self.start_or_queue_order(slot, entry.group, [entry.spot_x, entry.spot_y]);
            self.units.flags[slot] |= flag::FRESH;
        }
    }
}
