//! The links on which a hub forwards, each between one guest and the relay of one match.

use super::{ClientId, Registry};
use crate::{
    quic::{
        hub::{
            HubRefusal,
            protocol::{Answer, MatchId},
        },
        links::LinkId,
    },
    time::Micros,
    token_bucket::TokenBucket,
};

const MAX_LINKS_PER_CLIENT: usize = 8;
/// What is forwarded from a guest, and what is forwarded to it, in bytes a second. A short packet counts as the least.
const QUOTA: usize = 256 << 10;
const LEAST_PACKET_BYTES: usize = 256;

pub fn new_quota() -> TokenBucket {
    TokenBucket::new(4 * QUOTA, QUOTA)
}

impl Registry {
    /// Whom a forwarded datagram is for.
    pub fn route(&mut self, now: Micros, from: ClientId, datagram: &[u8]) -> Option<ClientId> {
        let (guest, id) = *self.links.get(&LinkId::from_le_bytes(*datagram.first_chunk()?))?;
        let (host, _) = self.matches.get(&id)?.held.as_ref()?;
        let (to, way) = [(guest, *host), (*host, guest)]
            .into_iter()
            .zip(0..)
            .find_map(|((sender, to), way)| (sender == from).then_some((to, way)))?;
        if !self.clients.get_mut(&guest)?.quotas[way].take(now, datagram.len().max(LEAST_PACKET_BYTES)) {
            self.stats.over_quota += 1;
            return None;
        }
        self.stats.forwarded_packets += 1;
        self.stats.forwarded_bytes += datagram.len() as u64;
        Some(to)
    }

    pub(super) fn open(&mut self, from: ClientId, link: LinkId, id: &MatchId) -> Result<Answer, HubRefusal> {
        let (holder, registration) =
            self.matches.get(id).and_then(|it| it.held.as_ref()).ok_or(HubRefusal::UnknownMatch)?;
        let fingerprint = registration.fingerprint;
        if let Some(relay) = self.fleet.0.get(holder) {
            return Ok(Answer::Opened(fingerprint, relay.enlistment.addresses.clone()));
        }
        // A guest whose address has changed comes back with the same link.
        if self.links.get(&link).is_some_and(|(_, other)| other != id) {
            return Err(HubRefusal::Malformed);
        }
        self.links.insert(link, (from, *id));
        let links = &mut self.clients.get_mut(&from).ok_or(HubRefusal::Malformed)?.links;
        links.retain(|other| *other != link);
        links.push_back(link);
        if let Some(oldest) = (links.len() > MAX_LINKS_PER_CLIENT).then(|| links.pop_front()).flatten() {
            self.close_link(from, oldest);
        }
        Ok(Answer::Opened(fingerprint, Vec::new()))
    }

    pub(super) fn close_link(&mut self, guest: ClientId, link: LinkId) {
        if self.links.get(&link).is_some_and(|(owner, _)| *owner == guest) {
            self.links.remove(&link);
        }
    }
}
