//! Closing turns, sending them out, and waiting for those who are late.

use phalanx_engine::{MAX_PLAYERS, Notice, PlayerId, TurnNumber, wire::Bytes};

use super::{
    Relay,
    input::size_of,
    log::OpenTurn,
    member::{Member, Stage},
    seats::Seat,
    timetable::Timetable,
};
use crate::{
    Late, MAX_PREDICT_TURNS, MAX_REASON_BYTES, MAX_TURN_BYTES, MAX_TURN_COMMANDS, RELEASE_WINDOW_TURNS,
    protocol::{Leeway, Overdue, Refusals, Schedule},
    time::{GRACE, MILLISECOND, Micros, SECOND, micros, span_of},
};

/// Turns go out at most this much sooner than the slowest link needs, so that a pause takes hold promptly.
const HEAD_START: Micros = 250 * MILLISECOND;
/// A client gets no more turns while it has not acknowledged this much. The log keeps them for it.
const MAX_UNACKNOWLEDGED_BYTES: usize = 64 << 10;

pub(super) struct DueCommand {
    pub player: PlayerId,
    pub bytes: Box<[u8]>,
    pub turns_late: u32,
    /// Why a referee keeps it out of the turn.
    pub refusal: Option<&'static str>,
}

impl Relay {
    /// The turn for which the match needs this player's part next, if it needs one.
    pub(super) fn awaited(&self, player: PlayerId) -> Option<TurnNumber> {
        let seat = self.seats[player.index()].as_ref()?;
        (self.config.late == Late::Wait && seat.is_active).then_some(seat.next_turn)
    }

    /// The first turn that lacks the part of anyone but `besides`.
    fn first_incomplete(&self, besides: Option<PlayerId>) -> TurnNumber {
        let others = self.terms.seats().filter(|player| Some(*player) != besides);
        others.filter_map(|player| self.awaited(player)).min().unwrap_or(TurnNumber::MAX)
    }

    pub(super) fn slowest_lead_time(&self) -> Micros {
        self.members.values().filter(|member| member.plays_from.is_some()).map(Member::lead_time).max().unwrap_or(0)
    }

    fn leeways(&self) -> impl Iterator<Item = Leeway> {
        let has_say = |member: &&Member| member.plays_from.and(member.seat).and_then(|it| self.awaited(it)).is_some();
        self.members.values().filter(has_say).map(|member| member.leeway)
    }

    fn adapt_lateness(&mut self) {
        let turns = self.leeways().map(|leeway| leeway.lateness).max().unwrap_or(0);
        // Like a claimed latency, it is believed only as far as two links can be without being dropped.
        let claimed = span_of(turns.into(), self.terms.rate).min(micros(self.config.drop_after) / 2);
        self.lateness.adapt(self.clock.now, claimed);
    }

    /// Nobody has to wait yet for a part that was due after this.
    fn late_before(&self) -> Micros {
        let least_window = self.leeways().map(|leeway| leeway.window).min().unwrap_or(0);
        self.clock.now
            - span_of(u32::from(least_window).min(MAX_PREDICT_TURNS), self.terms.rate).max(self.lateness.span())
    }

    /// The turn that the match is waiting for, if it is past due.
    fn overdue_turn(&self, timetable: Timetable) -> Option<TurnNumber> {
        // Once the game is over, players rightly stop sending parts.
        let is_over = self.members.values().any(|member| member.plays_from.is_some() && member.is_finished);
        Some(self.first_incomplete(None)).filter(|turn| *turn < timetable.due_by(self.late_before()) && !is_over)
    }

    /// Holds the schedule while a turn is overdue, so that nobody races to make up for a long wait.
    pub(super) fn keep_schedule(&mut self, elapsed: Micros) {
        let now = self.clock.now;
        self.adapt_lateness();
        if self.timetable.and_then(|timetable| timetable.pause).is_some_and(|pause| now >= pause.ends_at) {
            self.end_pause();
        }
        if let Some(timetable) = self.timetable.as_mut().filter(|_| self.deserted_at.is_some()) {
            timetable.hold(self.log.closed(), now);
        }
        // A slow referee slows the match.
        if self.is_refereed()
            && let Some(timetable) = self.timetable.as_mut().filter(|it| self.log.closed() < it.end())
        {
            timetable.hold(self.log.closed(), now - GRACE);
        }
        let (overdue, held_to) = (self.timetable.and_then(|it| self.overdue_turn(it)), self.late_before() - GRACE);
        let waited = overdue.zip(self.timetable.as_mut()).map_or(0, |(turn, timetable)| timetable.hold(turn, held_to));
        self.book_holdups(elapsed, waited, overdue);
    }

    /// How many turns may be closed or sent by now.
    pub(super) fn horizon(&self, timetable: Timetable) -> TurnNumber {
        let ahead = if self.config.late == Late::Wait { self.slowest_lead_time() + HEAD_START } else { 0 };
        timetable.due_by(self.clock.now + ahead).max(self.sealed)
    }

    /// Under `defer`, when the next turn is to close.
    pub(super) fn next_closing(&self) -> Option<Micros> {
        let is_closing = self.config.late == Late::Defer && self.ending.is_none() && self.deserted_at.is_none();
        let timetable = self.timetable.filter(|timetable| is_closing && self.log.closed() < timetable.end())?;
        Some(timetable.due(self.log.closed()))
    }

    pub(super) fn close_turns(&mut self, timetable: Timetable) {
        for _ in self.log.closed()..self.horizon(timetable).min(self.first_incomplete(None)) {
            let due = self.take_due_commands();
            self.close_turn(due);
        }
    }

