//! A browser's way into a match.
//!
//! A browser cannot speak to a relay itself. It opens a *channel* to a *gateway*, over WebTransport or WebSocket, and the gateway
//! joins the match in its place and passes everything on. A [`Guest`] is the browser's end, without I/O. The other end is the
//! `Gateway` of the module `quic`, which runs beside a relay or a hub.
//!
//! A channel carries *frames*. One that [is a datagram](is_datagram) may be lost, and the others must arrive in order.

mod attempt;
mod guest;
pub(crate) mod protocol;

pub use guest::{Action, ChannelId, Guest, Invitation};
pub use protocol::{MAX_FRAME_BYTES, is_datagram};
