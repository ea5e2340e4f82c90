//! x
pub use phalanx_engine as engine;
pub mod scenes;
