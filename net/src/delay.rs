//! Works out how much input delay a network path needs, and smooths the changes in that delay.
//!
//! The path runs from a player to the relay, and on to the player who is hardest to reach. Each link is measured for
//! about a second before turn 0, and from then on throughout the match:
//!
//! | Input | Measured as |
//! |---|---|
//! | latency | the middle of the range of transit times in the last 5 s, on the clocks that run the turns |
//! | jitter | half that range, without the slowest datagram in 64 and those that waited out a silence |
//! | loss | the share of the last 2,048 datagrams; a run of more than 8 is an outage and does not count |
//!
//! More jitter, loss or latency never gives less delay. If a player's turns still stall more often than one in 160, as
//! they do when losses come in bursts, that player asks for 10 ms more for each further stall.
//!
//! Each player has their own delay, which rises at once. After 2 s in which less would have been enough, it falls by
//! half the difference each second.

use std::time::Duration;

use phalanx_engine::Rate;
use serde::{Deserialize, Serialize};

use crate::{
    MAX_COPIES, MAX_DELAY_TURNS,
    time::{Micros, SECOND, duration, micros, span_of, turns_covering},
};

/// The share of turns that may stall, from all other players together.
const STALL_RISK: f64 = 0.005;
const LOSS_SCALE: f64 = 10_000.0;
/// A path with more loss than this gets the same margin as one with this much.
const WORST_LOSS: f64 = 0.5;

/// The way from one player to another, in one direction.
///
/// ```
/// use std::time::Duration;
/// use phalanx_net::Path;
///
/// let steady = Path::new(Duration::from_millis(50), Duration::ZERO, 0.0);
/// assert_eq!(steady.delay_turns(60.try_into()?, 2), 3);
/// # Ok::<(), phalanx_engine::SetupError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Path {
    /// The latency in microseconds. A skew between two clocks can make one direction's negative.
    latency: i32,
    jitter: u32,
    /// The share of lost datagrams, in 10,000ths.
    loss: u16,
    copies: u8,
}

impl Default for Path {
    fn default() -> Self {
        Self { latency: 0, jitter: 0, loss: 0, copies: 1 }
    }
}

impl Path {
    /// Datagrams take `latency`, give or take up to `jitter`, and the share `loss` of them never arrive.
    pub fn new(latency: Duration, jitter: Duration, loss: f64) -> Self {
        Self::measured(micros(latency), micros(jitter), (loss * LOSS_SCALE).round() as u16)
    }

    pub(crate) fn measured(latency: Micros, jitter: Micros, loss: u16) -> Self {
        let limit = 60 * SECOND;
        Self { latency: latency.clamp(-limit, limit) as i32, jitter: jitter.clamp(0, limit) as u32, loss, copies: 1 }
    }

    /// The same path, with commands sent this many times a turn.
    pub fn with_copies(self, copies: u8) -> Self {
        Self { copies, ..self }
    }

    /// The mean time that a datagram takes.
    pub fn latency(self) -> Duration {
        duration(self.latency.into())
    }

    /// The most by which a datagram's time differs from the mean, rare outliers aside.
    pub fn jitter(self) -> Duration {
        duration(self.jitter.into())
    }

    /// The share of datagrams that are lost.
    pub fn loss(self) -> f64 {
        (f64::from(self.loss) / LOSS_SCALE).min(1.0)
    }

    /// Unlike [`latency`](Self::latency) it can be negative, so the two directions add up to the true round trip.
    pub(crate) fn skewed_latency(self) -> Micros {
        self.latency.into()
    }

    pub(crate) fn copies(self) -> u8 {
        self.copies.clamp(1, MAX_COPIES)
    }

    /// The same path, with no more latency and no more jitter than this.
    pub(crate) fn at_most(self, longest: Micros) -> Self {
        let (latency, jitter) = (Micros::from(self.latency).min(longest), Micros::from(self.jitter).min(longest));
        Self::measured(latency, jitter, self.loss).with_copies(self.copies)
    }

    /// The path that a datagram takes along this one and then along `next`.
    pub(crate) fn then(self, next: Self) -> Self {
        let loss = (1.0 - (1.0 - self.loss()) * (1.0 - next.loss())) * LOSS_SCALE;
        let latency = Micros::from(self.latency) + Micros::from(next.latency);
        let copies = [self, next].into_iter().filter(|hop| hop.loss > 0).map(Self::copies).min().unwrap_or(1);
        Self::measured(latency, Micros::from(self.jitter) + Micros::from(next.jitter), loss.round() as u16)
            .with_copies(copies)
    }

