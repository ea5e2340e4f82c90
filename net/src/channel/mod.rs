//! One end of the conversation between a client and the relay.
//!
//! A datagram carries a status, of which only the newest counts, and pieces of two reliable streams. Every datagram
//! repeats the unacknowledged part of the *turn* stream, so a loss costs no round trip. Nothing waits on the *note*
//! stream, so its bytes are sent once, and again only after a timeout.

mod meter;
mod pacer;
mod stream;

use meter::Meter;
pub(crate) use meter::Reading;
use pacer::Pacer;
use phalanx_engine::wire;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub(crate) use stream::next_record;
use stream::{Incoming, Outgoing, Segment};

use crate::{
    MAX_DATAGRAM_BYTES, SILENCE_TIMEOUT,
    time::{LONGEST, MILLISECOND, Micros, SECOND, micros},
};

/// More than a datagram's other fields can take.
const HEADER_BYTES: usize = 124;
const NOTE_BYTES: usize = 400;
const NOTE_TIMEOUT: Micros = 300 * MILLISECOND;
/// The most datagrams in one send, when the turn stream's backlog does not fit in one.
const BURST: u8 = 8;

#[derive(Serialize, Deserialize)]
struct Datagram<'a, S> {
    number: u64,
    sent_at: u64,
    status: S,
    turns_received: u64,
    notes_received: u64,
    #[serde(borrow)]
    turns: Option<Segment<'a>>,
    notes: Option<Segment<'a>>,
}

#[derive(Default)]
pub(crate) struct Channel {
    pub turns_out: Outgoing,
    pub turns_in: Incoming,
    pub notes_out: Outgoing,
    pub notes_in: Incoming,
    pub pacer: Pacer,
    meter: Meter,
    sent: u64,
    last_heard: Micros,
    /// The datagrams and the bytes of the turn stream that the present send has left.
    burst: (u8, u64),
    /// Where repeating a long backlog goes on.
    repeat_cursor: u64,
    note_cursor: u64,
    /// By this time, the notes up to this offset should be acknowledged.
    note_deadline: (Micros, u64),
}

impl Channel {
    /// Returns the datagram's status if it is the newest. One that does not decode is dropped, like a lost one.
    pub fn receive<S: DeserializeOwned>(&mut self, now: Micros, bytes: &[u8]) -> Option<S> {
        let datagram: Datagram<'_, S> =
            wire::decode(Some(bytes).filter(|bytes| bytes.len() <= MAX_DATAGRAM_BYTES)?).ok()?;
        self.last_heard = now;
        self.turns_out.acknowledge(datagram.turns_received);
        self.notes_out.acknowledge(datagram.notes_received);
        datagram.turns.into_iter().for_each(|segment| self.turns_in.accept(segment));
        datagram.notes.into_iter().for_each(|segment| self.notes_in.accept(segment));
        let sent_at = datagram.sent_at.min(LONGEST as u64) as Micros;
        self.meter.record(now, datagram.number, sent_at).then_some(datagram.status)
    }

    /// Keeps streams that nobody reads any more from growing.
    pub fn discard_input(&mut self) {
        self.turns_in.discard();
        self.notes_in.discard();
    }

    /// How the peer's datagrams arrive.
    pub fn reading(&self) -> Option<Reading> {
        self.meter.reading()
    }

    /// When the peer will have been silent for too long.
    pub fn times_out_at(&self) -> Micros {
        self.last_heard + micros(SILENCE_TIMEOUT)
    }

    pub fn next_send(&self) -> Micros {
        if self.burst.0 > 0 { 0 } else { self.pacer.next_send() }
    }

    /// The next datagram, if one is due.
    pub fn transmit<S: Serialize>(&mut self, now: Micros, status: &S) -> Option<Vec<u8>> {
        if now < self.next_send() {
            return None;
        }
        let is_first = self.burst.0 == 0;
        if is_first {
            self.begin_send(now);
        }
        let notes = self.notes_out.segment(&mut self.note_cursor, NOTE_BYTES);
        let room = MAX_DATAGRAM_BYTES - HEADER_BYTES - notes.map_or(0, |notes| notes.bytes.0.len());
        let (acknowledged, unsent) = (self.turns_out.acknowledged(), self.turns_out.unsent);
        // The oldest bytes go first, since all the rest wait on them. Then come new bytes, then the others in rotation.
        let is_repeat = !is_first && unsent == self.turns_out.sendable_end();
        let start = match is_first {
            true => acknowledged,
            false if !is_repeat => unsent,
            false if self.repeat_cursor >= unsent => acknowledged + room as u64,
            false => self.repeat_cursor.max(acknowledged + room as u64),
        };
        let mut cursor = start.min(self.turns_out.sendable_end());
        let turns = self.turns_out.segment(&mut cursor, room);
        if is_repeat {
            self.repeat_cursor = cursor;
        }
        let bytes_left = self.burst.1.saturating_sub(turns.map_or(u64::MAX, |turns| turns.bytes.0.len() as u64));
        self.burst = (if bytes_left == 0 { 0 } else { self.burst.0 - 1 }, bytes_left);
        self.sent += 1;
        let datagram = Datagram {
            number: self.sent,
            sent_at: now as u64,
            status,
            turns_received: self.turns_in.received(),
            notes_received: self.notes_in.received(),
            turns,
            notes,
        };
        Some(postcard::to_allocvec(&datagram).expect("a datagram always encodes"))
    }

    fn begin_send(&mut self, now: Micros) {
        self.pacer.sent(now);
        // Bursts into a dead link would only flood it when it returns.
        let datagrams = if now - self.last_heard < SECOND { BURST } else { 1 };
        self.burst = (datagrams, self.turns_out.sendable_end() - self.turns_out.acknowledged());
        if now >= self.note_deadline.0 {
            if self.notes_out.acknowledged() < self.note_deadline.1 {
                self.note_cursor = 0;
            }
            self.note_deadline = (now + NOTE_TIMEOUT, self.notes_out.unsent);
        }
    }
}
