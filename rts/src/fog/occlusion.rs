//! What high ground and sight blockers hide from a unit on the ground.
//!
//! A cell is in sight if it is no higher than the viewer, and the next cell towards the viewer is in sight and lets sight
//! through. So a blocker is seen, and what is behind it is not. A viewer's own cell never blocks.

use std::sync::Arc;

use hashbrown::HashMap;

use super::visibility::block_of;
use crate::map::{Cell, Map};

/// The most words that one team's cache holds, which is 16 MiB. It is emptied when it is full.
const MAX_CACHED_WORDS: usize = 1 << 21;

/// There is none for a level map without blockers.
pub(super) struct Occlusion {
    map: Arc<Map>,
    blocks_across: i32,
    /// For each block of the fog, the height from which nothing in it hides anything. With a blocker that is `u8::MAX`.
    clear_from: Vec<u8>,
}

/// The sight from each cell and with each disc that has been asked for. A clone starts empty, since it is only a cache.
#[derive(Default)]
pub(super) struct SightCache {
    starts: HashMap<(u32, u16), u32>,
    words: Vec<u64>,
    /// Scratch space: for each cell of a disc's square, whether sight goes on from it.
    passes: Vec<bool>,
}

impl Clone for SightCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A disc of sight, and the square of blocks that holds it.
#[derive(Clone, Copy)]
pub(super) struct Disc {
    pub centre: Cell,
    pub squared_radius: u16,
    /// The radius in whole cells.
    pub reach: i32,
    pub span: usize,
}

impl Disc {
    fn first_block(self) -> Cell {
        block_of(self.centre.offset(-self.reach, -self.reach))
    }
}

impl Occlusion {
    pub fn new(map: Arc<Map>) -> Self {
        let last = block_of(Cell::new(map.width() as i32 - 1, map.height() as i32 - 1));
        let mut clear_from = vec![0; ((last.x + 1) * (last.y + 1)) as usize];
        for cell in (0..map.height() as i32).flat_map(|y| (0..map.width() as i32).map(move |x| Cell::new(x, y))) {
            let ((height, blocks_sight), block) = (map.occlusion_at(cell), block_of(cell));
            let entry = &mut clear_from[(block.y * (last.x + 1) + block.x) as usize];
            *entry = if blocks_sight { u8::MAX } else { height.max(*entry) };
        }
        Self { map, blocks_across: last.x + 1, clear_from }
    }

    /// The blocks of the disc's square, row by row, or `None` if nothing near hides anything.
    #[inline]
    pub fn sight<'a>(&self, cache: &'a mut SightCache, disc: Disc) -> Option<&'a [u64]> {
        if self.is_clear(disc) {
            return None;
        }
        let (key, count) = ((disc.centre.packed(), disc.squared_radius), disc.span * disc.span);
        let start = cache.starts.get(&key).copied().unwrap_or_else(|| {
            if cache.words.len() + count > MAX_CACHED_WORDS {
                cache.starts.clear();
                cache.words.clear();
            }
            let start = cache.words.len();
            cache.words.resize(start + count, 0);
            self.trace(disc, &mut cache.passes, &mut cache.words[start..]);
            cache.starts.insert(key, start as u32);
            start as u32
        });
        Some(&cache.words[start as usize..][..count])
    }

    #[inline]
    fn is_clear(&self, disc: Disc) -> bool {
        let (height, _) = self.map.occlusion_at(disc.centre);
        let first = disc.first_block().most(Cell::default());
        let last = block_of(disc.centre.offset(disc.reach, disc.reach));
        let columns = first.x as usize..=last.x.min(self.blocks_across - 1) as usize;
        let rows = self.clear_from.chunks_exact(self.blocks_across as usize).skip(first.y as usize);
        rows.take((last.y - first.y + 1) as usize).all(|row| row[columns.clone()].iter().all(|it| *it <= height))
    }

    /// Goes outwards a ring at a time, so that each cell comes after the next one towards the viewer.
    #[inline(never)]
    fn trace(&self, disc: Disc, passes: &mut Vec<bool>, words: &mut [u64]) {
        let (reach, (own_height, _), origin) = (disc.reach, self.map.occlusion_at(disc.centre), disc.first_block());
        let side = 2 * reach + 1;
        let index_of = |x: i32, y: i32| ((y + reach) * side + x + reach) as usize;
        let mut show = |cell: Cell| {
            let block = block_of(cell).offset(-origin.x, -origin.y);
            words[block.y as usize * disc.span + block.x as usize] |= 1 << ((cell.y & 7) << 3 | cell.x & 7);
        };
        passes.clear();
        passes.resize((side * side) as usize, false);
        passes[index_of(0, 0)] = true;
        show(disc.centre);
        for ring in 1..=reach {
            for along in (0..=ring).take_while(|along| ring * ring + along * along <= disc.squared_radius.into()) {
                let before = (2 * along * (ring - 1) + ring) / (2 * ring);
                for (sign_x, sign_y) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
                    for ([x, y], [from_x, from_y]) in
                        [([ring, along], [ring - 1, before]), ([along, ring], [before, ring - 1])]
                    {
                        if passes[index_of(from_x * sign_x, from_y * sign_y)] {
                            let cell = disc.centre.offset(x * sign_x, y * sign_y);
                            let (height, blocks_sight) = self.map.occlusion_at(cell);
                            passes[index_of(x * sign_x, y * sign_y)] = height <= own_height && !blocks_sight;
                            if height <= own_height {
                                show(cell);
                            }
                        }
                    }
                }
            }
        }
    }
}
