//! Turns what a unit wants and what its neighbours do to it into a new position.

use fearless_simd::Simd;

use super::{
    kernels::{Contact, FULL_BRAKE, feel_standing, feel_walking},
    stats::Stats,
    sweep::{Intent, Scene},
};
use crate::{
    Rng,
    math::{Angle, Fx, Vec2},
    rts::Cell,
};

/// How long a blocked unit tries one way round before it tries the other.
const SECONDS_PER_HAND: u32 = 10;
/// How many times longer a unit waits in a queue than anywhere else before it gives up.
const QUEUE_PATIENCE: u32 = 4;

#[inline(always)]
pub(super) fn feel<S: Simd>(simd: S, scene: &Scene<'_>, slot: usize, intent: Intent, heading: [i8; 2]) -> Contact {
    let (grid, probe, stats) = (scene.grid, scene.probe(slot), scene.stats_of(slot));
    match intent {
        Intent::Stay => Contact::default(),
        Intent::Stand | Intent::Fight => feel_standing(simd, grid, probe, stats, matches!(intent, Intent::Stand)),
        Intent::Walk(..) | Intent::Flow(_) => feel_walking(simd, grid, probe, stats, heading),
    }
}

/// One unit while it moves.
pub(super) struct Legs<'a> {
    scene: &'a Scene<'a>,
    stats: &'a Stats,
    slot: usize,
    pub position: Vec2,
}

impl<'a> Legs<'a> {
    #[inline]
    pub fn new(scene: &'a Scene<'a>, slot: usize) -> Self {
        Self { scene, stats: scene.stats_of(slot), slot, position: scene.position(slot) }
    }

    #[inline(always)]
    pub fn carry_out(&mut self, intent: Intent, contact: Contact, group: u32, stalled: &mut u16) {
        let (direction, limit, field) = match intent {
            Intent::Stay => return,
            Intent::Stand | Intent::Fight => return self.stand(contact),
            Intent::Walk(direction, limit) => (direction, limit, None),
            Intent::Flow(direction) => (direction, Fx::MAX, Some(group)),
        };
        let course = if contact.blocked { sidestep(self.scene, direction, contact.push, *stalled) } else { direction };
        *stalled = if self.walk(direction, course, limit, contact, field) {
            // Most queues move on in the end, and a unit that gave up in one would plug it.
            let counts = *stalled == 0 || !contact.is_queueing() || self.scene.turn.is_multiple_of(QUEUE_PATIENCE);
            (*stalled).min(16 * self.scene.turns_per_second) + u16::from(counts)
        } else {
            stalled.saturating_sub(1)
        };
    }

    #[inline(always)]
    fn stand(&mut self, contact: Contact) {
        let grip = self.stats.grip;
        if contact.coincident || !contact.push.is_within(grip) {
            let start = self.position;
            // At full strength, a packed crowd would overshoot and shiver for ever.
            self.slide(self.push_of(Contact { push: contact.push / 2, ..contact }));
            // What a wall leaves of the push must overcome the grip too.
            if (self.position - start).is_within(grip / 2) {
                self.position = start;
            }
        }
    }

    /// Returns whether it made under a quarter of the headway that it tried for.
    #[inline(always)]
    fn walk(&mut self, direction: Vec2, mut course: Vec2, limit: Fx, contact: Contact, field: Option<u32>) -> bool {
        let start = self.position;
        let throttle = Fx::from_bits((FULL_BRAKE - contact.brake) << 8);
        let mut length = self.stats.stride.min(limit);
        self.slide(course * (length * throttle) + self.push_of(contact));
        for _ in 1..self.stats.strides {
            if let Some(group) = field.filter(|_| !contact.blocked) {
                let field = &self.scene.fields[group as usize].field;
                let Some(next) = field.at(Cell::of(self.position)).and_then(|flow| flow.direction) else {
                    break;
                };
                course = next;
            }
            let stride = self.stats.stride.min(limit - length);
            length += stride;
            self.slide(course * (stride * throttle));
        }
        (self.position - start).dot(direction) * 4 < length
    }

    #[inline]
    fn push_of(&self, contact: Contact) -> Vec2 {
        if contact.coincident { self.scatter() } else { contact.push.limited_to(self.stats.push_limit) }
    }

    /// Units on one point part in random directions.
    #[cold]
    fn scatter(&self) -> Vec2 {
        Angle(Rng::stream(self.scene.salt, self.slot as u64).next_u64() as u16).direction() * self.stats.push_limit
    }

    #[inline]
    fn slide(&mut self, by: Vec2) {
        self.position = self.scene.terrain.slide(self.position, by, self.stats.body);
    }
}

/// Along the side of whatever blocks the way. Dead ahead, everyone turns the same way, so two who meet pass.
#[inline(never)]
fn sidestep(scene: &Scene<'_>, direction: Vec2, push: Vec2, stalled: u16) -> Vec2 {
    let away = push.direction_and_length().0;
    if stalled > scene.turns_per_second / 2 {
        // The shorter way round each body leads into the notch between two, so keep to one hand for a while.
        let spell = scene.turn / (SECONDS_PER_HAND * u32::from(scene.turns_per_second));
        return if spell.is_multiple_of(2) { away.perpendicular() } else { -away.perpendicular() };
    }
    if away.dot(direction) >= Fx::ZERO {
        return direction;
    }
    let along = away.perpendicular().dot(direction);
    away.perpendicular() * if along < Fx::ZERO { along.min(-Fx::HALF) } else { along.max(Fx::HALF) }
}
