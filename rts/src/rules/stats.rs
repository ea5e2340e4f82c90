//! The values of one unit type, converted from cells and seconds to what the loops of a turn use.

use phalanx_engine::{Rate, math::Fx};

use super::definitions::{MAX_ARMOURS, UnitType};
use crate::{map::Body, revision::Behaviour};

/// Distances between units are measured in 256ths of a cell, so that their squares fit 32-bit vector lanes.
#[inline]
pub(crate) fn coarse(length: Fx) -> i32 {
    length.to_bits() >> 8
}

/// The nearest whole number of turns, and at least one.
#[inline]
pub(crate) fn whole_turns(seconds: Fx, rate: Rate) -> u32 {
    ((i64::from(seconds.to_bits()) * i64::from(rate.per_second()) + (1 << 15)) >> 16).max(1) as u32
}

/// Bodies never quite touch, because they push apart. A strike therefore always crosses at least this gap.
const LEAST_RANGE: i32 = 32;
/// A weapon of less range and without a projectile is swung, so a wall stops it.
const MELEE_RANGE: Fx = Fx::from_int(2);

#[derive(Clone, Copy, Default)]
pub(crate) struct Stats {
    pub body: Body,
    /// The radius as a [`coarse`] length.
    pub radius: i32,
    /// `range` and `sight` are [`coarse`] lengths, from the unit's centre to the target's edge.
    pub range: i32,
    pub sight: i32,
    /// Turns an overlap's square into 256ths of this unit's own squared width, with 16 fraction bits.
    pub softness: i32,
    /// A turn's walk is this many strides, each of at most half a cell, so that none can cross a wall.
    pub strides: i32,
    pub stride: Fx,
    /// Whether it walks farther than its radius in a turn.
    pub outruns_radius: bool,
    /// The farthest that neighbours push it in a turn: with a stride, still under a cell.
    pub push_limit: Fx,
    /// The push that it withstands while it stands. Like friction, this lets a crowd come to a complete rest.
    pub static_friction: Fx,
    pub is_armed: bool,
    pub reload_turns: u16,
    /// The ground that it gets in a formation, in square cells.
    pub room: Fx,
    /// From a worker's centre to the edge of its work.
    pub reach: Fx,
    /// The side of a structure's square.
    pub size: u8,
    /// Whether a wall stops its strikes.
    pub is_melee: bool,
    pub has_projectile: bool,
    pub is_worker: bool,
    /// How much enemies prefer it as a target.
    pub priority: u8,
    /// The index of its armour, or one past the last if it has none.
    armour: u8,
    /// A bit for each such index against which its weapon does damage.
    hurts: u64,
}

impl Stats {
    pub fn new(unit: &UnitType, rate: Rate, behaviour: Behaviour) -> Self {
        let (radius, step) = (coarse(unit.radius()), unit.speed / rate.per_second() as i32);
        let strides = (step * 2).ceil();
        let spacing = unit.radius() * Fx::ratio(23, 10);
        let push_limit = (step * Fx::ratio(5, 8)).min(Fx::ratio(2, 5));
        let (stride, body) =
            (step / strides.max(1), if unit.is_unit() { Body::of(unit.radius()) } else { Body::default() });
        let spared = (0..).zip(&unit.versus).filter(|(_, share)| **share == 0).fold(0, |set, (it, _)| set | 1 << it);
        Self {
            body: if behaviour.always_arrives { body.with_stride(stride) } else { body },
            radius,
            range: radius + coarse(unit.range).max(LEAST_RANGE),
            sight: radius + coarse(unit.sight).max(LEAST_RANGE),
            softness: (1 << 22) / (radius * radius),
            strides,
            stride,
            outruns_radius: step > unit.radius(),
            push_limit,
            static_friction: Fx::from_bits(radius << 2).min(push_limit / 2),
            is_armed: unit.damage > 0,
            reload_turns: whole_turns(unit.reload, rate) as u16,
            room: spacing * spacing,
            reach: unit.radius() + Fx::ratio(3, 8),
            size: unit.size().unwrap_or(0),
            is_melee: behaviour.walls_stop_reach && unit.range < MELEE_RANGE && unit.projectile_speed == Fx::ZERO,
            has_projectile: unit.projectile_speed > Fx::ZERO,
            is_worker: unit.is_worker(),
            priority: unit.target_priority(),
            armour: unit.armour.unwrap_or(MAX_ARMOURS as u8),
            hurts: if unit.damage > 0 { !spared } else { 0 },
        }
    }

    #[inline]
    pub fn can_move(&self) -> bool {
        self.strides > 0
    }

    /// How far it walks in a turn.
    #[inline]
    pub fn step(&self) -> Fx {
        self.stride * self.strides
    }

    #[inline]
    pub fn can_hurt(&self, target: &Self) -> bool {
        self.hurts >> target.armour & 1 == 1
    }
}
