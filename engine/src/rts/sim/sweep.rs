//! Lets every unit act, in batches that threads share out.

use fearless_simd::{Level, Simd, dispatch};

use super::{
    Context, World,
    field_cache::CachedField,
    grid::{Grid, take},
    groups::{Aim, Group, Groups, NO_GROUP, WHEN_THERE_IS_TIME},
    kernels::{Contact, Probe},
    stats::{Stats, coarse},
    steer::{Legs, feel},
    units::{Units, flag},
};
use crate::{
    TurnNumber, Vectors,
    math::{Fx, Vec2},
    rts::{
        UnitId,
        ground::{Field, Terrain},
    },
};

/// Small enough to share out evenly, and large enough that a small match never wakes a second thread.
const BATCH: usize = 2048;
const BLOCK: usize = 128;

/// The world as it was when the sweep began.
pub(super) struct Scene<'a> {
    pub turn: TurnNumber,
    pub turns_per_second: u16,
    /// Units look around once in `look_mask + 1` turns.
    pub look_mask: u32,
    /// This turn's draw from the match's generator.
    pub salt: u64,
    pub hand: i32,
    pub terrain: &'a Terrain,
    pub grid: &'a Grid,
    pub buildings: &'a Grid,
    pub teams: &'a [u8; 256],
    pub stats: &'a [Stats; 256],
    pub groups: &'a Groups,
    pub fields: &'a [CachedField],
    pub x: &'a [Fx],
    pub y: &'a [Fx],
    pub owner: &'a [u8],
    pub kind: &'a [u8],
    pub generation: &'a [u16],
    pub spot_x: &'a [i16],
    pub spot_y: &'a [i16],
}

impl<'a> Scene<'a> {
    #[inline]
    pub fn position(&self, slot: usize) -> Vec2 {
        Vec2::new(self.x[slot], self.y[slot])
    }

    #[inline]
    pub fn stats_of(&self, slot: usize) -> &'a Stats {
        &self.stats[usize::from(self.kind[slot])]
    }

    #[inline]
    pub fn probe(&self, slot: usize) -> Probe {
        let (x, y) = (coarse(self.x[slot]), coarse(self.y[slot]));
        Probe { slot: slot as i32, x, y, team: self.teams[usize::from(self.owner[slot])] }
    }
}

/// What a batch did to the rest of the world. Batches are merged in slot order.
#[derive(Clone, Default)]
pub(super) struct Effects {
    /// Who struck at whom.
    pub strikes: Vec<(UnitId, UnitId)>,
    /// The slot and the group of each unit that is done with its order.
    pub departures: Vec<(u32, u32)>,
    /// The slot of each worker that has come as near to its work as it can, and whether that is near enough.
    pub workers: Vec<(u32, bool)>,
    /// Groups with a member that their route does not serve.
    pub reroutes: Vec<u32>,
}

/// One unit while it acts.
pub(super) struct Actor<'a> {
    pub scene: &'a Scene<'a>,
    pub effects: &'a mut Effects,
    pub stats: &'a Stats,
    pub slot: usize,
    pub position: Vec2,
    pub flags: u16,
    pub group: u32,
    pub target: UnitId,
    pub cooldown: u16,
    pub stalled: u16,
}

/// What a unit has decided to do with its legs.
#[derive(Clone, Copy)]
pub(super) enum Intent {
    /// Nothing moves it.
    Stay,
    Stand,
    Fight,
    /// Along a direction, for at most a distance.
    Walk(Vec2, Fx),
    /// Along the group's flow field, which says this direction here.
    Flow(Vec2),
}

