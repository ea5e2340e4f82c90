//! A* over regions, from a goal to every start at once. A long search can be put aside, and taken up in a later turn.

use std::{cmp::Reverse, collections::BinaryHeap};

use phalanx_engine::Column;
use serde::{Deserialize, Serialize};

use super::{
    layer::Layer,
    sector::{RegionId, SectorGrid, sector_of},
};
use crate::map::Cell;

/// The search measures in tenths of a cell.
pub(super) const CELL_COST: u32 = 10;

/// With an estimate added, a cost must fit 29 bits. Only a maze of mud as large as the largest map gets there.
const MAX_COST: u32 = (1 << 29) - (1 << 17);

/// The length of the shortest 8-way path across open ground.
#[inline]
pub(super) fn octile(from: Cell, to: Cell) -> u32 {
    let (dx, dy) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
    CELL_COST * dx.max(dy) + CELL_COST * 4 / 10 * dx.min(dy)
}

/// The parts of a node, which is one number so that a list of them is a column. The high half is its cost.
mod node {
    /// The next region on the way to the goal.
    pub const TOWARDS_GOAL: u64 = (1 << 24) - 1;
    pub const CLOSED: u64 = 1 << 24;
    pub const ON_PATH: u64 = 1 << 25;
    pub const START: u64 = 1 << 26;
    pub const UNSEEN: u64 = (u32::MAX as u64) << 32;

    #[inline]
    pub fn cost(node: u64) -> u32 {
        (node >> 32) as u32
    }
}

/// A search that has been put aside. It is state. The ground may change before it goes on, so none of its regions is
/// trusted to exist. At worst the route then fails some units, and they ask for another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SuspendedSearch {
    goal: Cell,
    starts: Column<u32>,
    sectors: Column<u32>,
    nodes: Column<u64>,
    open: Column<u64>,
}

impl SuspendedSearch {
    pub fn is_valid(&self, grid: SectorGrid) -> bool {
        let is_on_map = |region: &u32| grid.contains(RegionId(*region).sector());
        let nodes: usize = self.sectors.iter().map(|sector| RegionId(*sector).number()).sum();
        grid.contains(sector_of(self.goal))
            && self.starts.iter().chain(self.sectors.iter()).all(is_on_map)
            && nodes == self.nodes.len()
    }
}

/// The buffers of the search. No search depends on what an earlier one left in them.
#[derive(Clone, Default)]
pub(super) struct Search {
    /// Of equally promising regions it takes the nearest to the starts first, which spares it most of open ground.
    pub goes_deep_first: bool,
    pub goal: Cell,
    pub starts: Vec<u32>,
    /// The regions that it has touched since this was last reset.
    pub steps: u32,
    /// For each sector: where its nodes begin, and in the low byte how many it has. It is 0 for one without any.
    first_node: Vec<u32>,
    /// The sectors that have nodes, in their order. Each is the id that one more region there would have.
    sectors: Vec<u32>,
    nodes: Vec<u64>,
    open: BinaryHeap<Reverse<u64>>,
}

impl Search {
    pub fn begin(&mut self, layer: &Layer, goal: Cell, starts: impl Iterator<Item = RegionId>) {
        self.clear(layer);
        self.goal = goal;
        for start in starts {
            if let Some(index) = self.add_node(layer, start).filter(|index| self.nodes[*index] & node::START == 0) {
                self.nodes[index] |= node::START;
                self.starts.push(start.0);
                self.steps += 1;
            }
        }
        if let Some((region, index)) = layer.region_at(goal).and_then(|it| Some((it, self.add_node(layer, it)?))) {
            self.reach(index, region, region, 0, 0);
        }
    }

    fn clear(&mut self, layer: &Layer) {
        self.first_node.resize((RegionId::new(layer.grid().last, 0).0 >> 8) as usize + 1, 0);
        for sector in self.sectors.drain(..) {
            self.first_node[(sector >> 8 & 0xffff) as usize] = 0;
        }
        self.starts.clear();
        self.nodes.clear();
        self.open.clear();
    }

    /// Where a region's node is, if it has one.
    #[inline]
    fn index_of(&self, region: RegionId) -> Option<usize> {
        let entry = *self.first_node.get((region.0 >> 8 & 0xffff) as usize)? as usize;
        (region.number() < entry & 0xff).then_some((entry >> 8) + region.number())
    }

    fn node(&self, region: RegionId) -> u64 {
        self.index_of(region).map_or(node::UNSEEN, |index| self.nodes[index])
    }

    /// Gives all regions of a sector their nodes when the first is touched. The sector must be on the map.
    #[inline]
    fn add_node(&mut self, layer: &Layer, region: RegionId) -> Option<usize> {
        if self.first_node[(region.0 >> 8 & 0xffff) as usize] == 0 {
            let (sector, first) = (region.sector(), self.nodes.len());
            let count = layer.sector(sector).regions.len();
            self.note_sector(RegionId::new(sector, count as u8).0, first);
            self.nodes.resize(first + count, node::UNSEEN);
        }
        self.index_of(region)
    }

