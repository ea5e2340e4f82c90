//! Quick ways for units that go on as before. Most do, and a whole decision costs several times as much.

use fearless_simd::{i8x64, prelude::*};

use super::{
    batch::Batch,
    plans::{Plans, UnitSet, members},
};
use crate::{
    context::Effects,
    movement::{Intent, SweepInput},
    neighbours::BLOCK,
    orders::UnitId,
    world::{GroupOrder, NO_GROUP, Post, flag, status},
};

/// A settled unit feels for pushes at one look in so many, in case a death or a wall has upset its balance.
const LOOKS_PER_WAKING: u32 = 4;

impl Batch<'_> {
    /// Deals with the empty slots, the units at rest and those that keep their course, in a loop without branches. Returns the others.
    #[inline(always)]
    pub(super) fn follow_routines<S: Simd>(
        &mut self,
        simd: S,
        input: &SweepInput<'_>,
        first: usize,
    ) -> (UnitSet, Plans) {
        let count = self.x.len().min(BLOCK);
        // Everybody looks around in the first turn, and a status can stop any routine.
        let mut must_decide = [input.turn == 0; BLOCK];
        for (slot, must_decide) in (first..).zip(&mut must_decide[..if input.is_plain { 0 } else { count }]) {
            let stats = input.stats_of(slot);
            *must_decide |= stats.is_stunned | !stats.can_move();
        }
        let (flags, group, target, post) =
            (&self.flags[..count], &self.group[..count], &self.target[..count], &self.post[..count]);
        let (status, cooldown, stalled) =
            (&mut self.status[..count], &mut self.cooldown[..count], &mut self.stalled[..count]);
        let (heading_x, heading_y) = (&mut self.heading_x[..count], &mut self.heading_y[..count]);
        let longest_stall = input.longest_stall_on_the_way();
        let settled = input.settled_status();
        let [mut undecided, mut resting, mut walking, mut may_sleep, mut walked, mut reloading, mut holding] =
            [[0i8; BLOCK]; 7];
        for index in 0..count {
            let (flags, was) = (flags[index], status[index]);
            let looks = input.is_check_due(flags, 1);
            let is_undisturbed = flags & (flag::BODY | flag::OF_ORDER & !flag::HOLDING) == flag::BODY;
            let is_free = is_undisturbed & !looks & !must_decide[index] & (target[index] == UnitId::NONE.0);
            let (has_order, holds) = (group[index] != NO_GROUP, flags & flag::HOLDING != 0);
            let rests = is_free & !has_order & (was & !status::SETTLED == 0) & (post[index] == Post::NONE.0);
            let walks = is_free & has_order & !holds & (was == status::ON_COURSE);
            let is_absent = flags & (flag::BODY | flag::BUILDING | flag::HOLDING) == 0;
            cooldown[index] = cooldown[index].saturating_sub(u16::from(rests | walks));
            stalled[index] = stalled[index].min(if walks { longest_stall } else { u16::MAX });
            let has_walked = heading_x[index] | heading_y[index] != 0;
            let fights = flags & (flag::BODY | flag::OF_ORDER & !flag::HOLDING) == flag::BODY | flag::FIGHTING;
            let is_steady = (was & !status::SETTLED == 0) & (stalled[index] == 0) & !has_walked & !must_decide[index];
            (walked[index], holding[index]) = (-i8::from(has_walked), -i8::from(holds));
            reloading[index] = -i8::from(fights & is_steady & (cooldown[index] > 1));
            heading_x[index] &= i8::from(rests) - 1;
            heading_y[index] &= i8::from(rests) - 1;
            status[index] = was & !(status::SETTLED | status::ON_COURSE)
                | (u8::from(rests & !has_walked) * settled)
                | (u8::from(walks) * status::ON_COURSE);
            undecided[index] = -i8::from(!(rests | walks | is_absent));
            (resting[index], walking[index]) = (-i8::from(rests & !holds), -i8::from(walks));
            may_sleep[index] = -i8::from((was & status::SETTLED != 0) & !input.is_check_due(flags, LOOKS_PER_WAKING));
        }
        let set = |marks: &[i8; BLOCK]| i8x64::from_slice(simd, marks).simd_lt(0).to_bitmask();
        (
            set(&undecided),
            Plans {
                walking: set(&walking),
                standing: set(&resting),
                fighting: 0,
                may_sleep: set(&may_sleep),
                changing_course: set(&walked) & set(&undecided),
                reloading: set(&reloading),
                holding: set(&holding),
            },
        )
    }

    /// Lets those who wait for their weapon stand by, if their target is still the best. Returns them.
    #[inline(never)]
    pub(super) fn reload(&mut self, input: &SweepInput<'_>, first: usize, plans: &mut Plans) -> UnitSet {
        let (mut kept, settled) = (0, input.settled_status());
        for index in members(plans.reloading) {
            let (slot, aim) = (first + index, input.groups.get(self.group[index]).map(|group| &group.aim));
            let stats = input.stats_of(slot);
            if matches!(aim, None | Some(GroupOrder::AttackMove))
                && stats.is_armed
                && stats.turn_step == 0
                && input.keeps_target(slot, stats, UnitId(self.target[index]))
            {
                (self.cooldown[index], self.status[index]) = (self.cooldown[index] - 1, settled);
                kept |= 1 << index;
            }
        }
        plans.standing |= kept & !plans.holding;
        plans.fighting |= kept;
        kept
    }

    /// The intent of a worker that is at its work.
    #[inline(always)]
    pub(super) fn work_on(
        &mut self,
        input: &SweepInput<'_>,
        slot: usize,
        index: usize,
        effects: &mut Effects,
    ) -> Option<Intent> {
        let (flags, stats) = (self.flags[index], input.stats_of(slot));
        let is_in_place = self.status[index] == status::IN_PLACE && self.stalled[index] == 0;
        (is_in_place && flags & flag::OF_ORDER & !flag::DIRECT == 0 && stats.can_move()).then_some(())?;
        let work = input.groups.get(self.group[index]).filter(|group| matches!(group.aim, GroupOrder::Work(_)))?;
        (work.aimed_at - input.position(slot)).is_within(work.radius + stats.reach).then_some(())?;
        effects.workers.push((slot as u32, true));
        (self.cooldown[index], self.heading_x[index], self.heading_y[index]) =
            (self.cooldown[index].saturating_sub(1), 0, 0);
        Some(input.at_work(flags))
    }
}
