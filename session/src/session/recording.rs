//! A session's replay and hash log.
//!
//! A client can run a turn before the relay has that client's part of it. So each turn is held back from the files until
//! the relay has acknowledged that part.

use std::{
    collections::VecDeque,
    io::{self, Write},
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Mutex, PoisonError},
};

use phalanx_engine::{Game, MatchSetup, Simulation, Turn, TurnNumber, Workers, state::StateHash};
use phalanx_net::{Client, LobbySeat};
use phalanx_replays::{Conclusion, HashLine, HashLog, Metadata, Recorder, UNKNOWN_HASH};

/// Where a file's bytes go. The mutex is never locked: it only makes a writer that is `Send` count as `Sync`.
pub(super) struct Sink(Mutex<Box<dyn Write + Send>>);

impl Sink {
    pub fn new(out: impl Write + Send + 'static) -> Self {
        Self(Mutex::new(Box::new(out)))
    }

    fn writer(&mut self) -> &mut dyn Write {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

type HashedTurn<G> = (Turn<<G as Game>::Command>, StateHash);

/// A file of a [`Session`](crate::Session) is not whole. It holds the turns up to some point, and the match went on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingError {
    /// The replay failed.
    #[error("cannot write the replay")]
    Replay(#[source] io::Error),
    /// The hash log failed.
    #[error("cannot write the hash log")]
    HashLog(#[source] io::Error),
    /// The session joined late, and the relay no longer had the earlier turns, or was gone before it had sent them.
    #[error("the replay is cut short, because the relay did not supply the turns from before this client joined")]
    HistoryLost,
    /// More than one of those, in the order in which they happened.
    #[error("{}", Vec::from_iter(.0.iter().map(with_cause)).join("; "))]
    Several(Vec<RecordingError>),
}

fn with_cause(error: &RecordingError) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}

impl RecordingError {
    /// The single failures that it stands for.
    pub fn each(&self) -> &[Self] {
        if let Self::Several(errors) = self { errors } else { std::slice::from_ref(self) }
    }
}

pub(super) struct Recording<G: Game> {
    /// The files that wait for the match to start.
    planned_replay: Option<(Sink, Metadata)>,
    planned_hash_log: Option<Sink>,
    recorder: Option<Recorder<G, Sink>>,
    hash_log: Option<HashLog<Sink>>,
    /// Turns that have run but are not yet final.
    held_turns: VecDeque<HashedTurn<G>>,
    held_lines: VecDeque<(TurnNumber, HashLine)>,
    first_unlogged: TurnNumber,
    /// How many earlier turns the replay lacks, and the final turns that wait for them.
    missing: TurnNumber,
    waiting: Vec<HashedTurn<G>>,
    recorded_turns: TurnNumber,
    /// How many of those the replay's writer has been given.
    written_turns: TurnNumber,
    /// What the replay would end with now.
    pub conclusion: Conclusion,
    failure: Option<RecordingError>,
}

impl<G: Game> Recording<G> {
    pub fn new() -> Self {
        Self {
            planned_replay: None,
            planned_hash_log: None,
            recorder: None,
            hash_log: None,
            held_turns: VecDeque::new(),
            held_lines: VecDeque::new(),
            first_unlogged: 0,
            missing: 0,
            waiting: Vec::new(),
            recorded_turns: 0,
            written_turns: 0,
            conclusion: Conclusion::Abandoned,
            failure: None,
        }
    }

    pub fn plan_replay(&mut self, out: Sink, metadata: Metadata) {
        self.planned_replay = Some((out, metadata));
    }

    pub fn plan_hash_log(&mut self, out: Sink) {
        self.planned_hash_log = Some(out);
    }

    pub fn name_from_lobby(&mut self, client: &Client<G>) {
        let Some((_, metadata)) = &mut self.planned_replay else { return };
        if metadata.map.is_empty() {
            metadata.map = client.title().into();
        }
        if metadata.players.is_empty() {
            metadata.players =
                client.lobby().iter().flatten().map(|LobbySeat { profile, .. }| profile.name.clone()).collect();
        }
    }

    /// Writes the headers of the files that are planned.
    pub fn begin(&mut self, setup: &MatchSetup<G::Setup>, simulation: &Simulation<G>, build: &str, workers: &Workers) {
        if let Some((out, metadata)) = self.planned_replay.take() {
            self.recorder = self.check(Recorder::new(out, setup, metadata), RecordingError::Replay);
        }
        if let Some(out) = self.planned_hash_log.take() {
            self.hash_log = self.check(HashLog::new(out, simulation, build, workers), RecordingError::HashLog);
        }
    }

    fn check<T>(&mut self, result: io::Result<T>, blame: fn(io::Error) -> RecordingError) -> Option<T> {
        result.map_err(|error| self.fail(blame(error))).ok()
    }

    fn fail(&mut self, error: RecordingError) {
        self.failure = Some(match self.failure.take() {
            None => error,
            Some(RecordingError::Several(earlier)) => {
                RecordingError::Several(earlier.into_iter().chain([error]).collect())
            }
            Some(earlier) => RecordingError::Several(vec![earlier, error]),
        });
    }

    pub fn join_at(&mut self, next_turn: TurnNumber) {
        self.missing = next_turn;
    }

    pub fn backfill(&mut self, turns: Vec<HashedTurn<G>>) {
        self.missing = self.missing.saturating_sub(turns.len() as TurnNumber);
        let later = if self.missing == 0 { std::mem::take(&mut self.waiting) } else { Vec::new() };
        for turn in turns.iter().chain(&later) {
            self.record(turn);
        }
    }

    pub fn give_up_backfill(&mut self) {
        self.waiting = Vec::new();
        if self.recorder.take().is_some() {
            self.fail(RecordingError::HistoryLost);
        }
    }

    pub fn is_whole(&self) -> bool {
        self.recorder.is_some() && self.missing == 0
    }

    pub fn written_turns(&self) -> TurnNumber {
        self.written_turns
    }

    pub fn failure(&self) -> Option<&RecordingError> {
        self.failure.as_ref()
    }

    /// Keeps the turn that `simulation` has just run, for the hash log, unless it has run before.
    pub fn hold_line(&mut self, turn: &Turn<G::Command>, simulation: &Simulation<G>) {
        if turn.number < self.first_unlogged {
            return;
        }
        self.first_unlogged = turn.number + 1;
        self.held_lines.extend(self.hash_log.is_some().then(|| (turn.number, HashLine::of(simulation, turn))));
    }

    /// Keeps a turn for the replay.
    pub fn hold(&mut self, turn: Turn<G::Command>, hash: StateHash) {
        self.held_turns.push_back((turn, hash));
    }

    /// Replaces the replay's held turns from the first of these on. The hash log keeps what this peer computed.
    pub fn amend(&mut self, turns: Vec<HashedTurn<G>>) {
        self.held_turns.retain(|(held, _)| turns.first().is_none_or(|(first, _)| held.number < first.number));
        self.held_turns.extend(turns);
    }

    /// Writes the hash log up to one turn, and the replay up to the other.
    pub fn write(&mut self, log_end: TurnNumber, replay_end: TurnNumber) {
        while let Some(turn) = self.held_turns.pop_front_if(|(turn, _)| turn.number < replay_end) {
            if self.missing == 0 {
                self.record(&turn);
            } else if self.recorder.is_some() {
                self.waiting.push(turn);
            }
        }
        while let Some((_, line)) = self.held_lines.pop_front_if(|(turn, _)| *turn < log_end) {
            if let Some(mut log) = self.hash_log.take() {
                self.hash_log = self.check(log.add(&line).map(|()| log), RecordingError::HashLog);
            }
        }
    }

    fn record(&mut self, (turn, hash): &HashedTurn<G>) {
        if let Some(mut recorder) = self.recorder.take() {
            self.recorder = self.check(recorder.record(turn, *hash).map(|()| recorder), RecordingError::Replay);
        }
        if let Some(recorder) = &self.recorder {
            (self.recorded_turns, self.written_turns) = (turn.number + 1, recorder.written_turns());
        }
    }

    /// Lets `run` run these turns. If the game panics in them, the files are completed first, so the replay shows the panic.
    pub fn guard<T>(&mut self, turns: &[Turn<G::Command>], run: impl FnOnce() -> T) -> T {
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
            self.held_turns.extend(turns.iter().map(|turn| (turn.clone(), UNKNOWN_HASH)));
            self.write(TurnNumber::MAX, TurnNumber::MAX);
            drop(std::mem::replace(self, Self::new()));
            resume_unwind(panic)
        })
    }

    /// Completes the files.
    pub fn finish(&mut self) -> Result<(), RecordingError> {
        if self.missing > 0 {
            self.give_up_backfill();
        }
        if let Some(recorder) = self.recorder.take()
            && self.check(recorder.finish(self.conclusion), RecordingError::Replay).is_some()
        {
            self.written_turns = self.recorded_turns;
        }
        if let Some(log) = self.hash_log.take() {
            self.check(log.finish(), RecordingError::HashLog);
        }
        self.failure.take().map_or(Ok(()), Err)
    }
}

/// A game that returns early with an error of its own must not lose the last second of its files.
impl<G: Game> Drop for Recording<G> {
    fn drop(&mut self) {
        if let Err(error) = self.finish() {
            tracing::error!("{}", with_cause(&error));
        }
    }
}
