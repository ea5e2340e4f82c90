//! Takes entries out of a building's queue, when they are finished or cancelled or the building dies.

use crate::{
    context::Context,
    rules::UnitTypeId,
    world::{ProductionQueue, World},
};

impl World {
    pub(crate) fn queue_length(&self, slot: u32) -> usize {
        self.workshops.get(&slot).map_or(0, |workshop| workshop.queue.len())
    }

    /// Removes an entry that the queue has, and frees its supply.
    pub(crate) fn dequeue(&mut self, context: &Context, slot: usize, index: usize) -> UnitTypeId {
        let workshop = self.workshops.entry(slot as u32).or_default();
        let kind = UnitTypeId(workshop.queue.remove(index));
        if *workshop == ProductionQueue::default() {
            self.workshops.remove(&(slot as u32));
        }
        self.players[usize::from(self.units.owner[slot])].supply_used -= context.rules()[kind].supply;
        self.units.work[slot] *= u32::from(index > 0);
        kind
    }

    pub(crate) fn refund(&mut self, context: &Context, slot: usize, index: usize) {
        let kind = self.dequeue(context, slot, index);
        self.players[usize::from(self.units.owner[slot])].receive(&context.rules()[kind].cost);
    }

    pub(crate) fn clear_production(&mut self, context: &Context, slot: usize) {
        for index in (0..self.queue_length(slot as u32)).rev() {
            self.refund(context, slot, index);
        }
        self.workshops.remove(&(slot as u32));
    }
}
