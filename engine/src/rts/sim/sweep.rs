//! Lets every unit act, in batches that threads share out.

use fearless_simd::{Level, Simd, dispatch};

use super::{
    Context, World,
    grid::{Grid, take},
    groups::{Aim, Group, Groups, NO_GROUP},
    kernels::Probe,
    routing::CachedField,
    stats::{Stats, coarse},
    units::{NOBODY, Units, flag},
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

/// The world as it was when the sweep began.
pub(super) struct Scene<'a> {
    pub turn: TurnNumber,
    pub turns_per_second: u16,
    /// Units look around once in `look_mask + 1` turns.
    pub look_mask: u32,
    /// This turn's draw from the match's generator.
    pub salt: u64,
    pub largest_radius: i32,
    pub terrain: &'a Terrain,
    pub grid: &'a Grid,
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

/// What a batch did to the rest of the world. Batches are merged in slot order.
#[derive(Default)]
pub(super) struct Effects {
    /// The slot that was struck, and the damage.
    pub hits: Vec<(u32, i32)>,
    /// A group for each unit that left one.
    pub departures: Vec<u32>,
    /// Groups with a member that their route does not serve.
    pub reroutes: Vec<u32>,
}

/// One unit while it acts.
pub(super) struct Actor<'a> {
    pub scene: &'a Scene<'a>,
    pub effects: &'a mut Effects,
    pub stats: &'a Stats,
    pub slot: usize,
    pub owner: u8,
    pub position: Vec2,
    pub flags: u8,
    pub group: u32,
    pub target: UnitId,
    pub cooldown: u16,
    pub stalled: u16,
    pub heading: [i8; 2],
}

/// What a unit has decided to do with its legs.
#[derive(Clone, Copy)]
pub(super) enum Intent {
    Stand,
    Fight,
    /// Along a direction, for at most a distance.
    Walk(Vec2, Fx),
    /// Along the group's flow field, which says this direction here.
    Flow(Vec2),
}

/// The columns that units write, cut to one batch.
struct Batch<'a> {
    x: &'a mut [Fx],
    y: &'a mut [Fx],
    flags: &'a mut [u8],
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

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, scene: &Scene<'_>, first: usize, effects: &mut Effects) {
        let count = self.x.len();
        // Cutting every column to one length lets the compiler drop the checks in the loop.
        let own = self.split_off(count);
        let slots = first..first + count;
        let (x, y) = (&scene.x[slots.clone()], &scene.y[slots.clone()]);
        let (owner, kind) = (&scene.owner[slots.clone()], &scene.kind[slots]);
        for index in 0..count {
            if owner[index] == NOBODY {
                (own.x[index], own.y[index]) = (x[index], y[index]);
                continue;
            }
            let mut actor = Actor {
                scene,
                effects,
                stats: &scene.stats[usize::from(kind[index])],
                slot: first + index,
                owner: owner[index],
                position: Vec2::new(x[index], y[index]),
                flags: own.flags[index],
                group: own.group[index],
                target: UnitId(own.target[index]),
                cooldown: own.cooldown[index].saturating_sub(1),
                stalled: own.stalled[index],
                heading: [0, 0],
            };
            actor.act(simd);
            (own.x[index], own.y[index]) = (actor.position.x, actor.position.y);
            (own.flags[index], own.group[index], own.target[index]) = (actor.flags, actor.group, actor.target.0);
            (own.cooldown[index], own.stalled[index]) = (actor.cooldown, actor.stalled);
            [own.heading_x[index], own.heading_y[index]] = actor.heading;
        }
    }
}

impl<'a> Actor<'a> {
    #[inline(always)]
    fn act<S: Simd>(&mut self, simd: S) {
        let group = self.scene.groups.get(self.group);
        let fighting = match group.map(|group| (group, group.aim)) {
            Some((_, Aim::Move)) => None,
            Some((group, Aim::Attack(target))) => Some(self.pursue(group, target)),
            Some((_, Aim::AttackMove)) | None => self.engage(simd),
        };
        let intent = fighting.or_else(|| Some(self.travel(group?))).unwrap_or(Intent::Stand);
        self.set(flag::FIGHTING, matches!(intent, Intent::Fight));
        self.steer(simd, intent);
    }

    #[inline]
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    pub fn set(&mut self, flag: u8, on: bool) {
        self.flags = self.flags & !flag | if on { flag } else { 0 };
    }

    /// Whether this is the unit's turn for a costly check that it makes on every `nth` look, a power of two.
    #[inline]
    pub fn looks(&self, nth: u32) -> bool {
        let cycle = (self.scene.look_mask + 1) * nth;
        (self.scene.turn + u32::from(self.flags & flag::PHASE)) & (cycle - 1) == 0
    }

    #[inline]
    pub fn probe(&self) -> Probe {
        let (x, y) = (coarse(self.position.x), coarse(self.position.y));
        Probe { slot: self.slot as i32, x, y, owner: self.owner, largest_radius: self.scene.largest_radius }
    }

    #[inline]
    pub fn field(&self) -> &'a Field {
        &self.scene.fields[self.group as usize].field
    }

    #[inline]
    pub fn finish_order(&mut self) {
        self.effects.departures.push(std::mem::replace(&mut self.group, NO_GROUP));
        self.set(flag::DIRECT, false);
        self.stalled = 0;
    }

    #[inline]
    pub fn ask_for_route(&mut self, group: &Group) {
        if group.waiting_since.is_none() && self.effects.reroutes.last() != Some(&self.group) {
            self.effects.reroutes.push(self.group);
        }
    }
}

impl World {
    pub(super) fn sweep(&mut self, context: &mut Context, turn: TurnNumber) {
        let slots = self.units.slots();
        let Units {
            x,
            y,
            hp: _,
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
            largest_radius: context.largest_radius,
            terrain: &context.terrain,
            grid: &context.grid,
            stats: &context.stats,
            groups: &self.groups,
            fields: &context.fields,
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
        std::mem::swap(&mut **x, next_x);
        std::mem::swap(&mut **y, next_y);
    }
}
