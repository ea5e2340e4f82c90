//! The `phalanx` command and library, as their users meet them.

#[cfg(feature = "cli")]
mod cli;
mod own_game;
