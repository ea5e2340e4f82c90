//! Turns what a unit wants and what its neighbours do to it into a new position.

use fearless_simd::Simd;

use super::{
    kernels::{Contact, FULL_BRAKE, feel_standing, feel_walking},
    sweep::{Actor, Intent},
    units::flag,
};
use crate::{
    Rng,
    math::{Angle, Fx, Vec2},
    rts::Cell,
};

impl Actor<'_> {
    #[inline(always)]
    pub(super) fn steer<S: Simd>(&mut self, simd: S, intent: Intent) {
        if self.has(flag::HOLDING) || !self.stats.can_move() {
            return;
        }
        let (grid, probe) = (self.scene.grid, self.probe());
        let (direction, limit) = match intent {
            Intent::Walk(direction, limit) => (direction, limit),
            Intent::Flow(direction) => (direction, Fx::MAX),
            Intent::Stand | Intent::Fight => {
                let contact = feel_standing(simd, grid, probe, self.stats, matches!(intent, Intent::Stand));
                return self.stand(contact);
            }
        };
        self.heading = [direction.x, direction.y].map(|part| (part.to_bits() * 127 / 65_536) as i8);
        let contact = feel_walking(simd, grid, probe, self.stats, self.heading);
        self.walk(direction, limit, contact, matches!(intent, Intent::Flow(_)));
    }

    #[inline]
    fn stand(&mut self, contact: Contact) {
        // Like friction, this lets a crowd come to a complete rest.
        let grip = Fx::from_bits(self.stats.radius << 3).min(self.stats.push_limit);
        if contact.coincident || !contact.push.is_within(grip) {
            self.slide(self.push_of(contact));
        }
    }

    #[inline]
    fn walk(&mut self, direction: Vec2, limit: Fx, contact: Contact, follows_field: bool) {
        let start = self.position;
        let throttle = Fx::from_bits((FULL_BRAKE - contact.brake) << 8);
        let mut course = if contact.blocked { sidestep(direction, contact.push) } else { direction };
        let mut length = self.stats.stride.min(limit);
        self.slide(course * (length * throttle) + self.push_of(contact));
        for _ in 1..self.stats.strides {
            if follows_field && !contact.blocked {
                let Some(next) = self.field().at(Cell::of(self.position)).and_then(|flow| flow.direction) else {
                    break;
                };
                course = next;
            }
            let stride = self.stats.stride.min(limit - length);
            length += stride;
            self.slide(course * (stride * throttle));
        }
        let stuck = (self.position - start).dot(direction) * 4 < length;
        let longest = 16 * self.scene.turns_per_second;
        self.stalled = if stuck { self.stalled.min(longest) + 1 } else { self.stalled.saturating_sub(1) };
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
fn sidestep(direction: Vec2, push: Vec2) -> Vec2 {
    let away = push.direction_and_length().0;
    if away.dot(direction) >= Fx::ZERO {
        return direction;
    }
    let along = away.perpendicular().dot(direction);
    away.perpendicular() * if along < Fx::ZERO { along.min(-Fx::HALF) } else { along.max(Fx::HALF) }
}
