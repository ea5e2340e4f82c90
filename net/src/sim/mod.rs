//! A seeded network on a virtual clock, which plays a whole match in one process as fast as the CPU allows.
//!
//! ```
//! use std::{convert::Infallible, time::Duration};
//! use phalanx_engine::{Terms, state::StateHash};
//! use phalanx_net::{Client, ClientConfig, Ending, sim::{Network, Peer}};
//!
//! /// A game whose whole state is the sum of its commands.
//! struct Adder { client: Client<u8>, sum: u64 }
//!
//! impl Peer for Adder {
//!     type Command = u8;
//!     type Error = Infallible;
//!
//!     fn client_mut(&mut self) -> &mut Client<u8> { &mut self.client }
//!
//!     fn update(&mut self, now: Duration) -> Result<(), Infallible> {
//!         if self.client.turn_beginning(now) == Some(10) {
//!             self.client.submit(now, &21).expect("the match is open");
//!         }
//!         while let Some(turn) = self.client.poll_turn(now) {
//!             self.sum += turn.commands.iter().map(|(_, amount)| u64::from(*amount)).sum::<u64>();
//!             self.client.report_hash(StateHash(self.sum));
//!             if turn.number == 99 { self.client.finish() }
//!         }
//!         Ok(())
//!     }
//! }
//!
//! let terms = Terms::new(2);
//! let mut peers = Vec::new();
//! for seat in terms.seats() {
//!     peers.push(Adder { client: Client::new(terms, seat, ClientConfig::default(), Duration::ZERO)?, sum: 0 });
//! }
//! let mut network = Network::new(terms, vec![None, Some("poor".parse()?)], 7)?;
//! while network.step(&mut peers)? {}
//! assert_eq!(network.relay().ending(), Some(&Ending::Completed(100)));
//! assert_eq!((peers[0].sum, peers[1].sum), (42, 42));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod link;

use std::{collections::BTreeMap, time::Duration};

pub use link::{Link, LinkError, MAX_LINK_DELAY};
use phalanx_engine::{PlayerId, Rng, SetupError, Terms};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Client, Relay};

/// What IP and UDP (28 bytes) and QUIC (27) add to a datagram.
const PACKET_OVERHEAD: usize = 28 + 27;

/// A player in a simulated match.
pub trait Peer {
    /// The game's commands.
    type Command: Serialize + DeserializeOwned;
    /// What can go wrong in `update`.
    type Error;

    /// The player's client, made at time zero.
    fn client_mut(&mut self) -> &mut Client<Self::Command>;

    /// Submits commands and runs every turn that the client has ready.
    fn update(&mut self, now: Duration) -> Result<(), Self::Error>;
}

/// Packets in one direction, from turn 0 on. Lost ones count, and bytes include the headers of IP, UDP and QUIC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// How many.
    pub packets: u64,
    /// Their bytes.
    pub bytes: u64,
    /// The bytes of the largest.
    pub largest: usize,
}

