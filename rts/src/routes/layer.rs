//! The map as one size class sees it: sectors of 16 x 16 cells, the connected regions in each, and islands of regions.

use phalanx_engine::math::{Fx, Vec2};

use super::graph::Graph;
use crate::map::{Cell, Footprint};

pub(crate) const SECTOR_SIDE: i32 = 16;
pub(crate) const SECTOR_CELLS: usize = 256;

/// A cell's index within its sector.
#[inline]
pub(crate) fn within_sector(cell: Cell) -> usize {
    ((cell.y & 15) << 4 | cell.x & 15) as usize
}

/// The sector that holds a cell, as a cell of the grid of sectors.
#[inline]
pub(crate) fn sector_of(cell: Cell) -> Cell {
    Cell::new(cell.x >> 4, cell.y >> 4)
}

pub(crate) fn cell_in(sector: Cell, index: usize) -> Cell {
    Cell::new(sector.x * SECTOR_SIDE + index as i32 % SECTOR_SIDE, sector.y * SECTOR_SIDE + index as i32 / SECTOR_SIDE)
}

/// A region's id is its sector's index and then, in this many bits, its number within the sector.
const LABEL_BITS: u32 = 8;
/// The rings of cells around a blocked target that are tried one by one, before every region is.
const NEARBY: u8 = 6;

#[derive(Clone, PartialEq)]
struct Region {
    /// The region's cell nearest to its middle.
    centre: Cell,
    cells: u32,
    /// Where its neighbours end in [`Sector::links`].
    links_end: u32,
}

#[derive(Clone, Default, PartialEq)]
struct Sector {
    regions: Vec<Region>,
    /// A region of this sector, and one of the next that shares a side with it. Ascending.
    sides: Vec<(u32, u32)>,
    links: Vec<u32>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Layer {
    size: Cell,
    sectors_across: i32,
    /// For each sector and cell: 0 where the class does not fit, else the region's number in the sector, from 1.
    labels: Vec<[u8; SECTOR_CELLS]>,
    sectors: Vec<Sector>,
    /// How many regions the sectors before each one have.
    first_rank: Vec<u32>,
    graph: Graph,
    /// Each region's island, by rank.
    island_by_rank: Vec<u32>,
    /// The regions, island by island, and where each island ends.
    members: Vec<u32>,
    island_ends: Vec<u32>,
    island_cells: Vec<u32>,
}

fn sector_of_region(region: u32) -> usize {
    (region >> LABEL_BITS) as usize
}

impl Layer {
    pub(crate) fn new(width: i32, height: i32, fits: impl Fn(Cell) -> bool) -> Self {
        let sectors = sector_of(Cell::new(width - 1, height - 1)).offset(1, 1);
        let count = (sectors.x * sectors.y) as usize;
        let mut layer = Self {
            size: Cell::new(width, height),
            sectors_across: sectors.x,
            labels: vec![[0; SECTOR_CELLS]; count],
            sectors: vec![Sector::default(); count],
            first_rank: Vec::new(),
            graph: Graph::default(),
            island_by_rank: Vec::new(),
            members: Vec::new(),
            island_ends: Vec::new(),
            island_cells: Vec::new(),
        };
        let all: Vec<u16> = (0..count).map(|index| index as u16).collect();
        layer.rebuild(&all, &all, fits);
        layer
    }

    /// Follows a change of the ground within these squares. Only the numbering of islands costs more than they cover.
    pub(crate) fn update(&mut self, changed: impl Iterator<Item = Footprint> + Clone, fits: impl Fn(Cell) -> bool) {
        let [relabelled, relinked] = [0, SECTOR_SIDE as u8].map(|margin| {
            let mut sectors: Vec<u16> = changed.clone().flat_map(|it| self.sectors_under(it.grown(margin))).collect();
            sectors.sort_unstable();
            sectors.dedup();
            sectors
        });
        self.rebuild(&relabelled, &relinked, fits);
    }

