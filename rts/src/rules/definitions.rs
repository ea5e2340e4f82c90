//! The types that hold the rules: unit types, resources and the start of a skirmish.

use std::ops::Index;

use phalanx_engine::{SetupError, math::Fx};
use serde::{Deserialize, Serialize};

use super::abilities::{AimedWeapon, Teleport};
use crate::revision::{
    layout::{List, Plain},
    revised,
};

/// The units, buildings and resources of a match. Lengths are in cells and times in seconds, whatever the rate.
///
/// Each key of a rules file has the field of the same name. `docs/rules.md` gives their limits and defaults.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// From 1 to 256 types, with names that differ in more than letter case.
    pub types: Vec<UnitType>,
    /// What is gathered and spent. Stocks, costs and loads list amounts in this order.
    pub resources: Vec<Resource>,
    /// The names of the armour types.
    pub armours: Vec<String>,
    /// The most supply that a player can have, however much is provided.
    pub max_supply: u32,
    /// Whether a team sees only what is near its units.
    pub fog: bool,
    /// What [`Setup::skirmish`](crate::Setup::skirmish) gives each player.
    pub skirmish: Option<SkirmishStart>,
}

revised!(Rules {
    types: List<Nested, 256>,
    resources: List<Plain, MAX_RESOURCES>,
    armours: List<Plain, MAX_ARMOURS>,
    max_supply, fog, skirmish,
});

/// Something that workers gather.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resource {
    /// What the rules call it.
    pub name: String,
    /// Each player's stock at the start.
    pub start: u32,
}

/// A player's start in a skirmish.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SkirmishStart {
    /// The first building.
    pub base: UnitTypeId,
    /// The units beside it, and how many of each.
    pub units: Vec<(UnitTypeId, u32)>,
    /// The deposits around it, and around each free site for another base.
    pub deposits: Vec<(UnitTypeId, u32)>,
}

/// An index into [`Rules::types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct UnitTypeId(pub u8);

/// What a type is on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A round body, which pushes and is pushed.
    Unit {
        /// Half its width.
        radius: Fx,
    },
    /// A player's square, which blocks the ground.
    Building {
        /// Its side in cells.
        size: u8,
    },
    /// Nobody's square, which blocks the ground until it is gathered empty. Its `hp` is the amount in it.
    Deposit {
        /// Its side in cells.
        size: u8,
        /// Its index in [`Rules::resources`].
        resource: u8,
    },
}

/// One kind of unit, building or deposit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitType {
    /// What scenarios and scripts call it.
    pub name: String,
    /// Whether it is a unit, a building or a deposit, and how large.
    pub shape: Shape,
    /// Cells a second, or 0 if it never moves.
    pub speed: Fx,
    /// Hit points.
    pub hp: u32,
    /// Its index in [`Rules::armours`]. Without armour, it takes every strike in full.
    pub armour: Option<u8>,
    /// Hit points that one strike takes.
    pub damage: u32,
    /// The percentage of `damage` that each armour type takes.
    pub versus: Vec<u32>,
    /// The widest gap between two bodies that a strike crosses.
    pub range: Fx,
    /// Seconds from one strike to the next, rounded to whole turns, and at least one.
    pub reload: Fx,
    /// Cells a second, or 0 if its strikes land at once.
    pub projectile_speed: Fx,
    /// A strike hits every enemy whose edge is this near to where it lands. With 0 it hits its target alone.
    pub splash: Fx,
    /// The widest gap at which it notices an enemy and lifts the fog.
    pub sight: Fx,
    /// Its weight in the armies of [`Setup::battle`](crate::Setup::battle).
    pub share: u32,
    /// Its price in each resource.
    pub cost: Vec<u32>,
    /// The seconds that one building takes to train it, or one builder to build it.
    pub build_time: Option<Fx>,
    /// The supply that it uses.
    pub supply: u32,
    /// The supply that it provides, once it is finished.
    pub provides: u32,
    /// The units that this building trains.
    pub trains: Vec<UnitTypeId>,
    /// The buildings that this unit builds.
    pub builds: Vec<UnitTypeId>,
    /// How much of each resource this unit carries in one trip.
    pub gathers: Vec<u32>,
    /// The seconds that it takes to gather a load.
    pub gather_time: Fx,
    /// Whether workers can bring their loads to this building.
    pub depot: bool,
    /// A weapon that its player aims.
    pub aimed: Option<AimedWeapon>,
    /// A jump that this unit can make.
    pub teleport: Option<Teleport>,
    /// The types that it can turn into.
    pub stances: Vec<UnitTypeId>,
    /// The seconds for which one that has turned into this type stays so at least.
    pub stance_time: Fx,
    /// Whether units and shots pass through this building, as through an open gate.
    pub open: bool,
    /// How much enemies prefer it as a target, from 0 to 100, if that is not the [usual](Self::target_priority).
    pub priority: Option<u8>,
}

revised!(UnitType {
    name, shape, speed, hp, armour, damage, versus, range, reload, projectile_speed, splash, sight, share, cost,
    build_time, supply, provides, trains, builds, gathers, gather_time, depot, aimed, teleport, stances, stance_time, open,
} since 2 { priority });

