use std::io::{Read, Seek};

use phalanx_engine::{Game, Simulation, Turn, TurnNumber, Workers};

use crate::{PackedSnapshot, Playback, Reader, ReplayError, Snapshots, reader::Bookmark};

/// The turns between two snapshots, while the budget allows.
const SEEK_INTERVAL: TurnNumber = 100;
/// It holds 30 minutes of 10,000 units at any rate.
pub const DEFAULT_SEEK_BUDGET: usize = 256 << 20;

/// A [`Playback`] that can go to any turn, backwards too.
///
/// It keeps a compressed snapshot of every 100th turn that it has played. So once it has been to the end, a seek
/// simulates fewer than 100 turns. Whenever the snapshots outgrow their budget, every other one goes.
pub struct Seeker<G: Game, R> {
    playback: Playback<G, R>,
    /// Where the replay begins in its source.
    origin: u64,
    snapshots: Snapshots<Bookmark>,
}

impl<G: Game, R: Read + Seek> Seeker<G, R> {
    /// The match before turn 0. The snapshots take at most `budget` bytes, except that the first is always kept.
    pub fn open(mut input: R, workers: &Workers, budget: usize) -> Result<Self, ReplayError> {
        let origin = input.stream_position()?;
        let playback = Playback::start(Reader::open(input)?, workers)?;
        let snapshots =
            Snapshots::new(PackedSnapshot::of(playback.simulation())?, playback.bookmark(), SEEK_INTERVAL, budget);
        Ok(Self { playback, origin, snapshots })
    }

    /// As [`Playback::step`].
    pub fn step(&mut self) -> Result<Option<Turn<G::Command>>, ReplayError> {
        let turn = self.playback.step();
        self.mark().and(turn)
    }

    /// Goes to the point at which `turns` turns have run, or to the end if that comes first. The state "of turn N" is at
    /// N + 1, and `seek(TurnNumber::MAX)` indexes the whole replay. Returns how many turns it had to simulate.
    pub fn seek(&mut self, turns: TurnNumber) -> Result<TurnNumber, ReplayError> {
        let (snapshot, bookmark) = self.snapshots.before(turns);
        if !(snapshot.next_turn()..=turns).contains(&self.simulation().next_turn()) {
            self.playback.go_to(self.origin, *bookmark, &snapshot.unpack())?;
        }
        let start = self.simulation().next_turn();
        while self.simulation().next_turn() < turns && self.step()?.is_some() {}
        Ok(self.simulation().next_turn() - start)
    }

    fn mark(&mut self) -> Result<(), ReplayError> {
        if self.snapshots.wants(self.simulation().next_turn()) {
            self.snapshots.add(PackedSnapshot::of(self.simulation())?, self.playback.bookmark());
        }
        Ok(())
    }

    /// The match at the present turn.
    pub fn simulation(&self) -> &Simulation<G> {
        self.playback.simulation()
    }

    /// The setup and the file.
    pub fn playback(&self) -> &Playback<G, R> {
        &self.playback
    }

    /// The memory that the snapshots take.
    #[doc(hidden)]
    pub fn snapshot_bytes(&self) -> usize {
        self.snapshots.bytes()
    }
}
