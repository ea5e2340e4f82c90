//! An RTS simulation: armies that march, push, aim and die on a grid map. [`World`] is its [`Game`](crate::Game).
//!
//! ```
//! use phalanx_engine::{MatchSetup, Outcome, PlayerId, Simulation, Turn, Workers};
//! use phalanx_engine::rts::{Army, Command, Map, Order, Point, Rules, Setup, World};
//! use phalanx_engine::math::Vec2;
//!
//! let army = |player, count, x| Army::new(PlayerId(player), "soldier", count, Vec2::from_ints(x, 16));
//! let setup = Setup::new(Map::open(64, 32)?, Rules::built_in(), vec![army(0, 20, 8), army(1, 5, 56)]);
//! let mut game = Simulation::<World>::start(&MatchSetup::new::<World>(2, setup), &Workers::single())?;
//!
//! let charge = Command::new("0-19".parse()?, Order::AttackMove(Point::near(Vec2::from_ints(56, 16))));
//! game.step(&Turn::new(0, vec![(PlayerId(0), charge)]))?;
//! while !game.is_over() {
//!     game.step(&Turn::empty(game.next_turn()))?;
//! }
//! assert_eq!(phalanx_engine::Game::outcome(game.state()), Some(Outcome::Winner(PlayerId(0))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod battle;
mod files;
mod generate;
mod ground;
mod map;
mod orders;
mod rules;
mod setup;
mod sim;

pub use files::{FileError, Scenario};
pub use ground::RouteFinder;
pub use map::{Cell, MAX_MAP_SIDE, Map};
pub use orders::{Command, Order, Point, Selection, SelectionError, UnitId};
pub use rules::{Rules, UnitType};
pub use setup::{Army, MAX_UNITS, Setup};
pub use sim::{Context, Event, Unit, World};
