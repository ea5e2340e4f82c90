use std::io::{Read, Seek};

use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec};
use phalanx_engine::{Game, Simulation, Turn, TurnNumber, Workers};

use crate::{Playback, Reader, ReplayError, reader::Bookmark};

/// The turns between two snapshots, while the budget allows.
pub const SEEK_INTERVAL: TurnNumber = 100;
/// It holds 30 minutes of 10,000 units at any rate.
pub const DEFAULT_SEEK_BUDGET: usize = 256 << 20;
const LEVEL: u8 = 1;

/// A [`Playback`] that can go to any turn, backwards too.
///
/// It keeps a compressed snapshot of every 100th turn that it has played. So once it has been to the end, a seek
/// simulates fewer than 100 turns. Whenever the snapshots outgrow their budget, every other one goes.
pub struct Seeker<G: Game, R> {
    playback: Playback<G, R>,
    /// Where the replay begins in its source.
    origin: u64,
    /// The one at index `i` is from before turn `i * interval`.
    marks: Vec<(Bookmark, Box<[u8]>)>,
    interval: TurnNumber,
    bytes: usize,
    budget: usize,
}

impl<G: Game, R: Read + Seek> Seeker<G, R> {
    /// The match before turn 0. The snapshots take at most `budget` bytes, except that the first is always kept.
    pub fn open(mut input: R, workers: &Workers, budget: usize) -> Result<Self, ReplayError> {
        let origin = input.stream_position()?;
        let playback = Playback::start(Reader::open(input)?, workers)?;
        let mut seeker = Self { playback, origin, marks: Vec::new(), interval: SEEK_INTERVAL, bytes: 0, budget };
        seeker.mark().map(|()| seeker)
    }

    /// As [`Playback::step`].
    pub fn step(&mut self) -> Result<Option<Turn<G::Command>>, ReplayError> {
        let turn = self.playback.step();
        self.mark().and(turn)
    }

    /// Goes to the point at which `turns` turns have run, or to the end if that comes first. The state "of turn N" is at
    /// N + 1, and `seek(TurnNumber::MAX)` indexes the whole replay. Returns how many turns it had to simulate.
    pub fn seek(&mut self, turns: TurnNumber) -> Result<TurnNumber, ReplayError> {
        let index = ((turns / self.interval) as usize).min(self.marks.len() - 1);
        if !(index as TurnNumber * self.interval..=turns).contains(&self.simulation().next_turn()) {
            let (bookmark, packed) = &self.marks[index];
            let snapshot = decompress_to_vec(packed).expect("this seeker compressed it");
            self.playback.go_to(self.origin, *bookmark, &snapshot)?;
        }
        let start = self.simulation().next_turn();
        while self.simulation().next_turn() < turns && self.step()?.is_some() {}
        Ok(self.simulation().next_turn() - start)
    }

    fn mark(&mut self) -> Result<(), ReplayError> {
        if u64::from(self.simulation().next_turn()) == self.marks.len() as u64 * u64::from(self.interval) {
            let packed: Box<[u8]> = compress_to_vec(&self.simulation().snapshot()?, LEVEL).into();
            self.bytes += size_of::<(Bookmark, Box<[u8]>)>() + packed.len();
            self.marks.push((self.playback.bookmark(), packed));
        }
        while self.bytes > self.budget && self.marks.len() > 1 {
            self.marks = std::mem::take(&mut self.marks).into_iter().step_by(2).collect();
            self.bytes = self.marks.iter().map(|mark| size_of_val(mark) + mark.1.len()).sum();
            self.interval *= 2;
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
    pub fn snapshot_bytes(&self) -> usize {
        self.bytes
    }
}
