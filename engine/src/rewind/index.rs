//! Finds the slots near a ray. Each tile of the ground has a linked list, so a turn costs only what changes its tile.
//!
//! It is not state. It is built again after a restore, with its lists in another order, and no answer depends on that.

use super::{
    Ray,
    hitbox::{Row, Rows},
};

const END: u32 = u32::MAX;

#[derive(Debug, Default, educe::Educe)]
#[educe(Clone)]
pub(super) struct Index {
    /// A tile is `1 << shift` bits wide.
    shift: u32,
    /// The first slot of each bucket. Tiles share a power of two of them, and one more holds what is larger than a
    /// tile.
    heads: Vec<u32>,
    /// For each slot, the one before it and the one after.
    links: Vec<[u32; 2]>,
    /// Nothing in a tile's bucket has a larger extent.
    largest: i64,
}

impl PartialEq for Index {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Index {}

impl Index {
    pub fn new(shift: u32, rows: &Rows) -> Self {
        let mut index = Self::default();
        index.rebuild(shift, rows);
        index
    }

    /// Indexes all rows anew, and leaves room for some more slots.
    pub fn rebuild(&mut self, shift: u32, rows: &Rows) {
        let room = rows.len() + rows.len() / 8;
        (self.shift, self.largest) = (shift, 0);
        self.heads.clear();
        self.heads.resize(room.next_power_of_two() + 1, END);
        self.links.resize(room, [END; 2]);
        for slot in 0..rows.len() {
            self.replace(slot, Row::EMPTY, rows.row(slot));
        }
    }

    #[inline]
    pub fn room(&self) -> usize {
        self.links.len()
    }

    #[inline]
    fn oversize_bucket(&self) -> usize {
        self.heads.len() - 1
    }

    #[inline]
    fn tile_bucket(&self, (column, row): (i32, i32)) -> usize {
        let mixed = (row as u32).wrapping_mul(0x9e37_79b1) >> 8;
        mixed.wrapping_add(column as u32) as usize & (self.oversize_bucket() - 1)
    }

    fn bucket_of(&self, row: Row) -> Option<usize> {
        let is_oversize = row.extent() > 1 << self.shift;
        let tile = (row.x.to_bits() >> self.shift, row.y.to_bits() >> self.shift);
        (!row.is_empty()).then(|| if is_oversize { self.oversize_bucket() } else { self.tile_bucket(tile) })
    }

    pub fn replace(&mut self, slot: usize, old: Row, new: Row) {
        if let Some(bucket) = self.bucket_of(old) {
            let [before, after] = self.links[slot];
            *self.links.get_mut(before as usize).map_or(&mut self.heads[bucket], |link| &mut link[1]) = after;
            if let Some(link) = self.links.get_mut(after as usize) {
                link[0] = before;
            }
        }
        if let Some(bucket) = self.bucket_of(new) {
            let after = std::mem::replace(&mut self.heads[bucket], slot as u32);
            self.links[slot] = [END, after];
            if let Some(link) = self.links.get_mut(after as usize) {
                link[0] = slot as u32;
            }
            if bucket != self.oversize_bucket() {
                self.largest = self.largest.max(new.extent());
            }
        }
    }

    /// Visits every slot whose row may reach within `margin` bits of the ray along both axes. One may come twice.
    pub fn visit_near(&self, ray: &Ray, margin: i64, mut visit: impl FnMut(usize)) {
        let mut visit_bucket = |bucket: usize| {
            let mut slot = self.heads[bucket];
            while slot != END {
                visit(slot as usize);
                slot = self.links[slot as usize][1];
            }
        };
        let margin = margin + self.largest;
        if margin >= 1 << 32 || ray.tile_count(self.shift, margin) >= self.oversize_bucket() as i64 {
            for bucket in 0..self.oversize_bucket() {
                visit_bucket(bucket);
            }
        } else {
            for tile in ray.tiles(self.shift, margin) {
                visit_bucket(self.tile_bucket(tile));
            }
        }
        visit_bucket(self.oversize_bucket());
    }
}
