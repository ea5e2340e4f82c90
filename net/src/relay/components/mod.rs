//! The components of a relay's state. Each keeps its fields private, and none knows the `Relay` that holds it.

pub mod allowances;
pub mod events;
pub mod gathering;
pub mod handover;
pub mod holdup_account;
pub mod lobby;
pub mod log;
pub mod match_info;
pub mod member;
pub mod members;
pub mod referee;
pub mod referee_status;
pub mod scheduler;
pub mod seat;
pub mod seats;
pub mod snapshot_broker;
pub mod timetable;
