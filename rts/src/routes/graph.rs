//! The links between a layer's regions, in flat lists that the corridor search reads with few cache misses.

use crate::map::Cell;

/// The regions and their neighbours. A region is named by its rank, which is its index among all regions of the layer.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Graph {
    /// Each region's centre, and where its neighbours are in `links`.
    regions: Vec<([i16; 2], [u32; 2])>,
    links: Vec<u32>,
}

impl Graph {
    /// Adds the region of the next rank.
    pub fn push(&mut self, centre: Cell, neighbours: impl Iterator<Item = u32>) {
        let start = self.links.len() as u32;
        self.links.extend(neighbours);
        self.regions.push(([centre.x as i16, centre.y as i16], [start, self.links.len() as u32]));
    }

    #[inline]
    pub fn centre(&self, rank: u32) -> Cell {
        let [x, y] = self.regions[rank as usize].0;
        Cell::new(x.into(), y.into())
    }

    #[inline]
    pub fn neighbours(&self, rank: u32) -> &[u32] {
        let [start, end] = self.regions[rank as usize].1;
        &self.links[start as usize..end as usize]
    }
}
