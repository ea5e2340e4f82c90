//! A moment in a match, to a 256th of a turn.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::TurnNumber;

/// A moment in a match: so far through a turn. Turn N with no fraction is the state that turn N starts from, whose
/// [`next_turn`](crate::Moment::next_turn) is N.
///
/// ```
/// use phalanx_engine::rewind::Time;
///
/// assert_eq!(Time::new(12, 64).to_string(), "12.25");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time {
    /// The turn.
    pub turn: TurnNumber,
    /// How much of it has passed, in 256ths.
    pub fraction: u8,
}

impl Time {
    /// The parts of a turn.
    pub const PARTS: u32 = 256;

    /// This many 256ths into a turn.
    #[inline]
    pub const fn new(turn: TurnNumber, fraction: u8) -> Self {
        Self { turn, fraction }
    }

    /// The start of a turn.
    #[inline]
    pub const fn at(turn: TurnNumber) -> Self {
        Self::new(turn, 0)
    }

    /// The 256ths of a turn since the match began.
    #[inline]
    pub fn parts(self) -> i64 {
        i64::from(self.turn) << 8 | i64::from(self.fraction)
    }

    /// The reverse of [`parts`](Self::parts), cut to the times that there are.
    #[inline]
    pub fn from_parts(parts: i64) -> Self {
        let parts = parts.clamp(0, Self::new(TurnNumber::MAX, u8::MAX).parts());
        Self::new((parts >> 8) as TurnNumber, parts as u8)
    }

    /// The first turn that does not start before it.
    #[inline]
    pub fn ceil(self) -> TurnNumber {
        self.turn.saturating_add((self.fraction > 0).into())
    }
}

/// Converts to a number of turns, exactly.
#[expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "the result is exact, and no state can hold it")]
impl From<Time> for f64 {
    fn from(time: Time) -> Self {
        time.parts() as f64 / f64::from(Time::PARTS)
    }
}

#[expect(clippy::disallowed_types, reason = "it only prints")]
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}
