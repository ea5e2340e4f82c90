//! The components of a client's state. Each keeps its fields private, and none knows the `Client` that holds it.

pub mod archive;
pub mod counters;
pub mod downloads;
pub mod hash_reports;
pub mod inbox;
pub mod lobby;
pub mod outbox;
pub mod prediction;
pub mod progress;
mod relay_clock;
pub mod requests;
pub mod search;
pub mod timing;
pub mod turn_queue;
