use std::time::Duration;

use phalanx_engine::{Rate, TurnNumber};

use crate::{
    Path,
    time::{Micros, duration, span_of},
};

/// How a match has gone for one client.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Turns run.
    pub turns: TurnNumber,
    /// Turns that began 2 ms or more late for want of input.
    pub stalls: u32,
    /// Game time over elapsed time.
    pub speed: f64,
    /// Own commands accepted.
    pub commands_sent: u64,
    /// Own commands run. Those still on their way when a match is decided never run.
    pub commands_run: u64,
    /// The mean time from the start of the turn in which a command was issued to the start of the one that ran it.
    /// Without any command, it is the mean input delay.
    pub mean_delay: Duration,
    /// The input delay now, in turns.
    pub delay_turns: u32,
    /// The way to the relay, once it is measured.
    pub up: Option<Path>,
    /// The way back.
    pub down: Option<Path>,
}

impl ClientStats {
    /// The share of turns that stalled.
    pub fn stall_share(&self) -> f64 {
        f64::from(self.stalls) / f64::from(self.turns.max(1))
    }
}

#[derive(Default)]
pub(super) struct Tally {
    pub stalls: u32,
    pub commands_sent: u64,
    pub commands_run: u64,
    pub command_delay: Micros,
    pub turn_delay: Micros,
    /// When turn 0 was due, and when the last turn began.
    pub span: Option<(Micros, Micros)>,
}

impl Tally {
    pub fn speed(&self, turns: TurnNumber, rate: Rate) -> f64 {
        self.span.map_or(1.0, |(first, last)| span_of(turns, rate) as f64 / (last - first + span_of(1, rate)) as f64)
    }

    pub fn mean_delay(&self, turns: TurnNumber) -> Duration {
        let of_commands = self.command_delay.checked_div(self.commands_run as Micros);
        duration(of_commands.unwrap_or(self.turn_delay / Micros::from(turns.max(1))))
    }
}
