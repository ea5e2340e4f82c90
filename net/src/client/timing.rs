//! When turns fall due, and how long commands are held back.

use phalanx_engine::{Game, TurnNumber};
use tracing::debug;

use super::{Client, Delay, Phase, clock::RelayClock};
use crate::{
    Late, MAX_DELAY_TURNS, MAX_LEAD_TURNS, Path,
    protocol::{Leeway, RelayStatus},
    time::{GRACE, LONGEST, MILLISECOND, Micros, SECOND, micros, span_of, turns_covering},
};

/// A relay's timer closes a turn up to this late.
const CLOSING_SLACK: Micros = 2 * MILLISECOND;
/// Under `defer`, booked commands leave this much sooner than they need to.
const BOOKING_LEAD: Micros = 2 * SECOND;

impl<G: Game> Client<G> {
    pub(super) fn follow(&mut self, now: Micros, status: RelayStatus) {
        if let Some((up, down)) = status.up.zip(self.channel.reading()) {
            self.up = Some(up);
            match &mut self.relay_clock {
                Some(clock) if self.tally.span.is_some() || self.first_own_turn.is_some() => clock.steer(now, up, down),
                _ => self.relay_clock = Some(RelayClock::new(now, up, down)),
            }
            self.channel.outward = (up.loss(), self.round_trip().unwrap_or(0));
        }
        let Some(schedule) = status.schedule.filter(|_| self.restoring.is_none()) else { return };
        (self.schedule, self.setup, self.has_started) = (Some(schedule), None, true);
        if let Some((_, after)) = schedule.pause {
            self.due.truncate((after.saturating_add(1).saturating_sub(self.next_turn)) as usize);
        }
        if matches!(self.phase, Phase::Lobby | Phase::Loading) {
            self.phase = Phase::CatchingUp;
            self.channel.pacer.set_beat(self.rate(), self.config.copies);
        }
        self.adapt_depth(now);
        if let Some(first) = schedule.plays_from.filter(|_| self.first_own_turn.is_none() && self.player().is_some()) {
            let first = first.clamp(self.next_turn, self.turn_limit());
            self.first_own_turn = Some(first);
            self.outbox.begin_at(first);
            // The first turns have no earlier turn in which to close them.
            self.send_input(now, self.ticked());
        }
        self.adapt_playout(now);
    }

    /// How many turns have fallen due.
    pub(super) fn ticked(&self) -> TurnNumber {
        self.next_turn + self.due.len() as TurnNumber
    }

    /// The next turn to fall due, and when. Turns go on falling due through a short stall, so that this player's
    /// commands still leave on time and the stall does not echo round the match.
    pub(super) fn next_tick(&self) -> Option<(TurnNumber, Micros)> {
        let (turn, schedule) = (self.ticked(), self.schedule?);
        let epoch = schedule.epoch.clamp(-LONGEST, LONGEST) - self.relay_clock.as_ref()?.offset;
        let may_tick = self.is_running()
            && turn < self.turn_limit()
            && schedule.pause.is_none_or(|(_, after)| turn <= after)
            && self.due.len() as TurnNumber <= self.window() + turns_covering(GRACE, self.rate());
        may_tick.then(|| (turn, epoch + self.playout() + span_of(turn, self.rate())))
    }

    pub(super) fn tick_until(&mut self, moment: Micros) {
        let now = self.clock.now;
        while let Some((turn, due)) = self.next_tick().filter(|(_, due)| *due <= moment) {
            self.due.push_back(due);
            self.last_tick_at = now;
            self.send_input(now, turn + 1);
            self.channel.pacer.set_beat(self.rate(), self.config.copies);
            self.channel.pacer.announce_news();
        }
    }

    /// Sends what is due once this many turns have begun.
    pub(super) fn send_input(&mut self, now: Micros, begun: TurnNumber) {
        if self.first_own_turn.is_none() {
            return;
        }
        let has_news = match (self.late(), self.config.delay) {
            (Late::Wait, _) => {
                self.adapt_delay(now);
                let before = self.outbox.next_open();
                self.outbox.close_until((begun + self.delay_turns()).min(self.turn_limit()), &mut self.channel);
                self.outbox.next_open() > before
            }
            (Late::Defer, delay) => {
                let present = begun.saturating_sub(1);
                let earliest = match delay {
                    _ if self.window() > 0 => (present + self.delay_turns()).max(self.shown()),
                    Delay::Turns(turns) => present + turns,
                    Delay::Auto if self.has_referee() => present,
                    // It means the same to a mere relay, and is shorter.
                    Delay::Auto => 0,
                };
                let lead = self.delay_turns().max(self.there_and_back()) + turns_covering(BOOKING_LEAD, self.rate());
                let end = (begun + lead).min(self.next_turn + MAX_LEAD_TURNS);
                self.outbox.send_loose(earliest, end, &mut self.channel)
            }
        };
        if has_news {
            self.channel.pacer.announce_news();
        }
    }

