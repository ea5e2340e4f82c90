//! Brings late joiners into a running match, from a snapshot that the referee or else a player supplies.
//!
//! The relay cannot read a snapshot. It passes one on with the agreed hash of its turn, and the joiner checks it.

use std::sync::Arc;

use phalanx_engine::TurnNumber;
use tracing::{debug, warn};

use super::{
    ConnectionId, Relay,
    member::{Member, Stage, Transfer},
    seats::MAX_LOADING_TIME,
    timetable::Timetable,
};
use crate::{
    Breach, MAX_STATE_BYTES, Refusal,
    protocol::{Cargo, Message},
    time::{Micros, SECOND, micros, span_of},
};

/// Running this much of a match from turn 0 is as quick as fetching a snapshot.
const YOUNG_MATCH: Micros = 4 * SECOND;
/// Spectators share a snapshot up to this old, so that no number of them can keep a player busy.
const SHARED_FOR: Micros = 10 * SECOND;
/// A donor that sends no piece for this long is passed over, and so is one that takes longer than loading may.
const DONOR_PATIENCE: Micros = 15 * SECOND;
/// What a piece counts for beyond its bytes, so that empty ones are not free.
const PIECE_OVERHEAD: usize = 64;
/// No connection has this number.
const REFEREE: ConnectionId = ConnectionId(0);

#[derive(Clone)]
pub(super) struct Snapshot {
    donor: ConnectionId,
    ordered_at: Micros,
    least_turn: TurnNumber,
    pub next_turn: TurnNumber,
    pub pieces: Arc<[Box<[u8]>]>,
}

struct Order {
    donor: ConnectionId,
    placed_at: Micros,
    heard_at: Micros,
    /// The donor has run this many turns already, and its snapshot must not be older.
    least_turn: TurnNumber,
    pieces: Vec<Box<[u8]>>,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Snapshots {
    latest: Option<Snapshot>,
    order: Option<Order>,
    orders_placed: u32,
    /// No spectator causes another order before this.
    rests_until: Micros,
}

impl Relay {
    pub(super) fn admit_latecomers(&mut self, timetable: Timetable) {
        let (now, delay) = (self.clock.now, micros(self.config.spectator_delay));
        let age = span_of(self.log.agreed() - self.first_turn, self.terms.rate);
        for member in self.members.values_mut() {
            let delay = if member.seat.is_none() { delay } else { 0 };
            if member.stage == Stage::Loaded {
                let seat = member.seat.and_then(|player| self.seats[player.index()].as_ref());
                let is_better = age <= YOUNG_MATCH + delay || seat.is_some_and(|seat| seat.avoids_snapshots);
                if is_better && self.log.first() <= self.first_turn {
                    member.follow(now)
                } else {
                    member.enter(Stage::AwaitingSnapshot, now)
                }
            }
            let Some(since) = member.wants_snapshot_since() else { continue };
            let is_joining = member.stage == Stage::AwaitingSnapshot;
            let oldest = since - if member.seat.is_none() && is_joining { SHARED_FOR } else { 0 };
            let suits = |it: &&Snapshot| match member.health.has_diverged {
                true => it.donor == REFEREE && it.least_turn == member.checked + 1,
                false => it.ordered_at >= oldest && !member.distrusted.contains(&it.donor),
            };
            member.snapshot = member.snapshot.take().or_else(|| self.snapshots.latest.as_ref().filter(suits).cloned());
            if let Some(Snapshot { next_turn, pieces, .. }) = &member.snapshot
                && (delay == 0 || *next_turn <= timetable.due_by(now - delay))
                && let Some(agreed) = self.log.hash(next_turn - 1)
            {
                if !is_joining {
                    member.send_cure(&self.log);
                    continue;
                }
                let cargo = Cargo::Snapshot { next_turn: *next_turn, agreed };
                member.transfer = Some(Transfer { pieces: pieces.clone(), sent: 0, cargo });
                member.enter(Stage::Restoring, now);
            }
        }
        self.snapshots.latest.take_if(|snapshot| now - snapshot.ordered_at > SHARED_FOR);
        self.order_snapshot();
    }

    fn order_snapshot(&mut self) {
        let now = self.clock.now;
        let has_failed = |order: &mut Order| {
            let is_late = now - order.heard_at > DONOR_PATIENCE || now - order.placed_at > MAX_LOADING_TIME;
            order.donor != REFEREE && (is_late || !self.members.get(&order.donor).is_some_and(|it| it.is_present()))
        };
        if let Some(order) = self.snapshots.order.take_if(has_failed) {
            self.distrust(order.donor);
        }
        if self.ending.is_some() {
            let is_hopeless = |member: &Member| {
                member.stage == Stage::AwaitingSnapshot
                    && member.snapshot.as_ref().is_none_or(|it| it.next_turn > self.log.agreed())
            };
            let hopeless: Vec<_> = self.members.iter().filter(|(_, it)| is_hopeless(it)).map(|(id, _)| *id).collect();
            hopeless.into_iter().for_each(|id| self.refuse(id, Refusal::MatchOver));
        }
        let may_order = |member: &Member| {
            let is_in_want = member.wants_snapshot_since().is_some() && member.snapshot.is_none();
            let has_use = self.ending.is_none() || member.health.has_diverged;
            is_in_want && has_use && (member.seat.is_some() || now >= self.snapshots.rests_until)
        };
        let taker = self.members.iter().find(|(_, member)| may_order(member));
        let Some((&id, taker)) = taker.filter(|_| self.snapshots.order.is_none()) else { return };
        let Some((donor, least_turn)) = self.donor_for(taker) else {
            // Without a snapshot it is a long way, but the turns lead to the same state.
            return match taker.stage {
                Stage::Following => self.member(id).health.cure = None,
                _ if self.log.first() <= self.first_turn => self.member(id).follow(now),
                _ => self.refuse(id, Refusal::NoSnapshot),
            };
        };
        debug!(donor = donor.0, "snapshot ordered");
        self.snapshots.order =
            Some(Order { donor, placed_at: now, heard_at: now, least_turn, pieces: Vec::new(), bytes: 0 });
        (self.snapshots.orders_placed, self.snapshots.rests_until) =
            (self.snapshots.orders_placed + 1, now + SHARED_FOR / 2);
        if let Some(member) = self.members.get_mut(&donor) {
            member.snapshot_credit = MAX_STATE_BYTES;
            member.tell(&Message::SnapshotWanted { order: self.snapshots.orders_placed });
        }
    }

