//! Compares a few slots with their last record at once, in loops without branches that the compiler turns into vector
//! code.

use super::{
    HistorySettings, Hitbox,
    hitbox::{Row, Rows},
};
use crate::math::Fx;

/// The slots of a block: one for each bit of a mask.
pub(super) const BLOCK: usize = u32::BITS as usize;

/// The new hitboxes of one block, with their centres rounded to the grain.
pub(super) struct Block {
    x: [Fx; BLOCK],
    y: [Fx; BLOCK],
    id: [u32; BLOCK],
    half_width: [Fx; BLOCK],
    half_height: [Fx; BLOCK],
    tag: [u8; BLOCK],
}

pub(super) struct Changes {
    /// Each slot's move along x and along y, in grains: the unit to which the history rounds positions.
    pub steps: [[i16; BLOCK]; 2],
    /// The slots that changed by more than a step. Their steps mean nothing.
    pub breaks: u32,
    /// The slots that are in another tile.
    pub crossings: u32,
}

fn mask_of(flags: [bool; BLOCK]) -> u32 {
    // The product gathers the low bits of eight bytes in its top byte.
    let byte =
        |eight: &[bool; 8]| (u64::from_le_bytes(eight.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32;
    flags.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | byte(eight))
}

/// The lanes whose bits are set, ascending.
pub(super) fn lanes_of(mask: u32) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

impl Block {
    /// Slots past the end of `hitboxes` are empty.
    #[inline]
    pub fn gather(hitboxes: &mut impl Iterator<Item = Option<Hitbox>>, grain: u32) -> Self {
        let Row { x, y, id, half_width, half_height, tag } = Row::EMPTY;
        let [x, y, half_width, half_height] = [x, y, half_width, half_height].map(|empty| [empty; BLOCK]);
        let mut block = Self { x, y, id: [id; BLOCK], half_width, half_height, tag: [tag; BLOCK] };
        for (lane, hitbox) in (0..BLOCK).zip(hitboxes) {
            if let Some(row) = hitbox.map(Row::of) {
                (block.x[lane], block.y[lane], block.id[lane], block.tag[lane]) = (row.x, row.y, row.id, row.tag);
                (block.half_width[lane], block.half_height[lane]) = (row.half_width, row.half_height);
            }
        }
        let half = 1 << grain >> 1;
        let round =
            |part: &mut Fx| *part = Fx::from_bits((part.to_bits().min(i32::MAX - half) + half) >> grain << grain);
        for column in [&mut block.x, &mut block.y] {
            for part in column {
                round(part);
            }
        }
        block
    }

    #[inline]
    pub fn row(&self, lane: usize) -> Row {
        let Self { x, y, id, half_width, half_height, tag } = self;
        Row {
            x: x[lane],
            y: y[lane],
            id: id[lane],
            half_width: half_width[lane],
            half_height: half_height[lane],
            tag: tag[lane],
        }
    }

    #[inline]
    pub fn changes_from(&self, rows: &Rows, block: usize, settings: HistorySettings) -> Changes {
        fn part<T>(column: &[T], block: usize) -> &[T; BLOCK] {
            &column.as_chunks().0[block]
        }
        let (grain, tile_shift, longest) = (settings.grain(), settings.tile_shift(), settings.longest_step_bits());
        let (id, tag) = (part(&rows.id, block), part(&rows.tag, block));
        let (half_width, half_height) = (part(&rows.half_width, block), part(&rows.half_height, block));
        let mut breaks: [bool; BLOCK] = std::array::from_fn(|lane| {
            (id[lane] != self.id[lane])
                | (tag[lane] != self.tag[lane])
                | (half_width[lane] != self.half_width[lane])
                | (half_height[lane] != self.half_height[lane])
        });
        let (mut steps, mut crossings) = ([[0; BLOCK]; 2], [false; BLOCK]);
        for (steps, (old, new)) in steps.iter_mut().zip([(&rows.x, &self.x), (&rows.y, &self.y)]) {
            for (lane, (old, new)) in part(old, block).iter().zip(new).enumerate() {
                let (old, new) = (old.to_bits(), new.to_bits());
                steps[lane] = (new.wrapping_sub(old) >> grain) as i16;
                breaks[lane] |= new.abs_diff(old) > longest;
                crossings[lane] |= (new ^ old) >> tile_shift != 0;
            }
        }
        Changes { steps, breaks: mask_of(breaks), crossings: mask_of(crossings) }
    }

    #[inline]
    pub fn store_centres(&self, rows: &mut Rows, block: usize) {
        (rows.x.as_chunks_mut().0[block], rows.y.as_chunks_mut().0[block]) = (self.x, self.y);
    }
}
