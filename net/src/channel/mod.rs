//! One end of the datagram lane between a client and the relay.
//!
//! A datagram carries a status, of which only the newest counts, and pieces of two reliable streams. The *turn* stream
//! is [repeated](repeats) unasked, so a loss costs no round trip. Nothing waits on the *report* stream, so its bytes
//! are sent once, and again only after a timeout.

mod meter;
mod pacer;
mod repeats;
mod stream;

pub(crate) use meter::Reading;
use meter::{Meter, SelectiveAck};
use pacer::Pacer;
use phalanx_engine::wire;
use repeats::{NextDatagram, Repeats};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub(crate) use stream::{Incoming, next_record};
use stream::{Outgoing, Segment};

use crate::{
    MAX_DATAGRAM_BYTES,
    time::{LONGEST, MILLISECOND, Micros, SECOND},
};

/// The room that is kept for a datagram's fields other than the streams' bytes. It is more than they can take.
const HEADER_BYTES: usize = 160;
/// The most bytes of the report stream in one datagram.
const REPORT_BYTES: usize = 400;
const REPORT_TIMEOUT: Micros = 400 * MILLISECOND;
/// The most datagrams in one send, when the turn stream's backlog does not fit in one.
const BURST: u8 = 8;

#[derive(Serialize, Deserialize)]
struct Datagram<'a, S> {
    number: u64,
    sent_at: u64,
    status: S,
    ack: SelectiveAck,
    turns_received: u64,
    reports_received: u64,
    #[serde(borrow)]
    turns: Option<Segment<'a>>,
    reports: Option<Segment<'a>>,
}

#[derive(Default)]
pub(crate) struct Channel {
    pub turns_out: Outgoing,
    pub turns_in: Incoming,
    pub reports_out: Outgoing,
    pub reports_in: Incoming,
    pub pacer: Pacer,
    /// When anything last came from the peer, on either lane.
    pub last_heard: Micros,
    /// When the peer last showed that it had a new datagram from this end. That takes both directions.
    pub last_answered: Micros,
    newest_answered: u64,
    /// The share of this end's datagrams that the peer misses, and their round trip.
    outward: (f64, Micros),
    timed_round_trip: Option<Micros>,
    /// The number of the datagram that is being timed, and when it left.
    timed: Option<(u64, Micros)>,
    meter: Meter,
    repeats: Repeats,
    sent: u64,
    /// How many more datagrams the present send may have.
    burst: u8,
    /// The offset of the next byte of the report stream to send.
    report_cursor: u64,
    /// By this time, the reports up to this offset should be acknowledged.
    report_deadline: (Micros, u64),
}

impl Channel {
    /// Returns the datagram's status if it is the newest. One that does not decode is dropped, like a lost one.
    pub fn receive<S: DeserializeOwned>(&mut self, now: Micros, bytes: &[u8]) -> Option<S> {
        let datagram: Datagram<'_, S> =
            wire::decode(Some(bytes).filter(|bytes| bytes.len() <= MAX_DATAGRAM_BYTES)?).ok()?;
        self.last_heard = now;
        if (self.newest_answered + 1..=self.sent).contains(&datagram.ack.newest) {
            (self.last_answered, self.newest_answered) = (now, datagram.ack.newest);
        }
        if let Some((_, sent_at)) = self.timed.take_if(|(number, _)| *number <= self.newest_answered) {
            self.timed_round_trip = Some(now - sent_at);
        }
        self.turns_out.acknowledge(datagram.turns_received);
        self.repeats.acknowledge(self.turns_out.acknowledged());
        self.reports_out.acknowledge(datagram.reports_received);
        if let Some(segment) = datagram.turns {
            self.turns_in.accept(segment);
        }
        if let Some(segment) = datagram.reports {
            self.reports_in.accept(segment);
        }
        let sent_at = datagram.sent_at.min(LONGEST as u64) as Micros;
        self.meter.record(now, datagram.number, sent_at).then(|| {
            self.repeats.learn(datagram.ack);
            datagram.status
        })
    }

    /// How the peer's datagrams arrive.
    pub fn reading(&self) -> Option<Reading> {
        self.meter.reading()
    }

    /// Says what share of this end's datagrams the peer misses, and how long a round trip takes.
    pub fn set_outward_path(&mut self, loss: f64, round_trip: Micros) {
        self.outward = (loss, round_trip);
    }

    /// The last time from sending a datagram to hearing that it came. It includes the peer's wait for its next send.
    pub fn timed_round_trip(&self) -> Option<Micros> {
        self.timed_round_trip
    }

    /// The bytes of the turn streams that have got through, in both directions together.
    pub fn turn_bytes_delivered(&self) -> u64 {
        self.turns_in.received() + self.turns_out.acknowledged()
    }

    /// When the next datagram is due.
    pub fn next_send(&self) -> Micros {
        if self.burst > 0 { 0 } else { self.pacer.next_send() }
    }

    /// The next datagram, if one is due.
    pub fn transmit<S: Serialize>(&mut self, now: Micros, status: &S) -> Option<Vec<u8>> {
        if now < self.next_send() {
            return None;
        }
        let (is_first, sends) = (self.burst == 0, self.sends_of_each_byte());
        if is_first {
            self.begin_send(now);
        }
        self.sent += 1;
        self.timed.get_or_insert((self.sent, now));
        let reports = self.reports_out.segment(&mut self.report_cursor, REPORT_BYTES);
        let room = (MAX_DATAGRAM_BYTES - HEADER_BYTES - reports.map_or(0, |reports| reports.bytes.0.len())) as u64;
        let sendable = self.turns_out.acknowledged()..self.turns_out.sendable_end();
        let mut chosen =
            self.repeats.choose(sendable.clone(), NextDatagram { datagram: self.sent, is_first, room, sends });
        let has_more = self.turns_out.unsent.max(chosen.end) < sendable.end || self.repeats.has_losses();
        self.burst = if has_more { self.burst - 1 } else { 0 };
        let length = (chosen.end - chosen.start) as usize;
        let turns = self.turns_out.segment(&mut chosen.start, length);
        let mut ack = self.meter.ack();
        // Without holes in the stream, `turns_received` says all that the bits would, and a zero encodes shorter.
        ack.earlier = if self.turns_in.has_holes() { ack.earlier } else { 0 };
        let (turns_received, reports_received) = (self.turns_in.received(), self.reports_in.received());
        let (number, sent_at) = (self.sent, now as u64);
        let datagram = Datagram { number, sent_at, status, ack, turns_received, reports_received, turns, reports };
        Some(postcard::to_allocvec(&datagram).expect("a datagram always encodes"))
    }

    /// How often to send each byte of the turn stream, so that only about one in 10,000 is lost every time.
    fn sends_of_each_byte(&self) -> u8 {
        let turns = [0.04, 0.1, 0.16].into_iter().filter(|loss| self.outward.0 > *loss).count() as u8 + 3;
        turns * self.pacer.copies()
    }

    fn begin_send(&mut self, now: Micros) {
        self.pacer.sent(now);
        // Bursts into a dead link would only flood it when it returns.
        self.burst = if now - self.last_heard < SECOND { BURST } else { 1 };
        if now >= self.report_deadline.0 {
            if self.reports_out.acknowledged() < self.report_deadline.1 {
                self.report_cursor = 0;
            }
            self.report_deadline = (now + REPORT_TIMEOUT.max(self.outward.1 * 3 / 2), self.reports_out.unsent);
        }
    }
}
