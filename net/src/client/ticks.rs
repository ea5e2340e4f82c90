//! Makes a client's turns fall due on the relay's schedule, and sends the player's input as each one does.
//!
//! A *tick* is the moment at which a turn falls due. The turn runs later if the other players' input has not arrived.

use phalanx_engine::{Game, TurnNumber};

use super::{Client, Delay};
use crate::{
    Late, MAX_LEAD_TURNS,
    time::{GRACE, Micros, SECOND, turns_covering},
};

/// Under `defer`, booked commands leave this much sooner than they need to.
const BOOKING_LEAD: Micros = 2 * SECOND;

impl<G: Game> Client<G> {
    /// The next turn to fall due, and when. Turns go on falling due through a short stall, so that this player's
    /// commands still leave on time and the stall does not spread to the other players.
    pub(super) fn next_tick(&self) -> Option<(TurnNumber, Micros)> {
        let (turn, rate) = (self.turns.ticked(), self.lobby.rate());
        let may_tick = self.is_running()
            && turn < self.lobby.turn_limit()
            && self.timing.schedule()?.pause.is_none_or(|(_, after)| turn <= after)
            && turn - self.turns.next_turn() <= self.window() + turns_covering(GRACE, rate);
        if !may_tick {
            return None;
        }
        Some((turn, self.timing.due_at(turn, &self.timing_inputs())?))
    }

    /// Performs every tick that is due by `moment`.
    pub(super) fn tick_until(&mut self, moment: Micros) {
        let now = self.clock.now;
        while let Some((turn, due)) = self.next_tick().filter(|(_, due)| *due <= moment) {
            self.turns.tick(due, now);
            self.send_input(now, turn + 1);
            self.channel.pacer.set_cadence(self.lobby.rate(), self.config.copies);
            self.channel.pacer.send_soon();
        }
    }

    /// Sends the commands that must leave once `begun` turns have begun.
    pub(super) fn send_input(&mut self, now: Micros, begun: TurnNumber) {
        let Some(terms) = self.terms().filter(|_| self.progress.first_own_turn().is_some()) else { return };
        let inputs = self.timing_inputs();
        let has_sent = match inputs.late {
            Late::Wait => {
                self.timing.adapt_delay(now, terms.players, &inputs);
                let before = self.outbox.next_open();
                let end = (begun + self.timing.delay_turns(&inputs)).min(terms.turn_limit);
                self.outbox.close_until(end, &mut self.channel);
                self.outbox.next_open() > before
            }
            Late::Defer => {
                let (present, delay) = (begun.saturating_sub(1), self.timing.delay_turns(&inputs));
                let earliest = match self.config.delay {
                    _ if inputs.window > 0 => (present + delay).max(self.prediction.shown(self.turns.next_turn())),
                    Delay::Turns(turns) => present + turns,
                    Delay::Auto if self.has_referee() => present,
                    // Only a referee cares how late a command is. Any other relay treats 0 alike, and 0 encodes
                    // shorter.
                    Delay::Auto => 0,
                };
                let lead = delay.max(self.timing.round_trip_turns(&inputs)) + turns_covering(BOOKING_LEAD, terms.rate);
                let end = (begun + lead).min(self.turns.next_turn() + MAX_LEAD_TURNS);
                self.outbox.send_deferred(earliest, end, &mut self.channel)
            }
        };
        if has_sent {
            self.channel.pacer.send_soon();
        }
    }
}
