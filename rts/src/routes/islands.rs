//! Which regions a unit can walk between.
//!
//! A *district* is the connected ground within one block. A change finds the districts of its own block anew, and then
//! joins all districts into islands, which is cheap because they are few.

use std::sync::Arc;

use super::{
    layer::{BLOCK_SIDE, Block, Layer},
    sector::RegionId,
};
use crate::map::{Cell, Footprint, SizeClass};

const NO_DISTRICT: u16 = u16::MAX;

/// All the ground that a unit can walk to from some cell. Islands are ordered by their first region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Island {
    first_region: RegionId,
    pub cells: u32,
}

/// A district of one block that touches one of the block to its right or below.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing {
    district: u16,
    other_block: u16,
    other_district: u16,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Islands {
    crossings: Vec<Vec<Crossing>>,
    /// How many districts the blocks before each one have.
    first_district: Vec<u32>,
    by_district: Vec<Island>,
}

impl Block {
    fn holds(&self, sector: Cell) -> bool {
        [sector.x - self.origin.x, sector.y - self.origin.y].iter().all(|offset| (0..BLOCK_SIDE).contains(offset))
    }

    fn find_districts(&mut self) {
        // Each sector's regions follow those of the sectors before it.
        let (mut firsts, mut found) = (Vec::with_capacity(self.sectors.len()), Vec::new());
        for sector in &self.sectors {
            firsts.push(found.len());
            found.extend(sector.regions.iter().map(|_| NO_DISTRICT));
        }
        self.districts.clear();
        let mut stack = Vec::new();
        for index in 0..self.sectors.len() {
            for number in 0..self.sectors[index].regions.len() {
                if found[firsts[index] + number] != NO_DISTRICT {
                    continue;
                }
                let (district, mut cells) = (self.districts.len() as u16, 0);
                let first_region = RegionId::new(self.place_of(index), number as u8);
                stack.push(first_region);
                while let Some(id) = stack.pop() {
                    let index = self.index_of(id.sector());
                    let (sector, entry) = (&self.sectors[index], &mut found[firsts[index] + id.number()]);
                    if *entry == NO_DISTRICT {
                        (*entry, cells) = (district, cells + u32::from(sector.regions[id.number()].cells));
                        stack.extend(sector.sides_of(id).filter(|next| self.holds(next.sector())));
                    }
                }
                self.districts.push(Island { first_region, cells });
            }
        }
        for (sector, first) in self.sectors.iter_mut().zip(firsts) {
            // A sector that stays as it is stays shared.
            if sector.regions.iter().zip(&found[first..]).any(|(region, district)| region.district != *district) {
                for (region, district) in Arc::make_mut(sector).regions.iter_mut().zip(&found[first..]) {
                    region.district = *district;
                }
            }
        }
    }
}

/// The set that an element of a union-find forest is in.
fn root_of(parents: &mut [u32], mut element: u32) -> u32 {
    while parents[element as usize] != element {
        parents[element as usize] = parents[parents[element as usize] as usize];
        element = parents[element as usize];
    }
    element
}

impl Layer {
    /// Follows a change of the regions in these blocks.
    pub(super) fn find_islands(&mut self, changed: &[usize]) {
        for index in changed {
            Arc::make_mut(&mut self.blocks[*index]).find_districts();
        }
        self.islands.crossings.resize(self.blocks.len(), Vec::new());
        for origin in Vec::from_iter(changed.iter().map(|index| self.blocks[*index].origin)) {
            for origin in [origin, origin.offset(-BLOCK_SIDE, 0), origin.offset(0, -BLOCK_SIDE)] {
                if self.grid().contains(origin) {
                    let index = self.block_of(origin);
                    self.islands.crossings[index] = self.find_crossings(index);
                }
            }
        }
        self.join_districts();
    }

    fn find_crossings(&self, index: usize) -> Vec<Crossing> {
        let (block, mut crossings) = (&self.blocks[index], Vec::new());
        let edges = (0..BLOCK_SIDE).flat_map(|along| [(BLOCK_SIDE - 1, along), (along, BLOCK_SIDE - 1)]);
        for place in edges.map(|(x, y)| block.origin.offset(x, y)).filter(|place| self.grid().contains(*place)) {
            let sector = self.sector(place);
            for (own, other) in &sector.sides {
                let other_block = self.block_of(other.sector());
                if let Some(region) = self.region(*other).filter(|_| other_block > index) {
                    let district = sector.regions[own.number()].district;
                    crossings.push(Crossing {
                        district,
                        other_block: other_block as u16,
                        other_district: region.district,
                    });
                }
            }
        }
        crossings.sort_unstable();
        crossings.dedup();
        crossings
    }

    fn join_districts(&mut self) {
        let Islands { crossings, first_district, by_district } = &mut self.islands;
        first_district.clear();
        by_district.clear();
        for block in &self.blocks {
            first_district.push(by_district.len() as u32);
            by_district.extend(&block.districts);
        }
        let mut parents: Vec<u32> = (0..by_district.len() as u32).collect();
        for (first, crossings) in first_district.iter().zip(&*crossings) {
            for crossing in crossings {
                let other = first_district[usize::from(crossing.other_block)] + u32::from(crossing.other_district);
                let [a, b] = [first + u32::from(crossing.district), other].map(|it| root_of(&mut parents, it) as usize);
                let (kept, merged) = (a.min(b), a.max(b));
                if kept != merged {
                    parents[merged] = kept as u32;
                    let (Island { first_region, cells }, sum) = (by_district[merged], &mut by_district[kept]);
                    *sum = Island { first_region: sum.first_region.min(first_region), cells: sum.cells + cells };
                }
            }
        }
        for district in 0..parents.len() {
            by_district[district] = by_district[root_of(&mut parents, district as u32) as usize];
        }
    }

    /// The islands of a block's districts.
    #[inline]
    pub(super) fn islands_in(&self, block: usize) -> &[Island] {
        let first = self.islands.first_district[block] as usize;
        &self.islands.by_district[first..first + self.blocks[block].districts.len()]
    }

    /// A unit can walk between two cells exactly if they have the same island.
    #[inline]
    pub fn island_of(&self, cell: Cell) -> Option<Island> {
        let id = self.region_at(cell)?;
        Some(self.islands_in(self.block_of(id.sector()))[usize::from(self.region(id)?.district)])
    }

    /// Whether a unit on this island can walk up to a side of a square. `class` must be the layer's.
    pub fn borders(&self, island: Island, square: Footprint, class: SizeClass) -> bool {
        square.grown(class.rings()).adjacent_cells().any(|cell| self.island_of(cell) == Some(island))
    }

    pub fn largest_island(&self) -> Option<Island> {
        self.islands.by_district.iter().copied().max_by_key(|island| (island.cells, *island))
    }
}
