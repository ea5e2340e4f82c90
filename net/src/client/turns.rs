//! Hands confirmed turns to the game, and takes their hashes for the relay to compare.

use std::time::Duration;

use phalanx_engine::{
    Game, Notice, Outcome, Turn, TurnNumber,
    state::StateHash,
    wire::{self, Bytes},
};

use super::{Client, RefusedCommand, components::outbox::Entry};
use crate::{
    Ending,
    protocol::{Record, RefusedCommands},
    time::{GRACE, MILLISECOND, Micros, span_of},
};

/// A turn whose input arrives this much after its tick counts as a stall.
const STALL_TOLERANCE: Micros = 2 * MILLISECOND;

impl<G: Game> Client<G> {
    /// When the next turn could first have run, if it is due and complete.
    pub(super) fn runnable_since(&self) -> Option<Micros> {
        self.turns.runnable_since().filter(|_| self.is_running())
    }

    /// The next turn, once it is due and complete. It is never a guess.
    pub fn poll_turn(&mut self, now: Duration) -> Option<Turn<G::Command>> {
        let now = self.clock.set(now);
        self.tick_until(now);
        let is_new = self.predicted_turns() == 0;
        self.runnable_since().filter(|_| !is_new || now >= self.timing.next_turn_allowed_at())?;
        let (due, turn) = (self.turns.due_at(0)?, self.take_turn()?);
        if is_new {
            self.begin_turn(now, turn.number, due);
        }
        self.forget_checked();
        Some(turn)
    }

    /// Takes the next turn from the queue, whether or not it is due, and merges this player's own commands into it.
    pub(super) fn take_turn(&mut self) -> Option<Turn<G::Command>> {
        let (number, now, (arrived_at, bytes)) = (self.turns.next_turn(), self.clock.now, self.turns.take_record()?);
        let (mut record, refusals) = postcard::take_from_bytes::<Record<'_>>(&bytes).ok()?;
        self.prediction.learn(&record, arrived_at, self.config.predict > 0);
        let own = self.player().filter(|_| self.progress.first_own_turn().is_some_and(|first| first <= number));
        let part = own.and_then(|_| self.outbox.take_closed());
        let echoes = record.commands.iter().filter(|(sender, _)| Some(*sender) == own);
        let echoed: Vec<Entry> = echoes.filter_map(|(_, bytes)| self.outbox.take_echoed(bytes.0)).collect();
        for entry in part.iter().flat_map(|part| part.entries()).chain(&echoed) {
            self.counters.count_command_run();
            if !entry.is_shown {
                self.counters.count_command_shown(entry.issued.map(|(_, issued_at)| now - issued_at));
            }
        }
        for (Bytes(command), reason) in wire::decode::<RefusedCommands<'_>>(refusals).unwrap_or_default() {
            if let Some(entry) = self.outbox.take_echoed(command) {
                self.counters.count_command_refused();
                self.inbox.add_refusal(number, entry.bytes, reason);
            }
        }
        if let Some((player, part)) = own.zip(part.as_ref()) {
            // Own commands are decoded from their bytes like the others', so that every peer runs the same values.
            record.commands.extend(part.entries().iter().map(|entry| (player, Bytes(&entry.bytes))));
            record.notices.extend(part.resigns().then_some((player, Notice::Resigned)));
        }
        if own.is_some_and(|player| record.notices.contains(&(player, Notice::Resigned))) {
            self.progress.resign();
        }
        let checked = self.agreed_turns();
        self.archive.iter_mut().for_each(|archive| archive.add(&record, checked));
        let turn = record.into_turn(number);
        self.turns.advance(bytes);
        Some(turn)
    }

    /// Frees the records of turns that have run, except those that a referee may yet make this client run again.
    pub(super) fn forget_checked(&mut self) {
        self.turns.forget_before(if self.has_referee() { self.agreed_turns() } else { TurnNumber::MAX });
    }

    /// Does the bookkeeping for a turn that is shown for the first time, whether it is confirmed or predicted.
    pub(super) fn begin_turn(&mut self, now: Micros, turn: TurnNumber, due: Micros) {
        let rate = self.lobby.rate();
        self.prediction.show(turn, due);
        self.timing.limit_catch_up(now, rate);
        if now - due <= GRACE {
            self.progress.catch_up();
        }
        if self.progress.has_caught_up(self.lobby.first_turn()) && !self.outbox.has_resigned() {
            let opened_at = self.prediction.opened_at(turn, self.turns.next_turn() + self.window());
            let stalled = opened_at.is_some_and(|opened_at| opened_at - due >= STALL_TOLERANCE);
            self.timing.note_turn(stalled);
            let delay = self.timing.delay_turns(&self.timing_inputs());
            self.counters.count_turn(due, now, stalled, span_of(delay, rate));
        }
    }

    /// The oldest own command that the referee has refused, in the turns run so far. The newest 4 MiB of them are kept.
    pub fn poll_refusal(&mut self) -> Option<RefusedCommand<G::Command>> {
        std::iter::from_fn(|| self.inbox.take_refusal()).find_map(|RefusedCommand { turn, command, reason }| {
            Some(RefusedCommand { turn, command: wire::decode(&command).ok()?, reason })
        })
    }

    /// Gives the hash of the oldest turn that has none yet, for the relay to compare.
    pub fn report_hash(&mut self, hash: StateHash) {
        if let Some(turn) = self.reports.add_hash(hash, self.turns.next_turn()) {
            self.archive.iter_mut().for_each(|archive| archive.set_hash(turn, hash));
            self.send_reports();
        }
    }

    /// Says that the game is over after the turns reported. The match ends once every player has said so.
    pub fn finish(&mut self, outcome: Option<Outcome>) {
        if self.reports.add_game_over(outcome) {
            self.send_reports();
        }
    }

    pub(super) fn send_reports(&mut self) {
        // The relay takes no report before it has heard that this client is loaded, and a datagram could overtake that
        // message. A schedule proves that the message has arrived.
        if self.timing.schedule().is_none() {
            return;
        }
        let confirmed = self.confirmed_turns();
        while let Some(report) = self.reports.take_sendable(confirmed) {
            self.channel.reports_out.write(&report);
        }
    }

    /// How many turns are known to have the hash that the players agree on, or the referee's. A desync can only be at a
    /// later one.
    pub fn agreed_turns(&self) -> TurnNumber {
        self.timing.schedule().map_or(0, |schedule| schedule.checked).max(self.checked)
    }

    /// How many of the turns that have run are final, because the relay has this player's part. Record only those.
    pub fn confirmed_turns(&self) -> TurnNumber {
        let (has_all, next_turn) = (matches!(self.ending(), Some(Ending::Completed(..))), self.turns.next_turn());
        self.outbox.first_unconfirmed().filter(|_| !has_all).map_or(next_turn, |turn| turn.min(next_turn))
    }

    /// How many turns are shown beyond those from [`poll_turn`](Self::poll_turn).
    pub fn predicted_turns(&self) -> u32 {
        self.prediction.shown(self.turns.next_turn()) - self.turns.next_turn()
    }
}
