//! The map as one size class sees it: sectors of 16 x 16 cells, the connected regions in each, and islands of regions.

use crate::rts::Cell;

pub(super) const SECTOR_SIDE: i32 = 16;
pub(super) const SECTOR_CELLS: usize = 256;

/// A cell's index within its sector.
#[inline]
pub(super) fn within_sector(cell: Cell) -> usize {
    ((cell.y & 15) << 4 | cell.x & 15) as usize
}

/// The sector that holds a cell, as a cell of the grid of sectors.
#[inline]
pub(super) fn sector_of(cell: Cell) -> Cell {
    Cell::new(cell.x >> 4, cell.y >> 4)
}

fn cell_in(sector: Cell, index: usize) -> Cell {
    Cell::new(sector.x * SECTOR_SIDE + index as i32 % SECTOR_SIDE, sector.y * SECTOR_SIDE + index as i32 / SECTOR_SIDE)
}

pub(super) struct Region {
    /// The region's cell nearest to its middle.
    pub centre: Cell,
    cells: u32,
    island: u32,
}

/// A list of numbers for each region or island, stored end to end.
#[derive(Default)]
struct Lists {
    ends: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    fn get(&self, index: u32) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.items[start as usize..self.ends[index as usize] as usize]
    }

    fn end_list(&mut self) {
        self.ends.push(self.items.len() as u32);
    }

    fn from_pairs(count: usize, mut pairs: Vec<(u32, u32)>) -> Self {
        pairs.sort_unstable();
        pairs.dedup();
        let mut end = 0;
        let ends = (0..count as u32).map(|list| {
            end += pairs[end..].iter().take_while(|pair| pair.0 == list).count();
            end as u32
        });
        Self { ends: ends.collect(), items: pairs.iter().map(|pair| pair.1).collect() }
    }
}

pub(in crate::rts) struct Layer {
    sectors_across: i32,
    /// For each sector and cell: 0 where the class does not fit, else the region's number in the sector, from 1.
    labels: Vec<[u8; SECTOR_CELLS]>,
    first_region: Vec<u32>,
    regions: Vec<Region>,
    neighbours: Lists,
    islands: Lists,
    island_cells: Vec<u32>,
}

impl Layer {
    pub(super) fn new(width: i32, height: i32, fits: impl Fn(Cell) -> bool) -> Self {
        let sectors = sector_of(Cell::new(width - 1, height - 1)).offset(1, 1);
        let mut layer = Self {
            sectors_across: sectors.x,
            labels: Vec::with_capacity((sectors.x * sectors.y) as usize),
            first_region: Vec::new(),
            regions: Vec::new(),
            neighbours: Lists::default(),
            islands: Lists::default(),
            island_cells: Vec::new(),
        };
        for sector in (0..sectors.y).flat_map(|y| (0..sectors.x).map(move |x| Cell::new(x, y))) {
            layer.add_sector(sector, |cell| cell.x < width && cell.y < height && fits(cell));
        }
        layer.link_regions();
        layer.find_islands();
        layer
    }

    fn add_sector(&mut self, sector: Cell, fits: impl Fn(Cell) -> bool) {
        const UNSEEN: u8 = u8::MAX;
        let mut labels: [u8; SECTOR_CELLS] =
            std::array::from_fn(|index| if fits(cell_in(sector, index)) { UNSEEN } else { 0 });
        self.first_region.push(self.regions.len() as u32);
        if labels == [UNSEEN; SECTOR_CELLS] {
            self.regions.push(Region { centre: cell_in(sector, 0x77), cells: SECTOR_CELLS as u32, island: u32::MAX });
            return self.labels.push([1; SECTOR_CELLS]);
        }
        let (mut label, mut members) = (0, Vec::new());
        for seed in 0..SECTOR_CELLS {
            if labels[seed] != UNSEEN {
                continue;
            }
            label += 1;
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
            self.regions.push(Region { centre, cells: visited as u32, island: u32::MAX });
        }
        self.labels.push(labels);
    }

