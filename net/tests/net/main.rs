//! Whole matches of a game without units, on the simulated network and on QUIC over loopback.

mod allowances;
mod bad_peers;
mod commands;
mod defer;
mod delay;
mod endings;
mod faults;
mod handover;
mod handover_faults;
mod harness;
mod limits;
mod lobby;
mod mesh_match;
mod notes;
mod pacing;
mod player;
mod prediction;
#[cfg(feature = "quic")]
mod quic;
#[cfg(feature = "quic")]
mod quic_closing;
mod referee;
mod rejoin;
mod resume;
mod rig;
mod rights;
mod seats;
mod slow_turns;
mod thread_safety;
