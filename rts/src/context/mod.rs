//! What is kept beside the state: tables computed from the setup, caches and scratch space.
//!
//! No result may depend on what a cache here holds, because a player who rejoins starts with an empty one.

mod budget;
mod cast_buffers;
mod field_cache;
mod ground_cache;
mod hit_buffers;
mod logic_buffers;
mod modified_types;
mod parts;
mod seats;
mod slot_shares;
mod spot_swapper;
mod sweep_buffers;
mod tie_breaks;
mod type_table;

pub(crate) use budget::Budget;
pub(crate) use cast_buffers::Summon;
pub(crate) use field_cache::CachedField;
pub(crate) use hit_buffers::{Alarm, Blow, ComingDamage, Hit, HitBuffers, MAX_SPLASHED};
pub(crate) use logic_buffers::LogicCommand;
pub use logic_buffers::LogicCost;
pub use parts::Context;
pub(crate) use sweep_buffers::Effects;
