//! Players leaving, returning and pausing. The relay alone decides these, so the others cannot disagree.

use std::collections::BTreeMap;

use phalanx_engine::{Notice, PlayerId, TurnNumber};
use tracing::info;

use super::{
    ConnectionId, Relay, RelayEvent,
    holdups::Account,
    member::Stage,
    timetable::{Pause, Timetable},
};
use crate::{
    DropReason, Ending, Late, MAX_BACKLOG_BYTES, MAX_COMMAND_BYTES_PER_SECOND, Profile, Refusal, SeatToken,
    bucket::Bucket,
    protocol::Message,
    time::{GRACE, Micros, SECOND, micros, span_of, turns_covering},
};

const MAX_RETURNS: u32 = 32;
pub(super) const MAX_LOADING_TIME: Micros = 120 * SECOND;
/// How long spectators and returning players have to run the last turns, beyond the spectators' delay.
const MAX_LINGERING: Micros = 60 * SECOND;

pub(super) struct Seat {
    /// A seat that was closed before the match was resumed has none.
    pub token: Option<SeatToken>,
    pub profile: Profile,
    pub holder: Option<ConnectionId>,
    /// Whether it has a say in the turns: from the start or a return, to a drop or a resignation.
    pub is_active: bool,
    /// No input or notice of this seat can go into an earlier turn. Under `wait`, it is the next part's turn.
    pub next_turn: TurnNumber,
    pub resigned_on: Option<TurnNumber>,
    pub returns_left: u32,
    pub pauses_used: u32,
    /// Under `defer`, its input by earliest turn and then by arrival. `None` resigns.
    pub deferred: BTreeMap<(TurnNumber, u64), Option<Box<[u8]>>>,
    pub deferred_bytes: usize,
    pub inputs: u64,
    pub command_allowance: Bucket,
    pub account: Account,
    /// A snapshot has led its player astray, so they return by running every turn.
    pub avoids_snapshots: bool,
}

impl Seat {
    pub fn new(token: SeatToken, profile: Profile, holder: ConnectionId, first_turn: TurnNumber) -> Self {
        Self {
            token: Some(token),
            profile,
            holder: Some(holder),
            is_active: true,
            next_turn: first_turn,
            resigned_on: None,
            returns_left: MAX_RETURNS,
            ..Self::closed()
        }
    }

    /// The seat of a player who was out of a match before it was resumed. Nobody waits for it.
    pub fn closed() -> Self {
        Self {
            token: None,
            profile: Profile { is_ready: true, ..Profile::default() },
            holder: None,
            is_active: false,
            next_turn: 0,
            resigned_on: Some(0),
            returns_left: 0,
            pauses_used: 0,
            deferred: BTreeMap::new(),
            deferred_bytes: 0,
            inputs: 0,
            // A client's own burst, and as much again that it was holding for later turns or through an outage.
            command_allowance: Bucket::new(2 * MAX_BACKLOG_BYTES, MAX_COMMAND_BYTES_PER_SECOND * 5 / 4),
            account: Account::new(),
            avoids_snapshots: false,
        }
    }
}

impl Relay {
    pub(super) fn taken_seats(&self) -> impl Iterator<Item = (PlayerId, &Seat)> + Clone {
        self.terms.seats().zip(&self.seats).filter_map(|(player, seat)| Some((player, seat.as_ref()?)))
    }

    pub(super) fn seat_mut(&mut self, player: PlayerId) -> &mut Seat {
        self.seats[player.index()].as_mut().expect("a member's seat is taken")
    }

    /// Drops whoever has run out of time.
    pub(super) fn expire(&mut self) {
        let (now, drop_after) = (self.clock.now, micros(self.config.drop_after));
        self.members.retain(|_, member| member.is_present() || now - member.stage_began < drop_after);
        let last_call = self.ending.as_ref().map(|(_, at)| at + micros(self.config.spectator_delay) + MAX_LINGERING);
        let present = self.members.iter().filter(|(_, member)| member.is_present());
        let expired = present.filter_map(|(id, member)| {
            let is_too_slow = match member.stage {
                Stage::Loading | Stage::Restoring => now - member.stage_began > MAX_LOADING_TIME,
                Stage::Following => member.released < self.log.first(),
                _ => false,
            };
            let reason = match () {
                () if now - member.channel.last_answered >= drop_after => DropReason::Outage,
                () if is_too_slow || member.is_clogged() || last_call.is_some_and(|at| now > at) => DropReason::TooSlow,
                () => return None,
            };
            Some((*id, reason))
        });
        expired.collect::<Vec<_>>().into_iter().for_each(|(id, reason)| self.drop_member(id, reason));
    }

    /// Drops one who keeps the match waiting. If its link is dead, that is the reason.
    pub(super) fn drop_laggard(&mut self, id: ConnectionId) {
        let is_silent =
            self.members.get(&id).is_some_and(|member| self.clock.now - member.channel.last_answered > SECOND);
        self.drop_member(id, if is_silent { DropReason::Outage } else { DropReason::TooSlow });
    }

    pub(super) fn drop_member(&mut self, id: ConnectionId, reason: DropReason) {
        self.dismiss(id, Ending::Dropped(reason), reason);
    }

    pub(super) fn refuse(&mut self, id: ConnectionId, refusal: Refusal) {
        self.dismiss(id, Ending::Refused(refusal), DropReason::Left);
    }

