//! Stats that change. Factions, research, statuses and auras all change them by the one formula of [`Modifier`].

use phalanx_engine::math::Fx;
use serde::{Deserialize, Serialize};

use super::{
    definitions::{BILLION, MAX_RESOURCES, UnitType, UnitTypeId},
    weapons::MAX_WEAPONS,
};

/// A value of a unit type that a [`Modifier`] can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the field of `UnitType` with the same name")]
pub enum Stat {
    Hp,
    Regen,
    Defence,
    Damage,
    Range,
    Reload,
    Speed,
    Sight,
    Energy,
    EnergyRegen,
    Gathers,
    GatherTime,
}

const ONE: i64 = 1 << 16;

impl Stat {
    /// Every stat.
    pub const ALL: [Self; 12] = {
        use Stat::*;
        [Hp, Regen, Defence, Damage, Range, Reload, Speed, Sight, Energy, EnergyRegen, Gathers, GatherTime]
    };

    /// Its key in a rules file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hp => "hp",
            Self::Regen => "regen",
            Self::Defence => "defence",
            Self::Damage => "damage",
            Self::Range => "range",
            Self::Reload => "reload",
            Self::Speed => "speed",
            Self::Sight => "sight",
            Self::Energy => "energy",
            Self::EnergyRegen => "energy_regen",
            Self::Gathers => "gathers",
            Self::GatherTime => "gather_time",
        }
    }

    pub(super) fn is_whole(self) -> bool {
        matches!(self, Self::Hp | Self::Defence | Self::Damage | Self::Energy | Self::Gathers)
    }

    /// The least and the most that it can become, in 65,536ths.
    pub(super) fn limits(self) -> (i64, i64) {
        let billion = i64::from(BILLION) * ONE;
        match self {
            Self::Hp | Self::Damage | Self::Energy => (ONE, billion),
            Self::Defence => (0, billion),
            Self::Regen | Self::EnergyRegen => (0, 10_000 * ONE),
            Self::Range | Self::Sight => (0, 32 * ONE),
            Self::Reload => (0, 60 * ONE),
            Self::Speed => (ONE / 8, 32 * ONE),
            Self::Gathers => (ONE, i64::from(u16::MAX) * ONE),
            Self::GatherTime => (1, 10_000 * ONE),
        }
    }

    /// Whether a type has this stat. No modifier gives a weapon to the unarmed, or speed to a building.
    pub fn is_of(self, unit: &UnitType) -> bool {
        match self {
            _ if unit.resource().is_some() => false,
            Self::Hp | Self::Regen | Self::Defence | Self::Sight => true,
            Self::Damage | Self::Range | Self::Reload => unit.damage > 0,
            Self::Speed => unit.speed > Fx::ZERO,
            Self::Energy | Self::EnergyRegen => unit.energy > 0,
            Self::Gathers | Self::GatherTime => unit.is_worker(),
        }
    }

    /// A type's own value, in 65,536ths. Of several loads or weapons, it is the highest.
    pub(super) fn base_of(self, unit: &UnitType) -> i64 {
        let (whole, fixed) = (|value: u32| i64::from(value) * ONE, |value: Fx| i64::from(value.to_bits()));
        match self {
            Self::Hp => whole(unit.hp),
            Self::Regen => fixed(unit.regen),
            Self::Defence => whole(unit.defence),
            Self::Damage => whole(unit.weapons.iter().map(|it| it.damage).fold(unit.damage, u32::max)),
            Self::Range => fixed(unit.weapons.iter().map(|it| it.range).fold(unit.range, Fx::max)),
            Self::Reload => fixed(unit.weapons.iter().map(|it| it.reload).fold(unit.reload, Fx::max)),
            Self::Speed => fixed(unit.speed),
            Self::Sight => fixed(unit.sight),
            Self::Energy => whole(unit.energy),
            Self::EnergyRegen => fixed(unit.energy_regen),
            Self::Gathers => whole(unit.gathers.iter().copied().max().unwrap_or(0)),
            Self::GatherTime => fixed(unit.gather_time),
        }
    }
}

