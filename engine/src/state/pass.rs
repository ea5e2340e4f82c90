//! The walks over a state that a match makes in every turn.

use serde::Serialize;

use super::{StateError, encode::encode_hashed, hash::Hasher};
use crate::Workers;

/// Hashes a state, or copies its bytes. See [`Game::run_pass`](crate::Game::run_pass).
pub struct Pass<'a> {
    workers: &'a Workers,
    job: Job<'a>,
}

enum Job<'a> {
    Hash(&'a mut Hasher),
    Encode(&'a Hasher, &'a mut Vec<u8>),
}

impl<'a> Pass<'a> {
    pub(crate) fn to_hash(hasher: &'a mut Hasher, workers: &'a Workers) -> Self {
        Self { workers, job: Job::Hash(hasher) }
    }

    /// The hasher must have hashed this very state.
    pub(crate) fn to_encode(hasher: &'a Hasher, workers: &'a Workers, bytes: &'a mut Vec<u8>) -> Self {
        Self { workers, job: Job::Encode(hasher, bytes) }
    }

    /// Makes the walk. It fails for a state that cannot be hashed.
    pub fn run(self, state: &(impl Serialize + Sync)) -> Result<(), StateError> {
        match self.job {
            Job::Hash(hasher) => return hasher.hash(state, self.workers).map(drop),
            Job::Encode(hasher, bytes) => encode_hashed(state, hasher, self.workers, bytes),
        }
        Ok(())
    }
}
