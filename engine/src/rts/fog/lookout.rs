//! Works out what each team sees. A unit's disc of sight is a ready-made stamp of a few words.

use super::{BLOCK_BITS, Fog, block_at, block_of, key, row_bits};
use crate::{
    math::{Fx, Vec2},
    rts::{Cell, Map, Rules, UnitType, UnitTypeId},
};

/// The blocks around the map that the widest stamp can reach.
const BORDER: i32 = 7;

/// Scratch space. Between refreshes its sheets are blank.
#[derive(Clone)]
pub(in crate::rts) struct Lookout {
    last_block: Cell,
    stride: usize,
    /// By type, and by team. Each is made when it is first needed.
    stamps: Vec<Option<Stamp>>,
    sheets: Vec<Sheet>,
}

#[derive(Clone)]
struct Stamp {
    /// The disc's radius in whole cells.
    reach: i32,
    /// The blocks along its side.
    span: usize,
    /// The blocks, for each of the 64 places in the first that the disc's corner can have.
    words: Vec<u64>,
}

#[derive(Clone, Default)]
struct Sheet {
    blocks: Vec<u64>,
    /// For each block, the span of the widest stamp that began there, and the blocks for which that is not 0.
    spans: Vec<u8>,
    corners: Vec<u32>,
}

impl Stamp {
    fn new(unit: &UnitType) -> Self {
        // From the middle of one cell to the middle of another, so whatever a unit notices is always visible.
        let radius = unit.radius() + unit.sight + Fx::ratio(1415, 1000);
        let (reach, limit) = (radius.floor(), (radius * radius).floor());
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

impl Lookout {
    pub fn new(map: &Map, rules: &Rules, teams: usize) -> Self {
        let last_block = block_of(Cell::new(map.width() as i32 - 1, map.height() as i32 - 1));
        let stride = (last_block.x + 1 + 2 * BORDER) as usize;
        let count = if rules.fog { stride * (last_block.y + 1 + 2 * BORDER) as usize } else { 0 };
        let sheet = |_| Sheet { blocks: vec![0; count], spans: vec![0; count], corners: Vec::new() };
        Self { last_block, stride, stamps: vec![None; rules.types.len()], sheets: (0..teams).map(sheet).collect() }
    }

    #[inline]
    fn index(stride: usize, block: Cell) -> usize {
        (block.y + BORDER) as usize * stride + (block.x + BORDER) as usize
    }

    /// Adds what one unit on the map sees.
    #[inline]
    pub fn look(&mut self, rules: &Rules, team: u8, unit_type: UnitTypeId, position: Vec2) {
        let stamp = self.stamps[usize::from(unit_type.0)].get_or_insert_with(|| Stamp::new(&rules[unit_type]));
        let (sheet, span) = (&mut self.sheets[usize::from(team)], stamp.span);
        let corner = Cell::of(position).offset(-stamp.reach, -stamp.reach);
        let first = Self::index(self.stride, block_of(corner));
        if usize::from(sheet.spans[first]) < span && std::mem::replace(&mut sheet.spans[first], span as u8) == 0 {
            sheet.corners.push(first as u32);
        }
        let place = ((corner.y & 7) << BLOCK_BITS | corner.x & 7) as usize;
        let (blocks, words) = (&mut sheet.blocks[first..], &stamp.words[place * span * span..]);
        let mut press = |span: usize| {
            for row in 0..span {
                let pairs = blocks[row * self.stride..][..span].iter_mut().zip(&words[row * span..][..span]);
                pairs.for_each(|(block, word)| *block |= word);
            }
        };
        // The usual sizes get loops of a known length.
        match span {
            3 => press(3),
            4 => press(4),
            _ => press(span),
        }
    }

    /// Makes what a team's units have looked at its visible cells, and wipes its sheet.
    pub fn report(&mut self, team: usize, fog: &mut Fog) {
        let (sheet, stride) = (&mut self.sheets[team], self.stride);
        for ((key, visible), explored) in fog.blocks.iter().zip(fog.visible.iter_mut()).zip(fog.explored.iter_mut()) {
            *visible = std::mem::take(&mut sheet.blocks[Self::index(stride, block_at(*key))]);
            *explored |= *visible;
        }
        let mut fresh = Vec::new();
        for first in sheet.corners.drain(..).map(|first| first as usize) {
            let span = usize::from(std::mem::take(&mut sheet.spans[first]));
            for index in (0..span).flat_map(|row| first + row * stride..first + row * stride + span) {
                let bits = std::mem::take(&mut sheet.blocks[index]);
                if bits != 0 {
                    let block = Cell::new((index % stride) as i32 - BORDER, (index / stride) as i32 - BORDER);
                    if (0..=self.last_block.x).contains(&block.x) && (0..=self.last_block.y).contains(&block.y) {
                        fresh.push((key(block), bits));
                    }
                }
            }
        }
        fresh.sort_unstable();
        fog.add_blocks(&fresh);
    }
}

impl Fog {
    /// Merges from the back, so each old block moves once.
    fn add_blocks(&mut self, fresh: &[(u32, u64)]) {
        let mut old = self.blocks.len();
        self.blocks.resize(old + fresh.len(), 0);
        self.visible.resize(old + fresh.len(), 0);
        self.explored.resize(old + fresh.len(), 0);
        for (before, &(key, bits)) in fresh.iter().enumerate().rev() {
            let later = self.blocks[..old].partition_point(|other| *other < key);
            let at = later + before;
            self.blocks.copy_within(later..old, at + 1);
            self.visible.copy_within(later..old, at + 1);
            self.explored.copy_within(later..old, at + 1);
            (self.blocks[at], self.visible[at], self.explored[at], old) = (key, bits, bits, later);
        }
    }
}
