//! Random access to the turns of a replay's file.

use std::io::{Read, Seek};

use phalanx_engine::{Game, Simulation, Turn, TurnNumber, Workers};

use crate::{CompressedSnapshot, Playback, Reader, ReplayError, Seekable, SnapshotIndex, reader::Bookmark, seek};

/// The turns between two snapshots, while the budget allows.
const SEEK_INTERVAL: TurnNumber = 100;
/// A memory budget for a [`Seeker`]'s snapshots, which holds 30 minutes of 10,000 units at any rate.
pub const DEFAULT_SEEK_BUDGET: usize = 256 << 20;

/// A [`Playback`] that can go to any turn, backwards too.
///
/// It keeps a compressed snapshot of every 100th turn that it has played. So once it has been to the end, a seek
/// simulates fewer than 100 turns. Whenever the snapshots outgrow their budget, it drops every other one.
pub struct Seeker<G: Game, R> {
    replay: IndexedReplay<G, R>,
}

/// A playback with the snapshots of the turns that it has passed. Each snapshot has the file's position at that
/// turn.
struct IndexedReplay<G: Game, R> {
    playback: Playback<G, R>,
    /// Where the replay begins in its source.
    origin: u64,
    snapshots: SnapshotIndex<Bookmark>,
}

impl<G: Game, R: Read + Seek> Seeker<G, R> {
    /// Starts the match, before turn 0. The snapshots take at most `budget` bytes, except that the first is always
    /// kept.
    pub fn open(mut input: R, workers: &Workers, budget: usize) -> Result<Self, ReplayError> {
        let origin = input.stream_position()?;
        let playback = Playback::start(Reader::open(input)?, workers)?;
        let snapshots = SnapshotIndex::new(
            CompressedSnapshot::of(playback.simulation())?,
            playback.bookmark(),
            SEEK_INTERVAL,
            budget,
        );
        Ok(Self { replay: IndexedReplay { playback, origin, snapshots } })
    }

    /// Runs the next turn and returns it, as [`Playback::step`] does.
    pub fn step(&mut self) -> Result<Option<Turn<G::Command>>, ReplayError> {
        self.replay.step()
    }

    /// Goes to the point at which `turns` turns have run, or to the end if that comes first. Returns how many turns it
    /// had to simulate.
    ///
    /// The state after turn N is at `N + 1`. `seek(TurnNumber::MAX)` takes the snapshots of the whole replay.
    pub fn seek(&mut self, turns: TurnNumber) -> Result<TurnNumber, ReplayError> {
        seek(&mut self.replay, turns)
    }

    /// The match at the present turn.
    pub fn simulation(&self) -> &Simulation<G> {
        self.replay.playback.simulation()
    }

    /// The playback, which has the setup and the file's header.
    pub fn playback(&self) -> &Playback<G, R> {
        &self.replay.playback
    }

    /// The bytes of memory that the snapshots take.
    pub fn snapshot_bytes(&self) -> usize {
        self.replay.snapshots.bytes()
    }
}

impl<G: Game, R: Read> IndexedReplay<G, R> {
    fn step(&mut self) -> Result<Option<Turn<G::Command>>, ReplayError> {
        let turn = self.playback.step();
        let simulation = self.playback.simulation();
        if self.snapshots.is_due(simulation.next_turn()) {
            self.snapshots.add(CompressedSnapshot::of(simulation)?, self.playback.bookmark());
        }
        turn
    }
}

impl<G: Game, R: Read + Seek> Seekable for IndexedReplay<G, R> {
    type RestorePoint = (CompressedSnapshot, Bookmark);
    type Error = ReplayError;

    fn next_turn(&self) -> TurnNumber {
        self.playback.simulation().next_turn()
    }

    fn restore_point(&self, target: TurnNumber) -> (TurnNumber, Self::RestorePoint) {
        let point = self.snapshots.before(target).clone();
        (point.0.next_turn(), point)
    }

    fn restore(&mut self, (snapshot, bookmark): Self::RestorePoint) -> Result<(), ReplayError> {
        self.playback.go_to(self.origin, bookmark, &snapshot.decompress())
    }

    fn advance(&mut self) -> Result<bool, ReplayError> {
        Ok(self.step()?.is_some())
    }
}
