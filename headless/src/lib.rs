//! Phalanx is a deterministic lockstep engine for real-time strategy games.
//!
//! This crate is the front door. It gives the other crates' items the paths that games use, and holds the `phalanx` command.
//!
//! | Part | What it does |
//! |---|---|
//! | [`engine`] | The [`Game`](engine::Game) trait, fixed-point math, hashes, snapshots, diffs and the sync test |
//! | [`LocalMatch`] | Single player, with bots, pause, speed, save and load |
//! | [`OnlineMatch`] | Hosts or joins a match over UDP, and writes its replay, hash log and desync report |
//! | [`Session`] | The same without a clock, a thread, files and sockets, for a transport of your own or the simulated network |
//! | [`Smoother`] | Positions to draw between turns and after rollbacks |
//! | [`net`] | A client and a relay without I/O, a QUIC driver for them, and a network simulator |
//! | [`replays`] | Replays, saved games, hash logs and desync reports |
//!
//! | Feature | Adds |
//! |---|---|
//! | `fixed` | conversions between [`Fx`](engine::math::Fx) and the `fixed` crate's `I16F16` |
//! | `quic` | matches over UDP |
//! | `tools` | `quic`, and [`tools`] for a game's replays, desyncs and relay |
//! | `rts` | the RTS simulation, with its [`Recipe`], [`bots`], [`DirectMatch`], [`tournament`]s and benchmark [`scenes`] |
//! | `cli`, the default | all of those, the [`viewer`], and the `phalanx` command as [`cli`] |
//!
//! This plays ten turns of the RTS between two sides in one process:
//!
//! ```
//! use std::time::Duration;
//! use phalanx::{OnlineMatch, OnlineOptions, Recipe, engine::rts::World};
//!
//! let (mut setup, _) = Recipe::new("skirmish").prepare()?;
//! setup.terms.turn_limit = 10;
//! let host = OnlineMatch::<World>::host("127.0.0.1:0", &setup, OnlineOptions::new("red"))?;
//! let guest = OnlineMatch::<World>::join(&host.ticket().to_string(), OnlineOptions::new("blue"))?;
//!
//! let mut both = [guest, host];
//! while both.iter().any(|side| !side.is_over()) {
//!     for side in &mut both {
//!         while side.step()? {}
//!     }
//!     std::thread::sleep(Duration::from_millis(16)); // Draw `side.shown()` here.
//! }
//! let [guest, host] = both;
//! assert_eq!(guest.finish()?.final_hash, host.finish()?.final_hash);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "tools")]
pub mod tools;

/// The deterministic core: the [`Game`](engine::Game) trait, fixed-point math, hashes, snapshots, diffs and the sync test.
pub mod engine {
    #[doc(inline)]
    pub use phalanx_engine::*;
    #[cfg(feature = "rts")]
    #[doc(inline)]
    pub use phalanx_rts as rts;
}

#[cfg(feature = "rts")]
#[doc(inline)]
pub use phalanx_bots::{self as bots, Checkpoint, DirectMatch, Recipe, RecipeError, scenes, tournament};
#[doc(inline)]
pub use phalanx_net as net;
#[doc(inline)]
pub use phalanx_replays as replays;
#[cfg(feature = "quic")]
#[doc(inline)]
pub use phalanx_session::folder::{FolderError, FolderLock, IncompleteFile};
#[doc(inline)]
pub use phalanx_session::*;
#[cfg(feature = "cli")]
#[doc(inline)]
pub use phalanx_viewer as viewer;
