//! The RTS simulation.

pub use phalanx_engine::rts::*;
