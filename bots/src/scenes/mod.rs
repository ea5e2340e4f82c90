//! The benchmark scenes. `phalanx bench` and the criterion benchmarks run the same ones.

mod armies;
mod battle;
mod duel;
mod rollback;

use std::time::{Duration, Instant};

pub use armies::Scene;
pub use duel::Duel;
use phalanx_engine::{Simulation, SimulationError, TurnNumber, Workers};
use phalanx_rts::World;
use phalanx_session::RecentStates;
pub use rollback::Rollback;

/// The turns until a relay has compared a hash: a round trip of 200 ms.
pub const TURNS_TO_AGREE: TurnNumber = 4;

/// A scene as a player's session runs it: each turn is stepped and hashed, and its state is kept for a desync report.
pub struct Run {
    scene: Scene,
    simulation: Simulation<World>,
    recent_states: RecentStates<World>,
}

impl Run {
    /// Starts the scene, and runs the turns that warm it up.
    pub fn start(scene: Scene, workers: &Workers) -> Result<Self, SimulationError> {
        let simulation = Simulation::start_unchecked(scene.setup(), workers)?;
        let mut run = Self { scene, simulation, recent_states: RecentStates::default() };
        (0..run.scene.warm_up_turns()).try_for_each(|_| run.step().map(drop)).map(|()| run)
    }

    /// Returns the turn's time, without that of choosing its commands.
    pub fn step(&mut self) -> Result<Duration, SimulationError> {
        let turn = self.scene.turn(self.simulation.next_turn(), self.simulation.state());
        let began = Instant::now();
        self.simulation.step(&turn)?;
        self.recent_states.add(&turn, &self.simulation, turn.number.saturating_sub(TURNS_TO_AGREE));
        Ok(began.elapsed())
    }

    /// The match.
    pub fn simulation(&self) -> &Simulation<World> {
        &self.simulation
    }
}
