//! A seeded network on a virtual clock, which plays a whole match in one process as fast as the CPU allows.
//!
//! Each [`Peer`] has a line to the relay, with the faults of a [`Link`] in each direction. Lines can be cut, unplugged
//! and plugged in again. The `Session` of the `phalanx` crate is a peer, and has an example. In a [`Mesh`] the relay
//! runs beside a peer, and can be lost.

mod link;
mod mesh;
mod one_way;

use std::{collections::BTreeMap, time::Duration};

pub use link::{Link, LinkError, MAX_LINK_DELAY};
pub use mesh::Mesh;
use one_way::OneWayLink;
use phalanx_engine::{Game, Rng};

use crate::{Access, Client, ConnectionId, Relay, Traffic};

/// A player or spectator in a simulated match.
pub trait Peer {
    /// The game that the peer plays.
    type Game: Game;
    /// What can go wrong in `update`.
    type Error;

    /// The peer's client.
    fn client_mut(&mut self) -> &mut Client<Self::Game>;

    /// Does the client's tasks, submits commands and runs every turn that is ready.
    fn update(&mut self, now: Duration) -> Result<(), Self::Error>;

    /// A slow peer gets no update before this time on its clock. Its client still sends and receives.
    fn busy_until(&self) -> Duration {
        Duration::ZERO
    }
}

/// Which way along a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To the relay.
    Up,
    /// To the peer.
    Down,
}

enum Packet {
    Datagram(Vec<u8>),
    Message(Vec<u8>),
    Close,
}

/// One peer's line to the relay, and that peer's clock.
struct PeerLink {
    /// The two directions, indexed by [`Direction`].
    directions: [OneWayLink; 2],
    access: Access,
    /// The peer's present connection, unless it is unplugged or has closed it.
    connection: Option<ConnectionId>,
    /// The relay has closed that connection, and the peer will hear of it.
    is_closing: bool,
    /// The peer's clock runs this many millionths fast.
    drift: i32,
}

impl PeerLink {
    fn clock_rate(&self) -> u128 {
        (1_000_000 + self.drift) as u128
    }

    fn local_time(&self, now: Duration) -> Duration {
        Duration::from_micros((now.as_micros() * self.clock_rate() / 1_000_000) as u64)
    }

    fn true_time(&self, local: Duration) -> Duration {
        Duration::from_micros((local.as_nanos().div_ceil(1000) * 1_000_000).div_ceil(self.clock_rate()) as u64)
    }
}

/// A [`Relay`], and a line from it to each peer. Lines are numbered from 0, and a method panics on any other number.
pub struct Network {
    relay: Relay,
    seed: u64,
    lines: Vec<PeerLink>,
    now: Duration,
    /// The packets on their way, ordered by arrival and then by when they were sent.
    in_flight: BTreeMap<(Duration, u64), (ConnectionId, Direction, Packet)>,
    sent: u64,
}

impl Network {
    /// A network without lines, around a relay that was made at time zero.
    pub fn new(relay: Relay, seed: u64) -> Self {
        Self { relay, seed, lines: Vec::new(), now: Duration::ZERO, in_flight: BTreeMap::new(), sent: 0 }
    }

    /// Adds a line for the next peer, and connects it.
    pub fn add_line(&mut self, link: Link, access: Access) {
        let index = self.lines.len();
        let directions =
            [0, 1].map(|direction| OneWayLink::new(link.clone(), Rng::stream(self.seed, 2 * index as u64 + direction)));
        self.lines.push(PeerLink { directions, access, connection: None, is_closing: false, drift: 0 });
        self.plug_in(index);
    }

    /// Changes one direction of a line.
    pub fn set_link(&mut self, line: usize, direction: Direction, link: Link) {
        self.lines[line].directions[direction as usize].link = link;
    }

    /// Nothing that is sent this way gets through for this long.
    pub fn cut(&mut self, line: usize, direction: Direction, span: Duration) {
        self.lines[line].directions[direction as usize].cut_until = self.now + span;
    }

    /// Makes a peer's clock run fast, or slow if negative, by up to a tenth. Call it before the first step.
    pub fn set_clock_drift(&mut self, line: usize, parts_per_million: i32) {
        self.lines[line].drift = parts_per_million.clamp(-100_000, 100_000);
    }

    /// Crashes a peer: it gets no more updates, and the relay is not told.
    pub fn unplug(&mut self, line: usize) {
        self.lines[line].connection = None;
    }

    /// Gives a line a new connection. Its peer needs a new client, made at its [`local_time`](Self::local_time).
    pub fn plug_in(&mut self, line: usize) {
        let line = &mut self.lines[line];
        (line.connection, line.is_closing) = (self.relay.connect(self.now, line.access), false);
        for one_way in &mut line.directions {
            one_way.messages_until = Duration::ZERO;
        }
    }

    /// Jumps to the next moment at which something happens, and carries it out. `peers` are in the order of their
    /// lines. Returns false once no peer is connected.
    pub fn step<P: Peer>(&mut self, peers: &mut [P]) -> Result<bool, P::Error> {
        self.exchange(peers)?;
        let connected = peers.iter_mut().zip(&self.lines).filter(|(_, line)| line.connection.is_some());
        let wakes = connected.flat_map(|(peer, line)| {
            let busy_until = peer.busy_until();
            let is_busy = busy_until > line.local_time(self.now);
            let wakes = [is_busy.then_some(busy_until), peer.client_mut().next_transmit()];
            let wakes = wakes.into_iter().chain([peer.client_mut().next_turn_wake().filter(|_| !is_busy)]);
            wakes.flatten().map(|wake| line.true_time(wake))
        });
        let arrival = self.in_flight.keys().next().map(|(arrival, _)| *arrival);
        self.now = self.now.max(wakes.chain(arrival).chain(self.relay.next_wake()).min().unwrap_or_default());
        Ok(self.lines.iter().any(|line| line.connection.is_some()))
    }

