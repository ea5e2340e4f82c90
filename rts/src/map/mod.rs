//! The map: cells, walls, the squares that buildings cover, and the sizes of bodies.

mod body;
mod cell;
mod footprint;
mod generate;
mod place_index;
mod relief;
mod stored;
mod walls;

pub use body::Medium;
pub(crate) use body::{Body, SizeClass};
pub use cell::Cell;
pub use footprint::Footprint;
pub(crate) use place_index::PlaceIndex;
pub use relief::{Area, Ground, MAX_HEIGHT};
pub use walls::{MAX_MAP_SIDE, Map};
