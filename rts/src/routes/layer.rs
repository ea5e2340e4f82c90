//! The map as one size class sees it: its sectors, the links between their regions, and its islands.

use std::sync::Arc;

use super::{
    islands::{Island, Islands},
    sector::{Link, Region, RegionId, SECTOR_SIDE, Sector, SectorGrid, cell_in, sector_of, within_sector},
    speeds::Speeds,
};
use crate::map::{Cell, Footprint};

/// The sectors along a side of a block.
pub(super) const BLOCK_SIDE: i32 = 16;

/// Up to 16 x 16 sectors. Copies of a layer share a block, and then each of its sectors, until one of them changes it.
#[derive(Clone, PartialEq)]
pub(super) struct Block {
    /// Its first sector, and how many it has in a row.
    pub origin: Cell,
    pub across: i32,
    pub sectors: Vec<Arc<Sector>>,
    /// What each [district](super::islands) would be as an island of its own.
    pub districts: Vec<Island>,
}

impl Block {
    #[inline]
    pub fn index_of(&self, sector: Cell) -> usize {
        (sector.y % BLOCK_SIDE * self.across + sector.x % BLOCK_SIDE) as usize
    }

    pub fn place_of(&self, index: usize) -> Cell {
        self.origin.offset(index as i32 % self.across, index as i32 / self.across)
    }
}

/// The regions and islands of one size class. A region is the connected ground within one sector, and an island is all
/// the regions that a unit can walk between. A change costs about what it covers, however large the map is.
#[derive(Clone, PartialEq)]
pub(crate) struct Layer {
    size: Cell,
    grid: SectorGrid,
    pub(super) blocks: Vec<Arc<Block>>,
    pub(super) islands: Islands,
    pub(super) speeds: Option<Arc<Speeds>>,
}

impl Layer {
    pub fn new(width: i32, height: i32, fits: impl Fn(Cell) -> bool) -> Self {
        let grid = SectorGrid::new(width, height);
        let fits = |cell: Cell| cell.x < width && cell.y < height && fits(cell);
        let mut blocks = Vec::new();
        for y in (0..=grid.last.y).step_by(BLOCK_SIDE as usize) {
            for x in (0..=grid.last.x).step_by(BLOCK_SIDE as usize) {
                let [across, down] = [grid.last.x - x, grid.last.y - y].map(|rest| (rest + 1).min(BLOCK_SIDE));
                let mut block = Block { origin: Cell::new(x, y), across, sectors: Vec::new(), districts: Vec::new() };
                block.sectors =
                    (0..(across * down) as usize).map(|it| Sector::new(block.place_of(it), fits).into()).collect();
                blocks.push(Arc::new(block));
            }
        }
        let mut layer =
            Self { size: Cell::new(width, height), grid, blocks, islands: Islands::default(), speeds: None };
        let all: Vec<u16> = (0..grid.count()).map(|index| index as u16).collect();
        layer.connect(&all, &all);
        layer
    }

    pub(super) fn with_speeds(self, speeds: Option<Arc<Speeds>>) -> Self {
        Self { speeds, ..self }
    }

    /// Follows a change of the ground within these squares.
    pub fn update(&mut self, changed: impl Iterator<Item = Footprint> + Clone, fits: impl Fn(Cell) -> bool) {
        let [relabelled, relinked] = [0, SECTOR_SIDE as u8].map(|margin| self.grid.around(changed.clone(), margin));
        let (size, grid) = (self.size, self.grid);
        for place in relabelled.iter().map(|index| grid.at(*index)) {
            *self.sector_mut(place) = Sector::new(place, |cell| cell.x < size.x && cell.y < size.y && fits(cell));
        }
        self.connect(&relabelled, &relinked);
    }

    /// A copy in which these [packed](Cell::packed) cells are walls too. They must be ascending.
    pub fn without(&self, cells: &[u32]) -> Self {
        let mut layer = self.clone();
        let squares = cells.iter().map(|cell| Footprint::around(Cell::unpacked(*cell).centre(), 1));
        layer.update(squares, |cell| self.region_at(cell).is_some() && cells.binary_search(&cell.packed()).is_err());
        layer
    }

    fn connect(&mut self, relabelled: &[u16], relinked: &[u16]) {
        let grid = self.grid;
        for place in relinked.iter().map(|index| grid.at(*index)) {
            self.sector_mut(place).sides = self.find_sides(place);
        }
        for place in relinked.iter().map(|index| grid.at(*index)) {
            self.find_links(place);
        }
        let mut changed: Vec<usize> = relabelled.iter().map(|index| self.block_of(grid.at(*index))).collect();
        changed.sort_unstable();
        changed.dedup();
        self.find_islands(&changed);
    }

