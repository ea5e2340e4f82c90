//! The sweep: the phase in which every unit decides and moves, in batches that threads share out.

use fearless_simd::{Level, Simd};
use phalanx_engine::{
    TurnNumber, Vectors,
    math::{Angle, Fx, Vec2},
};

use crate::{
    context::{CachedField, Context, Effects},
    map::Cell,
    movement::{Actor, Intent, Mover, SweepInput, find_contact},
    neighbours::{Contact, take, with_vectors},
    orders::UnitId,
    world::{Group, GroupOrder, NO_GROUP, Post, Units, World, flag, status},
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
    status: &'a mut [u8],
    post: &'a mut [u32],
    /// It is empty unless the rules have a turn rate.
    facing: &'a mut [u16],
}

impl<'a> Batch<'a> {
    fn split_off(&mut self, count: usize) -> Self {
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

    /// Works a block at a time, in three short loops. The CPU overlaps the units of a short loop, but not of one long.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, input: &SweepInput<'_>, mut first: usize, effects: &mut Effects) {
        let (mut intents, mut contacts) = ([Intent::Stay; BLOCK], [Contact::default(); BLOCK]);
        while !self.x.is_empty() {
            let count = self.x.len().min(BLOCK);
            let mut block = self.split_off(count);
            let (intents, contacts) = (&mut intents[..count], &mut contacts[..count]);
            block.load_flows(input, first);
            block.decide(input, first, intents, effects);
            for (index, (intent, contact)) in intents.iter().zip(contacts.iter_mut()).enumerate() {
                let heading = [block.heading_x[index], block.heading_y[index]];
                *contact = find_contact(simd, input, first + index, *intent, heading);
            }
            for (index, (intent, contact)) in intents.iter().zip(contacts.iter()).enumerate() {
                let mut mover = Mover::new(input, first + index);
                let is_arriving = block.flags[index] & flag::ARRIVING != 0;
                mover.carry_out(simd, *intent, *contact, block.group[index], is_arriving, &mut block.stalled[index]);
                Vec2 { x: block.x[index], y: block.y[index] } = mover.position;
                if contact.pressure > 0 && block.target[index] != UnitId::NONE.0 && input.behaviour.fans_out {
                    let target = UnitId(block.target[index]).slot().min(input.x.len() - 1);
                    let is_pressed = contact.push.dot(input.position(target) - mover.position) > Fx::ZERO;
                    block.status[index] |= if is_pressed { status::PRESSED } else { 0 };
                }
            }
            first += count;
        }
    }

    /// Brings each walker's cell of its flow field into the cache. In this short loop the misses overlap.
    #[inline(always)]
    fn load_flows(&self, input: &SweepInput<'_>, first: usize) {
        let mut sum = 0;
        for (slot, group) in (first..).zip(&*self.group) {
            if let Some(field) = input.fields.get(*group as usize).and_then(CachedField::built) {
                sum ^= field.cells.get(field.index_of(Cell::of(input.position(slot)))).map_or(0, |cell| cell[0]);
            }
        }
        std::hint::black_box(sum);
    }

