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
mod shares;
mod walk;

pub use added::Added;
pub use diff::{Difference, diff, shorten};
pub(crate) use encode::encode_hashed;
pub use encode::{encode, nudge};
pub use fields::{Fields, MAX_FIELDS, Table};
pub(crate) use hash::Hasher;
pub use hash::{StateHash, hash, hash_sections};

/// A value that cannot be part of a state, or a path that is not in it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{path}` {cause}")]
pub struct StateError {
    path: String,
    cause: String,
}

impl StateError {
    /// Where in the state the trouble is, such as `units.speed[3]`.
    pub fn path(&self) -> &str {
        &self.path
    }
}