    fn find_sides(&self, place: Cell) -> Vec<(RegionId, RegionId)> {
        let (own, mut sides) = (&self.sector(place).labels, Vec::new());
        // For the left, right, top and bottom: the first cell here and beyond, and the step to the next.
        let edges = [(0x00, 0x0f, 16), (0x0f, 0x00, 16), (0x00, 0xf0, 1), (0xf0, 0x00, 1)];
        for (next, (inside, outside, step)) in place.sides().into_iter().zip(edges) {
            let Some(other) = self.grid.contains(next).then(|| &self.sector(next).labels) else { continue };
            for along in (0..SECTOR_SIDE as usize).map(|along| along * step) {
                let numbers = own[inside + along].checked_sub(1).zip(other[outside + along].checked_sub(1));
                let pair = numbers.map(|(own, other)| (RegionId::new(place, own), RegionId::new(next, other)));
                sides.extend(pair.filter(|pair| sides.last() != Some(pair)));
            }
        }
        sides.sort_unstable();
        sides.dedup();
        sides
    }

    /// Links each region to those that share a side with it. Those that meet it across a sector's corner are linked too,
    /// or the search would measure every diagonal as a staircase.
    fn find_links(&mut self, place: Cell) {
        let sides_of = |region: RegionId| self.sector(region.sector()).sides_of(region);
        let (mut links, mut ends, mut near) = (Vec::with_capacity(8), Vec::new(), Vec::with_capacity(12));
        for region in (0..self.sector(place).regions.len() as u8).map(|number| RegionId::new(place, number)) {
            let beyond = sides_of(region).flat_map(sides_of).filter(|it| it.sector().distance_squared(place) == 2);
            near.extend(sides_of(region).chain(beyond));
            near.sort_unstable();
            near.dedup();
            links.extend(near.drain(..).filter_map(|next| Some(Link::new(next, self.region(next)?.centre))));
            ends.push(links.len() as u16);
        }
        let (sector, mut start) = (self.sector_mut(place), 0);
        sector.links = links;
        for (region, end) in sector.regions.iter_mut().zip(ends) {
            region.links = [std::mem::replace(&mut start, end), end];
        }
    }

    #[inline]
    pub fn grid(&self) -> SectorGrid {
        self.grid
    }

    #[inline]
    pub(super) fn block_of(&self, sector: Cell) -> usize {
        (sector.y / BLOCK_SIDE * (self.grid.last.x / BLOCK_SIDE + 1) + sector.x / BLOCK_SIDE) as usize
    }

    /// The sector must be on the map.
    #[inline]
    pub fn sector(&self, place: Cell) -> &Sector {
        let block = &self.blocks[self.block_of(place)];
        &block.sectors[block.index_of(place)]
    }

    fn sector_mut(&mut self, place: Cell) -> &mut Sector {
        let index = self.block_of(place);
        let block = Arc::make_mut(&mut self.blocks[index]);
        let index = block.index_of(place);
        Arc::make_mut(&mut block.sectors[index])
    }

    /// There is none for an id from before a change, if its sector now has fewer regions.
    #[inline]
    pub fn region(&self, id: RegionId) -> Option<&Region> {
        self.grid.contains(id.sector()).then(|| self.sector(id.sector()).regions.get(id.number()))?
    }

    /// A region's centre and its neighbours.
    #[inline]
    pub fn links(&self, id: RegionId) -> (Cell, &[Link]) {
        let Some(Region { centre, links: [start, end], .. }) = self.region(id) else {
            return (cell_in(id.sector(), 0), &[]);
        };
        (*centre, &self.sector(id.sector()).links[usize::from(*start)..usize::from(*end)])
    }

    /// The region that holds any cell, if the size class fits there.
    #[inline]
    pub fn region_at(&self, cell: Cell) -> Option<RegionId> {
        let place = Some(sector_of(cell)).filter(|place| self.grid.contains(*place))?;
        Some(RegionId::new(place, self.sector(place).labels[within_sector(cell)].checked_sub(1)?))
    }

    pub fn region_count(&self) -> usize {
        self.blocks.iter().flat_map(|block| &block.sectors).map(|sector| sector.regions.len()).sum()
    }
}
