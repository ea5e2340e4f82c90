//! Whole matches of a game without units, on the simulated network and on QUIC over loopback.

mod bad_peers;
mod commands;
mod defer;
mod delay;
mod endings;
mod faults;
mod harness;
mod lobby;
mod pacing;
mod player;
#[cfg(feature = "quic")]
mod quic;
mod rejoin;
mod seats;
