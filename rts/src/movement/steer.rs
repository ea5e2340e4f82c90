//! Turns what a unit wants and what its neighbours do to it into a new position.

use std::hint::select_unpredictable;

use fearless_simd::Simd;
use phalanx_engine::{
    Rng,
    math::{Angle, Fx, Vec2},
};

use super::actor::{Intent, SweepInput};
use crate::{
    map::Cell,
    neighbours::{Contact, FULL_BRAKE, Probe, blockers_around},
    rules::{Stats, coarse},
};

/// How long a blocked unit tries one way round before it tries the other.
const SECONDS_PER_SIDE: u32 = 10;
/// The pressure above which a standing unit is squeezed off a wall.
const WALL_PRESSURE: i32 = 128;

/// Where a unit walks in this turn.
#[derive(Clone, Copy, Default)]
pub(crate) struct Course {
    pub direction: Vec2,
    /// The farthest that it wants to go.
    pub limit: Fx,
    /// The group whose flow field it follows, if it takes several strides.
    pub field: Option<u32>,
}

impl Course {
    #[inline(always)]
    pub fn along_field(direction: Vec2, group: u32) -> Self {
        Self { direction, limit: Fx::MAX, field: Some(group) }
    }

    /// There is none for a unit that does not walk.
    #[inline(always)]
    pub fn of(intent: Intent, group: u32) -> Option<Self> {
        match intent {
            Intent::Stay | Intent::Stand | Intent::Fight => None,
            Intent::Walk(direction, limit) => Some(Self { direction, limit, field: None }),
            Intent::Flow(direction) => Some(Self::along_field(direction, group)),
        }
    }
}

/// One unit while it moves.
pub(crate) struct Mover<'a> {
    input: &'a SweepInput<'a>,
    stats: &'a Stats,
    slot: usize,
    pub position: Vec2,
    /// The most that a stride may take it in among those who block, if that is being watched.
    intrusion: Option<i32>,
}

impl<'a> Mover<'a> {
    #[inline]
    pub fn new(input: &'a SweepInput<'a>, slot: usize) -> Self {
        Self { input, stats: input.stats_of(slot), slot, position: input.position(slot), intrusion: None }
    }

    /// Moves a unit that wants to walk.
    #[inline(always)]
    pub fn carry_out<S: Simd>(
        &mut self,
        simd: S,
        Course { direction, limit, field }: Course,
        mut contact: Contact,
        is_arriving: bool,
        stalled: &mut u16,
    ) {
        let is_stuck = if contact.blocked {
            let start = self.position;
            let is_stuck = self.walk_round(simd, direction, limit, contact, *stalled);
            let lost = (start - self.position).dot(direction);
            if lost > Fx::ZERO && self.input.behaviour.avoids_blockers {
                // Making up the lost ground will count as headway, so one who steps to and fro would never seem stuck.
                *stalled += 1 + u16::from(lost * 4 > self.stats.stride);
            }
            is_stuck
        } else {
            // A unit that is squeezed waits, or each rank would add its weight to the squeeze.
            let waits = (contact.brake > 0) & (is_arriving | !contact.is_pushing_idle);
            contact.brake = contact.brake.max(contact.pressure * i32::from(waits)).min(FULL_BRAKE);
            if self.insists(contact, *stalled) && !waits {
                // Otherwise two units abreast would wedge in a doorway, and one unit would drive idle ones down a corridor.
                contact.push = Vec2::ZERO;
            }
            // One that covers more than its radius in a turn could pass those who block before they pushed it.
            if self.stats.outruns_radius {
                self.intrusion = Some(
                    blockers_around(simd, self.input.grid_of(self.stats), self.input.probe(self.slot), self.stats)
                        .intrusion,
                );
            }
            self.walk(simd, direction, direction, limit, contact, field)
        };
        // A queue moves on in the end, and a unit that gave up in one would plug it.
        let is_queueing = (contact.brake > 0) & !(contact.blocked | contact.is_pushing_idle | is_arriving);
        let longer = (*stalled).min((16 - 15 * u16::from(is_queueing)) * self.input.turns_per_second) + 1;
        // In the crush at a goal, a lurch forwards is no sign of getting there.
        let shorter = stalled.saturating_sub(u16::from(!is_arriving | (contact.pressure < FULL_BRAKE)));
        let is_held = is_stuck | is_arriving & contact.is_pushing_idle & (contact.brake > FULL_BRAKE / 4);
        *stalled = select_unpredictable(is_held, longer, shorter);
    }

    /// Whether a unit that is stuck, or that idle friends squeeze, ignores their pushes in this turn. It does half of the time.
    #[inline(always)]
    fn insists(&self, contact: Contact, stalled: u16) -> bool {
        let is_stuck = stalled >= self.input.turns_per_second;
        if is_stuck && !contact.is_pushing_idle && self.input.behaviour.always_arrives {
            // Getting round the corner of a door takes many small steps in a row, so it keeps its mind for two cells' walk.
            let spell = self.input.turn / (Fx::from_int(2) / self.stats.step()).ceil().max(1) as u32;
            return Rng::stream(self.input.match_salt ^ u64::from(spell), self.slot as u64)
                .next_u64()
                .is_multiple_of(2);
        }
        (is_stuck || contact.is_pushing_idle && contact.pressure > FULL_BRAKE) && self.random_draw().is_multiple_of(2)
    }

