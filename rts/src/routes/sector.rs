//! Sectors of 16 x 16 cells, and the regions of connected ground within each.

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

/// Numbers the sectors of a map, row by row. An index fits 16 bits, because the largest map has exactly 65,536.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SectorGrid {
    pub last: Cell,
}

impl SectorGrid {
    pub fn new(width: i32, height: i32) -> Self {
        Self { last: sector_of(Cell::new(width - 1, height - 1)) }
    }

    pub fn count(self) -> usize {
        usize::from(self.index(self.last)) + 1
    }

    #[inline]
    pub fn contains(self, sector: Cell) -> bool {
        sector.x as u32 <= self.last.x as u32 && sector.y as u32 <= self.last.y as u32
    }

    #[inline]
    pub fn index(self, sector: Cell) -> u16 {
        (sector.y * (self.last.x + 1) + sector.x) as u16
    }

    pub fn at(self, index: u16) -> Cell {
        Cell::new(i32::from(index) % (self.last.x + 1), i32::from(index) / (self.last.x + 1))
    }

    /// The sectors that hold the cells from `first` to `last`, ascending.
    pub fn between(self, first: Cell, last: Cell) -> impl Iterator<Item = u16> {
        let (low, high) = (sector_of(first), sector_of(last));
        let (columns, rows) = (low.x.max(0)..=high.x.min(self.last.x), low.y.max(0)..=high.y.min(self.last.y));
        rows.flat_map(move |y| columns.clone().map(move |x| self.index(Cell::new(x, y))))
    }

    pub fn under(self, square: Footprint) -> impl Iterator<Item = u16> {
        self.between(square.corner(), square.last())
    }

    /// The sectors under these squares when each has `margin` more rings, ascending and each once.
    pub fn around(self, squares: impl Iterator<Item = Footprint>, margin: u8) -> Vec<u16> {
        let mut sectors: Vec<u16> = squares.flat_map(|square| self.under(square.grown(margin))).collect();
        sectors.sort_unstable();
        sectors.dedup();
        sectors
    }
}

/// Names a region by a byte each for its sector's row, its sector's column and its number in that sector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RegionId(pub u32);

impl RegionId {
    #[inline]
    pub fn new(sector: Cell, number: u8) -> Self {
        Self((sector.y as u32) << 16 | (sector.x as u32) << 8 | u32::from(number))
    }

    #[inline]
    pub fn sector(self) -> Cell {
        Cell::new((self.0 >> 8 & 0xff) as i32, (self.0 >> 16 & 0xff) as i32)
    }

    #[inline]
    pub fn number(self) -> usize {
        (self.0 & 0xff) as usize
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Region {
    /// The region's cell nearest to its middle.
    pub centre: Cell,
    pub cells: u16,
    /// The corners of the rectangle around it, as indexes within the sector.
    pub bounds: [u8; 2],
    /// Its [district](super::islands).
    pub district: u16,
    /// Where its neighbours are in the sector's `links`.
    pub links: [u16; 2],
}

/// A neighbour of a region. It repeats the centre, which spares a search a cache miss for each.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Link {
    pub region: RegionId,
    centre: [i16; 2],
}

impl Link {
    pub fn new(region: RegionId, centre: Cell) -> Self {
        Self { region, centre: [centre.x as i16, centre.y as i16] }
    }

    #[inline]
    pub fn centre(self) -> Cell {
        Cell::new(self.centre[0].into(), self.centre[1].into())
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Sector {
    pub regions: Vec<Region>,
    pub links: Vec<Link>,
    /// A region of this sector, and one of the next that shares a side with it. Ascending.
    pub sides: Vec<(RegionId, RegionId)>,
    /// For each cell: 0 where the size class does not fit, else the number of its region plus one.
    pub labels: [u8; SECTOR_CELLS],
}

impl Sector {
    /// Finds the regions of the sector at `place`, and leaves their links and districts to the layer.
    pub fn new(place: Cell, fits: impl Fn(Cell) -> bool) -> Self {
        const UNSEEN: u8 = u8::MAX;
        let region = |centre: Cell, cells: usize, bounds| Region {
            centre,
            cells: cells as u16,
            bounds,
            district: 0,
            links: [0; 2],
        };
        let mut labels = std::array::from_fn(|index| if fits(cell_in(place, index)) { UNSEEN } else { 0 });
        let mut regions = Vec::with_capacity(1);
        if labels == [UNSEEN; SECTOR_CELLS] {
            regions.push(region(cell_in(place, 0x77), SECTOR_CELLS, [0, 0xff]));
            labels.fill(1);
        }
        let mut members = Vec::new();
        while let Some(seed) = labels.iter().position(|label| *label == UNSEEN) {
            let label = regions.len() as u8 + 1;
            labels[seed] = label;
            members.clear();
            members.reserve(SECTOR_CELLS);
            members.push(cell_in(place, seed));
            let (mut visited, mut sum, mut low, mut high) = (0, Cell::default(), members[0], members[0]);
            while let Some(&cell) = members.get(visited) {
                (visited, sum, low, high) = (visited + 1, sum.offset(cell.x, cell.y), low.least(cell), high.most(cell));
                for next in cell.sides() {
                    if sector_of(next) == place && labels[within_sector(next)] == UNSEEN {
                        labels[within_sector(next)] = label;
                        members.push(next);
                    }
                }
            }
            let middle = Cell::new(sum.x / visited as i32, sum.y / visited as i32);
            let centre = members.iter().copied().min_by_key(|cell| cell.distance_squared(middle)).unwrap_or(middle);
            regions.push(region(centre, visited, [low, high].map(|corner| within_sector(corner) as u8)));
        }
        Self { regions, links: Vec::new(), sides: Vec::new(), labels }
    }

    /// The regions that share a side with one of this sector's.
    pub fn sides_of(&self, region: RegionId) -> impl Iterator<Item = RegionId> {
        let first = self.sides.partition_point(|(own, _)| *own < region);
        self.sides[first..].iter().take_while(move |(own, _)| *own == region).map(|(_, other)| *other)
    }
}
