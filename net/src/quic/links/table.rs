//! A node's links, as a state machine without I/O.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv4Addr, SocketAddr},
};

use super::{
    paths::Paths,
    probe::{Probe, decode_addresses, encode_addresses, is_quic},
};
use crate::{
    MAX_ADDRESSES,
    quic::{
        address::own_addresses,
        tls::{prefix, random_bytes, sign},
    },
    time::{Micros, SECOND},
    token_bucket::TokenBucket,
};

/// The guest chooses it at random. It is the secret that lets a probe in.
pub type LinkId = u64;

const MAX_LINKS: usize = 16_384;
/// A link that no connection uses is forgotten after this long.
const UNUSED_FOR: Micros = 20 * SECOND;
/// Virtual addresses come from 240.0.0.0/4, which no network uses.
const VIRTUAL_BASE: u32 = 0xf000_0000;

pub fn is_virtual(address: SocketAddr) -> bool {
    matches!(address.ip().to_canonical(), IpAddr::V4(ip) if ip.to_bits() >= VIRTUAL_BASE)
}

pub struct Link {
    pub address: SocketAddr,
    pub paths: Paths,
    /// Until then the peer learns none of this node's addresses, and its probes are ignored.
    pub is_open: bool,
    /// A guest opens its end when the host has opened the other.
    pub is_guest: bool,
    /// Whether the last of QUIC's packets came through the hub.
    pub was_forwarded: bool,
    pub holders: u32,
    pub used_at: Micros,
    /// The peer's addresses that have been proved, oldest first.
    proven: Vec<SocketAddr>,
    answers: TokenBucket,
}

pub enum Outgoing {
    Direct(SocketAddr, Vec<u8>),
    Forwarded(LinkId, Vec<u8>),
}

pub struct Table {
    links: HashMap<LinkId, Link>,
    by_address: HashMap<SocketAddr, LinkId>,
    made: u32,
    key: [u8; 16],
    bound: SocketAddr,
    /// Where the hub sees this node, then where a router or its user says that it is, then its interfaces.
    own: Vec<SocketAddr>,
    pub advertised: Vec<SocketAddr>,
    /// Whether its guests look for a direct path.
    pub may_probe: bool,
    pub outgoing: Vec<Outgoing>,
}

impl Table {
    pub fn new(bound: SocketAddr) -> Self {
        let (links, by_address, key) = (HashMap::new(), HashMap::new(), random_bytes());
        let (own, advertised, outgoing) = Default::default();
        Self { links, by_address, made: 0, key, bound, own, advertised, may_probe: true, outgoing }
    }

    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    pub fn get_mut(&mut self, id: LinkId) -> Option<&mut Link> {
        self.links.get_mut(&id)
    }

    /// The link that has this virtual address.
    pub fn with_address(&mut self, address: SocketAddr) -> Option<(LinkId, &mut Link)> {
        let id = *self.by_address.get(&address)?;
        Some((id, self.links.get_mut(&id)?))
    }

    /// Notes where the hub sees this node.
    pub fn set_seen_as(&mut self, now: Micros, seen_as: SocketAddr) {
        let others = self.advertised.iter().copied().chain(own_addresses(self.bound)).filter(|other| *other != seen_as);
        self.own = [seen_as].into_iter().chain(others).take(MAX_ADDRESSES).collect();
        self.links.values_mut().for_each(|link| link.paths.probe_afresh(now));
    }

    /// The link of this id, which is made if there is room.
    pub fn add(&mut self, now: Micros, id: LinkId) -> Option<&mut Link> {
        if !self.links.contains_key(&id) && self.links.len() < MAX_LINKS {
            self.made = self.made.wrapping_add(1);
            // The port keeps the addresses apart once the 24 bits have come round.
            let address =
                (Ipv4Addr::from_bits(VIRTUAL_BASE | self.made & 0xff_ffff), 1 + (self.made >> 24) as u16).into();
            let (paths, proven, answers) = (Paths::default(), Vec::new(), TokenBucket::new(64, 16));
            let link = Link {
                address,
                paths,
                is_open: false,
                is_guest: false,
                was_forwarded: true,
                holders: 0,
                used_at: now,
                proven,
                answers,
            };
            self.by_address.insert(address, id);
            self.links.insert(id, link);
        }
        self.links.get_mut(&id)
    }

    /// Takes what the hub has forwarded. Returns the address that QUIC is to see, if the packet is QUIC's.
    pub fn take_forwarded(&mut self, now: Micros, id: LinkId, packet: &[u8]) -> Option<SocketAddr> {
        let seen_as = self.own.first().map_or(self.bound.ip(), SocketAddr::ip);
        let (may_probe, link) = (self.may_probe, self.add(now, id)?);
        if is_quic(packet) {
            link.was_forwarded = true;
            return Some(link.address);
        }
        link.paths.set_candidates(now, decode_addresses(packet)?, seen_as);
        link.is_open |= link.is_guest && may_probe;
        self.tick_link(now, id);
        None
    }

