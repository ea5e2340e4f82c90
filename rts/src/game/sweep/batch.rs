//! One thread's share of the sweep: its units decide, feel their neighbours and move.

use fearless_simd::Simd;
use phalanx_engine::math::Fx;

use super::plans::members;
use crate::{
    context::Effects,
    movement::{Course, SweepInput},
    neighbours::{BLOCK, ContactSearch, take},
    routes::direction_of_heading,
};

/// The columns that units write, cut to one batch.
pub(super) struct Batch<'a> {
    pub x: &'a mut [Fx],
    pub y: &'a mut [Fx],
    pub flags: &'a mut [u16],
    pub group: &'a mut [u32],
    pub target: &'a mut [u32],
    pub cooldown: &'a mut [u16],
    pub stalled: &'a mut [u16],
    pub heading_x: &'a mut [i8],
    pub heading_y: &'a mut [i8],
    pub status: &'a mut [u8],
    pub post: &'a mut [u32],
    /// It is empty unless the rules have a turn rate.
    pub facing: &'a mut [u16],
}

impl<'a> Batch<'a> {
    pub fn split_off(&mut self, count: usize) -> Self {
        let facings = count.min(self.facing.len());
        Self {
            facing: take(&mut self.facing, facings),
            x: take(&mut self.x, count),
            y: take(&mut self.y, count),
            flags: take(&mut self.flags, count),
            group: take(&mut self.group, count),
            target: take(&mut self.target, count),
            cooldown: take(&mut self.cooldown, count),
            stalled: take(&mut self.stalled, count),
            heading_x: take(&mut self.heading_x, count),
            heading_y: take(&mut self.heading_y, count),
            status: take(&mut self.status, count),
            post: take(&mut self.post, count),
        }
    }

    /// Works a block at a time, in short loops over units that do alike. The CPU overlaps the units of such a loop, and
    /// predicts its branches.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, input: &SweepInput<'_>, mut first: usize, effects: &mut Effects) {
        let (mut courses, mut search) = ([Course::default(); BLOCK], ContactSearch::new());
        while !self.x.is_empty() {
            let count = self.x.len().min(BLOCK);
            let mut block = self.split_off(count);
            block.x.copy_from_slice(&input.x[first..first + count]);
            block.y.copy_from_slice(&input.y[first..first + count]);
            let (undecided, mut plans) = block.follow_routines(simd, input, first);
            for index in members(plans.walking) {
                let direction = direction_of_heading(block.heading_x[index], block.heading_y[index]);
                courses[index] = Course::along_field(direction, block.group[index]);
            }
            block.load_flows(input, first, plans.changing_course);
            let undecided = undecided & !block.reload(input, first, &mut plans);
            block.decide(input, first, undecided, &mut courses, &mut plans, effects);
            block.find_contacts(simd, input, first, &mut plans, &mut search);
            block.walk(simd, input, first, &plans, &courses, &search);
            block.stand(input, first, &plans, &search);
            first += count;
        }
    }
}
