//! The engine's generic types, for the one game that the viewer shows.

pub type Simulation = phalanx_engine::Simulation<phalanx_rts::World>;
pub type Turn = phalanx_engine::Turn<phalanx_rts::Command>;
