//! Players that need no person.
//!
//! A [`Bot`] sees a fogged [`View`] and answers with [`Orders`]. A [`Pilot`] seats it in a match, networked or
//! [direct](crate::DirectMatch). A [`Roster`] gives bots names, for tournaments and the command.
//!
//! ```
//! use phalanx::DirectMatch;
//! use phalanx::bots::{Bot, Briefing, Orders, Pilot, Roster, View};
//! use phalanx::engine::{MatchSetup, PlayerId, Workers, rts::{Map, Order, Point, Rules, Setup, World}};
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

mod briefing;
mod built_in;
mod commander;
mod guarded;
mod marksman;
mod networked;
mod orders;
mod pilot;
mod random;
mod roster;
mod view;

pub use briefing::Briefing;
pub use built_in::BuiltInBot;
pub use commander::Commander;
pub use guarded::Guarded;
pub use marksman::Marksman;
pub use orders::{MAX_ORDERS, Orders};
use phalanx_engine::Outcome;
pub use pilot::Pilot;
pub use random::{APM_RANGE, RandomBot};
pub use roster::{Entrant, Roster, UnknownBot};
pub use view::{MAX_EVENTS, View};

/// A player of the RTS. It knows only its [`Briefing`] and its views, and acts only by commands.
///
/// It is no part of the simulation, so it may use floats, clocks and hash maps. If it draws on nothing but its views and
/// [`Briefing::rng`], a seed gives the same match every time.
pub trait Bot: Send {
    /// Decides what to do before a turn. It is called before every turn, unless it has asked to [sleep](Orders::sleep).
    fn act(&mut self, view: &View, orders: &mut Orders);

    /// The match is over. There is no outcome if it reached its turn limit or was broken off.
    fn finish(&mut self, _outcome: Option<Outcome>) {}
}

impl<B: Bot + ?Sized> Bot for Box<B> {
    fn act(&mut self, view: &View, orders: &mut Orders) {
        (**self).act(view, orders);
    }

    fn finish(&mut self, outcome: Option<Outcome>) {
        (**self).finish(outcome);
    }
}

/// Gives no orders.
#[derive(Clone, Copy, Debug, Default)]
pub struct IdleBot;

impl Bot for IdleBot {
    fn act(&mut self, _: &View, orders: &mut Orders) {
        orders.sleep(u32::MAX);
    }
}
