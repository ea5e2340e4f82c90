use std::sync::Arc;

use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec};
use phalanx_engine::{Game, Simulation, SimulationError, TurnNumber};

const LEVEL: u8 = 1;

/// A compressed [`Simulation::snapshot`]. Clones share its bytes.
#[derive(Clone)]
#[doc(hidden)]
pub struct PackedSnapshot {
    next_turn: TurnNumber,
    bytes: Arc<[u8]>,
}

impl PackedSnapshot {
    /// Of the present state.
    pub fn of<G: Game>(simulation: &Simulation<G>) -> Result<Self, SimulationError> {
        Ok(Self { next_turn: simulation.next_turn(), bytes: compress_to_vec(&simulation.snapshot()?, LEVEL).into() })
    }

    /// The turn that follows it.
    pub fn next_turn(&self) -> TurnNumber {
        self.next_turn
    }

    /// What [`Simulation::restore`] takes.
    pub fn unpack(&self) -> Vec<u8> {
        decompress_to_vec(&self.bytes).expect("it was compressed here")
    }
}

/// Evenly spaced snapshots of a match, each with a note. Whenever they outgrow their budget, every other one goes.
#[doc(hidden)]
pub struct Snapshots<Note> {
    kept: Vec<(PackedSnapshot, Note)>,
    interval: TurnNumber,
    bytes: usize,
    budget: usize,
}

impl<Note> Snapshots<Note> {
    /// They are `interval` turns apart at first. They take at most `budget` bytes, except that the first is always kept.
    pub fn new(first: PackedSnapshot, note: Note, interval: TurnNumber, budget: usize) -> Self {
        let first = (first, note);
        Self { bytes: bytes_of(&first), kept: vec![first], interval: interval.max(1), budget }
    }

    /// Whether the state before this turn is the next to be added.
    pub fn wants(&self, next_turn: TurnNumber) -> bool {
        u64::from(next_turn) == u64::from(self.kept[0].0.next_turn) + self.kept.len() as u64 * u64::from(self.interval)
    }

    /// A snapshot that it does not [want](Self::wants) is dropped.
    pub fn add(&mut self, snapshot: PackedSnapshot, note: Note) {
        if self.wants(snapshot.next_turn) {
            let entry = (snapshot, note);
            self.bytes += bytes_of(&entry);
            self.kept.push(entry);
        }
        while self.bytes > self.budget && self.kept.len() > 1 {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.bytes = self.kept.iter().map(bytes_of).sum();
            self.interval = self.interval.saturating_mul(2);
        }
    }

    /// The last from which `turn` can be run, or else the first.
    pub fn before(&self, turn: TurnNumber) -> &(PackedSnapshot, Note) {
        &self.kept[self.kept.partition_point(|(snapshot, _)| snapshot.next_turn <= turn).saturating_sub(1)]
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

fn bytes_of<Note>(entry: &(PackedSnapshot, Note)) -> usize {
    size_of_val(entry) + entry.0.bytes.len()
}
