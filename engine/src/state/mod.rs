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
mod arrays;
mod diff;
mod encode;
mod error;
mod fields;
mod hash;
mod key;
mod leaf;
mod pass;
mod round_trip;
mod shares;
mod walk;

pub use added::Added;
pub use arrays::{ArrayLayout, Arrays, ElementType, LayoutSource, MAX_ARRAYS};
pub use diff::{Difference, diff, shorten};
pub(crate) use encode::encode_under;
pub use encode::{encode, nudge};
pub use error::StateError;
pub use fields::{Fields, MAX_FIELDS, Table};
pub(crate) use hash::Hasher;
pub use hash::{StateHash, hash, hash_sections};
pub use key::Key;
pub use pass::Pass;
pub use round_trip::{RoundTripError, encode_command};
pub(crate) use round_trip::{check_types, read_back};
