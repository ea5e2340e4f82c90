//! Which turns are shown before they arrive, and what they are guessed to hold.

use std::{collections::VecDeque, time::Duration};

use phalanx_engine::{Game, PlayerId, Turn, TurnNumber, rewind::Time, wire};

use super::{Client, Delay};
use crate::{
    MAX_PREDICT_TURNS,
    delay::DelayBuffer,
    protocol::Record,
    time::{Micros, micros, span_of},
};

/// What a guess at a seat's command can go by.
#[derive(Clone, Default)]
enum Heard {
    #[default]
    Nothing,
    Command(Box<[u8]>),
    /// The player has gone, or may have before this client joined.
    Absent,
}

#[derive(Default)]
pub(super) struct Prediction {
    /// How many turns have been shown, if that is more than have run. It never falls, so not even a pause goes back.
    pub shown: TurnNumber,
    /// When the last of them was due.
    pub shown_due: Micros,
    heard: Vec<Heard>,
    /// When each of the last turns that ran had come, newest first.
    arrivals: VecDeque<Micros>,
    turn_cost: Micros,
    /// The part of the window that would cost too much to run again.
    unaffordable: DelayBuffer,
    pub most_unaffordable: u32,
}

impl Prediction {
    pub fn join(&mut self, players: u8, is_at_start: bool) {
        self.heard = vec![if is_at_start { Heard::Nothing } else { Heard::Absent }; players.into()];
    }

    /// Takes note of a turn that runs.
    pub fn learn(&mut self, record: &Record<'_>, arrived_at: Micros, wants_commands: bool) {
        self.arrivals.truncate(MAX_PREDICT_TURNS as usize);
        self.arrivals.push_front(arrived_at);
        for commands in record.commands.chunk_by(|a, b| a.0 == b.0).filter(|_| wants_commands) {
            let (player, last) = commands[commands.len() - 1];
            self.heard[player.index()] = Heard::Command(last.0.into());
        }
        for (player, is_present) in record.notices.iter().filter_map(|(player, it)| Some((player, it.presence()?))) {
            self.heard[player.index()] = if is_present { Heard::Nothing } else { Heard::Absent };
        }
    }
}

impl<G: Game> Client<G> {
    /// The most turns that it predicts now. Only one who has a say in the match has a reason to.
    pub(super) fn window(&self) -> u32 {
        if self.first_own_turn.is_some() && !self.outbox.has_resigned() { self.config.predict } else { 0 }
    }

    /// How many turns of prediction it can count on, which is what the delay need not cover.
    pub(super) fn depth(&self) -> u32 {
        self.window().saturating_sub(self.prediction.unaffordable.turns())
    }

    /// Says how long this machine takes to run a turn. [`Delay::Auto`] then plans on no more prediction than can run again
    /// within the [`rerun_budget`](crate::ClientConfig::rerun_budget).
    pub fn set_turn_cost(&mut self, cost: Duration) {
        self.prediction.turn_cost = micros(cost);
    }

    pub(super) fn adapt_depth(&mut self, now: Micros) {
        let budget = self.config.rerun_budget.map_or(span_of(1, self.rate()) / 2, micros);
        // One step of the budget goes to the new turn.
        let affordable = budget.checked_div(self.prediction.turn_cost).map_or(Micros::MAX, |steps| (steps - 1).max(0));
        let excess = (Micros::from(self.config.predict) - affordable).max(0) as u32;
        let excess = if self.config.delay == Delay::Auto { excess } else { 0 };
        self.prediction.unaffordable.adapt(now, excess);
        self.prediction.most_unaffordable = self.prediction.most_unaffordable.max(excess);
    }

    /// How many turns are shown beyond those from [`poll_turn`](Self::poll_turn).
    pub fn predicted_turns(&self) -> u32 {
        self.prediction.shown.saturating_sub(self.next_turn)
    }

    /// The share of the newest shown turn's time that has passed, from 0 to 1, for drawing between turns.
    pub fn turn_progress(&self, now: Duration) -> f32 {
        ((self.clock.read(now) - self.prediction.shown_due) as f32 / span_of(1, self.rate()) as f32).clamp(0.0, 1.0)
    }

