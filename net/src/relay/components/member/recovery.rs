//! One member's need for a snapshot: which one it is to get, whose it will not take, and how far its resync has come.

use phalanx_engine::TurnNumber;

use crate::{
    Breach,
    pieces::{Pieces, pack_all},
    protocol::{Transfer, encode},
    relay::{
        components::{
            log::Log,
            snapshot_broker::{REFEREE, Snapshot},
        },
        connection::ConnectionId,
    },
    time::{Micros, SECOND},
};

/// This is a little less than the 5 s that a correct client leaves between its requests.
const BETWEEN_CATCH_UPS: Micros = 4 * SECOND;
/// A client that needs more snapshots than this is too slow for the match, and is dropped for that in the end.
const MAX_CATCH_UPS: u32 = 32;

#[derive(Clone, Copy)]
enum Resync {
    WantedSince(Micros),
    Sent { next_turn: TurnNumber, is_for_divergence: bool },
}

/// What follows from a member's answer to a resync.
pub struct ResyncAnswer {
    /// The turn that the member reports on next, if the snapshot has put it right.
    pub restarts_at: Option<TurnNumber>,
    /// Whether the member has diverged, and has refused the snapshot that was to repair that.
    pub has_refused_repair: bool,
}

#[derive(Default)]
pub struct Recovery {
    snapshot: Option<Snapshot>,
    /// The donors whose snapshots have failed this member.
    distrusted: Vec<ConnectionId>,
    resync: Option<Resync>,
    has_diverged: bool,
    heals: u32,
    catch_ups: u32,
    may_catch_up_at: Micros,
}

impl Recovery {
    /// The snapshot that has been picked for the member.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    pub fn take_snapshot(&mut self) -> Option<Snapshot> {
        self.snapshot.take()
    }

    /// Picks this snapshot if the member has none and it suits. A member that has diverged after `checked` turns needs
    /// the referee's snapshot of just that point. Any other takes a trusted one that was ordered at `oldest` or later.
    pub fn offer(&mut self, snapshot: &Snapshot, oldest: Micros, checked: TurnNumber) {
        let suits = match self.has_diverged {
            true => snapshot.donor == REFEREE && snapshot.least_turn == checked + 1,
            false => snapshot.ordered_at >= oldest && self.trusts(snapshot.donor),
        };
        if suits && self.snapshot.is_none() {
            self.snapshot = Some(snapshot.clone());
        }
    }

    pub fn trusts(&self, donor: ConnectionId) -> bool {
        !self.distrusted.contains(&donor)
    }

    pub fn distrust(&mut self, donor: ConnectionId) {
        self.distrusted.push(donor);
    }

    /// Whether one of the member's hashes was wrong. Its later ones then mean nothing, until it has resynced.
    pub fn has_diverged(&self) -> bool {
        self.has_diverged
    }

    /// How often the member has diverged.
    pub fn heals(&self) -> u32 {
        self.heals
    }

    pub fn note_divergence(&mut self, now: Micros) {
        self.has_diverged = true;
        self.heals += 1;
        if !matches!(self.resync, Some(Resync::Sent { .. })) {
            (self.resync, self.snapshot) = (Some(Resync::WantedSince(now)), None);
        }
    }

    /// Grants a resync to a member that has fallen behind, unless it asks too often.
    pub fn ask_to_catch_up(&mut self, now: Micros) {
        if self.catch_ups < MAX_CATCH_UPS && now >= self.may_catch_up_at && self.resync.is_none() {
            self.catch_ups += 1;
            self.may_catch_up_at = now + BETWEEN_CATCH_UPS;
            self.resync = Some(Resync::WantedSince(now));
        }
    }

    /// Whether a resync is wanted, or sent and not yet answered.
    pub fn is_resyncing(&self) -> bool {
        self.resync.is_some()
    }

    pub fn wants_resync_since(&self) -> Option<Micros> {
        if let Some(Resync::WantedSince(since)) = self.resync { Some(since) } else { None }
    }

    pub fn give_up_resync(&mut self) {
        self.resync = None;
    }

    /// Turns the picked snapshot into a transfer, which begins with the agreed hashes from turn `first` up to it.
    pub fn begin_resync(&mut self, first: TurnNumber, log: &Log) -> Option<(Transfer, Pieces)> {
        let Snapshot { next_turn, pieces, .. } = self.snapshot.take()?;
        let hashes: Option<Vec<_>> = (first..next_turn).map(|turn| log.hash(turn)).collect();
        // If there are no such turns, the member has caught up by itself.
        let Some(hashes) = hashes.filter(|hashes| !hashes.is_empty()) else {
            self.give_up_resync();
            return None;
        };
        self.resync = Some(Resync::Sent { next_turn, is_for_divergence: self.has_diverged });
        let pieces = pack_all(&encode(&hashes)).into_iter().chain(pieces.iter().cloned()).collect();
        Some((Transfer::Resync { first, has_diverged: self.has_diverged }, pieces))
    }

    /// Takes the answer of a member that has been sent `sent_turns` turns.
    pub fn finish_resync(
        &mut self,
        was_taken: bool,
        sent_turns: TurnNumber,
        now: Micros,
    ) -> Result<ResyncAnswer, Breach> {
        let Some(Resync::Sent { next_turn, is_for_divergence }) = self.resync.take() else {
            return Err(Breach::Malformed);
        };
        if was_taken && next_turn > sent_turns {
            return Err(Breach::TooEarly);
        }
        let mut restarts_at = None;
        if self.has_diverged && !is_for_divergence {
            // The divergence was found after this resync left, so the member still needs to hear of it.
            self.resync = Some(Resync::WantedSince(now));
        } else if was_taken {
            self.has_diverged = false;
            restarts_at = Some(next_turn);
        }
        Ok(ResyncAnswer { restarts_at, has_refused_repair: is_for_divergence && !was_taken })
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::state::StateHash;

    use super::*;

    #[test]
    fn a_divergence_that_is_found_during_a_catch_up_needs_a_second_resync() {
        let (mut recovery, mut log) = (Recovery::default(), Log::new(0));
        log.close_next();
        log.agree(StateHash::default());
        recovery.ask_to_catch_up(0);
        recovery.offer(
            &Snapshot { donor: REFEREE, ordered_at: 0, least_turn: 1, next_turn: 1, pieces: [].into() },
            0,
            0,
        );
        assert!(recovery.begin_resync(0, &log).is_some());
        recovery.note_divergence(1);
        assert_eq!(recovery.finish_resync(true, 1, 2).unwrap().restarts_at, None);
        assert_eq!((recovery.has_diverged(), recovery.wants_resync_since()), (true, Some(2)));
    }
}
