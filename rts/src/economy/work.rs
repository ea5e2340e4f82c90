//! What workers do once they are at their work: gather, deliver and build.

use hashbrown::HashMap;
use phalanx_engine::{PlayerId, math::Vec2};

use crate::{
    context::{Budget, Context, Effects},
    events::{Event, Load, Refusal},
    movement::Task,
    orders::UnitId,
    rules::UnitTypeId,
    world::{Group, GroupOrder, Job, NO_ENTRY, World, flag},
};

/// The work of placing a building, which looks at every unit and changes the ground.
const STEPS_PER_SITE: u32 = 2048;

/// What the work of one turn shares.
struct WorkPass {
    budget: Budget,
    /// The workers who set out on the next leg of their trip. They join their groups together, at the end.
    trips: Vec<(usize, Task)>,
    /// How many workers are gathering at each deposit, if the rules limit that.
    gatherers: HashMap<UnitId, Gatherers>,
}

/// The workers at one deposit.
#[derive(Default)]
struct Gatherers {
    /// Those in reach who have begun a load. Others wait for them to finish.
    begun: u32,
    /// Those who have worked in this turn. One who was pushed away and comes back can make `begun` exceed the limit.
    served: u32,
}

/// What tells the group for one leg of a trip from every other: its owner, its size class, its deposit or depot, and the
/// source of its load.
type TripKey = (u8, u8, UnitId, Option<[i32; 2]>);

fn trip_key(group: &Group) -> Option<TripKey> {
    let (place, source) = match group.aim {
        GroupOrder::Work(Job::Harvest { deposit, .. }) => (deposit, None),
        GroupOrder::Work(Job::Deliver { depot, source, .. }) => (depot, Some([source.x.to_bits(), source.y.to_bits()])),
        _ => return None,
    };
    Some((group.owner, group.class.index() as u8, place, source))
}

