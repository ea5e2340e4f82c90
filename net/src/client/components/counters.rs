//! The running counts of turns, stalls and commands behind a client's statistics.

use phalanx_engine::Rate;

use crate::{
    client::stats::ClientStats,
    time::{Micros, duration, span_of},
};

#[derive(Default)]
pub struct Counters {
    turns: u32,
    turns_skipped: u32,
    stalls: u32,
    /// The sum of the input delays of all turns.
    turn_delay: Micros,
    /// The input delay of the last turn.
    planned_delay: Micros,
    commands_sent: u64,
    commands_run: u64,
    commands_refused: u64,
    commands_shown: u64,
    /// The sum of the times that commands waited to be shown.
    command_delay: Micros,
    /// When the first turn was due, and when the last turn began.
    span: Option<(Micros, Micros)>,
}

impl Counters {
    pub fn count_turn(&mut self, due: Micros, now: Micros, stalled: bool, delay: Micros) {
        self.turns += 1;
        self.stalls += u32::from(stalled);
        (self.turn_delay, self.planned_delay) = (self.turn_delay + delay, delay);
        self.span = Some((self.span.map_or(due, |span| span.0), now));
    }

    pub fn has_counted_a_turn(&self) -> bool {
        self.span.is_some()
    }

    pub fn count_skipped(&mut self, turns: u32) {
        self.turns_skipped += turns;
    }

    pub fn count_command_sent(&mut self) {
        self.commands_sent += 1;
    }

    pub fn count_command_run(&mut self) {
        self.commands_run += 1;
    }

    pub fn count_command_refused(&mut self) {
        self.commands_refused += 1;
    }

    /// A command that was booked has no wait of its own, and counts with the input delay.
    pub fn count_command_shown(&mut self, waited: Option<Micros>) {
        self.commands_shown += 1;
        self.command_delay += waited.unwrap_or(self.planned_delay);
    }

    /// The statistics that follow from the counts. Those about the link and the present delay are left empty.
    pub fn stats(&self, rate: Rate) -> ClientStats {
        let Self {
            turns, turns_skipped, stalls, turn_delay, commands_sent, commands_run, commands_refused, span, ..
        } = *self;
        let speed =
            |(first, last)| span_of(turns + turns_skipped, rate) as f64 / (last - first + span_of(1, rate)) as f64;
        let mean_delay = self.command_delay.checked_div(self.commands_shown as Micros);
        ClientStats {
            turns,
            turns_skipped,
            stalls,
            speed: span.map_or(1.0, speed),
            commands_sent,
            commands_run,
            commands_refused,
            mean_delay: duration(mean_delay.unwrap_or(turn_delay / Micros::from(turns.max(1)))),
            delay_turns: 0,
            affordable_turns: 0,
            round_trip: None,
            up: None,
            down: None,
            relay_changes: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_delay_is_that_of_the_turns_until_a_command_is_shown() {
        let mut counters = Counters::default();
        counters.count_turn(0, 0, false, 100);
        counters.count_turn(10, 10, true, 300);
        assert_eq!(counters.stats(Rate::default()).mean_delay, duration(200));
        counters.count_command_shown(Some(500));
        counters.count_command_shown(None);
        assert_eq!(counters.stats(Rate::default()).mean_delay, duration(400));
    }
}
