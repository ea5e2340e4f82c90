//! The values of one unit type, converted from cells and seconds to what the loops of a turn use.

use phalanx_engine::{Rate, math::Fx};

use super::{
    definitions::{MAX_ARMOURS, UnitType},
    modifiers::{Attributes, WeaponAttributes},
    weapons::{MAX_WEAPONS, Weapon},
};
use crate::{
    map::{Body, Medium},
    revision::Behaviour,
};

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

/// The squared radius, in whole cells, of the disc in which the fog is lifted for something that sees this far from its centre.
pub(crate) fn fog_disc(reach: Fx) -> u16 {
    // From the middle of one cell to the middle of another, so whatever a unit notices is always visible.
    let radius = reach + Fx::ratio(1415, 1000);
    (radius * radius).floor() as u16
}

/// Bodies never quite touch, because they push apart. A strike therefore always crosses at least this gap.
const LEAST_RANGE: i32 = 32;
/// A weapon of less range and without a projectile is swung, so a wall stops it.
const MELEE_RANGE: Fx = Fx::from_int(2);

#[derive(Clone, Copy, Default)]
pub(crate) struct WeaponStats {
    /// `range` and `min_range` are [`coarse`] lengths, from the unit's centre to the target's edge. Without a minimum it is 0.
    pub range: i32,
    pub min_range: i32,
    pub wind_up_turns: u16,
    /// From a strike to the next wind-up.
    pub reload_turns: u16,
    /// Whether a wall stops its strikes.
    pub is_melee: bool,
    pub has_projectile: bool,
    /// For the ground and for the air, a bit for each armour against which it does damage.
    hurts: [u64; 2],
}

impl WeaponStats {
    fn new(weapon: &Weapon, modified: WeaponAttributes, radius: i32, rate: Rate, behaviour: Behaviour) -> Self {
        let spared = (0..).zip(&weapon.versus).filter(|(_, share)| **share == 0).fold(0, |set, (it, _)| set | 1 << it);
        let hurts = |medium: Medium| if weapon.damage > 0 && weapon.targets.include(medium) { !spared } else { 0 };
        let turns = whole_turns(modified.reload, rate);
        let wind_up = if weapon.wind_up > Fx::ZERO { whole_turns(weapon.wind_up, rate).min(turns - 1) } else { 0 };
        let range = coarse(modified.range).max(LEAST_RANGE);
        Self {
            range: radius + range,
            min_range: if weapon.min_range > Fx::ZERO { radius + coarse(weapon.min_range).min(range - 128) } else { 0 },
            wind_up_turns: wind_up as u16,
            reload_turns: (turns - wind_up) as u16,
            is_melee: behaviour.walls_stop_reach && weapon.range < MELEE_RANGE && weapon.projectile_speed == Fx::ZERO,
            has_projectile: weapon.projectile_speed > Fx::ZERO,
            hurts: [hurts(Medium::Land), hurts(Medium::Air)],
        }
    }

    #[inline]
    pub fn can_hurt(&self, target: &Stats) -> bool {
        self.hurts[usize::from(target.flies)] >> target.armour & 1 == 1
    }

