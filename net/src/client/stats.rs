//! The types in which a client reports on its network, for a game's HUD.

use std::time::Duration;

use phalanx_engine::PlayerId;

use crate::Path;

/// How a match has gone for one client. A late joiner's figures begin once it has caught up, and a player's end when
/// they resign.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientStats {
    /// The turns that have run.
    pub turns: u32,
    /// The turns that a snapshot has stood in for, after the client had fallen behind or diverged.
    pub turns_skipped: u32,
    /// The turns that began 2 ms or more late because input was missing.
    pub stalls: u32,
    /// Game time over elapsed time, pauses included.
    pub speed: f64,
    /// The player's own commands that were accepted.
    pub commands_sent: u64,
    /// The player's own commands that have run. Those still on their way when a match is decided never run.
    pub commands_run: u64,
    /// The player's own commands that the referee has refused.
    pub commands_refused: u64,
    /// The mean time from the start of the turn in which a command was issued to the start of the one that first showed
    /// it. Without any command, it is the mean input delay.
    pub mean_delay: Duration,
    /// The input delay now, in turns.
    pub delay_turns: u32,
    /// The fewest turns of prediction that [`Delay::Auto`](crate::Delay::Auto) has been able to count on. If that is
    /// below the window, the machine's speed has set the limit.
    pub affordable_turns: u32,
    /// The time to the relay and back, once it is measured.
    pub round_trip: Option<Duration>,
    /// The path to the relay, with its jitter and loss, once it is measured.
    pub up: Option<Path>,
    /// The path from the relay, once it is measured.
    pub down: Option<Path>,
    /// How often the match has gone on at another relay.
    pub relay_changes: u32,
}

impl ClientStats {
    /// The share of turns that stalled.
    pub fn stall_share(&self) -> f64 {
        f64::from(self.stalls) / f64::from(self.turns.max(1))
    }
}

/// Why a client's next turn is overdue.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Waiting {
    /// This player paused the match.
    Paused(PlayerId),
    /// These players' commands are late.
    Players(Vec<(PlayerId, Cause)>),
    /// The turn has not come from the relay: this client's own link is the trouble, or the relay is down.
    Relay,
}

/// Why a player's commands are late.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Their link is slow or down, or they have crashed.
    Link,
    /// Their link works, but their game is not keeping up.
    Cpu,
}
