//! Finding the units near a point: the spatial grid, and the vector loops that read it.

mod grid;
mod kernels;
mod presence;

pub(crate) use grid::{Grid, take};
pub(crate) use kernels::{
    Contact, FULL_BRAKE, Probe, blockers_around, nearest_enemy, standing_contact, walking_contact,
};
