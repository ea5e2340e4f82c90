//! How relays join a hub's fleet, and how a match is sent to one.

use super::{ClientId, Entry, Outcome, PLACEMENT_KEPT_FOR, Registry, TERM_KEPT_FOR, WARM_UP};
use crate::{
    MAX_NAME_BYTES,
    quic::hub::{
        HubRefusal,
        protocol::{Answer, Enlistment, MatchKey, Offer, id_of},
        relays::{FleetRelay, MAX_RELAYS},
    },
    time::Micros,
};

impl Registry {
    pub(super) fn enlist(&mut self, from: ClientId, enlistment: &Enlistment) -> Result<Answer, HubRefusal> {
        self.config
            .fleet_key
            .as_ref()
            .filter(|key| key.is_proof(&enlistment.fingerprint, &enlistment.proof))
            .ok_or(HubRefusal::WrongKey)?;
        if enlistment.game.len().max(enlistment.region.len()) > MAX_NAME_BYTES || enlistment.addresses.is_empty() {
            return Err(HubRefusal::Malformed);
        }
        if self.fleet.0.len() >= MAX_RELAYS && !self.fleet.0.contains_key(&from) {
            return Err(HubRefusal::Full);
        }
        let matches = self.clients[&from].matches.len() as u32;
        self.fleet.0.insert(from, FleetRelay { enlistment: enlistment.clone(), matches, offered: 0 });
        Ok(Answer::Done)
    }

    /// The line of the gateway of the relay that has a match, if that relay is of the fleet and has one.
    #[cfg(feature = "gateway")]
    pub fn gateway_of(&self, id: &super::MatchId) -> Option<String> {
        self.fleet.0.get(&self.holder_of(id)?)?.enlistment.gateway.clone()
    }

    /// Offers the relay that has the match, or else one that is to have it.
    pub(super) fn place(
        &mut self,
        now: Micros,
        (game, region): (&str, Option<&str>),
        key: &MatchKey,
        is_checked: bool,
    ) -> Result<Outcome, HubRefusal> {
        let id = id_of(key);
        let (relays, term) = match self.matches.get(&id) {
            Some(Entry { held: Some((holder, _)), term, .. }) if is_checked => (vec![*holder], *term),
            Some(Entry { held: Some((holder, _)), .. }) => return Ok(Outcome::Check(*holder)),
            Some(Entry { placed: Some((relay, at)), term, .. })
                if now - at < PLACEMENT_KEPT_FOR
                    && self.fleet.0.get(relay).is_some_and(|it| it.enlistment.capacity > 0) =>
            {
                // That relay may have died too.
                if !is_checked {
                    return Ok(Outcome::Check(*relay));
                }
                (vec![*relay], *term)
            }
            None if region.is_none() => (self.fleet.choose(game, None), 0),
            None if now < WARM_UP => return Err(HubRefusal::RelayRuns),
            None if self.matches.len() >= self.config.capacity => return Err(HubRefusal::Full),
            _ => {
                let relay = *self.fleet.choose(game, region.or(Some(""))).first().ok_or(HubRefusal::NoRelay)?;
                // The clock keeps the terms rising across a restart, which forgets them.
                let seconds = self.seconds(now) as u32;
                let entry = self.matches.entry(id).or_default();
                *entry = Entry {
                    term: entry.term.saturating_add(1).max(seconds),
                    placed: Some((relay, now)),
                    is_of_fleet: true,
                    kept_until: now + TERM_KEPT_FOR,
                    ..Entry::default()
                };
                (vec![relay], entry.term)
            }
        };
        let offer = |relay: &ClientId| {
            let Enlistment { fingerprint, addresses, .. } = self.fleet.0.get(relay)?.enlistment.clone();
            Some(Offer {
                fingerprint,
                addresses,
                permit: self.config.fleet_key.as_ref()?.permit(&fingerprint, &id, term),
            })
        };
        let offers = Some(Vec::from_iter(relays.iter().filter_map(offer))).filter(|offers| !offers.is_empty());
        Ok(Outcome::Answer(Answer::Offers(offers.ok_or(HubRefusal::NoRelay)?)))
    }
}
