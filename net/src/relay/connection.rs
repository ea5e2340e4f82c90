//! How a transport names a connection to the relay, and what it lets that connection do.

/// Names one connection to a [`Relay`](crate::Relay). A number is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub(super) u64);

/// What the transport lets a connection do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// The connection can take a seat. It cannot watch, since a player would then see the whole map.
    Play,
    /// The connection can only watch.
    Watch,
}
