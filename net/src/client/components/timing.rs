//! Works out when a client shows each turn and how long it delays its input, from the measured link and the relay's
//! schedule.

use phalanx_engine::{Rate, TurnNumber};
use tracing::debug;

use super::relay_clock::RelayClock;
use crate::{
    Late, MAX_CATCH_UP_SPEED, MAX_DELAY_TURNS, Path,
    channel::Reading,
    client::config::{ClientConfig, Delay},
    delay::{DelayBuffer, PlayoutBuffer, StallFeedback},
    protocol::{PredictionStatus, Schedule},
    time::{GRACE, LONGEST, MILLISECOND, Micros, micros, span_of, turns_covering},
};

/// A relay's timer closes a turn up to this late.
const CLOSING_SLACK: Micros = 2 * MILLISECOND;

/// What [`Timing`] needs to know of the rest of the client.
pub struct TimingInputs {
    pub config: ClientConfig,
    pub late: Late,
    pub rate: Rate,
    /// Whether the client has its seat and has not resigned.
    pub sends_input: bool,
    /// The most turns that the client predicts.
    pub window: u32,
    /// The turns of the window that the machine can afford to run again. The input delay need not cover those.
    pub depth: u32,
    /// How the relay's datagrams arrive, once that is measured.
    pub down: Option<Reading>,
}

impl TimingInputs {
    fn fixed_delay(&self) -> u32 {
        if let Delay::Turns(turns) = self.config.delay { turns } else { 0 }
    }
}

#[derive(Default)]
pub struct Timing {
    /// How this client's datagrams arrive, as the relay reports it.
    up: Option<Reading>,
    relay_clock: Option<RelayClock>,
    schedule: Option<Schedule>,
    /// Under `wait`, the input delay that the path needs without prediction.
    delay: DelayBuffer,
    /// How long after the relay closes a turn that turn has surely arrived.
    playout: PlayoutBuffer,
    /// Under `defer`, how long before its turn closes a command must leave.
    lead: PlayoutBuffer,
    feedback: StallFeedback,
    next_turn_allowed_at: Micros,
}

impl Timing {
    /// Takes new readings of both directions. The estimate of the relay's clock jumps to them before the match is under
    /// way, and afterwards moves gradually.
    pub fn synchronise(&mut self, now: Micros, up: Reading, down: Reading, is_under_way: bool) {
        self.up = Some(up);
        match &mut self.relay_clock {
            Some(clock) if is_under_way => clock.steer(now, up, down),
            _ => self.relay_clock = Some(RelayClock::new(now, up, down)),
        }
    }

    /// Forgets the relay's clock and schedule. The delays stay, as the best guess for the next relay's link.
    pub fn forget_relay(&mut self) {
        (self.up, self.relay_clock, self.schedule) = (None, None, None);
    }

    pub fn set_schedule(&mut self, schedule: Schedule) {
        self.schedule = Some(schedule);
    }

    pub fn schedule(&self) -> Option<&Schedule> {
        self.schedule.as_ref()
    }

    /// When this turn is due on the client's clock.
    pub fn due_at(&self, turn: TurnNumber, inputs: &TimingInputs) -> Option<Micros> {
        let epoch = self.schedule()?.epoch.clamp(-LONGEST, LONGEST) - self.clock_offset()?;
        Some(epoch + self.playout(inputs) + span_of(turn, inputs.rate))
    }

    /// Notes that a turn begins now. A frame's worth of turns may run at once, and beyond that the speed is limited.
    pub fn limit_catch_up(&mut self, now: Micros, rate: Rate) {
        let gap = span_of(1, rate) / Micros::from(MAX_CATCH_UP_SPEED);
        self.next_turn_allowed_at = self.next_turn_allowed_at.max(now - GRACE / 2) + gap;
    }

    /// The earliest moment at which the speed limit lets another turn be shown.
    pub fn next_turn_allowed_at(&self) -> Micros {
        self.next_turn_allowed_at
    }

    /// Notes whether a turn stalled. Frequent stalls make the client claim a slower link than it measures.
    pub fn note_turn(&mut self, stalled: bool) {
        self.feedback.turn_began(stalled);
    }

    /// Under `wait`, fits the input delay to the path to the farthest other player.
    pub fn adapt_delay(&mut self, now: Micros, players: u8, inputs: &TimingInputs) {
        let Some((up, schedule)) = self.input_path(inputs).zip(self.schedule) else { return };
        let before = self.delay.turns();
        self.delay
            .adapt(now, schedule.farthest.map_or(0, |farthest| up.then(farthest).delay_turns(inputs.rate, players)));
        if self.delay.turns() != before {
            debug!(delay = self.delay.turns(), ?up, "delay changed");
        }
    }

