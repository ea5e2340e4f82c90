//! Finds routes for the groups that wait for one, within a budget, and keeps a flow field for each route.

use hashbrown::HashMap;

use super::{
    Context, World,
    commands::reachable_goal,
    groups::{Aim, Group, Groups},
    travel::sees_spot,
    units::{flag, spot_offset},
};
use crate::{
    MAX_PLAYERS, Workers,
    rts::{
        Cell,
        ground::{Field, Route, SizeClass, Terrain},
    },
};

/// A player's searches stop for the turn once they have taken this many steps, and four more for each of their units.
const STEPS_PER_TURN: i64 = 16_384;
/// The sectors that all routes may cover together, shared evenly between the players: 512 MiB of flow fields.
const MAX_SECTORS: usize = 1 << 20;
/// A group up to this size first checks whether it can do without a route.
const SMALL_GROUP: usize = 16;
const STEPS_PER_LOOK: i64 = 4;

impl World {
    /// Serves the groups that have waited longest. Each player has a budget of their own, so none can starve another.
    pub(super) fn plan_routes(&mut self, context: &mut Context) {
        let waiting = self.groups.iter().filter_map(|(index, group)| Some((group.waiting_since?, index)));
        let mut waiting: Vec<(u32, u32)> = waiting.collect();
        if waiting.is_empty() {
            return;
        }
        waiting.sort_unstable();
        let mut members: HashMap<u32, Vec<u32>> = HashMap::new();
        let is_waiting: Vec<bool> =
            self.groups.0.iter().map(|it| it.iter().any(|it| it.waiting_since.is_some())).collect();
        for (slot, group) in (0..).zip(self.units.group.iter()) {
            if is_waiting.get(*group as usize) == Some(&true) {
                members.entry(*group).or_default().push(slot);
            }
        }
        let mut sectors_held = [0; MAX_PLAYERS as usize];
        self.groups.iter().for_each(|(_, group)| sectors_held[usize::from(group.owner)] += sectors_of(group));
        let mut steps_left: Vec<i64> = self.living.iter().map(|units| STEPS_PER_TURN + 4 * i64::from(*units)).collect();
        for (_, index) in waiting {
            let Some(mut group) = self.groups.0[index as usize].take() else { continue };
            let (owner, before) = (usize::from(group.owner), sectors_of(&group));
            if steps_left[owner] > 0 && sectors_held[owner] - before < MAX_SECTORS / self.living.len() {
                steps_left[owner] -= self.plan_route(context, &mut group, &members[&index]);
                sectors_held[owner] = sectors_held[owner] - before + sectors_of(&group);
            }
            self.groups.0[index as usize] = Some(group);
        }
    }

    /// Returns the steps that it took.
    fn plan_route(&mut self, context: &mut Context, group: &mut Group, members: &[u32]) -> i64 {
        let (terrain, units) = (&context.terrain, &mut self.units);
        let layer = terrain.layer(group.class);
        let slots = members.iter().map(|slot| *slot as usize);
        group.waiting_since = None;
        if let Aim::Attack(target) = group.aim {
            if let Some(island) = units.owner_of(target).and(layer.island_of(Cell::of(group.goal))) {
                group.aimed_at = units.position(target.slot());
                group.goal = reachable_goal(terrain, group.class, island, group.aimed_at);
            }
        } else if members.len() <= SMALL_GROUP && group.route.is_none() {
            let spot = |slot: usize| spot_offset(units.spot_x[slot], units.spot_y[slot]);
            if slots.clone().all(|slot| sees_spot(terrain, group, units.position(slot), spot(slot))) {
                slots.for_each(|slot| units.flags[slot] |= flag::DIRECT);
                return STEPS_PER_LOOK * members.len() as i64;
            }
        }
        let starts = slots.map(|slot| Cell::of(units.position(slot)));
        let (route, steps) = context.search.find(layer, Cell::of(group.goal), group.room, starts);
        group.route = Some(route);
        steps.into()
    }
}

fn sectors_of(group: &Group) -> usize {
    group.route.as_ref().map_or(0, |route| route.sectors.len())
}

/// A flow field, with all that it was computed from. After a restore it is rebuilt unless that is still the same.
#[derive(Default)]
pub(super) struct CachedField {
    source: Option<(SizeClass, Route)>,
    pub field: Field,
}

/// Makes `fields[n]` the field of group `n`, or an empty one if that has no route.
pub(super) fn refresh_fields(fields: &mut Vec<CachedField>, groups: &Groups, terrain: &Terrain, workers: &Workers) {
    fields.resize_with(groups.0.len(), CachedField::default);
    let wanted =
        groups.0.iter().map(|group| group.as_ref().and_then(|group| Some((group.class, group.route.as_ref()?))));
    let pairs = fields.iter_mut().zip(wanted);
    let stale =
        pairs.filter(|(cached, wanted)| cached.source.as_ref().map(|(class, route)| (*class, route)) != *wanted);
    workers.for_each(stale.collect::<Vec<_>>().into_iter(), |(cached, wanted)| {
        cached.field = wanted.map_or_else(Field::default, |(class, route)| Field::new(terrain.layer(class), route));
        cached.source = wanted.map(|(class, route)| (class, route.clone()));
    });
}
