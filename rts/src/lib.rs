//! An RTS simulation on a grid map: economy, buildings, fog of war, and armies that march, push, aim and die.
//!
//! [`World`] is its [`Game`](phalanx_engine::Game), and [`Rules`] are its data. To add commands, data or systems, hold
//! a world in a game of your own, as `examples/healing.rs` does.
//!
//! ```
//! use phalanx_engine::{MatchSetup, Outcome, PlayerId, Simulation, Turn, Workers};
//! use phalanx_rts::{Army, Command, Map, Order, Point, Rules, Setup, World};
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
//!
//! # Building a game on it
//!
//! | To | Use |
//! |---|---|
//! | hear what happened | `Simulation::events`, or in a match `Session::events`. [`Event`] lists them |
//! | draw | `World::units`, `deposits`, `projectiles`, `production`, `used_gear` and `player`; `fog`, `can_see` and `remembered` |
//! | show what the logic tells a player | `World::board`, and `World::logic_fault` once the match is over |
//! | find units by area, owner and type | `World::find(Query::near(point, radius).owned_by(player))`, or an `AreaIndex` for many queries |
//! | add commands, data and systems | a `Game` of your own that holds a `World`, with `PerUnit` for a number for each unit |
//! | tell the relay who has lost | `Game::is_defeated`, passed on to the `World` |
//! | change the world from there | `World::heal`, `damage`, `rearm`, `spawn`, `spend` and `grant` |
//!
//! Reading never changes a result.
//!
//! # The source
//!
//! Each folder imports only from those that are named before it:
//!
//! 1. `revision`, `map`, `rules`, `orders`, `routes`, `events`, `setup`, `files` and `fog` do not depend on the state.
//! 2. `world` is the state, `neighbours` finds units by place, `interpreter` runs Rhai, and `context` holds the caches.
//! 3. `units`, `sight`, `movement`, `combat`, `casting`, `economy`, `commands` and `logic` are the phases of a turn.
//! 4. `game` calls those phases in order.

#![warn(clippy::float_arithmetic, clippy::iter_over_hash_type)]
// Clippy heeds this only at the root.
#![cfg_attr(
    feature = "logic",
    expect(clippy::disallowed_macros, reason = "`METER` and `HOST` keep nothing between calls")
)]

mod casting;
mod combat;
mod commands;
mod context;
mod economy;
mod events;
mod files;
mod fog;
mod game;
#[cfg(feature = "logic")]
mod interpreter;
#[cfg_attr(not(feature = "logic"), path = "logic/absent.rs")]
mod logic;
mod map;
mod movement;
mod neighbours;
mod orders;
mod revision;
mod routes;
mod rules;
mod setup;
mod sight;
mod units;
mod world;

pub use combat::Projectile;
pub use context::{Context, LogicCost};
pub use economy::Production;
pub use events::{Event, Impact, Load, Refusal, Shot, Unit, Verdict};
pub use files::{FileError, Scenario};
pub use fog::{Fog, Visibility};
pub use game::RtsGame;
pub use map::{Area, Cell, Footprint, Ground, MAX_HEIGHT, MAX_MAP_SIDE, Map, Medium};
pub use orders::{Command, MAX_UNITS, Order, Point, Selection, SelectionError, Target, UnitId};
pub use revision::NEWEST_REVISION;
pub use routes::RouteFinder;
pub use rules::{
    Ability, AbilityId, AimedWeapon, Attributes, Aura, Effect, Faction, FactionId, Layers, Logic, LogicCommandId,
    LogicError, MAX_LOGIC_BYTES, MAX_RESOURCES, MAX_WEAPONS, Modifier, Product, Requirement, Research, ResearchId,
    Resource, Rules, Shape, Side, SkirmishStart, Stat, Status, StatusId, StatusSet, TargetKind, Tech, Teleport,
    TimedStatus, UnitType, UnitTypeId, Upgrades, Weapon, WeaponAttributes,
};
pub use setup::{Army, CREEPS, MAX_STRUCTURES, NEUTRAL, Setup, StartError};
pub use sight::{Sighting, Sightings};
pub use world::{
    AreaIndex, Board, Condition, Counter, Gear, LogicFault, MAX_BACKLOG_BYTES, MAX_PRODUCTION_QUEUE, MAX_QUEUED_ORDERS,
    Marker, Message, Objective, ObjectiveState, PerUnit, Player, Query, World,
};
