//! The state of a match: everything that is hashed and saved, and the methods that need nothing else.
//!
//! The names and the order of the fields in this folder are part of the hashes and of the file formats.

mod aimed_shots;
mod backlog;
mod board;
mod cargo;
mod casting;
mod conditions;
mod errands;
mod gear;
mod gear_table;
mod ground_news;
mod groups;
mod logic_state;
mod order_queues;
mod per_unit;
mod player;
mod production_queue;
mod projectiles;
mod query;
mod queued_orders;
mod reading;
mod region;
mod seat_state;
mod shown_text;
mod state;
mod statuses;
mod stored_value;
mod team;
mod units;

pub(crate) use aimed_shots::{AimedProjectile, AimedShots};
pub use backlog::MAX_BACKLOG_BYTES;
pub use board::{Board, Counter, Marker, Message, Objective, ObjectiveState};
pub(crate) use cargo::Hold;
pub(crate) use casting::{Casting, MAX_REVEALS, Reveal};
pub use conditions::Condition;
pub use gear::Gear;
pub(crate) use ground_news::GroundNews;
pub(crate) use groups::{Errand, Group, GroupOrder, Groups, Job, LOWEST_PRIORITY, NO_GROUP};
pub use logic_state::LogicFault;
pub(crate) use logic_state::{LogicState, MAX_STORE_SIZE, MAX_WATCHES};
pub use order_queues::MAX_QUEUED_ORDERS;
pub(crate) use order_queues::{MAX_ENTRIES, NO_ENTRY, QueueEntry};
pub use per_unit::PerUnit;
pub use player::Player;
pub use production_queue::MAX_PRODUCTION_QUEUE;
pub(crate) use production_queue::ProductionQueue;
pub(crate) use projectiles::{ProjectileRow, Projectiles};
pub use query::{AreaIndex, Query};
pub(crate) use seat_state::SeatState;
pub(crate) use shown_text::{can_be_shown, shown};
pub use state::World;
pub(crate) use statuses::{ActiveStatus, Source, Statuses, bits_of};
pub(crate) use stored_value::{Record, Value};
pub(crate) use team::{KnownStructure, KnownStructures, Team};
pub(crate) use units::{NO_TEAM, NOBODY, Post, Units, flag, living_owner, spot_offset, status};
#[cfg(feature = "logic")]
pub(crate) use {
    board::MAX_ENTRIES_ON_BOARD,
    logic_state::{MAX_CALLS, Timer, Watch},
    region::Region,
    stored_value::{MAX_ITEMS, MAX_NESTING, size_of_text},
};
