//! Where units can stand and how they get from place to place. Everything here is computed from the map and what
//! stands on it.
//!
//! A route is found in two steps. A search over [regions](layer) picks a [corridor] of sectors, and a [flow
//! field](field) then gives every cell of that corridor a direction, so a route costs what it covers.

mod body;
mod clearance;
mod corridor;
mod field;
mod footprint;
mod graph;
mod layer;
mod route_finder;
mod terrain;
mod wave;

pub(super) use body::{Body, SizeClass};
pub(super) use corridor::CorridorSearch;
pub(super) use field::{Field, Route};
pub use footprint::Footprint;
pub(super) use layer::Layer;
pub use route_finder::RouteFinder;
pub(super) use terrain::Terrain;
pub(super) use wave::Wave;
