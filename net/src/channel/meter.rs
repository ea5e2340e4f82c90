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
const LEAST_SAMPLES: usize = 24;
const MOST_SAMPLES: usize = 1024;
/// The slowest datagram in this many is left out. The next copy covers for it, as for a lost one.
const SAMPLES_PER_OUTLIER: usize = 64;
/// A gap this long between arrivals means an outage or a frozen process.
const SILENCE: Micros = SECOND / 4;
const DATAGRAMS_PER_READING: u64 = 4;
/// Loss is counted over this many datagrams.
const LOSS_WINDOW: u64 = 2048;
/// A longer run of losses is an outage, which says nothing about the link once it is over.
const LONGEST_BURST: u64 = 8;

/// Transit times as the two clocks show them, so they include the difference between the clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reading {
    fastest: Micros,
    spread: u32,
    /// The share of lost datagrams, in 10,000ths.
    loss: u16,
}

impl Reading {
    /// A link without jitter or loss.
    #[cfg(test)]
    pub fn steady(transit: Micros) -> Self {
        Self { fastest: transit, spread: 0, loss: 0 }
    }

    pub fn fastest(self) -> Micros {
        self.fastest.clamp(-LONGEST, LONGEST)
    }

    pub fn loss(self) -> f64 {
        self.path(0).loss()
    }

    /// The path, given what to add to a transit time to make it true.
    pub fn path(self, correction: Micros) -> Path {
        let jitter = Micros::from(self.spread.div_ceil(2));
        Path::measured(self.fastest() + correction + jitter, jitter, self.loss)
    }
}

/// Which of the latest datagrams arrived.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct SelectiveAck {
    pub newest: u64,
    /// A bit for each of the 64 datagrams before the newest.
    pub earlier: u64,
}

impl SelectiveAck {
    pub fn has(self, number: u64) -> bool {
        number == self.newest || self.earlier & bit_of(self.newest, number) != 0
    }
}

fn bit_of(newest: u64, number: u64) -> u64 {
    newest.checked_sub(number).filter(|age| (1..=64).contains(age)).map_or(0, |age| 1 << (age - 1))
}

/// A datagram that was skipped, and has not arrived since.
struct Hole {
    number: u64,
    /// The datagram's position among those that count towards the loss.
    place: u64,
    missed_at: Micros,
}

#[derive(Default)]
pub(super) struct Meter {
    /// When each datagram arrived, and its transit time.
    samples: VecDeque<(Micros, Micros)>,
    holes: VecDeque<Hole>,
    counted: u64,
    newest: u64,
    /// Bit `n` says whether datagram `newest - 1 - n` arrived.
    arrived: u64,
    arrived_at: Micros,
    silence_ended_at: Option<Micros>,
    scratch: Vec<Micros>,
    reading: Option<Reading>,
}

impl Meter {
    pub fn reading(&self) -> Option<Reading> {
        self.reading
    }

    pub fn ack(&self) -> SelectiveAck {
        SelectiveAck { newest: self.newest, earlier: self.arrived }
    }

    /// Takes a datagram's timing. Returns whether the datagram is the newest so far.
    pub fn record(&mut self, now: Micros, number: u64, sent_at: Micros) -> bool {
        let is_newest = number > self.newest;
        if is_newest {
            self.move_on_to(number, now);
        } else if !self.fill_hole(number) {
            return false;
        }
        if self.was_held_up(now, sent_at) {
            return is_newest;
        }
        self.samples.push_back((now, now - sent_at));
        while self.samples.len() > MOST_SAMPLES
            || self.samples.len() > LEAST_SAMPLES && self.samples[0].0 < now - WINDOW
        {
            self.samples.pop_front();
        }
        // A slower datagram counts at once. Any other change can wait for a few more.
        let is_usual = self.reading.is_some_and(|it| (0..=it.spread.into()).contains(&(now - sent_at - it.fastest)));
        if !is_usual || self.counted.is_multiple_of(DATAGRAMS_PER_READING) {
            self.reading = (self.samples.len() >= LEAST_SAMPLES).then(|| self.read(now));
        }
        is_newest
    }

    /// Whether this datagram should have arrived during a silence. If so, it waited out a frozen process or an outage
    /// in some buffer, and says nothing about the link.
    fn was_held_up(&mut self, now: Micros, sent_at: Micros) -> bool {
        let quiet_for = now - std::mem::replace(&mut self.arrived_at, now);
        let Some(Reading { fastest, spread, .. }) = self.reading else { return false };
        if quiet_for > SILENCE + Micros::from(spread) {
            self.silence_ended_at = Some(now);
        }
        self.silence_ended_at.is_some_and(|end| sent_at + fastest + Micros::from(spread) < end)
    }

    fn move_on_to(&mut self, number: u64, now: Micros) {
        let skipped = number - self.newest - 1;
        // Whatever was sent before the first arrival may have found nobody listening.
        if self.newest > 0 && skipped <= LONGEST_BURST {
            for number in self.newest + 1..number {
                self.counted += 1;
                self.holes.push_back(Hole { number, place: self.counted, missed_at: now });
            }
        }
        self.counted += 1;
        while self.holes.pop_front_if(|hole| hole.place + LOSS_WINDOW <= self.counted).is_some() {}
        self.arrived = if skipped < 64 { (self.arrived << 1 | 1) << skipped } else { 0 };
        self.newest = number;
    }

    /// Notes a datagram that arrives out of order. Returns false if it is a duplicate.
    fn fill_hole(&mut self, number: u64) -> bool {
        self.arrived |= bit_of(self.newest, number);
        self.holes.binary_search_by_key(&number, |hole| hole.number).map(|index| self.holes.remove(index)).is_ok()
    }

    fn read(&mut self, now: Micros) -> Reading {
        self.scratch.clear();
        self.scratch.extend(self.samples.iter().map(|(_, transit)| *transit));
        let rank = self.scratch.len() - 1 - self.scratch.len() / SAMPLES_PER_OUTLIER;
        let (faster, slowest, _) = self.scratch.select_nth_unstable(rank);
        let fastest = faster.iter().copied().fold(*slowest, Micros::min);
        let spread = *slowest - fastest;
        // A hole that is younger than the spread is not yet a loss, since its datagram may only have been overtaken.
        let lost = self.holes.partition_point(|hole| now - hole.missed_at >= spread) as u64;
        Reading {
            fastest,
            spread: spread.try_into().unwrap_or(u32::MAX),
            loss: (lost * 10_000 / self.counted.min(LOSS_WINDOW)) as u16,
        }
    }
}
