//! The `phalanx` command and library, as their users meet them.

#[cfg(feature = "rts")]
mod bots;
#[cfg(feature = "cli")]
mod browser;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "quic")]
mod connecting;
#[cfg(feature = "rts")]
mod fog;
mod local;
#[cfg(feature = "quic")]
mod online;
mod own_game;
#[cfg(all(feature = "json", feature = "quic"))]
mod render;
mod serde_habits;
mod smoothing;