    /// Most units of a turn rest, work, or wait for their weapon between two strikes at one unit. This gives such a unit what an
    /// [`Actor`] would decide, at a third of the cost.
    #[inline(always)]
    fn carry_on(&mut self, input: &SweepInput<'_>, slot: usize, index: usize, effects: &mut Effects) -> Option<Intent> {
        let (flags, target, group) = (self.flags[index], UnitId(self.target[index]), self.group[index]);
        let (doing, stats) = (flags & flag::OF_ORDER & !flag::HOLDING, input.stats_of(slot));
        let intent =
            if doing == flag::FIGHTING && self.cooldown[index] > 1 && self.stalled[index] == 0 && stats.is_armed {
                let aim = input.groups.get(group).map(|group| group.aim);
                let is_kept = matches!(aim, None | Some(GroupOrder::AttackMove))
                    && input.keeps_target(slot, stats, target)
                    && stats.turn_step == 0;
                (is_kept && self.status[index] == 0).then_some(Intent::Fight)?
            } else if (doing, group, target, self.status[index], self.post[index])
                == (0, NO_GROUP, UnitId::NONE, 0, Post::NONE.0)
            {
                let looks = (input.turn + u32::from(flags & flag::PHASE)) & input.look_mask == 0 || input.turn == 0;
                (!looks).then_some(Intent::Stand)?
            } else if self.status[index] == status::IN_PLACE && doing & !flag::DIRECT == 0 && self.stalled[index] == 0 {
                let work = input.groups.get(group).filter(|group| matches!(group.aim, GroupOrder::Work(_)))?;
                (work.aimed_at - input.position(slot)).is_within(work.radius + stats.reach).then_some(())?;
                effects.workers.push((slot as u32, true));
                input.at_work(flags)
            } else {
                return None;
            };
        (self.cooldown[index], self.heading_x[index], self.heading_y[index]) =
            (self.cooldown[index].saturating_sub(1), 0, 0);
        Some(if flags & flag::HOLDING != 0 || !stats.can_move() { Intent::Stay } else { intent })
    }

    /// It has no vector code of its own, so it is compiled once.
    #[inline(never)]
    fn decide(&mut self, input: &SweepInput<'_>, first: usize, intents: &mut [Intent], effects: &mut Effects) {
        for (index, intent) in intents.iter_mut().enumerate() {
            let slot = first + index;
            let flags = self.flags[index];
            // A passenger who may fire has neither shape, and holds.
            if flags & flag::BODY == 0
                && flags & (flag::BUILDING | flag::HOLDING) != flag::HOLDING
                && (flags & (flag::BUILDING | flag::UNFINISHED) != flag::BUILDING
                    || !input.stats_of(slot).is_armed && self.group[index] == NO_GROUP)
            {
                *intent = Intent::Stay;
                continue;
            }
            if !input.is_plain && input.is_stunned(slot) {
                (self.heading_x[index], self.heading_y[index]) = (0, 0);
                self.status[index] &= !status::WINDING_UP;
                *intent = if flags & flag::HOLDING != 0 || !input.stats_of(slot).can_move() {
                    Intent::Stay
                } else {
                    Intent::Stand
                };
                continue;
            }
            if let Some(same) = self.carry_on(input, slot, index, effects) {
                *intent = same;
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
                status: self.status[index],
                has_caught_up: false,
                is_winding_up: false,
                facing: Angle(self.facing.get(index).copied().unwrap_or(0)),
                post: Post(self.post[index]),
            };
            *intent = actor.decide();
            (self.flags[index], self.group[index], self.target[index]) = (actor.flags, actor.group, actor.target.0);
            (self.cooldown[index], self.stalled[index]) = (actor.cooldown, actor.stalled);
            self.status[index] = actor.status & status::IN_PLACE
                | if actor.has_caught_up { status::CAUGHT_UP } else { 0 }
                | if actor.is_winding_up { status::WINDING_UP } else { 0 };
            if let Some(facing) = self.facing.get_mut(index) {
                *facing = actor.facing.0;
            }
            self.post[index] = actor.post.0;
            [self.heading_x[index], self.heading_y[index]] = intent.heading();
        }
    }
}

