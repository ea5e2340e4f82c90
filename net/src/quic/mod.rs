//! Matches over UDP, encrypted by QUIC. The caller writes no async code: a [`Driver`] does the I/O on a thread of its
//! own.
//!
//! A [`Server`] hosts matches and gives each a [`Ticket`]. With the ticket, a [`Connection`] joins. It holds a
//! [`Client`](crate::Client), which the game locks briefly in each frame. The `Session` of the `phalanx` crate does
//! that, and has an example.
//!
//! `RUST_LOG=phalanx_net=debug` logs inside a `tracing` span for each match and connection.

mod connection;
mod dial;
mod driver;
mod goodbyes;
mod handshakes;
mod hosted;
mod messages;
mod running_match;
mod server;
mod settings;
mod socket;
mod ticket;
mod tls;
mod traffic;

pub use connection::{ClientGuard, Connection};
pub use dial::{CONNECT_TIMEOUT, ConnectError};
pub use driver::Driver;
pub use goodbyes::Goodbyes;
pub use handshakes::{MAX_HANDSHAKES, MAX_HANDSHAKES_PER_ADDRESS};
pub use hosted::HostedMatch;
pub use server::Server;
pub use socket::SmallBuffer;
pub use ticket::{Address, AddressError, Ticket, TicketError};

use crate::SeatToken;

impl SeatToken {
    /// A new token from the operating system's generator.
    pub fn random() -> Self {
        Self(tls::random_bytes())
    }
}
