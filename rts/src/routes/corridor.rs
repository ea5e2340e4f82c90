//! The coarse half of a route: A* over regions, from the goal to every start at once. It knows a region by its rank.

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

use super::{
    layer::{Layer, SECTOR_SIDE, sector_of},
    route::{LEG_OVERLAP, Route},
};
use crate::map::Cell;

/// Building a sector of a flow field takes about as long as this many steps of the search.
const STEPS_PER_SECTOR: u32 = 32;
/// The cells from a group's front to its waypoint.
const LEG_LENGTH: u32 = 160;
/// The cells that going by a waypoint may add to anyone's way.
const MAX_DETOUR: u32 = 32;
/// A group that covers more cells than this gets its whole route at once. Otherwise it could count as near its goal
/// while it is still on an early leg.
const MAX_ROOM_ON_LEGS: u32 = 4096;
/// The search measures in tenths of a cell.
const CELL_COST: u32 = 10;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Unseen,
    Open,
    Closed,
    OnPath,
}

#[derive(Clone, Copy)]
struct Node {
    cost: u32,
    towards_goal: u32,
    progress: Progress,
    is_start: bool,
}

const UNSEEN: Node = Node { cost: u32::MAX, towards_goal: u32::MAX, progress: Progress::Unseen, is_start: false };

/// The buffers of the search. No search depends on what an earlier one left in them.
#[derive(Clone, Default)]
pub(crate) struct CorridorSearch {
    nodes: Vec<Node>,
    touched: Vec<u32>,
    open: BinaryHeap<Reverse<u64>>,
    /// The regions on the paths of the searches for one route. Only the chosen search has its sectors listed.
    paths: Vec<u32>,
}

/// The result of one search.
struct Found {
    /// Where its paths are in [`CorridorSearch::paths`].
    paths: Range<usize>,
    steps: u32,
    /// The cost from each start's region to the goal.
    costs: Vec<u32>,
    /// A place on the nearest start's way if that is long, and the cost from there to the goal.
    waypoint: Option<(Cell, u32)>,
}

/// The length of the shortest 8-way path across open ground.
fn octile(dx: i32, dy: i32) -> u32 {
    let (dx, dy) = (dx.unsigned_abs(), dy.unsigned_abs());
    CELL_COST * dx.max(dy) + CELL_COST * 4 / 10 * dx.min(dy)
}

impl CorridorSearch {
    /// A route to `goal` for units in the `starts` cells, who need `room` cells to stand on when they arrive.
    /// Also returns the work in steps, which depends on the arguments alone.
    pub fn find(&mut self, layer: &Layer, goal: Cell, room: u32, starts: impl Iterator<Item = Cell>) -> (Route, u32) {
        let found = self.find_all(layer, goal, starts);
        self.finish(layer, goal, room, &found)
    }

    /// Like [`find`](Self::find), but of a long way it gives the first leg alone. Most long marches get another order
    /// before they end, and the field for the rest would be wasted.
    pub fn find_leg(
        &mut self,
        layer: &Layer,
        goal: Cell,
        room: u32,
        starts: impl Iterator<Item = Cell> + Clone,
    ) -> (Route, u32) {
        let mut whole = self.find_all(layer, goal, starts.clone());
        if let Some((waypoint, rest)) = whole.waypoint.filter(|_| room <= MAX_ROOM_ON_LEGS) {
            let leg = self.find_all(layer, waypoint, starts);
            whole.steps += leg.steps;
            let mut costs = leg.costs.iter().zip(&whole.costs);
            if costs.all(|(first, direct)| first.saturating_add(rest).saturating_sub(*direct) <= MAX_DETOUR * CELL_COST)
            {
                let (route, steps) = self.finish(layer, waypoint, 1, &Found { steps: whole.steps, ..leg });
                return (Route { is_leg: true, ..route }, steps);
            }
        }
        self.finish(layer, goal, room, &whole)
    }

    /// Makes the route from the sectors on the paths and beside them, and counts the work of its field. The margin lets
    /// the field cut corners and crowds spread.
    fn finish(&mut self, layer: &Layer, goal: Cell, room: u32, found: &Found) -> (Route, u32) {
        let mut sectors = Vec::new();
        for region in &self.paths[found.paths.clone()] {
            sectors.extend(
                layer.graph().neighbours(*region).iter().chain([region]).map(|near| sector_index(layer, *near)),
            );
        }
        self.paths.clear();
        if layer.rank_at(goal).is_some() {
            standing_room(layer, goal, room, &mut sectors);
        }
        sectors.sort_unstable();
        sectors.dedup();
        let steps = found.steps + STEPS_PER_SECTOR * sectors.len() as u32;
        (Route { goal, room, is_leg: false, sectors: sectors.into() }, steps)
    }

