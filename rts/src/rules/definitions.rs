//! The types that hold the rules: unit types, resources and the start of a skirmish.

use std::ops::Index;

use phalanx_engine::{SetupError, math::Fx};
use serde::{Deserialize, Serialize};

use super::{
    abilities::{Ability, AbilityId, AimedWeapon, Teleport},
    logic::{Logic, MAX_LOGIC_FILES},
    statuses::{Aura, MAX_STATUSES, Status, StatusId, TimedStatus},
    tech::{Faction, FactionId, Requirement, Research, ResearchId},
    weapons::{Layers, Weapon, after_armour},
};
use crate::{
    map::Medium,
    revision::{
        layout::{List, Plain},
        revised,
    },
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
    /// The percentage of a type's `cost` that repairing all its hit points takes, if that is not 25.
    pub repair_cost: Option<u32>,
    /// What players can research.
    pub research: Vec<Research>,
    /// What players can pick from. Without any, they have none.
    pub factions: Vec<Faction>,
    /// The statuses that units can have.
    pub statuses: Vec<Status>,
    /// What units can cast.
    pub abilities: Vec<Ability>,
    /// The files of logic. Each hook is called in all that have it, in this order.
    pub logic: Vec<Logic>,
}

revised!(Rules {
    types: List<Nested, 256>,
    resources: List<Plain, MAX_RESOURCES>,
    armours: List<Plain, MAX_ARMOURS>,
    max_supply, fog, skirmish,
} since 2 {
    repair_cost,
    research: List<Plain, 256>,
    factions: List<Plain, 256>,
    statuses: List<Plain, MAX_STATUSES>,
    abilities: List<Plain, 256>,
    logic: List<Plain, MAX_LOGIC_FILES>,
}, marked Vec<UnitType> = Vec::new());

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
    /// The hit points that it takes off each strike, after `versus`. A strike that does any damage does at least 1.
    pub defence: u32,
    /// The hit points that it regains in a second.
    pub regen: Fx,
    /// The most energy that it can have.
    pub energy: u32,
    /// The energy that it begins with, if not all.
    pub energy_start: Option<u32>,
    /// The energy that it regains in a second.
    pub energy_regen: Fx,
    /// What its player must have to train or build it. For a type without a `build_time`, to turn a unit into it.
    pub requires: Vec<Requirement>,
    /// What this building researches.
    pub researches: Vec<ResearchId>,
    /// What it can cast.
    pub abilities: Vec<AbilityId>,
    /// The statuses that it gives to the units around it.
    pub auras: Vec<Aura>,
    /// The status that its strikes give to the units that they hit.
    pub on_hit: Option<TimedStatus>,
    /// What it moves over.
    pub medium: Medium,
    /// What its weapon can strike.
    pub targets: Layers,
    /// The narrowest gap across which its weapon can strike.
    pub min_range: Fx,
    /// The seconds for which it stands and aims before each strike. They are part of its `reload`.
    pub wind_up: Fx,
    /// Whether its splash hits friends too.
    pub friendly_fire: bool,
    /// Its further weapons. It strikes with the first of all its weapons that can hurt its target there and then.
    pub weapons: Vec<Weapon>,
    /// The degrees by which it can turn in a second, or 0 if it turns at once.
    pub turn_rate: Fx,
    /// Whether enemies see it only where they detect it.
    pub cloaked: bool,
    /// The distance from its centre within which its team sees cloaked units.
    pub detects: Fx,
    /// Its room for passengers.
    pub carries: u32,
    /// The types that it carries. If there are none, that is every unit on land that carries nobody itself.
    pub passengers: Vec<UnitTypeId>,
    /// The room that it takes as a passenger, if that is not 1. With 0 nothing carries it.
    pub cargo_size: Option<u32>,
    /// Whether its passengers strike from inside.
    pub passengers_fire: bool,
    /// Whether its passengers get out when it dies, if that is not [the usual](Self::spills).
    pub passengers_survive: Option<bool>,
    /// Whether it repairs.
    pub repairs: bool,
    /// Whether it can be repaired, if that is not [the usual](Self::is_repairable).
    pub repairable: Option<bool>,
    /// What the player who kills it gets of each resource. It is empty if that is nothing.
    pub bounty: Vec<u32>,
    /// Whether this building is left out when a player's buildings decide their defeat, as a wall is.
    pub expendable: bool,
    /// The most workers that gather from this deposit at once, or 0 for any number.
    pub workers: u32,
    /// Its `custom` table as JSON, or nothing. It is for a game's models and sounds, and the simulation ignores it.
    pub custom: String,
}

revised!(UnitType {
    name, shape, speed, hp, armour, damage, versus, range, reload, projectile_speed, splash, sight, share, cost,
    build_time, supply, provides, trains, builds, gathers, gather_time, depot, aimed, teleport, stances, stance_time, open,
} since 2 {
    priority, defence, regen, energy, energy_start, energy_regen, requires, researches, abilities, auras, on_hit, medium, targets,
    min_range, wind_up, friendly_fire, weapons, turn_rate, cloaked, detects, carries, passengers, cargo_size,
    passengers_fire, passengers_survive, repairs, repairable, bounty, expendable, workers, custom,
}, marked String = String::new());