    /// Links regions that share a side. Those that meet across a sector's corner are linked too, or the search would
    /// measure every diagonal as a staircase.
    fn link_regions(&mut self) {
        let mut pairs = Vec::new();
        for sector in (0..self.labels.len()).map(|index| self.sector_at(index as u16)) {
            let corner = cell_in(sector, 0);
            let left = (0..SECTOR_SIDE).map(|y| (corner.offset(0, y), corner.offset(-1, y))).filter(|_| sector.x > 0);
            let top = (0..SECTOR_SIDE).map(|x| (corner.offset(x, 0), corner.offset(x, -1))).filter(|_| sector.y > 0);
            for (a, b) in left.chain(top).filter_map(|(a, b)| self.region_of(a).zip(self.region_of(b))) {
                if pairs.last() != Some(&(b, a)) {
                    pairs.extend([(a, b), (b, a)]);
                }
            }
        }
        let sides = Lists::from_pairs(self.regions.len(), pairs);
        let sector = |region: u32| sector_of(self.regions[region as usize].centre);
        let mut linked = Vec::new();
        for region in 0..self.regions.len() as u32 {
            let beyond = sides.get(region).iter().flat_map(|side| sides.get(*side));
            let diagonal = beyond.filter(|other| sector(**other).distance_squared(sector(region)) == 2);
            linked.extend(sides.get(region).iter().chain(diagonal).copied());
            linked.sort_unstable();
            linked.dedup();
            self.neighbours.items.append(&mut linked);
            self.neighbours.end_list();
        }
    }

    fn find_islands(&mut self) {
        for seed in 0..self.regions.len() {
            if self.regions[seed].island != u32::MAX {
                continue;
            }
            let (island, mut visited, mut cells) = (self.island_cells.len() as u32, self.islands.items.len(), 0);
            self.regions[seed].island = island;
            self.islands.items.push(seed as u32);
            while let Some(&region) = self.islands.items.get(visited) {
                (visited, cells) = (visited + 1, cells + self.regions[region as usize].cells);
                for &next in self.neighbours.get(region) {
                    if std::mem::replace(&mut self.regions[next as usize].island, island) == u32::MAX {
                        self.islands.items.push(next);
                    }
                }
            }
            self.islands.end_list();
            self.island_cells.push(cells);
        }
    }

    /// The largest map has exactly 65,536 sectors.
    pub(super) fn sector_index(&self, sector: Cell) -> u16 {
        (sector.y * self.sectors_across + sector.x) as u16
    }

    pub(super) fn sector_at(&self, index: u16) -> Cell {
        Cell::new(i32::from(index) % self.sectors_across, i32::from(index) / self.sectors_across)
    }

    pub(super) fn labels(&self) -> &[[u8; SECTOR_CELLS]] {
        &self.labels
    }

    pub(super) fn regions(&self) -> &[Region] {
        &self.regions
    }

    pub(super) fn neighbours(&self, region: u32) -> &[u32] {
        self.neighbours.get(region)
    }

    /// `cell` must be on the map.
    pub fn region_of(&self, cell: Cell) -> Option<u32> {
        let sector = usize::from(self.sector_index(sector_of(cell)));
        let label = self.labels[sector][within_sector(cell)].checked_sub(1)?;
        Some(self.first_region[sector] + u32::from(label))
    }

    /// A unit can walk between two cells exactly if they have the same island. `cell` must be on the map.
    pub fn island_of(&self, cell: Cell) -> Option<u32> {
        self.region_of(cell).map(|region| self.regions[region as usize].island)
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
        self.nearest_in(self.islands.get(island).iter().copied(), target).unwrap_or(target)
    }

    /// The cell nearest to `target` on any island of at least `cells` cells.
    pub fn nearest_with_room(&self, cells: u32, target: Cell) -> Option<Cell> {
        let roomy = |region: &u32| self.island_cells(self.regions[*region as usize].island) >= cells;
        self.nearest_in((0..self.regions.len() as u32).filter(roomy), target)
    }

    fn nearest_in(&self, regions: impl Iterator<Item = u32> + Clone, target: Cell) -> Option<Cell> {
        let ranked = |cell: Cell| (cell.distance_squared(target), cell);
        let mut best = regions.clone().map(|region| ranked(self.regions[region as usize].centre)).min()?;
        for region in regions {
            let sector = sector_of(self.regions[region as usize].centre);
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
        self.regions.len()
    }
}
