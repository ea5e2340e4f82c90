//! An RTS simulation on a grid map: economy, buildings, fog of war, and armies that march, push, aim and die.
//!
//! [`World`] is its [`Game`](crate::Game), and [`Rules`] are its data. To add commands, data or systems, hold a world in
//! a game of your own, as `examples/healing.rs` does.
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
mod events;
mod files;
mod fog;
mod generate;
mod ground;
mod map;
mod orders;
mod per_unit;
mod query;
mod range;
mod rules;
mod setup;
mod shots;
mod sim;
mod skirmish;

pub use events::{Event, Refusal};
pub use files::{FileError, Scenario};
pub use fog::{Fog, Visibility};
pub use ground::{Footprint, RouteFinder};
pub use map::{Cell, MAX_MAP_SIDE, Map};
pub use orders::{Command, Order, Point, Selection, SelectionError, UnitId};
pub use per_unit::PerUnit;
pub use query::{AreaIndex, Query};
pub use rules::{AimedWeapon, MAX_RESOURCES, Resource, Rules, Shape, SkirmishStart, Teleport, UnitType, UnitTypeId};
pub use setup::{Army, MAX_STRUCTURES, MAX_UNITS, NEUTRAL, Setup};
pub use shots::{Impact, Shot, Verdict};
pub use sim::{
    Context, Gear, Load, MAX_PRODUCTION_QUEUE, MAX_QUEUED_ORDERS, Player, Production, Projectile, Unit, World,
};
