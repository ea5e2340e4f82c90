//! Tells a game's HUD how the network is doing, and what a stalled match is waiting for.

use std::time::Duration;

use phalanx_engine::{Game, PlayerId};

use super::{Cause, Client, ClientStats, Waiting};
use crate::time::{MILLISECOND, Micros, duration};

/// A link that has been quiet for this long is what a client is waiting for, whatever the relay said last.
const QUIET_LINK: Micros = 400 * MILLISECOND;

impl<G: Game> Client<G> {
    /// This client's statistics for the match so far.
    pub fn stats(&self) -> ClientStats {
        let inputs = self.timing_inputs();
        ClientStats {
            delay_turns: self.timing.delay_turns(&inputs),
            affordable_turns: self.prediction.least_affordable_depth(self.config.predict),
            round_trip: self.timing.round_trip(&inputs).map(duration),
            up: self.timing.up_path(&inputs),
            down: self.timing.down_path(0, &inputs),
            relay_changes: self.search.moves(),
            ..self.counters.stats(inputs.rate)
        }
    }

    /// What the match is waiting for, if this client's next turn is overdue or a pause holds it back.
    pub fn waiting(&self, now: Duration) -> Option<Waiting> {
        if self.search.is_pledged() && self.ending().is_none() {
            return Some(Waiting::Relay);
        }
        let (now, schedule, terms) =
            (self.clock.read(now), *self.timing.schedule()?, self.terms().filter(|_| self.is_running())?);
        let pause = schedule.pause.filter(|(_, after)| self.turns.next_turn() > *after);
        let can_go_on = self.turns.waiting() > 0 || self.predictable_since().is_some();
        if pause.is_none() && (can_go_on || self.turns.ticked() <= self.shown()) {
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
