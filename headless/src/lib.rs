//! Phalanx is a deterministic lockstep engine for real-time strategy games.
//!
//! This crate is the front door. It gives the other crates' items the paths that games use, and holds the `phalanx` command.
//! Examples name the inner crates. With only this one as a dependency, write `phalanx` for `phalanx_session`, `phalanx::engine::rts`
//! for `phalanx_rts`, and `phalanx::engine`, `net`, `replays` or `bots` for the others.
//!
//! | Part | What it does |
//! |---|---|
//! | [`engine`] | The [`Game`](engine::Game) trait, fixed-point math, hashes, snapshots, diffs and the sync test |
//! | [`LocalMatch`] | Single player, with bots, pause, speed, save and load |
//! | [`OnlineMatch`] | Hosts or joins a match over UDP, and writes its replay, hash log and desync report |
//! | [`AnyMatch`] | Either of those, or a [`ReplayMatch`], in one type |
//! | [`Session`] | An online match without a clock, a thread, files and sockets, for a transport of your own or the simulated network |
//! | [`Smoother`] | Positions to draw between turns and after rollbacks |
//! | [`net`] | A client and a relay without I/O, a QUIC driver for them, and a network simulator |
//! | [`replays`] | Replays, saved games, hash logs and desync reports |
//!
//! | Feature | Adds |
//! |---|---|
//! | `fixed` | conversions between [`Fx`](engine::math::Fx) and the `fixed` crate's `I16F16` |
//! | `quic` | matches over UDP |
//! | `gateway` | `quic`, and the gateway through which browsers join |
//! | `lan` | `quic`, finding matches on the LAN, and asking a router for a port |
//! | `tools` | `gateway`, `lan`, and [`tools`] for a game's replays, desyncs and relay |
//! | `rts` | the RTS simulation, with its [`Recipe`], [`bots`], [`DirectMatch`], [`tournament`]s and benchmark [`scenes`] |
//! | `logic` | `rts`, and game logic in Rhai |
//! | `json` | `rts`, and its views and orders as JSON, in `bots::protocol` |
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
//!
//! # Common tasks
//!
//! Here `setup` is a [`MatchSetup`](engine::MatchSetup), `online` an [`OnlineMatch`] and `options` its [`OnlineOptions`].
//!
//! | To | Use |
//! |---|---|
//! | share a map or rules | `Game::Setup`. The host's setup goes to the others, and into the replay |
//! | vary the matches | `setup.seed`, which is 0 unless the host sets it |
//! | end a match that nobody wins | `setup.terms.turn_limit`. `setup.terms.rate` is 20 turns a second by default |
//! | draw smoothly between turns | a [`Smoother`], with `online.turn_progress()` |
//! | remove the input delay | `options.client.predict = 8` |
//! | show the ping, the loss and the delay | `online.stats()` |
//! | pause, resign or leave | `online.set_paused(true)`, `online.resign()` and `online.leave()` |
//! | show a lobby, or chat | `online.client()`. For its methods that take the time, read `online.now()` first |
//! | handle a player who leaves, resigns or returns | `turn.notices` in `step`. `online.client().poll_news()` gives the reason to show |
//! | let a player return after a crash | [`OnlineMatch::join`] with the same ticket and options |
//! | go on from a replay | [`SavedMatch::open`] and [`OnlineMatch::resume`]. Each player gets the seat that had their name, or picks one with `options.required_seat` |
//! | keep a defeated player from pausing | `Game::is_defeated` |
//! | learn at once that the disk is full | `online.poll_incomplete_file()` |
//! | connect friends by a code | `options.hub`, `online.code()`, and [`OnlineMatch::join`] with that code |
//! | fill or lend a seat with a bot | `online.add_player(options)` and `online.stand_in(player, options)`. Each returns that seat's own match, which gets the bot's commands. For the RTS, `bots::SessionBot` gives them |
//! | play alone against a bot of the RTS | [`LocalMatch::set_bot`] with a `bots::Pilot` |
//! | let somebody watch | `online.spectator_ticket()` and `options.spectate` |
//! | use a socket that the game has bound | [`OnlineMatch::host_on`] and [`OnlineMatch::join_on`] |
//! | use a transport of your own | [`Session`] |
//! | change the rules and keep old replays | a new revision in `Game::ID` |
//! | find the cause of a panic in `step` | the replay, which ends with the fatal turn |
//! | play a replay in the game | [`ReplayMatch`], with pause, speed and seeking. [`replays::Playback`] and [`replays::Seeker`] have no clock |
//! | draw the RTS from flat arrays | `bots::render::RtsMatch` |
//! | name a game or describe its state at run time | `Game::game_id` and [`engine::state::Arrays`] |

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