impl Rules {
    /// The type with this name, in any letter case.
    pub fn find(&self, name: &str) -> Result<UnitTypeId, SetupError> {
        let names = self.types.iter().map(|unit| unit.name.as_str());
        look_up("unit type", names, name).map(UnitTypeId).map_err(SetupError::new)
    }

    /// The research with this name, in any letter case.
    pub fn find_research(&self, name: &str) -> Result<ResearchId, SetupError> {
        look_up("research", self.research.iter().map(|it| &*it.name), name).map(ResearchId).map_err(SetupError::new)
    }

    /// The faction with this name, in any letter case.
    pub fn find_faction(&self, name: &str) -> Result<FactionId, SetupError> {
        look_up("faction", self.factions.iter().map(|it| &*it.name), name).map(FactionId).map_err(SetupError::new)
    }

    /// The status with this name, in any letter case.
    pub fn find_status(&self, name: &str) -> Result<StatusId, SetupError> {
        look_up("status", self.statuses.iter().map(|it| &*it.name), name).map(StatusId).map_err(SetupError::new)
    }

    /// The ability with this name, in any letter case.
    pub fn find_ability(&self, name: &str) -> Result<AbilityId, SetupError> {
        look_up("ability", self.abilities.iter().map(|it| &*it.name), name).map(AbilityId).map_err(SetupError::new)
    }

    /// The type with this id. Unlike indexing, it is safe for an id from a command.
    pub fn get(&self, id: UnitTypeId) -> Option<&UnitType> {
        self.types.get(usize::from(id.0))
    }

    /// Every type, with its id.
    pub fn iter(&self) -> impl Iterator<Item = (UnitTypeId, &UnitType)> + Clone {
        (0..=u8::MAX).map(UnitTypeId).zip(&self.types)
    }

    /// The hit points that one strike of a type's first weapon takes from another, without any modifier.
    #[inline]
    pub fn damage(&self, attacker: UnitTypeId, target: UnitTypeId) -> u32 {
        self.after_armour(self[attacker].damage, attacker, target, self[target].defence)
    }

    /// The hit points that one aimed shot of a type takes from another, without any modifier.
    pub fn aimed_damage(&self, attacker: UnitTypeId, target: UnitTypeId) -> u32 {
        let damage = self[attacker].aimed.map_or(0, |weapon| weapon.damage);
        self.after_armour(damage, attacker, target, self[target].defence)
    }

    #[inline]
    pub(crate) fn after_armour(&self, damage: u32, attacker: UnitTypeId, target: UnitTypeId, defence: u32) -> u32 {
        after_armour(&self[attacker].versus, damage, &self[target], defence)
    }

    /// Whether anything in these rules can change a unit's stats.
    pub(crate) fn has_modifiers(&self) -> bool {
        !(self.research.is_empty() && self.factions.is_empty() && self.statuses.is_empty())
    }

    /// Whether a transport or a building of one type takes a passenger of another.
    pub fn can_carry(&self, carrier: UnitTypeId, passenger: UnitTypeId) -> bool {
        let (list, unit) = (&self[carrier].passengers, &self[passenger]);
        let is_usual = unit.is_unit() && unit.carries == 0 && matches!(unit.medium, Medium::Land | Medium::Amphibious);
        (1..=self[carrier].carries).contains(&unit.room_as_passenger())
            && if list.is_empty() { is_usual } else { list.contains(&passenger) }
    }

    /// Whether units have energy or can cast.
    pub(crate) fn has_casters(&self) -> bool {
        !self.abilities.is_empty() || self.types.iter().any(|unit| unit.energy > 0)
    }
}

macro_rules! index_by {
    ($($id:ty => $list:ident: $entry:ty,)*) => {$(
        impl Index<$id> for Rules {
            type Output = $entry;

            #[inline]
            fn index(&self, id: $id) -> &$entry {
                &self.$list[usize::from(id.0)]
            }
        }
    )*};
}

index_by! {
    UnitTypeId => types: UnitType,
    ResearchId => research: Research,
    FactionId => factions: Faction,
    StatusId => statuses: Status,
    AbilityId => abilities: Ability,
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
        let is_fighter = (self.damage > 0 || self.aimed.is_some() || self.passengers_fire) && !self.is_worker();
        self.priority.unwrap_or(match self.shape {
            Shape::Deposit { .. } => 0,
            _ if is_fighter => 30,
            Shape::Unit { .. } => 20,
            Shape::Building { .. } => HARMLESS_PRIORITY,
        })
    }

    /// The room that it takes as a passenger.
    pub fn room_as_passenger(&self) -> u32 {
        self.cargo_size.unwrap_or(1)
    }

    /// Whether its passengers get out when it dies. Unless the rules say otherwise, only those of a building do.
    pub fn spills(&self) -> bool {
        self.passengers_survive.unwrap_or(self.is_building())
    }

    /// Whether it can be repaired. Unless the rules say otherwise, only a building can.
    pub fn is_repairable(&self) -> bool {
        self.repairable.unwrap_or(self.is_building())
    }

    /// Whether a player who has this type's buildings loses only when all of those have fallen.
    pub fn is_vital(&self) -> bool {
        self.is_building() && !self.expendable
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

/// The most hit points, damage, energy or stock that the rules can name.
pub(super) const BILLION: u32 = 1_000_000_000;
