//! Hashes, snapshots and diffs of any state that implements `Serialize`.
//!
//! One traversal feeds all three, so they cannot disagree about what the state is. It refuses floats, and fields that
//! are only sometimes serialized.
//!
//! ```
//! use phalanx_engine::{Column, state};
//!
//! #[derive(serde::Serialize)]
//! struct Army { hp: Column<i32> }
//!
//! let (ours, theirs) = (Army { hp: vec![9, 40].into() }, Army { hp: vec![9, 41].into() });
//! assert_ne!(state::hash(&ours)?, state::hash(&theirs)?);
//! assert_eq!(state::diff(&ours, &theirs, 10)?[0].to_string(), "hp[1]: 40 vs 41");
//! # Ok::<(), state::StateError>(())
//! ```

mod added;
mod diff;
mod encode;
mod fields;
mod hash;
mod leaf;
mod round_trip;
mod shares;
mod walk;

pub use added::Added;
pub use diff::{Difference, diff, shorten};
pub use encode::{encode, nudge};
pub(crate) use encode::{encode_hashed, encode_under};
pub use fields::{Fields, MAX_FIELDS, Table};
pub(crate) use hash::Hasher;
pub use hash::{StateHash, hash, hash_sections};
pub use round_trip::{RoundTripError, check_game, encode_command};
pub(crate) use round_trip::{check_start, read_back};

/// A value that cannot be part of a state, or a path that is not in it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{path}` {cause}")]
pub struct StateError {
    path: String,
    cause: String,
    /// The value's own `Serialize` gave the cause.
    is_custom: bool,
}

impl StateError {
    fn new(path: impl ToString, cause: impl Into<String>) -> Self {
        Self { path: path.to_string(), cause: cause.into(), is_custom: false }
    }

    /// Where in the state the trouble is, such as `units.speed[3]`.
    pub fn path(&self) -> &str {
        &self.path
    }
}
