//! Takes entries out of a building's queue, when they are finished or cancelled or the building dies.

use crate::{
    context::Context,
    rules::Product,
    world::{ProductionQueue, World},
};

impl World {
    pub(crate) fn queue_length(&self, slot: u32) -> usize {
        self.workshops.get(&slot).map_or(0, ProductionQueue::len)
    }

    /// Removes an entry, and frees its supply.
    pub(crate) fn dequeue(&mut self, context: &Context, slot: usize, index: usize) -> Option<Product> {
        let workshop = self.workshops.get_mut(&(slot as u32))?;
        let product = workshop.remove(index)?;
        if *workshop == ProductionQueue::default() {
            self.workshops.remove(&(slot as u32));
        }
        self.players[usize::from(self.units.owner[slot])].supply_used -= product.supply(context.rules());
        self.units.work[slot] *= u32::from(index > 0);
        Some(product)
    }

    pub(crate) fn refund(&mut self, context: &Context, slot: usize, index: usize) {
        if let Some(product) = self.dequeue(context, slot, index) {
            self.players[usize::from(self.units.owner[slot])].receive(product.cost(context.rules()));
        }
    }

    pub(crate) fn clear_production(&mut self, context: &Context, slot: usize) {
        for index in (0..self.queue_length(slot as u32)).rev() {
            self.refund(context, slot, index);
        }
        self.workshops.remove(&(slot as u32));
    }
}
