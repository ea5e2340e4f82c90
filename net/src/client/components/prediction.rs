//! What a client needs in order to predict: how many turns it has shown, each player's last command, and how many turns
//! the machine can afford to run again in a rollback.

use std::collections::VecDeque;

use phalanx_engine::{Game, PlayerId, Rate, TurnNumber, wire};

use crate::{
    MAX_PREDICT_TURNS,
    client::config::{ClientConfig, Delay},
    delay::DelayBuffer,
    protocol::Record,
    time::{Micros, micros, span_of},
};

/// The last that was seen of a player, from which their next command is guessed.
#[derive(Clone, Default)]
enum LastInput {
    #[default]
    Nothing,
    Command(Box<[u8]>),
    /// The player has left, or may have left before this client joined.
    Absent,
}

#[derive(Default)]
pub struct Prediction {
    /// How many turns have been shown, if that is more than have run. It never falls, so not even a pause takes a turn
    /// back.
    shown: TurnNumber,
    shown_due: Micros,
    last_inputs: Vec<LastInput>,
    /// When each of the last turns that ran had arrived, newest first.
    arrivals: VecDeque<Micros>,
    turn_cost: Micros,
    /// The part of the window that would cost too much to run again.
    unaffordable: DelayBuffer,
    most_unaffordable: u32,
}

impl Prediction {
    pub fn join(&mut self, players: u8, is_at_start: bool) {
        self.last_inputs = vec![if is_at_start { LastInput::Nothing } else { LastInput::Absent }; players.into()];
    }

    /// Records when a turn that now runs had arrived, who left or returned on it, and, if `wants_commands`, each
    /// player's last command.
    pub fn learn(&mut self, record: &Record<'_>, arrived_at: Micros, wants_commands: bool) {
        self.arrivals.truncate(MAX_PREDICT_TURNS as usize);
        self.arrivals.push_front(arrived_at);
        for commands in record.commands.chunk_by(|a, b| a.0 == b.0).filter(|_| wants_commands) {
            let (player, last) = commands[commands.len() - 1];
            self.last_inputs[player.index()] = LastInput::Command(last.0.into());
        }
        for (player, is_present) in record.notices.iter().filter_map(|(player, it)| Some((player, it.presence()?))) {
            self.last_inputs[player.index()] = if is_present { LastInput::Nothing } else { LastInput::Absent };
        }
    }

    /// Notes that this turn, which was due at `due`, is now the newest that is shown.
    pub fn show(&mut self, turn: TurnNumber, due: Micros) {
        (self.shown, self.shown_due) = (turn + 1, due);
    }

    /// How many turns a client that runs `next_turn` next has shown.
    pub fn shown(&self, next_turn: TurnNumber) -> TurnNumber {
        self.shown.max(next_turn)
    }

    /// When the newest turn that is shown was due.
    pub fn shown_due(&self) -> Micros {
        self.shown_due
    }

    /// When the arrival of an earlier turn made room for `turn` in the window, which now ends before `window_end`.
    pub fn opened_at(&self, turn: TurnNumber, window_end: TurnNumber) -> Option<Micros> {
        self.arrivals.get(window_end.checked_sub(turn + 1)? as usize).copied()
    }

    pub fn set_turn_cost(&mut self, cost: Micros) {
        self.turn_cost = cost;
    }

    /// Works out how much of the window fits in the budget for a rollback.
    pub fn adapt_depth(&mut self, now: Micros, config: &ClientConfig, rate: Rate) {
        let budget = config.rerun_budget.map_or(span_of(1, rate) / 2, micros);
        // One step of the budget goes to the new turn.
        let affordable = budget.checked_div(self.turn_cost).map_or(Micros::MAX, |steps| (steps - 1).max(0));
        let excess = (Micros::from(config.predict) - affordable).max(0) as u32;
        let excess = if config.delay == Delay::Auto { excess } else { 0 };
        self.unaffordable.adapt(now, excess);
        self.most_unaffordable = self.most_unaffordable.max(excess);
    }

    /// How many turns of this window the machine can afford to run again now.
    pub fn affordable_depth(&self, window: u32) -> u32 {
        window.saturating_sub(self.unaffordable.turns())
    }

    /// The lowest that the [affordable depth](Self::affordable_depth) has been.
    pub fn least_affordable_depth(&self, window: u32) -> u32 {
        window.saturating_sub(self.most_unaffordable)
    }

    /// The encoded command that each player but `own` is expected to give, in the order of their seats.
    pub fn guess_commands<G: Game>(&self, own: PlayerId) -> Vec<(PlayerId, Vec<u8>)> {
        let guess = |(player, last): (PlayerId, &LastInput)| {
            let command = match last {
                _ if player == own => None,
                LastInput::Nothing => G::predict(None),
                LastInput::Command(bytes) => G::predict(wire::decode(bytes).ok().as_ref()),
                LastInput::Absent => None,
            };
            // A right guess is not run again, so it must be decoded just as the true command would be.
            Some((player, postcard::to_allocvec(&command?).ok()?))
        };
        (0..).map(PlayerId).zip(&self.last_inputs).filter_map(guess).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::time::MILLISECOND;

    #[test]
    fn a_slow_machine_affords_the_turns_that_fit_in_its_budget_beside_the_new_one() {
        let config =
            ClientConfig { predict: 8, rerun_budget: Some(Duration::from_millis(8)), ..ClientConfig::default() };
        let mut prediction = Prediction::default();
        prediction.adapt_depth(0, &config, Rate::default());
        assert_eq!(prediction.affordable_depth(8), 8);
        prediction.set_turn_cost(2 * MILLISECOND);
        prediction.adapt_depth(0, &config, Rate::default());
        assert_eq!((prediction.affordable_depth(8), prediction.least_affordable_depth(8)), (3, 3));
    }
}
