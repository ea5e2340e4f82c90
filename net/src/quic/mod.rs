//! Matches over UDP, encrypted by QUIC. The caller writes no async code: a [`Driver`] does the I/O on a thread of its
//! own.
//!
//! A [`Server`] hosts matches and gives each a [`Ticket`]. With the ticket, a [`Connection`] joins. It holds a
//! [`Client`](crate::Client), which the game locks briefly in each frame. The `Session` of the `phalanx` crate does
//! that, and has an example.
//!
//! A [`Hub`] gives a match a short [`Code`], gets its players through their NATs, and places matches on [`FleetRelay`]s.
//!
//! A `Gateway`, behind the feature `gateway`, lets [browsers](crate::browser) into the matches of a server or a hub.
//!
//! `RUST_LOG=phalanx_net=debug` logs inside a `tracing` span for each match and connection.

mod address;
mod connection;
mod dial;
mod driver;
mod fleet;
#[cfg(feature = "gateway")]
mod gateway;
mod goodbyes;
mod hosted;
mod hub;
#[cfg(feature = "lan")]
mod lan;
mod links;
mod messages;
mod node;
mod note;
mod pending;
mod registration;
mod running_match;
mod server;
mod settings;
mod slots;
mod socket;
mod ticket;
mod timer;
mod tls;
mod traffic;

pub use address::{Address, AddressError};
pub use connection::{ClientGuard, ConnectOptions, Connection, RelayStore, Route};
pub use dial::{CONNECT_TIMEOUT, ConnectError};
pub use driver::Driver;
pub use fleet::{FleetConfig, FleetRelay, FleetStats, PlacedMatch};
#[cfg(feature = "gateway")]
pub use gateway::{Gateway, GatewayConfig, fuzz_gateway};
pub use goodbyes::Goodbyes;
pub use hosted::HostedMatch;
pub use hub::{
    CODE_LIFETIME, Code, CodeError, FleetKey, Hub, HubAddress, HubAddressError, HubConfig, HubError, HubIdentity,
    HubRefusal, HubStats, Listing,
};
#[cfg(feature = "lan")]
pub use lan::{Announcer, PortMapping, find_on_lan};
pub use pending::Pending;
pub use server::Server;
pub use slots::{MAX_HANDSHAKES, MAX_HANDSHAKES_PER_ADDRESS};
pub use socket::SmallBuffer;
pub use ticket::{Ticket, TicketError};

use crate::SeatToken;

impl SeatToken {
    /// A new token from the operating system's generator.
    pub fn random() -> Self {
        Self(tls::random_bytes())
    }
}

/// Gives the fuzzer the decoders that only a socket reaches. Returns whether any accepts the bytes.
#[doc(hidden)]
pub fn fuzz_decoders(bytes: &[u8]) -> bool {
    let is_founding = phalanx_engine::wire::decode::<fleet::Founding>(bytes).is_ok();
    hub::fuzz(bytes) | links::fuzz(bytes) | note::Note::decode(bytes).is_some() | is_founding
}
