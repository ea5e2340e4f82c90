//! Simulates a replay from front to back, and checks the result against its recorded hashes.

use std::{
    collections::VecDeque,
    io::{Read, Seek},
};

use phalanx_engine::{Game, MatchSetup, Simulation, Turn, TurnNumber, Workers, state::StateHash};

use crate::{Conclusion, Reader, ReplayError, UNKNOWN_HASH, reader::Bookmark};

/// Plays a replay again, and checks each hash in it.
pub struct Playback<G: Game, R> {
    reader: Reader<R>,
    setup: MatchSetup<G::Setup>,
    simulation: Simulation<G>,
    /// The turns of the present chunk that have not run yet.
    turns: VecDeque<Turn<G::Command>>,
    /// The hash that the file records for the last turn of the present chunk.
    recorded: StateHash,
    /// Where the present chunk begins.
    chunk_start: Bookmark,
    verified_turns: TurnNumber,
    /// The turn whose hash differed in the last step, which `step_regardless` still returns.
    diverging_turn: Option<Turn<G::Command>>,
}

impl<G: Game, R: Read + Seek> Playback<G, R> {
    /// Restores a snapshot, and moves the reader to the bookmark that was taken with it.
    pub(crate) fn go_to(&mut self, origin: u64, bookmark: Bookmark, snapshot: &[u8]) -> Result<(), ReplayError> {
        self.simulation.restore(snapshot)?;
        self.reader.go_to(origin, bookmark)?;
        (self.turns, self.chunk_start) = (VecDeque::new(), bookmark);
        let next_turn = self.simulation.next_turn();
        if bookmark.summary.turns < next_turn {
            self.read_chunk()?;
            self.turns.retain(|turn| turn.number >= next_turn);
        }
        self.verified_turns = if self.turns.is_empty() { next_turn } else { bookmark.summary.turns };
        Ok(())
    }
}

impl<G: Game, R: Read> Playback<G, R> {
    /// Starts the match, before turn 0. The reader must not have read any turns.
    pub fn start(reader: Reader<R>, workers: &Workers) -> Result<Self, ReplayError> {
        let setup = reader.setup::<G>()?;
        let simulation = Simulation::start_unchecked(&setup, workers)?;
        let chunk_start = reader.bookmark();
        Ok(Self {
            reader,
            setup,
            simulation,
            chunk_start,
            turns: VecDeque::new(),
            recorded: StateHash(0),
            verified_turns: 0,
            diverging_turn: None,
        })
    }

    /// Runs the next turn and returns it, or `None` at the end of the replay or where it was cut.
    ///
    /// After [`ReplayError::Diverged`] the simulation holds the differing state, and stepping can go on.
    pub fn step(&mut self) -> Result<Option<Turn<G::Command>>, ReplayError> {
        self.read_ahead()?;
        let Some(turn) = self.turns.pop_front() else { return self.check_conclusion().map(|()| None) };
        if self.simulation.is_over() {
            return Err(self.divergence());
        }
        let hash = self.simulation.step(&turn)?;
        if self.turns.is_empty() {
            if ![hash, UNKNOWN_HASH].contains(&self.recorded) {
                let divergence = self.divergence();
                self.diverging_turn = Some(turn);
                return Err(divergence);
            }
            self.verified_turns = turn.number + 1;
        }
        Ok(Some(turn))
    }

    /// Reads and decodes the next turn if it has not yet, so that the next [`step`](Self::step) only runs it.
    pub fn read_ahead(&mut self) -> Result<(), ReplayError> {
        if self.turns.is_empty() { self.read_chunk() } else { Ok(()) }
    }

    /// Like [`step`](Self::step), for looking into a desync: it plays on past a hash that differs, and keeps the first
    /// such error in `mismatch`.
    pub fn step_regardless(
        &mut self,
        mismatch: &mut Option<ReplayError>,
    ) -> Result<Option<Turn<G::Command>>, ReplayError> {
        self.diverging_turn = None;
        match self.step() {
            Err(error @ (ReplayError::Diverged { .. } | ReplayError::FalseConclusion(_))) => {
                mismatch.get_or_insert(error);
                Ok(self.diverging_turn.take())
            }
            step => step,
        }
    }

    fn read_chunk(&mut self) -> Result<(), ReplayError> {
        let start = self.reader.bookmark();
        if let Some(chunk) = self.reader.next_chunk()? {
            (self.turns, self.recorded, self.chunk_start) = (chunk.turns.into(), chunk.hash, start);
        }
        Ok(())
    }

    /// The position from which [`go_to`](Self::go_to) can find the next turn again.
    pub(crate) fn bookmark(&self) -> Bookmark {
        self.chunk_start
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

    /// The reader, which has the file's header and totals.
    pub fn reader(&self) -> &Reader<R> {
        &self.reader
    }

    /// How many turns lie before the last recorded hash that matched.
    pub fn verified_turns(&self) -> TurnNumber {
        self.verified_turns
    }
}
