//! The fog of war as a data structure: the cells that one team sees and has seen.

mod occlusion;
mod updater;
mod visibility;

pub(crate) use updater::{Eye, FogUpdater};
pub use visibility::{Fog, Visibility};
