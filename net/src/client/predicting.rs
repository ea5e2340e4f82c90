//! Shows turns before they arrive, with a guess at each player's commands.
//!
//! Input takes R turns to arrive, margin included. That is one way under `wait`, and a round trip under `defer`. With
//! an input delay of d turns, a client predicts up to H = max(0, R - d) turns, and a wrong guess costs H + 1 steps.
//!
//! # The delay
//!
//! An automatic delay plans no more prediction than fits in `ClientConfig::rerun_budget`, going by the median time of
//! the last 31 turns. With a fixed delay, the prediction window can be too short for the link. Turns then stall under
//! `wait`. Under `defer`, the player's own commands show earlier than they will run, and are corrected. A machine that
//! is too slow for its window falls behind until it predicts no more than it can afford, so rollbacks never grow longer
//! and longer.
//!
//! # Under `wait`
//!
//! A turn arrives with every other player's part at once, so all of them are guessed until the slowest is in.
//!
//! A player who predicts less than the others runs behind them by the difference. Each player has the delay of plain
//! lockstep, less their own window. When a player with a long window joins, the others stand still once for that
//! difference.
//!
//! # Under `defer`
//!
//! A client runs far enough ahead of the relay for a command to reach the turn that shows it. A closed turn
//! acknowledges the commands that it holds. The client goes back to that state and applies the commands that are still
//! unacknowledged, of which it keeps up to 4 MiB. One that has missed its turn goes into the next.
//!
//! # Falling behind
//!
//! A client that is more than 2 s behind the turns that it has asks for a snapshot, and skips them. It gets the
//! referee's, or else another player's if at least two other players compare the skipped turns. So in a duel without a
//! referee, it catches up by running them.

use std::time::Duration;

use phalanx_engine::{Game, PlayerId, Turn, TurnNumber, rewind::Time, wire};

use super::Client;
use crate::time::{Micros, micros, span_of};

impl<G: Game> Client<G> {
    /// Says how long this machine takes to run a turn. [`Delay::Auto`](crate::Delay::Auto) then plans on no more
    /// prediction than can run again within the [`rerun_budget`](crate::ClientConfig::rerun_budget).
    pub fn set_turn_cost(&mut self, cost: Duration) {
        self.prediction.set_turn_cost(micros(cost));
    }

    /// The share of the newest shown turn's time that has passed, from 0 to 1, for drawing between turns.
    pub fn turn_progress(&self, now: Duration) -> f32 {
        let elapsed = self.clock.read(now) - self.prediction.shown_due();
        (elapsed as f32 / span_of(1, self.lobby.rate()) as f32).clamp(0.0, 1.0)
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

    /// How many turns have been shown, whether confirmed or predicted.
    pub(super) fn shown(&self) -> TurnNumber {
        self.prediction.shown(self.turns.next_turn())
    }

    /// When the next turn to show was due, if it has not come and the window has room for it.
    pub(super) fn predictable_since(&self) -> Option<Micros> {
        let has_room = self.is_running() && self.turns.waiting() == 0 && self.predicted_turns() < self.window();
        self.turns.due_at(self.predicted_turns()).filter(|_| has_room)
    }

    /// Whether one more turn is to be shown on a guess. A game that lets its client predict must ask whenever
    /// [`poll_turn`](Self::poll_turn) has nothing.
    pub fn poll_prediction(&mut self, now: Duration) -> bool {
        let now = self.clock.set(now);
        self.tick_until(now);
        let Some(due) = self.predictable_since().filter(|_| now >= self.timing.next_turn_allowed_at()) else {
            return false;
        };
        let turn = self.shown();
        self.begin_turn(now, turn, due);
        for entry in self.outbox.entries_of(turn) {
            if !std::mem::replace(&mut entry.is_shown, true) {
                let waited = |(issued_in, at): (TurnNumber, Micros)| if issued_in == turn { 0 } else { now - at };
                self.counters.count_command_shown(entry.issued.map(waited));
            }
        }
        true
    }

    /// The present guess at each predicted turn. It changes only when a turn runs or is predicted.
    ///
    /// Own commands are those that no turn has held yet. The others' come from [`Game::predict`].
    pub fn guesses(&self) -> Vec<Turn<G::Command>> {
        let Some(own) = self.player().filter(|_| self.predicted_turns() > 0) else { return Vec::new() };
        let (others, next_turn) = (self.prediction.guess_commands::<G>(own), self.turns.next_turn());
        let (before, after) = others.split_at(others.partition_point(|(player, _)| *player < own));
        let mut turns: Vec<_> = (next_turn..self.shown()).map(Turn::empty).collect();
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
            if let Some(turn) = turns.get_mut(number.saturating_sub(next_turn) as usize) {
                turn.push_encoded(own, &entry.bytes).ok();
            }
        }
        add_to_all(&mut turns, after);
        turns
    }
}
