//! A simulation in C, as a `Game`.
//!
//! The state that the engine hashes, saves and rolls back is a copy: the arrays that `save` last wrote. The C object is the
//! game's context, and is given a state through `load` whenever it does not hold the one that is wanted.

mod call;
mod callbacks;
mod game;
mod own_match;
mod register;

pub(crate) use call::{fail_callback, is_in_callback, take_failure};
pub(crate) use game::Own;
pub(crate) use own_match::OwnMatch;
pub(crate) use register::Registration;

/// A setup or a command, in the game's own encoding.
pub(crate) type Bytes = phalanx::engine::Column<u8>;
