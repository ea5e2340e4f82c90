//! Updates what each team sees and remembers, and answers questions about it.

mod detection;
mod sightings;
mod vision;

pub use sightings::{Sighting, Sightings};
