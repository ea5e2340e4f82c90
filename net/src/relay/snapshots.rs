//! Gets a snapshot, from the referee or else from a player, to each member that needs one.
//!
//! A member needs one to join a running match. It also needs one to *resync*, when it has diverged from the referee or
//! fallen far behind. Its turns and commands flow on during a resync, so nobody else notices.
//!
//! The relay cannot read a snapshot. It passes one on with the agreed hash of its turn, and the joiner checks it.
//!
//! A joiner's snapshot is compressed. If a player's snapshot is false, too large or too slow, the relay asks the player
//! with the next best link. A joiner starts from turn 0 in the first 4 s of a match, or if nobody supplies a snapshot.
//! If every player had been dropped, the match goes on waiting while the first to return does that.
//!
//! A player whose hash differs while catching up from a snapshot is dropped, and runs the match from turn 0 when they
//! next return. The spectators' delay holds back their snapshots as well as their turns.

use phalanx_engine::TurnNumber;
use tracing::{debug, info, warn};

use super::{
    ConnectionId, Relay, RelayEvent,
    components::{
        member::{Member, Stage},
        snapshot_broker::{PieceOutcome, REFEREE, SHARED_FOR},
        timetable::Timetable,
    },
};
use crate::{
    Breach, DropReason, JoinRefusal, Late,
    protocol::{Message, Transfer},
    time::{Micros, SECOND, micros, span_of},
};

/// Running this much of a match from turn 0 is as quick as fetching a snapshot.
const YOUNG_MATCH: Micros = 4 * SECOND;

impl Relay {
    /// Acts on a member whose hash of this turn was wrong.
    pub(super) fn heal_or_drop(&mut self, id: ConnectionId, turn: TurnNumber) {
        let (now, member) = (self.clock.now, &self.members[id]);
        let seat = member.seat();
        // A fresh snapshot would show a spectator who is held behind what they must not see yet.
        if !self.is_refereed() || seat.is_none() && !self.config.spectator_delay.is_zero() {
            let is_from_snapshot = member.reports.is_from_snapshot();
            let reason = if is_from_snapshot { DropReason::DivergedAfterSnapshot } else { DropReason::Diverged };
            return self.drop_member(id, reason(turn));
        }
        if member.recovery.heals() >= self.config.max_heals {
            return self.drop_member(id, DropReason::KeptDiverging(turn));
        }
        info!(connection = id.0, turn, "diverged from the referee");
        self.events.push(RelayEvent::Diverged(seat, turn));
        self.members[id].reports.discard();
        self.members[id].recovery.note_divergence(now);
    }

    /// Answers a member that has fallen behind and asks for a snapshot.
    pub(super) fn catch_up(&mut self, id: ConnectionId) {
        // The member will not check the turns that it skips, so the relay must be able to compare them without it.
        let can_spare_it = self.is_refereed() || self.voters().filter(|(other, ..)| *other != id).count() >= 2;
        let is_open = self.config.late == Late::Defer && self.ending.is_none() && self.log.agreed() > 0 && can_spare_it;
        if is_open && self.members[id].plays_from().is_some() {
            self.members[id].recovery.ask_to_catch_up(self.clock.now);
        }
    }

    /// Sends the latest snapshot to those whom it suits, and orders a new one if anybody still lacks one.
    pub(super) fn distribute_snapshots(&mut self, timetable: Timetable) {
        let (now, delay) = (self.clock.now, micros(self.config.spectator_delay));
        let age = span_of(self.log.agreed() - self.info.first_turn(), self.terms().rate);
        let has_whole_log = self.has_whole_log();
        for member in self.members.all_mut() {
            let delay = if member.seat().is_none() { delay } else { 0 };
            if member.stage() == Stage::Loaded {
                let seat = member.seat().and_then(|player| self.seats.get(player));
                let prefers_turns = age <= YOUNG_MATCH + delay || seat.is_some_and(|seat| seat.avoids_snapshots());
                if prefers_turns && has_whole_log {
                    member.follow(now)
                } else {
                    member.enter(Stage::AwaitingSnapshot, now)
                }
            }
            let Some(since) = member.wants_snapshot_since() else { continue };
            let is_joining = member.stage() == Stage::AwaitingSnapshot;
            let oldest = since - if member.seat().is_none() && is_joining { SHARED_FOR } else { 0 };
            if let Some(latest) = self.snapshots.latest() {
                member.recovery.offer(latest, oldest, member.reports.checked());
            }
            if let Some(snapshot) = member.recovery.snapshot()
                && (delay == 0 || snapshot.next_turn <= timetable.due_by(now - delay))
                && let Some(agreed) = self.log.hash(snapshot.next_turn - 1)
            {
                if is_joining {
                    let transfer = Transfer::Snapshot { next_turn: snapshot.next_turn, agreed };
                    member.outgoing.begin_transfer(transfer, snapshot.pieces.clone());
                    member.enter(Stage::Restoring, now);
                } else {
                    member.send_resync(&self.log);
                }
            }
        }
        self.snapshots.forget_stale(now);
        if let Some(donor) = self.snapshots.cancel_failed_order(now, |donor| self.members.is_present(donor)) {
            self.distrust(donor);
        }
        self.refuse_those_too_late();
        self.order_snapshot();
    }

