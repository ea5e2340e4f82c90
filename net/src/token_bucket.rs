//! A token bucket, which is how every rate limit in the protocol is counted.

use crate::time::{Micros, SECOND};

/// Allows a burst, and after it a steady rate.
#[derive(Clone)]
pub(crate) struct TokenBucket {
    burst: i64,
    per_second: i64,
    /// How much of the burst was used up at the moment `at`, in millionths.
    used: i64,
    at: Micros,
}

impl TokenBucket {
    pub fn new(burst: usize, per_second: usize) -> Self {
        Self { burst: burst as i64, per_second: per_second as i64, used: 0, at: 0 }
    }

    /// Takes `amount`, unless there is not that much left.
    pub fn take(&mut self, now: Micros, amount: usize) -> bool {
        self.used = self.used.saturating_sub((now - self.at).max(0).saturating_mul(self.per_second)).max(0);
        self.at = now;
        let after = self.used + amount as i64 * SECOND;
        let fits = after <= self.burst * SECOND;
        self.used = if fits { after } else { self.used };
        fits
    }
}
