//! What turns and rollbacks cost on this machine.

use std::{collections::VecDeque, time::Duration};

use phalanx_engine::ForecastStats;

use crate::Clock;

const SAMPLES: usize = 31;
/// The first turns are slow for want of warm caches.
const LEAST_SAMPLES: usize = 9;

/// What a [`Session`](crate::Session)'s prediction has done and cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PredictionStats {
    /// Rollbacks, their depth and their corrections.
    pub forecast: ForecastStats,
    /// The time of all rollbacks together.
    pub rerun_time: Duration,
    /// The time of the slowest rollback.
    pub max_rerun_time: Duration,
    /// What a new turn takes at present: the median of the last 31.
    pub turn_cost: Duration,
}

#[derive(Default)]
pub(super) struct Stopwatch {
    clock: Option<Clock>,
    assumed_cost: Option<Duration>,
    turns: VecDeque<Duration>,
    stats: PredictionStats,
}

impl Stopwatch {
    pub fn set_clock(&mut self, clock: Clock) {
        self.clock = Some(clock);
    }

    pub fn assume_cost(&mut self, cost: Duration) {
        self.assumed_cost = Some(cost);
    }

    /// Without a clock, no time passes.
    pub fn now(&self) -> Duration {
        self.clock.as_ref().map_or(Duration::ZERO, Clock::now)
    }

    /// Counts a turn that has just ended. Returns the cost of a turn to plan with.
    pub fn count_turn(&mut self, began: Duration) -> Duration {
        let took = self.now().saturating_sub(began);
        self.turns.truncate(SAMPLES - 1);
        self.turns.push_front(took);
        if self.turns.len() >= LEAST_SAMPLES {
            self.stats.turn_cost = *Vec::from(self.turns.clone()).select_nth_unstable(self.turns.len() / 2).1;
        }
        self.assumed_cost.unwrap_or(self.stats.turn_cost)
    }

    pub fn count_rollback(&mut self, began: Duration) {
        let took = self.now().saturating_sub(began);
        self.stats.rerun_time += took;
        self.stats.max_rerun_time = self.stats.max_rerun_time.max(took);
    }

    pub fn stats(&self, forecast: ForecastStats) -> PredictionStats {
        PredictionStats { forecast, ..self.stats }
    }
}
