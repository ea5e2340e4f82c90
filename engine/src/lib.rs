//! The deterministic core of Phalanx.
//!
//! A game implements [`Game`]: plain data that derives serde's traits, and a function that runs one [`Turn`].
//! A [`Simulation`] steps it and hashes it. Hashes, snapshots and diffs all come from [`state`].
//! A [`Forecast`] runs ahead of it on guessed turns, and [`synctest()`] looks for nondeterminism in it.
//! [`rewind`] judges aimed shots against the moment that their player saw.
//! Nothing here reads a clock, a file or a socket.
//!
//! ```
//! use phalanx_engine::{Game, GameId, MatchSetup, PlayerId, SetupError, Simulation, Turn, Workers};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Tally { total: i64 }
//!
//! impl Game for Tally {
//!     type Setup = ();
//!     type Context = ();
//!     type Command = i8;
//!     type Event = ();
//!     const ID: GameId = GameId::new("tally", 1..=1);
//!
//!     fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> {
//!         Ok((Tally { total: 0 }, ()))
//!     }
//!
//!     fn step(&mut self, _: &mut (), turn: &Turn<i8>, _: &mut Vec<()>) {
//!         self.total += turn.commands.iter().map(|(_, amount)| i64::from(*amount)).sum::<i64>();
//!     }
//! }
//!
//! let setup = MatchSetup::new::<Tally>(2, ());
//! let mut here = Simulation::<Tally>::start(&setup, &Workers::single())?;
//! let mut there = Simulation::<Tally>::start(&setup, &Workers::single())?;
//! let turn = Turn::new(0, vec![(PlayerId(1), 5)]);
//! assert_eq!(here.step(&turn)?, there.step(&turn)?);
//! assert_eq!(here.state().total, 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(clippy::float_arithmetic, clippy::iter_over_hash_type)]

mod column;
mod correction;
mod forecast;
mod game;
pub mod math;
mod received;
pub mod rewind;
mod rng;

mod setup;
mod simulation;
pub mod state;
mod synctest;
mod table;
mod turn;
pub mod wire;
mod workers;

pub use column::{Column, Element};
pub use correction::Correction;
pub use forecast::{EventId, EventStatus, EventUpdate, Forecast, ForecastStats};
pub use game::{Game, GameId, Outcome, Submission, UnknownRevision, check_game};
pub use rng::Rng;
pub use setup::{MAX_PLAYERS, MAX_TURNS, MatchId, MatchSetup, Rate, SeatSetup, SetupError, TeamSetup, Terms};
pub use simulation::{Moment, Simulation, SimulationError};
pub use synctest::{SyncError, SyncRun, SyncTest, synctest, synctest_with};
pub use turn::{Notice, PlayerId, Turn, TurnNumber};
pub use workers::{MAX_THREADS, Vectors, Workers, WorkersError};
