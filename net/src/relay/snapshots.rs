//! Brings late joiners into a running match, from a snapshot that a player supplies.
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

#[derive(Clone)]
pub(super) struct Snapshot {
    donor: ConnectionId,
    ordered_at: Micros,
    next_turn: TurnNumber,
    pieces: Arc<[Box<[u8]>]>,
}

struct Order {
    donor: ConnectionId,
    placed_at: Micros,
    heard_at: Micros,
    /// The donor had run this many turns already, so its snapshot cannot be older.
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
                let is_young = age <= YOUNG_MATCH + delay && self.log.first() <= self.first_turn;
                if is_young { member.follow(now) } else { member.enter(Stage::AwaitingSnapshot, now) }
            }
            if member.stage != Stage::AwaitingSnapshot {
                continue;
            }
            let oldest = member.stage_began - if member.seat.is_none() { SHARED_FOR } else { 0 };
            let suits = |it: &&Snapshot| it.ordered_at >= oldest && !member.distrusted.contains(&it.donor);
            member.snapshot = member.snapshot.take().or_else(|| self.snapshots.latest.as_ref().filter(suits).cloned());
            if let Some(Snapshot { next_turn, pieces, .. }) = &member.snapshot
                && (delay == 0 || *next_turn <= timetable.due_by(now - delay))
                && let Some(agreed) = self.log.hash(next_turn - 1)
            {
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
            now - order.heard_at > DONOR_PATIENCE
                || now - order.placed_at > MAX_LOADING_TIME
                || !self.members.get(&order.donor).is_some_and(|it| it.is_present())
        };
        if let Some(order) = self.snapshots.order.take_if(has_failed) {
            self.distrust(order.donor);
        }
        let mut waiting = self.members.iter().filter(|(_, member)| member.stage == Stage::AwaitingSnapshot);
        if self.ending.is_some() {
            let is_hopeless =
                |member: &Member| member.snapshot.as_ref().is_none_or(|it| it.next_turn > self.log.agreed());
            let hopeless: Vec<_> = waiting.filter(|(_, member)| is_hopeless(member)).map(|(id, _)| *id).collect();
            return hopeless.into_iter().for_each(|id| self.refuse(id, Refusal::MatchOver));
        }
        let may_order = |member: &Member| member.seat.is_some() || now >= self.snapshots.rests_until;
        let joiner = waiting.find(|(_, member)| member.snapshot.is_none() && may_order(member));
        let Some((&id, joiner)) = joiner.filter(|_| self.snapshots.order.is_none()) else { return };
        let players = self.members.iter().filter(|(_, member)| member.plays_from.is_some() && member.checked > 0);
        let trusted = players.filter(|(donor, _)| !joiner.distrusted.contains(donor));
        let Some((&donor, member)) = trusted.min_by_key(|(_, member)| member.lead_time()) else {
            // Without a snapshot it is a long way, but the turns lead to the same state.
            let has_every_turn = self.log.first() <= self.first_turn;
            return if has_every_turn { self.member(id).follow(now) } else { self.refuse(id, Refusal::NoSnapshot) };
        };
        debug!(donor = donor.0, "snapshot ordered");
        let least_turn = member.checked;
        self.snapshots.order =
            Some(Order { donor, placed_at: now, heard_at: now, least_turn, pieces: Vec::new(), bytes: 0 });
        (self.snapshots.orders_placed, self.snapshots.rests_until) =
            (self.snapshots.orders_placed + 1, now + SHARED_FOR / 2);
        let order = self.snapshots.orders_placed;
        self.member(donor).snapshot_credit = MAX_STATE_BYTES;
        self.member(donor).tell(&Message::SnapshotWanted { order });
    }

    fn distrust(&mut self, donor: ConnectionId) {
        let waiting = self.members.values_mut().filter(|member| member.stage == Stage::AwaitingSnapshot);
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
                self.snapshots.latest = Some(Snapshot { donor: id, ordered_at: order.placed_at, next_turn, pieces });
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
            member.follow(now);
        } else {
            warn!(donor = snapshot.donor.0, joiner = id.0, "snapshot refused: not the agreed state");
            member.distrusted.push(snapshot.donor);
            member.enter(Stage::AwaitingSnapshot, now);
        }
        Ok(())
    }
}
