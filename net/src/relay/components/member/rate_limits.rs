//! How fast a member may send datagrams, requests and pieces of snapshots. Going over any limit is a breach.

use phalanx_engine::Rate;

use crate::{
    Breach, MAX_COPIES, MAX_REQUESTS_PER_SECOND, MAX_STATE_BYTES, REQUEST_BURST, pieces::counted_size, time::Micros,
    token_bucket::TokenBucket,
};

const DATAGRAM_BURST: usize = 2000;
const BYTES_PER_FREE_DATAGRAM: u64 = 128;

pub struct RateLimits {
    datagrams: TokenBucket,
    /// How many datagrams have not counted against the limit.
    free_datagrams: u64,
    requests: TokenBucket,
    /// How many more bytes the member may send of a snapshot whose order has been cancelled.
    snapshot_credit: usize,
}

impl RateLimits {
    pub fn new(rate: Rate) -> Self {
        let datagrams_per_second = 2 * usize::from(MAX_COPIES) * rate.per_second() as usize;
        Self {
            datagrams: TokenBucket::new(DATAGRAM_BURST, datagrams_per_second),
            free_datagrams: 0,
            // This is twice what a client allows itself, since an outage bunches its requests.
            requests: TokenBucket::new(2 * REQUEST_BURST, 2 * MAX_REQUESTS_PER_SECOND),
            snapshot_credit: 0,
        }
    }

    /// Counts a datagram from a member that has sent `command_bytes` so far.
    pub fn count_datagram(&mut self, now: Micros, command_bytes: u64) -> Result<(), Breach> {
        // A large command comes as a burst of datagrams. Its bytes pay for them, and have a limit of their own.
        if self.free_datagrams < command_bytes / BYTES_PER_FREE_DATAGRAM {
            self.free_datagrams += 1;
        } else if !self.datagrams.take(now, 1) {
            return Err(Breach::Flooding);
        }
        Ok(())
    }

    pub fn count_request(&mut self, now: Micros) -> Result<(), Breach> {
        if self.requests.take(now, 1) { Ok(()) } else { Err(Breach::Flooding) }
    }

    /// Notes that a snapshot has been ordered from the member.
    pub fn allow_snapshot(&mut self) {
        self.snapshot_credit = MAX_STATE_BYTES;
    }

    /// Notes that the whole of that snapshot has arrived.
    pub fn forbid_snapshot(&mut self) {
        self.snapshot_credit = 0;
    }

    /// Counts a piece that belongs to no present order. The rest of a cancelled snapshot may still arrive, and no more.
    pub fn count_unwanted_piece(&mut self, packed: &[u8]) -> Result<(), Breach> {
        self.snapshot_credit = self.snapshot_credit.checked_sub(counted_size(packed)).ok_or(Breach::Flooding)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_of_commands_pay_for_more_datagrams() {
        let mut limits = RateLimits::new(Rate::default());
        let accepted = std::iter::from_fn(|| limits.count_datagram(0, 3 * BYTES_PER_FREE_DATAGRAM).ok()).count();
        assert_eq!(accepted, DATAGRAM_BURST + 3);
    }

    #[test]
    fn a_piece_that_was_never_ordered_is_a_breach() {
        let mut limits = RateLimits::new(Rate::default());
        assert_eq!(limits.count_unwanted_piece(&[]), Err(Breach::Flooding));
        limits.allow_snapshot();
        assert_eq!(limits.count_unwanted_piece(&[]), Ok(()));
    }
}