    pub fn sectors_under(&self, square: Footprint) -> impl Iterator<Item = u16> {
        let (low, high) = (sector_of(square.corner()), sector_of(square.last()));
        let last = sector_of(self.size.offset(-1, -1));
        let (columns, rows) = (low.x.max(0)..=high.x.min(last.x), low.y.max(0)..=high.y.min(last.y));
        rows.flat_map(move |y| columns.clone().map(move |x| self.sector_index(Cell::new(x, y))))
    }

    fn rebuild(&mut self, relabelled: &[u16], relinked: &[u16], fits: impl Fn(Cell) -> bool) {
        let size = self.size;
        relabelled.iter().for_each(|index| self.label(*index, |cell| cell.x < size.x && cell.y < size.y && fits(cell)));
        relinked.iter().for_each(|index| self.find_sides(*index));
        relinked.iter().for_each(|index| self.link(*index));
        self.find_islands();
    }

    fn label(&mut self, index: u16, fits: impl Fn(Cell) -> bool) {
        const UNSEEN: u8 = u8::MAX;
        let sector = self.sector_at(index);
        let (labels, regions) = (&mut self.labels[usize::from(index)], &mut self.sectors[usize::from(index)].regions);
        *labels = std::array::from_fn(|index| if fits(cell_in(sector, index)) { UNSEEN } else { 0 });
        regions.clear();
        regions.reserve_exact(1);
        if *labels == [UNSEEN; SECTOR_CELLS] {
            regions.push(Region { centre: cell_in(sector, 0x77), cells: SECTOR_CELLS as u32, links_end: 0 });
            return labels.fill(1);
        }
        let mut members = Vec::with_capacity(SECTOR_CELLS);
        for seed in 0..SECTOR_CELLS {
            if labels[seed] != UNSEEN {
                continue;
            }
            let label = regions.len() as u8 + 1;
            labels[seed] = label;
            members.clear();
            members.push(cell_in(sector, seed));
            let (mut visited, mut sum) = (0, Cell::default());
            while let Some(&cell) = members.get(visited) {
                (visited, sum) = (visited + 1, sum.offset(cell.x, cell.y));
                for next in cell.sides() {
                    if sector_of(next) == sector && labels[within_sector(next)] == UNSEEN {
                        labels[within_sector(next)] = label;
                        members.push(next);
                    }
                }
            }
            let middle = Cell::new(sum.x / visited as i32, sum.y / visited as i32);
            let centre = members.iter().copied().min_by_key(|cell| cell.distance_squared(middle)).unwrap_or(middle);
            regions.push(Region { centre, cells: visited as u32, links_end: 0 });
        }
    }

    fn find_sides(&mut self, index: u16) {
        let (corner, last) = (cell_in(self.sector_at(index), 0), SECTOR_SIDE - 1);
        let mut sides = Vec::new();
        for (start, along, outwards) in [((0, 0), (0, 1), (-1, 0)), ((last, 0), (0, 1), (1, 0))]
            .into_iter()
            .chain([((0, 0), (1, 0), (0, -1)), ((0, last), (1, 0), (0, 1))])
        {
            for step in 0..SECTOR_SIDE {
                let inside = corner.offset(start.0 + along.0 * step, start.1 + along.1 * step);
                let pair = self.region_of(inside).zip(self.region_at(inside.offset(outwards.0, outwards.1)));
                sides.extend(pair.filter(|pair| sides.last() != Some(pair)));
            }
        }
        sides.sort_unstable();
        sides.dedup();
        self.sectors[usize::from(index)].sides = sides;
    }

    fn sides_of(&self, region: u32) -> impl Iterator<Item = u32> {
        let sides = &self.sectors[sector_of_region(region)].sides;
        let first = sides.partition_point(|(own, _)| *own < region);
        sides[first..].iter().take_while(move |(own, _)| *own == region).map(|(_, other)| *other)
    }

