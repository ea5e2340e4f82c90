//! Sends a snapshot to a client in mid-match: one that has diverged from the referee, or one that has fallen behind.
//!
//! Its turns and commands flow on meanwhile, so nobody else notices.

use phalanx_engine::TurnNumber;
use tracing::info;

use super::{
    ConnectionId, Relay, RelayEvent,
    log::Log,
    member::{Member, Stage, Transfer},
};
use crate::{
    Breach, DropReason, Late,
    pieces::pack_all,
    protocol::{Cargo, encode},
    time::{Micros, SECOND},
};

/// A client asks no more often than every 5 s.
const BETWEEN_CATCH_UPS: Micros = 4 * SECOND;
/// One that needs more is too slow for the match, and is dropped as that in the end.
const MAX_CATCH_UPS: u32 = 32;

#[derive(Clone, Copy)]
pub(super) enum Cure {
    WantedSince(Micros),
    Sent { next_turn: TurnNumber, is_for_divergence: bool },
}

#[derive(Default)]
pub(super) struct Health {
    pub cure: Option<Cure>,
    /// Its hash of the turn `checked` was wrong, so its later ones mean nothing.
    pub has_diverged: bool,
    heals: u32,
    catch_ups: u32,
    may_catch_up_at: Micros,
}

impl Relay {
    pub(super) fn heal_or_drop(&mut self, id: ConnectionId, turn: TurnNumber) {
        let (now, seat) = (self.clock.now, self.members[&id].seat);
        // A fresh snapshot would show a spectator who is held behind what they must not see yet.
        if !self.is_refereed() || seat.is_none() && !self.config.spectator_delay.is_zero() {
            let is_from_snapshot = self.members[&id].is_from_snapshot;
            let reason = if is_from_snapshot { DropReason::DivergedAfterSnapshot } else { DropReason::Diverged };
            return self.drop_member(id, reason(turn));
        }
        if self.members[&id].health.heals >= self.config.max_heals {
            return self.drop_member(id, DropReason::KeptDiverging(turn));
        }
        info!(connection = id.0, turn, "diverged from the referee");
        self.announce(RelayEvent::Diverged(seat, turn));
        let member = self.member(id);
        member.reports.clear();
        (member.health.has_diverged, member.health.heals) = (true, member.health.heals + 1);
        if !matches!(member.health.cure, Some(Cure::Sent { .. })) {
            (member.health.cure, member.snapshot) = (Some(Cure::WantedSince(now)), None);
        }
    }

    pub(super) fn catch_up(&mut self, id: ConnectionId) {
        let now = self.clock.now;
        // Turns that it skips go unchecked by it, so they must still be compared without it.
        let can_spare_it = self.is_refereed() || self.voters().filter(|(other, ..)| *other != id).count() >= 2;
        let is_open = self.config.late == Late::Defer && self.ending.is_none() && self.log.agreed() > 0 && can_spare_it;
        let Member { health, plays_from, .. } = self.member(id);
        let is_allowed = health.catch_ups < MAX_CATCH_UPS && now >= health.may_catch_up_at;
        if is_open && is_allowed && plays_from.is_some() && health.cure.is_none() {
            (health.catch_ups, health.may_catch_up_at) = (health.catch_ups + 1, now + BETWEEN_CATCH_UPS);
            health.cure = Some(Cure::WantedSince(now));
        }
    }
}

impl Member {
    /// Since when it has been in want of a snapshot, to join or to be healed.
    pub fn wants_snapshot_since(&self) -> Option<Micros> {
        match (self.stage, self.health.cure) {
            (Stage::AwaitingSnapshot, _) => Some(self.stage_began),
            (Stage::Following, Some(Cure::WantedSince(since))) => Some(since),
            _ => None,
        }
    }

    /// Sends its snapshot, whose turn is agreed, after the hashes of the turns that lead to it.
    pub fn send_cure(&mut self, log: &Log) {
        let Some(snapshot) = self.snapshot.take_if(|_| self.transfer.is_none()) else { return };
        let (first, next_turn, has_diverged) = (self.checked, snapshot.next_turn, self.health.has_diverged);
        let hashes: Option<Vec<_>> = (first..next_turn).map(|turn| log.hash(turn)).collect();
        // Without any, it has caught up by itself.
        self.health.cure = hashes.filter(|hashes| !hashes.is_empty()).map(|hashes| {
            let pieces = pack_all(&encode(&hashes)).into_iter().chain(snapshot.pieces.iter().cloned()).collect();
            self.transfer = Some(Transfer { pieces, sent: 0, cargo: Cargo::Cure { first, has_diverged } });
            Cure::Sent { next_turn, is_for_divergence: has_diverged }
        });
    }

    /// It has answered its cure. Returns whether it is still diverged for having refused it.
    pub fn end_cure(&mut self, was_taken: bool, now: Micros) -> Result<bool, Breach> {
        let Some(Cure::Sent { next_turn, is_for_divergence }) = self.health.cure.take() else {
            return Err(Breach::Malformed);
        };
        if was_taken && next_turn > self.released {
            return Err(Breach::TooEarly);
        }
        if self.health.has_diverged && !is_for_divergence {
            // It was found out meanwhile, and still needs to hear that and the true hashes.
            self.health.cure = Some(Cure::WantedSince(now));
        } else if was_taken {
            self.reports.clear();
            (self.checked, self.is_finished, self.health.has_diverged) = (next_turn, false, false);
            self.is_from_snapshot = true;
        }
        Ok(is_for_divergence && !was_taken)
    }
}