impl Traffic {
    fn plus(self, other: Self) -> Self {
        Self {
            packets: self.packets + other.packets,
            bytes: self.bytes + other.bytes,
            largest: self.largest.max(other.largest),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

struct Line {
    link: Option<Link>,
    /// Each of these is by [`Direction`].
    rngs: [Rng; 2],
    traffic: [Traffic; 2],
    /// The player's clock runs this many millionths fast.
    drift: i32,
}

impl Line {
    fn clock_rate(&self) -> u128 {
        (1_000_000 + self.drift) as u128
    }

    fn local_time(&self, now: Duration) -> Duration {
        Duration::from_micros((now.as_micros() * self.clock_rate() / 1_000_000) as u64)
    }

    fn true_time(&self, local: Duration) -> Duration {
        Duration::from_micros((local.as_micros() * 1_000_000).div_ceil(self.clock_rate()) as u64)
    }
}

/// A [`Relay`], and a line from it to each player.
pub struct Network {
    relay: Relay,
    lines: Vec<Line>,
    now: Duration,
    /// By arrival, then by the order of sending.
    in_flight: BTreeMap<(Duration, u64), (PlayerId, Direction, Vec<u8>)>,
    sent: u64,
}

impl Network {
    /// `links` has each player's link to the relay, or `None` for one in the relay's own process.
    pub fn new(terms: Terms, links: Vec<Option<Link>>, seed: u64) -> Result<Self, SetupError> {
        if links.len() != usize::from(terms.players) {
            return Err(SetupError::new(format!("{} players need as many links, not {}", terms.players, links.len())));
        }
        let line = |(seat, link): (u64, Option<Link>)| {
            let rngs = [0, 1].map(|direction| Rng::stream(seed, 2 * seat + direction));
            Line { link, rngs, traffic: Default::default(), drift: 0 }
        };
        let (relay, lines) = (Relay::new(terms, Duration::ZERO)?, (0..).zip(links).map(line).collect());
        Ok(Self { relay, lines, now: Duration::ZERO, in_flight: BTreeMap::new(), sent: 0 })
    }

    /// Makes a player's clock run fast, or slow if negative, by up to a tenth.
    pub fn with_clock_drift(mut self, player: PlayerId, parts_per_million: i32) -> Self {
        if let Some(line) = self.lines.get_mut(player.index()) {
            line.drift = parts_per_million.clamp(-100_000, 100_000);
        }
        self
    }

    /// Jumps to the next moment at which something happens, and lets it. `peers` are in seat order.
    /// Returns false once every client's match has ended.
    pub fn step<P: Peer>(&mut self, peers: &mut [P]) -> Result<bool, P::Error> {
        let seats = peers.iter_mut().zip(&self.lines);
        let wakes = seats.filter_map(|(peer, line)| Some(line.true_time(peer.client_mut().next_wake()?)));
        let arrival = self.in_flight.keys().next().map(|(arrival, _)| *arrival);
        let Some(next) = wakes.chain(arrival).chain(self.relay.next_wake()).min() else { return Ok(false) };
        self.now = self.now.max(next);
        while let Some(entry) = self.in_flight.first_entry().filter(|entry| entry.key().0 <= self.now) {
            match entry.remove() {
                (player, Direction::Up, datagram) => self.relay.handle_datagram(self.now, player, &datagram),
                (player, Direction::Down, datagram) => {
                    let local = self.lines[player.index()].local_time(self.now);
                    peers
                        .get_mut(player.index())
                        .into_iter()
                        .for_each(|peer| peer.client_mut().handle_datagram(local, &datagram));
                }
            }
        }
        for (seat, peer) in peers.iter_mut().enumerate().take(self.lines.len()) {
            let local = self.lines[seat].local_time(self.now);
            peer.update(local)?;
            while let Some(datagram) = peer.client_mut().poll_transmit(local) {
                self.send(PlayerId(seat as u8), Direction::Up, datagram);
            }
        }
        while let Some((player, datagram)) = self.relay.poll_transmit(self.now) {
            self.send(player, Direction::Down, datagram);
        }
        Ok(peers.iter_mut().any(|peer| peer.client_mut().ending().is_none()))
    }

    fn send(&mut self, player: PlayerId, direction: Direction, datagram: Vec<u8>) {
        let is_counted = self.relay.start_time().is_some_and(|start| start <= self.now);
        let line = &mut self.lines[player.index()];
        let mut flight = Some(Duration::ZERO);
        if let Some(link) = &line.link {
            flight = link.flight_time(self.now, &mut line.rngs[direction as usize]);
            let (traffic, size) = (&mut line.traffic[direction as usize], datagram.len() + PACKET_OVERHEAD);
            if is_counted {
                *traffic = traffic.plus(Traffic { packets: 1, bytes: size as u64, largest: size });
            }
        }
        if let Some(flight) = flight {
            self.sent += 1;
            self.in_flight.insert((self.now + flight, self.sent), (player, direction, datagram));
        }
    }

    /// The relay.
    pub fn relay(&self) -> &Relay {
        &self.relay
    }

    /// The simulated time since turn 0 was due.
    pub fn elapsed(&self) -> Duration {
        self.relay.start_time().map_or(Duration::ZERO, |start| self.now.saturating_sub(start))
    }

    /// What a player's process has sent and received. For one who hosts, that is all of the relay's traffic.
    pub fn traffic(&self, player: PlayerId) -> (Traffic, Traffic) {
        let total = |direction: Direction| {
            self.lines.iter().map(|line| line.traffic[direction as usize]).fold(Traffic::default(), Traffic::plus)
        };
        match self.lines.get(player.index()) {
            Some(Line { link: Some(_), traffic, .. }) => (traffic[0], traffic[1]),
            Some(_) => (total(Direction::Down), total(Direction::Up)),
            None => Default::default(),
        }
    }
}
