//! Whole matches of a game without units, on the simulated network.

mod bad_peers;
mod commands;
mod delay;
mod endings;
mod harness;
mod pacing;