    fn exchange<P: Peer>(&mut self, peers: &mut [P]) -> Result<(), P::Error> {
        while let Some(entry) = self.in_flight.first_entry().filter(|entry| entry.key().0 <= self.now) {
            match entry.remove() {
                (from, Direction::Up, Packet::Datagram(bytes)) => self.relay.handle_datagram(self.now, from, &bytes),
                (from, Direction::Up, Packet::Message(bytes)) => self.relay.handle_message(self.now, from, &bytes),
                (from, Direction::Up, Packet::Close) => self.relay.disconnect(self.now, from),
                (to, Direction::Down, packet) => self.deliver(to, packet, peers),
            }
        }
        for (index, peer) in peers.iter_mut().enumerate().take(self.lines.len()) {
            let (Some(id), local) = (self.lines[index].connection, self.local_time(index)) else { continue };
            let is_free = peer.busy_until() <= local;
            if is_free {
                peer.update(local)?;
            }
            let client = peer.client_mut();
            let has_ended = client.ending().is_some();
            while let Some(datagram) = client.poll_transmit(local) {
                self.send(id, Direction::Up, Packet::Datagram(datagram));
            }
            while let Some(message) = client.poll_message() {
                self.send(id, Direction::Up, Packet::Message(message));
            }
            if has_ended && is_free {
                self.send(id, Direction::Up, Packet::Close);
                self.unplug(index);
            }
        }
        while let Some((to, datagram)) = self.relay.poll_transmit(self.now) {
            self.send(to, Direction::Down, Packet::Datagram(datagram));
        }
        for id in self.lines.iter().filter_map(|line| line.connection).collect::<Vec<_>>() {
            while let Some(message) = self.relay.poll_message(id) {
                self.send(id, Direction::Down, Packet::Message(message));
            }
            if let Some(index) = self.line_of(id).filter(|_| !self.relay.is_connected(id))
                && !std::mem::replace(&mut self.lines[index].is_closing, true)
            {
                self.send(id, Direction::Down, Packet::Close);
            }
        }
        Ok(())
    }

    fn line_of(&self, connection: ConnectionId) -> Option<usize> {
        self.lines.iter().position(|line| line.connection == Some(connection))
    }

    fn deliver<P: Peer>(&self, to: ConnectionId, packet: Packet, peers: &mut [P]) {
        let Some((index, peer)) = self.line_of(to).and_then(|index| Some((index, peers.get_mut(index)?))) else {
            return;
        };
        match packet {
            Packet::Datagram(bytes) => peer.client_mut().handle_datagram(self.local_time(index), &bytes),
            Packet::Message(bytes) => peer.client_mut().handle_message(self.local_time(index), &bytes),
            Packet::Close => peer.client_mut().disconnect(),
        }
    }

    fn send(&mut self, connection: ConnectionId, direction: Direction, packet: Packet) {
        let Some(index) = self.line_of(connection) else { return };
        let is_counted = self.relay.start_time().is_some_and(|start| start <= self.now);
        let one_way = &mut self.lines[index].directions[direction as usize];
        let arrivals: Vec<(Duration, Packet)> = match packet {
            Packet::Datagram(bytes) => {
                let arrivals = one_way.send_datagram(self.now, bytes.len(), is_counted);
                arrivals.into_iter().map(|arrival| (arrival, Packet::Datagram(bytes.clone()))).collect()
            }
            Packet::Message(ref bytes) => {
                one_way.send_message(self.now, bytes.len()).map(|at| (at, packet)).into_iter().collect()
            }
            Packet::Close => one_way.send_message(self.now, 0).map(|at| (at, packet)).into_iter().collect(),
        };
        for (arrival, packet) in arrivals {
            self.sent += 1;
            self.in_flight.insert((arrival, self.sent), (connection, direction, packet));
        }
    }

    /// The relay in the middle of this network.
    pub fn relay(&self) -> &Relay {
        &self.relay
    }

    /// The relay, for its events and arrivals.
    pub fn relay_mut(&mut self) -> &mut Relay {
        &mut self.relay
    }

    /// The simulated time.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The time on a peer's clock.
    pub fn local_time(&self, line: usize) -> Duration {
        self.lines[line].local_time(self.now)
    }

    /// The simulated time since turn 0 was due.
    pub fn elapsed(&self) -> Duration {
        self.relay.start_time().map_or(Duration::ZERO, |start| self.now.saturating_sub(start))
    }

    /// The datagrams that have gone one way along a line since turn 0.
    pub fn traffic(&self, line: usize, direction: Direction) -> Traffic {
        self.lines[line].directions[direction as usize].traffic
    }

    /// The size in bytes of the largest packet that has carried a datagram on any line, with the headers of IP, UDP and
    /// QUIC. Use it to check that a match stays within a path's MTU.
    pub fn largest_packet(&self) -> u64 {
        self.lines.iter().flat_map(|line| &line.directions).map(|one_way| one_way.largest_packet).max().unwrap_or(0)
    }
}
