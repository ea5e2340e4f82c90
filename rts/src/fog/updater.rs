//! Works out what each team sees. A unit's disc of sight is a ready-made stamp of a few words.

#![expect(clippy::disallowed_types, reason = "a `OnceLock` here holds a cache, which any thread fills alike")]

use std::sync::{Arc, OnceLock};

use phalanx_engine::{
    Workers,
    math::{Fx, Vec2},
};

use super::{
    occlusion::{Disc, Occlusion, SightCache},
    visibility::{BLOCK_BITS, Fog, block_at, block_of, key, row_bits},
};
use crate::{
    map::{Cell, Map},
    rules::{Rules, fog_disc},
};

/// The blocks around the map that the widest stamp can reach.
const BORDER: i32 = 7;
/// Fewer units than this are not worth waking a thread for.
const UNITS_PER_THREAD: usize = 8192;

/// Something that lifts the fog.
#[derive(Clone, Copy)]
pub(crate) struct Eye {
    pub team: u8,
    /// See [`fog_disc`].
    pub fog_disc: u16,
    /// Whether it sees over high ground and blockers.
    pub is_aloft: bool,
    pub at: Vec2,
}

/// Computes the visible cells of every team. It is scratch space: its bitmaps are blank between updates.
#[derive(Clone)]
pub(crate) struct FogUpdater {
    last_block: Cell,
    stride: usize,
    occlusion: Option<Arc<Occlusion>>,
    /// The disc of sight for each squared radius, made when it is first needed.
    stamps: Arc<[OnceLock<Stamp>]>,
    /// One bitmap for each team.
    bitmaps: Vec<TeamBitmap>,
}

/// One disc of sight, as bits that are ORed into a team's bitmap.
struct Stamp {
    /// The disc's radius in whole cells.
    reach: i32,
    /// How many blocks wide the stamp is.
    span: usize,
    /// The blocks, for each of the 64 places in the first that the disc's corner can have.
    words: Vec<u64>,
}

/// The cells that one team's units see, over the whole map and a border.
#[derive(Clone, Default)]
struct TeamBitmap {
    blocks: Vec<u64>,
    /// For each block, the span of the widest stamp that began there, and the blocks for which that is not 0.
    spans: Vec<u8>,
    corners: Vec<u32>,
    /// The key and the cells of each block that is seen for the first time.
    new_blocks: Vec<(u32, u64)>,
    sights: SightCache,
}

impl Stamp {
    fn new(fog_disc: u16) -> Self {
        let (reach, limit) = (i32::from(fog_disc.isqrt()), i32::from(fog_disc));
        let span = (2 * reach as usize + 8).div_ceil(8);
        let mut words = vec![0; 64 * span * span];
        for down in -reach..=reach {
            let across = (limit - down * down).isqrt();
            for (place, blocks) in (0..).zip(words.chunks_exact_mut(span * span)) {
                let (x, y) = (place % 8 + reach, (place / 8 + reach + down) as usize);
                for (left, block) in (0..).step_by(8).zip(&mut blocks[y / 8 * span..][..span]) {
                    *block |= row_bits(x - across - left, x + across - left) << (8 * (y % 8));
                }
            }
        }
        Self { reach, span, words }
    }
}

impl FogUpdater {
    pub fn new(map: Arc<Map>, rules: &Rules, teams: usize) -> Self {
        let last_block = block_of(Cell::new(map.width() as i32 - 1, map.height() as i32 - 1));
        let stride = (last_block.x + 1 + 2 * BORDER) as usize;
        let count = if rules.fog { stride * (last_block.y + 1 + 2 * BORDER) as usize } else { 0 };
        let bitmap = |_| TeamBitmap { blocks: vec![0; count], spans: vec![0; count], ..TeamBitmap::default() };
        let may_grow = rules.has_modifiers() || rules.has_casters() || !rules.logic.is_empty();
        let reaches =
            rules.types.iter().map(|unit| unit.radius() + if may_grow { Fx::from_int(32) } else { unit.sight });
        let stamps = (0..=reaches.map(fog_disc).max().unwrap_or(0)).map(|_| OnceLock::new()).collect();
        let occlusion = (rules.fog && map.has_occlusion()).then(|| Arc::new(Occlusion::new(map)));
        Self { last_block, stride, occlusion, stamps, bitmaps: (0..teams).map(bitmap).collect() }
    }

    /// Whether a team can fail to see what is within the sight of one of its units.
    pub fn has_occlusion(&self) -> bool {
        self.occlusion.is_some()
    }

