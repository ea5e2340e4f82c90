//! Time inside the state machines: signed microseconds, and conversions between them and turns.

use std::time::Duration;

use phalanx_engine::{Rate, TurnNumber};

/// A moment or a span in microseconds.
pub(crate) type Micros = i64;

pub(crate) const MILLISECOND: Micros = 1000;
pub(crate) const SECOND: Micros = 1_000_000;
/// Times from a peer are cut to about 35 years, so that no sum of a few can overflow.
pub(crate) const LONGEST: Micros = 1 << 50;

/// How far a turn may fall behind the schedule and still be made up for. Past this, the schedule waits.
pub(crate) const GRACE: Micros = 100 * MILLISECOND;

pub(crate) fn micros(span: Duration) -> Micros {
    span.as_micros().min(LONGEST as u128) as Micros
}

pub(crate) fn duration(span: Micros) -> Duration {
    Duration::from_micros(span.max(0) as u64)
}

/// The length of this many turns.
pub(crate) fn span_of(turns: TurnNumber, rate: Rate) -> Micros {
    Micros::from(turns) * SECOND / Micros::from(rate.per_second())
}

/// The fewest turns that last at least this long.
pub(crate) fn turns_covering(span: Micros, rate: Rate) -> TurnNumber {
    let turns = (span.clamp(0, LONGEST) as u64 * u64::from(rate.per_second())).div_ceil(SECOND as u64);
    turns.try_into().unwrap_or(TurnNumber::MAX)
}

/// How many turns have begun this long after turn 0 did.
pub(crate) fn turns_begun(span: Micros, rate: Rate) -> TurnNumber {
    turns_covering(span + 1, rate)
}

/// Turns the caller's times into microseconds since a state machine was made.
pub(crate) struct Clock {
    origin: Duration,
    /// The latest time that was set. It never goes back, though two threads may pass their times out of order.
    pub now: Micros,
}

impl Clock {
    pub fn new(origin: Duration) -> Self {
        Self { origin, now: 0 }
    }

    /// Converts a caller's time without moving the clock.
    pub fn read(&self, now: Duration) -> Micros {
        self.now.max(micros(now.saturating_sub(self.origin)))
    }

    /// Moves the clock forward to a caller's time, and returns it converted.
    pub fn set(&mut self, now: Duration) -> Micros {
        self.now = self.read(now);
        self.now
    }

    /// Converts a moment back to the caller's time.
    pub fn at(&self, moment: Micros) -> Duration {
        self.origin.saturating_add(duration(moment))
    }
}
