//! Checks the commands of a turn and carries them out.

mod abilities;
mod apply;
mod schedule;
mod vetting;

#[cfg(feature = "logic")]
pub(crate) use apply::can_obey;