    /// Makes what each team's units see its visible cells, and what is `revealed` to it.
    pub fn refresh<T: AsMut<Fog> + Send>(
        &mut self,
        units: impl ExactSizeIterator<Item = Eye> + Clone + Sync,
        revealed: impl Iterator<Item = Eye> + Clone + Sync,
        teams: &mut [T],
        workers: &Workers,
    ) {
        let each = teams.len().div_ceil(workers.threads().min(units.len() / UNITS_PER_THREAD).max(1));
        let jobs = self.bitmaps.chunks_mut(each).zip(teams.chunks_mut(each)).enumerate();
        workers.for_each(jobs, |(job, (bitmaps, teams))| {
            let stamp_of = |eye: Eye| self.stamps[usize::from(eye.fog_disc)].get_or_init(|| Stamp::new(eye.fog_disc));
            let index_of = |eye: Eye| usize::from(eye.team).wrapping_sub(job * each);
            // Level ground gets a loop of its own, which is twice as fast.
            match self.occlusion.as_deref() {
                None => {
                    for eye in units.clone() {
                        if let Some(bitmap) = bitmaps.get_mut(index_of(eye)) {
                            bitmap.add_sight(stamp_of(eye), self.stride, eye, None);
                        }
                    }
                }
                Some(occlusion) => {
                    for eye in units.clone() {
                        if let Some(bitmap) = bitmaps.get_mut(index_of(eye)) {
                            bitmap.add_sight(stamp_of(eye), self.stride, eye, (!eye.is_aloft).then_some(occlusion));
                        }
                    }
                }
            }
            for eye in revealed.clone() {
                if let Some(bitmap) = bitmaps.get_mut(index_of(eye)) {
                    bitmap.add_sight(stamp_of(eye), self.stride, eye, None);
                }
            }
            for (bitmap, team) in bitmaps.iter_mut().zip(teams) {
                bitmap.flush_into(self.stride, self.last_block, team.as_mut());
            }
        });
    }
}

#[inline]
fn index_of(stride: usize, block: Cell) -> usize {
    (block.y + BORDER) as usize * stride + (block.x + BORDER) as usize
}

impl TeamBitmap {
    /// Adds what one unit sees.
    #[inline(always)]
    fn add_sight(&mut self, stamp: &Stamp, stride: usize, eye: Eye, occlusion: Option<&Occlusion>) {
        let span = stamp.span;
        let corner = Cell::of(eye.at).offset(-stamp.reach, -stamp.reach);
        let first = index_of(stride, block_of(corner));
        if usize::from(self.spans[first]) < span && std::mem::replace(&mut self.spans[first], span as u8) == 0 {
            self.corners.push(first as u32);
        }
        let place = ((corner.y & 7) << BLOCK_BITS | corner.x & 7) as usize;
        let disc = Disc { centre: Cell::of(eye.at), squared_radius: eye.fog_disc, reach: stamp.reach, span };
        let occluded = occlusion.and_then(|occlusion| occlusion.sight(&mut self.sights, disc));
        let (blocks, words) = (&mut self.blocks[first..], occluded.unwrap_or(&stamp.words[place * span * span..]));
        let mut apply_stamp = |span: usize| {
            for row in 0..span {
                let pairs = blocks[row * stride..][..span].iter_mut().zip(&words[row * span..][..span]);
                for (block, word) in pairs {
                    *block |= word;
                }
            }
        };
        // The usual sizes get loops of a known length.
        match span {
            3 => apply_stamp(3),
            4 => apply_stamp(4),
            _ => apply_stamp(span),
        }
    }

    /// Makes what a team's units have looked at its visible cells, and clears the bitmap.
    fn flush_into(&mut self, stride: usize, last_block: Cell, fog: &mut Fog) {
        for ((key, visible), explored) in fog.blocks.iter().zip(fog.visible.iter_mut()).zip(fog.explored.iter_mut()) {
            *visible = std::mem::take(&mut self.blocks[index_of(stride, block_at(*key))]);
            *explored |= *visible;
        }
        self.new_blocks.clear();
        for first in self.corners.drain(..).map(|first| first as usize) {
            let span = usize::from(std::mem::take(&mut self.spans[first]));
            for index in (0..span).flat_map(|row| first + row * stride..first + row * stride + span) {
                let bits = std::mem::take(&mut self.blocks[index]);
                if bits != 0 {
                    let block = Cell::new((index % stride) as i32 - BORDER, (index / stride) as i32 - BORDER);
                    if (0..=last_block.x).contains(&block.x) && (0..=last_block.y).contains(&block.y) {
                        self.new_blocks.push((key(block), bits));
                    }
                }
            }
        }
        self.new_blocks.sort_unstable();
        fog.add_blocks(&self.new_blocks);
    }
}

impl Fog {
    /// Inserts newly seen blocks, which must be ascending. It merges from the back, so that each old block moves once.
    fn add_blocks(&mut self, new_blocks: &[(u32, u64)]) {
        let mut old = self.blocks.len();
        self.blocks.resize(old + new_blocks.len(), 0);
        self.visible.resize(old + new_blocks.len(), 0);
        self.explored.resize(old + new_blocks.len(), 0);
        for (before, &(key, bits)) in new_blocks.iter().enumerate().rev() {
            let later = self.blocks[..old].partition_point(|other| *other < key);
            let at = later + before;
            self.blocks.copy_within(later..old, at + 1);
            self.visible.copy_within(later..old, at + 1);
            self.explored.copy_within(later..old, at + 1);
            (self.blocks[at], self.visible[at], self.explored[at], old) = (key, bits, bits, later);
        }
    }
}
