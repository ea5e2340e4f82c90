//! What is kept beside the state: tables computed from the setup, caches and scratch space.
//!
//! No result may depend on what a cache here holds, because a player who rejoins starts with an empty one.

mod budget;
mod field_cache;
mod ground_cache;
mod hit_buffers;
mod parts;
mod seats;
mod slot_shares;
mod spot_swapper;
mod sweep_buffers;
mod tie_breaks;
mod type_table;

pub(crate) use budget::Budget;
pub(crate) use field_cache::CachedField;
pub(crate) use hit_buffers::{Alarm, ComingDamage, Hit};
pub use parts::Context;
pub(crate) use sweep_buffers::Effects;