    /// Links regions that share a side. Those that meet across a sector's corner are linked too, or the search would
    /// measure every diagonal as a staircase.
    fn link(&mut self, index: u16) {
        let (here, mut links, mut linked) = (self.sector_at(index), Vec::new(), Vec::new());
        for number in 0..self.sectors[usize::from(index)].regions.len() {
            let region = u32::from(index) << LABEL_BITS | number as u32;
            let is_diagonal = |other: &u32| self.sector_at(sector_of_region(*other) as u16).distance_squared(here) == 2;
            let beyond = self.sides_of(region).flat_map(|side| self.sides_of(side));
            linked.extend(self.sides_of(region).chain(beyond.filter(is_diagonal)));
            linked.sort_unstable();
            linked.dedup();
            links.append(&mut linked);
            self.sectors[usize::from(index)].regions[number].links_end = links.len() as u32;
        }
        self.sectors[usize::from(index)].links = links;
    }

    fn find_islands(&mut self) {
        let mut count = 0;
        let first_rank = |sector: &Sector| {
            count += sector.regions.len() as u32;
            count - sector.regions.len() as u32
        };
        self.first_rank = self.sectors.iter().map(first_rank).collect();
        let (mut islands, mut members) = (vec![u32::MAX; count as usize], Vec::with_capacity(count as usize));
        let (mut ends, mut sizes) = (Vec::new(), Vec::new());
        let ids =
            |(index, sector): (u32, &Sector)| index << LABEL_BITS..(index << LABEL_BITS) + sector.regions.len() as u32;
        let mut graph = Graph::default();
        for seed in (0..).zip(&self.sectors).flat_map(ids) {
            graph.push(self.centre(seed), self.neighbours(seed).iter().map(|next| self.rank(*next) as u32));
            if islands[self.rank(seed)] != u32::MAX {
                continue;
            }
            let (island, mut visited, mut cells) = (sizes.len() as u32, members.len(), 0);
            islands[self.rank(seed)] = island;
            members.push(seed);
            while let Some(&region) = members.get(visited) {
                (visited, cells) = (visited + 1, cells + self.region(region).cells);
                for &next in self.neighbours(region) {
                    if std::mem::replace(&mut islands[self.rank(next)], island) == u32::MAX {
                        members.push(next);
                    }
                }
            }
            ends.push(members.len() as u32);
            sizes.push(cells);
        }
        self.graph = graph;
        (self.island_by_rank, self.members, self.island_ends, self.island_cells) = (islands, members, ends, sizes);
    }

    /// The largest map has exactly 65,536 sectors.
    #[inline]
    pub(crate) fn sector_index(&self, sector: Cell) -> u16 {
        (sector.y * self.sectors_across + sector.x) as u16
    }

    pub(crate) fn sector_at(&self, index: u16) -> Cell {
        Cell::new(i32::from(index) % self.sectors_across, i32::from(index) / self.sectors_across)
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.graph
    }

    /// `cell` must be in a sector of the map.
    #[inline]
    pub(crate) fn rank_at(&self, cell: Cell) -> Option<u32> {
        self.region_of(cell).map(|region| self.rank(region) as u32)
    }

    pub(crate) fn labels(&self) -> &[[u8; SECTOR_CELLS]] {
        &self.labels
    }

    #[inline]
    fn region(&self, region: u32) -> &Region {
        &self.sectors[sector_of_region(region)].regions[usize::from(region as u8)]
    }

    /// A region's place among all regions, for indexing a list.
    #[inline]
    fn rank(&self, region: u32) -> usize {
        self.first_rank[sector_of_region(region)] as usize + usize::from(region as u8)
    }

    #[inline]
    fn centre(&self, region: u32) -> Cell {
        self.region(region).centre
    }