/// A change to one stat of some types.
///
/// With all the modifiers that a unit is under, a stat is `(base + every add) * (100 + every percent) / 100`. So their
/// order never matters. A whole stat is then rounded to the nearest number, and none falls below its lower limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Modifier {
    /// The types that it changes. If there are none, it changes every type that has the stat.
    pub types: Vec<UnitTypeId>,
    /// What it changes.
    pub stat: Stat,
    /// What it adds, in 65,536ths.
    pub add: i64,
    /// The percentage that it adds.
    pub percent: i32,
}

impl Modifier {
    pub(crate) fn changes(&self, kind: UnitTypeId) -> bool {
        self.types.is_empty() || self.types.contains(&kind)
    }
}

/// The sum of some modifiers of one stat.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Change {
    add: i128,
    percent: i128,
}

impl Change {
    pub fn include(&mut self, add: i64, percent: i32) {
        self.add += i128::from(add);
        self.percent += i128::from(percent);
    }

    /// In 65,536ths, and before any limit.
    pub fn applied_to(self, base: i64) -> i128 {
        (i128::from(base) + self.add).max(0) * (100 + self.percent).max(0) / 100
    }

    fn limited(self, stat: Stat, base: i64) -> i64 {
        let (least, most) = stat.limits();
        if self == Self::default() { base } else { self.applied_to(base).clamp(least.into(), most.into()) as i64 }
    }

    pub fn fixed(self, stat: Stat, base: Fx) -> Fx {
        Fx::from_bits(self.limited(stat, base.to_bits().into()) as i32)
    }

    pub fn whole(self, stat: Stat, base: u32) -> u32 {
        ((self.limited(stat, i64::from(base) * ONE) + ONE / 2) / ONE) as u32
    }
}

/// The stats of a unit, with its modifiers applied. Each means what the field of [`UnitType`] with its name means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`UnitType` explains them")]
pub struct Attributes {
    pub hp: u32,
    pub regen: Fx,
    pub defence: u32,
    /// In the order of [`UnitType::all_weapons`]. Those that it does not have do no damage.
    pub weapons: [WeaponAttributes; MAX_WEAPONS],
    pub speed: Fx,
    pub sight: Fx,
    pub energy: u32,
    pub energy_regen: Fx,
    pub gathers: [u16; MAX_RESOURCES],
    pub gather_time: Fx,
}

/// The stats of a weapon, with its unit's modifiers applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`UnitType` explains them")]
pub struct WeaponAttributes {
    pub damage: u32,
    pub range: Fx,
    pub reload: Fx,
}

impl Attributes {
    pub(crate) fn new<'a>(unit: &UnitType, modifiers: impl Iterator<Item = &'a Modifier>) -> Self {
        let mut changes = [Change::default(); Stat::ALL.len()];
        for modifier in modifiers.filter(|modifier| modifier.stat.is_of(unit)) {
            changes[modifier.stat as usize].include(modifier.add, modifier.percent);
        }
        let whole = |stat: Stat, base: u32| changes[stat as usize].whole(stat, base);
        let fixed = |stat: Stat| Fx::from_bits(changes[stat as usize].limited(stat, stat.base_of(unit)) as i32);
        let load = |resource: usize| unit.gathers.get(resource).copied().filter(|load| *load > 0);
        let weapon = |index: usize| {
            let further = || unit.weapons.get(index - 1).map(|it| (it.damage, it.range, it.reload));
            let (damage, range, reload) = if index == 0 { (unit.damage, unit.range, unit.reload) } else { further()? };
            let (range, reload) = (
                changes[Stat::Range as usize].fixed(Stat::Range, range),
                changes[Stat::Reload as usize].fixed(Stat::Reload, reload),
            );
            Some(WeaponAttributes { damage: whole(Stat::Damage, damage), range, reload })
        };
        Self {
            hp: whole(Stat::Hp, unit.hp),
            regen: fixed(Stat::Regen),
            defence: whole(Stat::Defence, unit.defence),
            weapons: std::array::from_fn(|index| weapon(index).unwrap_or_default()),
            speed: fixed(Stat::Speed),
            sight: fixed(Stat::Sight).max(fixed(Stat::Range)),
            energy: whole(Stat::Energy, unit.energy),
            energy_regen: fixed(Stat::EnergyRegen),
            gathers: std::array::from_fn(|it| load(it).map_or(0, |load| whole(Stat::Gathers, load) as u16)),
            gather_time: fixed(Stat::GatherTime),
        }
    }
}