    /// The time to allow beyond the latency, in a match of this many players.
    ///
    /// The margin is the least `m`, no less than the jitter, at which the chance that every copy of a command is lost
    /// or late is at most 0.5% / (players - 1). Copy `k` leaves `k * gap` after the first, where `gap` is a turn
    /// divided by the copies a turn. It counts if `k * gap <= m`, and fails with the chance `loss + (1 - loss) * max(0,
    /// jitter - (m - k * gap)) / (2 * jitter)`.
    pub fn margin(self, rate: Rate, players: u8) -> Duration {
        let risk = STALL_RISK / f64::from(players.max(2) - 1);
        let (jitter, loss) = (Micros::from(self.jitter), self.loss().min(WORST_LOSS));
        let gap = span_of(1, rate) / Micros::from(self.copies());
        let is_enough = |margin: Micros| {
            let mut all_fail = 1.0;
            (0..=margin / gap).any(|copy| {
                let late = (jitter - (margin - copy * gap)).max(0) as f64 / (2 * jitter).max(1) as f64;
                all_fail *= loss + (1.0 - loss) * late;
                all_fail <= risk
            })
        };
        // Twelve copies are enough at the worst loss with the most players.
        let (mut low, mut high) = (jitter, jitter + 12 * gap);
        while low < high {
            let middle = (low + high) / 2;
            (low, high) = if is_enough(middle) { (low, middle) } else { (middle + 1, high) };
        }
        duration(low)
    }

    /// The latency and the margin together.
    pub(crate) fn lead_time(self, rate: Rate, players: u8) -> Micros {
        Micros::from(self.latency) + micros(self.margin(rate, players))
    }

    /// The input delay: the latency and the [margin](Self::margin), rounded up to whole turns.
    pub fn delay_turns(self, rate: Rate, players: u8) -> u32 {
        turns_covering(self.lead_time(rate, players), rate).min(MAX_DELAY_TURNS)
    }
}

/// The delay in use. It rises at once and falls slowly, because a stall is worse than a turn of needless delay.
#[derive(Default)]
pub(crate) struct DelayBuffer {
    turns: u32,
    may_fall_at: Micros,
}

impl DelayBuffer {
    const CALM_BEFORE_FALLING: Micros = 2 * SECOND;

    pub fn turns(&self) -> u32 {
        self.turns
    }

    pub fn adapt(&mut self, now: Micros, needed: u32) {
        if needed >= self.turns {
            *self = Self { turns: needed, may_fall_at: now + Self::CALM_BEFORE_FALLING };
        } else if now >= self.may_fall_at {
            *self = Self { turns: (self.turns + needed) / 2, may_fall_at: now + SECOND };
        }
    }
}

/// How long after the relay closes a turn a client runs it. Like [`DelayBuffer`] it rises at once and falls slowly, but
/// it is not cut into turns, so the fall is a match that runs fast: by 2%, or up to 10% to shed a large excess.
#[derive(Default)]
pub(crate) struct PlayoutBuffer {
    span: Micros,
    may_fall_from: Micros,
}

impl PlayoutBuffer {
    pub fn span(&self) -> Micros {
        self.span
    }

    pub fn adapt(&mut self, now: Micros, needed: Micros) {
        if needed >= self.span {
            *self = Self { span: needed, may_fall_from: now + SECOND };
        } else if now > self.may_fall_from {
            let per_second = ((self.span - needed) / 2).clamp(SECOND / 50, SECOND / 10);
            let fall = (now - self.may_fall_from).min(SECOND) * per_second / SECOND;
            *self = Self { span: needed.max(self.span - fall), may_fall_from: now };
        }
    }
}

/// Extra latency to claim while input arrives late more often than the path explains, as it does when losses come in
/// bursts or a peer's frames are uneven.
#[derive(Default)]
pub(crate) struct StallFeedback {
    /// Recent stalls, in 160ths of a stall. Each turn takes one off, so it holds steady when one turn in 160 stalls.
    debt: u32,
    was_stalled: bool,
}

impl StallFeedback {
    const PER_STALL: u32 = 160;
    /// This many stalls add no latency, since chance alone brings a few close together.
    const FORGIVEN: u32 = 3 * Self::PER_STALL;
    const MOST: u32 = 16 * Self::PER_STALL;

    pub fn turn_began(&mut self, stalled: bool) {
        // One outage stalls a run of turns, and more delay would not have prevented it.
        let is_new = stalled && !self.was_stalled;
        self.debt = if is_new { (self.debt + Self::PER_STALL).min(Self::MOST) } else { self.debt.saturating_sub(1) };
        self.was_stalled = stalled;
    }

    /// The latency to add, which is 10 ms for each stall beyond those that are forgiven.
    pub fn extra_latency(&self) -> Micros {
        Micros::from(self.debt.saturating_sub(Self::FORGIVEN)) * 10_000 / Micros::from(Self::PER_STALL)
    }
}