    #[inline]
    fn neighbours(&self, region: u32) -> &[u32] {
        let (sector, number) = (&self.sectors[sector_of_region(region)], usize::from(region as u8));
        let start = number.checked_sub(1).map_or(0, |previous| sector.regions[previous].links_end);
        &sector.links[start as usize..sector.regions[number].links_end as usize]
    }

    /// `cell` must be in a sector of the map.
    #[inline]
    fn region_of(&self, cell: Cell) -> Option<u32> {
        let sector = self.sector_index(sector_of(cell));
        let label = self.labels[usize::from(sector)][within_sector(cell)].checked_sub(1)?;
        Some(u32::from(sector) << LABEL_BITS | u32::from(label))
    }

    #[inline]
    fn region_at(&self, cell: Cell) -> Option<u32> {
        self.region_of(Some(cell).filter(|it| (0..self.size.x).contains(&it.x) && (0..self.size.y).contains(&it.y))?)
    }

    /// A unit can walk between two cells exactly if they have the same island.
    pub fn island_of(&self, cell: Cell) -> Option<u32> {
        self.region_at(cell).map(|region| self.island_by_rank[self.rank(region)])
    }

    pub fn island_cells(&self, island: u32) -> u32 {
        self.island_cells[island as usize]
    }

    pub fn largest_island(&self) -> Option<u32> {
        (0..self.island_cells.len() as u32).max_by_key(|island| self.island_cells(*island))
    }

    /// The island's cell nearest to `target`, which must be on the map.
    pub fn nearest_on(&self, island: u32, target: Cell) -> Cell {
        if self.island_of(target) == Some(island) {
            return target;
        }
        let start = island.checked_sub(1).map_or(0, |previous| self.island_ends[previous as usize]);
        let regions = &self.members[start as usize..self.island_ends[island as usize] as usize];
        self.nearest_in(regions.iter().copied(), target).unwrap_or(target)
    }

    /// A point on the map, or else the middle of the island's nearest cell. Of a building's sides, it takes the one
    /// towards `from`.
    pub fn reachable(&self, island: u32, point: Vec2, from: Vec2) -> Vec2 {
        if self.island_of(Cell::of(point)) == Some(island) {
            return point;
        }
        let nearby =
            Footprint::around(point, 1).grown(NEARBY).cells().filter(|cell| self.island_of(*cell) == Some(island));
        let nearest =
            nearby.map(Cell::centre).min_by_key(|at| [point, from].map(|other| (*at - other).length_squared_bits()));
        let nearest = nearest.filter(|at| (*at - point).is_within(Fx::from_int(NEARBY.into())));
        nearest.unwrap_or_else(|| self.nearest_on(island, Cell::of(point)).centre())
    }

    /// The cell nearest to `target` on any island of at least `cells` cells.
    pub fn nearest_with_room(&self, cells: u32, target: Cell) -> Option<Cell> {
        let roomy = |region: &u32| self.island_cells(self.island_by_rank[self.rank(*region)]) >= cells;
        self.nearest_in(self.members.iter().copied().filter(roomy), target)
    }

    fn nearest_in(&self, regions: impl Iterator<Item = u32> + Clone, target: Cell) -> Option<Cell> {
        let ranked = |cell: Cell| (cell.distance_squared(target), cell);
        let mut best = regions.clone().map(|region| ranked(self.centre(region))).min()?;
        for region in regions {
            let sector = sector_of(self.centre(region));
            let (low, high) = (cell_in(sector, 0), cell_in(sector, SECTOR_CELLS - 1));
            let closest = Cell::new(target.x.clamp(low.x, high.x), target.y.clamp(low.y, high.y));
            if closest.distance_squared(target) <= best.0 {
                let cells = (0..SECTOR_CELLS).map(|index| cell_in(sector, index));
                best = cells.filter(|cell| self.region_of(*cell) == Some(region)).map(ranked).fold(best, Ord::min);
            }
        }
        Some(best.1)
    }

    pub fn region_count(&self) -> usize {
        self.members.len()
    }
}
