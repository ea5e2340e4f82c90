//! Queued orders. Each is a place in a group that was formed when the order was given, and that the unit joins later.

use serde::{Deserialize, Serialize};

use super::{
    World,
    groups::{Aim, NO_GROUP},
    sweep::Effects,
    units::flag,
};
use crate::{
    TurnNumber,
    rts::{Order, UnitId},
    table::table,
};

/// The most orders that wait behind a unit's present one.
pub const MAX_QUEUED_ORDERS: usize = 64;
/// The most that wait in a whole match.
pub(super) const MAX_ENTRIES: usize = 1 << 22;
pub(super) const NO_ENTRY: u32 = u32::MAX;

table! {
    /// Each unit's entries are a linked list, and so are the spare ones.
    Entries of Entry {
        group: u32,
        spot_x: i16,
        spot_y: i16,
        next: u32,
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(super) struct Agenda {
    pub entries: Entries,
    pub first_spare: u32,
    pub in_use: u32,
}

impl Agenda {
    /// The indexes of a list. It ends early at one that is out of bounds.
    pub fn list(&self, first: u32) -> impl Iterator<Item = usize> {
        let known = |index: u32| Some(index as usize).filter(|index| *index < self.entries.len());
        std::iter::successors(known(first), move |index| known(self.entries.next[*index]))
    }
}

impl World {
    /// The orders that wait behind a living unit's present one, in order.
    pub fn queued_orders(&self, id: UnitId) -> impl Iterator<Item = Order> {
        let groups = self.units.owner_of(id).into_iter().flat_map(move |_| self.queued_groups(id.slot()));
        groups.filter_map(|index| self.groups.get(index)).map(|group| group.order())
    }

    /// The groups of a unit's queued orders.
    pub(super) fn queued_groups(&self, slot: usize) -> impl Iterator<Item = u32> {
        let first = self.units.agenda[slot];
        self.agenda.iter().flat_map(move |agenda| agenda.list(first).map(|index| agenda.entries.group[index]))
    }

    pub(super) fn spare_entries(&self) -> usize {
        MAX_ENTRIES - self.agenda.as_ref().map_or(0, |agenda| agenda.in_use as usize)
    }

    /// Starts the unit on a group's order, or queues it if the unit is busy. The group has counted it already.
    pub(super) fn enlist(&mut self, slot: usize, group: u32, [spot_x, spot_y]: [i16; 2]) {
        if self.units.group[slot] == NO_GROUP {
            self.forget_order(slot);
            (self.units.group[slot], self.units.spot_x[slot], self.units.spot_y[slot]) = (group, spot_x, spot_y);
        } else {
            self.push_entry(slot, Entry { group, spot_x, spot_y, next: NO_ENTRY });
        }
    }

    fn push_entry(&mut self, slot: usize, entry: Entry) {
        let agenda =
            self.agenda.get_or_insert(Agenda { entries: Entries::default(), first_spare: NO_ENTRY, in_use: 0 });
        let index = (agenda.first_spare as usize).min(agenda.entries.len());
        agenda.first_spare = agenda.entries.next.get(index).copied().unwrap_or(NO_ENTRY);
        agenda.entries.put(index, entry);
        agenda.in_use += 1;
        match agenda.list(self.units.agenda[slot]).last() {
            Some(last) => agenda.entries.next[last] = index as u32,
            None => self.units.agenda[slot] = index as u32,
        }
    }

    fn pop_entry(&mut self, slot: usize) -> Option<Entry> {
        let (agenda, index) = (self.agenda.as_mut()?, self.units.agenda[slot]);
        let entry = (index != NO_ENTRY).then(|| agenda.entries.row(index as usize))?;
        self.units.agenda[slot] = entry.next;
        agenda.entries.next[index as usize] = std::mem::replace(&mut agenda.first_spare, index);
        agenda.in_use -= 1;
        if agenda.in_use == 0 {
            self.agenda = None;
        }
        Some(entry)
    }

    fn forget_order(&mut self, slot: usize) {
        let units = &mut self.units;
        units.flags[slot] &= !flag::OF_ORDER;
        units.target[slot] = UnitId::NONE.0;
        (units.stalled[slot], units.spot_x[slot], units.spot_y[slot]) = (0, 0, 0);
        if units.has(slot, flag::BODY) {
            units.work[slot] = 0;
        }
    }

    /// Ends the unit's present order, and leaves those that are queued.
    pub(super) fn drop_order(&mut self, slot: usize) {
        self.groups.leave(std::mem::replace(&mut self.units.group[slot], NO_GROUP));
        self.forget_order(slot);
    }

    /// Ends all of the unit's orders.
    pub(super) fn dismiss(&mut self, slot: usize) {
        self.drop_order(slot);
        while let Some(entry) = self.pop_entry(slot) {
            self.groups.leave(entry.group);
        }
    }

    /// Ends the unit's present order, and starts the next if there is one.
    pub(super) fn move_on(&mut self, slot: usize) {
        self.drop_order(slot);
        self.start_next(slot);
    }

    fn start_next(&mut self, slot: usize) {
        if let Some(entry) = self.pop_entry(slot) {
            self.enlist(slot, entry.group, [entry.spot_x, entry.spot_y]);
            self.units.flags[slot] |= flag::FRESH;
        }
    }

    /// Acts on what units have said of their orders in the sweep.
    pub(super) fn follow_up_orders(&mut self, effects: &mut [Effects], turn: TurnNumber) {
        for index in effects.iter_mut().flat_map(|batch| batch.reroutes.drain(..)) {
            if let Some(group) = self.groups.get_mut(index) {
                group.ask_for_route(turn);
            }
        }
        for (slot, group) in effects.iter_mut().flat_map(|batch| batch.departures.drain(..)) {
            let slot = slot as usize;
            let patrols = |index: u32| self.groups.get(index).is_some_and(|group| group.aim == Aim::Patrol);
            // A leg of a patrol goes to the back of the queue, until another kind of order is queued.
            let comes_again =
                patrols(group) && self.units.agenda[slot] != NO_ENTRY && self.queued_groups(slot).all(patrols);
            let leg = Entry { group, spot_x: self.units.spot_x[slot], spot_y: self.units.spot_y[slot], next: NO_ENTRY };
            self.start_next(slot);
            if comes_again { self.push_entry(slot, leg) } else { self.groups.leave(group) }
        }
    }
}
