//! How units move: forming groups, planning their routes, walking and avoiding each other.

mod actor;
mod assign;
mod routing;
mod steer;
mod travel;

pub(crate) use actor::{Actor, Intent, SweepInput};
pub(crate) use assign::Task;
pub(crate) use steer::{Mover, find_contact};