    /// Whom to ask, and for a snapshot after how many turns at least.
    fn donor_for(&self, taker: &Member) -> Option<(ConnectionId, TurnNumber)> {
        if taker.health.has_diverged {
            return Some((REFEREE, taker.checked + 1));
        }
        if self.is_refereed() {
            return (!taker.distrusted.contains(&REFEREE)).then_some((REFEREE, self.log.agreed()));
        }
        let players = self.members.iter().filter(|(_, member)| member.plays_from.is_some() && member.checked > 0);
        let trusted = players.filter(|(id, member)| !taker.distrusted.contains(id) && member.health.cure.is_none());
        trusted.min_by_key(|(_, member)| member.lead_time()).map(|(id, member)| (*id, member.checked))
    }

    /// After how many turns at least.
    pub(super) fn snapshot_wanted_of_referee(&self) -> Option<TurnNumber> {
        self.snapshots.order.as_ref().filter(|order| order.donor == REFEREE).map(|order| order.least_turn)
    }

    pub(super) fn cancel_snapshot_order(&mut self) {
        self.snapshots.order = None;
    }

    pub(super) fn take_referee_snapshot(&mut self, next_turn: TurnNumber, pieces: Vec<Box<[u8]>>) {
        let Some(Order { donor, placed_at, least_turn, .. }) = self.snapshots.order.take() else { return };
        self.snapshots.latest =
            Some(Snapshot { donor, ordered_at: placed_at, least_turn, next_turn, pieces: pieces.into() });
    }

    fn distrust(&mut self, donor: ConnectionId) {
        let waiting = self.members.values_mut().filter(|member| member.wants_snapshot_since().is_some());
        waiting.filter(|member| member.snapshot.is_none()).for_each(|member| member.distrusted.push(donor));
    }

    pub(super) fn take_snapshot_piece(
        &mut self,
        id: ConnectionId,
        number: u32,
        packed: &[u8],
        next_turn: Option<TurnNumber>,
    ) -> Result<(), Breach> {
        let (now, released) = (self.clock.now, self.members[&id].released);
        let is_current = number == self.snapshots.orders_placed;
        let Some(mut order) = self.snapshots.order.take_if(|order| order.donor == id && is_current) else {
            // The rest of one that was given up may still arrive, and nothing else.
            let credit = &mut self.member(id).snapshot_credit;
            *credit = credit.checked_sub(packed.len() + PIECE_OVERHEAD).ok_or(Breach::Flooding)?;
            return Ok(());
        };
        (order.bytes, order.heard_at) = (order.bytes + packed.len() + PIECE_OVERHEAD, now);
        order.pieces.push(packed.into());
        if order.bytes > self.config.max_snapshot_bytes {
            warn!(donor = id.0, limit = self.config.max_snapshot_bytes, "snapshot refused: too large");
            self.distrust(id);
            return Ok(());
        }
        match next_turn {
            None => self.snapshots.order = Some(order),
            Some(next_turn) if (order.least_turn..=released).contains(&next_turn) => {
                debug!(donor = id.0, next_turn, bytes = order.bytes, "snapshot received");
                self.member(id).snapshot_credit = 0;
                let pieces = order.pieces.into();
                self.snapshots.latest = Some(Snapshot {
                    donor: id,
                    ordered_at: order.placed_at,
                    least_turn: order.least_turn,
                    next_turn,
                    pieces,
                });
            }
            Some(_) => {
                self.distrust(id);
                return Err(Breach::Malformed);
            }
        }
        Ok(())
    }

    pub(super) fn judge_snapshot(&mut self, id: ConnectionId, is_true: bool) -> Result<(), Breach> {
        let now = self.clock.now;
        let member = self.member(id);
        let is_expected = member.stage == Stage::Restoring && member.transfer.is_none();
        let snapshot = member.snapshot.take().filter(|_| is_expected).ok_or(Breach::Malformed)?;
        if is_true {
            (member.released, member.checked) = (snapshot.next_turn, snapshot.next_turn);
            member.is_from_snapshot = true;
            member.follow(now);
        } else {
            warn!(donor = snapshot.donor.0, joiner = id.0, "snapshot refused: not the agreed state");
            member.distrusted.push(snapshot.donor);
            member.enter(Stage::AwaitingSnapshot, now);
        }
        Ok(())
    }
}