    /// Takes a packet from the socket. Returns the address that QUIC is to see.
    pub fn take_direct(&mut self, now: Micros, from: SocketAddr, packet: &[u8]) -> SocketAddr {
        if let Some(probe) = Probe::decode(packet) {
            self.take_probe(now, from, probe);
        }
        let Some((_, link)) = self.with_address(from) else { return from };
        if is_quic(packet) {
            link.was_forwarded = false;
            link.paths.hear(now);
        }
        link.address
    }

    fn nonce_for(&self, id: LinkId, address: SocketAddr) -> [u8; 8] {
        prefix(sign(&self.key, &[&id.to_le_bytes(), address.to_string().as_bytes()]))
    }

    /// Each end sends directly only once the other has proved its address, and so knows which link the packets belong to.
    fn take_probe(&mut self, now: Micros, from: SocketAddr, probe: Probe) -> Option<()> {
        let id = probe.link();
        self.links.get_mut(&id).filter(|link| link.is_open)?.answers.take(now, 1).then_some(())?;
        let (nonce, link) = (self.nonce_for(id, from), self.links.get_mut(&id)?);
        let is_proven = probe.echo == nonce;
        if is_proven && self.by_address.insert(from, id) != Some(id) {
            link.proven.push(from);
            let oldest = (link.proven.len() > MAX_ADDRESSES).then(|| link.proven.remove(0));
            oldest.filter(|it| self.by_address.get(it) == Some(&id)).map(|oldest| self.by_address.remove(&oldest));
        }
        let is_confirmed = is_proven && probe.is_proven;
        if is_confirmed {
            link.paths.confirm(now, from);
        }
        let answer = Probe { link: probe.link, nonce, echo: probe.nonce, is_proven, wants_answer: !is_confirmed };
        probe.wants_answer.then(|| self.outgoing.push(Outgoing::Direct(from, answer.encode())))
    }

    /// Sends what is due on one link.
    pub fn tick_link(&mut self, now: Micros, id: LinkId) {
        let Some(due) = self.links.get_mut(&id).filter(|link| link.is_open).map(|link| link.paths.tick(now)) else {
            return;
        };
        for address in due.probes {
            let probe = Probe {
                link: id.to_le_bytes(),
                nonce: self.nonce_for(id, address),
                echo: [0; 8],
                is_proven: false,
                wants_answer: true,
            };
            self.outgoing.push(Outgoing::Direct(address, probe.encode()));
        }
        if due.addresses {
            self.outgoing.push(Outgoing::Forwarded(id, encode_addresses(&self.own)));
        }
    }

    pub fn tick(&mut self, now: Micros) {
        for (id, link) in self.links.extract_if(|_, link| link.holders == 0 && now - link.used_at > UNUSED_FOR) {
            for address in link.proven.iter().chain([&link.address]) {
                if self.by_address.get(address) == Some(&id) {
                    self.by_address.remove(address);
                }
            }
        }
        let used = self.links.iter().filter(|(_, link)| link.holders > 0).map(|(id, _)| *id);
        Vec::from_iter(used).into_iter().for_each(|id| self.tick_link(now, id));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probes(table: &mut Table) -> Vec<Vec<u8>> {
        table
            .outgoing
            .drain(..)
            .filter_map(|it| if let Outgoing::Direct(_, packet) = it { Some(packet) } else { None })
            .collect()
    }

    #[test]
    fn a_path_is_used_only_when_both_ends_have_proved_it_and_a_closed_link_answers_nothing() {
        let addresses: [SocketAddr; 2] = ["192.0.2.1:1", "192.0.2.2:2"].map(|it| it.parse().unwrap());
        let mut ends = addresses.map(Table::new);
        ends[0].add(0, 7).unwrap().is_guest = true;
        ends[0].take_forwarded(0, 7, &encode_addresses(&addresses[1..]));
        let mut packets = probes(&mut ends[0]);
        ends[1].add(0, 7);
        ends[1].take_direct(0, addresses[0], &packets[0]);
        assert!(ends[1].outgoing.is_empty());

        ends[1].add(0, 7).unwrap().is_open = true;
        let mut is_direct = Vec::new();
        for to in [1, 0, 1, 0] {
            ends[to].take_direct(0, addresses[1 - to], &packets[0]);
            let answers = probes(&mut ends[to]);
            assert!(answers.iter().map(Vec::len).sum::<usize>() <= packets[0].len());
            packets = answers;
            is_direct.push(ends[to].get_mut(7).unwrap().paths.destination(true).is_some());
        }
        assert_eq!((is_direct, packets.len()), (vec![false, false, true, true], 0));
        assert!(is_virtual(ends[1].take_direct(0, addresses[0], &[0x40])));
    }
}
