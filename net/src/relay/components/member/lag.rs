//! Tracks how far one player's commands trail what that player sees, which decides their rewind allowance.

use phalanx_engine::TurnNumber;

use crate::time::{Micros, SECOND};

/// An allowance covers the worst lag of this period and the last. That is its margin for jitter.
const PERIOD: Micros = 2 * SECOND;

#[derive(Default)]
pub struct LagMeter {
    /// The worst lag in the last period, and in this one.
    worst: [Micros; 2],
    period_ends_at: Micros,
    published: Option<u8>,
    /// Under `wait` the turn of the player's newest part, and under `defer` that of their newest hash.
    newest: Option<TurnNumber>,
    /// The lag when that part or hash arrived.
    lag: Micros,
    last_asked: TurnNumber,
}

impl LagMeter {
    /// Takes the lag that is measured on this turn. Only the first measurement of each turn counts.
    pub fn sample(&mut self, turn: TurnNumber, lag: Micros) {
        if self.newest.replace(turn) != Some(turn) {
            self.lag = lag;
        }
    }

    /// Under `defer`, notes the turn that one of the player's shots has asked for.
    pub fn note_shot(&mut self, turn: TurnNumber) {
        self.last_asked = self.last_asked.max(turn);
    }

    /// The latest turn that a shot has asked for.
    pub fn last_asked(&self) -> TurnNumber {
        self.last_asked
    }

    /// Records the newest lag with `extra` added to it, and returns the worst of this period and the last.
    pub fn worst(&mut self, now: Micros, extra: Micros) -> Micros {
        if now >= self.period_ends_at {
            (self.worst, self.period_ends_at) = ([self.worst[1], 0], now + PERIOD);
        }
        self.worst[1] = self.worst[1].max(self.lag + extra);
        self.worst[0].max(self.worst[1])
    }

    /// Notes the player's allowance, and returns whether it has changed.
    pub fn publish(&mut self, turns: u8) -> bool {
        self.published.replace(turns) != Some(turns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_counts_for_its_own_period_and_the_next() {
        let mut meter = LagMeter::default();
        let worst = [(0, 90), (1, 10), (2, 10)].map(|(turn, lag)| {
            meter.sample(turn, lag);
            meter.worst(Micros::from(turn) * PERIOD, 0)
        });
        assert_eq!(worst, [90, 90, 10]);
    }
}
