//! One turn of the RTS.
//!
//! The phases are: [commands] with [aiming], [routing], the [grid], the [sweep] in which each unit acts, [strikes], [work],
//! [production], the [players]' fate, their [vision], and the record of [hitboxes].
//! The sweep reads the state from before it began and writes only
//! each unit's own values, so neither threads nor vector lanes can change a result. The rest runs in slot order.

mod abilities;
mod agenda;
mod aiming;
mod assign;
mod check;
mod commands;
mod construction;
mod context;
mod extension;
mod field_cache;
mod fight;
mod formation;
mod gear;
mod grid;
mod groups;
mod hitboxes;
mod kernels;
mod life;
mod placement;
mod players;
mod presence;
mod production;
mod reading;
mod redeal;
mod routing;
mod stats;
mod steer;
mod strikes;
mod sweep;
mod travel;
mod units;
mod vetting;
mod vision;
mod work;
mod world;

pub use agenda::MAX_QUEUED_ORDERS;
pub use context::Context;
pub use gear::Gear;
pub use players::Player;
pub use production::{MAX_PRODUCTION_QUEUE, Production};
pub use reading::{Load, Unit};
pub use strikes::Projectile;
pub use world::World;
