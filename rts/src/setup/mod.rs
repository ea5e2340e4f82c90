//! What is fixed for a match, and the built-in scenarios that produce it.

mod armies;
mod battle;
mod error;
mod range;
mod skirmish;

pub(crate) use armies::GAME_ID;
pub use armies::{Army, CREEPS, MAX_STRUCTURES, NEUTRAL, Setup};
pub use error::StartError;
