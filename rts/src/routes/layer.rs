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
}

#[derive(Clone, Default, PartialEq)]
struct Sector {
    regions: Vec<Region>,
    /// A region of this sector, and one of the next that shares a side with it. Ascending.
    sides: Vec<(u32, u32)>,
}

/// The regions and islands of one size class. A region is the connected ground within one sector, and an island is all
/// the regions that a unit can walk between.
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
        for index in relabelled.iter() {
            self.label(*index, |cell| cell.x < size.x && cell.y < size.y && fits(cell));
        }
        for index in relinked.iter() {
            self.find_sides(*index);
        }
        self.rebuild_graph(relinked);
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
            regions.push(Region { centre: cell_in(sector, 0x77), cells: SECTOR_CELLS as u32 });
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
            regions.push(Region { centre, cells: visited as u32 });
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

    /// Lists the regions that share a side with this one. Those that meet it across a sector's corner are listed too,
    /// or the search would measure every diagonal as a staircase.
    fn find_links(&self, region: u32, links: &mut Vec<u32>) {
        let sector_at = |region: u32| self.sector_at(sector_of_region(region) as u16);
        let here = sector_at(region);
        let beyond = self.sides_of(region).flat_map(|side| self.sides_of(side));
        links.clear();
        links.extend(self.sides_of(region).chain(beyond.filter(|other| sector_at(*other).distance_squared(here) == 2)));
        links.sort_unstable();
        links.dedup();
    }

    /// Ranks the regions anew and links them. Sectors that are not in `relinked`, which is ascending, copy their links
    /// from the old graph.
    fn rebuild_graph(&mut self, relinked: &[u16]) {
        let (old_graph, old_first_rank) = (std::mem::take(&mut self.graph), std::mem::take(&mut self.first_rank));
        let mut new_rank_by_old = Vec::with_capacity(self.members.len());
        let mut count = 0;
        self.first_rank.reserve_exact(self.sectors.len());
        for (index, sector) in self.sectors.iter().enumerate() {
            self.first_rank.push(count);
            let old_end = old_first_rank.get(index + 1).map_or(self.members.len(), |end| *end as usize);
            new_rank_by_old.extend((count..).take(old_end - new_rank_by_old.len()));
            count += sector.regions.len() as u32;
        }
        let (mut graph, mut links, mut relinked) = (Graph::default(), Vec::new(), relinked.iter().peekable());
        for (index, sector) in self.sectors.iter().enumerate() {
            let is_relinked = relinked.next_if(|next| usize::from(**next) == index).is_some();
            for (number, region) in (0..).zip(&sector.regions) {
                if is_relinked {
                    self.find_links((index as u32) << LABEL_BITS | number, &mut links);
                    graph.push(region.centre, links.iter().map(|next| self.rank(*next) as u32));
                } else {
                    let old_links = old_graph.neighbours(old_first_rank[index] + number);
                    graph.push(region.centre, old_links.iter().map(|next| new_rank_by_old[*next as usize]));
                }
            }
        }
        self.graph = graph;
    }

    /// Groups the regions into islands, by a breadth-first search from each that has none yet.
    fn find_islands(&mut self) {
        let ids =
            |(index, sector): (u32, &Sector)| index << LABEL_BITS..(index << LABEL_BITS) + sector.regions.len() as u32;
        let id_by_rank: Vec<u32> = (0..).zip(&self.sectors).flat_map(ids).collect();
        let (mut islands, mut members) = (vec![u32::MAX; id_by_rank.len()], Vec::with_capacity(id_by_rank.len()));
        let (mut ends, mut sizes) = (Vec::new(), Vec::new());
        for (rank, &seed) in id_by_rank.iter().enumerate() {
            if islands[rank] != u32::MAX {
                continue;
            }
            let (island, mut visited, mut cells) = (sizes.len() as u32, members.len(), 0);
            islands[rank] = island;
            members.push(seed);
            while let Some(&region) = members.get(visited) {
                (visited, cells) = (visited + 1, cells + self.region(region).cells);
                for &next in self.graph.neighbours(self.rank(region) as u32) {
                    if std::mem::replace(&mut islands[next as usize], island) == u32::MAX {
                        members.push(id_by_rank[next as usize]);
                    }
                }
            }
            ends.push(members.len() as u32);
            sizes.push(cells);
        }
        (self.island_by_rank, self.members, self.island_ends, self.island_cells) = (islands, members, ends, sizes);
    }

    /// A sector's index, row by row. It fits 16 bits, because the largest map has exactly 65,536 sectors.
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

    /// The rank of the region that holds a cell, which must be in a sector of the map.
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

    /// The id of the region that holds a cell, which must be in a sector of the map.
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