    fn find_all(&mut self, layer: &Layer, goal: Cell, starts: impl Iterator<Item = Cell>) -> Found {
        if self.nodes.len() < layer.region_count() {
            self.nodes.resize(layer.region_count(), UNSEEN);
        }
        for start in starts.filter_map(|cell| layer.rank_at(cell)) {
            if !std::mem::replace(&mut self.nodes[start as usize].is_start, true) {
                self.touched.push(start);
            }
        }
        let (start_count, first_path) = (self.touched.len(), self.paths.len());
        if let Some(goal_region) = layer.rank_at(goal) {
            self.search(layer, goal, goal_region);
            self.trace(start_count);
        }
        let starts = self.touched[..start_count].iter().map(|start| (self.nodes[*start as usize].cost, *start));
        let waypoint = starts.clone().min().and_then(|(cost, nearest)| self.waypoint(layer, nearest, cost));
        let (costs, steps) = (starts.map(|(cost, _)| cost).collect(), self.touched.len() as u32);
        for region in self.touched.drain(..) {
            self.nodes[region as usize] = UNSEEN;
        }
        self.open.clear();
        Found { paths: first_path..self.paths.len(), steps, costs, waypoint }
    }

    fn waypoint(&self, layer: &Layer, mut region: u32, cost: u32) -> Option<(Cell, u32)> {
        let node = |region: u32| self.nodes[region as usize];
        if cost < (LEG_LENGTH + LEG_OVERLAP) * CELL_COST || node(region).progress != Progress::OnPath {
            return None;
        }
        while node(region).cost > cost - LEG_LENGTH * CELL_COST {
            region = node(region).towards_goal;
        }
        Some((layer.graph().centre(region), node(region).cost))
    }

    fn search(&mut self, layer: &Layer, goal: Cell, goal_region: u32) {
        let place = |region: u32| if region == goal_region { goal } else { layer.graph().centre(region) };
        let starts = self.touched.iter().map(|region| place(*region));
        let low = starts.clone().reduce(|a, b| Cell::new(a.x.min(b.x), a.y.min(b.y))).unwrap_or(goal);
        let high = starts.reduce(|a, b| Cell::new(a.x.max(b.x), a.y.max(b.y))).unwrap_or(goal);
        let estimate = |at: Cell| octile(at.x - at.x.clamp(low.x, high.x), at.y - at.y.clamp(low.y, high.y));

        let mut starts_left = self.touched.len();
        self.reach(goal_region, goal_region, 0, 0);
        while starts_left > 0
            && let Some(Reverse(entry)) = self.open.pop()
        {
            let region = entry as u32;
            let node = &mut self.nodes[region as usize];
            if std::mem::replace(&mut node.progress, Progress::Closed) == Progress::Closed {
                continue;
            }
            starts_left -= usize::from(node.is_start);
            let (cost, here) = (node.cost, place(region));
            for &next in layer.graph().neighbours(region) {
                let there = place(next);
                let cost = cost + octile(there.x - here.x, there.y - here.y);
                if cost < self.nodes[next as usize].cost {
                    self.reach(next, region, cost, estimate(there));
                }
            }
        }
    }

    fn reach(&mut self, region: u32, from: u32, cost: u32, estimate: u32) {
        let node = &mut self.nodes[region as usize];
        if node.progress == Progress::Unseen && !node.is_start {
            self.touched.push(region);
        }
        *node = Node { cost, towards_goal: from, progress: Progress::Open, ..*node };
        self.open.push(Reverse(u64::from(cost + estimate) << 32 | u64::from(region)));
    }

    /// Lists the regions on each start's path, each once.
    fn trace(&mut self, start_count: usize) {
        for &start in &self.touched[..start_count] {
            let mut region = start;
            while self.nodes[region as usize].progress == Progress::Closed {
                self.nodes[region as usize].progress = Progress::OnPath;
                self.paths.push(region);
                region = self.nodes[region as usize].towards_goal;
            }
        }
    }
}

fn sector_index(layer: &Layer, region: u32) -> u16 {
    layer.sector_index(sector_of(layer.graph().centre(region)))
}

/// Lists the sectors around the goal that a group of this size spreads over.
fn standing_room(layer: &Layer, goal: Cell, room: u32, sectors: &mut Vec<u16>) {
    let radius = ((room / 2).isqrt() as i32).min(SECTOR_SIDE << 8);
    let (low, high) = (sector_of(goal.offset(-radius, -radius)), sector_of(goal.offset(radius, radius)));
    let last = layer.sector_at((layer.labels().len() - 1) as u16);
    for y in low.y.max(0)..=high.y.min(last.y) {
        sectors.extend((low.x.max(0)..=high.x.min(last.x)).map(|x| layer.sector_index(Cell::new(x, y))));
    }
}
