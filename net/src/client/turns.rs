//! Turns out, and hashes back.

use std::time::Duration;

use phalanx_engine::{
    Game, MAX_PLAYERS, Notice, Outcome, Turn, TurnNumber,
    state::StateHash,
    wire::{self, Bytes},
};

use super::{Client, Phase, outbox::Entry};
use crate::{
    Breach, Ending, MAX_CATCH_UP_SPEED, MAX_REASON_BYTES, MAX_STATE_BYTES, MAX_TURN_BYTES, MAX_TURN_COMMANDS,
    RELEASE_WINDOW_TURNS,
    channel::next_record,
    protocol::{Record, Refusals, Report},
    time::{GRACE, MILLISECOND, Micros, span_of},
};

const STALL_TOLERANCE: Micros = 2 * MILLISECOND;

/// Every player's commands, room for their framing, and a reason for each own command.
const LONGEST_RECORD: usize = (MAX_PLAYERS as usize + 1) * MAX_TURN_BYTES + MAX_TURN_COMMANDS * MAX_REASON_BYTES;

impl<G: Game> Client<G> {
    pub(super) fn read_turns(&mut self, now: Micros) -> Result<(), Breach> {
        let has_referee = self.has_referee();
        let (Some(terms), Self { channel, released, held_bytes, .. }) = (self.terms(), self) else { return Ok(()) };
        channel.turns_in.read(LONGEST_RECORD, |bytes| {
            let mut rest = *bytes;
            while let Some(record) = next_record::<Record<'_>>(&mut rest)?
                && (!has_referee || next_record::<Refusals<'_>>(&mut rest)?.is_some())
            {
                if !record.names_only(terms) {
                    return Err(Breach::Malformed);
                }
                if released.len() > RELEASE_WINDOW_TURNS as usize || *held_bytes > MAX_STATE_BYTES {
                    return Err(Breach::TooEarly);
                }
                let whole = &std::mem::replace(bytes, rest);
                *held_bytes += whole.len() - rest.len();
                released.push_back((now, whole[..whole.len() - rest.len()].into()));
            }
            Ok(())
        })?;
        channel.notes_in.read(0, |_| Ok(()))
    }

    /// When the next turn could first have run, if it is due and complete.
    pub(super) fn runnable_since(&self) -> Option<Micros> {
        let (due, (complete_at, _)) = self.due.front().zip(self.released.front()).filter(|_| self.is_running())?;
        Some((*due).max(*complete_at))
    }

    /// The next turn, once it is due and complete. It is never a guess.
    pub fn poll_turn(&mut self, now: Duration) -> Option<Turn<G::Command>> {
        let now = self.clock.set(now);
        self.tick_until(now);
        let is_new = self.predicted_turns() == 0;
        self.runnable_since().filter(|_| !is_new || now >= self.rested_at)?;
        let (due, turn) = (*self.due.front()?, self.take_turn()?);
        if is_new {
            self.begin_turn(now, turn.number, due);
        }
        self.forget_checked();
        Some(turn)
    }

    pub(super) fn take_turn(&mut self) -> Option<Turn<G::Command>> {
        let (number, now, (arrived_at, bytes)) = (self.next_turn, self.clock.now, self.released.pop_front()?);
        let (mut record, refusals) = postcard::take_from_bytes::<Record<'_>>(&bytes).ok()?;
        self.due.pop_front();
        self.prediction.learn(&record, arrived_at, self.config.predict > 0);
        let own = self.player().filter(|_| self.first_own_turn.is_some_and(|first| first <= number));
        let part = own.and_then(|_| self.outbox.take_closed());
        let echoes = record.commands.iter().filter(|(sender, _)| Some(*sender) == own);
        let echoed: Vec<Entry> = echoes.filter_map(|(_, bytes)| self.outbox.take_echoed(bytes.0)).collect();
        for entry in part.iter().flat_map(|part| &part.entries).chain(&echoed) {
            self.tally.commands_run += 1;
            if !entry.is_shown {
                self.tally.count_command(entry.issued.map(|(_, issued_at)| now - issued_at));
            }
        }
        for (Bytes(command), reason) in wire::decode::<Refusals<'_>>(refusals).unwrap_or_default() {
            if let Some(entry) = self.outbox.take_echoed(command) {
                self.tally.commands_refused += 1;
                self.refusals.add(number, entry.bytes, reason);
            }
        }
        if let Some((player, part)) = own.zip(part.as_ref()) {
            // Decoded from its bytes like the others' commands, so that each is the same value for everyone.
            record.commands.extend(part.entries.iter().map(|entry| (player, Bytes(&entry.bytes))));
            record.notices.extend(part.resigns.then_some((player, Notice::Resigned)));
        }
        self.has_resigned |= own.is_some_and(|player| record.notices.contains(&(player, Notice::Resigned)));
        self.next_turn += 1;
        let turn = record.into_turn(number);
        self.keep_unchecked(bytes);
        Some(turn)
    }