    /// Whether a target at this squared coarse distance is within the minimum range.
    #[inline]
    pub fn is_too_near(&self, target: &Stats, distance_squared: i64) -> bool {
        self.min_range > 0 && distance_squared < i64::from(self.min_range + target.radius).pow(2)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Stats {
    pub body: Body,
    /// The radius as a [`coarse`] length.
    pub radius: i32,
    /// `range`, which is that of its longest weapon, and `sight` are [`coarse`] lengths, from the unit's centre to the target's edge.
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
    pub is_stunned: bool,
    /// See [`fog_disc`].
    pub fog_disc: u16,
    /// The ground that it gets in a formation, in square cells.
    pub room: Fx,
    /// From a worker's centre to the edge of its work.
    pub reach: Fx,
    /// The side of a structure's square.
    pub size: u8,
    pub flies: bool,
    /// Whether it has a weapon for the ground, and one for the air.
    pub strikes_layers: [bool; 2],
    /// The most that it turns in a turn, as an `Angle`, or 0 if it turns at once.
    pub turn_step: u16,
    pub is_worker: bool,
    /// How much enemies prefer it as a target.
    pub priority: u8,
    /// The index of its armour, or one past the last if it has none.
    armour: u8,
    weapon_count: u8,
    pub weapons: [WeaponStats; MAX_WEAPONS],
}

impl Stats {
    pub fn new(unit: &UnitType, attributes: &Attributes, rate: Rate, behaviour: Behaviour) -> Self {
        let (radius, step) = (coarse(unit.radius()), attributes.speed / rate.per_second() as i32);
        let strides = (step * 2).ceil();
        let spacing = unit.radius() * Fx::ratio(23, 10);
        let push_limit = (step * Fx::ratio(5, 8)).min(Fx::ratio(2, 5));
        let (stride, body) = (
            step / strides.max(1),
            if unit.is_unit() { Body::of(unit.radius()).over(unit.medium) } else { Body::default() },
        );
        let mut weapons = [WeaponStats::default(); MAX_WEAPONS];
        for ((stats, weapon), modified) in weapons.iter_mut().zip(unit.all_weapons()).zip(attributes.weapons) {
            *stats = WeaponStats::new(&weapon, modified, radius, rate, behaviour);
        }
        let turn_step = unit.turn_rate.to_bits() / 360 / rate.per_second() as i32;
        Self {
            body: if behaviour.always_arrives { body.with_stride(stride) } else { body },
            radius,
            range: weapons.iter().map(|weapon| weapon.range).max().unwrap_or(radius),
            sight: radius + coarse(attributes.sight).max(LEAST_RANGE),
            softness: (1 << 22) / (radius * radius),
            strides,
            stride,
            outruns_radius: step > unit.radius(),
            push_limit,
            static_friction: Fx::from_bits(radius << 2).min(push_limit / 2),
            is_armed: unit.damage > 0,
            is_stunned: false,
            fog_disc: fog_disc(unit.radius() + attributes.sight),
            room: spacing * spacing,
            reach: unit.radius() + Fx::ratio(3, 8),
            size: unit.size().unwrap_or(0),
            strikes_layers: [Medium::Land, Medium::Air].map(|medium| unit.can_strike(medium)),
            flies: unit.medium == Medium::Air,
            turn_step: if unit.turn_rate > Fx::ZERO { turn_step.clamp(1, 1 << 15) as u16 } else { 0 },
            is_worker: unit.is_worker(),
            priority: unit.target_priority(),
            armour: unit.armour.unwrap_or(MAX_ARMOURS as u8),
            weapon_count: 1 + unit.weapons.len() as u8,
            weapons,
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
        self.weapons[0].can_hurt(target)
            || self.weapon_count > 1 && self.weapons[1..].iter().any(|it| it.can_hurt(target))
    }

    /// The index of the weapon for a target at this squared coarse distance. It is the first that can hurt the target from
    /// here, or else the first that could after a walk.
    #[inline(always)]
    pub fn choose_weapon(&self, target: &Self, distance_squared: i64) -> usize {
        if self.weapon_count <= 1 { 0 } else { self.choose_among_several(target, distance_squared) % MAX_WEAPONS }
    }

    #[inline(never)]
    fn choose_among_several(&self, target: &Self, distance_squared: i64) -> usize {
        let drawbacks = |index: &usize| {
            let weapon = &self.weapons[*index];
            let is_too_far = distance_squared > i64::from(weapon.range + target.radius).pow(2);
            let misses_layer = weapon.hurts[usize::from(target.flies)] == 0;
            (misses_layer, !weapon.can_hurt(target), weapon.is_too_near(target, distance_squared), is_too_far)
        };
        (0..usize::from(self.weapon_count)).min_by_key(drawbacks).unwrap_or(0)
    }

    pub fn longest_wind_up(&self) -> u16 {
        self.weapons.iter().map(|weapon| weapon.wind_up_turns).max().unwrap_or(0)
    }

    /// Whether it has a weapon that can hurt a target over a wall, across this coarse distance from its centre.
    pub fn shoots_over(&self, target: &Self, distance: i32) -> bool {
        let is_fit = |weapon: &WeaponStats| !weapon.is_melee && weapon.range >= distance && weapon.can_hurt(target);
        self.weapons.iter().any(is_fit)
    }
}
