//! Reads the relay's datagrams and writes the client's, and works out when the client must next be called.

use std::time::Duration;

use phalanx_engine::Game;

use super::Client;
use crate::{
    Breach, Ending,
    protocol::{ClientStatus, RelayStatus},
    time::{MILLISECOND, Micros, SECOND, micros, span_of},
};

/// How long a client waits to be let in.
const WELCOME_TIMEOUT: Micros = 30 * SECOND;
/// A client waits this much longer than the relay does, so that after an outage it can still hear that it was dropped.
const EXTRA_SILENCE: Micros = 2 * SECOND;
/// A turn begins when the game asks for it, so that commands given just then leave with it. If the game is busy or
/// between frames, it begins this much later anyway, or after [`ClientConfig::frame`](crate::ClientConfig::frame) more.
const TICK_SLACK: Micros = 2 * MILLISECOND;

impl<G: Game> Client<G> {
    /// Takes a datagram from the relay.
    pub fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        let now = self.clock.set(now);
        if !self.exchanges_datagrams() {
            return;
        }
        if let Some(status) = self.channel.receive::<RelayStatus>(now, datagram) {
            self.read_status(now, status);
        }
        self.outbox.acknowledge(self.channel.turns_out.acknowledged());
        self.send_reports();
        if let Err(breach) = self.read_turns(now) {
            self.progress.end(Ending::RelayBreach(breach));
        }
        self.ask_if_behind(now);
    }

    fn exchanges_datagrams(&self) -> bool {
        self.lobby.welcome().is_some() && self.ending().is_none() && !self.search.is_pledged()
    }

    /// Updates the clock and the schedule from the newest datagram.
    fn read_status(&mut self, now: Micros, status: RelayStatus) {
        if let Some((up, down)) = status.up.zip(self.channel.reading()) {
            let is_under_way = self.counters.has_counted_a_turn() || self.progress.first_own_turn().is_some();
            self.timing.synchronise(now, up, down, is_under_way);
            self.channel.set_outward_path(up.loss(), self.timing.round_trip(&self.timing_inputs()).unwrap_or(0));
        }
        let Some(schedule) = status.schedule.filter(|_| !self.downloads.is_restoring()) else { return };
        let is_first = self.timing.schedule().is_none();
        self.timing.set_schedule(schedule);
        if let Some((start, archive)) = self.lobby.take_setup().zip(self.archive.as_mut()) {
            archive.start = start;
        }
        self.progress.start();
        if let Some((_, after)) = schedule.pause {
            self.turns.cancel_ticks_after(after);
        }
        if self.progress.begin_following() || is_first {
            self.channel.pacer.set_cadence(self.lobby.rate(), self.config.copies);
        }
        self.prediction.adapt_depth(now, &self.config, self.lobby.rate());
        let awaits_seat = self.progress.first_own_turn().is_none() && self.player().is_some();
        if let Some(first) = schedule.plays_from.filter(|_| awaits_seat) {
            let first = first.clamp(self.turns.next_turn(), self.lobby.turn_limit());
            self.progress.take_seat(first);
            self.outbox.begin_at(first);
            // Input normally leaves on the tick of an earlier turn. The player's first turns have none, so it leaves
            // now.
            self.send_input(now, self.turns.ticked());
        }
        self.timing.adapt_playout(now, &self.timing_inputs());
    }

    fn read_turns(&mut self, now: Micros) -> Result<(), Breach> {
        let (Some(terms), has_referee) = (self.terms(), self.has_referee()) else { return Ok(()) };
        self.turns.receive(now, &mut self.channel.turns_in, terms, has_referee)?;
        // The relay sends no reports, so a single byte of one is a breach.
        self.channel.reports_in.read(0, |_| Ok(()))
    }

    /// How long the relay may be silent before this client gives up.
    fn silence_limit(&self) -> Micros {
        self.lobby.welcome().map_or(WELCOME_TIMEOUT, |welcome| micros(welcome.drop_after) + EXTRA_SILENCE)
    }

    fn tick_slack(&self) -> Micros {
        TICK_SLACK + micros(self.config.frame)
    }

    /// The next datagram for the relay, if one is due.
    pub fn poll_transmit(&mut self, now: Duration) -> Option<Vec<u8>> {
        let now = self.clock.set(now);
        if now - self.channel.last_heard >= self.silence_limit() {
            let silent = Ending::RelaySilent((self.silence_limit() / SECOND) as u32);
            self.progress.end(if self.search.is_closed() { Ending::Disconnected } else { silent });
        }
        self.tick_until(now - self.tick_slack());
        if !self.exchanges_datagrams() || now < self.channel.next_send() {
            return None;
        }
        let inputs = self.timing_inputs();
        let status = ClientStatus {
            down: self.timing.claimed_down_path(&inputs),
            is_busy: self.runnable_since().is_some_and(|since| now - since > span_of(1, inputs.rate)),
            prediction: self.timing.prediction_status(&inputs),
        };
        self.channel.transmit(now, &status)
    }

    /// When to call again if nothing comes first. `None` once there is an ending.
    pub fn next_wake(&self) -> Option<Duration> {
        self.next_turn_wake().into_iter().chain(self.next_transmit()).min()
    }

    /// When [`poll_turn`](Self::poll_turn) or [`poll_prediction`](Self::poll_prediction) next has work.
    pub(crate) fn next_turn_wake(&self) -> Option<Duration> {
        let allowed_at = self.timing.next_turn_allowed_at();
        let wakes = [
            self.runnable_since().map(|_| if self.predicted_turns() > 0 { 0 } else { allowed_at }),
            self.predictable_since().map(|_| allowed_at),
            self.next_tick().map(|(_, due)| due),
        ];
        wakes.into_iter().flatten().min().map(|moment| self.clock.at(moment))
    }

    /// When [`poll_transmit`](Self::poll_transmit) next has work, for a transport that runs apart from the game.
    pub fn next_transmit(&self) -> Option<Duration> {
        let wakes = [
            self.next_tick().map(|(_, due)| due + self.tick_slack()),
            self.exchanges_datagrams().then(|| self.channel.next_send()),
            Some(self.channel.last_heard + self.silence_limit()),
        ];
        wakes.into_iter().flatten().min().filter(|_| self.ending().is_none()).map(|moment| self.clock.at(moment))
    }
}