    /// Fits the playout buffer, and the lead of predicted commands, to the link.
    pub fn adapt_playout(&mut self, now: Micros, inputs: &TimingInputs) {
        let (Some(down), rate) = (self.claimed_down_path(inputs), inputs.rate) else { return };
        // Under `wait` a turn closes when its last part arrives. Players time their parts for each other, and not for
        // a spectator, who therefore needs more slack.
        let slack = if inputs.late == Late::Wait { GRACE + self.match_lateness() } else { CLOSING_SLACK };
        self.playout.adapt(now, down.lead_time(rate, 2).max(0) + slack);
        if let Some(up) = self.input_path(inputs).filter(|_| inputs.late == Late::Defer && inputs.config.predict > 0) {
            self.lead.adapt(now, up.lead_time(rate, 2).max(0) + CLOSING_SLACK);
        }
    }

    /// How long after the relay's schedule this client shows a turn. With prediction it can be negative.
    fn playout(&self, inputs: &TimingInputs) -> Micros {
        let (buffer, depth) = (self.playout.span(), span_of(inputs.depth, inputs.rate));
        match inputs.late {
            Late::Wait if inputs.sends_input => (self.match_lateness() - depth).max(0),
            // The client runs far enough ahead for a command to reach the turn that shows it, if the window allows.
            Late::Defer if inputs.window > 0 => {
                let ahead = self.lead.span() - span_of(inputs.fixed_delay(), inputs.rate);
                (-ahead).clamp(buffer - depth, buffer)
            }
            _ => buffer,
        }
    }

    /// What a client that predicts under `wait` tells the relay about that.
    pub fn prediction_status(&self, inputs: &TimingInputs) -> Option<PredictionStatus> {
        let lateness = self.delay.turns().saturating_sub(inputs.fixed_delay()).min(inputs.depth) as u8;
        (inputs.late == Late::Wait && inputs.window > 0)
            .then_some(PredictionStatus { lateness, window: inputs.window as u8 })
    }

    fn match_lateness(&self) -> Micros {
        self.schedule.map_or(0, |schedule| Micros::from(schedule.lateness_ms) * MILLISECOND)
    }

    /// Under `defer`, the turns from the one that is shown to the one that a command can still reach.
    pub fn round_trip_turns(&self, inputs: &TimingInputs) -> u32 {
        let up =
            if inputs.window > 0 { self.lead.span() } else { self.up_path(inputs).map_or(0, Path::skewed_latency) };
        turns_covering(self.playout(inputs) + up, inputs.rate).min(MAX_DELAY_TURNS)
    }

    /// The input delay now.
    pub fn delay_turns(&self, inputs: &TimingInputs) -> u32 {
        match (inputs.late, inputs.config.delay) {
            (Late::Wait, Delay::Auto) => self.delay.turns().saturating_sub(inputs.depth),
            (Late::Defer, Delay::Auto) => self.round_trip_turns(inputs),
            (Late::Defer, Delay::Turns(turns)) if inputs.window == 0 => self.round_trip_turns(inputs).max(turns),
            (_, Delay::Turns(turns)) => turns,
        }
    }

    fn clock_offset(&self) -> Option<Micros> {
        self.relay_clock.as_ref().map(RelayClock::offset)
    }

    /// The path to the relay, timed from the moment at which a turn is due. It includes the wait for the game's frame.
    fn input_path(&self, inputs: &TimingInputs) -> Option<Path> {
        let skew = micros(inputs.config.frame) - self.clock_offset()?;
        Some(self.up?.path(skew).with_copies(inputs.config.copies))
    }

    /// The path to the relay. It is timed on the clock that runs the turns, so it says how late input really arrives.
    pub fn up_path(&self, inputs: &TimingInputs) -> Option<Path> {
        Some(self.up?.path(-self.clock_offset()?).with_copies(inputs.config.copies))
    }

    /// The path from the relay, timed on the same clock, with `extra` latency added.
    pub fn down_path(&self, extra: Micros, inputs: &TimingInputs) -> Option<Path> {
        Some(inputs.down?.path(self.clock_offset()? + extra).with_copies(inputs.config.copies))
    }

    /// The path from the relay that the client plans with and reports: the measured one, made slower by recent stalls.
    pub fn claimed_down_path(&self, inputs: &TimingInputs) -> Option<Path> {
        self.down_path(self.feedback.extra_latency(), inputs)
    }

    pub fn round_trip(&self, inputs: &TimingInputs) -> Option<Micros> {
        Some(self.up_path(inputs)?.skewed_latency() + self.down_path(0, inputs)?.skewed_latency())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fixtures::terms, time::SECOND};

    #[test]
    fn the_round_trip_and_the_delay_do_not_depend_on_the_offset_between_the_clocks() {
        for offset in [0, 7 * SECOND] {
            let (up, down) = (Reading::steady(40 * MILLISECOND + offset), Reading::steady(40 * MILLISECOND - offset));
            let (config, rate) = (ClientConfig::default(), terms(2).rate);
            let inputs = TimingInputs {
                config,
                late: Late::Defer,
                rate,
                sends_input: true,
                window: 0,
                depth: 0,
                down: Some(down),
            };
            let mut timing = Timing::default();
            timing.synchronise(0, up, down, false);
            timing.adapt_playout(0, &inputs);
            assert_eq!((timing.round_trip(&inputs), timing.delay_turns(&inputs)), (Some(80 * MILLISECOND), 5));
        }
    }
}
