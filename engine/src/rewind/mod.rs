//! Lag compensation: judges a shot against the world that its player saw.
//!
//! A game keeps a [`History`] and a [`Ledger`] in its state. A shot's command carries a [`Claim`]. A [`Policy`] holds
//! that to a window and to the player's allowance, and a [`Past`] answers what the shot met. The game applies the
//! effect to the present. `docs/rewind.md` explains the choices.
//!
//! ```
//! use phalanx_engine::math::{Fx, Vec2};
//! use phalanx_engine::rewind::{Claim, History, HistorySettings, Hitbox, Ledger, Outline, Policy, Ray, Time};
//! use phalanx_engine::{Game, GameId, MatchSetup, Notice, PlayerId, SetupError, Simulation, Turn, Workers};
//! use serde::{Deserialize, Serialize};
//!
//! /// One duck flies to the right, and the players shoot upwards at it.
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Ducks { duck: Vec2, hits: u32, history: History, ledger: Ledger }
//!
//! fn hitboxes(duck: Vec2) -> [Option<Hitbox>; 1] {
//!     [Some(Hitbox::new(0, duck, Outline::circle(Fx::HALF)))]
//! }
//!
//! impl Game for Ducks {
//!     type Setup = ();
//!     type Context = Policy;
//!     type Command = (Fx, Claim);
//!     type Event = ();
//!     const ID: GameId = GameId::new("ducks", 1..=1);
//!
//!     fn start(setup: &MatchSetup<()>, _: &Workers) -> Result<(Self, Policy), SetupError> {
//!         let (duck, policy) = (Vec2::ZERO, Policy::new(Policy::DEFAULT_WINDOW, setup.terms.rate));
//!         let history = History::new(HistorySettings::new(policy.turns()), hitboxes(duck));
//!         Ok((Ducks { duck, hits: 0, history, ledger: Ledger::new(setup.terms.players) }, policy))
//!     }
//!
//!     fn step(&mut self, policy: &mut Policy, turn: &Turn<(Fx, Claim)>, _: &mut Vec<()>) {
//!         self.ledger.heed(&turn.notices);
//!         for &(player, (x, claim)) in &turn.commands {
//!             let ruling = policy.rule(claim.seen, turn.number, self.ledger.allowance(player));
//!             let is_new = self.ledger.enter(player, claim.attack, &ruling);
//!             let ray = Ray::between(Vec2::new(x, Fx::from_int(9)), Vec2::new(x, Fx::ZERO));
//!             let contact = ruling.used.and_then(|time| self.history.at(time).cast(&ray, |_| true));
//!             self.hits += u32::from(is_new && contact.is_some());
//!         }
//!         self.duck.x += Fx::ONE;
//!         self.history.record(turn.number + 1, hitboxes(self.duck));
//!     }
//!
//!     fn rewinds(_: &()) -> bool { true }
//!     fn claim(command: &(Fx, Claim)) -> Option<Claim> { Some(command.1) }
//! }
//!
//! let mut game = Simulation::<Ducks>::start(&MatchSetup::new::<Ducks>(1, ()), &Workers::single())?;
//! (0..10).try_for_each(|number| game.step(&Turn::empty(number)).map(drop))?;
//! // The player saw the duck three turns ago, and their shot is sent twice.
//! let shot = (PlayerId(0), (Fx::from_int(7), Claim::new(0, Time::at(7))));
//! let mut turn = Turn::new(10, vec![shot, shot]);
//! turn.notices.push((PlayerId(0), Notice::Allowance(5)));
//! game.step(&turn)?;
//! assert_eq!(game.state().hits, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The call for each step
//!
//! | To | Use |
//! |---|---|
//! | keep the past | [`History::record`] with every hitbox at the end of each step, and [`History::cut`] for a slot that has teleported. The history notices other breaks itself |
//! | keep allowances, used ids and counts | [`Ledger::heed`] with each turn's notices, and [`Ledger::enter`] with each shot |
//! | make a claim | `Client::shown_time`, and ids counted up from [`Ledger::next_attack`]. Call `Smoother::snap` after a short teleport, so that the picture matches the history |
//! | limit a claim | [`Policy::rule`]. With a window of 0 it ignores the claim, and the shot is judged in the present |
//! | ask the past | [`History::at`], and then `cast` a ray or ask what is `within` a blast. [`Ray::meets_cell`] covers walls that never change |
//! | have the relay take part | `Game::rewinds`, `Game::claim` and `Relay::poll_arrival` |
//!
//! # How the history is stored
//!
//! It holds the present hitboxes and, for each of up to 255 turns, what undoes that turn. That takes 4 bytes for each
//! slot, in blocks of 32 slots that are left out if they stood still, and the whole earlier hitbox at each break.
//! Positions are rounded by at most a 32,000th of the longest step, and are never extrapolated.
//!
//! A query follows its ray through a grid of tiles. The grid is not part of the state, and changes only when something
//! leaves its tile.

mod block;
mod frame;
mod history;
mod hitbox;
mod index;
mod ledger;
mod past;
mod policy;
mod ray;
mod settings;
mod time;

pub use history::History;
pub use hitbox::{Hitbox, Outline};
pub use ledger::{ClaimCounts, Ledger, SPARE_TURNS};
pub use past::{Contact, Past, Sample};
pub use policy::{BadClaims, Claim, POLICY_VERSION, Policy, Ruling, Sampling, Standing};
pub use ray::Ray;
pub use settings::HistorySettings;
pub use time::Time;
