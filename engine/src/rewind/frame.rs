//! What one turn changed, kept so that it can be undone.

use serde::{Deserialize, Serialize};

use super::{
    Ray,
    block::BLOCK,
    hitbox::{Row, Rows},
    index::Index,
};
use crate::{
    Column,
    math::{Fx, Vec2},
};

const STILL: u32 = u32::MAX;

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(super) struct Frame {
    /// Where each block's steps begin. A block that stands still has none, and nor has one past the end.
    blocks: Column<u32>,
    /// For each block, the moves of its slots along x and then along y, in grains.
    steps: Column<i16>,
    /// The slots that changed by anything but a step, ascending, and what they held before.
    broken: Column<u32>,
    before: Rows,
    /// The longest step along either axis.
    #[serde(skip)]
    longest: u16,
    /// The spatial index of `before`.
    #[serde(skip)]
    index: Index,
}

impl Frame {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.steps.clear();
        self.broken.clear();
        self.before.truncate(0);
        self.longest = 0;
    }

    /// Stores the moves of one block. Blocks must be added in ascending order.
    #[inline]
    pub fn add_steps(&mut self, block: usize, steps: &[[i16; BLOCK]; 2]) {
        let longest = steps.as_flattened().iter().fold(0, |longest, step| step.saturating_abs().max(longest));
        if longest > 0 {
            self.longest = self.longest.max(longest as u16);
            self.blocks.resize(block, STILL);
            self.blocks.push(self.steps.len() as u32);
            self.steps.extend_from_slice(steps.as_flattened());
        }
    }

    /// Stores what a slot held before a break. Add slots in ascending order, and call
    /// [`build_index`](Self::build_index) after the last.
    pub fn add_break(&mut self, slot: usize, before: Row) {
        self.before.put(self.broken.len(), before);
        self.broken.push(slot as u32);
    }

    #[inline]
    pub fn longest_step(&self) -> u16 {
        self.longest
    }

    pub fn build_index(&mut self, tile_shift: u32) {
        self.index.rebuild(tile_shift, &self.before);
    }

    /// Visits the slots that broke and may have been near the ray just before, each with what it held.
    pub fn visit_breaks(&self, ray: &Ray, margin: i64, mut visit: impl FnMut(usize, Row)) {
        if !self.broken.is_empty() {
            self.index.visit_near(ray, margin, |index| visit(self.broken[index] as usize, self.before.row(index)));
        }
    }

    pub fn before_break(&self, slot: usize) -> Option<Row> {
        self.broken.binary_search(&(slot as u32)).ok().map(|index| self.before.row(index))
    }

    /// What a slot held before this turn, given what it held after.
    pub fn undo(&self, slot: usize, after: Row, grain: u32) -> Row {
        self.before_break(slot).unwrap_or_else(|| {
            let Some(start) = self.blocks.get(slot / BLOCK).filter(|start| **start != STILL) else { return after };
            let step = &self.steps[*start as usize + slot % BLOCK..];
            let back = |part: Fx, step: i16| Fx::from_bits(part.to_bits().wrapping_sub(i32::from(step) << grain));
            after.moved_to(Vec2::new(back(after.x, step[0]), back(after.y, step[BLOCK])))
        })
    }

    /// Completes a frame that was read from bytes, except for its index. Returns whether it is sound.
    pub fn restore(&mut self, slots: usize) -> bool {
        self.longest = self.steps.iter().map(|step| step.unsigned_abs()).max().unwrap_or(0);
        let starts = self.blocks.iter().filter(|start| **start != STILL).map(|start| *start as usize);
        starts.eq((0..self.steps.len()).step_by(2 * BLOCK))
            && self.steps.len().is_multiple_of(2 * BLOCK)
            && self.before.columns_match()
            && self.before.len() == self.broken.len()
            && self.broken.is_sorted_by(|a, b| a < b)
            && self.broken.last().is_none_or(|last| (*last as usize) < slots)
    }
}
