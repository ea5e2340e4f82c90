//! The reliable messages that a client has yet to send: its requests, under their rate limit, and a snapshot that it
//! is uploading for a joiner.

use std::collections::VecDeque;

use phalanx_engine::{PlayerId, SetupError, TurnNumber, wire::Bytes};

use crate::{
    MAX_REQUESTS_PER_SECOND, REQUEST_BURST,
    pieces::{PIECE_BYTES, pack},
    protocol::{Request, SeatSet, encode},
    time::{Micros, SECOND},
    token_bucket::TokenBucket,
};

const BETWEEN_CATCH_UPS: Micros = 5 * SECOND;

/// Why a request was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// A text or a choice is too long.
    #[error(transparent)]
    TooLong(#[from] SetupError),
    /// Too many were sent lately.
    #[error("at most {MAX_REQUESTS_PER_SECOND} requests can be sent each second")]
    TooFast,
    /// This client cannot ask for that now.
    #[error("this client cannot ask for that at this point of the match")]
    NotNow,
    /// The player has lost, so the pace of the match is no longer theirs to decide.
    #[error("a defeated player can neither pause the match nor end a pause")]
    Defeated,
}

/// A snapshot that is being sent, a piece at a time.
struct Upload {
    order: u32,
    next_turn: TurnNumber,
    bytes: Vec<u8>,
    sent: usize,
}

/// The relay's request for a snapshot, until the game supplies one.
struct SnapshotOrder {
    number: u32,
    is_game_asked: bool,
}

pub struct Requests {
    queue: VecDeque<Vec<u8>>,
    rate_limit: TokenBucket,
    /// The seats that the relay has been told are defeated.
    defeated: SeatSet,
    may_catch_up_at: Micros,
    snapshot_order: Option<SnapshotOrder>,
    upload: Option<Upload>,
}

impl Requests {
    /// The queue of a new connection, with its first message.
    pub fn new(first: Vec<u8>) -> Self {
        Self {
            queue: [first].into(),
            rate_limit: TokenBucket::new(REQUEST_BURST, MAX_REQUESTS_PER_SECOND),
            defeated: SeatSet::default(),
            may_catch_up_at: 0,
            snapshot_order: None,
            upload: None,
        }
    }

    /// Queues a request that the protocol itself needs, and that therefore ignores the rate limit.
    pub fn push(&mut self, request: &Request<'_>) {
        self.queue.push_back(encode(request));
    }

    /// Queues a request, unless too many have been sent lately.
    pub fn push_limited(&mut self, now: Micros, request: &Request<'_>) -> Result<(), RequestError> {
        if !self.rate_limit.take(now, 1) {
            return Err(RequestError::TooFast);
        }
        self.push(request);
        Ok(())
    }

    /// Tells the relay of a change in who is defeated. If the rate limit forbids that, a later call tries again.
    pub fn report_defeats(&mut self, now: Micros, defeated: SeatSet) {
        if defeated != self.defeated && self.push_limited(now, &Request::Defeated(defeated)).is_ok() {
            self.defeated = defeated;
        }
    }

    pub fn has_reported_defeat_of(&self, player: PlayerId) -> bool {
        self.defeated.contains(player)
    }

    /// Asks for a snapshot to skip ahead with, unless that was asked lately.
    pub fn ask_to_catch_up(&mut self, now: Micros) {
        if now >= self.may_catch_up_at {
            self.may_catch_up_at = now + BETWEEN_CATCH_UPS;
            self.push(&Request::CatchUp);
        }
    }

    pub fn note_snapshot_order(&mut self, number: u32) {
        self.snapshot_order = Some(SnapshotOrder { number, is_game_asked: false });
    }

    /// Returns true once for each order, when the game is to be asked for the snapshot.
    pub fn take_snapshot_order(&mut self) -> bool {
        self.snapshot_order.as_mut().is_some_and(|order| !std::mem::replace(&mut order.is_game_asked, true))
    }

    /// Begins to send a snapshot, if the relay has ordered one.
    pub fn start_upload(&mut self, bytes: Vec<u8>, next_turn: TurnNumber) {
        if let Some(order) = self.snapshot_order.take() {
            self.upload = Some(Upload { order: order.number, next_turn, bytes, sent: 0 });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.upload.is_none()
    }

    /// The next message. Requests go before the pieces of an upload.
    pub fn pop(&mut self) -> Option<Vec<u8>> {
        self.queue.pop_front().or_else(|| {
            let mut upload = self.upload.take()?;
            let end = upload.bytes.len().min(upload.sent + PIECE_BYTES);
            let packed = pack(&upload.bytes[std::mem::replace(&mut upload.sent, end)..end]);
            let next_turn = (end == upload.bytes.len()).then_some(upload.next_turn);
            let message = encode(&Request::SnapshotPiece { order: upload.order, packed: Bytes(&packed), next_turn });
            self.upload = next_turn.is_none().then_some(upload);
            Some(message)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_hello() -> Requests {
        let mut requests = Requests::new(Vec::new());
        requests.pop().unwrap();
        requests
    }

    #[test]
    fn a_request_overtakes_the_pieces_of_an_upload() {
        let mut requests = after_hello();
        requests.note_snapshot_order(1);
        assert!(requests.take_snapshot_order() && !requests.take_snapshot_order());
        requests.start_upload(vec![0; PIECE_BYTES + 1], 7);
        requests.pop().unwrap();
        requests.push(&Request::Pause);
        assert_eq!(requests.pop(), Some(encode(&Request::Pause)));
        assert!(requests.pop().is_some() && requests.is_empty());
    }

    #[test]
    fn a_defeat_that_meets_the_rate_limit_is_reported_later() {
        let (mut requests, defeated) = (after_hello(), SeatSet::from_iter([PlayerId(1)]));
        for _ in 0..REQUEST_BURST {
            requests.push_limited(0, &Request::Pause).unwrap();
        }
        requests.report_defeats(0, defeated);
        assert!(!requests.has_reported_defeat_of(PlayerId(1)));
        requests.report_defeats(SECOND, defeated);
        assert!(requests.has_reported_defeat_of(PlayerId(1)));
    }
}
