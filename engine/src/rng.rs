//! A random number generator that gives the same numbers on every platform.

use serde::{Deserialize, Serialize};

/// The SplitMix64 generator, for use inside a game's state. It is not fit for secrets.
///
/// Its output and its mapping to ranges never change, since replays depend on both.
///
/// ```
/// let mut rng = phalanx_engine::Rng::new(7);
/// assert!(rng.below(6) < 6);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rng(u64);

impl Rng {
    /// A generator from any seed.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// One of many unrelated generators from one seed: one for each bot, link or unit.
    #[inline]
    pub fn stream(seed: u64, stream: u64) -> Self {
        Self(Self(Self(seed).next_u64() ^ stream).next_u64())
    }

    /// The seed from which [`new`](Self::new) makes a generator that goes on as this one does.
    #[inline]
    pub fn to_bits(&self) -> u64 {
        self.0
    }

    /// The next 64 bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number from 0 to `bound - 1`, or 0 if `bound` is 0. It takes one draw, and its bias is under 2⁻³².
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.next_u64()) * u128::from(bound)) >> 64) as u32
    }

    /// A number from `low` to `high`, both included, or `low` if `high` is lower.
    #[inline]
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        let count = (i64::from(high) - i64::from(low)).max(0) as u128 + 1;
        low.wrapping_add(((u128::from(self.next_u64()) * count) >> 64) as i32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_published_sequence() {
        let mut rng = Rng::new(0);
        assert_eq!([rng.next_u64(), rng.next_u64()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    }

    #[test]
    fn ranges_are_covered_evenly() {
        let mut rng = Rng::stream(1, 2);
        let mut counts = [0; 5];
        for _ in 0..5000 {
            counts[(rng.between(-2, 2) + 2) as usize] += 1;
        }
        assert!(counts.iter().all(|count| (900..1100).contains(count)), "{counts:?}");
        assert_eq!((rng.below(0), rng.between(3, 1)), (0, 3));
        assert_ne!(rng.between(i32::MIN, i32::MAX), rng.between(i32::MIN, i32::MAX));
    }
}
