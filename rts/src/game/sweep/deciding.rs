//! Lets the units that have no routine decide, and stores what they have decided.

use phalanx_engine::math::Angle;

use super::{
    batch::Batch,
    plans::{Plans, UnitSet, members},
};
use crate::{
    context::{CachedField, Effects},
    map::Cell,
    movement::{Actor, Course, Intent, SweepInput},
    neighbours::BLOCK,
    orders::UnitId,
    world::{NO_GROUP, Post, flag, status},
};

impl Batch<'_> {
    /// Brings each unit's cell of its flow field into the cache. In this short loop the misses overlap.
    #[inline(always)]
    pub(super) fn load_flows(&self, input: &SweepInput<'_>, first: usize, units: UnitSet) {
        let mut sum = 0;
        for index in members(units) {
            if let Some(field) = input.fields.get(self.group[index] as usize).and_then(CachedField::built) {
                let cell = Cell::of(input.position(first + index));
                sum ^= field.cells.get(field.index_of(cell)).map_or(0, |cell| cell[0]);
            }
        }
        std::hint::black_box(sum);
    }

    /// Adds these units to the plans. It has no vector code of its own, so it is compiled once.
    #[inline(never)]
    pub(super) fn decide(
        &mut self,
        input: &SweepInput<'_>,
        first: usize,
        units: UnitSet,
        courses: &mut [Course; BLOCK],
        plans: &mut Plans,
        effects: &mut Effects,
    ) {
        for index in members(units) {
            let intent = self.intent_of(input, first + index, index, effects);
            let course = Course::of(intent, self.group[index]);
            let walks = course.is_some();
            plans.walking |= UnitSet::from(walks) << index;
            plans.standing |= UnitSet::from(matches!(intent, Intent::Stand | Intent::Fight)) << index;
            plans.fighting |= UnitSet::from(matches!(intent, Intent::Fight)) << index;
            // A worker feels pushes only in some turns, and in the others stays as settled as it was.
            let may_be_pushed = (self.status[index] & status::IN_PLACE != 0) & matches!(intent, Intent::Stay);
            // One that has just stopped is still a walker to its neighbours.
            let is_still = !walks & (plans.changing_course >> index & 1 == 0);
            let settles = is_still & (!may_be_pushed | (plans.may_sleep >> index & 1 == 1));
            self.status[index] |= u8::from(settles) * input.settled_status();
            courses[index] = course.unwrap_or_default();
        }
    }

    #[inline(always)]
    fn intent_of(&mut self, input: &SweepInput<'_>, slot: usize, index: usize, effects: &mut Effects) -> Intent {
        let flags = self.flags[index];
        // A passenger who may fire has neither shape, and holds.
        if flags & flag::BODY == 0
            && flags & (flag::BUILDING | flag::HOLDING) != flag::HOLDING
            && (flags & (flag::BUILDING | flag::UNFINISHED) != flag::BUILDING
                || !input.stats_of(slot).is_armed && self.group[index] == NO_GROUP)
        {
            return Intent::Stay;
        }
        if !input.is_plain && input.is_stunned(slot) {
            (self.heading_x[index], self.heading_y[index]) = (0, 0);
            self.status[index] &= !status::WINDING_UP;
            let is_rooted = flags & flag::HOLDING != 0 || !input.stats_of(slot).can_move();
            return if is_rooted { Intent::Stay } else { Intent::Stand };
        }
        if let Some(same) = self.work_on(input, slot, index, effects) {
            return same;
        }
        let mut actor = Actor {
            input,
            effects,
            stats: input.stats_of(slot),
            slot,
            position: input.position(slot),
            flags,
            group: self.group[index],
            target: UnitId(self.target[index]),
            cooldown: self.cooldown[index].saturating_sub(1),
            stalled: self.stalled[index],
            status: self.status[index],
            has_caught_up: false,
            is_winding_up: false,
            is_on_course: false,
            facing: Angle(self.facing.get(index).copied().unwrap_or(0)),
            post: Post(self.post[index]),
        };
        let intent = actor.decide();
        (self.flags[index], self.group[index], self.target[index]) = (actor.flags, actor.group, actor.target.0);
        (self.cooldown[index], self.stalled[index]) = (actor.cooldown, actor.stalled);
        self.status[index] = actor.status & status::IN_PLACE
            | if actor.has_caught_up { status::CAUGHT_UP } else { 0 }
            | if actor.is_winding_up { status::WINDING_UP } else { 0 }
            | if actor.is_on_course && input.behaviour.keeps_routines { status::ON_COURSE } else { 0 };
        if let Some(facing) = self.facing.get_mut(index) {
            *facing = actor.facing.0;
        }
        self.post[index] = actor.post.0;
        [self.heading_x[index], self.heading_y[index]] = intent.heading();
        intent
    }
}
