//! The coarse half of a route: the sectors along the ways that the [search](super::search) finds.

use super::{
    layer::Layer,
    route::{LEG_OVERLAP, Route},
    search::{CELL_COST, Search, SuspendedSearch},
    sector::{RegionId, SECTOR_SIDE},
};
use crate::{map::Cell, revision::Behaviour};

/// The cells from a group's front to its waypoint.
const LEG_LENGTH: u32 = 160;
/// The cells that going by a waypoint may add to anyone's way.
const MAX_DETOUR: u32 = 32;
/// A group that covers more cells than this gets its whole route at once. Otherwise it could count as near its goal
/// while it is still on an early leg.
const MAX_ROOM_ON_LEGS: u32 = 4096;

/// What a route must be like.
#[derive(Clone, Copy)]
pub(crate) struct RouteLimits {
    /// The cells that the group needs to stand on when it arrives.
    pub room: u32,
    /// Whether a long way is cut to its first leg. Most long marches get another order before they end, and the field
    /// for the rest would be wasted.
    pub in_legs: bool,
    /// The most sectors that it may cover, if the units start in more than one region.
    pub sectors: usize,
}

/// Finds routes. Its fields are scratch space.
#[derive(Clone)]
pub(crate) struct CorridorSearch {
    search: Search,
    /// The regions on the ways to the goal, and on those to the waypoint.
    paths: [Vec<RegionId>; 2],
}

impl CorridorSearch {
    pub fn new(behaviour: Behaviour) -> Self {
        let mut search = Search::default();
        search.goes_deep_first = behaviour.budgets_work;
        Self { search, paths: Default::default() }
    }

    /// Starts a search for the ways from these cells to `goal`.
    pub fn begin(&mut self, layer: &Layer, goal: Cell, starts: impl Iterator<Item = Cell>) {
        self.search.steps = 0;
        self.search.begin(layer, goal, starts.filter_map(|cell| layer.region_at(cell)));
    }

    /// Takes up a search again.
    pub fn resume(&mut self, layer: &Layer, search: SuspendedSearch) {
        self.search.steps = 0;
        self.search.resume(layer, search);
    }

    /// Searches for about this many steps at most. If that is not enough, it gives the search back to be resumed.
    pub fn advance(&mut self, layer: &Layer, most: u32) -> Option<SuspendedSearch> {
        (!self.search.advance(layer, most)).then(|| self.search.suspend())
    }

    /// The work since the search was begun or resumed. It depends on the arguments alone.
    pub fn steps(&self) -> u32 {
        self.search.steps
    }

    /// Makes the route of a search that is done, unless it would cover too many sectors.
    pub fn finish(&mut self, layer: &Layer, limits: RouteLimits) -> Option<Route> {
        let (goal, Self { search, paths: [whole, leg] }) = (self.search.goal, self);
        let starts: Vec<RegionId> = search.starts.iter().map(|start| RegionId(*start)).collect();
        let most_sectors = if starts.len() > 1 { limits.sectors } else { usize::MAX };
        whole.clear();
        search.trace(whole);
        if let Some((waypoint, rest)) =
            waypoint(layer, search).filter(|_| limits.in_legs && limits.room <= MAX_ROOM_ON_LEGS)
        {
            let direct_costs: Vec<u32> = starts.iter().map(|start| search.cost_from(*start)).collect();
            search.begin(layer, waypoint, starts.iter().copied());
            let is_found = search.advance(layer, u32::try_from(most_sectors.saturating_mul(8)).unwrap_or(u32::MAX));
            let detour = |(start, direct): (&RegionId, u32)| {
                search.cost_from(*start).saturating_add(rest).saturating_sub(direct)
            };
            if is_found && starts.iter().zip(direct_costs).map(detour).all(|it| it <= MAX_DETOUR * CELL_COST) {
                leg.clear();
                search.trace(leg);
                return corridor(layer, waypoint, 1, leg, most_sectors).map(|route| Route { is_leg: true, ..route });
            }
        }
        corridor(layer, goal, limits.room, whole, most_sectors)
    }
}

/// A place on the nearest start's way if that is long, and the cost from there to the goal.
fn waypoint(layer: &Layer, search: &Search) -> Option<(Cell, u32)> {
    let (cost, nearest) = search.starts.iter().map(|it| (search.cost_from(RegionId(*it)), RegionId(*it))).min()?;
    let rest = cost.checked_sub(LEG_LENGTH * CELL_COST).filter(|rest| *rest >= LEG_OVERLAP * CELL_COST)?;
    let region = search.way_from(nearest).find(|region| search.cost_from(*region) <= rest)?;
    Some((layer.region(region)?.centre, search.cost_from(region)))
}

/// The sectors on the paths and beside them, and those around the goal that the group spreads over. The margin lets
/// the field cut corners and crowds spread.
fn corridor(layer: &Layer, goal: Cell, room: u32, paths: &[RegionId], most_sectors: usize) -> Option<Route> {
    let (grid, radius) = (layer.grid(), ((room / 2).isqrt() as i32).min(SECTOR_SIDE << 8));
    let mut is_covered = vec![0u64; grid.count().div_ceil(64)];
    let on_ways =
        paths.iter().flat_map(|region| layer.links(*region).1.iter().map(|link| link.region).chain([*region]));
    let around_goal = grid.between(goal.offset(-radius, -radius), goal.offset(radius, radius));
    let mut sectors = Vec::new();
    for sector in on_ways.map(|region| grid.index(region.sector())).chain(around_goal) {
        let (word, bit) = (&mut is_covered[usize::from(sector) / 64], 1 << (sector % 64));
        if *word & bit == 0 {
            *word |= bit;
            sectors.push(sector);
            if sectors.len() > most_sectors {
                return None;
            }
        }
    }
    sectors.sort_unstable();
    Some(Route { goal, room, sectors: sectors.into(), ..Route::default() })
}
