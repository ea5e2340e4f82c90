//! Closes turns, and sends them to the members.
//!
//! Under `wait`, a turn closes once every player's *part* of it has arrived. Under `defer`, it closes when it is due.

use phalanx_engine::{MAX_PLAYERS, Notice, PlayerId, TurnNumber};

use super::{
    Relay,
    components::{member::Stage, seat::DueCommand, timetable::Timetable},
};
use crate::{
    Late, RELEASE_WINDOW_TURNS,
    time::{MILLISECOND, Micros, micros},
};

/// Turns go out at most this much sooner than the slowest link needs, so that a pause takes hold promptly.
const HEAD_START: Micros = 250 * MILLISECOND;
/// A client gets no more turns while it has not acknowledged this much. The log keeps them for it.
const MAX_UNACKNOWLEDGED_BYTES: usize = 64 << 10;

impl Relay {
    /// The turn for which the match needs this player's part next, if it needs one.
    pub(super) fn awaited(&self, player: PlayerId) -> Option<TurnNumber> {
        let seat = self.seats.get(player)?;
        (self.config.late == Late::Wait && seat.is_active()).then_some(seat.next_turn())
    }

    /// The first turn that lacks the part of anyone but `besides`.
    pub(super) fn first_incomplete(&self, besides: Option<PlayerId>) -> TurnNumber {
        let others = self.terms().seats().filter(|player| Some(*player) != besides);
        others.filter_map(|player| self.awaited(player)).min().unwrap_or(TurnNumber::MAX)
    }

    /// How many turns may be closed or sent by now.
    pub(super) fn horizon(&self, timetable: Timetable) -> TurnNumber {
        let ahead = if self.config.late == Late::Wait { self.members.slowest_lead_time() + HEAD_START } else { 0 };
        timetable.due_by(self.clock.now + ahead).max(self.log.sealed())
    }

    /// Under `defer`, when the next turn is to close.
    pub(super) fn next_closing(&self) -> Option<Micros> {
        let is_closing = self.config.late == Late::Defer && self.ending.is_none() && !self.stands_still();
        let timetable =
            self.scheduler.timetable().filter(|timetable| is_closing && self.log.closed() < timetable.end())?;
        Some(timetable.due(self.log.closed()))
    }

    pub(super) fn close_turns(&mut self, timetable: Timetable) {
        for _ in self.log.closed()..self.horizon(timetable).min(self.first_incomplete(None)) {
            let due = self.take_due_commands();
            self.close_turn(due);
        }
    }

    /// Takes the commands for the next turn to close. There are none under `wait`, whose parts go straight into the
    /// log.
    pub(super) fn take_due_commands(&mut self) -> Vec<DueCommand> {
        let mut due = Vec::new();
        for player in self.terms().seats() {
            self.seats[player].take_due(player, &mut self.log, &mut due);
        }
        due
    }

    /// Closes the next turn with these commands. One that the referee has refused goes back to its sender instead.
    pub(super) fn close_turn(&mut self, commands: Vec<DueCommand>) {
        let number = self.log.closed();
        for DueCommand { player, bytes, refusal, .. } in commands {
            let Some(reason) = refusal else {
                self.log.add_command(number, player, bytes);
                continue;
            };
            let sender = self.seats[player].holder().and_then(|id| self.members.get_mut(id));
            if let Some(sender) = sender.filter(|member| member.plays_from().is_some()) {
                sender.feed.add_refusal(number, bytes, reason);
            }
        }
        self.log.close_next();
    }

    /// Writes to each member's turn stream the turns that it may have by now.
    pub(super) fn release_turns(&mut self, timetable: Timetable) {
        let (horizon, closed, late) = (self.horizon(timetable), self.log.closed(), self.config.late);
        // Under `wait` a player needs no echo, so they get a turn once every *other* part is in.
        let mut ready_for = [0; MAX_PLAYERS as usize];
        for player in self.terms().seats() {
            ready_for[player.index()] = horizon.min(self.first_incomplete(Some(player)));
        }
        let for_spectators = match micros(self.config.spectator_delay) {
            0 => closed,
            delay => closed.min(timetable.due_by(self.clock.now - delay)),
        };
        for member in self.members.in_stage_mut(Stage::Following) {
            let ready = match (member.seat(), member.plays_from()) {
                (None, _) => for_spectators,
                (Some(player), Some(_)) if late == Late::Wait && self.ending.is_none() => ready_for[player.index()],
                (Some(_), _) => closed,
            };
            let ready = ready.min(member.reports.next_turn() + RELEASE_WINDOW_TURNS);
            while (self.log.first()..ready).contains(&member.feed.next_turn())
                && member.channel.turns_out.backlog() < MAX_UNACKNOWLEDGED_BYTES
            {
                let (turn, seat) = (member.feed.next_turn(), member.seat());
                let mut record = self.log.record(turn);
                if late == Late::Wait && member.plays_from().is_some_and(|first| first <= turn) {
                    record.commands.retain(|(sender, _)| Some(*sender) != seat);
                    record.notices.retain(|(sender, notice)| (Some(*sender), *notice) != (seat, Notice::Resigned));
                }
                member.feed.send(&record, self.referee.is_some(), &mut member.channel);
            }
            self.log.seal_before(member.feed.next_turn());
        }
    }
}