impl Intent {
    #[inline]
    fn heading(self) -> [i8; 2] {
        match self {
            Self::Walk(way, _) | Self::Flow(way) => [way.x, way.y].map(|part| (part.to_bits() * 127 / 65_536) as i8),
            _ => [0, 0],
        }
    }
}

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
    fn run<S: Simd>(&mut self, simd: S, scene: &Scene<'_>, mut first: usize, effects: &mut Effects) {
        let (mut intents, mut contacts) = ([Intent::Stay; BLOCK], [Contact::default(); BLOCK]);
        while !self.x.is_empty() {
            let count = self.x.len().min(BLOCK);
            let mut block = self.split_off(count);
            let (intents, contacts) = (&mut intents[..count], &mut contacts[..count]);
            block.decide(simd, scene, first, intents, effects);
            for (index, (intent, contact)) in intents.iter().zip(contacts.iter_mut()).enumerate() {
                let heading = [block.heading_x[index], block.heading_y[index]];
                *contact = feel(simd, scene, first + index, *intent, heading);
            }
            for (index, (intent, contact)) in intents.iter().zip(contacts.iter()).enumerate() {
                let mut legs = Legs::new(scene, first + index);
                let is_arriving = block.flags[index] & flag::ARRIVING != 0;
                legs.carry_out(simd, *intent, *contact, block.group[index], is_arriving, &mut block.stalled[index]);
                Vec2 { x: block.x[index], y: block.y[index] } = legs.position;
            }
            first += count;
        }
    }

    #[inline(always)]
    fn decide<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene<'_>,
        first: usize,
        intents: &mut [Intent],
        effects: &mut Effects,
    ) {
        for (index, intent) in intents.iter_mut().enumerate() {
            let slot = first + index;
            let flags = self.flags[index];
            if flags & flag::BODY == 0
                && (flags & (flag::BUILDING | flag::UNFINISHED) != flag::BUILDING
                    || !scene.stats_of(slot).is_armed && self.group[index] == NO_GROUP)
            {
                *intent = Intent::Stay;
                continue;
            }
            let mut actor = Actor {
                scene,
                effects,
                stats: scene.stats_of(slot),
                slot,
                position: scene.position(slot),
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

impl<'a> Actor<'a> {
    #[inline(always)]
    fn decide<S: Simd>(&mut self, simd: S) -> Intent {
        let group = self.scene.groups.get(self.group);
        self.set(flag::ARRIVING, false);
        let fighting = match group.map(|group| (group, group.aim)) {
            Some((_, Aim::Move)) => None,
            Some((_, Aim::AttackMove | Aim::Patrol)) | None => self.engage(simd),
            Some((group, Aim::Attack(target))) => Some(self.pursue(group, target)),
            Some((group, Aim::Work(_))) => Some(self.go_to_work(group)),
            Some((_, Aim::Halt { hold })) => {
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

    #[inline]
    pub fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    pub fn set(&mut self, flag: u16, on: bool) {
        self.flags = self.flags & !flag | if on { flag } else { 0 };
    }

    /// Whether this is the unit's turn for a costly check that it makes on every `nth` look, a power of two.
    #[inline]
    pub fn looks(&self, nth: u32) -> bool {
        let cycle = (self.scene.look_mask + 1) * nth;
        (self.scene.turn + u32::from(self.flags & flag::PHASE)) & (cycle - 1) == 0
    }

    #[inline]
    pub fn field(&self) -> &'a Field {
        self.scene.fields[self.group as usize].get(self.scene.terrain)
    }

    #[inline]
    pub fn finish_order(&mut self) {
        self.effects.departures.push((self.slot as u32, std::mem::replace(&mut self.group, NO_GROUP)));
        self.set(flag::DIRECT, false);
        self.stalled = 0;
    }

    #[inline]
    pub fn ask_for_route(&mut self, group: &Group) {
        if group.waiting_since.is_none_or(|since| since == WHEN_THERE_IS_TIME)
            && self.effects.reroutes.last() != Some(&self.group)
        {
            self.effects.reroutes.push(self.group);
        }
    }
}

impl World {
    /// Leaves the new positions in the context.
    pub(super) fn sweep(&mut self, context: &mut Context, turn: TurnNumber) {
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
        let [next_x, next_y] = &mut context.next_positions;
        next_x.resize(slots, Fx::ZERO);
        next_y.resize(slots, Fx::ZERO);
        context.effects.resize_with(slots.div_ceil(BATCH), Effects::default);
        let turns_per_second = context.rate.per_second();
        let scene = Scene {
            turn,
            turns_per_second: turns_per_second as u16,
            look_mask: (1 << (turns_per_second * 2 / 5).ilog2()) - 1,
            salt: self.rng.next_u64(),
            hand: context.hand,
            terrain: &context.terrain,
            grid: &context.grid,
            buildings: &context.buildings,
            teams: &context.teams,
            stats: &context.stats,
            groups: &self.groups,
            fields: &context.fields.by_group,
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
        let batches = context.effects.iter_mut().enumerate();
        let jobs = batches.map(|(index, effects)| (rest.split_off(rest.x.len().min(BATCH)), index * BATCH, effects));
        context.workers.for_each(jobs, |(mut batch, first, effects)| {
            dispatch!(level, simd => batch.run(simd, &scene, first, effects));
        });
    }

    pub(super) fn take_next_positions(&mut self, context: &mut Context) {
        std::mem::swap(&mut *self.units.x, &mut context.next_positions[0]);
        std::mem::swap(&mut *self.units.y, &mut context.next_positions[1]);
    }
}
