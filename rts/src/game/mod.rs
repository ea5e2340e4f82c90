//! Joins the other modules into a [`Game`](phalanx_engine::Game). Start reading at `step`.

mod check;
mod extension;
mod start;
mod step;
mod sweep;
