//! Converts between turns and moments on the relay's clock, allowing for pauses and for the time spent waiting.

use phalanx_engine::{PlayerId, Terms, TurnNumber, rewind::Time};

use crate::time::{LONGEST, Micros, SECOND, span_of, turns_begun};

#[derive(Clone, Copy)]
pub struct Pause {
    pub by: PlayerId,
    /// The last turn before the pause.
    pub after: TurnNumber,
    pub ends_at: Micros,
}

#[derive(Clone, Copy)]
pub struct Timetable {
    terms: Terms,
    start: Micros,
    /// When turn 0 was due, plus all the time that the match has waited.
    epoch: Micros,
    pause: Option<Pause>,
}

impl Timetable {
    pub fn new(terms: Terms, first_turn: TurnNumber, start: Micros) -> Self {
        Self { terms, start, epoch: start - span_of(first_turn, terms.rate), pause: None }
    }

    /// When the first turn was due, before any waiting moved the schedule.
    pub fn start(&self) -> Micros {
        self.start
    }

    pub fn pause(&self) -> Option<Pause> {
        self.pause
    }

    /// Begins or ends a pause, and returns the one that was in force.
    pub fn replace_pause(&mut self, pause: Option<Pause>) -> Option<Pause> {
        std::mem::replace(&mut self.pause, pause)
    }

    pub fn due(&self, turn: TurnNumber) -> Micros {
        self.epoch + span_of(turn, self.terms.rate)
    }

    /// This moment, in turns and parts of a turn.
    pub fn time_at(&self, moment: Micros) -> Time {
        let elapsed = (moment - self.epoch).clamp(0, LONGEST >> 4);
        Time::from_parts(elapsed * Micros::from(self.terms.rate.per_second() * Time::PARTS) / SECOND)
    }

    /// The first turn that cannot fall due, because of the turn limit or a pause.
    pub fn end(&self) -> TurnNumber {
        self.pause.map_or(self.terms.turn_limit, |pause| pause.after + 1)
    }

    /// How many turns are due by then.
    pub fn due_by(&self, moment: Micros) -> TurnNumber {
        turns_begun(moment - self.epoch, self.terms.rate).min(self.end())
    }

    /// Moves the schedule so that the turn is due no sooner than `moment`. Returns by how much.
    pub fn hold(&mut self, turn: TurnNumber, moment: Micros) -> Micros {
        let wait = (moment - self.due(turn)).max(0);
        self.epoch += wait;
        wait
    }
}
