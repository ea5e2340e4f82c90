//! Pathfinding: where units can stand, and how they get from place to place. Nothing here knows of units or turns.
//!
//! A route is found in two steps. A search over [regions](layer) picks a [corridor] of sectors, and a
//! [flow field](field) then gives every cell of that corridor a direction, so a route costs what it covers.

mod breach;
mod clearance;
mod corridor;
mod field;
mod field_builder;
mod formation;
mod front;
mod islands;
mod layer;
mod nearest;
mod route;
mod route_finder;
mod search;
mod sector;
mod speeds;
mod terrain;
mod walk;

pub(crate) use corridor::{CorridorSearch, RouteLimits};
pub(crate) use field::{Field, Flow, direction_of_heading};
pub(crate) use field_builder::FieldBuilder;
pub(crate) use formation::{FormationUnit, assign_spots, index_of, keep_shape, sort_key};
pub(crate) use islands::Island;
pub(crate) use layer::Layer;
pub(crate) use route::Route;
pub use route_finder::RouteFinder;
pub(crate) use search::SuspendedSearch;
pub(crate) use sector::{SectorGrid, sector_of};
pub(crate) use terrain::Terrain;
