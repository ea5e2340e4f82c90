//! Finds routes for the groups that wait for one, within a budget.

use phalanx_engine::{MAX_PLAYERS, TurnNumber};

use super::{
    detours::STEPS_PER_DETOUR,
    travel::{SMALL_GROUP, sees_spot},
};
use crate::{
    context::{Budget, Context},
    map::Cell,
    routes::{Island, RouteLimits, SuspendedSearch, sector_of},
    world::{Errand, Group, GroupOrder, LOWEST_PRIORITY, World, flag, spot_offset},
};

/// The sectors that all routes may cover together, shared evenly between the players: 512 MiB of flow fields.
const MAX_SECTORS: usize = 1 << 20;
/// Building a sector of a flow field takes about as long as this many steps of the search.
const STEPS_PER_SECTOR: u32 = 32;
const STEPS_PER_LOOK: u32 = 4;
/// A search that is begun may take this many steps in any case, so that a short one is not put aside.
const LEAST_STEPS: u32 = 4096;
/// A march from rest sets out a turn later for each so many sectors of its first route, but within half a second.
const SECTORS_PER_TURN: usize = 320;

/// What the planning of one turn shares.
struct RoutePass {
    now: TurnNumber,
    budget: Budget,
    first_free_group: usize,
}

impl World {
    /// Serves the groups that have waited longest. Each player has a budget of their own, so none can starve another.
    pub(crate) fn plan_routes(&mut self, context: &mut Context, now: TurnNumber) {
        for group in self.groups.0.iter_mut().flatten() {
            group.musters_for = group.musters_for.saturating_sub(1);
        }
        if std::mem::take(&mut self.fallen) > 0 && !context.behaviour.hides_unseen_ground {
            self.groups.note_opening(|_| true);
        }
        self.follow_ground_news(context, now);
        for (owner, seat) in (0..).zip(&mut self.seats) {
            seat.search
                .take_if(|(index, _)| !self.groups.get(*index).is_some_and(|it| it.is_searching && it.owner == owner));
        }
        let mut pass =
            RoutePass { now, budget: Budget::for_routes(&self.players, context.behaviour), first_free_group: 0 };
        // A second round serves the errands that the first has made, so that their units lose no turn.
        if self.serve_waiting(context, &mut pass) {
            self.serve_waiting(context, &mut pass);
        }
    }

    /// Drops the routes that cross ground which their team knows to have changed, so that their fields are built anew only
    /// as the budget allows.
    fn follow_ground_news(&mut self, context: &Context, now: TurnNumber) {
        for (team, news) in (0..).zip(&mut self.ground_news).filter(|(_, news)| !news.sectors.is_empty()) {
            news.sectors.sort_unstable();
            news.sectors.dedup();
            for group in self.groups.0.iter_mut().flatten().filter(|group| context.team_of(group.owner) == team) {
                let goal_sector = context.terrain().sectors().index(sector_of(Cell::of(group.goal)));
                if news.has_opening && matches!(group.errand, Some(Errand::Breach(_))) {
                    group.end_errand();
                } else if group.route.take_if(|route| route.crosses(&news.sectors)).is_some() {
                    group.ask_for_route(now);
                } else if group.aim.is_march() && news.sectors.binary_search(&goal_sector).is_ok()
                    || news.has_opening && (group.route.is_some() || group.goal != group.aimed_at)
                {
                    group.ask_for_route(LOWEST_PRIORITY);
                }
            }
            news.sectors.clear();
            (news.has_opening, news.rechecks_until) = (false, now.saturating_add(context.turns_between_looks()));
        }
    }

    /// Returns whether it has added a group.
    fn serve_waiting(&mut self, context: &mut Context, pass: &mut RoutePass) -> bool {
        let served = self.groups.iter().filter(|(_, group)| pass.budget.has_room(group.owner));
        let mut waiting: Vec<_> =
            served.filter_map(|(index, it)| Some((it.waiting_since?, it.leader, index))).collect();
        if waiting.is_empty() {
            return false;
        }
        let mut members = self.members_of(waiting.iter().map(|(.., index)| *index));
        // Groups can share a leader, and their indices depend on what other players have ordered.
        let first_member = |index: u32| members[index as usize].as_ref()?.first().copied();
        waiting.sort_by_cached_key(|&(since, leader, index)| {
            (since, leader, first_member(index).filter(|_| context.behaviour.separates_players), index)
        });
        let mut sectors_held = [0; MAX_PLAYERS as usize];
        for (_, group) in self.groups.iter() {
            sectors_held[usize::from(group.owner)] += sectors_of(group);
        }
        let first_free_before = pass.first_free_group;
        for (.., index) in waiting {
            let Some(group) = self.groups.get(index) else { continue };
            let (owner, before) = (group.owner, sectors_of(group));
            let held = &mut sectors_held[usize::from(owner)];
            if pass.budget.has_room(owner) && *held - before < MAX_SECTORS / self.players.len() {
                let steps = self.plan_route(context, pass, index, members[index as usize].take().unwrap_or_default());
                pass.budget.spend(owner, steps);
                *held = *held - before + self.groups.get(index).map_or(0, sectors_of);
            }
        }
        pass.first_free_group != first_free_before
    }

