use phalanx_engine::{Forecast, PlayerId, Simulation, SimulationError, Turn, Workers};
use phalanx_rts::{Command, Order, World};

use super::{Scene, armies::select};

/// The [melee](Scene::melee), predicted [`DEPTH`](Self::DEPTH) turns ahead, with an order in every turn that was not guessed.
pub struct Rollback {
    simulation: Simulation<World>,
    forecast: Forecast<World>,
}

impl Rollback {
    /// The turns that each step runs again.
    pub const DEPTH: u32 = 8;

    /// Starts the scene, warms it up and fills its forecast.
    pub fn start(units: u32, workers: &Workers) -> Result<Self, SimulationError> {
        let mut scene = Scene::melee(units)?;
        let mut simulation = Simulation::start_unchecked(scene.setup(), workers)?;
        for number in 0..scene.warm_up_turns() {
            simulation.step(&scene.turn(number, simulation.state()))?;
        }
        let mut this = Self { simulation, forecast: Forecast::default() };
        this.predict(Self::DEPTH).map(|()| this)
    }

    fn predict(&mut self, depth: u32) -> Result<(), SimulationError> {
        let guesses: Vec<_> = (self.simulation.next_turn()..).take(depth as usize).map(Turn::empty).collect();
        self.forecast.predict(&mut self.simulation, &guesses)
    }

    /// Disproves the oldest guess, and runs all the predicted turns again, with their snapshots, their events and the hash
    /// of the confirmed one. Then the prediction is a turn short, until [`refill`](Self::refill).
    pub fn step(&mut self) -> Result<(), SimulationError> {
        let order = Command::new(select([0].into_iter()), Order::Hold);
        let turn = Turn::new(self.simulation.next_turn(), vec![(PlayerId(0), order)]);
        self.forecast.clear_events();
        self.forecast.confirm(&mut self.simulation, &turn)?;
        self.predict(Self::DEPTH - 1)
    }

    /// Predicts the next turn.
    pub fn refill(&mut self) -> Result<(), SimulationError> {
        self.predict(Self::DEPTH)
    }

    /// The confirmed match.
    pub fn simulation(&self) -> &Simulation<World> {
        &self.simulation
    }
}
