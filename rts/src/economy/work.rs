//! What workers do once they are at their work: gather, deliver and build.

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};

use crate::{
    context::{Context, Effects},
    events::{Event, Load, Refusal, Unit},
    movement::Task,
    orders::UnitId,
    rules::UnitTypeId,
    world::{GroupOrder, Job, NO_ENTRY, World, flag},
};

/// How far from its point a `gather` order looks for a deposit, and a worker for the next when one runs out.
const SEARCH_RADIUS: Fx = Fx::from_int(12);

impl World {
    /// Finds the deposit for a `gather` order, and removes from `slots` the workers that cannot gather its resource.
    pub(crate) fn gather_task(&self, context: &Context, slots: &mut Vec<u32>, point: Vec2) -> Result<Task, Refusal> {
        let gathers = |slot: &u32, resource: u8| self.load_size(context, *slot as usize, resource) > 0;
        let resources = 0..context.rules().resources.len() as u8;
        let wanted =
            resources.filter(|it| slots.iter().any(|slot| gathers(slot, *it))).fold(0, |set, it| set | 1 << it);
        let (deposit, resource) =
            self.known_deposit(context, slots[0] as usize, point, wanted, UnitId::NONE).ok_or(Refusal::NoDeposit)?;
        slots.retain(|slot| gathers(slot, resource));
        Ok(harvest_task(context, deposit, resource))
    }

    /// The task of a new worker whose rally point is on a deposit.
    pub(crate) fn rally_task(&self, context: &Context, slot: usize, point: Vec2) -> Option<Task> {
        let task = self.gather_task(context, &mut vec![slot as u32], point).ok()?;
        (task.point - point).is_within(task.radius).then_some(task)
    }

    fn load_size(&self, context: &Context, slot: usize, resource: u8) -> u32 {
        context.rules()[self.units.type_of(slot)].gathers[usize::from(resource)]
    }

    /// The deposit nearest to a point that the worker's team remembers, with its resource. `wanted` has a bit for each
    /// resource.
    fn known_deposit(&self, context: &Context, slot: usize, near: Vec2, wanted: u8, not: UnitId) -> Option<(Unit, u8)> {
        let known = self.remembered(PlayerId(self.units.owner[slot]));
        let nearby = known.filter(|unit| (unit.position - near).is_within(SEARCH_RADIUS) && unit.id != not);
        let deposits = nearby.filter_map(|unit| Some((unit, context.rules()[unit.unit_type].resource()?)));
        let suitable = deposits.filter(|(_, resource)| wanted >> resource & 1 == 1);
        suitable.min_by_key(|(unit, _)| (unit.position - near).length_squared_bits())
    }

    pub(crate) fn do_work(&mut self, context: &mut Context, effects: &mut [Effects], events: &mut Vec<Event>) {
        for (slot, is_in_reach) in effects.iter_mut().flat_map(|batch| batch.workers.drain(..)) {
            let (slot, index) = (slot as usize, self.units.group[slot as usize]);
            // It may have died since the sweep, or been refused along with its group.
            if self.units.has(slot, flag::FRESH) {
                continue;
            }
            let Some((group, GroupOrder::Work(job))) = self.groups.get(index).map(|group| (group, group.aim)) else {
                continue;
            };
            let (player, order, at) = (PlayerId(group.owner), group.order(), group.aimed_at);
            let result = match job {
                _ if !is_in_reach => Err(Refusal::Unreachable),
                Job::Harvest { deposit, resource } => self.harvest(context, slot, deposit, resource, at, events),
                Job::Deliver { depot, source, resource } if self.units.owner_of(depot).is_none() => {
                    self.head_for_depot(context, slot, source, resource)
                }
                Job::Deliver { source, resource, .. } => self.deliver(context, slot, source, resource, events),
                Job::Build(kind) => self.start_construction(context, slot, kind, at, events),
                Job::Construct(site, _) => {
                    if !self.construct(context, site, events) {
                        self.advance_order(slot);
                    }
                    Ok(())
                }
            };
            if let Err(reason) = result {
                events.push(Event::Refused { player, order, reason, worker: Some(self.units.id(slot)) });
                self.advance_order(slot);
            }
        }
    }