    /// The moment that is on the screen of a game that draws between the last two turns by
    /// [`turn_progress`](Self::turn_progress). An aimed shot [claims](phalanx_engine::rewind::Claim) it.
    pub fn shown_time(&self, now: Duration) -> Time {
        let to_go = (1.0 - self.turn_progress(now)) * Time::PARTS as f32;
        Time::from_parts(Time::at(self.shown()).parts() - to_go.round() as i64)
    }

    /// The commands from [`submit`](Self::submit) that no turn has shown yet, oldest first.
    pub fn unshown_commands(&self) -> Vec<G::Command> {
        self.outbox.unshown().filter_map(|bytes| wire::decode(bytes).ok()).collect()
    }

    pub(super) fn shown(&self) -> TurnNumber {
        self.prediction.shown.max(self.next_turn)
    }

    /// When the next turn to show was due, if it has not come and the window has room for it.
    pub(super) fn predictable_since(&self) -> Option<Micros> {
        let has_room = self.is_running() && self.released.is_empty() && self.predicted_turns() < self.window();
        self.due.get(self.predicted_turns() as usize).copied().filter(|_| has_room)
    }

    /// When the window first had room for the turn that is now shown.
    pub(super) fn opened_at(&self, turn: TurnNumber) -> Option<Micros> {
        let turns_back = (self.next_turn + self.window()).checked_sub(turn + 1)?;
        self.prediction.arrivals.get(turns_back as usize).copied()
    }

    /// Whether one more turn is to be shown on a guess. A game that lets its client predict must ask whenever
    /// [`poll_turn`](Self::poll_turn) has nothing.
    pub fn poll_prediction(&mut self, now: Duration) -> bool {
        let now = self.clock.set(now);
        self.tick_until(now);
        let Some(due) = self.predictable_since().filter(|_| now >= self.rested_at) else { return false };
        let turn = self.shown();
        self.begin_turn(now, turn, due);
        for entry in self.outbox.entries_of(turn) {
            if !std::mem::replace(&mut entry.is_shown, true) {
                let waited = |(issued_in, at): (TurnNumber, Micros)| if issued_in == turn { 0 } else { now - at };
                self.tally.count_command(entry.issued.map(waited));
            }
        }
        true
    }

    /// The present guess at each predicted turn. It changes only when a turn runs or is predicted.
    ///
    /// Own commands are those that no turn has held yet. The others' come from [`Game::predict`].
    pub fn guesses(&self) -> Vec<Turn<G::Command>> {
        let Some(own) = self.player().filter(|_| self.predicted_turns() > 0) else { return Vec::new() };
        let guess = |(player, heard): (PlayerId, &Heard)| {
            let command = match heard {
                _ if player == own => None,
                Heard::Nothing => G::predict(None),
                Heard::Command(bytes) => G::predict(wire::decode(bytes).ok().as_ref()),
                Heard::Absent => None,
            };
            // A right guess is not run again, so it must be decoded just as the true command would be.
            Some((player, postcard::to_allocvec(&command?).ok()?))
        };
        let others: Vec<_> = (0..).map(PlayerId).zip(&self.prediction.heard).filter_map(guess).collect();
        let (before, after) = others.split_at(others.partition_point(|(player, _)| *player < own));
        let mut turns: Vec<_> = (self.next_turn..self.shown()).map(Turn::empty).collect();
        let add_to_all = |turns: &mut [Turn<G::Command>], commands: &[(PlayerId, Vec<u8>)]| {
            for turn in turns {
                for (player, bytes) in commands {
                    turn.push_encoded(*player, bytes).ok();
                }
            }
        };
        add_to_all(&mut turns, before);
        for (number, entry) in self.outbox.unrun() {
            // A command that has missed its turn is expected in the very next.
            if let Some(turn) = turns.get_mut(number.saturating_sub(self.next_turn) as usize) {
                turn.push_encoded(own, &entry.bytes).ok();
            }
        }
        add_to_all(&mut turns, after);
        turns
    }
}
