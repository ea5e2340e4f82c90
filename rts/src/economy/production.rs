//! Trains units and researches from buildings' queues. An entry is paid for, and takes its supply, when it joins a queue.

use std::cmp::Reverse;

use phalanx_engine::{
    TurnNumber,
    math::{Fx, Vec2},
};

use crate::{
    context::Context,
    events::{Event, Refusal},
    map::Cell,
    movement::Task,
    orders::{Point, UnitId},
    rules::{Product, UnitTypeId},
    world::{GroupOrder, MAX_PRODUCTION_QUEUE, World, flag},
};

/// What a building is making, or how far it is built.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Production {
    /// The units that it will train and what it will research, in order.
    pub queue: Vec<Product>,
    /// The turns of work done on the first of them, or on the building itself while it is unfinished.
    pub turns_done: u32,
    /// The turns of work that that takes in all, or 0 if there is nothing to do.
    pub turns_needed: u32,
    /// Where new units go.
    pub rally: Option<Point>,
}

impl Context {
    pub(crate) fn build_turns(&self, kind: UnitTypeId) -> u32 {
        self.turns(self.rules()[kind].build_time.unwrap_or_default())
    }
}

impl World {
    /// What a living building is doing.
    pub fn production(&self, context: &Context, id: UnitId) -> Option<Production> {
        let slot = self.units.owner_of(id).map(|_| id.slot()).filter(|slot| self.units.has(*slot, flag::BUILDING))?;
        let workshop = self.workshops.get(&(slot as u32));
        let queue = Vec::from_iter(workshop.into_iter().flat_map(|workshop| workshop.products()));
        let site = self.units.has(slot, flag::UNFINISHED).then(|| Product::Unit(self.units.type_of(slot)));
        let made = site.or(queue.first().copied());
        Some(Production {
            queue,
            turns_done: self.units.work[slot],
            turns_needed: made.map_or(0, |product| context.turns(product.seconds(context.rules()))),
            rally: workshop.and_then(|workshop| workshop.rally),
        })
    }

    /// Adds a product to the shortest queue of these buildings, which can all make it.
    pub(crate) fn enqueue(&mut self, context: &Context, slots: &[u32], product: Product) -> Result<(), Refusal> {
        let shortest = slots.iter().copied().min_by_key(|slot| self.queue_length(*slot));
        let slot = shortest.filter(|slot| self.queue_length(*slot) < MAX_PRODUCTION_QUEUE).ok_or(Refusal::QueueFull)?;
        let (rules, owner) = (context.rules(), self.units.owner[slot as usize]);
        match product {
            Product::Unit(kind) => self.check_can_make(rules, owner, kind)?,
            Product::Research(research) => self.check_can_research(rules, owner, research)?,
        }
        let player = &mut self.players[usize::from(owner)];
        player.pay(product.cost(rules))?;
        player.supply_used += product.supply(rules);
        self.workshops.entry(slot).or_default().push(product);
        Ok(())
    }

    pub(crate) fn set_rally(&mut self, slots: &[u32], point: Point) {
        for slot in slots.iter() {
            self.workshops.entry(*slot).or_default().rally = Some(point);
        }
    }

    pub(crate) fn cancel(
        &mut self,
        context: &Context,
        slots: &[u32],
        entry: Option<u8>,
        events: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        let mut result = Err(Refusal::NothingToCancel);
        for &building in slots {
            let (slot, length) = (building as usize, self.queue_length(building));
            let index = entry.map(usize::from).or(length.checked_sub(1)).filter(|index| *index < length);
            if self.units.has(slot, flag::UNFINISHED) && entry.is_none() {
                self.players[usize::from(self.units.owner[slot])]
                    .receive(&context.rules()[self.units.type_of(slot)].cost);
                self.kill(context, slot, events);
            } else if let Some(index) = index {
                self.refund(context, slot, index);
            } else {
                continue;
            }
            result = Ok(());
        }
        result
    }

    pub(crate) fn produce(&mut self, context: &mut Context, now: TurnNumber, events: &mut Vec<Event>) {
        let mut ready = Vec::new();
        for (slot, workshop) in &self.workshops {
            if let Some(product) = workshop.products().next()
                && !self.is_stunned(context.rules(), *slot as usize)
            {
                let (work, needed) =
                    (&mut self.units.work[*slot as usize], context.turns(product.seconds(context.rules())));
                *work = work.saturating_add(1).min(needed);
                ready.extend((*work == needed).then_some((*slot as usize, product, workshop.rally)));
            }
        }
        if !ready.is_empty() {
            context.sync_structures(self);
        }
        let first_free_group = &mut 0;
        for (building, product, rally) in ready {
            let kind = match product {
                Product::Unit(kind) => kind,
                Product::Research(research) => {
                    self.dequeue(context, building, 0);
                    self.finish_research(context, self.units.owner[building], research, events);
                    continue;
                }
            };
            // A unit that has no way out waits inside.
            let Some(at) = self.exit_point(context, building, kind, rally) else { continue };
            let Ok(slot) = self.add_unit(context, self.units.owner[building], kind, at) else { continue };
            self.dequeue(context, building, 0);
            if let Some(point) = rally.filter(|_| context.stats(kind.0).can_move()) {
                let task = self.rally_task(context, slot, point.position());
                self.assign(
                    context,
                    now,
                    &[slot as u32],
                    task.unwrap_or(Task::to(GroupOrder::Move, point.position())),
                    first_free_group,
                );
            }
            events.push(Event::Spawned(self.unit_in(slot)));
        }
    }

    /// Where a new unit appears: the cell beside the building that leads to the rally point, or else to the most
    /// ground, and is nearest to where the unit goes.
    pub(super) fn exit_point(
        &self,
        context: &Context,
        building: usize,
        kind: UnitTypeId,
        rally: Option<Point>,
    ) -> Option<Vec2> {
        let (terrain, body) = (context.terrain(), context.stats(kind.0).body);
        let (layer, (width, height)) =
            (context.terrain_of(self.units.owner[building]).layer(body.class), terrain.size());
        let towards = rally.map_or(Vec2::from_ints(width, height) * Fx::HALF, |point| terrain.clamp(point.position()));
        let wanted = rally.and_then(|_| layer.island_of(Cell::of(towards)));
        let rated = |cell: Cell| {
            let (island, distance) = (layer.island_of(cell)?, (cell.centre() - towards).length_squared_bits());
            terrain.admits(cell, body.class).then_some((Some(island) == wanted, island.cells, Reverse(distance), cell))
        };
        let (.., cell) =
            self.footprint(context, building).grown(body.class.rings()).adjacent_cells().filter_map(rated).max()?;
        Some(terrain.clear_of_walls(cell.centre(), body))
    }
}
