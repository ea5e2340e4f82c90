//! A session's replay and hash log.

use std::{
    collections::VecDeque,
    io::{self, Write},
};

use phalanx_engine::{Game, Simulation, Turn, TurnNumber, state::StateHash};
use phalanx_replays::{Conclusion, HashLine, HashLog, Recorder};

pub(crate) type Sink = Box<dyn Write + Send>;

/// A file of a [`Session`](crate::Session) could not be written. It holds the turns up to then, and the match went on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingError {
    /// The replay failed.
    #[error("cannot write the replay")]
    Replay(#[source] io::Error),
    /// The hash log failed.
    #[error("cannot write the hash log")]
    HashLog(#[source] io::Error),
}

pub(crate) struct Recording<G: Game> {
    pub recorder: Option<Recorder<G, Sink>>,
    pub hash_log: Option<HashLog<Sink>>,
    /// Turns that have run but are not yet final.
    unconfirmed: VecDeque<(Turn<G::Command>, StateHash, Option<HashLine>)>,
    pub failure: Option<RecordingError>,
}

impl<G: Game> Recording<G> {
    pub fn new() -> Self {
        Self { recorder: None, hash_log: None, unconfirmed: VecDeque::new(), failure: None }
    }

    /// Keeps the turn that `simulation` has just run.
    pub fn hold(&mut self, turn: Turn<G::Command>, simulation: &Simulation<G>) {
        let line = self.hash_log.is_some().then(|| HashLine::of(simulation));
        self.unconfirmed.push_back((turn, simulation.hash(), line));
    }

    pub fn write_before(&mut self, end: TurnNumber) {
        while let Some((turn, hash, line)) = self.unconfirmed.pop_front_if(|(turn, ..)| turn.number < end) {
            if let Some(Err(error)) = self.recorder.as_mut().map(|recorder| recorder.record(&turn, hash)) {
                self.recorder = None;
                self.failure.get_or_insert(RecordingError::Replay(error));
            }
            if let Some(Err(error)) = self.hash_log.as_mut().zip(line).map(|(log, line)| log.add(&line)) {
                self.hash_log = None;
                self.failure.get_or_insert(RecordingError::HashLog(error));
            }
        }
    }

    pub fn finish(self, conclusion: Conclusion) -> Result<(), RecordingError> {
        let replay = self.recorder.and_then(|recorder| recorder.finish(conclusion).err()).map(RecordingError::Replay);
        let log = self.hash_log.and_then(|log| log.finish().err()).map(RecordingError::HashLog);
        self.failure.or(replay).or(log).map_or(Ok(()), Err)
    }
}
