//! Drops members, and gives a returning player their seat back. The relay alone decides both, so peers cannot disagree.

use std::time::Duration;

use phalanx_engine::{Notice, PlayerId};
use tracing::info;

use super::{
    ConnectionId, Relay, RelayEvent,
    components::{handover::Handover, member::Stage, timetable::Timetable},
};
use crate::{
    DropReason, Ending, JoinRefusal, Late, MAX_LOADING_TIME,
    protocol::Message,
    time::{GRACE, Micros, SECOND, micros, span_of, turns_covering},
};

/// How long spectators and returning players have to run the last turns, beyond the spectators' delay.
const TIME_TO_FINISH: Micros = 60 * SECOND;

impl Relay {
    /// Says that a connection is closed. Its player is dropped at once, and may return.
    pub fn disconnect(&mut self, now: Duration, connection: ConnectionId) {
        self.clock.set(now);
        self.drop_member(connection, DropReason::Left);
        self.members.remove(connection);
    }

    /// Says that a connection is closed, and that its client may have gone to a successor. In a match that cannot be
    /// [handed over](Self::allow_handover), it is the same as [`disconnect`](Self::disconnect).
    pub fn lose_connection(&mut self, now: Duration, connection: ConnectionId) {
        let may_move = self.handover.is_some() && self.scheduler.timetable().is_some();
        match self.members.get_mut(connection).filter(|member| may_move && member.playing_seat().is_some()) {
            Some(member) => member.has_moved = true,
            None => self.disconnect(now, connection),
        }
    }

    /// Drops whoever has run out of time.
    pub(super) fn expire(&mut self) {
        let (now, drop_after) = (self.clock.now, micros(self.config.drop_after));
        self.members.forget_unadmitted(now - drop_after);
        self.review_doubt();
        let finish_by = self.ending.as_ref().map(|(_, at)| at + micros(self.config.spectator_delay) + TIME_TO_FINISH);
        let expired = self.members.present().filter_map(|(id, member)| {
            let is_too_slow = match member.stage() {
                Stage::Loading | Stage::Restoring => now - member.stage_began() > MAX_LOADING_TIME,
                Stage::Following => member.feed.next_turn() < self.log.first(),
                _ => false,
            };
            let reason = match () {
                () if now - member.channel.last_answered >= drop_after || member.has_moved => DropReason::Outage,
                () if is_too_slow || member.has_too_much_unread() || finish_by.is_some_and(|at| now > at) => {
                    DropReason::TooSlow
                }
                () => return None,
            };
            Some((id, reason))
        });
        for (id, reason) in expired.collect::<Vec<_>>() {
            self.drop_member(id, reason);
        }
    }

    /// Drops a member that keeps the match waiting. If its link is dead, that is given as the reason.
    pub(super) fn drop_late_member(&mut self, id: ConnectionId) {
        let silence = self.members.get(id).map_or(0, |member| self.clock.now - member.channel.last_answered);
        if silence > SECOND {
            self.drop_member(id, DropReason::Outage);
        } else if silence == 0 || self.handover.is_none() {
            // One who could go to a successor is dropped only as it answers, since it must hear of that.
            self.drop_member(id, DropReason::TooSlow);
        }
    }

    pub(super) fn drop_member(&mut self, id: ConnectionId, reason: DropReason) {
        if reason != DropReason::Outage || self.may_go_on_without(id) {
            self.dismiss(id, Ending::Dropped(reason), reason);
        }
    }

    pub(super) fn refuse(&mut self, id: ConnectionId, refusal: JoinRefusal) {
        self.dismiss(id, Ending::Refused(refusal), DropReason::Left);
    }

    /// Sends a member away with `ending`, and tells the others `reason`.
    pub(super) fn dismiss(&mut self, id: ConnectionId, ending: Ending, reason: DropReason) {
        let Some(member) = self.members.get_mut(id).filter(|member| member.stage() != Stage::Leaving) else { return };
        let (seat, was_present) = (member.seat(), member.is_present());
        info!(connection = id.0, seat = seat.map(|seat| seat.0), %ending, "dismissed");
        member.dismiss(&Message::End(ending), self.clock.now);
        if was_present && self.ending.is_none() {
            self.events.push(RelayEvent::Dropped(seat, reason));
        }
        let Some(player) = seat else { return };
        match self.scheduler.timetable() {
            None => self.free_seat(player),
            Some(_) => self.vacate(player, reason),
        }
    }

    /// Before the start, a player who leaves sends everyone back to the lobby.
    fn free_seat(&mut self, player: PlayerId) {
        self.seats.free(player);
        self.lobby.reopen();
        for member in self.members.present_mut() {
            member.enter(Stage::Lobby, self.clock.now);
        }
        self.show_lobby();
    }

    /// Sends everyone the present state of the lobby.
    pub(super) fn show_lobby(&mut self) {
        self.lobby.note_shown(self.clock.now);
        for member in self.members.present_mut() {
            member.outgoing.refresh_lobby();
        }
    }

    /// After the start, a seat is kept for its player to return to.
    fn vacate(&mut self, player: PlayerId, reason: DropReason) {
        self.seats[player].vacate(player, reason, &mut self.log);
        self.revise_roster();
        if self.ending.is_none() {
            for member in self.members.present_mut() {
                member.tell(&Message::Dropped(player, reason));
            }
        }
    }

    /// With no player left, the match stands still for a while, and for longer while one is catching up.
    pub(super) fn await_returning_players(&mut self) {
        let since = self.scheduler.desert(self.clock.now);
        let open_seats = || self.seats.taken().map(|(_, seat)| seat).filter(|seat| seat.resigned_on().is_none());
        let time_limit = if open_seats().any(|seat| seat.holder().is_some()) {
            MAX_LOADING_TIME + span_of(self.log.closed(), self.terms().rate)
        } else if open_seats().any(|seat| seat.may_return()) {
            micros(self.config.drop_after)
        } else {
            0
        };
        if self.clock.now - since >= time_limit {
            self.end(Ending::Abandoned);
        }
    }

    /// Gives their seats back to those who have nearly caught up.
    pub(super) fn seat_returning_players(&mut self, timetable: Timetable) {
        let (terms, closed) = (self.terms(), self.log.closed());
        for member in self.members.in_stage_mut(Stage::Following) {
            let Some(player) = member.seat().filter(|_| member.plays_from().is_none() && member.link.is_measured())
            else {
                continue;
            };
            let (seat, lead_time) = (&mut self.seats[player], member.link.lead_time());
            let turn = match self.config.late {
                Late::Defer => closed,
                // The player must hear of the turn, and their first part must reach the others, without holding them
                // up.
                Late::Wait => timetable.due_by(self.clock.now) + turns_covering(3 * lead_time + 4 * GRACE, terms.rate),
            };
            let turn = turn.max(self.log.sealed()).max(seat.next_turn());
            let lag = span_of(closed.saturating_sub(member.reports.next_turn()), terms.rate);
            // A player who returns too near the end to play is still needed if nobody else can finish the match.
            let has_use = turn < terms.turn_limit || self.scheduler.is_deserted();
            if lag <= SECOND + 2 * lead_time && has_use && seat.resigned_on().is_none() {
                self.scheduler.end_desertion();
                info!(player = player.0, turn, "returns");
                seat.reactivate(turn);
                member.play_from(turn);
                self.log.add_notice(turn, player, Notice::Returned);
                self.handover.iter_mut().for_each(Handover::revise);
            }
        }
    }
}