    /// For each of the world's groups, the slots of those who now have its order, if it is one of these.
    fn members_of(&self, wanted: impl Iterator<Item = u32>) -> Vec<Option<Vec<u32>>> {
        let count = self.groups.0.len();
        // The last stands for no group, which spares the loop a branch that cannot be predicted.
        let (mut members, mut is_wanted) = (vec![None; count], vec![false; count + 1]);
        for index in wanted.map(|index| index as usize) {
            let expected = self.groups.get(index as u32).map_or(0, |group| group.members);
            (members[index], is_wanted[index]) = (Some(Vec::with_capacity(expected as usize)), true);
        }
        for (slot, group) in (0..).zip(self.units.group.iter().map(|group| (*group as usize).min(count))) {
            if is_wanted[group] {
                members[group].get_or_insert_default().push(slot);
            }
        }
        members
    }

    /// Returns the steps that it took. `members` are those for whom the order is no longer queued.
    fn plan_route(&mut self, context: &mut Context, pass: &mut RoutePass, index: u32, mut members: Vec<u32>) -> u32 {
        let island = self.split_by_island(context, index, &mut members);
        let Some(group) = self.groups.get_mut(index) else { return 0 };
        let waiting_since = group.waiting_since.take();
        let seat = self.seats.get_mut(usize::from(group.owner)).filter(|_| std::mem::take(&mut group.is_searching));
        let suspended = seat.and_then(|seat| seat.search.take_if(|(searcher, _)| *searcher == index));
        let Some(island) = island else {
            // Nobody is on the way yet. The first who is will ask again, about the ground as it is then.
            (group.goal, group.route) = (group.aimed_at, None);
            return 0;
        };
        let mut extra_steps = members.len() as u32 / 8;
        if suspended.is_none() {
            extra_steps += self.choose_goal(context, index, island, members[0]);
            if context.behaviour.clears_the_way {
                extra_steps += self.breach(context, index, &mut members, pass.now, &mut pass.first_free_group);
            }
        }
        let steps = if suspended.is_none() { self.do_without_route(context, pass, index, &members) } else { None };
        let steps =
            steps.unwrap_or_else(|| self.search_route(context, pass, index, &members, suspended.map(|it| it.1)));
        if let Some(group) = self.groups.get_mut(index).filter(|group| group.is_searching) {
            group.waiting_since = waiting_since;
        }
        steps + if context.behaviour.budgets_work { extra_steps } else { 0 }
    }

    /// Picks a goal that the members can reach, so no search can fail however often it is asked for. Returns the steps.
    fn choose_goal(&mut self, context: &Context, index: u32, island: Island, first_member: u32) -> u32 {
        let (Some(group), units) = (self.groups.get_mut(index), &self.units) else { return 0 };
        if let Some(target) = group.aim.followed()
            && units.owner_of(target).is_some()
        {
            group.aimed_at = units.position(target.slot());
        }
        let (layer, from) = (context.terrain_of(group.owner).layer(group.class), units.position(first_member as usize));
        let square = group.target_square().filter(|_| layer.island_of(Cell::of(group.aimed_at)) != Some(island));
        let beside = square.and_then(|it| {
            layer.nearest_of(island, it.grown(group.class.rings()).adjacent_cells(), group.aimed_at, from)
        });
        let steps;
        (group.goal, steps) = beside.map_or_else(|| layer.reachable(island, group.aimed_at, from), |goal| (goal, 0));
        steps
    }

    /// Deals with a group that needs no route of its own, and returns the steps that that took.
    fn do_without_route(
        &mut self,
        context: &Context,
        pass: &mut RoutePass,
        index: u32,
        members: &[u32],
    ) -> Option<u32> {
        let (group, units) = (self.groups.get_mut(index)?, &mut self.units);
        if members.is_empty() {
            group.route = None;
            return Some(0);
        }
        let slots = members.iter().map(|slot| *slot as usize);
        let is_charge = context.behaviour.charges_at_once
            && matches!(group.aim, GroupOrder::Attack(_))
            && group.goal == group.aimed_at
            && slots.clone().all(|slot| units.has(slot, flag::FRESH));
        let is_small = members.len() <= SMALL_GROUP && group.route.is_none() && group.blockers.is_empty();
        if is_small && (group.aim.is_march() || is_charge) {
            let spot = |slot: usize| spot_offset(units.spot_x[slot], units.spot_y[slot]);
            if slots
                .clone()
                .all(|slot| sees_spot(context.terrain_of(group.owner), group, units.position(slot), spot(slot)))
            {
                let length = (group.goal - units.position(members[0] as usize)).length().floor() as u32;
                for slot in slots {
                    units.flags[slot] |= flag::DIRECT;
                }
                return Some(
                    (STEPS_PER_LOOK + if context.behaviour.budgets_work { length / 64 } else { 0 })
                        * members.len() as u32,
                );
            }
        }
        let is_split = context.behaviour.budgets_work && self.is_too_scattered(self.groups.get(index)?, members);
        is_split.then(|| {
            self.split_into_parties(context, index, members, pass.now, &mut pass.first_free_group);
            members.len() as u32
        })
    }

