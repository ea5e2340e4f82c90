//! Finds the contacts of a block's units, and gives each its new position.

use fearless_simd::Simd;
use phalanx_engine::math::{Fx, Vec2};

use super::{
    batch::Batch,
    plans::{Plans, UnitSet, members},
};
use crate::{
    map::Cell,
    movement::{Course, Mover, SweepInput},
    neighbours::{BLOCK, Contact, ContactSearch, Motion},
    orders::UnitId,
    rules::coarse,
    world::{flag, status},
};

impl Batch<'_> {
    /// Finds the contacts of those who walk or stand. It takes from the plans those who are sure to sleep.
    #[inline(always)]
    pub(super) fn find_contacts<S: Simd>(
        &self,
        simd: S,
        input: &SweepInput<'_>,
        first: usize,
        plans: &mut Plans,
        search: &mut ContactSearch,
    ) {
        for index in members(plans.standing & plans.may_sleep) {
            let (x, y) = (coarse(self.x[index]), coarse(self.y[index]));
            plans.standing &= !(UnitSet::from(input.grid.is_calm(x, y) & input.air.is_calm(x, y)) << index);
        }
        let mut left = plans.walking | plans.standing;
        for (grid, flies) in [(input.grid, false), (input.air, true)] {
            if left == 0 {
                break;
            }
            for index in members(std::mem::take(&mut left)) {
                let stats = input.stats_of(first + index);
                if stats.flies != flies {
                    left |= 1 << index;
                    continue;
                }
                let motion = Motion {
                    walks: plans.walking >> index & 1 == 1,
                    heading: [self.heading_x[index], self.heading_y[index]],
                    is_firm: plans.fighting >> index & 1 == 1,
                };
                search.add(simd, grid, index, input.probe(first + index), stats, motion);
            }
            search.finish(simd, grid);
        }
    }

    #[inline(always)]
    pub(super) fn walk<S: Simd>(
        &mut self,
        simd: S,
        input: &SweepInput<'_>,
        first: usize,
        plans: &Plans,
        courses: &[Course; BLOCK],
        search: &ContactSearch,
    ) {
        for index in members(plans.walking) {
            let (mut mover, contact) = (Mover::new(input, first + index), search.contact(index));
            let (start, is_arriving) = (Cell::of(mover.position), self.flags[index] & flag::ARRIVING != 0);
            mover.carry_out(simd, courses[index], contact, is_arriving, &mut self.stalled[index]);
            let end = Cell::of(mover.position);
            self.status[index] &= !(u8::from((end.x != start.x) | (end.y != start.y)) * status::ON_COURSE);
            self.end_move(input, index, mover.position, contact);
        }
    }

    /// It has no vector code, so it is compiled once.
    #[inline(never)]
    pub(super) fn stand(&mut self, input: &SweepInput<'_>, first: usize, plans: &Plans, search: &ContactSearch) {
        for index in members(plans.standing) {
            let (mut mover, contact) = (Mover::new(input, first + index), search.contact(index));
            let sleeps = (plans.may_sleep >> index & 1 == 1) & !search.is_disturbed(index);
            if sleeps || !input.stats_of(first + index).can_move() {
                continue;
            }
            mover.stand(contact);
            self.end_move(input, index, mover.position, contact);
            let is_stirred =
                (mover.position != input.position(first + index)) | (self.status[index] & status::PRESSED != 0);
            self.status[index] &= !(u8::from(is_stirred) * status::SETTLED);
        }
    }

    #[inline(always)]
    fn end_move(&mut self, input: &SweepInput<'_>, index: usize, position: Vec2, contact: Contact) {
        Vec2 { x: self.x[index], y: self.y[index] } = position;
        if self.target[index] != UnitId::NONE.0 && contact.pressure > 0 && input.behaviour.fans_out {
            let target = UnitId(self.target[index]).slot().min(input.x.len() - 1);
            let is_pressed = contact.push.dot(input.position(target) - position) > Fx::ZERO;
            self.status[index] |= if is_pressed { status::PRESSED } else { 0 };
        }
    }
}
