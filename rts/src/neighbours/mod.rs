//! Finding the units near a point: the spatial grid, and the vector loops that read it.

mod contacts;
mod grid;
mod kernels;
mod presence;
mod sizes;
mod vectors;

pub(crate) use contacts::{BLOCK, Contact, ContactSearch, FULL_BRAKE, Motion};
pub(crate) use grid::{Grid, Neighbour, Probe, take};
pub(crate) use kernels::{BLOCKER_MARGIN, blockers_around, nearest_enemy, visit_enemies};
pub(crate) use vectors::with_vectors;
