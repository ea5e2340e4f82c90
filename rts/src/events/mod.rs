//! What the simulation reports to a game: events, refusals, verdicts on shots, and the view of one unit.

mod event;
mod refusal;
mod shots;
mod unit;

pub use event::Event;
pub use refusal::Refusal;
pub use shots::{Impact, Shot, Verdict};
pub use unit::{Load, Unit};
