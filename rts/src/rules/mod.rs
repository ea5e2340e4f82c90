//! The data that defines a game on the RTS: unit types, buildings and resources, and the checks on it.

mod abilities;
mod check;
mod definitions;
mod stats;

pub use abilities::{AimedWeapon, Teleport};
pub(crate) use check::RuleFault;
pub(crate) use definitions::{HARMLESS_PRIORITY, look_up};
pub use definitions::{MAX_RESOURCES, Resource, Rules, Shape, SkirmishStart, UnitType, UnitTypeId};
pub(crate) use stats::{Stats, coarse, whole_turns};
