//! Finds routes for the groups that wait for one, within a budget.

use phalanx_engine::MAX_PLAYERS;

use super::travel::{SMALL_GROUP, sees_spot};
use crate::{
    context::Context,
    map::Cell,
    routes::Terrain,
    world::{Group, GroupOrder, World, flag, spot_offset},
};

/// A player's searches stop for the turn once they have taken this many steps, and four more for each of their units.
const STEPS_PER_TURN: i64 = 16_384;
/// The sectors that all routes may cover together, shared evenly between the players: 512 MiB of flow fields.
const MAX_SECTORS: usize = 1 << 20;
const STEPS_PER_LOOK: i64 = 4;
/// A march from rest sets out a turn later for each so many sectors of its first route, but within half a second.
const SECTORS_PER_TURN: usize = 320;

impl World {
    /// Serves the groups that have waited longest. Each player has a budget of their own, so none can starve another.
    pub(crate) fn plan_routes(&mut self, context: &mut Context) {
        for group in self.groups.0.iter_mut().flatten() {
            group.musters_for = group.musters_for.saturating_sub(1);
        }
        if std::mem::take(&mut self.fallen) > 0 {
            self.groups.note_opening(|_| true);
        }
        let waiting = self.groups.iter().filter_map(|(index, group)| Some((group.waiting_since?, index)));
        let mut waiting: Vec<(u32, u32)> = waiting.collect();
        if waiting.is_empty() {
            return;
        }
        waiting.sort_unstable();
        let mut members: Vec<Option<Vec<u32>>> = vec![None; self.groups.0.len()];
        for (_, index) in waiting.iter() {
            members[*index as usize] = Some(Vec::new());
        }
        for (slot, group) in (0..).zip(self.units.group.iter()) {
            if let Some(Some(members)) = members.get_mut(*group as usize) {
                members.push(slot);
            }
        }
        let mut sectors_held = [0; MAX_PLAYERS as usize];
        for (_, group) in self.groups.iter() {
            sectors_held[usize::from(group.owner)] += sectors_of(group);
        }
        let mut steps_left: Vec<i64> =
            self.players.iter().map(|player| STEPS_PER_TURN + 4 * i64::from(player.units)).collect();
        for (_, index) in waiting {
            let Some(group) = self.groups.get(index) else { continue };
            let (owner, before) = (usize::from(group.owner), sectors_of(group));
            if steps_left[owner] > 0 && sectors_held[owner] - before < MAX_SECTORS / self.players.len() {
                steps_left[owner] -=
                    self.plan_route(context, index, members[index as usize].take().unwrap_or_default());
                sectors_held[owner] = sectors_held[owner] - before + self.groups.get(index).map_or(0, sectors_of);
            }
        }
    }

    /// Returns the steps that it took. `members` are those for whom the order is no longer queued.
    fn plan_route(&mut self, context: &mut Context, index: u32, mut members: Vec<u32>) -> i64 {
        let terrain = context.ground.terrain();
        let island = self.split_by_island(terrain, index, &mut members);
        let (Some(group), units) = (self.groups.get_mut(index), &mut self.units) else { return 0 };
        group.waiting_since = None;
        let Some(island) = island else {
            // Nobody is on the way yet. The first who is will ask again, about the ground as it is then.
            (group.goal, group.route) = (group.aimed_at, None);
            return 0;
        };
        if let GroupOrder::Attack(target) = group.aim
            && units.owner_of(target).is_some()
        {
            group.aimed_at = units.position(target.slot());
        }
        // No search can then fail, however often it is asked for.
        group.goal = terrain.layer(group.class).reachable(island, group.aimed_at, units.position(members[0] as usize));
        let slots = members.iter().map(|slot| *slot as usize);
        if group.aim.is_march() && members.len() <= SMALL_GROUP && group.route.is_none() {
            let spot = |slot: usize| spot_offset(units.spot_x[slot], units.spot_y[slot]);
            if slots.clone().all(|slot| sees_spot(terrain, group, units.position(slot), spot(slot))) {
                for slot in slots {
                    units.flags[slot] |= flag::DIRECT;
                }
                return STEPS_PER_LOOK * members.len() as i64;
            }
        }
        let starts = slots.map(|slot| Cell::of(units.position(slot)));
        let (search, layer, goal) = (&mut context.search, terrain.layer(group.class), Cell::of(group.goal));
        let (route, steps) = match group.aim.is_march() {
            true => search.find_leg(layer, goal, group.room, starts),
            false => search.find(layer, goal, group.room, starts),
        };
        if group.aim.is_march() && std::mem::take(&mut group.was_at_rest) && group.route.is_none() {
            group.musters_for =
                (route.sectors.len() / SECTORS_PER_TURN).min(context.types.rate().per_second() as usize / 2) as u8;
        }
        group.route = Some(route);
        steps.into()
    }

    /// Returns the first member's island. Those whom a building has cut off from it leave for a group of their own.
    fn split_by_island(&mut self, terrain: &Terrain, index: u32, members: &mut Vec<u32>) -> Option<u32> {
        let group = self.groups.get_mut(index).filter(|group| !matches!(group.aim, GroupOrder::Halt { .. }))?;
        let island_of =
            |slot: &u32| terrain.layer(group.class).island_of(Cell::of(self.units.position(*slot as usize)));
        let island = island_of(members.first()?)?;
        let cut_off: Vec<u32> = members.extract_if(.., |slot| island_of(slot) != Some(island)).collect();
        if !cut_off.is_empty() {
            group.members -= cut_off.len() as u32;
            let new_group = Group { members: cut_off.len() as u32, route: None, ..group.clone() };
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
