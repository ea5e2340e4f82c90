//! Orders one snapshot at a time from a *donor*, which is a player or the referee, and keeps the latest for sharing.

use phalanx_engine::TurnNumber;
use tracing::debug;

use crate::{
    MAX_LOADING_TIME,
    pieces::{Pieces, counted_size},
    relay::connection::ConnectionId,
    time::{Micros, SECOND},
};

/// Spectators share a snapshot up to this old, so that no number of them can keep a player busy.
pub const SHARED_FOR: Micros = 10 * SECOND;
/// A donor that sends no piece for this long is passed over, and so is one that takes longer than loading may.
const DONOR_TIMEOUT: Micros = 15 * SECOND;
/// Stands for the referee as a donor. No connection has this number.
pub const REFEREE: ConnectionId = ConnectionId(0);

/// A whole snapshot, still compressed.
#[derive(Clone)]
pub struct Snapshot {
    pub donor: ConnectionId,
    pub ordered_at: Micros,
    /// The earliest `next_turn` that the order allowed.
    pub least_turn: TurnNumber,
    pub next_turn: TurnNumber,
    pub pieces: Pieces,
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

/// What has become of an order after one more piece. In every case but the first, the order is over.
#[derive(Debug, PartialEq)]
pub enum PieceOutcome {
    Incomplete,
    Complete,
    TooLarge,
    /// The snapshot is older than was ordered, or is of a turn that the donor cannot have run.
    WrongTurn,
}

#[derive(Default)]
pub struct SnapshotBroker {
    latest: Option<Snapshot>,
    order: Option<Order>,
    orders_placed: u32,
    /// No spectator causes another order before this.
    spectators_wait_until: Micros,
}

impl SnapshotBroker {
    pub fn latest(&self) -> Option<&Snapshot> {
        self.latest.as_ref()
    }

    pub fn forget_stale(&mut self, now: Micros) {
        self.latest.take_if(|snapshot| now - snapshot.ordered_at > SHARED_FOR);
    }

    pub fn has_order(&self) -> bool {
        self.order.is_some()
    }

    pub fn may_order_for_spectator(&self, now: Micros) -> bool {
        now >= self.spectators_wait_until
    }

    /// Returns the order's number, which the donor must put on each piece.
    pub fn place_order(&mut self, donor: ConnectionId, least_turn: TurnNumber, now: Micros) -> u32 {
        self.order = Some(Order { donor, placed_at: now, heard_at: now, least_turn, pieces: Vec::new(), bytes: 0 });
        self.spectators_wait_until = now + SHARED_FOR / 2;
        self.orders_placed += 1;
        self.orders_placed
    }

    pub fn is_ordered_from(&self, donor: ConnectionId, number: u32) -> bool {
        number == self.orders_placed && self.order.as_ref().is_some_and(|order| order.donor == donor)
    }

    /// If the referee is to supply a snapshot, how many turns that snapshot must have run at least.
    pub fn wanted_of_referee(&self) -> Option<TurnNumber> {
        self.order.as_ref().filter(|order| order.donor == REFEREE).map(|order| order.least_turn)
    }

    pub fn cancel_order(&mut self) {
        self.order = None;
    }

    /// Cancels the order if its donor is a player who is too slow or has gone, and returns that donor.
    pub fn cancel_failed_order(
        &mut self,
        now: Micros,
        is_present: impl Fn(ConnectionId) -> bool,
    ) -> Option<ConnectionId> {
        let has_failed = |order: &mut Order| {
            let is_late = now - order.heard_at > DONOR_TIMEOUT || now - order.placed_at > MAX_LOADING_TIME;
            order.donor != REFEREE && (is_late || !is_present(order.donor))
        };
        self.order.take_if(has_failed).map(|order| order.donor)
    }

    /// Adds a piece from the donor, who has been sent `sent_turns` turns. The last piece has the snapshot's
    /// `next_turn`.
    pub fn add_piece(
        &mut self,
        packed: &[u8],
        next_turn: Option<TurnNumber>,
        sent_turns: TurnNumber,
        max_bytes: usize,
        now: Micros,
    ) -> PieceOutcome {
        let order = self.order.as_mut().expect("the caller has checked that there is an order");
        (order.bytes, order.heard_at) = (order.bytes + counted_size(packed), now);
        order.pieces.push(packed.into());
        let outcome = match next_turn {
            _ if order.bytes > max_bytes => PieceOutcome::TooLarge,
            None => return PieceOutcome::Incomplete,
            Some(next_turn) if (order.least_turn..=sent_turns).contains(&next_turn) => {
                debug!(donor = order.donor.0, next_turn, bytes = order.bytes, "snapshot received");
                let pieces = std::mem::take(&mut order.pieces);
                self.complete_order(next_turn, pieces);
                PieceOutcome::Complete
            }
            Some(_) => PieceOutcome::WrongTurn,
        };
        self.cancel_order();
        outcome
    }

    /// Makes these pieces the latest snapshot, unless the order has been cancelled.
    pub fn complete_order(&mut self, next_turn: TurnNumber, pieces: Vec<Box<[u8]>>) {
        let Some(Order { donor, placed_at, least_turn, .. }) = self.order.take() else { return };
        self.latest = Some(Snapshot { donor, ordered_at: placed_at, least_turn, next_turn, pieces: pieces.into() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DONOR: ConnectionId = ConnectionId(1);

    #[test]
    fn a_snapshot_must_be_of_a_turn_that_its_donor_can_have_run() {
        for (next_turn, outcome) in
            [(4, PieceOutcome::WrongTurn), (5, PieceOutcome::Complete), (9, PieceOutcome::WrongTurn)]
        {
            let mut broker = SnapshotBroker::default();
            broker.place_order(DONOR, 5, 0);
            assert_eq!(broker.add_piece(b"first", None, 8, 1000, 0), PieceOutcome::Incomplete);
            assert_eq!(broker.add_piece(b"last", Some(next_turn), 8, 1000, 0), outcome);
            assert_eq!((broker.has_order(), broker.latest().is_some()), (false, next_turn == 5));
        }
    }

    #[test]
    fn a_silent_player_is_passed_over_but_the_referee_is_not() {
        for (donor, failed) in [(DONOR, Some(DONOR)), (REFEREE, None)] {
            let mut broker = SnapshotBroker::default();
            broker.place_order(donor, 0, 0);
            assert_eq!(broker.cancel_failed_order(DONOR_TIMEOUT + 1, |_| true), failed);
        }
    }
}
