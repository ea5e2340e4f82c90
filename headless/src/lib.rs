//! Phalanx is a deterministic lockstep engine for real-time strategy games.
//!
//! | Part | What it does |
//! |---|---|
//! | [`engine`] | The [`Game`](engine::Game) trait, fixed-point math, hashes, snapshots, diffs and the sync test |
//! | [`net`] | A client and a relay without I/O, a QUIC driver for them, and a network simulator |
//! | [`replays`] | Replays, hash logs and desync reports |
//! | [`Session`] | One player's client, simulation, prediction, replay, hash log and desync report, kept in step |
//! | [`Smoother`] | Positions to draw between turns and after rollbacks |
//!
//! The feature `rts` adds the RTS simulation with its [`bots`], [`DirectMatch`], [`tournament`]s and benchmark [`scenes`].
//! The feature `quic` adds matches over UDP. The default feature `cli` adds both, and the `phalanx` command as [`cli`].
//! A game that wants less sets `default-features = false`.

pub use phalanx_engine as engine;
pub use phalanx_net as net;
pub use phalanx_replays as replays;

#[cfg(feature = "rts")]
pub mod bots;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "rts")]
mod direct;
mod line;
#[cfg(feature = "rts")]
pub mod scenes;
mod session;
mod smoothing;
#[cfg(feature = "rts")]
pub mod tournament;

#[cfg(feature = "rts")]
pub use direct::{Checkpoint, DirectMatch};
pub use line::Line;
pub use session::{DEFAULT_STATE_BUDGET, Divergence, PredictionStats, RecordingError, Session, conclusion_of};
pub use smoothing::Smoother;

/// The name and version of this build, as replays and hash logs give them.
pub const BUILD: &str = concat!("phalanx ", env!("CARGO_PKG_VERSION"));
