//! Lockstep networking: each player's [`Client`] exchanges commands with the others through one [`Relay`].
//!
//! Both are state machines without I/O. They take datagrams and the time, and return datagrams, turns and their next
//! wake-up, so the same code runs on any transport and in the [simulator](sim). The time is a `Duration` since any
//! moment, on any steady clock; peers need not share one.
//!
//! The transport may lose, repeat and reorder datagrams. It must not damage them, and it must say truly who sent each.

mod channel;
mod client;
mod delay;
mod limits;
mod protocol;
mod relay;
pub mod sim;
mod time;

pub use client::{Client, ClientConfig, ClientStats, Delay, SubmitError};
pub use delay::Path;
pub(crate) use limits::COMMAND_OVERHEAD;
pub use limits::{
    MAX_BACKLOG_BYTES, MAX_COPIES, MAX_DATAGRAM_BYTES, MAX_DELAY_TURNS, MAX_LEAD_TURNS, MAX_TURN_BYTES,
    MAX_TURN_COMMANDS, SILENCE_TIMEOUT,
};
pub use protocol::{Breach, Desync, Ending};
pub use relay::Relay;
