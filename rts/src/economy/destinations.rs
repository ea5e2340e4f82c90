//! Chooses the deposit and the depot that a worker goes to.

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};

use crate::{
    context::Context,
    events::{Refusal, Unit},
    map::{Cell, Footprint},
    movement::Task,
    orders::UnitId,
    world::{Job, World, flag},
};

/// How far from its point a `gather` order looks for a deposit, and a worker for the next when one runs out.
const SEARCH_RADIUS: Fx = Fx::from_int(12);
/// The walks to this many of the nearest are compared.
const MAX_CANDIDATES: usize = 16;

impl World {
    /// Finds the deposit for a `gather` order, and removes from `slots` the workers that cannot gather its resource.
    pub(crate) fn gather_task(&self, context: &Context, slots: &mut Vec<u32>, point: Vec2) -> Result<Task, Refusal> {
        let gathers = |slot: &u32, resource: u8| self.load_size(context, *slot as usize, resource) > 0;
        let resources = 0..context.rules().resources.len() as u8;
        let wanted =
            resources.filter(|it| slots.iter().any(|slot| gathers(slot, *it))).fold(0, |set, it| set | 1 << it);
        let deposits = self.known_deposits(context, self.units.owner[slots[0] as usize], point, wanted);
        let nearest = deposits.first().ok_or(Refusal::NoDeposit)?;
        let is_meant = |unit: &Unit| {
            unit.footprint(context.rules())
                .is_some_and(|it| it.contains(Cell::of(point)) || self.can_get_beside(context, slots[0] as usize, it))
        };
        let meant = deposits
            .iter()
            .find(|(unit, _)| !context.behaviour.chooses_by_walk || deposits.len() == 1 || is_meant(unit));
        let (deposit, resource) = *meant.unwrap_or(nearest);
        slots.retain(|slot| gathers(slot, resource));
        Ok(harvest_task(context, deposit, resource))
    }

    fn can_get_beside(&self, context: &Context, slot: usize, square: Footprint) -> bool {
        let class = context.stats(self.units.kind[slot]).body.class;
        let layer = context.terrain_of(self.units.owner[slot]).layer(class);
        layer.island_of(Cell::of(self.units.position(slot))).is_some_and(|island| layer.borders(island, square, class))
    }

    /// The task of a new worker whose rally point is on a deposit.
    pub(crate) fn rally_task(&self, context: &Context, slot: usize, point: Vec2) -> Option<Task> {
        let task = self.gather_task(context, &mut vec![slot as u32], point).ok()?;
        (task.point - point).is_within(task.radius).then_some(task)
    }

    fn load_size(&self, context: &Context, slot: usize, resource: u8) -> u32 {
        context.rules()[self.units.type_of(slot)].gathers[usize::from(resource)]
    }

    /// The deposits near a point that a player's team remembers, nearest first, with their resources. `wanted` has a bit for
    /// each resource.
    fn known_deposits(&self, context: &Context, owner: u8, near: Vec2, wanted: u8) -> Vec<(Unit, u8)> {
        let mut rows =
            Vec::from_iter(context.ground.deposits_known_to(context.team_of(owner)).within(near, SEARCH_RADIUS));
        rows.sort_unstable();
        let known = rows.into_iter().filter_map(|(_, row)| self.remembered_in(PlayerId(owner), row as usize));
        let deposits = known.filter_map(|unit| Some((unit, context.rules()[unit.unit_type].resource()?)));
        deposits.filter(|(_, resource)| wanted >> resource & 1 == 1).collect()
    }

    /// The task of gathering on near `source`, which is where the worker last did. It adds its work to `steps`.
    pub(super) fn next_deposit(
        &self,
        context: &Context,
        slot: usize,
        source: Vec2,
        resource: u8,
        not: UnitId,
        steps: &mut u32,
    ) -> Result<Task, Refusal> {
        let mut deposits = self.known_deposits(context, self.units.owner[slot], source, 1 << resource);
        deposits.retain(|(unit, _)| unit.id != not);
        let mut chosen = deposits.first().ok_or(Refusal::NoDeposit)?.0;
        if context.behaviour.chooses_by_walk && chosen.position != source && deposits.len() > 1 {
            let squares = Vec::from_iter(
                deposits.iter().take(u8::MAX as usize - 1).filter_map(|(it, _)| it.footprint(context.rules())),
            );
            chosen = self.nearest_by_walk(context, slot, &squares, steps).map_or(chosen, |index| deposits[index].0);
        }
        Ok(harvest_task(context, chosen, resource))
    }

    /// The task of bringing a load from the deposit at `source` to a depot. It adds its work to `steps`.
    pub(super) fn next_depot(
        &self,
        context: &Context,
        slot: usize,
        source: Vec2,
        resource: u8,
        steps: &mut u32,
    ) -> Result<Task, Refusal> {
        let (units, owner) = (&self.units, self.units.owner[slot]);
        let (depots, by_walk) = (context.ground.depots_of(owner), context.behaviour.chooses_by_walk);
        // One may have fallen earlier in this turn.
        let is_open = |depot: u32| units.owner[depot as usize] == owner && !units.has(depot as usize, flag::UNFINISHED);
        let from = if by_walk { units.position(slot) } else { source };
        let mut depot = *depots.nearest(from, 1, is_open).first().ok_or(Refusal::NoDepot)?;
        let (terrain, square_of) = (context.terrain_of(owner), |depot: u32| self.footprint(context, depot as usize));
        let class = context.stats(units.kind[slot]).body.class;
        if by_walk
            && depots.len() > 1
            && !terrain.line_is_clear(from, square_of(depot).grown(class.rings()).edge_towards(from), class)
            && let Some(island) = terrain.layer(class).island_of(Cell::of(from))
        {
            let can_reach =
                |depot: u32| is_open(depot) && terrain.layer(class).borders(island, square_of(depot), class);
            let near = depots.nearest(from, MAX_CANDIDATES, can_reach);
            // With fewer than that in reach, it has looked at them all.
            *steps += if near.len() < MAX_CANDIDATES { depots.len() } else { 4 * MAX_CANDIDATES } as u32;
            let squares = Vec::from_iter(near.iter().copied().map(square_of));
            let found = (near.len() > 1).then(|| self.nearest_by_walk(context, slot, &squares, steps)).flatten();
            depot = near.get(found.unwrap_or(0)).copied().unwrap_or(depot);
        }
        let job = Job::Deliver { depot: units.id(depot as usize), source, resource };
        Ok(Task::of_work(job, units.position(depot as usize), &context.rules()[units.type_of(depot as usize)]))
    }

    fn nearest_by_walk(&self, context: &Context, slot: usize, squares: &[Footprint], steps: &mut u32) -> Option<usize> {
        let class = context.stats(self.units.kind[slot]).body.class;
        let squares = Vec::from_iter(squares.iter().map(|square| square.grown(class.rings())));
        context.terrain_of(self.units.owner[slot]).layer(class).nearest_by_walk(
            Cell::of(self.units.position(slot)),
            &squares,
            steps,
        )
    }
}

fn harvest_task(context: &Context, deposit: Unit, resource: u8) -> Task {
    Task::of_work(Job::Harvest { deposit: deposit.id, resource }, deposit.position, &context.rules()[deposit.unit_type])
}
