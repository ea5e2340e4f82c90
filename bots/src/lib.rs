//! Bots for the RTS, and the matches without a network that they play.
//!
//! A [`Bot`] sees a fogged [`View`] and answers with [`Orders`]. A [`Pilot`] seats it in a match, networked or
//! [direct](crate::DirectMatch). A [`Roster`] gives bots names, for tournaments and the command.
//!
//! ```
//! use phalanx_bots::DirectMatch;
//! use phalanx_bots::{Bot, Briefing, Orders, Pilot, Roster, View};
//! use phalanx_engine::{MatchSetup, PlayerId, Workers};
//! use phalanx_rts::{Map, Order, Point, Rules, Setup, World};
//!
//! /// Sends its idle workers to the first deposit that it knows of.
//! struct Miner;
//!
//! impl Bot for Miner {
//!     fn act(&mut self, view: &View, orders: &mut Orders) {
//!         let idle = view.own.iter().filter(|unit| view.rules()[unit.unit_type].is_worker() && !unit.is_busy());
//!         if let Some(deposit) = view.deposits.first() {
//!             orders.give(idle.map(|unit| unit.id), Order::Gather(Point::near(deposit.position)));
//!         }
//!         orders.sleep(20);
//!     }
//! }
//!
//! let setup = MatchSetup::new::<World>(2, Setup::skirmish(Map::generate(96, 0)?, Rules::built_in(), 2)?);
//! let mut game = DirectMatch::start(&setup, &Workers::single())?;
//! let roster = Roster::built_in().with("miner", |_| Miner);
//! let mut pilots = Vec::new();
//! for (seat, name) in [(0, "miner"), (1, "idle")] {
//!     pilots.push(roster.find(name)?.pilot(Briefing::new(&setup, PlayerId(seat))));
//! }
//! for _ in 0..400 {
//!     game.play_turn(&mut pilots)?;
//! }
//! assert!(game.world().player(PlayerId(0)).unwrap().stock[0] > 100);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Briefing::rng`] is a bot's own random generator. [`View::route`] finds a way past the known obstacles,
//! [`View::can_place`] checks a site, and [`View::claim`] makes the claim of an aimed shot. A pilot of a built-in bot
//! can be cloned along with a `DirectMatch`.
//!
//! A bot that is added to a roster runs on a thread of its own, so one that never returns only forfeits. That thread
//! cannot be stopped, and keeps its core until the process ends. `Entrant::trusted` skips the thread and the time
//! limit, which is faster. A bot that aborts the process, for example by overflowing its stack, ends a whole
//! tournament. Only an `exec:` bot is isolated against that.

mod bot;
mod briefing;
mod built_in;
mod commander;
mod direct;
mod guarded;
#[cfg(feature = "quic")]
mod lobby;
mod marksman;
mod networked;
mod orders;
mod pilot;
#[cfg(feature = "json")]
pub mod protocol;
mod random;
pub mod recipe;
pub mod render;
mod roster;
pub mod scenes;
pub mod tournament;
mod view;
mod witness;

pub use bot::{Bot, IdleBot};
pub use briefing::{Briefing, DEFAULT_APM, DEFAULT_TIME_LIMIT};
pub use built_in::BuiltInBot;
pub use commander::{Commander, Veteran};
pub use direct::{Checkpoint, DirectMatch};
pub use guarded::Guarded;
#[cfg(feature = "quic")]
pub use lobby::FactionPick;
pub use marksman::Marksman;
pub use networked::SessionBot;
pub use orders::{MAX_ORDERS, Orders};
pub use pilot::Pilot;
pub use random::{APM_RANGE, RandomBot};
pub use recipe::{Recipe, RecipeError};
pub use roster::{Entrant, Roster, UnknownBot};
pub use view::{MAX_EVENTS, View};