    fn adapt_delay(&mut self, now: Micros) {
        let Some((up, (schedule, terms))) = self.input_path().zip(self.schedule.zip(self.terms())) else { return };
        let before = self.delay.turns();
        self.delay.adapt(
            now,
            schedule.farthest.map_or(0, |farthest| up.then(farthest).delay_turns(terms.rate, terms.players)),
        );
        if self.delay.turns() != before {
            debug!(turn = self.next_turn, delay = self.delay.turns(), ?up, "delay changed");
        }
    }

    fn adapt_playout(&mut self, now: Micros) {
        let (Some(down), rate) = (self.down_path(self.feedback.extra_latency()), self.rate()) else { return };
        // Under `wait` a turn closes when its last part arrives, which the players time for each other alone.
        let slack = if self.late() == Late::Wait { GRACE + self.match_lateness() } else { CLOSING_SLACK };
        self.playout.adapt(now, down.lead_time(rate, 2).max(0) + slack);
        if let Some(up) = self.input_path().filter(|_| self.late() == Late::Defer && self.config.predict > 0) {
            self.lead.adapt(now, up.lead_time(rate, 2).max(0) + CLOSING_SLACK);
        }
    }

    /// How long after the relay's schedule this client shows a turn. With prediction it can be negative.
    fn playout(&self) -> Micros {
        let (has_say, buffer) = (self.first_own_turn.is_some() && !self.outbox.has_resigned(), self.playout.span());
        match self.late() {
            Late::Wait if has_say => (self.match_lateness() - span_of(self.depth(), self.rate())).max(0),
            // As far ahead as it takes for a command to reach the turn that shows it, if the window allows.
            Late::Defer if self.window() > 0 => {
                let ahead = self.lead.span() - span_of(self.fixed_delay(), self.rate());
                (-ahead).clamp(buffer - span_of(self.depth(), self.rate()), buffer)
            }
            _ => buffer,
        }
    }

    fn fixed_delay(&self) -> u32 {
        if let Delay::Turns(turns) = self.config.delay { turns } else { 0 }
    }

    pub(super) fn leeway(&self) -> Option<Leeway> {
        let lateness = self.delay.turns().saturating_sub(self.fixed_delay()).min(self.depth()) as u8;
        (self.late() == Late::Wait && self.window() > 0).then_some(Leeway { lateness, window: self.window() as u8 })
    }

    fn match_lateness(&self) -> Micros {
        self.schedule.map_or(0, |schedule| Micros::from(schedule.lateness_ms) * MILLISECOND)
    }

    /// Under `defer`, the turns from the one that is shown to the one that a command can still reach.
    pub(super) fn there_and_back(&self) -> u32 {
        let up = if self.window() > 0 { self.lead.span() } else { self.up_path().map_or(0, Path::skewed_latency) };
        turns_covering(self.playout() + up, self.rate()).min(MAX_DELAY_TURNS)
    }

    pub(super) fn delay_turns(&self) -> u32 {
        match (self.late(), self.config.delay) {
            (Late::Wait, Delay::Auto) => self.delay.turns().saturating_sub(self.depth()),
            (Late::Defer, Delay::Auto) => self.there_and_back(),
            (Late::Defer, Delay::Turns(turns)) if self.window() == 0 => self.there_and_back().max(turns),
            (_, Delay::Turns(turns)) => turns,
        }
    }

    /// The way to the relay, from the moment at which a turn is due.
    fn input_path(&self) -> Option<Path> {
        let skew = micros(self.config.frame) - self.relay_clock.as_ref()?.offset;
        Some(self.up?.path(skew).with_copies(self.config.copies))
    }

    /// Both paths are timed on the clock that runs the turns, so they say how early or late input really arrives.
    pub(super) fn up_path(&self) -> Option<Path> {
        Some(self.up?.path(-self.relay_clock.as_ref()?.offset).with_copies(self.config.copies))
    }

    pub(super) fn down_path(&self, extra: Micros) -> Option<Path> {
        Some(self.channel.reading()?.path(self.relay_clock.as_ref()?.offset + extra).with_copies(self.config.copies))
    }

    pub(super) fn round_trip(&self) -> Option<Micros> {
        Some(self.up_path()?.skewed_latency() + self.down_path(0)?.skewed_latency())
    }
}