    /// Whether a member can still be sent every turn since the match began.
    fn has_whole_log(&self) -> bool {
        self.log.first() <= self.info.first_turn()
    }

    /// Once the match is over, refuses each joiner whose snapshot will now never be agreed.
    fn refuse_those_too_late(&mut self) {
        if self.ending.is_none() {
            return;
        }
        let is_too_late = |member: &Member| {
            member.stage() == Stage::AwaitingSnapshot
                && member.recovery.snapshot().is_none_or(|it| it.next_turn > self.log.agreed())
        };
        for id in self.members.ids_where(is_too_late) {
            self.refuse(id, JoinRefusal::MatchOver);
        }
    }

    fn order_snapshot(&mut self) {
        let now = self.clock.now;
        let may_order = |member: &Member| {
            let has_use = self.ending.is_none() || member.recovery.has_diverged();
            member.lacks_snapshot()
                && has_use
                && (member.seat().is_some() || self.snapshots.may_order_for_spectator(now))
        };
        let recipient = self.members.present().find(|(_, member)| may_order(member));
        let Some((id, recipient)) = recipient.filter(|_| !self.snapshots.has_order()) else { return };
        let Some((donor, least_turn)) = self.donor_for(recipient) else {
            // With no donor, the member runs every turn instead. That takes longer, but leads to the same state.
            return match recipient.stage() {
                Stage::Following => self.members[id].recovery.give_up_resync(),
                _ if self.has_whole_log() => self.members[id].follow(now),
                _ => self.refuse(id, JoinRefusal::NoSnapshot),
            };
        };
        debug!(donor = donor.0, "snapshot ordered");
        let order = self.snapshots.place_order(donor, least_turn, now);
        if let Some(member) = self.members.get_mut(donor) {
            member.limits.allow_snapshot();
            member.tell(&Message::SnapshotWanted { order });
        }
    }

    /// Whom to ask for a snapshot for this member, and how many turns the snapshot must have run at least.
    fn donor_for(&self, recipient: &Member) -> Option<(ConnectionId, TurnNumber)> {
        if recipient.recovery.has_diverged() {
            return Some((REFEREE, recipient.reports.checked() + 1));
        }
        if self.is_refereed() {
            return recipient.recovery.trusts(REFEREE).then_some((REFEREE, self.log.agreed()));
        }
        let players = self.members.present().filter(|(_, it)| it.plays_from().is_some() && it.reports.checked() > 0);
        let trusted = players.filter(|(id, member)| recipient.recovery.trusts(*id) && !member.recovery.is_resyncing());
        trusted.min_by_key(|(_, member)| member.link.lead_time()).map(|(id, member)| (id, member.reports.checked()))
    }

    /// Makes those who are waiting for a snapshot pass over this donor from now on.
    fn distrust(&mut self, donor: ConnectionId) {
        for member in self.members.all_mut().filter(|member| member.lacks_snapshot()) {
            member.recovery.distrust(donor);
        }
    }

    pub(super) fn take_snapshot_piece(
        &mut self,
        id: ConnectionId,
        number: u32,
        packed: &[u8],
        next_turn: Option<TurnNumber>,
    ) -> Result<(), Breach> {
        let (limit, sent_turns) = (self.config.max_snapshot_bytes, self.members[id].feed.next_turn());
        if !self.snapshots.is_ordered_from(id, number) {
            return self.members[id].limits.count_unwanted_piece(packed);
        }
        match self.snapshots.add_piece(packed, next_turn, sent_turns, limit, self.clock.now) {
            PieceOutcome::Incomplete => {}
            PieceOutcome::Complete => self.members[id].limits.forbid_snapshot(),
            PieceOutcome::TooLarge => {
                warn!(donor = id.0, limit, "snapshot refused: too large");
                self.distrust(id);
            }
            PieceOutcome::WrongTurn => {
                self.distrust(id);
                return Err(Breach::Malformed);
            }
        }
        Ok(())
    }

    /// Takes a joiner's word on whether its snapshot had the agreed hash.
    pub(super) fn take_snapshot_verdict(&mut self, id: ConnectionId, is_true: bool) -> Result<(), Breach> {
        let now = self.clock.now;
        let member = &mut self.members[id];
        let is_expected = member.stage() == Stage::Restoring && !member.outgoing.is_transferring();
        let snapshot = member.recovery.take_snapshot().filter(|_| is_expected).ok_or(Breach::Malformed)?;
        if is_true {
            member.feed.skip_to(snapshot.next_turn);
            member.reports.restart_from_snapshot(snapshot.next_turn);
            member.follow(now);
        } else {
            warn!(donor = snapshot.donor.0, joiner = id.0, "snapshot refused: not the agreed state");
            member.recovery.distrust(snapshot.donor);
            member.enter(Stage::AwaitingSnapshot, now);
        }
        Ok(())
    }
}