    /// Under `defer`, the commands for the next turn to close.
    pub(super) fn take_due_commands(&mut self) -> Vec<DueCommand> {
        let (number, mut due) = (self.log.closed(), Vec::new());
        for (player, seat) in self.terms.seats().zip(self.seats.iter_mut().flatten()) {
            seat.take_due(player, number, &mut due, self.log.open_turn(number));
        }
        due
    }

    pub(super) fn close_turn(&mut self, commands: Vec<DueCommand>) {
        let number = self.log.closed();
        for DueCommand { player, bytes, refusal, .. } in commands {
            let Some(reason) = refusal else {
                self.log.open_turn(number).commands.push((player, bytes));
                continue;
            };
            let sender = self.seat_mut(player).holder.and_then(|id| self.members.get_mut(&id));
            if let Some(sender) = sender.filter(|member| member.plays_from.is_some()) {
                sender.refusals.push_back((number, bytes, &reason[..reason.floor_char_boundary(MAX_REASON_BYTES)]));
            }
        }
        self.log.close_next();
        self.sealed = self.sealed.max(self.log.closed());
    }

    pub(super) fn release_turns(&mut self, timetable: Timetable) {
        let (horizon, closed, late) = (self.horizon(timetable), self.log.closed(), self.config.late);
        // Under `wait` a player needs no echo, so they get a turn once every *other* part is in.
        let mut ready_for = [0; MAX_PLAYERS as usize];
        for player in self.terms.seats() {
            ready_for[player.index()] = horizon.min(self.first_incomplete(Some(player)));
        }
        let for_spectators = match micros(self.config.spectator_delay) {
            0 => closed,
            delay => closed.min(timetable.due_by(self.clock.now - delay)),
        };
        for member in self.members.values_mut().filter(|member| member.stage == Stage::Following) {
            let ready = match (member.seat, member.plays_from) {
                (None, _) => for_spectators,
                (Some(player), Some(_)) if late == Late::Wait && self.ending.is_none() => ready_for[player.index()],
                (Some(_), _) => closed,
            };
            let ready = ready.min(member.reported() + RELEASE_WINDOW_TURNS);
            while (self.log.first()..ready).contains(&member.released)
                && member.channel.turns_out.backlog() < MAX_UNACKNOWLEDGED_BYTES
            {
                let mut record = self.log.record(member.released);
                if late == Late::Wait && member.plays_from.is_some_and(|first| first <= member.released) {
                    record.commands.retain(|(sender, _)| Some(*sender) != member.seat);
                    record
                        .notices
                        .retain(|(sender, notice)| (Some(*sender), *notice) != (member.seat, Notice::Resigned));
                }
                member.channel.turns_out.write(&record);
                if self.post.is_some() {
                    let count = member.refusals.partition_point(|(turn, ..)| *turn <= member.released);
                    let refused = member.refusals.range(..count).map(|(_, command, reason)| (Bytes(command), *reason));
                    member.channel.turns_out.write(&refused.collect::<Refusals<'_>>());
                    member.refusals.drain(..count);
                }
                member.channel.pacer.announce_news();
                member.released += 1;
            }
            self.sealed = self.sealed.max(member.released);
        }
    }

    pub(super) fn schedule_for(&self, member: &Member) -> Option<Schedule> {
        let timetable = self.timetable.filter(|_| member.stage == Stage::Following)?;
        let others = self.members.values().filter(|other| other.seat != member.seat);
        let players = others.filter(|other| other.seat.is_some_and(|player| self.awaited(player).is_some()));
        let farthest = players.filter_map(|other| other.down).max_by_key(|(_, lead_time)| *lead_time);
        let delay = if member.seat.is_none() { micros(self.config.spectator_delay) } else { 0 };
        Some(Schedule {
            epoch: timetable.epoch + delay,
            checked: member.checked,
            farthest: farthest.map(|(path, _)| path),
            lateness_ms: (self.lateness.span() / MILLISECOND) as u32,
            plays_from: member.plays_from,
            pause: timetable.pause.map(|pause| (pause.by, pause.after)),
            overdue: self.overdue_turn(timetable).map(|turn| self.blame(turn)),
        })
    }

    fn blame(&self, turn: TurnNumber) -> Overdue {
        let is_late = |member: &&Member| member.seat.is_some_and(|player| self.awaited(player) == Some(turn));
        let is_busy = |member: &&Member| member.is_busy && self.clock.now - member.channel.last_heard < SECOND / 2;
        let late = self.members.values().filter(is_late);
        Overdue {
            seats: late.clone().filter_map(|member| member.seat).collect(),
            busy: late.filter(is_busy).filter_map(|member| member.seat).collect(),
        }
    }
}

impl Seat {
    /// Takes as much deferred input as is due and fits in a turn.
    fn take_due(&mut self, player: PlayerId, number: TurnNumber, due: &mut Vec<DueCommand>, turn: &mut OpenTurn) {
        let (mut room, mut count) = (MAX_TURN_BYTES, 0);
        while let Some(entry) = self.deferred.first_entry().filter(|entry| entry.key().0 <= number) {
            let size = size_of(entry.get().as_deref().unwrap_or_default());
            if size > room || count == MAX_TURN_COMMANDS {
                break;
            }
            (room, count, self.deferred_bytes) = (room - size, count + 1, self.deferred_bytes - size);
            let ((asked, _), Some(bytes)) = entry.remove_entry() else {
                turn.notices.push((player, Notice::Resigned));
                (self.is_active, self.resigned_on, self.deferred_bytes) = (false, Some(number), 0);
                return self.deferred.clear();
            };
            due.push(DueCommand { player, bytes, turns_late: number - asked, refusal: None });
        }
    }
}
