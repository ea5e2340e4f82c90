//! A client's estimate of the relay's clock, which keeps its turns in step with the relay's schedule.
//!
//! The estimate comes from the fastest datagrams in each direction. The client runs up to 1% fast or slow to agree with
//! it, and faster if that would take more than 2 s. It makes up for a turn that is up to 100 ms overdue. Beyond that
//! the schedule waits, so nobody races after a long stall.

use crate::{
    channel::Reading,
    time::{Micros, SECOND},
};

/// The relay's clock, as a client estimates it.
///
/// It is set so that the fastest datagrams seem to take equally long both ways. Where they really do not, the skew
/// evens out the two directions, and that is what lets both players have the same delay.
pub struct RelayClock {
    offset: Micros,
    steered_at: Micros,
}

impl RelayClock {
    pub fn new(now: Micros, up: Reading, down: Reading) -> Self {
        Self { offset: (up.fastest() - down.fastest()) / 2, steered_at: now }
    }

    /// The relay's time minus ours.
    pub fn offset(&self) -> Micros {
        self.offset
    }

    /// Runs 1% fast or slow until it agrees with the readings, or faster if that would take over two seconds.
    pub fn steer(&mut self, now: Micros, up: Reading, down: Reading) {
        let error = Self::new(now, up, down).offset - self.offset;
        let elapsed = (now - self.steered_at).clamp(0, SECOND / 4);
        let most = (elapsed / 100).max(error.abs() / 1000 * elapsed / 2000);
        *self = Self { offset: self.offset + error.clamp(-most, most), steered_at: now };
    }
}
