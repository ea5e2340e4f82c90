//! Keeps compressed snapshots of a match within a memory budget, for seeking.

use std::sync::Arc;

use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec};
use phalanx_engine::{Game, Simulation, SimulationError, TurnNumber};

const COMPRESSION_LEVEL: u8 = 1;

/// A compressed [`Simulation::snapshot`]. Clones share its bytes.
#[derive(Clone)]
pub struct CompressedSnapshot {
    next_turn: TurnNumber,
    bytes: Arc<[u8]>,
}

impl CompressedSnapshot {
    /// Takes and compresses a snapshot of the simulation's present state.
    pub fn of<G: Game>(simulation: &Simulation<G>) -> Result<Self, SimulationError> {
        Ok(Self {
            next_turn: simulation.next_turn(),
            bytes: compress_to_vec(&simulation.snapshot()?, COMPRESSION_LEVEL).into(),
        })
    }

    /// The turn that runs next once the snapshot is restored.
    pub fn next_turn(&self) -> TurnNumber {
        self.next_turn
    }

    /// The bytes to pass to [`Simulation::restore`].
    pub fn decompress(&self) -> Vec<u8> {
        decompress_to_vec(&self.bytes).expect("it was compressed here")
    }
}

/// Evenly spaced snapshots of a match, from which a [`seek`](crate::seek()) starts.
///
/// Whenever they outgrow their budget, every other one is dropped and the spacing doubles. `Extra` is whatever else is
/// needed to go on from a snapshot, such as a position in a file.
pub struct SnapshotIndex<Extra> {
    kept: Vec<(CompressedSnapshot, Extra)>,
    interval: TurnNumber,
    bytes: usize,
    budget: usize,
}

impl<Extra> SnapshotIndex<Extra> {
    /// Starts with one snapshot. Later ones are `interval` turns apart until they outgrow `budget`, which is in bytes.
    /// The first is always kept.
    pub fn new(first: CompressedSnapshot, extra: Extra, interval: TurnNumber, budget: usize) -> Self {
        let first = (first, extra);
        Self { bytes: bytes_of(&first), kept: vec![first], interval: interval.max(1), budget }
    }

    /// Whether a snapshot should be [added](Self::add) of the state before this turn.
    pub fn is_due(&self, next_turn: TurnNumber) -> bool {
        u64::from(next_turn) == u64::from(self.kept[0].0.next_turn) + self.kept.len() as u64 * u64::from(self.interval)
    }

    /// Adds a snapshot if it [is due](Self::is_due), and then thins the snapshots out until they fit their budget.
    pub fn add(&mut self, snapshot: CompressedSnapshot, extra: Extra) {
        if self.is_due(snapshot.next_turn) {
            let entry = (snapshot, extra);
            self.bytes += bytes_of(&entry);
            self.kept.push(entry);
        }
        while self.bytes > self.budget && self.kept.len() > 1 {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.bytes = self.kept.iter().map(bytes_of).sum();
            self.interval = self.interval.saturating_mul(2);
        }
    }

    /// The latest snapshot from which `turn` can be reached, or the first if they are all later.
    pub fn before(&self, turn: TurnNumber) -> &(CompressedSnapshot, Extra) {
        &self.kept[self.kept.partition_point(|(snapshot, _)| snapshot.next_turn <= turn).saturating_sub(1)]
    }

    /// The bytes of memory that the snapshots take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

fn bytes_of<Extra>(entry: &(CompressedSnapshot, Extra)) -> usize {
    size_of_val(entry) + entry.0.bytes.len()
}
