//! Measures one direction of a link from the datagrams that arrive.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::{
    Path,
    time::{LONGEST, Micros, SECOND},
};

/// A slower link shows at once, and a faster one after this long.
const WINDOW: Micros = 5 * SECOND;
/// A reading needs this many datagrams, and keeps them however old they are.
const LEAST_SAMPLES: usize = 32;
const MOST_SAMPLES: usize = 1024;
/// The slowest datagram in this many is left out. The next copy covers for it, as for a lost one.
const SAMPLES_PER_OUTLIER: usize = 64;
/// Loss is counted over this many datagrams.
const LOSS_WINDOW: usize = 2048;
/// A longer run of losses is an outage, which says nothing about the link once it is over.
const LONGEST_BURST: u64 = 8;

/// Transit times as the two clocks show them, so they include the difference between the clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reading {
    fastest: Micros,
    spread: u32,
    /// In 10,000ths.
    loss: u16,
}

impl Reading {
    pub fn fastest(self) -> Micros {
        self.fastest.clamp(-LONGEST, LONGEST)
    }

    /// The path, given what to add to a transit time to make it true.
    pub fn path(self, correction: Micros) -> Path {
        let jitter = Micros::from(self.spread.div_ceil(2));
        Path::measured(self.fastest() + correction + jitter, jitter, self.loss)
    }
}

#[derive(Default)]
pub(super) struct Meter {
    /// When each datagram arrived, and its transit time.
    samples: VecDeque<(Micros, Micros)>,
    /// For the numbers up to `newest`: whether each arrived, or else when it was missed.
    missed_at: VecDeque<Option<Micros>>,
    newest: u64,
    scratch: Vec<Micros>,
    reading: Option<Reading>,
}

impl Meter {
    pub fn reading(&self) -> Option<Reading> {
        self.reading
    }

    /// Returns whether the datagram is the newest so far.
    pub fn record(&mut self, now: Micros, number: u64, sent_at: Micros) -> bool {
        let is_newest = number > self.newest;
        if is_newest {
            // Whatever was sent before the first arrival may have found nobody listening.
            let skipped = number - self.newest - 1;
            if self.newest > 0 && skipped <= LONGEST_BURST {
                self.missed_at.extend((0..skipped).map(|_| Some(now)));
            }
            self.missed_at.push_back(None);
            self.missed_at.drain(..self.missed_at.len().saturating_sub(LOSS_WINDOW));
            self.newest = number;
        } else if !self.fill_hole(number) {
            return false;
        }
        self.samples.push_back((now, now - sent_at));
        while self.samples.len() > MOST_SAMPLES
            || self.samples.len() > LEAST_SAMPLES && self.samples[0].0 < now - WINDOW
        {
            self.samples.pop_front();
        }
        self.reading = (self.samples.len() >= LEAST_SAMPLES).then(|| self.read(now));
        is_newest
    }

    /// False for a duplicate.
    fn fill_hole(&mut self, number: u64) -> bool {
        let age = usize::try_from(self.newest - number).unwrap_or(usize::MAX);
        self.missed_at.iter_mut().nth_back(age).and_then(Option::take).is_some()
    }

    fn read(&mut self, now: Micros) -> Reading {
        self.scratch.clear();
        self.scratch.extend(self.samples.iter().map(|(_, transit)| *transit));
        let rank = self.scratch.len() - 1 - self.scratch.len() / SAMPLES_PER_OUTLIER;
        let (faster, slowest, _) = self.scratch.select_nth_unstable(rank);
        let fastest = faster.iter().copied().fold(*slowest, Micros::min);
        let spread = *slowest - fastest;
        // One that was overtaken may still come.
        let lost = self.missed_at.iter().flatten().filter(|missed| now - **missed >= spread).count();
        Reading {
            fastest,
            spread: spread.try_into().unwrap_or(u32::MAX),
            loss: (lost * 10_000 / self.missed_at.len()) as u16,
        }
    }
}