impl Actor<'_> {
    #[inline(always)]
    fn decide(&mut self) -> Intent {
        let group = self.input.groups.get(self.group);
        self.set(flag::ARRIVING, false);
        let fighting = match group.map(|group| (group, group.aim)) {
            Some((_, GroupOrder::Move)) => None,
            Some((_, GroupOrder::AttackMove | GroupOrder::Patrol)) | None => self.engage(group),
            Some((group, GroupOrder::Attack(target))) => Some(self.pursue(group, target)),
            Some((group, GroupOrder::Work(_))) => Some(self.go_to_work(group)),
            Some((group, GroupOrder::Cast(..) | GroupOrder::Enter(_) | GroupOrder::Unload | GroupOrder::Repair(_))) => {
                Some(self.approach_target(group))
            }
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
            (None, None) => self
                .post
                .position()
                .filter(|_| self.stats.can_move())
                .map_or(Intent::Stand, |post| self.return_to_post(post)),
        };
        if let Some(group) = group {
            self.report(group);
        }
        self.set(flag::FRESH, false);
        self.set(flag::FIGHTING, matches!(intent, Intent::Fight));
        match self.stats.turn_step {
            _ if self.has(flag::HOLDING) || !self.stats.can_move() => Intent::Stay,
            0 => intent,
            _ => self.turn_to_walk(intent),
        }
    }

    /// Tells the group's order what it cannot see for itself: who is stuck, and who has come how far on a patrol.
    #[inline(always)]
    fn report(&mut self, group: &Group) {
        let input = self.input;
        // Those who queue count too, because the one at the front may step to and fro without ever seeming stuck.
        if self.stalled > input.turns_per_second && input.behaviour.avoids_blockers && self.is_check_due(1) {
            self.effects.held_up.push(self.slot as u32);
        }
        if group.aim == GroupOrder::Patrol
            && input.behaviour.patrols_together
            && input.turn & input.look_mask == 0
            && self.group != NO_GROUP
        {
            self.effects.patrollers.push(self.slot as u32);
        }
    }
}

impl World {
    /// Lets every unit decide and move. The new positions and the effects stay in the context's sweep buffers.
    pub(crate) fn sweep(&mut self, context: &mut Context, turn: TurnNumber) {
        let slots = self.units.slots();
        let Units {
            x,
            y,
            hp,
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
            status,
            post,
            ..
        } = &mut self.units;
        let look_mask = context.turns_between_looks() - 1;
        let teams_with_news =
            self.ground_news.iter().rev().fold(0, |set, news| set << 1 | u16::from(turn < news.rechecks_until));
        let (next_x, next_y, effects) = context.sweep.prepare(slots, slots.div_ceil(BATCH));
        let turns_per_second = context.types.rate().per_second();
        let has_concealment = !self.hidden.is_empty() || context.fog_updater.has_occlusion();
        let input = SweepInput {
            behaviour: context.behaviour,
            vectors: if context.workers.vectors() == Vectors::Auto { Level::new() } else { Level::fallback() },
            turn,
            turns_per_second: turns_per_second as u16,
            look_mask,
            salt: self.rng.next_u64(),
            match_salt: context.tie_breaks.salt(),
            sidestep_sign: context.tie_breaks.sidestep_sign(),
            top_priority: context.types.top_priority(),
            terrain: context.ground.terrain(),
            known: std::array::from_fn(|team| &**context.ground.known_to(team as u8)),
            teams_with_news,
            unfinished: context.ground.unfinished(),
            in_flight: &context.hits.in_flight,
            grid: &context.grid,
            air: &context.air,
            has_concealment,
            is_plain: !has_concealment && !context.types.uses().weapon_choice,
            hidden: &self.hidden,
            fogs: if context.fog_updater.has_occlusion() { &self.teams } else { &[] },
            buildings: context.ground.buildings(),
            teams: context.seats.teams(),
            stats: context.types.stats(),
            modified: context.modified.stats(),
            groups: &self.groups,
            fields: context.fields.by_group(),
            x,
            y,
            hp,
            owner,
            kind,
            generation,
            spot_x,
            spot_y,
        };
        let mut rest = Batch {
            x: next_x,
            y: next_y,
            flags,
            group,
            target,
            cooldown,
            stalled,
            heading_x,
            heading_y,
            status,
            post,
            facing: &mut self.facing,
        };
        let batches = effects.iter_mut().enumerate();
        let jobs = batches.map(|(index, effects)| (rest.split_off(rest.x.len().min(BATCH)), index * BATCH, effects));
        context.workers.for_each(jobs, |(mut batch, first, effects)| {
            with_vectors!(input.vectors, simd => batch.run(simd, &input, first, effects));
        });
    }
}
