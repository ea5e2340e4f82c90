//! What a game shows about the network.

use std::time::Duration;

use phalanx_engine::{Game, PlayerId};

use super::Client;
use crate::{
    Path,
    time::{MILLISECOND, Micros, duration, span_of},
};

/// A link that has been quiet for this long is what a client is waiting for, whatever the relay said last.
const QUIET_LINK: Micros = 400 * MILLISECOND;

/// How a match has gone for one client. A late joiner's figures begin once it has caught up, and a player's end when they resign.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Turns run.
    pub turns: u32,
    /// Turns that a snapshot has stood in for, after it had fallen behind or diverged.
    pub turns_skipped: u32,
    /// Turns that began 2 ms or more late for want of input.
    pub stalls: u32,
    /// Game time over elapsed time, pauses included.
    pub speed: f64,
    /// Own commands accepted.
    pub commands_sent: u64,
    /// Own commands run. Those still on their way when a match is decided never run.
    pub commands_run: u64,
    /// Own commands that the referee has refused.
    pub commands_refused: u64,
    /// The mean time from the start of the turn in which a command was issued to the start of the one that first showed it.
    /// Without any command, it is the mean input delay.
    pub mean_delay: Duration,
    /// The input delay now, in turns.
    pub delay_turns: u32,
    /// The fewest turns of prediction that [`Delay::Auto`](crate::Delay::Auto) has been able to count on. If that is below
    /// the window, the machine's speed has set the limit.
    pub affordable_turns: u32,
    /// To the relay and back, once it is measured.
    pub round_trip: Option<Duration>,
    /// The way to the relay, with its jitter and loss, once it is measured.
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

#[derive(Default)]
pub(super) struct Tally {
    turns: u32,
    pub turns_skipped: u32,
    stalls: u32,
    turn_delay: Micros,
    /// The input delay of the last turn.
    planned_delay: Micros,
    pub commands_sent: u64,
    pub commands_run: u64,
    pub commands_refused: u64,
    commands_shown: u64,
    command_delay: Micros,
    /// When the first turn was due, and when the last turn began.
    pub span: Option<(Micros, Micros)>,
}

impl Tally {
    pub fn count_turn(&mut self, due: Micros, now: Micros, stalled: bool, delay: Micros) {
        self.turns += 1;
        self.stalls += u32::from(stalled);
        (self.turn_delay, self.planned_delay) = (self.turn_delay + delay, delay);
        self.span = Some((self.span.map_or(due, |span| span.0), now));
    }

    /// A command that was booked has no wait of its own, and counts with the input delay.
    pub fn count_command(&mut self, waited: Option<Micros>) {
        self.commands_shown += 1;
        self.command_delay += waited.unwrap_or(self.planned_delay);
    }
}

impl<G: Game> Client<G> {
    /// The figures so far.
    pub fn stats(&self) -> ClientStats {
        let Tally {
            turns, turns_skipped, stalls, turn_delay, commands_sent, commands_run, commands_refused, span, ..
        } = self.tally;
        let speed = |(first, last)| {
            span_of(turns + turns_skipped, self.rate()) as f64 / (last - first + span_of(1, self.rate())) as f64
        };
        let mean_delay = self.tally.command_delay.checked_div(self.tally.commands_shown as Micros);
        ClientStats {
            turns,
            turns_skipped,
            stalls,
            speed: span.map_or(1.0, speed),
            commands_sent,
            commands_run,
            commands_refused,
            mean_delay: duration(mean_delay.unwrap_or(turn_delay / Micros::from(turns.max(1)))),
            delay_turns: self.delay_turns(),
            affordable_turns: self.config.predict.saturating_sub(self.prediction.most_unaffordable),
            round_trip: self.round_trip().map(duration),
            up: self.up_path(),
            down: self.down_path(0),
        }
    }

    /// What the match is waiting for, if this client's next turn is overdue or a pause holds it back.
    pub fn waiting(&self, now: Duration) -> Option<Waiting> {
        let (now, schedule, terms) =
            (self.clock.read(now), self.schedule?, self.terms().filter(|_| self.is_running())?);
        let pause = schedule.pause.filter(|(_, after)| self.next_turn > *after);
        let can_go_on = !self.released.is_empty() || self.predictable_since().is_some();
        if pause.is_none() && (can_go_on || self.ticked() <= self.shown()) {
            return None;
        }
        Some(match (pause, schedule.overdue) {
            _ if now - self.channel.last_heard > QUIET_LINK => Waiting::Relay,
            (Some((by, _)), _) => Waiting::Paused(by),
            (None, Some(overdue)) => {
                let cause = |player: PlayerId| if overdue.busy.contains(player) { Cause::Cpu } else { Cause::Link };
                let late = terms.seats().filter(|player| overdue.seats.contains(*player));
                Waiting::Players(late.map(|player| (player, cause(player))).collect())
            }
            (None, None) => Waiting::Relay,
        })
    }
}
