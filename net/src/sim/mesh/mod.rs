//! A simulated network in which any machine can run the relay, for matches that are handed over.

mod hub;

use std::{collections::BTreeMap, time::Duration};

use hub::Fleet;
use phalanx_engine::{Game, Rng};

use super::{Direction, Link, Peer, one_way::OneWayLink};
use crate::{Access, Client, ConnectionId, Contact, Move, Relay};

/// How often a machine tries again to reach a successor, or the arbiter.
const RETRY: Duration = Duration::from_millis(250);

enum Packet {
    Datagram(Vec<u8>),
    Message(Vec<u8>),
    /// From a client that leaves, or a relay that has no more use for the connection.
    Close,
    /// From a client that has gone to a successor, or a relay that has stopped.
    Farewell,
}

/// A connection from a machine's client to a machine's relay.
struct Wire {
    client: usize,
    relay: usize,
    id: ConnectionId,
    directions: [OneWayLink; 2],
    is_closing: bool,
}

struct Machine {
    link: Link,
    access: Access,
    is_up: bool,
    relay: Option<Relay>,
    /// The client's connection.
    line: Option<u64>,
    /// The machines that it canvasses, each with its connection if there is one.
    canvassed: BTreeMap<usize, Option<u64>>,
    /// Whether it asks the hub whom to canvass.
    asks_fleet: bool,
}

impl Machine {
    fn new(link: Link, access: Access, relay: Option<Relay>) -> Self {
        Self { link, access, is_up: true, relay, line: None, canvassed: BTreeMap::new(), asks_fleet: false }
    }
}

/// Machines that can all reach each other. Each has a peer, and may run a relay. They are numbered from 0, and a method panics
/// on any other number. All share one clock.
pub struct Mesh {
    machines: Vec<Machine>,
    /// Until when nothing gets from one machine to another.
    cuts: BTreeMap<(usize, usize), Duration>,
    /// The arbiter's last term and who has it, if there is an arbiter.
    arbiter: Option<(u32, usize)>,
    fleet: Option<Fleet>,
    wires: BTreeMap<u64, Wire>,
    in_flight: BTreeMap<(Duration, u64), (u64, Direction, Packet)>,
    /// It numbers both wires and packets.
    serial: u64,
    retry_at: Duration,
    seed: u64,
    now: Duration,
}

impl Mesh {
    /// What stands for the arbiter, and for a fleet's hub, in [`cut`](Self::cut).
    pub const ARBITER: usize = usize::MAX;

    /// Machine 0 runs this relay, which was made at time zero. Each machine has its link, which all its connections share the
    /// faults of, and is not yet [started](Self::start).
    pub fn new(relay: Relay, machines: impl IntoIterator<Item = (Link, Access)>, seed: u64) -> Self {
        let mut relay = Some(relay);
        Self {
            machines: machines.into_iter().map(|(link, access)| Machine::new(link, access, relay.take())).collect(),
            cuts: BTreeMap::new(),
            arbiter: None,
            fleet: None,
            wires: BTreeMap::new(),
            in_flight: BTreeMap::new(),
            serial: 0,
            retry_at: Duration::ZERO,
            seed,
            now: Duration::ZERO,
        }
    }

    /// Connects a machine's new client to the relay on machine `relay`. Returns false if that cannot be reached.
    pub fn start<G: Game>(&mut self, machine: usize, client: &mut Client<G>, relay: usize) -> bool {
        client.set_contact(Contact { key: [machine as u8; 32], ..Contact::default() });
        self.machines[machine].line = self.connect(machine, relay);
        self.machines[machine].is_up |= self.machines[machine].line.is_some();
        self.machines[machine].line.is_some()
    }

    /// Stops a machine's client and relay. Only with `says_goodbye` are the others told, by a packet that can be lost.
    pub fn stop(&mut self, machine: usize, says_goodbye: bool) {
        self.in_flight.retain(|_, (wire, direction, _)| {
            self.wires.get(wire).is_some_and(|it| machine != [it.client, it.relay][*direction as usize])
        });
        if says_goodbye {
            self.end_line(machine, Packet::Close);
        }
        self.stop_relay(machine, says_goodbye);
        let machine = &mut self.machines[machine];
        (machine.is_up, machine.line, machine.canvassed, machine.asks_fleet) = (false, None, BTreeMap::new(), false);
    }

    /// Nothing gets from one machine to the other for this long.
    pub fn cut(&mut self, from: usize, to: usize, span: Duration) {
        self.cuts.insert((from, to), self.now + span);
    }

    /// The relay on a machine, if it runs one.
    pub fn relay(&self, machine: usize) -> Option<&Relay> {
        self.machines[machine].relay.as_ref()
    }

