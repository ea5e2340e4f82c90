//! The sweep: the phase in which every unit decides and moves, in batches that threads share out.

use fearless_simd::{Level, Simd, dispatch};
use phalanx_engine::{
    TurnNumber, Vectors,
    math::{Fx, Vec2},
};

use crate::{
    context::{Context, Effects},
    movement::{Actor, Intent, Mover, SweepInput, find_contact},
    neighbours::{Contact, take},
    orders::UnitId,
    world::{GroupOrder, NO_GROUP, Units, World, flag},
};

/// Small enough to share out evenly, and large enough that a small match never wakes a second thread.
const BATCH: usize = 2048;
const BLOCK: usize = 128;

/// The columns that units write, cut to one batch.
struct Batch<'a> {
    x: &'a mut [Fx],
    y: &'a mut [Fx],
    flags: &'a mut [u16],
    group: &'a mut [u32],
    target: &'a mut [u32],
    cooldown: &'a mut [u16],
    stalled: &'a mut [u16],
    heading_x: &'a mut [i8],
    heading_y: &'a mut [i8],
}

impl<'a> Batch<'a> {
    fn split_off(&mut self, count: usize) -> Self {
        Self {
            x: take(&mut self.x, count),
            y: take(&mut self.y, count),
            flags: take(&mut self.flags, count),
            group: take(&mut self.group, count),
            target: take(&mut self.target, count),
            cooldown: take(&mut self.cooldown, count),
            stalled: take(&mut self.stalled, count),
            heading_x: take(&mut self.heading_x, count),
            heading_y: take(&mut self.heading_y, count),
        }
    }

    /// Works a block at a time, in three short loops. The CPU overlaps the units of a short loop, but not of one long.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, input: &SweepInput<'_>, mut first: usize, effects: &mut Effects) {
        let (mut intents, mut contacts) = ([Intent::Stay; BLOCK], [Contact::default(); BLOCK]);
        while !self.x.is_empty() {
            let count = self.x.len().min(BLOCK);
            let mut block = self.split_off(count);
            let (intents, contacts) = (&mut intents[..count], &mut contacts[..count]);
            block.decide(simd, input, first, intents, effects);
            for (index, (intent, contact)) in intents.iter().zip(contacts.iter_mut()).enumerate() {
                let heading = [block.heading_x[index], block.heading_y[index]];
                *contact = find_contact(simd, input, first + index, *intent, heading);
            }
            for (index, (intent, contact)) in intents.iter().zip(contacts.iter()).enumerate() {
                let mut mover = Mover::new(input, first + index);
                let is_arriving = block.flags[index] & flag::ARRIVING != 0;
                mover.carry_out(simd, *intent, *contact, block.group[index], is_arriving, &mut block.stalled[index]);
                Vec2 { x: block.x[index], y: block.y[index] } = mover.position;
            }
            first += count;
        }
    }

    #[inline(always)]
    fn decide<S: Simd>(
        &mut self,
        simd: S,
        input: &SweepInput<'_>,
        first: usize,
        intents: &mut [Intent],
        effects: &mut Effects,
    ) {
        for (index, intent) in intents.iter_mut().enumerate() {
            let slot = first + index;
            let flags = self.flags[index];
            if flags & flag::BODY == 0
                && (flags & (flag::BUILDING | flag::UNFINISHED) != flag::BUILDING
                    || !input.stats_of(slot).is_armed && self.group[index] == NO_GROUP)
            {
                *intent = Intent::Stay;
                continue;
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
            };
            *intent = actor.decide(simd);
            (self.flags[index], self.group[index], self.target[index]) = (actor.flags, actor.group, actor.target.0);
            (self.cooldown[index], self.stalled[index]) = (actor.cooldown, actor.stalled);
            [self.heading_x[index], self.heading_y[index]] = intent.heading();
        }
    }
}

impl Actor<'_> {
    #[inline(always)]
    fn decide<S: Simd>(&mut self, simd: S) -> Intent {
        let group = self.input.groups.get(self.group);
        self.set(flag::ARRIVING, false);
        let fighting = match group.map(|group| (group, group.aim)) {
            Some((_, GroupOrder::Move)) => None,
            Some((_, GroupOrder::AttackMove | GroupOrder::Patrol)) | None => self.engage(simd),
            Some((group, GroupOrder::Attack(target))) => Some(self.pursue(group, target)),
            Some((group, GroupOrder::Work(_))) => Some(self.go_to_work(group)),
            Some((_, GroupOrder::Halt { hold })) => {
                self.finish_order();
                self.set(flag::HOLDING, hold);
                Some(Intent::Stand)
            }
        };
        let intent = match (fighting, group) {
            (Some(intent), _) => intent,
            (None, Some(group)) if self.stats.can_move() => self.travel(group),
            (None, Some(_)) => {
                self.finish_order();
                Intent::Stand
            }
            (None, None) => Intent::Stand,
        };
        self.set(flag::FRESH, false);
        self.set(flag::FIGHTING, matches!(intent, Intent::Fight));
        if self.has(flag::HOLDING) || !self.stats.can_move() { Intent::Stay } else { intent }
    }
}

impl World {
    /// Lets every unit decide and move. The new positions and the effects stay in the context's sweep buffers.
    pub(crate) fn sweep(&mut self, context: &mut Context, turn: TurnNumber) {
        let slots = self.units.slots();
        let Units {
            x,
            y,
            owner,
            kind,
            generation,
            spot_x,
            spot_y,
            flags,
            group,
            target,
            cooldown,
            stalled,
            heading_x,
            heading_y,
            ..
        } = &mut self.units;
        let (next_x, next_y, effects) = context.sweep.prepare(slots, slots.div_ceil(BATCH));
        let turns_per_second = context.types.rate().per_second();
        let input = SweepInput {
            turn,
            turns_per_second: turns_per_second as u16,
            look_mask: (1 << (turns_per_second * 2 / 5).ilog2()) - 1,
            salt: self.rng.next_u64(),
            sidestep_sign: context.tie_breaks.sidestep_sign(),
            terrain: context.ground.terrain(),
            grid: &context.grid,
            buildings: context.ground.buildings(),
            teams: context.seats.teams(),
            stats: context.types.stats(),
            groups: &self.groups,
            fields: context.fields.by_group(),
            x,
            y,
            owner,
            kind,
            generation,
            spot_x,
            spot_y,
        };
        let level = if context.workers.vectors() == Vectors::Auto { Level::new() } else { Level::fallback() };
        let mut rest = Batch { x: next_x, y: next_y, flags, group, target, cooldown, stalled, heading_x, heading_y };
        let batches = effects.iter_mut().enumerate();
        let jobs = batches.map(|(index, effects)| (rest.split_off(rest.x.len().min(BATCH)), index * BATCH, effects));
        context.workers.for_each(jobs, |(mut batch, first, effects)| {
            dispatch!(level, simd => batch.run(simd, &input, first, effects));
        });
    }
}