    /// Sends a member away with `ending`, and tells the others `reason`.
    pub(super) fn dismiss(&mut self, id: ConnectionId, ending: Ending, reason: DropReason) {
        let Some(member) = self.members.get_mut(&id).filter(|member| member.stage != Stage::Leaving) else { return };
        let (seat, was_present) = (member.seat, member.is_present());
        info!(connection = id.0, seat = seat.map(|seat| seat.0), %ending, "dismissed");
        member.dismiss(&Message::End(ending), self.clock.now);
        if was_present && self.ending.is_none() {
            self.announce(RelayEvent::Dropped(seat, reason));
        }
        let Some(player) = seat else { return };
        match self.timetable {
            None => self.free_seat(player),
            Some(_) => self.vacate(player, reason),
        }
    }

    fn vacate(&mut self, player: PlayerId, reason: DropReason) {
        let closed = self.log.closed();
        let Some(seat) = &mut self.seats[player.index()] else { return };
        seat.holder = None;
        seat.avoids_snapshots |= matches!(reason, DropReason::DivergedAfterSnapshot(_) | DropReason::KeptDiverging(_));
        // The others are spared as much of a flood as has not gone out yet.
        if matches!(reason, DropReason::Breach(_)) {
            (seat.returns_left, seat.deferred, seat.deferred_bytes) = (0, BTreeMap::new(), 0);
            (self.sealed..seat.next_turn)
                .for_each(|turn| self.log.open_turn(turn).commands.retain(|it| it.0 != player));
        }
        if std::mem::take(&mut seat.is_active) {
            // Under `wait` this is the first turn that lacks the player's part, so no other client has it yet.
            let turn = seat.next_turn.max(closed);
            seat.next_turn = turn + 1;
            self.log.open_turn(turn).notices.push((player, Notice::Dropped));
        }
        if self.ending.is_none() {
            let others = self.members.values_mut().filter(|member| member.is_present());
            others.for_each(|member| member.tell(&Message::Dropped(player, reason)));
        }
    }

    /// With no player left, the match stands still for a while, and for longer while one is catching up.
    pub(super) fn await_returners(&mut self) {
        let since = *self.deserted_at.get_or_insert(self.clock.now);
        let open_seats = || self.taken_seats().map(|(_, seat)| seat).filter(|seat| seat.resigned_on.is_none());
        let patience = if open_seats().any(|seat| seat.holder.is_some()) {
            MAX_LOADING_TIME + span_of(self.log.closed(), self.terms.rate)
        } else if open_seats().any(|seat| seat.returns_left > 0) {
            micros(self.config.drop_after)
        } else {
            0
        };
        if self.clock.now - since >= patience {
            self.end(Ending::Abandoned);
        }
    }

    /// Gives their seats back to those who have nearly caught up.
    pub(super) fn seat_returners(&mut self, timetable: Timetable) {
        let (rate, closed) = (self.terms.rate, self.log.closed());
        for member in self.members.values_mut().filter(|member| member.stage == Stage::Following) {
            let Some(player) = member.seat.filter(|_| member.plays_from.is_none() && member.down.is_some()) else {
                continue;
            };
            let (Some(seat), lead_time) = (&mut self.seats[player.index()], member.lead_time()) else { continue };
            let turn = match self.config.late {
                Late::Defer => closed,
                // The news must reach it, and its first part must reach the others, without holding them up.
                Late::Wait => timetable.due_by(self.clock.now) + turns_covering(3 * lead_time + 4 * GRACE, rate),
            };
            let turn = turn.max(self.sealed).max(seat.next_turn);
            let lag = span_of(closed.saturating_sub(member.reported()), rate);
            // Too near the end to play again, it is still needed if nobody else can finish the match.
            let has_use = turn < self.terms.turn_limit || self.deserted_at.is_some();
            if lag <= SECOND + 2 * lead_time && has_use && seat.resigned_on.is_none() {
                self.deserted_at = None;
                info!(player = player.0, turn, "returns");
                (seat.is_active, seat.next_turn, member.plays_from) = (true, turn, Some(turn));
                seat.account.reopen();
                self.log.open_turn(turn).notices.push((player, Notice::Returned));
                member.channel.pacer.announce_news();
            }
        }
    }

    /// The relay does not run the game. So without a referee it takes the player's own word, or that of most players.
    pub(super) fn is_defeated(&self, player: PlayerId) -> bool {
        if let Some(post) = &self.post {
            return post.defeated.contains(player);
        }
        let witnesses = self.voters().filter(|(.., member)| member.defeated.contains(player));
        2 * witnesses.clone().count() > self.voters().count()
            || witnesses.into_iter().any(|(_, seat, _)| seat == player)
    }

    /// Pauses after the first turn that no client has been sent.
    pub(super) fn pause(&mut self, by: PlayerId) {
        let (after, pauses) = (self.sealed, if self.is_defeated(by) { 0 } else { self.config.pauses });
        let (Some(timetable), Some(seat)) = (&mut self.timetable, &mut self.seats[by.index()]) else { return };
        if timetable.pause.is_none() && seat.is_active && seat.pauses_used < pauses && after + 1 < self.terms.turn_limit
        {
            seat.pauses_used += 1;
            timetable.pause = Some(Pause { by, after, ends_at: self.clock.now + micros(self.config.max_pause) });
            self.log.open_turn(after).notices.push((by, Notice::Paused));
            self.announce(RelayEvent::Paused(by));
        } else if let Some(id) = seat.holder.filter(|_| timetable.pause.is_none()) {
            self.member(id).pass_on(&Message::PauseRefused);
        }
    }

    pub(super) fn end_pause(&mut self) {
        let resumes_at = self.clock.now + GRACE + self.slowest_lead_time();
        if let Some(timetable) = &mut self.timetable
            && let Some(pause) = timetable.pause.take()
        {
            timetable.hold(pause.after + 1, resumes_at);
            self.members.values_mut().for_each(|member| member.channel.pacer.announce_news());
            self.announce(RelayEvent::Resumed);
        }
    }
}