    /// The relay on a machine, to reserve a seat or read its events.
    pub fn relay_mut(&mut self, machine: usize) -> Option<&mut Relay> {
        self.machines[machine].relay.as_mut()
    }

    /// The simulated time.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Carries out what is due, and jumps to the next moment at which something happens. `peers` are in the order of their
    /// machines.
    pub fn step<P: Peer>(&mut self, peers: &mut [P]) -> Result<(), P::Error> {
        while let Some(entry) = self.in_flight.first_entry().filter(|entry| entry.key().0 <= self.now) {
            let (wire, direction, packet) = entry.remove();
            self.deliver(wire, direction, packet, peers);
        }
        let is_retrying = self.now >= self.retry_at;
        self.retry_at = if is_retrying { self.now + RETRY } else { self.retry_at };
        let mut next = self.retry_at;
        for (machine, peer) in peers.iter_mut().enumerate() {
            if self.machines[machine].is_up {
                peer.update(self.now)?;
                self.run_client(machine, peer.client_mut(), is_retrying);
                self.run_relay(machine);
                let (client, relay) = (peer.client_mut(), self.relay(machine).and_then(Relay::next_wake));
                next = [client.next_wake(), client.next_move(), relay].into_iter().flatten().fold(next, Duration::min);
            }
        }
        next = self.run_fleet().fold(next, Duration::min);
        self.now = self.now.max(self.in_flight.keys().next().map_or(next, |(arrival, _)| next.min(*arrival)));
        Ok(())
    }

    fn can_reach(&self, one: usize, other: usize) -> bool {
        [(one, other), (other, one)].iter().all(|way| self.cuts.get(way).is_none_or(|until| *until <= self.now))
    }

    fn connect(&mut self, client: usize, relay: usize) -> Option<u64> {
        let (access, is_reached) = (self.machines[client].access, self.can_reach(client, relay));
        let id = self.machines[relay].relay.as_mut().filter(|_| is_reached)?.connect(self.now, access)?;
        let link = if client == relay { Link::local() } else { self.machines[client].link.clone() };
        self.serial += 1;
        let directions = [0, 1].map(|way| OneWayLink::new(link.clone(), Rng::stream(self.seed, 2 * self.serial + way)));
        self.wires.insert(self.serial, Wire { client, relay, id, directions, is_closing: false });
        Some(self.serial)
    }

    fn send(&mut self, number: u64, direction: Direction, packet: Packet) {
        let Some(wire) = self.wires.get_mut(&number) else { return };
        let way = if direction == Direction::Up { (wire.client, wire.relay) } else { (wire.relay, wire.client) };
        let link = &mut wire.directions[direction as usize];
        link.cut_until = self.cuts.get(&way).copied().unwrap_or_default();
        let arrival = match &packet {
            Packet::Datagram(bytes) => link.send_datagram(self.now, bytes.len(), false).pop(),
            Packet::Message(bytes) => link.send_message(self.now, bytes.len()),
            Packet::Close => link.send_message(self.now, 0),
            Packet::Farewell => link.send_datagram(self.now, 0, false).pop(),
        };
        self.serial += 1;
        self.in_flight.extend(arrival.map(|arrival| ((arrival, self.serial), (number, direction, packet))));
    }

    fn deliver<P: Peer>(&mut self, number: u64, direction: Direction, packet: Packet, peers: &mut [P]) {
        let (now, Some(&Wire { client: from, relay: to, id, is_closing, .. })) = (self.now, self.wires.get(&number))
        else {
            return;
        };
        if direction == Direction::Up {
            match (self.machines[to].relay.as_mut().filter(|_| !is_closing), packet) {
                (Some(relay), Packet::Datagram(bytes)) => relay.handle_datagram(now, id, &bytes),
                (Some(relay), Packet::Message(bytes)) => relay.handle_message(now, id, &bytes),
                (Some(relay), Packet::Close) => relay.disconnect(now, id),
                (Some(relay), Packet::Farewell) => relay.lose_connection(now, id),
                (None, _) => {}
            }
            return;
        }
        let (machine, client) = (&mut self.machines[from], peers[from].client_mut());
        match packet {
            _ if machine.canvassed.get(&to) == Some(&Some(number)) => match packet {
                Packet::Datagram(_) => {}
                Packet::Message(bytes) if client.switch_relay(now, &bytes) => {
                    machine.canvassed.remove(&to);
                    self.end_line(from, Packet::Farewell);
                    self.end_canvassing(from, to != from);
                    self.machines[from].line = Some(number);
                }
                _ => {
                    machine.canvassed.insert(to, None);
                    self.send(number, Direction::Up, Packet::Close);
                }
            },
            _ if machine.line != Some(number) => {}
            Packet::Datagram(bytes) => client.handle_datagram(now, &bytes),
            Packet::Message(bytes) => client.handle_message(now, &bytes),
            Packet::Close | Packet::Farewell => {
                machine.line = None;
                client.lose_relay(now, matches!(packet, Packet::Farewell));
            }
        }
    }

