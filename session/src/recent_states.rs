//! The recent states and commands of a session, for its desync report.
//!
//! Running a turn again from an older state would be cheaper than keeping every state, but it would lose exactly those
//! faults that do not repeat.

use std::collections::VecDeque;

use phalanx_engine::{Game, Simulation, SimulationError, Turn, TurnNumber, Workers, wire};
use phalanx_replays::{DesyncReport, REPORTED_COMMANDS, describe_commands};

/// The memory for recent states, unless [`Session::set_state_budget`](crate::Session::set_state_budget) changes it.
/// It holds about 140 states of an RTS match with 10,000 units. Past the budget, a session keeps the turns whose numbers are
/// roundest in binary, so that peers tend to hold the same ones.
pub const DEFAULT_STATE_BUDGET: usize = 64 << 20;

/// The states and commands that a desync report may need. A [`Session`](crate::Session) keeps one, and the benchmarks do too, so that
/// they count its cost. It keeps a state only until the relay has found its hash agreed, which takes about a round trip.
pub struct RecentStates<G: Game> {
    pub(crate) budget: usize,
    /// Each is the state after its turn.
    states: VecDeque<(TurnNumber, Vec<u8>)>,
    spare: Option<Vec<u8>>,
    /// The capacity of the buffers in `states`.
    bytes: usize,
    /// The recent turns that have commands.
    turns: VecDeque<Turn<G::Command>>,
}

impl<G: Game> Default for RecentStates<G> {
    fn default() -> Self {
        let (states, turns) = (VecDeque::new(), VecDeque::new());
        Self { budget: DEFAULT_STATE_BUDGET, states, spare: None, bytes: 0, turns }
    }
}

impl<G: Game> RecentStates<G> {
    /// Takes the turn that `simulation` has just run. Those before `agreed` can no longer be a desync.
    pub fn add(&mut self, turn: &Turn<G::Command>, simulation: &Simulation<G>, agreed: TurnNumber) {
        self.turns.extend((!turn.commands.is_empty()).then(|| turn.clone()));
        while self.turns.get(REPORTED_COMMANDS).is_some_and(|later| later.number < agreed) {
            self.turns.pop_front();
        }
        while self.states.front().is_some_and(|(number, _)| *number < agreed) {
            self.forget(0);
        }
        // Some slack, so that a state that grows a little still fits an older one's buffer.
        let (size, roomy) = (simulation.state_size(), simulation.state_size() * 17 / 16);
        if self.make_room(turn.number, roomy) {
            let spare = self.spare.take().filter(|spare| spare.capacity() >= size);
            let mut buffer = spare.unwrap_or_else(|| Vec::with_capacity(roomy));
            simulation.encode_state(&mut buffer);
            buffer.shrink_to(roomy);
            self.bytes += buffer.capacity();
            self.states.push_back((turn.number, buffer));
        }
    }

    /// The simulation has been given another state.
    pub(crate) fn go_on_from(&mut self, next_turn: TurnNumber) {
        (self.states, self.bytes) = (VecDeque::new(), 0);
        self.turns.retain(|turn| turn.number < next_turn);
    }

    /// Over the budget, turns with round numbers stay. So some state is always near, and peers keep the same ones.
    fn make_room(&mut self, turn: TurnNumber, bytes: usize) -> bool {
        while self.bytes + bytes > self.budget {
            let roundness = self.states.iter().map(|(number, _)| number.trailing_zeros());
            match roundness.enumerate().rev().min_by_key(|(_, zeros)| *zeros) {
                Some((index, zeros)) if zeros < turn.trailing_zeros() && bytes <= self.budget => self.forget(index),
                _ => return false,
            }
        }
        true
    }

    fn forget(&mut self, index: usize) {
        self.spare =
            self.states.remove(index).map(|(_, buffer)| buffer).inspect(|buffer| self.bytes -= buffer.capacity());
    }

    /// A report with the state of `state_turn`, or else the first later one that is held, or else the present one.
    pub(crate) fn report(
        &self,
        turn: TurnNumber,
        state_turn: TurnNumber,
        simulation: &Simulation<G>,
        build: &str,
        workers: &Workers,
    ) -> Result<DesyncReport, SimulationError> {
        let held = self.states.iter().find(|(number, _)| *number >= state_turn);
        let held = held.and_then(|(number, bytes)| Some((*number, wire::decode::<G>(bytes).ok()?)));
        let present = (simulation.next_turn().saturating_sub(1), simulation.state());
        let mut report =
            DesyncReport::new(simulation, held.as_ref().map_or(present, |it| (it.0, &it.1)), build, workers)?;
        report.desync_turn = Some(turn);
        report.commands = describe_commands::<G>(self.turns.iter().filter(|earlier| earlier.number <= turn));
        Ok(report)
    }
}