    fn note_sector(&mut self, sector: u32, first: usize) {
        self.first_node[(sector >> 8 & 0xffff) as usize] = (first as u32) << 8 | sector & 0xff;
        self.sectors.push(sector);
    }

    /// Searches until it has reached every start, or has taken `most` steps. Returns whether it is done.
    pub fn advance(&mut self, layer: &Layer, most: u32) -> bool {
        let (goal, goal_region) = (self.goal, layer.region_at(self.goal));
        let place = |region: RegionId, centre: Cell| if Some(region) == goal_region { goal } else { centre };
        let starts = self.starts.iter().map(|start| RegionId(*start));
        let places = starts.clone().map(|start| place(start, layer.links(start).0));
        let (low, high) =
            places.map(|at| (at, at)).reduce(|a, b| (a.0.least(b.0), a.1.most(b.1))).unwrap_or((goal, goal));
        let mut starts_left = starts.filter(|start| self.node(*start) & node::CLOSED == 0).count();
        let last_step = self.steps.saturating_add(most);
        while starts_left > 0 && self.steps < last_step {
            let Some(Reverse(entry)) = self.open.pop() else { return true };
            let region = RegionId((entry & node::TOWARDS_GOAL) as u32);
            let Some(index) = self.index_of(region).filter(|it| self.nodes[*it] & node::CLOSED == 0) else { continue };
            self.nodes[index] |= node::CLOSED;
            starts_left -= usize::from(self.nodes[index] & node::START != 0);
            let (centre, links) = layer.links(region);
            let (cost, here) = (node::cost(self.nodes[index]), place(region, centre));
            for link in links {
                let there = place(link.region, link.centre());
                let step = octile(here, there);
                let step =
                    layer.speeds.as_ref().map_or(step, |it| it.weigh(step, region.sector(), link.region.sector()));
                let cost = cost.saturating_add(step).min(MAX_COST);
                if let Some(next) = self.add_node(layer, link.region).filter(|it| cost < node::cost(self.nodes[*it])) {
                    self.reach(next, link.region, region, cost, octile(there, there.clamped(low, high)));
                }
            }
        }
        starts_left == 0
    }

    #[inline]
    fn reach(&mut self, index: usize, region: RegionId, from: RegionId, cost: u32, estimate: u32) {
        let old = self.nodes[index];
        self.steps += u32::from(old == node::UNSEEN);
        self.nodes[index] = u64::from(cost) << 32 | old & node::START | u64::from(from.0);
        // A 32nd of an estimate has 11 bits at most.
        let depth = if self.goes_deep_first { estimate / 32 } else { 0 };
        self.open.push(Reverse(
            (u64::from(cost) + u64::from(estimate)) << 35 | u64::from(depth) << 24 | u64::from(region.0),
        ));
    }

    /// The cost of the way from a region to the goal.
    pub fn cost_from(&self, region: RegionId) -> u32 {
        node::cost(self.node(region))
    }

    /// The regions from one that the search has reached to the goal, which then repeats.
    pub fn way_from(&self, start: RegionId) -> impl Iterator<Item = RegionId> {
        let next = |region: &RegionId| Some(RegionId((self.node(*region) & node::TOWARDS_GOAL) as u32));
        let is_reached = |region: &RegionId| self.node(*region) & node::CLOSED != 0;
        std::iter::successors(Some(start), next).take_while(is_reached).take(self.nodes.len())
    }

    /// Lists the regions on the starts' ways, each once.
    pub fn trace(&mut self, paths: &mut Vec<RegionId>) {
        for start in 0..self.starts.len() {
            let mut region = RegionId(self.starts[start]);
            while let Some(index) = self.index_of(region)
                && self.nodes[index] & (node::CLOSED | node::ON_PATH) == node::CLOSED
            {
                self.nodes[index] |= node::ON_PATH;
                paths.push(region);
                region = RegionId((self.nodes[index] & node::TOWARDS_GOAL) as u32);
            }
        }
    }

    pub fn suspend(&mut self) -> SuspendedSearch {
        // The layout of a heap may change with Rust, and a sorted list cannot.
        let mut open: Vec<u64> = self.open.drain().map(|Reverse(entry)| entry).collect();
        open.sort_unstable();
        let (starts, sectors, nodes) = (self.starts.clone(), self.sectors.clone(), std::mem::take(&mut self.nodes));
        SuspendedSearch {
            goal: self.goal,
            starts: starts.into(),
            sectors: sectors.into(),
            nodes: nodes.into(),
            open: open.into(),
        }
    }

    pub fn resume(&mut self, layer: &Layer, mut search: SuspendedSearch) {
        self.clear(layer);
        let mut first = 0;
        for sector in search.sectors.iter() {
            self.note_sector(*sector, first);
            first += RegionId(*sector).number();
        }
        self.open.extend(search.open.iter().map(|entry| Reverse(*entry)));
        (self.goal, self.starts, self.nodes) =
            (search.goal, search.starts.to_vec(), std::mem::take(&mut *search.nodes));
    }
}