    fn end_line(&mut self, machine: usize, packet: Packet) {
        if let Some(line) = self.machines[machine].line.take() {
            self.send(line, Direction::Up, packet);
        }
    }

    fn end_canvassing(&mut self, machine: usize, stands_down: bool) {
        self.machines[machine].asks_fleet = false;
        for wire in std::mem::take(&mut self.machines[machine].canvassed).into_values().flatten() {
            self.send(wire, Direction::Up, Packet::Close);
        }
        if stands_down && self.relay(machine).is_some_and(Relay::is_gathering) {
            self.stop_relay(machine, true);
        }
    }

    fn stop_relay(&mut self, machine: usize, says_goodbye: bool) {
        self.machines[machine].relay = None;
        let wires = self.wires.iter_mut().filter(|(_, wire)| wire.relay == machine);
        let open =
            wires.filter_map(|(number, wire)| (!std::mem::replace(&mut wire.is_closing, true)).then_some(*number));
        for wire in Vec::from_iter(open).into_iter().filter(|_| says_goodbye) {
            self.send(wire, Direction::Down, Packet::Farewell);
        }
    }

    fn run_client<G: Game>(&mut self, machine: usize, client: &mut Client<G>, mut is_retrying: bool) {
        while let Some(next) = client.poll_move(self.now) {
            match next {
                Move::Stand if self.relay(machine).is_none() => {
                    self.machines[machine].relay =
                        client.charter().and_then(|it| Relay::from_charter::<G>(&it, self.now).ok());
                    self.machines[machine]
                        .relay
                        .iter_mut()
                        .filter(|_| self.arbiter.is_some())
                        .for_each(Relay::use_arbiter);
                    self.machines[machine].canvassed.insert(machine, None);
                }
                Move::Canvass(_, contact) => _ = self.machines[machine].canvassed.insert(contact.key[0].into(), None),
                Move::Withdraw => self.end_canvassing(machine, true),
                Move::AskFleet => self.machines[machine].asks_fleet = true,
                Move::Stand => {}
            }
            is_retrying = true;
        }
        if is_retrying {
            self.ask_fleet(machine, client);
        }
        let waiting = self.machines[machine].canvassed.iter().filter(|(_, wire)| is_retrying && wire.is_none());
        for target in Vec::from_iter(waiting.map(|(target, _)| *target)) {
            let wire = self.connect(machine, target);
            self.machines[machine].canvassed.insert(target, wire);
            wire.inspect(|wire| self.send(*wire, Direction::Up, Packet::Message(client.greeting())));
        }
        let line = self.machines[machine].line;
        while let Some(datagram) = client.poll_transmit(self.now) {
            line.inspect(|line| self.send(*line, Direction::Up, Packet::Datagram(datagram)));
        }
        while let Some(message) = client.poll_message() {
            line.inspect(|line| self.send(*line, Direction::Up, Packet::Message(message)));
        }
        if client.ending().is_some() {
            self.end_line(machine, Packet::Close);
            self.end_canvassing(machine, true);
        }
    }

    fn run_relay(&mut self, machine: usize) {
        self.arbitrate(machine);
        let Some(mut relay) = self.machines[machine].relay.take() else { return };
        let own = self.wires.iter().filter(|(_, wire)| wire.relay == machine && !wire.is_closing);
        let own = Vec::from_iter(own.map(|(number, wire)| (wire.id, *number)));
        while let Some((to, datagram)) = relay.poll_transmit(self.now) {
            own.iter()
                .find(|(id, _)| *id == to)
                .inspect(|(_, wire)| self.send(*wire, Direction::Down, Packet::Datagram(datagram)));
        }
        for (id, number) in own {
            while let Some(message) = relay.poll_message(id) {
                self.send(number, Direction::Down, Packet::Message(message));
            }
            if !relay.is_connected(id) {
                self.send(number, Direction::Down, Packet::Close);
                self.wires.entry(number).and_modify(|wire| wire.is_closing = true);
            }
        }
        let has_failed = relay.is_gathering() && relay.ending().is_some();
        self.machines[machine].relay = Some(relay);
        if has_failed {
            self.stop_relay(machine, true);
        }
    }
}
