//! The coarse half of a route: A* over regions, from the goal to every start at once.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    Layer, Route,
    layer::{SECTOR_SIDE, sector_of},
};
use crate::rts::Cell;

/// Building a sector of a flow field takes about as long as this many steps of the search.
const STEPS_PER_SECTOR: u32 = 32;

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

/// Scratch space. A search leaves it as it found it.
#[derive(Clone, Default)]
pub(in crate::rts) struct CorridorSearch {
    nodes: Vec<Node>,
    touched: Vec<u32>,
    open: BinaryHeap<Reverse<u64>>,
}

/// The length of the shortest 8-way path across open ground, in tenths of a cell.
fn octile(dx: i32, dy: i32) -> u32 {
    let (dx, dy) = (dx.unsigned_abs(), dy.unsigned_abs());
    10 * dx.max(dy) + 4 * dx.min(dy)
}

impl CorridorSearch {
    /// A route to `goal` for units in the `starts` cells, who need `room` cells to stand on when they arrive.
    /// Also returns the work in steps, which depends on the arguments alone.
    pub fn find(&mut self, layer: &Layer, goal: Cell, room: u32, starts: impl Iterator<Item = Cell>) -> (Route, u32) {
        if self.nodes.len() < layer.region_count() {
            self.nodes.resize(layer.region_count(), UNSEEN);
        }
        for start in starts.filter_map(|cell| layer.region_of(cell)) {
            if !std::mem::replace(&mut self.nodes[layer.rank(start)].is_start, true) {
                self.touched.push(start);
            }
        }
        let start_count = self.touched.len();
        let mut sectors = Vec::new();
        if let Some(goal_region) = layer.region_of(goal) {
            self.search(layer, goal, goal_region);
            self.trace(layer, start_count, &mut sectors);
            standing_room(layer, goal, room, &mut sectors);
        }
        sectors.sort_unstable();
        sectors.dedup();
        let steps = self.touched.len() as u32 + STEPS_PER_SECTOR * sectors.len() as u32;
        self.touched.drain(..).for_each(|region| self.nodes[layer.rank(region)] = UNSEEN);
        self.open.clear();
        (Route { goal, room, sectors: sectors.into() }, steps)
    }

    fn search(&mut self, layer: &Layer, goal: Cell, goal_region: u32) {
        let place = |region: u32| if region == goal_region { goal } else { layer.centre(region) };
        let starts = self.touched.iter().map(|region| place(*region));
        let low = starts.clone().reduce(|a, b| Cell::new(a.x.min(b.x), a.y.min(b.y))).unwrap_or(goal);
        let high = starts.reduce(|a, b| Cell::new(a.x.max(b.x), a.y.max(b.y))).unwrap_or(goal);
        let estimate = |at: Cell| octile(at.x - at.x.clamp(low.x, high.x), at.y - at.y.clamp(low.y, high.y));

        let mut starts_left = self.touched.len();
        self.reach(layer, goal_region, goal_region, 0, 0);
        while starts_left > 0
            && let Some(Reverse(entry)) = self.open.pop()
        {
            let region = entry as u32;
            let node = &mut self.nodes[layer.rank(region)];
            if std::mem::replace(&mut node.progress, Progress::Closed) == Progress::Closed {
                continue;
            }
            starts_left -= usize::from(node.is_start);
            let (cost, here) = (node.cost, place(region));
            for &next in layer.neighbours(region) {
                let there = place(next);
                let cost = cost + octile(there.x - here.x, there.y - here.y);
                if cost < self.nodes[layer.rank(next)].cost {
                    self.reach(layer, next, region, cost, estimate(there));
                }
            }
        }
    }

    fn reach(&mut self, layer: &Layer, region: u32, from: u32, cost: u32, estimate: u32) {
        let node = &mut self.nodes[layer.rank(region)];
        if node.progress == Progress::Unseen && !node.is_start {
            self.touched.push(region);
        }
        *node = Node { cost, towards_goal: from, progress: Progress::Open, ..*node };
        self.open.push(Reverse(u64::from(cost + estimate) << 32 | u64::from(region)));
    }

    /// Lists the sectors on each start's path and beside it. The margin lets the field cut corners and crowds spread.
    fn trace(&mut self, layer: &Layer, start_count: usize, sectors: &mut Vec<u16>) {
        for &start in &self.touched[..start_count] {
            let mut region = start;
            while self.nodes[layer.rank(region)].progress == Progress::Closed {
                self.nodes[layer.rank(region)].progress = Progress::OnPath;
                sectors.extend(layer.neighbours(region).iter().chain([&region]).map(|near| sector_index(layer, *near)));
                region = self.nodes[layer.rank(region)].towards_goal;
            }
        }
    }
}

fn sector_index(layer: &Layer, region: u32) -> u16 {
    layer.sector_index(sector_of(layer.centre(region)))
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