    /// Begins or goes on with the search for a group's route. Returns the steps.
    fn search_route(
        &mut self,
        context: &mut Context,
        pass: &mut RoutePass,
        index: u32,
        members: &[u32],
        suspended: Option<SuspendedSearch>,
    ) -> u32 {
        let Some(group) = self.groups.get(index) else { return 0 };
        let (is_budgeted, owner) = (context.behaviour.budgets_work, group.owner);
        let (detour, detour_steps) =
            (self.detour(context, group, members), STEPS_PER_DETOUR * u32::from(!group.blockers.is_empty()));
        let (search, terrain) =
            (&mut context.search, context.ground.known_to(context.seats.teams()[usize::from(owner)]));
        let layer = detour.as_ref().map_or_else(|| terrain.layer(group.class), |detour| &detour.layer);
        let start_of = |slot: &u32| {
            let position = self.units.position(*slot as usize);
            detour.as_ref().map_or(Some(Cell::of(position)), |detour| detour.start_of(position))
        };
        match suspended {
            Some(suspended) => search.resume(layer, suspended),
            None => search.begin(
                layer,
                detour.as_ref().map_or(Cell::of(group.goal), |it| it.goal),
                members.iter().filter_map(start_of),
            ),
        }
        if let Some(suspended) =
            search.advance(layer, if is_budgeted { pass.budget.left(owner).max(LEAST_STEPS) } else { u32::MAX })
        {
            self.seats[usize::from(owner)].search = Some((index, suspended));
            if let Some(group) = self.groups.get_mut(index) {
                group.is_searching = true;
            }
            return search.steps() + detour_steps;
        }
        let sectors = if is_budgeted { group.most_sectors() } else { usize::MAX };
        let route = search
            .finish(layer, RouteLimits { room: group.room, in_legs: group.aim.is_march() || is_budgeted, sectors });
        let steps = search.steps() + detour_steps;
        let (Some(mut route), Some(group)) = (route, self.groups.get_mut(index)) else {
            self.split_into_parties(context, index, members, pass.now, &mut pass.first_free_group);
            return steps + members.len() as u32;
        };
        if group.aim.is_march() && std::mem::take(&mut group.was_at_rest) && group.route.is_none() {
            group.musters_for =
                (route.sectors.len() / SECTORS_PER_TURN).min(context.rate().per_second() as usize / 2) as u8;
        }
        if let Some(detour) = detour {
            route.avoided = detour.avoided.into();
            for slot in members.iter().map(|slot| *slot as usize) {
                self.units.flags[slot] |= flag::FRESH;
                self.units.stalled[slot] = 0;
            }
        }
        steps + STEPS_PER_SECTOR * group.route.insert(route).sectors.len() as u32
    }

    /// Returns the first member's island. Those whom a building has cut off from it leave for a group of their own.
    fn split_by_island(&mut self, context: &Context, index: u32, members: &mut Vec<u32>) -> Option<Island> {
        let group = self.groups.get_mut(index).filter(|group| !matches!(group.aim, GroupOrder::Halt { .. }))?;
        let layer = context.terrain_of(group.owner).layer(group.class);
        let island_of = |slot: &u32| layer.island_of(Cell::of(self.units.position(*slot as usize)));
        let island = island_of(members.first()?)?;
        let cut_off: Vec<u32> = members.extract_if(.., |slot| island_of(slot) != Some(island)).collect();
        if let Some(first) = cut_off.first() {
            group.members -= cut_off.len() as u32;
            let leader = if context.behaviour.separates_players { *first } else { 0 };
            let new_group =
                Group { members: cut_off.len() as u32, route: None, leader, is_searching: false, ..group.clone() };
            let new_group = self.groups.add(new_group, &mut 0);
            for slot in cut_off.iter() {
                self.units.group[*slot as usize] = new_group;
            }
        }
        Some(island)
    }
}

fn sectors_of(group: &Group) -> usize {
    group.route.as_ref().map_or(0, |route| route.sectors.len())
}
