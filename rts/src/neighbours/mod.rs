//! Finding the units near a point: the spatial grid, and the vector loops that read it.

mod grid;
mod kernels;
mod presence;
mod sizes;
mod vectors;

pub(crate) use grid::{Grid, Neighbour, Probe, take};
pub(crate) use kernels::{
    Contact, FULL_BRAKE, blockers_around, nearest_enemy, standing_contact, visit_enemies, walking_contact,
};
pub(crate) use vectors::with_vectors;
