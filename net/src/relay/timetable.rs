//! When turns are due, on the relay's clock.

use phalanx_engine::{PlayerId, Terms, TurnNumber, rewind::Time};

use crate::time::{LONGEST, Micros, SECOND, span_of, turns_begun};

#[derive(Clone, Copy)]
pub(super) struct Pause {
    pub by: PlayerId,
    pub after: TurnNumber,
    pub ends_at: Micros,
}

#[derive(Clone, Copy)]
pub(super) struct Timetable {
    terms: Terms,
    /// When the first turn was first due.
    pub start: Micros,
    /// When turn 0 was due, plus all the time that the match has waited.
    pub epoch: Micros,
    pub pause: Option<Pause>,
}

impl Timetable {
    pub fn new(terms: Terms, first_turn: TurnNumber, start: Micros) -> Self {
        Self { terms, start, epoch: start - span_of(first_turn, terms.rate), pause: None }
    }

    pub fn due(&self, turn: TurnNumber) -> Micros {
        self.epoch + span_of(turn, self.terms.rate)
    }

    pub fn time_at(&self, moment: Micros) -> Time {
        let elapsed = (moment - self.epoch).clamp(0, LONGEST >> 4);
        Time::from_parts(elapsed * Micros::from(self.terms.rate.per_second() * Time::PARTS) / SECOND)
    }

    /// The first turn that no passing of time will bring.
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
