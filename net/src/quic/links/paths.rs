//! One link's choice between a direct path and the hub, and when it probes.

use std::net::{IpAddr, SocketAddr};

use super::is_virtual;
use crate::time::{MILLISECOND, Micros, SECOND};

/// A direct path that is quiet for this long is probed, and after the longer time it is given up.
const QUIET: Micros = 400 * MILLISECOND;
const DEAD: Micros = 1200 * MILLISECOND;
const FIRST_GAP: Micros = 100 * MILLISECOND;
const LONGEST_GAP: Micros = 10 * SECOND;
/// These take about four minutes. After that the link stays with the hub, until an address changes.
const MAX_ROUNDS: u32 = 40;
/// How often a peer can change its addresses.
const MAX_CHANGES: u32 = 16;

#[derive(Default)]
pub struct Paths {
    candidates: Vec<SocketAddr>,
    /// The last direct path that worked.
    direct: Option<SocketAddr>,
    is_direct: bool,
    heard_at: Micros,
    changes: u32,
    rounds: u32,
    gap: Micros,
    next_round: Micros,
}

/// What a link must send now.
#[derive(Debug, Default, PartialEq)]
pub struct Due {
    pub probes: Vec<SocketAddr>,
    /// Whether to send the node's addresses through the hub.
    pub addresses: bool,
}

fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_private() || ip.is_loopback(),
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_loopback(),
    }
}

/// Whether a peer may name this address. Only one on this machine can have a loopback address.
pub fn is_fit_for_peer(address: SocketAddr, is_on_this_machine: bool) -> bool {
    let ip = address.ip().to_canonical();
    let is_link_local = match ip {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    };
    !(is_virtual(address) || address.port() == 0 || is_link_local || ip.is_unspecified() || ip.is_multicast())
        && (!ip.is_loopback() || is_on_this_machine)
}

/// The LAN is probed only for a peer that says it is behind the same router.
fn may_probe(address: SocketAddr, theirs: IpAddr, ours: IpAddr) -> bool {
    is_fit_for_peer(address, ours.is_loopback())
        && (!is_private(address.ip().to_canonical()) || theirs == ours || is_private(ours))
}

impl Paths {
    /// Where to send, or `None` for the hub. Without a hub, a path that has gone quiet is still the best there is.
    pub fn destination(&self, has_hub: bool) -> Option<SocketAddr> {
        self.direct.filter(|_| self.is_direct || !has_hub)
    }

    /// Takes the peer's addresses. `seen_as` is where the hub sees this node.
    pub fn set_candidates(&mut self, now: Micros, mut addresses: Vec<SocketAddr>, seen_as: IpAddr) {
        let Some(theirs) = addresses.first().map(SocketAddr::ip) else { return };
        addresses.retain(|address| may_probe(*address, theirs, seen_as));
        if addresses != self.candidates && self.changes < MAX_CHANGES {
            self.changes += 1;
            self.candidates = addresses;
            self.probe_afresh(now);
        }
    }

    pub fn probe_afresh(&mut self, now: Micros) {
        (self.next_round, self.rounds, self.gap) = (now, 0, 0);
    }

    /// Notes that both ends have proved this path. The first to be proved is the fastest, so it stays while it works.
    pub fn confirm(&mut self, now: Micros, address: SocketAddr) {
        if !self.is_direct {
            (self.direct, self.is_direct) = (Some(address), true);
        }
        self.hear(now);
    }

    /// Notes that something has come by a direct path.
    pub fn hear(&mut self, now: Micros) {
        self.heard_at = now;
    }

    pub fn tick(&mut self, now: Micros) -> Due {
        if self.is_direct && now - self.heard_at > DEAD {
            self.is_direct = false;
            self.probe_afresh(now);
        }
        if self.is_direct {
            return Due {
                probes: Vec::from_iter(self.direct.filter(|_| now - self.heard_at > QUIET)),
                addresses: false,
            };
        }
        if now < self.next_round || self.rounds == MAX_ROUNDS {
            return Due::default();
        }
        self.gap = (self.gap * 13 / 10).clamp(FIRST_GAP, LONGEST_GAP);
        (self.rounds, self.next_round) = (self.rounds + 1, now + self.gap);
        let last = self.direct.filter(|last| !self.candidates.contains(last));
        Due { probes: self.candidates.iter().copied().chain(last).collect(), addresses: true }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probed(addresses: &[&str], seen_as: &str) -> Vec<String> {
        let mut paths = Paths::default();
        paths.set_candidates(0, addresses.iter().map(|it| it.parse().unwrap()).collect(), seen_as.parse().unwrap());
        paths.tick(0).probes.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn only_a_neighbour_can_name_addresses_on_the_lan() {
        let addresses = [
            "192.0.2.1:1",
            "10.0.0.2:1",
            "127.0.0.1:1",
            "[::ffff:127.0.0.1]:1",
            "169.254.0.1:1",
            "224.0.0.1:1",
            "[2001:db8::1]:1",
        ];
        assert_eq!(probed(&addresses, "192.0.2.9"), ["192.0.2.1:1", "[2001:db8::1]:1"]);
        assert_eq!(probed(&addresses, "192.0.2.1"), ["192.0.2.1:1", "10.0.0.2:1", "[2001:db8::1]:1"]);
    }

    #[test]
    fn a_dead_path_is_given_up_and_probed_a_bounded_number_of_times() {
        let (mut paths, address) = (Paths::default(), "192.0.2.1:1".parse().unwrap());
        paths.confirm(0, address);
        assert_eq!((paths.tick(QUIET), paths.destination(true)), (Due::default(), Some(address)));
        let probes: usize = (1..100_000).map(|step| paths.tick(DEAD + step * FIRST_GAP).probes.len()).sum();
        assert_eq!(
            (probes, paths.destination(true), paths.destination(false)),
            (MAX_ROUNDS as usize, None, Some(address))
        );
    }
}
