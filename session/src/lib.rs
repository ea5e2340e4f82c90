//! One player's side of a match, for any [`Game`](phalanx_engine::Game).
//!
//! | To | Use |
//! |---|---|
//! | play alone or against bots, with pause, speed, save and load | [`LocalMatch`] |
//! | host or join a match over UDP, with its files | `OnlineMatch`, behind the feature `quic` |
//! | write one frame loop for both | [`RunningMatch`] |
//! | play a replay, with pause, speed and seeking | [`ReplayMatch`] |
//! | hold any of the three in one type | [`AnyMatch`] |
//! | play over a transport of your own, or on the simulated network | [`Session`] |
//!
//! A [`Session`] has no clock, thread, file or socket of its own, so it also runs in a browser. Whoever drives it supplies those.

mod any_match;
mod background_writer;
mod clock;
mod finished;
#[cfg(feature = "quic")]
pub mod folder;
mod line;
mod local;
#[cfg(feature = "quic")]
mod online;
mod recent_states;
mod resume;
mod running_match;
mod session;
mod smoothing;

pub use any_match::{AnyMatch, MatchError, SeatInfo, error_text};
pub use background_writer::BackgroundWriter;
pub use clock::Clock;
pub use finished::{Finished, conclusion_of};
pub use line::Line;
pub use local::{LocalBot, LocalMatch, LocalOptions, ReplayMatch, SPEEDS, Stepper, StepperCheckpoint, let_bots_act};
#[cfg(feature = "quic")]
pub use online::{OnlineError, OnlineMatch, OnlineOptions, TicketFileError, read_ticket, resolve};
pub use recent_states::{DEFAULT_STATE_BUDGET, RecentStates};
pub use resume::{ResumeError, ResumePoint, SavedMatch};
pub use running_match::{AnyError, RunningMatch};
pub use session::{Divergence, PredictionStats, RecordingError, Session};
pub use smoothing::Smoother;

/// The name and version of this build, as replays and hash logs give them.
pub const BUILD: &str = concat!("phalanx ", env!("CARGO_PKG_VERSION"));
