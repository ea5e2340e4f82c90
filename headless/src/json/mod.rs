//! Bots' views and orders as JSON, in the forms of `docs/bots.md`. They serve `exec:` bots, scripts and other languages.

pub(crate) mod messages;
pub(crate) mod order_line;
pub(crate) mod verdict_line;

pub use messages::{start as briefing, turn as view};
