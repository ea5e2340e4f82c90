//! A match's schedule, and the state that decides when it must wait.

use phalanx_engine::TurnNumber;

use super::timetable::{Pause, Timetable};
use crate::{delay::PlayoutBuffer, time::Micros};

#[derive(Default)]
pub struct Scheduler {
    timetable: Option<Timetable>,
    lateness: PlayoutBuffer,
    /// The last turn over which every player was late, and since when the fastest has been running it.
    slow_turn: Option<(TurnNumber, Micros)>,
    /// Since when no player has been in the match.
    deserted_at: Option<Micros>,
    /// The moment up to which waiting has been accounted for.
    accounted_to: Micros,
    /// The moment whose datagrams the caller is in the middle of taking.
    sending_at: Option<Micros>,
}

impl Scheduler {
    pub fn start(&mut self, timetable: Timetable) {
        self.timetable = Some(timetable);
    }

    /// The timetable as it stands, once the match has started.
    pub fn timetable(&self) -> Option<Timetable> {
        self.timetable
    }

    /// Moves the schedule so that the turn is due no sooner than `moment`. Returns by how much.
    pub fn hold(&mut self, turn: TurnNumber, moment: Micros) -> Micros {
        self.timetable.as_mut().map_or(0, |timetable| timetable.hold(turn, moment))
    }

    pub fn pause(&mut self, pause: Pause) {
        if let Some(timetable) = &mut self.timetable {
            timetable.replace_pause(Some(pause));
        }
    }

    /// Ends a pause, so that the next turn is due no sooner than `resumes_at`. Returns whether there was one.
    pub fn end_pause(&mut self, resumes_at: Micros) -> bool {
        let Some(pause) = self.timetable.as_mut().and_then(|it| it.replace_pause(None)) else { return false };
        self.hold(pause.after + 1, resumes_at);
        true
    }

    /// How late the players who predict let their parts be. It falls slowly, because the others run behind the schedule
    /// by as much, and must catch up.
    pub fn lateness(&self) -> Micros {
        self.lateness.span()
    }

    pub fn adapt_lateness(&mut self, now: Micros, claimed: Micros) {
        self.lateness.adapt(now, claimed);
    }

    /// Notes that every player is late over this turn. Returns since when that has been so.
    pub fn note_slow_turn(&mut self, turn: TurnNumber, now: Micros) -> Micros {
        let since = self.slow_turn.filter(|(slow, _)| *slow == turn).map_or(now, |(_, since)| since);
        self.slow_turn = Some((turn, since));
        since
    }

    pub fn slow_turn(&self) -> Option<TurnNumber> {
        self.slow_turn.map(|(turn, _)| turn)
    }

    /// Notes that no player is in the match. Returns since when that has been so.
    pub fn desert(&mut self, now: Micros) -> Micros {
        *self.deserted_at.get_or_insert(now)
    }

    pub fn end_desertion(&mut self) {
        self.deserted_at = None;
    }

    pub fn is_deserted(&self) -> bool {
        self.deserted_at.is_some()
    }

    /// The time since the last call.
    pub fn take_elapsed(&mut self, now: Micros) -> Micros {
        now - std::mem::replace(&mut self.accounted_to, now)
    }

    pub fn note_sending_at(&mut self, now: Micros) {
        self.sending_at = Some(now);
    }

    /// Whether a datagram has been sent at this very moment, and since the last call.
    pub fn take_is_sending_at(&mut self, now: Micros) -> bool {
        self.sending_at.take() == Some(now)
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::PlayerId;

    use super::*;
    use crate::{fixtures::terms, time::SECOND};

    #[test]
    fn no_turn_falls_due_in_a_pause_and_none_is_made_up_for_afterwards() {
        let mut scheduler = Scheduler::default();
        scheduler.start(Timetable::new(terms(2), 0, 0));
        scheduler.pause(Pause { by: PlayerId(0), after: 59, ends_at: 60 * SECOND });
        assert_eq!(scheduler.timetable().unwrap().due_by(5 * SECOND), 60);
        assert!(scheduler.end_pause(5 * SECOND) && !scheduler.end_pause(6 * SECOND));
        assert_eq!(scheduler.timetable().unwrap().due(60), 5 * SECOND);
    }
}