    /// The turn is shown for the first time, as it is or on a guess.
    pub(super) fn begin_turn(&mut self, now: Micros, turn: TurnNumber, due: Micros) {
        (self.prediction.shown, self.prediction.shown_due) = (turn + 1, due);
        // A frame's worth of turns may run at once. Beyond that, catching up has a speed limit.
        let rest = span_of(1, self.rate()) / Micros::from(MAX_CATCH_UP_SPEED);
        self.rested_at = self.rested_at.max(now - GRACE / 2) + rest;
        if self.phase == Phase::CatchingUp && now - due <= GRACE {
            self.phase = Phase::Watching;
        }
        let has_caught_up = self.phase == Phase::Watching || self.first_own_turn == Some(self.first_turn);
        if has_caught_up && !self.outbox.has_resigned() {
            let stalled = self.opened_at(turn).is_some_and(|opened_at| opened_at - due >= STALL_TOLERANCE);
            self.feedback.turn_began(stalled);
            self.tally.count_turn(due, now, stalled, span_of(self.delay_turns(), self.rate()));
        }
    }

    /// Gives the hash of the oldest turn that has none yet, for the relay to compare.
    pub fn report_hash(&mut self, hash: StateHash) {
        if !self.is_finished && self.reported + (self.reports.len() as TurnNumber) < self.next_turn {
            self.reports.push_back(Report::Hash(hash));
            self.send_reports();
        }
    }

    /// Says that the game is over after the turns reported. The match ends once every player has said so.
    pub fn finish(&mut self, outcome: Option<Outcome>) {
        if !std::mem::replace(&mut self.is_finished, true) {
            self.reports.push_back(Report::Over(outcome));
            self.send_reports();
        }
    }

    pub(super) fn send_reports(&mut self) {
        // The relay takes none before it has heard that this client is loaded, and a datagram could overtake that.
        if self.schedule.is_none() {
            return;
        }
        let confirmed = self.confirmed_turns();
        while let Some(report) =
            self.reports.pop_front_if(|it| matches!(it, Report::Over(_)) || self.reported < confirmed)
        {
            self.reported += u32::from(matches!(report, Report::Hash(_)));
            self.channel.notes_out.write(&report);
        }
    }

    /// How many turns are known to have the hash that the players agree on, or the referee's. A desync can only be at a
    /// later one.
    pub fn agreed_turns(&self) -> TurnNumber {
        self.schedule.map_or(0, |schedule| schedule.checked)
    }

    /// How many of the turns that have run are final, because the relay has this player's part. Record only those.
    pub fn confirmed_turns(&self) -> TurnNumber {
        let has_all = matches!(self.ending, Some(Ending::Completed(..)));
        self.outbox.first_unconfirmed().filter(|_| !has_all).map_or(self.next_turn, |turn| turn.min(self.next_turn))
    }
}
