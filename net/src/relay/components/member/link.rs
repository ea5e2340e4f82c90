//! What a member says, in each datagram, about its link and its prediction.

use crate::{
    Path,
    protocol::PredictionStatus,
    time::{Micros, micros},
};

#[derive(Default)]
pub struct ReportedLink {
    down: Option<(Path, Micros)>,
    is_busy: bool,
    prediction: PredictionStatus,
}

impl ReportedLink {
    pub fn update(&mut self, down: Path, lead_time: Micros, is_busy: bool, prediction: PredictionStatus) {
        *self = Self { down: Some((down, lead_time)), is_busy, prediction };
    }

    pub fn is_measured(&self) -> bool {
        self.down.is_some()
    }

    /// The path from the relay to the member, and the time to allow for it.
    pub fn down(&self) -> Option<(Path, Micros)> {
        self.down
    }

    /// Whether the member's game has turns that it has not got round to running.
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub fn prediction(&self) -> PredictionStatus {
        self.prediction
    }

    /// How many datagrams the member wants in each turn.
    pub fn copies(&self) -> u8 {
        self.down.map_or(1, |(path, _)| path.copies())
    }

    /// The time to allow for a datagram to reach the member.
    pub fn lead_time(&self) -> Micros {
        self.down.map_or(0, |(_, lead_time)| lead_time.max(0))
    }

    /// Twice the way down, since a client sets its clock so that both directions seem equally long.
    pub fn round_trip(&self) -> Option<Micros> {
        self.down.map(|(path, _)| 2 * path.skewed_latency().max(0))
    }

    /// The longest that the member's datagrams take. Its claim counts for at most half the round trip that the relay
    /// has timed.
    pub fn one_way(&self, timed_round_trip: Option<Micros>) -> Micros {
        let claimed = self.down.map_or(0, |(path, _)| path.skewed_latency() + micros(path.jitter()));
        claimed.min(timed_round_trip.unwrap_or(0) / 2).max(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claimed_latency_counts_only_as_far_as_the_relay_has_timed_it() {
        let mut link = ReportedLink::default();
        link.update(Path::measured(900, 100, 0), 0, false, PredictionStatus::default());
        assert_eq!([None, Some(400), Some(9000)].map(|timed| link.one_way(timed)), [0, 200, 1000]);
    }
}