    /// Moves a unit that wants to stand.
    #[inline(always)]
    pub fn stand(&mut self, mut contact: Contact) {
        let static_friction = self.stats.static_friction;
        if contact.pressure > WALL_PRESSURE {
            // Walls push back, or those who are pressed against one would lie along it in a heap.
            let strength = Fx::from_bits((contact.pressure - WALL_PRESSURE).min(1 << 12) * self.stats.radius / 8);
            contact.push += self.input.terrain.away_from_walls(self.position, self.stats.body) * strength;
        }
        if contact.coincident || !contact.push.is_within(static_friction) {
            // At full strength, a packed crowd would overshoot and shiver for ever.
            let (start, damping) = (self.position, 2 + contact.pressure / 512 * 2);
            self.slide(self.push_of(Contact { push: contact.push / damping, ..contact }));
            // What a wall leaves of the push must overcome the grip too.
            if (self.position - start).is_within(static_friction / damping) {
                self.position = start;
            }
        }
    }

    /// Walks along the side of those who block the way, and never in among them. Returns what [`walk`](Self::walk)
    /// does.
    #[inline(always)]
    fn walk_round<S: Simd>(&mut self, simd: S, direction: Vec2, limit: Fx, mut contact: Contact, stalled: u16) -> bool {
        let before = blockers_around(simd, self.input.grid_of(self.stats), self.input.probe(self.slot), self.stats);
        self.intrusion = Some(before.intrusion);
        let away = before.away.direction_and_length().0;
        let mut course = sidestep(self.input, direction, away, stalled);
        contact.push = contact.push - away * contact.push.dot(away).min(Fx::ZERO);
        if course != direction {
            course =
                (course + away * Fx::ratio(std::mem::take(&mut contact.brake), 2 * FULL_BRAKE)).limited_to(Fx::ONE);
        }
        let start = self.position;
        let is_stuck = self.walk(simd, direction, course, limit, contact, None);
        if (self.position - start).is_within(self.stats.stride / 4) {
            // It is in the notch between two, and backs out.
            self.step(simd, away * (self.stats.stride / 2));
        }
        is_stuck
    }

    /// Returns whether it made under a quarter of the headway that it tried for.
    #[inline(always)]
    fn walk<S: Simd>(
        &mut self,
        simd: S,
        direction: Vec2,
        mut course: Vec2,
        limit: Fx,
        contact: Contact,
        field: Option<u32>,
    ) -> bool {
        let start = self.position;
        let throttle = Fx::from_bits((FULL_BRAKE - contact.brake) << 8);
        let (stride, strides) = match self.input.terrain.speed_at(start, self.stats.body.class) {
            None => (self.stats.stride, self.stats.strides),
            // A stride must stay within half a cell.
            Some(percent @ 101..) => (self.stats.stride * percent / 200, self.stats.strides * 2),
            Some(percent) => (self.stats.stride * percent / 100, self.stats.strides),
        };
        let mut length = stride.min(limit);
        self.step(simd, course * (length * throttle) + self.push_of(contact));
        for _ in 1..strides {
            if let Some(group) = field {
                let field = self.input.fields[group as usize].get(self.input.known_to(self.slot));
                let Some(next) = field.at(Cell::of(self.position)).and_then(|flow| flow.direction) else {
                    break;
                };
                course = next;
            }
            let stride = stride.min(limit - length);
            length += stride;
            self.step(simd, course * (stride * throttle));
        }
        (self.position - start).dot(direction) * 4 < length
    }

    /// Takes as much of a stride as does not bring it farther in among those who block.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, by: Vec2) {
        let Some(allowed) = self.intrusion else { return self.slide(by) };
        let (start, probe) = (self.position, self.input.probe(self.slot));
        for halvings in 0..4 {
            self.slide(by / (1 << halvings));
            let moved = Probe { x: coarse(self.position.x), y: coarse(self.position.y), ..probe };
            if blockers_around(simd, self.input.grid_of(self.stats), moved, self.stats).intrusion <= allowed {
                return;
            }
            self.position = start;
        }
    }

    #[inline]
    fn push_of(&self, contact: Contact) -> Vec2 {
        if contact.coincident { self.scatter() } else { contact.push.limited_to(self.stats.push_limit) }
    }

    /// Units on one point part in random directions.
    #[cold]
    fn scatter(&self) -> Vec2 {
        Angle(self.random_draw() as u16).direction() * self.stats.push_limit
    }

    /// This unit's random number for this turn.
    fn random_draw(&self) -> u64 {
        Rng::stream(self.input.salt, self.slot as u64).next_u64()
    }

    #[inline(always)]
    fn slide(&mut self, by: Vec2) {
        self.position = self.input.terrain.slide(self.position, by, self.stats.body);
    }
}

/// Along the side of whatever blocks the way. Dead ahead, everyone turns the same way, so two who meet pass.
#[inline(never)]
fn sidestep(input: &SweepInput<'_>, direction: Vec2, away: Vec2, stalled: u16) -> Vec2 {
    let side = away.perpendicular() * input.sidestep_sign;
    if stalled > input.turns_per_second * 3 / 2 {
        // The shorter way round each body leads into the notch between two, so keep to one side for a while.
        let period = input.turn / (SECONDS_PER_SIDE * u32::from(input.turns_per_second));
        return if period.is_multiple_of(2) { side } else { -side };
    }
    if away.dot(direction) >= Fx::ZERO {
        return direction;
    }
    let along = side.dot(direction);
    side * if along < Fx::ZERO { along.min(-Fx::HALF) } else { along.max(Fx::HALF) }
}
