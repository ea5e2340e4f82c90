use std::time::Duration;

/// The longest datagram. With the headers of IP, UDP and QUIC it stays under 1,200 bytes.
pub const MAX_DATAGRAM_BYTES: usize = 1100;
/// The most bytes of commands that one player can have in one turn, and so the longest command.
pub const MAX_TURN_BYTES: usize = 1 << 20;
/// The most commands that one player can have in one turn.
pub const MAX_TURN_COMMANDS: usize = 16_384;
/// The most bytes of one player's commands that can be waiting to run.
pub const MAX_BACKLOG_BYTES: usize = 4 << 20;
/// The longest input delay, in turns.
pub const MAX_DELAY_TURNS: u32 = 600;
/// The most turns by which a player's commands can be ahead of their simulation.
pub const MAX_LEAD_TURNS: u32 = MAX_DELAY_TURNS + 32;
/// The most times that a client sends its commands within one turn.
pub const MAX_COPIES: u8 = 8;
/// A match ends when a client or the relay has heard nothing from the other for this long.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);

/// What a command counts for in these limits beyond its own bytes, so that empty ones are not free.
pub(crate) const COMMAND_OVERHEAD: usize = 4;
