use std::{collections::VecDeque, io::Read};

use phalanx_engine::{Game, MatchSetup, Simulation, Turn, TurnNumber, Workers, state::StateHash};

use crate::{Conclusion, Reader, ReplayError};

/// Plays a replay again, and checks each hash in it.
pub struct Playback<G: Game, R> {
    reader: Reader<R>,
    setup: MatchSetup<G::Setup>,
    simulation: Simulation<G>,
    /// The rest of the present stretch, and the hash that should follow it.
    turns: VecDeque<Turn<G::Command>>,
    recorded: StateHash,
    verified_turns: TurnNumber,
}

impl<G: Game, R: Read> Playback<G, R> {
    /// The match before turn 0. The reader must not have read any turns.
    pub fn start(reader: Reader<R>, workers: &Workers) -> Result<Self, ReplayError> {
        let setup = reader.setup::<G>()?;
        let simulation = Simulation::start(&setup, workers)?;
        Ok(Self { reader, setup, simulation, turns: VecDeque::new(), recorded: StateHash(0), verified_turns: 0 })
    }

    /// Runs the next turn and returns it, or `None` at the end of the replay or where it was cut.
    ///
    /// After [`ReplayError::Diverged`] the simulation holds the differing state, and stepping can go on.
    pub fn step(&mut self) -> Result<Option<Turn<G::Command>>, ReplayError> {
        if self.turns.is_empty()
            && let Some(stretch) = self.reader.next_stretch()?
        {
            (self.turns, self.recorded) = (stretch.turns.into(), stretch.hash);
        }
        let Some(turn) = self.turns.pop_front() else { return self.check_conclusion().map(|()| None) };
        if self.simulation.is_over() {
            return Err(self.divergence());
        }
        let hash = self.simulation.step(&turn)?;
        if self.turns.is_empty() {
            if hash != self.recorded {
                return Err(self.divergence());
            }
            self.verified_turns = turn.number + 1;
        }
        Ok(Some(turn))
    }

    fn check_conclusion(&self) -> Result<(), ReplayError> {
        let Some(conclusion) = self.reader.summary().conclusion else { return Ok(()) };
        let outcome = self.simulation.state().outcome();
        let is_true = match conclusion {
            Conclusion::Decided(recorded) => outcome == Some(recorded),
            Conclusion::TurnLimit => self.simulation.is_over() && outcome.is_none(),
            Conclusion::Desync(_) | Conclusion::Abandoned => true,
        };
        is_true.then_some(()).ok_or(ReplayError::FalseConclusion(conclusion))
    }

    fn divergence(&self) -> ReplayError {
        let turns = self.verified_turns..=self.reader.summary().turns - 1;
        ReplayError::Diverged { turns, recorded: self.recorded, computed: self.simulation.hash() }
    }

    /// The match as far as it has been played.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// The match's setup.
    pub fn setup(&self) -> &MatchSetup<G::Setup> {
        &self.setup
    }

    /// The file's header and totals.
    pub fn reader(&self) -> &Reader<R> {
        &self.reader
    }

    /// How many turns lie before the last recorded hash that matched.
    pub fn verified_turns(&self) -> TurnNumber {
        self.verified_turns
    }
}
