//! Takes the player's commands and their resignation, and checks that a turn is still open for them.

use std::time::Duration;

use phalanx_engine::{Game, TurnNumber, state};
use tracing::error;

use super::{Client, SubmitError, components::outbox::Entry};
use crate::{Late, time::Micros};

impl<G: Game> Client<G> {
    /// The turn that is about to begin, if one is. A command submitted now leaves with it, without waiting a turn.
    pub fn turn_beginning(&self, now: Duration) -> Option<TurnNumber> {
        self.next_tick().filter(|(_, due)| *due <= self.clock.read(now)).map(|(turn, _)| turn)
    }

    /// Queues a command for the first turn that is still open.
    pub fn submit(&mut self, now: Duration, command: &G::Command) -> Result<(), SubmitError> {
        let (beginning, now) = (self.turn_beginning(now), self.clock.set(now));
        let ticked = self.turns.ticked();
        let has_begun =
            self.progress.first_own_turn().is_some() && (ticked > self.lobby.first_turn() || beginning.is_some());
        let issued =
            has_begun.then(|| beginning.map_or_else(|| (ticked - 1, self.turns.last_tick_at()), |turn| (turn, now)));
        self.accept(None, command, issued)?;
        if self.lobby.late() == Late::Defer {
            // A turn that has begun may have been shown, so a predicted command belongs to the next.
            self.send_input(now, ticked + u32::from(beginning.is_some() || self.window() > 0));
        }
        Ok(())
    }

    /// Books a command for exactly this turn. Any turn [`MAX_LEAD_TURNS`](crate::MAX_LEAD_TURNS) or more past the next
    /// is still open. Under [`Late::Defer`] it leaves two seconds early, and runs later only if that is not enough.
    pub fn submit_for(&mut self, turn: TurnNumber, command: &G::Command) -> Result<(), SubmitError> {
        self.accept(Some(turn), command, None)
    }

    /// Gives up, after the commands submitted so far, or else on exactly this turn. The client then only watches.
    pub fn resign(&mut self, turn: Option<TurnNumber>) -> Result<(), SubmitError> {
        self.check_open(turn)?;
        self.outbox.resign(turn)
    }

    fn check_open(&self, turn: Option<TurnNumber>) -> Result<(), SubmitError> {
        let soonest = match self.lobby.late() {
            Late::Wait => self.outbox.next_open(),
            Late::Defer => {
                // The margin leaves room for a few lost datagrams, so that a command that is accepted also runs.
                let inputs = self.timing_inputs();
                let delay = self.timing.delay_turns(&inputs);
                self.turns.ticked() + delay + delay.max(self.timing.round_trip_turns(&inputs)) + 2
            }
        };
        match self.player() {
            None => Err(SubmitError::NoSeat),
            Some(_) if self.is_running() && turn.unwrap_or(soonest) < self.lobby.turn_limit() => Ok(()),
            Some(_) => Err(SubmitError::MatchClosed),
        }
    }

    fn accept(
        &mut self,
        turn: Option<TurnNumber>,
        command: &G::Command,
        issued: Option<(TurnNumber, Micros)>,
    ) -> Result<(), SubmitError> {
        self.check_open(turn)?;
        // A game may well ignore the other errors of `submit`, so this one is logged too.
        let bytes = state::encode_command(command).inspect_err(|error| error!(%error, "command refused"));
        let bytes = bytes.map_err(|error| SubmitError::Encoding(error.to_string()))?;
        self.outbox.add(self.clock.now, turn, Entry { bytes, issued, is_shown: false })?;
        self.counters.count_command_sent();
        Ok(())
    }
}
