//! Phalanx is a deterministic lockstep engine for real-time strategy games.
//!
//! | Part | What it does |
//! |---|---|
//! | [`engine`] | The [`Game`](engine::Game) trait, fixed-point math, hashes, snapshots, diffs and the sync test |
//! | [`OnlineMatch`] | Hosts or joins a match over UDP, and writes its replay, hash log and desync report |
//! | [`Session`] | The same without sockets and files, for a transport of your own or the simulated network |
//! | [`Smoother`] | Positions to draw between turns and after rollbacks |
//! | [`net`] | A client and a relay without I/O, a QUIC driver for them, and a network simulator |
//! | [`replays`] | Replays, hash logs and desync reports |
//!
//! | Feature | Adds |
//! |---|---|
//! | `quic` | matches over UDP |
//! | `tools` | `quic`, and [`tools`] for a game's replays, desyncs and relay |
//! | `rts` | the RTS simulation, with its [`Recipe`], [`bots`], [`DirectMatch`] and [`tournament`]s |
//! | `cli`, the default | all of those, and the `phalanx` command as [`cli`] |
//!
//! What is documented here keeps working in later releases. `docs/compatibility.md` has the terms.

pub use phalanx_net as net;
pub use phalanx_replays as replays;

/// The deterministic core: the [`Game`](engine::Game) trait, fixed-point math, hashes, snapshots, diffs and the sync test.
pub mod engine {
    #[doc(inline)]
    pub use phalanx_engine::*;
    #[cfg(feature = "rts")]
    #[doc(inline)]
    pub use phalanx_rts as rts;
}

#[cfg(feature = "rts")]
pub mod bots;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "rts")]
mod direct;
#[cfg(feature = "quic")]
mod folder;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod json;
mod line;
#[cfg(feature = "quic")]
mod online;
#[cfg(feature = "rts")]
mod recipe;
mod saved;
#[cfg(feature = "rts")]
#[doc(hidden)]
pub mod scenes;
mod session;
mod smoothing;
#[cfg(feature = "tools")]
pub mod tools;
#[cfg(feature = "rts")]
pub mod tournament;

#[cfg(feature = "rts")]
pub use direct::{Checkpoint, DirectMatch};
#[cfg(feature = "quic")]
pub use folder::{FolderError, FolderLock, IncompleteFile};
pub use line::Line;
#[cfg(feature = "quic")]
pub use online::{Finished, OnlineError, OnlineMatch, OnlineOptions, TicketFileError, read_ticket};
#[cfg(feature = "rts")]
pub use recipe::{Recipe, RecipeError};
pub use saved::{ResumeError, ResumePoint, SavedMatch};
pub use session::{DEFAULT_STATE_BUDGET, Divergence, PredictionStats, RecordingError, Session, conclusion_of};
pub use smoothing::Smoother;

/// The name and version of this build, as replays and hash logs give them.
pub const BUILD: &str = concat!("phalanx ", env!("CARGO_PKG_VERSION"));
