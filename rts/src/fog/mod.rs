//! The fog of war as a data structure: the cells that one team sees and has seen.

mod updater;
mod visibility;

pub(crate) use updater::FogUpdater;
pub use visibility::{Fog, Visibility};
