//! Commands in, turns out, and hashes back.

use std::time::Duration;

use phalanx_engine::{
    Game, MAX_PLAYERS, Notice, Outcome, Turn, TurnNumber,
    state::StateHash,
    wire::{self, Bytes},
};

use super::{Client, Phase, SubmitError, outbox::Entry};
use crate::{
    Breach, Ending, Late, MAX_BACKLOG_BYTES, MAX_CATCH_UP_SPEED, MAX_REASON_BYTES, MAX_STATE_BYTES, MAX_TURN_BYTES,
    MAX_TURN_COMMANDS, RELEASE_WINDOW_TURNS,
    channel::next_record,
    protocol::{Record, Refusals, Report},
    time::{GRACE, MILLISECOND, Micros, span_of},
};

const STALL_TOLERANCE: Micros = 2 * MILLISECOND;

/// Every player's commands, room for their framing, and a reason for each own command.
const LONGEST_RECORD: usize = (MAX_PLAYERS as usize + 1) * MAX_TURN_BYTES + MAX_TURN_COMMANDS * MAX_REASON_BYTES;

/// An own command that the referee has refused. It never runs, and no other player hears of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RefusedCommand<C> {
    /// The turn that would have had it.
    pub turn: TurnNumber,
    /// The command.
    pub command: C,
    /// What [`Game::vet`] said.
    pub reason: String,
}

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

    /// The turn that is about to begin, if one is. A command submitted now leaves with it, without waiting a turn.
    pub fn turn_beginning(&self, now: Duration) -> Option<TurnNumber> {
        self.next_tick().filter(|(_, due)| *due <= self.clock.read(now)).map(|(turn, _)| turn)
    }

    /// Queues a command for the first turn that is still open.
    pub fn submit(&mut self, now: Duration, command: &G::Command) -> Result<(), SubmitError> {
        let (beginning, now) = (self.turn_beginning(now), self.clock.set(now));
        let has_begun = self.first_own_turn.is_some() && (self.ticked() > self.first_turn || beginning.is_some());
        let issued =
            has_begun.then(|| beginning.map_or_else(|| (self.ticked() - 1, self.last_tick_at), |turn| (turn, now)));
        self.accept(None, command, issued)?;
        if self.late() == Late::Defer {
            // A turn that has begun may have been shown, so a predicted command belongs to the next.
            self.send_input(now, self.ticked() + u32::from(beginning.is_some() || self.window() > 0));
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
        let soonest = match self.late() {
            Late::Wait => self.outbox.next_open(),
            // Room for a few lost datagrams, so that what is accepted runs.
            Late::Defer => self.ticked() + self.delay_turns() + self.delay_turns().max(self.there_and_back()) + 2,
        };
        match self.player() {
            None => Err(SubmitError::NoSeat),
            Some(_) if self.is_running() && turn.unwrap_or(soonest) < self.turn_limit() => Ok(()),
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
        let bytes = postcard::to_allocvec(command).map_err(SubmitError::Encoding)?;
        self.outbox
            .add(self.clock.now, turn, Entry { bytes, issued, is_shown: false })
            .map(|()| self.tally.commands_sent += 1)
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
            self.note_refusal(number, command, reason);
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

    fn note_refusal(&mut self, turn: TurnNumber, command: &[u8], reason: &str) {
        let Some(entry) = self.outbox.take_echoed(command) else { return };
        self.tally.commands_refused += 1;
        self.refused_bytes += entry.bytes.len() + MAX_REASON_BYTES;
        self.refusals.push_back((turn, entry.bytes, reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].into()));
        while self.refused_bytes > MAX_BACKLOG_BYTES {
            self.take_refusal();
        }
    }

    fn take_refusal(&mut self) -> Option<(TurnNumber, Vec<u8>, String)> {
        self.refusals.pop_front().inspect(|(_, bytes, _)| self.refused_bytes -= bytes.len() + MAX_REASON_BYTES)
    }

    /// The oldest own command that the referee has refused, in the turns run so far. The newest 4 MiB of them are kept.
    pub fn poll_refusal(&mut self) -> Option<RefusedCommand<G::Command>> {
        let mut unread = std::iter::from_fn(|| self.take_refusal());
        unread.find_map(|(turn, bytes, reason)| {
            Some(RefusedCommand { turn, command: wire::decode(&bytes).ok()?, reason })
        })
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