impl Rules {
    /// The type with this name, in any letter case.
    pub fn find(&self, name: &str) -> Result<UnitTypeId, SetupError> {
        let names = self.types.iter().map(|unit| unit.name.as_str());
        look_up("unit type", names, name).map(UnitTypeId).map_err(SetupError::new)
    }

    /// The type with this id. Unlike indexing, it is safe for an id from a command.
    pub fn get(&self, id: UnitTypeId) -> Option<&UnitType> {
        self.types.get(usize::from(id.0))
    }

    /// Every type, with its id.
    pub fn iter(&self) -> impl Iterator<Item = (UnitTypeId, &UnitType)> + Clone {
        (0..=u8::MAX).map(UnitTypeId).zip(&self.types)
    }

    /// The hit points that one strike of a type takes from another.
    pub fn damage(&self, attacker: UnitTypeId, target: UnitTypeId) -> u32 {
        self.after_armour(self[attacker].damage, attacker, target)
    }

    /// The hit points that one aimed shot of a type takes from another.
    pub fn aimed_damage(&self, attacker: UnitTypeId, target: UnitTypeId) -> u32 {
        self.after_armour(self[attacker].aimed.map_or(0, |weapon| weapon.damage), attacker, target)
    }

    #[inline]
    fn after_armour(&self, damage: u32, attacker: UnitTypeId, target: UnitTypeId) -> u32 {
        let Some(armour) = self[target].armour else { return damage };
        let scaled = (u64::from(damage) * u64::from(self[attacker].versus[usize::from(armour)])).div_ceil(100);
        scaled.min(i32::MAX as u64) as u32
    }
}

impl Index<UnitTypeId> for Rules {
    type Output = UnitType;

    #[inline]
    fn index(&self, id: UnitTypeId) -> &UnitType {
        &self.types[usize::from(id.0)]
    }
}

impl UnitType {
    /// Whether it is a round body, and neither a building nor a deposit.
    pub fn is_unit(&self) -> bool {
        matches!(self.shape, Shape::Unit { .. })
    }

    /// Whether it is a building.
    pub fn is_building(&self) -> bool {
        matches!(self.shape, Shape::Building { .. })
    }

    /// Whether it gathers any resource.
    pub fn is_worker(&self) -> bool {
        self.gathers.iter().any(|load| *load > 0)
    }

    /// How much enemies prefer it as a target. Unless the rules give a `priority`, it is 30 for what has a weapon, 20 for
    /// workers and unarmed units, and 10 for other buildings. What has 0 is attacked only on an order, in answer to its
    /// fire, or to get past it.
    pub fn target_priority(&self) -> u8 {
        let is_fighter = (self.damage > 0 || self.aimed.is_some()) && !self.is_worker();
        self.priority.unwrap_or(match self.shape {
            Shape::Deposit { .. } => 0,
            _ if is_fighter => 30,
            Shape::Unit { .. } => 20,
            Shape::Building { .. } => HARMLESS_PRIORITY,
        })
    }

    /// The resource in a deposit.
    pub fn resource(&self) -> Option<u8> {
        if let Shape::Deposit { resource, .. } = self.shape { Some(resource) } else { None }
    }

    /// The side of the square that a building or a deposit blocks.
    pub fn size(&self) -> Option<u8> {
        match self.shape {
            Shape::Unit { .. } => None,
            Shape::Building { size } | Shape::Deposit { size, .. } => Some(size),
        }
    }

    /// The radius from which ranges are measured. For a square it takes in the corners, so it is in reach from all
    /// sides.
    pub fn radius(&self) -> Fx {
        match self.shape {
            Shape::Unit { radius } => radius,
            Shape::Building { size } | Shape::Deposit { size, .. } => {
                (Fx::ratio(181, 256) * i32::from(size)).max(Fx::ratio(i32::from(size) + 1, 2))
            }
        }
    }
}

/// The index of a name among at most 256, in any letter case.
pub(crate) fn look_up<'a>(noun: &str, names: impl Iterator<Item = &'a str> + Clone, name: &str) -> Result<u8, String> {
    let exact = names.clone().position(|known| known == name);
    let found = exact.or_else(|| names.clone().position(|known| same_name(known, name)));
    found.map(|index| index as u8).ok_or_else(|| match names.collect::<Vec<_>>().join(", ") {
        known if known.is_empty() => format!("the rules have no {noun} {name:?}, nor any other"),
        known => format!("the rules have no {noun} {name:?}, only {known}"),
    })
}

/// Whether two names are equal apart from letter case, spaces around them and the way that their accents are encoded.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim(), b.trim());
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { caseless::canonical_caseless_match_str(a, b) }
}

/// The most resources in the rules.
pub const MAX_RESOURCES: usize = 8;

/// The priority of a building without a weapon, and the most that an unfinished one has.
pub(crate) const HARMLESS_PRIORITY: u8 = 10;

pub(crate) const MAX_ARMOURS: usize = 32;