impl World {
    pub(crate) fn do_work(&mut self, context: &mut Context, effects: &mut [Effects], events: &mut Vec<Event>) {
        let budget = if context.behaviour.budgets_work { Budget::for_work(&self.players) } else { Budget::unlimited() };
        let pass = &mut WorkPass { budget, trips: Vec::new(), gatherers: self.count_gatherers(context, effects) };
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
            let to_depot = |source: Vec2, resource: u8| {
                move |world: &Self, context: &Context, steps: &mut u32| {
                    world.next_depot(context, slot, source, resource, steps)
                }
            };
            let to_deposit = |source: Vec2, resource: u8, not: UnitId| {
                move |world: &Self, context: &Context, steps: &mut u32| {
                    world.next_deposit(context, slot, source, resource, not, steps)
                }
            };
            let result = match job {
                _ if !is_in_reach => Err(Refusal::Unreachable),
                Job::Harvest { deposit, resource }
                    if self.units.load[slot] == 0 && self.units.owner_of(deposit).is_none() =>
                {
                    self.set_out(context, pass, slot, to_deposit(at, resource, deposit))
                }
                Job::Harvest { deposit, .. } if !self.takes_place_at(context, pass, slot, deposit) => Ok(()),
                Job::Harvest { deposit, resource } => match self.harvest(context, slot, deposit, resource, events) {
                    true => self.set_out(context, pass, slot, to_depot(at, resource)),
                    false => Ok(()),
                },
                Job::Deliver { depot, source, resource } if self.units.owner_of(depot).is_none() => {
                    self.set_out(context, pass, slot, to_depot(source, resource))
                }
                Job::Deliver { source, resource, .. } => match self.deliver(slot, events) {
                    true => self.set_out(context, pass, slot, to_deposit(source, resource, UnitId::NONE)),
                    false => Ok(()),
                },
                Job::Build(_) if !pass.budget.has_room(player.0) => Ok(()),
                Job::Build(kind) => {
                    pass.budget.spend(player.0, STEPS_PER_SITE);
                    self.start_construction(context, slot, kind, at, events)
                }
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
        if !pass.trips.is_empty() {
            self.join_trips(context, &pass.trips);
        }
    }

    fn count_gatherers(&self, context: &Context, effects: &[Effects]) -> HashMap<UnitId, Gatherers> {
        let mut gatherers = HashMap::<UnitId, Gatherers>::new();
        for (slot, _) in
            effects.iter().filter(|_| context.types.uses().limited_deposits).flat_map(|batch| &batch.workers)
        {
            let (slot, aim) =
                (*slot as usize, self.groups.get(self.units.group[*slot as usize]).map(|group| group.aim));
            if let Some(GroupOrder::Work(Job::Harvest { deposit, .. })) = aim
                && self.units.work[slot] > 0
                && self.units.load[slot] == 0
            {
                gatherers.entry(deposit).or_default().begun += 1;
            }
        }
        gatherers
    }

    /// Whether a worker may go on gathering, or begin to. If the deposit has all the workers that it takes, it waits.
    #[inline]
    fn takes_place_at(&self, context: &Context, pass: &mut WorkPass, slot: usize, deposit: UnitId) -> bool {
        if !context.types.uses().limited_deposits || self.units.load[slot] > 0 {
            return true;
        }
        let (most, count) =
            (context.rules()[self.units.type_of(deposit.slot())].workers, pass.gatherers.entry(deposit).or_default());
        let has_begun = self.units.work[slot] > 0;
        let has_room = most == 0 || count.served < most && (has_begun || count.begun < most);
        count.served += u32::from(has_room);
        count.begun += u32::from(has_room && !has_begun);
        has_room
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

    /// Adds a turn of gathering. Returns whether the worker has its load.
    fn harvest(
        &mut self,
        context: &Context,
        slot: usize,
        deposit: UnitId,
        resource: u8,
        events: &mut Vec<Event>,
    ) -> bool {
        if self.units.load[slot] == 0 {
            self.units.work[slot] = self.units.work[slot].saturating_add(1);
            let attributes = context.attributes_in(&self.units, slot);
            if self.units.work[slot] < context.turns(attributes.gather_time) {
                return false;
            }
            let amount = u32::from(attributes.gathers[usize::from(resource)]).min(self.units.hp[deposit.slot()] as u32);
            self.units.set_load(slot, Load { resource, amount: amount as u16 });
            self.apply_damage(context, deposit.slot(), amount, events);
        }
        true
    }

    /// Unloads. Returns whether the worker goes back for more, which it does unless another order is queued.
    fn deliver(&mut self, slot: usize, events: &mut Vec<Event>) -> bool {
        if let Some(load) = self.units.load_of(slot) {
            let player = PlayerId(self.units.owner[slot]);
            let stock = &mut self.players[player.index()].stock[usize::from(load.resource)];
            *stock = stock.saturating_add(load.amount.into());
            self.units.set_load(slot, Load { resource: 0, amount: 0 });
            events.push(Event::Delivered { player, load });
        }
        let goes_back = self.units.agenda[slot] == NO_ENTRY;
        if !goes_back {
            self.advance_order(slot);
        }
        goes_back
    }

    /// Sends a worker on the leg that `choose` picks. If its player's budget is used up, it asks again in the next turn.
    fn set_out(
        &mut self,
        context: &Context,
        pass: &mut WorkPass,
        slot: usize,
        choose: impl FnOnce(&Self, &Context, &mut u32) -> Result<Task, Refusal>,
    ) -> Result<(), Refusal> {
        let (owner, mut steps) = (self.units.owner[slot], 4);
        if pass.budget.has_room(owner) {
            let task = choose(self, context, &mut steps);
            pass.budget.spend(owner, steps);
            let task = task?;
            self.drop_order(slot);
            match context.behaviour.budgets_work {
                true => pass.trips.push((slot, task)),
                false => self.assign_work(context, &[slot as u32], task, &mut 0),
            }
        }
        Ok(())
    }

    /// Puts each worker into the group that is already on the same leg, or else into a new one. One look through the groups
    /// serves them all.
    fn join_trips(&mut self, context: &Context, trips: &[(usize, Task)]) {
        let key_of = |(slot, task): &(usize, Task)| trip_key(&self.group_for(context, *slot, *task));
        // For each leg, the leader and the index of its group.
        let mut found: HashMap<Option<TripKey>, Option<(u32, u32)>> =
            trips.iter().map(|it| (key_of(it), None)).collect();
        for (index, group) in self.groups.iter() {
            if let Some(best) =
                found.get_mut(&trip_key(group)).filter(|it| it.is_none_or(|(leader, _)| group.leader < leader))
            {
                *best = Some((group.leader, index));
            }
        }
        let first_free_group = &mut 0;
        for (slot, task) in trips {
            let wanted = self.group_for(context, *slot, *task);
            let entry = found.entry(trip_key(&wanted)).or_default();
            let (_, index) = *entry.get_or_insert_with(|| (wanted.leader, self.groups.add(wanted, first_free_group)));
            self.join_work(*slot, index);
        }
    }
}
