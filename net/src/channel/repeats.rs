//! Chooses which bytes of the turn stream go into a datagram.
//!
//! A small backlog is repeated whole until it is acknowledged. Doing that with a large one would choke a narrow link,
//! whose longer queue would then make the backlog larger still. So there each byte goes out a few times, and after that
//! only if a selective acknowledgement shows that it was lost.
//!
//! A backlog counts as large above 128 bytes. Each of its bytes then goes out 3 to 6 times.

use std::{collections::VecDeque, ops::Range};

use super::meter::SelectiveAck;

const SMALL_BACKLOG: u64 = 128;
/// Chunks are short enough that several fit in a datagram, whatever else is in it.
const LONGEST_CHUNK: u64 = 240;
/// A datagram counts as lost once this many later ones have been sent and the last of them has arrived.
const OVERTAKEN_BY: u64 = 3;

/// Bytes that were first sent together.
struct Chunk {
    end: u64,
    sends_left: u8,
    last_datagram: u64,
    delivery: Delivery,
}

#[derive(Clone, Copy, PartialEq)]
enum Delivery {
    Unknown,
    Lost,
    Delivered,
}

#[derive(Default)]
pub(super) struct Repeats {
    chunks: VecDeque<Chunk>,
}

/// What the next datagram can carry.
pub(super) struct NextDatagram {
    pub datagram: u64,
    /// Whether this is the first datagram of a send. Only the first carries repeats, and the others carry what is new
    /// or lost.
    pub is_first: bool,
    pub room: u64,
    /// How often each new byte is to be sent.
    pub sends: u8,
}

impl Repeats {
    pub fn acknowledge(&mut self, offset: u64) {
        while self.chunks.pop_front_if(|chunk| chunk.end <= offset).is_some() {}
    }

    /// Marks chunks as delivered or lost, by the peer's selective acknowledgement.
    pub fn learn(&mut self, ack: SelectiveAck) {
        for (index, chunk) in
            self.chunks.iter_mut().enumerate().filter(|(_, chunk)| chunk.delivery == Delivery::Unknown)
        {
            // The oldest chunk cannot have been delivered, or the acknowledged offset would have passed it.
            if index > 0 && ack.has(chunk.last_datagram) {
                (chunk.delivery, chunk.sends_left) = (Delivery::Delivered, 0);
            } else if chunk.last_datagram + OVERTAKEN_BY <= ack.newest {
                (chunk.delivery, chunk.sends_left) = (Delivery::Lost, chunk.sends_left.max(2));
            }
        }
    }

    pub fn has_losses(&self) -> bool {
        self.chunks.iter().any(|chunk| chunk.delivery == Delivery::Lost)
    }

    /// Picks from `sendable`, which begins at the first unacknowledged byte.
    pub fn choose(&mut self, sendable: Range<u64>, next: NextDatagram) -> Range<u64> {
        let is_small = sendable.end - sendable.start <= SMALL_BACKLOG;
        let is_wanted =
            |chunk: &Chunk| chunk.delivery == Delivery::Lost || next.is_first && (is_small || chunk.sends_left > 0);
        let first = self.chunks.iter().position(is_wanted).unwrap_or(self.chunks.len());
        let start = first.checked_sub(1).map_or(sendable.start, |before| self.chunks[before].end);
        let (limit, mut end) = (sendable.end.min(start + next.room), start);
        for chunk in self.chunks.range_mut(first..) {
            if chunk.end > limit {
                return start..end;
            }
            (chunk.sends_left, chunk.last_datagram, end) =
                (chunk.sends_left.saturating_sub(1), next.datagram, chunk.end);
            chunk.delivery = if chunk.delivery == Delivery::Lost { Delivery::Unknown } else { chunk.delivery };
        }
        while end < limit {
            end = limit.min(end + LONGEST_CHUNK);
            let sends_left = next.sends - 1;
            self.chunks.push_back(Chunk { end, sends_left, last_datagram: next.datagram, delivery: Delivery::Unknown });
        }
        start..end
    }
}
