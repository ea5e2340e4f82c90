//! Runs ahead of a simulation on guessed turns, and runs again from the first wrong guess.

mod events;
mod stats;

use std::collections::VecDeque;

use events::EventTracker;
pub use events::{EventId, EventStatus, EventUpdate};
pub use stats::ForecastStats;

use crate::{Correction, Game, Moment, Simulation, SimulationError, Turn, TurnNumber, state::StateHash};

/// The predicted states that lie ahead of a [`Simulation`]. The simulation itself holds confirmed turns alone, so its
/// hashes and snapshots are never a guess.
///
/// Give each true turn to [`confirm`](Self::confirm), and then the guesses for the turns after it to
/// [`predict`](Self::predict). A turn that was guessed rightly is not run again. The `Session` of the `phalanx` crate
/// does this with a client's turns and guesses.
///
/// It holds a state for each guess, and one more. They are copied with [`Clone::clone_from`] and used again, so a game
/// whose `clone_from` keeps its buffers allocates nothing here.
pub struct Forecast<G: Game> {
    /// The predicted turns, starting with the simulation's next turn.
    predicted: VecDeque<Predicted<G>>,
    spare: Vec<Predicted<G>>,
    /// What was shown before a wrong guess, until its turn has run again.
    mispredicted: Option<Mispredicted<G>>,
    input: Vec<u8>,
    tracker: EventTracker<G>,
    stats: ForecastStats,
}

struct Predicted<G: Game> {
    /// The guess, encoded, because commands need not be comparable.
    input: Vec<u8>,
    state: G,
    events: Vec<G::Event>,
    is_first_run: bool,
}

struct Mispredicted<G: Game> {
    last: Predicted<G>,
    turns: std::ops::Range<TurnNumber>,
}

impl<G: Game> Default for Forecast<G> {
    fn default() -> Self {
        Self {
            predicted: VecDeque::new(),
            spare: Vec::new(),
            mispredicted: None,
            input: Vec::new(),
            tracker: EventTracker::new(),
            stats: ForecastStats::default(),
        }
    }
}

impl<G: Game> Forecast<G> {
    /// Takes the simulation through its next turn, and returns its hash.
    pub fn confirm(
        &mut self,
        simulation: &mut Simulation<G>,
        turn: &Turn<G::Command>,
    ) -> Result<StateHash, SimulationError> {
        simulation.check_next(turn.number)?;
        if !self.has_guessed(0, turn) {
            self.drop_from(0, turn.number);
        }
        let hash = match self.predicted.pop_front() {
            Some(mut right) => {
                let hash = simulation.adopt(&mut right.state, &mut right.events)?;
                self.spare.push(right);
                hash
            }
            None => {
                let hash = simulation.step(turn)?;
                self.tracker.add_turn(turn.number, simulation.events(), false);
                self.measure_correction(simulation);
                hash
            }
        };
        self.tracker.confirm(turn.number, simulation.events());
        Ok(hash)
    }

    /// Brings the prediction in line with `guesses`, which begin at the simulation's next turn. Only those from the
    /// first new or changed one on are run. It stops where the game would be over, and never ends the simulation.
    pub fn predict(
        &mut self,
        simulation: &mut Simulation<G>,
        guesses: &[Turn<G::Command>],
    ) -> Result<(), SimulationError> {
        let first = simulation.next_turn();
        if let Some((expected, guess)) = (first..).zip(guesses).find(|(number, guess)| guess.number != *number) {
            return Err(SimulationError::OutOfOrder { expected, given: guess.number });
        }
        let kept = (0..guesses.len()).take_while(|index| self.has_guessed(*index, &guesses[*index])).count();
        self.drop_from(kept, first);
        for guess in &guesses[kept..] {
            let is_over = self.shown(simulation).state.outcome().is_some();
            if is_over || guess.number >= simulation.terms().turn_limit || simulation.is_damaged() {
                break;
            }
            self.run(simulation, guess);
            self.measure_correction(simulation);
        }
        // The game now ends sooner, so there is no state of the same turn to compare.
        self.close_rollback(None);
        self.tracker.cancel_before(if simulation.is_over() { TurnNumber::MAX } else { simulation.next_turn() });
        Ok(())
    }

    /// Forgets the prediction. Call it before a restore or anything else but [`confirm`](Self::confirm) changes the
    /// simulation.
    pub fn discard(&mut self, simulation: &Simulation<G>) {
        self.drop_from(0, simulation.next_turn());
    }

    /// The newest state: the last predicted one, or else the simulation's.
    pub fn shown<'a>(&'a self, simulation: &'a Simulation<G>) -> Moment<'a, G> {
        let state = self.predicted.back().map_or(simulation.state(), |last| &last.state);
        Moment::new(state, simulation.context(), simulation.next_turn() + self.predicted.len() as TurnNumber)
    }

    /// What has become of events since [`clear_events`](Self::clear_events), oldest first.
    pub fn events(&self) -> &[EventUpdate<G::Event>] {
        &self.tracker.updates
    }

    /// Says that the game has read the [`events`](Self::events).
    pub fn clear_events(&mut self) {
        self.tracker.updates.clear();
    }

    /// The figures so far.
    pub fn stats(&self) -> ForecastStats {
        self.stats
    }

    fn has_guessed(&mut self, index: usize, turn: &Turn<G::Command>) -> bool {
        self.predicted.get(index).is_some_and(|it| encode_input(turn, &mut self.input) && it.input == self.input)
    }

    fn drop_from(&mut self, index: usize, first_turn: TurnNumber) {
        let turns = first_turn + index as TurnNumber..first_turn + self.predicted.len() as TurnNumber;
        self.stats.wrong_turns += self.predicted.range(index..).filter(|it| it.is_first_run).count() as u64;
        self.spare.extend(self.predicted.drain(index..));
        if !turns.is_empty() {
            self.tracker.roll_back_to(turns.start);
            self.mispredicted = self.spare.pop().map(|last| Mispredicted { last, turns });
        }
    }

    fn run(&mut self, simulation: &mut Simulation<G>, guess: &Turn<G::Command>) {
        let before = self.predicted.back().map_or(simulation.state(), |last| &last.state);
        let mut next = match self.spare.pop() {
            Some(mut spare) => {
                spare.state.clone_from(before);
                spare
            }
            None => Predicted { input: Vec::new(), state: before.clone(), events: Vec::new(), is_first_run: true },
        };
        encode_input(guess, &mut next.input);
        next.events.clear();
        next.state.step(simulation.context_mut(), guess, &mut next.events);
        next.is_first_run = self.mispredicted.as_ref().is_none_or(|it| !it.turns.contains(&guess.number));
        self.stats.predicted_turns += u64::from(next.is_first_run);
        self.tracker.add_turn(guess.number, &next.events, true);
        self.predicted.push_back(next);
    }

    fn measure_correction(&mut self, simulation: &Simulation<G>) {
        let now = self.shown(simulation);
        if let Some(mispredicted) = self.mispredicted.as_ref().filter(|it| it.turns.end == now.next_turn) {
            self.close_rollback(now.state.correction(&mispredicted.last.state));
        }
    }

    fn close_rollback(&mut self, correction: Option<Correction>) {
        if let Some(Mispredicted { last, turns }) = self.mispredicted.take() {
            self.stats.count_rollback(turns.end - turns.start, correction);
            self.spare.push(last);
        }
    }
}

/// Returns false if a command cannot be encoded. Such a turn equals no other.
fn encode_input<C: serde::Serialize>(turn: &Turn<C>, bytes: &mut Vec<u8>) -> bool {
    bytes.clear();
    turn.write_input(bytes).is_ok()
}
