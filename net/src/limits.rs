//! The limits of the protocol. A client refuses to go over them, and a relay drops a peer that does.
//!
//! The constants below are the limits that a game can meet. For rates, a relay allows more than a client does, because
//! an outage bunches up what was sent. It allows 8 MiB of waiting commands and then 80 KiB a second, and 100 chat
//! lines, lobby changes and pause requests and then 10 a second. A datagram that is too long counts as lost.
//!
//! These further limits are enforced where they apply. Those marked with a star are fields of `RelayConfig`.
//!
//! | What | Limit |
//! |---|---|
//! | The last command of a match with a turn limit | the input delay before the end; under `defer`, at least twice that plus 2 turns, so that every accepted command runs |
//! | A rewind allowance | 500 ms* |
//! | Arrivals of shots that the host has not read | the newest 65,536 |
//! | Heals of one connection | 3* |
//! | Snapshots for a client that has fallen behind | 32 for one connection, at least 4 s apart |
//! | A referee's recent states | 64 MiB |
//! | Refusals that a client has not taken | 1,048,576 at the relay; the newest 4 MiB at the client, each counting 128 bytes extra |
//! | Datagrams from a client | 16 a turn after a first 2,000, and one more for each 128 bytes of commands |
//! | Chat that a client has not read | the newest 256 lines at the relay, and the newest 1,024 items of news at the client |
//! | Other messages that a client has not taken | 1,024 |
//! | The latency and the jitter that a client can claim | a quarter of the silence limit each |
//! | How far a predicting player can make the others run behind | half the silence limit |
//! | A compressed setup or snapshot | 64 MiB*, with each 16 KiB piece counting 64 bytes extra |
//! | A turn in the relay's history | counts as 32 bytes plus its commands |
//! | Returns to a seat | 32 |
//! | Spectators | 32*, delayed by up to an hour |
//! | Silence | 10 s*; a client waits 2 s longer for the relay |
//! | Silence before clients look for a successor | 2.5 s, and 1.5 s more for each successor after the first |
//! | A successor's wait for the last players | 4 s |
//! | A relay's wait for players whom it may not drop | 3 times the silence limit |
//! | Handovers that fail in a row | 8 |
//! | Connecting | 8 s |
//! | Being let in | 30 s |
//! | Loading | 120 s |
//! | Running the last turns after the end | 60 s |
//! | Connections that have shown no ticket | 1,024 for a server and 256 for one address or IPv6 /48, for 16 s each; a client that finds no place tries again |

use crate::time::{Micros, SECOND};

/// The longest datagram. With the headers of IP, UDP and QUIC it stays under 1,200 bytes.
pub const MAX_DATAGRAM_BYTES: usize = 1100;
/// The longest message. Anything larger travels in pieces.
pub const MAX_MESSAGE_BYTES: usize = 24 << 10;
/// The most bytes of commands that one player can have in one turn, and so the longest command.
pub const MAX_TURN_BYTES: usize = 1 << 20;
/// The most commands that one player can have in one turn.
pub const MAX_TURN_COMMANDS: usize = 16_384;
/// The most bytes of one player's commands that can be waiting to run.
pub const MAX_BACKLOG_BYTES: usize = 4 << 20;
/// The most bytes of commands that a player can give each second, after a first [`MAX_BACKLOG_BYTES`].
pub const MAX_COMMAND_BYTES_PER_SECOND: usize = 64 << 10;
/// The longest input delay, in turns.
pub const MAX_DELAY_TURNS: u32 = 600;
/// The most turns that a client predicts.
pub const MAX_PREDICT_TURNS: u32 = 128;
/// The most turns by which a player's commands can be ahead of their simulation.
pub const MAX_LEAD_TURNS: u32 = MAX_DELAY_TURNS + MAX_PREDICT_TURNS + 32;
/// The most times that a client sends its commands within one turn.
pub const MAX_COPIES: u8 = 8;
/// A client that is behind runs at most this many times as fast as the match.
pub const MAX_CATCH_UP_SPEED: u32 = 4;
/// The longest name of a player.
pub const MAX_NAME_BYTES: usize = 64;
/// The longest choice that a player makes in the lobby.
pub const MAX_CHOICE_BYTES: usize = 1024;
/// The longest line of chat, and the longest title of a match.
pub const MAX_TEXT_BYTES: usize = 512;
/// A referee's reason for refusing a command is cut to this length.
pub const MAX_REASON_BYTES: usize = 128;
/// The most chat lines, lobby changes and pause requests that a client can send each second, after a first 50.
pub const MAX_REQUESTS_PER_SECOND: usize = 5;
/// The largest setup or snapshot, before compression.
pub const MAX_STATE_BYTES: usize = 256 << 20;
/// The most that a relay keeps of a match's past turns, to fill in the replays of those who join late.
pub const MAX_HISTORY_BYTES: usize = 32 << 20;

/// The bytes that each command counts for beyond its encoding, so that empty commands are not free. They count in
/// [`MAX_TURN_BYTES`], [`MAX_BACKLOG_BYTES`] and [`MAX_COMMAND_BYTES_PER_SECOND`].
pub const COMMAND_OVERHEAD: usize = 4;

/// How long a client may take to load the setup, or to supply or restore a snapshot.
pub(crate) const MAX_LOADING_TIME: Micros = 120 * SECOND;
/// How many requests a client may send at once, before [`MAX_REQUESTS_PER_SECOND`] applies.
pub(crate) const REQUEST_BURST: usize = 50;
/// The most turns that a client is sent beyond those that it has reported.
pub(crate) const RELEASE_WINDOW_TURNS: u32 = 4 * MAX_LEAD_TURNS;
