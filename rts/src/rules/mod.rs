//! The data that defines a game on the RTS: unit types, buildings, resources, research and abilities, and the checks on it.

mod abilities;
mod check;
mod definitions;
mod logic;
mod modifiers;
mod stats;
mod statuses;
mod tech;
mod weapons;

pub use abilities::{Ability, AbilityId, AimedWeapon, Effect, TargetKind, Teleport};
pub(crate) use check::RuleFault;
pub(crate) use definitions::{HARMLESS_PRIORITY, look_up};
pub use definitions::{MAX_RESOURCES, Resource, Rules, Shape, SkirmishStart, UnitType, UnitTypeId};
pub use logic::{Logic, LogicCommandId, LogicError, MAX_LOGIC_BYTES};
pub use modifiers::{Attributes, Modifier, Stat, WeaponAttributes};
pub(crate) use stats::{Stats, WeaponStats, coarse, fog_disc, whole_turns};
pub(crate) use statuses::MAX_STATUSES;
pub use statuses::{Aura, Side, Status, StatusId, StatusSet, TimedStatus};
pub use tech::{Faction, FactionId, Product, Requirement, Research, ResearchId, Tech, Upgrades};
pub use weapons::{Layers, MAX_WEAPONS, Weapon};
#[cfg(feature = "logic")]
pub(crate) use {
    definitions::same_name,
    logic::{MAX_LOGIC_COMMANDS, MAX_LOGIC_FILES},
};
