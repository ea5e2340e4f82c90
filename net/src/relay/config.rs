//! The host's settings for a relay: what to do with late commands, and when to drop a player.

use std::time::Duration;

use phalanx_engine::SetupError;
use serde::{Deserialize, Serialize};

use crate::{Late, MAX_STATE_BYTES, MAX_TEXT_BYTES};

/// How a relay runs its match. None of it affects the simulation, except through the turns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RelayConfig {
    /// What becomes of a late command.
    pub late: Late,
    /// Shown to everyone who joins, such as the map's name: up to [`MAX_TEXT_BYTES`].
    pub title: String,
    /// A client that is silent for this long is dropped: 1 s to 10 minutes, and 10 s by default.
    pub drop_after: Duration,
    /// A player who holds the match up for this long is dropped: at least 1 s, and 10 s by default. Each second of play
    /// makes up for four of waiting, so a slow machine may run at a fifth of the speed.
    pub max_hold: Duration,
    /// How often each player can pause: 3 by default.
    pub pauses: u32,
    /// A pause ends by itself after this long: 60 s by default.
    pub max_pause: Duration,
    /// The most spectators at one time: 32 by default.
    pub max_spectators: u16,
    /// How far spectators are held behind the players: up to an hour, and none by default.
    pub spectator_delay: Duration,
    /// The largest compressed snapshot that the relay takes from a player: 64 MiB by default.
    pub max_snapshot_bytes: usize,
    /// How often a referee heals one connection. The next time that it diverges, it is dropped. 3 by default.
    pub max_heals: u32,
    /// The cap on a player's rewind allowance, rounded up to whole turns: up to 2 s, and 500 ms by default.
    pub max_allowance: Duration,
}

impl Default for RelayConfig {
    fn default() -> Self {
        Self {
            late: Late::Wait,
            title: String::new(),
            drop_after: Duration::from_secs(10),
            max_hold: Duration::from_secs(10),
            pauses: 3,
            max_pause: Duration::from_secs(60),
            max_spectators: 32,
            spectator_delay: Duration::ZERO,
            max_snapshot_bytes: 64 << 20,
            max_heals: 3,
            max_allowance: Duration::from_millis(500),
        }
    }
}

impl RelayConfig {
    pub(super) fn check(&self) -> Result<(), SetupError> {
        let seconds = Duration::from_secs;
        let cause = if !(seconds(1)..=seconds(600)).contains(&self.drop_after) {
            "the time before a drop must be from 1 to 600 s".into()
        } else if self.max_hold < seconds(1) {
            "the longest hold must be at least 1 s".into()
        } else if self.spectator_delay > seconds(3600) {
            "the spectators' delay must be from 0 to 3600 s".into()
        } else if self.max_allowance > seconds(2) {
            "the cap on allowances must be from 0 to 2000 ms".into()
        } else if self.title.len() > MAX_TEXT_BYTES {
            format!("a title can have at most {MAX_TEXT_BYTES} bytes")
        } else if self.max_snapshot_bytes > MAX_STATE_BYTES {
            format!("a snapshot can have at most {MAX_STATE_BYTES} bytes")
        } else {
            return Ok(());
        };
        Err(SetupError::new(cause))
    }
}
