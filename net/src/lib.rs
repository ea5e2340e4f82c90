//! Lockstep networking: each player's [`Client`] exchanges commands with the others through one [`Relay`].
//!
//! Both are state machines without I/O. They take bytes and the time, and return bytes, turns and their next wake-up.
//! So the same code runs on QUIC (the module `quic`, behind the feature of that name), in the [simulator](sim), and on
//! a game's own transport. The time is a `Duration` since any moment, on any steady clock; peers need not share one.
//!
//! A transport gives each client a connection to the relay with two lanes:
//!
//! - **Datagrams**, of up to [`MAX_DATAGRAM_BYTES`], carry the turns. They may be lost, repeated and reordered.
//! - **Messages**, of up to [`MAX_MESSAGE_BYTES`], carry the lobby, the setup and snapshots. They arrive once, in order.
//!
//! It must not damage either, and it must say truly who sent each.

pub mod browser;
mod channel;
mod client;
mod delay;
mod ending;
#[cfg(test)]
mod fixtures;
mod handover;
mod limits;
mod lobby;
mod pieces;
mod protocol;
#[cfg(feature = "quic")]
pub mod quic;
mod relay;
pub mod sim;
mod time;
mod token_bucket;
mod traffic;
mod version;

pub use client::{
    Cause, Client, ClientConfig, ClientStats, Delay, Healed, Move, News, Phase, RefusedCommand, RequestError,
    SubmitError, Task, Waiting,
};
pub use delay::Path;
pub use ending::{Breach, Desync, DropReason, Ending, JoinRefusal};
pub use handover::{Contact, MAX_ADDRESSES, Succession};
pub use limits::*;
pub use lobby::{Identity, LobbySeat, Profile, Role, SeatToken};
pub use protocol::Late;
pub use relay::{Access, ConnectionId, Relay, RelayConfig, RelayEvent, ShotArrival};
pub use traffic::Traffic;
pub use version::PROTOCOL_VERSION;
