//! One direction of a peer's simulated link. It decides whether and when each packet arrives.

use std::time::Duration;

use phalanx_engine::Rng;

use super::Link;
use crate::Traffic;

const QUIC_OVERHEAD: usize = 27;
const LONGEST_QUEUE: Duration = Duration::from_secs(1);
/// What a lost message waits beyond a round trip before it is sent again.
const RESEND_SLACK: Duration = Duration::from_millis(50);
/// A message that is lost this often never arrives.
const MOST_TRIES: u32 = 200;

pub(super) struct OneWayLink {
    pub link: Link,
    pub cut_until: Duration,
    pub traffic: Traffic,
    pub largest_packet: u64,
    /// When the last message on this connection arrives.
    pub messages_until: Duration,
    rng: Rng,
    losses_left: u32,
    busy_until: Duration,
}

impl OneWayLink {
    pub fn new(link: Link, rng: Rng) -> Self {
        let (zero, traffic) = (Duration::ZERO, Traffic::default());
        Self {
            link,
            cut_until: zero,
            traffic,
            largest_packet: 0,
            messages_until: zero,
            rng,
            losses_left: 0,
            busy_until: zero,
        }
    }

    fn uniform(&mut self) -> f64 {
        (self.rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn flight_time(&mut self, now: Duration) -> Duration {
        let (spread, jitter) = (2.0 * self.uniform(), self.link.jitter);
        let flight = (self.link.delay_at(now) + jitter.mul_f64(spread)).saturating_sub(jitter);
        Duration::from_micros(flight.as_micros() as u64)
    }

    fn time_on_the_line(&self, bytes: u64) -> Duration {
        self.link
            .bits_per_second
            .map_or(Duration::ZERO, |rate| Duration::from_micros(bytes * 8_000_000 / u64::from(rate)))
    }

    /// When a datagram arrives: never, once or twice. Jitter is uniform, and reorders.
    pub fn send_datagram(&mut self, now: Duration, length: usize, is_counted: bool) -> Vec<Duration> {
        let packet = Traffic::over_udp(1, (length + QUIC_OVERHEAD) as u64);
        self.traffic = if is_counted { self.traffic + packet } else { self.traffic };
        self.largest_packet = self.largest_packet.max(packet.bytes);
        let (loss, burst) = (self.link.loss, self.link.burst);
        if self.losses_left == 0 && self.uniform() * (f64::from(burst) * (1.0 - loss) + loss) < loss {
            self.losses_left = burst;
        }
        let is_lost = self.losses_left > 0 || now < self.cut_until || self.busy_until > now + LONGEST_QUEUE;
        self.losses_left = self.losses_left.saturating_sub(1);
        if is_lost {
            return Vec::new();
        }
        self.busy_until = self.busy_until.max(now) + self.time_on_the_line(packet.bytes);
        let copies = 1 + usize::from(self.uniform() < self.link.duplicates);
        (0..copies).map(|_| self.busy_until + self.flight_time(now)).collect()
    }

    /// When a message arrives, after any resends and behind those before it. Messages never delay datagrams.
    pub fn send_message(&mut self, now: Duration, length: usize) -> Option<Duration> {
        let mut sent_at = now.max(self.cut_until);
        for _ in 0..MOST_TRIES {
            if self.uniform() >= self.link.loss {
                let arrival = (sent_at + self.flight_time(now)).max(self.messages_until);
                self.messages_until = arrival.saturating_add(self.time_on_the_line(length as u64));
                return Some(self.messages_until).filter(|arrival| *arrival < Duration::MAX);
            }
            sent_at += 2 * self.link.delay_at(now) + RESEND_SLACK;
        }
        self.messages_until = Duration::MAX;
        None
    }
}
