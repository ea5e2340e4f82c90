//! One turn of the RTS.
//!
//! The phases are: [commands], [routing], the [grid], the [sweep] in which each unit acts, and the merging of what
//! the sweep did. The sweep reads the state from before it began and writes only each unit's own values, so neither
//! threads nor vector lanes can change a result.

mod check;
mod commands;
mod fight;
mod formation;
mod grid;
mod groups;
mod kernels;
mod placement;
mod presence;
mod routing;
mod stats;
mod steer;
mod sweep;
mod travel;
mod units;
mod world;

pub use units::Unit;
pub use world::{Context, Event, World};
