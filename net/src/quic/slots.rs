//! Counts connections, such as those that have yet to show a ticket, so that no address can take every slot.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    sync::{Arc, Mutex, MutexGuard},
};

use super::driver::lock;

/// The most connections to a [`Server`](super::Server) that have yet to show a ticket.
pub const MAX_HANDSHAKES: usize = 1024;
/// The most of those from one address. An IPv6 site counts as one, by the first 48 bits.
pub const MAX_HANDSHAKES_PER_ADDRESS: usize = 256;

#[derive(Clone)]
pub(super) struct Slots {
    most: usize,
    most_per_site: usize,
    counts: Arc<Mutex<Counts>>,
}

#[derive(Default)]
struct Counts {
    total: usize,
    by_site: HashMap<IpAddr, usize>,
}

/// One connection's slot, until it is dropped.
pub(super) struct Slot {
    slots: Slots,
    site: IpAddr,
}

#[derive(Debug, PartialEq)]
pub(super) enum NoSlot {
    /// The sender must first prove its address.
    Unproven,
    Full,
}

impl Slots {
    pub fn new(most: usize, most_per_site: usize) -> Self {
        Self { most, most_per_site, counts: Arc::default() }
    }

    pub fn for_handshakes() -> Self {
        Self::new(MAX_HANDSHAKES, MAX_HANDSHAKES_PER_ADDRESS)
    }

    #[cfg(feature = "gateway")]
    pub fn taken(&self) -> usize {
        self.counts().total
    }

    /// Only half of the slots go to senders that have not proved their address. So forged packets can take neither all
    /// slots nor all of another address's.
    pub fn take_slot(&self, address: IpAddr, is_proven: bool) -> Result<Slot, NoSlot> {
        let (site, mut counts) = (site_of(address), self.counts());
        let of_site = counts.by_site.get(&site).copied().unwrap_or(0);
        if !is_proven && (counts.total >= self.most / 2 || of_site >= self.most_per_site / 2) {
            return Err(NoSlot::Unproven);
        }
        if counts.total >= self.most || of_site >= self.most_per_site {
            return Err(NoSlot::Full);
        }
        counts.total += 1;
        counts.by_site.insert(site, of_site + 1);
        Ok(Slot { slots: self.clone(), site })
    }

    /// The next connection for which there is a slot. There is none once the endpoint is closed.
    pub async fn accept(&self, endpoint: &quinn::Endpoint) -> Option<(quinn::Incoming, Slot)> {
        loop {
            let incoming = endpoint.accept().await?;
            match self.take_slot(incoming.remote_address().ip(), incoming.remote_address_validated()) {
                Ok(slot) => return Some((incoming, slot)),
                Err(NoSlot::Unproven) => drop(incoming.retry()),
                Err(NoSlot::Full) => incoming.refuse(),
            }
        }
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        lock(&self.counts)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut counts = self.slots.counts();
        counts.total -= 1;
        if let Some(of_site @ 2..) = counts.by_site.remove(&self.site) {
            counts.by_site.insert(self.site, of_site - 1);
        }
    }
}

/// One home or office has a whole block of IPv6 addresses to choose from.
pub(super) fn site_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 80 << 80).into(),
        // A guest can have many links.
        ipv4 if super::links::is_virtual((ipv4, 0).into()) => std::net::Ipv4Addr::BROADCAST.into(),
        ipv4 => ipv4,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(handshakes: &Slots, address: &str, is_proven: bool) -> (Vec<Slot>, NoSlot) {
        let mut slots = Vec::new();
        loop {
            match handshakes.take_slot(address.parse().unwrap(), is_proven) {
                Ok(slot) => slots.push(slot),
                Err(refusal) => return (slots, refusal),
            }
        }
    }

    #[test]
    fn an_address_gets_its_share_and_gets_it_back() {
        let handshakes = Slots::for_handshakes();
        let (forged, refusal) = fill(&handshakes, "192.0.2.1", false);
        assert_eq!((forged.len(), refusal), (128, NoSlot::Unproven));
        let (proven, refusal) = fill(&handshakes, "::ffff:192.0.2.1", true);
        assert_eq!((proven.len(), refusal), (128, NoSlot::Full));
        drop((forged, proven));
        assert_eq!(fill(&handshakes, "192.0.2.1", true).0.len(), 256);
        assert!(handshakes.counts().by_site.is_empty());
    }

    #[test]
    fn an_ipv6_site_is_one_address_and_four_sites_fill_the_server() {
        let handshakes = Slots::for_handshakes();
        let sites = ["2001:db8:1::1", "2001:db8:2::1", "192.0.2.1"].map(|address| fill(&handshakes, address, true).0);
        assert_eq!(sites.each_ref().map(Vec::len), [256; 3]);
        assert_eq!(fill(&handshakes, "2001:db8:1:ffff::2", true).0.len(), 0);
        assert_eq!(fill(&handshakes, "192.0.2.2", false).1, NoSlot::Unproven);
        let (last, _) = fill(&handshakes, "192.0.2.2", true);
        assert_eq!((last.len(), fill(&handshakes, "192.0.2.3", true).0.len()), (256, 0));
    }
}
