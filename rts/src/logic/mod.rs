//! A game's own logic: the hooks that a turn calls, and the functions with which they read and change the world.
//!
//! `docs/logic.md` is the reference, and a test holds it to the tables in `functions`.

mod functions;
mod hooks;
mod host;
mod lints;
mod loading;
mod phase;
mod store;
mod unit_changes;
mod watches;

pub(crate) use loading::load;