    /// Starts the building when the first builder arrives. All who are on their way share the result, so that a refusal
    /// is given once. Those who have it queued try for themselves.
    fn start_construction(
        &mut self,
        context: &mut Context,
        slot: usize,
        kind: UnitTypeId,
        at: Vec2,
        events: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        let index = self.units.group[slot];
        let site = self.begin_building(context, self.units.owner[slot], kind, at, events).inspect_err(|_| {
            let others: Vec<usize> =
                (0..self.units.slots()).filter(|it| self.units.group[*it] == index && *it != slot).collect();
            for other in others {
                self.advance_order(other);
            }
        })?;
        if let Some(group) = self.groups.get_mut(index) {
            group.aim = GroupOrder::Work(Job::Construct(site, kind));
        }
        Ok(())
    }

    fn harvest(
        &mut self,
        context: &Context,
        slot: usize,
        deposit: UnitId,
        resource: u8,
        at: Vec2,
        events: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        if self.units.load[slot] == 0 {
            if self.units.owner_of(deposit).is_none() {
                return self.head_for_deposit(context, slot, at, resource, deposit);
            }
            self.units.work[slot] = self.units.work[slot].saturating_add(1);
            if self.units.work[slot] < context.turns(context.rules()[self.units.type_of(slot)].gather_time) {
                return Ok(());
            }
            let amount = self.load_size(context, slot, resource).min(self.units.hp[deposit.slot()] as u32);
            self.units.set_load(slot, Load { resource, amount: amount as u16 });
            self.apply_damage(context, deposit.slot(), amount, events);
        }
        self.head_for_depot(context, slot, at, resource)
    }

    fn deliver(
        &mut self,
        context: &Context,
        slot: usize,
        source: Vec2,
        resource: u8,
        events: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        if let Some(load) = self.units.load_of(slot) {
            let player = PlayerId(self.units.owner[slot]);
            let stock = &mut self.players[player.index()].stock[usize::from(load.resource)];
            *stock = stock.saturating_add(load.amount.into());
            self.units.set_load(slot, Load { resource: 0, amount: 0 });
            events.push(Event::Delivered { player, load });
        }
        if self.units.agenda[slot] != NO_ENTRY {
            self.advance_order(slot);
            return Ok(());
        }
        self.head_for_deposit(context, slot, source, resource, UnitId::NONE)
    }

    fn head_for_deposit(
        &mut self,
        context: &Context,
        slot: usize,
        near: Vec2,
        resource: u8,
        not: UnitId,
    ) -> Result<(), Refusal> {
        let (deposit, _) = self.known_deposit(context, slot, near, 1 << resource, not).ok_or(Refusal::NoDeposit)?;
        self.switch_work(context, slot, harvest_task(context, deposit, resource));
        Ok(())
    }

    fn head_for_depot(&mut self, context: &Context, slot: usize, source: Vec2, resource: u8) -> Result<(), Refusal> {
        let units = &self.units;
        let own = self.structure_slots().filter(|other| units.owner[*other] == units.owner[slot]);
        let open =
            own.filter(|other| context.rules()[units.type_of(*other)].depot && !units.has(*other, flag::UNFINISHED));
        let depot =
            open.min_by_key(|other| (units.position(*other) - source).length_squared_bits()).ok_or(Refusal::NoDepot)?;
        let aim = GroupOrder::Work(Job::Deliver { depot: units.id(depot), source, resource });
        let task = Task::of_work(aim, units.position(depot), context.rules()[units.type_of(depot)].radius());
        self.switch_work(context, slot, task);
        Ok(())
    }

    fn switch_work(&mut self, context: &Context, slot: usize, task: Task) {
        self.drop_order(slot);
        self.assign_work(context, &[slot as u32], task);
    }
}

fn harvest_task(context: &Context, deposit: Unit, resource: u8) -> Task {
    let aim = GroupOrder::Work(Job::Harvest { deposit: deposit.id, resource });
    Task::of_work(aim, deposit.position, context.rules()[deposit.unit_type].radius())
}
