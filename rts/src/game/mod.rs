//! Joins the other modules into a [`Game`](phalanx_engine::Game). Start reading at `step`.

mod check;
mod check_conditions;
mod check_logic;
mod extension;
mod start;
mod step;
mod sweep;
mod wrapper;

pub use wrapper::RtsGame;
