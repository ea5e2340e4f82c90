//! A hub's tables and rules, as a state machine without I/O.

use std::{
    collections::{BTreeSet, HashMap, HashSet, VecDeque},
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use phalanx_engine::wire;

use super::{
    Code, FleetKey, HubRefusal, Listing,
    placement::{Fleet, FleetRelay, MAX_RELAYS},
    protocol::{Answer, Enlistment, MAX_LISTED, MatchId, MatchKey, Offer, Question, Registration, VERSION, id_of},
    sites::Sites,
};
use crate::{
    MAX_NAME_BYTES,
    quic::{address::canonical, handshakes::site_of, links::LinkId, tls::sign},
    time::{Micros, SECOND},
    token_bucket::TokenBucket,
};

/// A code expires this long after it was given, or sooner when its match is gone.
pub const CODE_LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// A started match that has lost its relay keeps its term for longer than any of its clients waits.
const TERM_KEPT_FOR: Micros = 900 * SECOND;
/// After a start, the relays that still run need this long to register again.
const WARM_UP: Micros = 5 * SECOND;
/// All who ask within this long are sent to the same relay.
const PLACEMENT_KEPT_FOR: Micros = 15 * SECOND;
const MAX_LINKS_PER_CLIENT: usize = 8;
/// What is forwarded from a guest, and what is forwarded to it, in bytes a second. A short packet counts as the least.
const QUOTA: usize = 256 << 10;
const LEAST_PACKET_BYTES: usize = 256;

pub type ClientId = u64;

/// A hub's settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HubConfig {
    /// The most connections, and the most matches: 200,000 by default.
    pub capacity: usize,
    /// The most of each from one IPv4 address or IPv6 /48: 256 by default. The limits on its requests grow with this.
    pub per_address: usize,
    /// Lets relays that have this key join the hub's fleet. By default there is no fleet.
    pub fleet_key: Option<FleetKey>,
}

impl Default for HubConfig {
    fn default() -> Self {
        Self { capacity: 200_000, per_address: 256, fleet_key: None }
    }
}

/// What a hub holds now, and what it has done since it started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HubStats {
    /// The hosts, guests and relays that are connected.
    pub clients: u64,
    /// The matches that it knows, with those that have lately lost their relay.
    pub matches: u64,
    /// The relays of the fleet.
    pub relays: u64,
    /// How many matches those can run.
    pub relay_capacity: u64,
    /// How many they do run.
    pub relay_matches: u64,
    /// The packets that it has forwarded.
    pub forwarded_packets: u64,
    /// Their bytes.
    pub forwarded_bytes: u64,
    /// The packets that were over a quota.
    pub over_quota: u64,
    /// The codes that were asked for and that it did not know.
    pub unknown_codes: u64,
    /// The connections and requests that it has refused for a limit or for lack of a relay.
    pub refusals: u64,
}

struct Client {
    address: SocketAddr,
    site: IpAddr,
    matches: HashSet<MatchId>,
    links: VecDeque<LinkId>,
    /// For what it sends as a guest, and for what it gets.
    quotas: [TokenBucket; 2],
}

#[derive(Default)]
struct Entry {
    held: Option<(ClientId, Registration)>,
    code: Option<(Code, u64)>,
    /// The last relay's, which outlast it.
    owner: Option<[u8; 16]>,
    term: u32,
    placed: Option<(ClientId, Micros)>,
    is_of_fleet: bool,
    kept_until: Micros,
}

/// What comes of a question.
pub enum Outcome {
    Answer(Answer),
    /// Ask again, once this client has been found to answer or has been removed.
    Check(ClientId),
}

pub struct Registry {
    config: HubConfig,
    secret: [u8; 32],
    /// When it was made, in seconds since 1970.
    epoch: u64,
    clients: HashMap<ClientId, Client>,
    clients_made: u64,
    sites: Sites,
    matches: HashMap<MatchId, Entry>,
    by_code: HashMap<Code, MatchId>,
    /// The matches that are listed, by their game.
    public: BTreeSet<(String, MatchId)>,
    links: HashMap<LinkId, (ClientId, MatchId)>,
    fleet: Fleet,
    stats: HubStats,
}

impl Registry {
    pub fn new(config: HubConfig, secret: [u8; 32], epoch: u64) -> Self {
        Self {
            sites: Sites::new(config.per_address.min(config.capacity)),
            config,
            secret,
            epoch,
            clients: HashMap::new(),
            clients_made: 0,
            matches: HashMap::new(),
            by_code: HashMap::new(),
            public: BTreeSet::new(),
            links: HashMap::new(),
            fleet: Fleet::default(),
            stats: HubStats::default(),
        }
    }

    pub fn stats(&self) -> HubStats {
        let sum = |of: fn(&FleetRelay) -> u32| self.fleet.0.values().map(|relay| u64::from(of(relay))).sum();
        HubStats {
            clients: self.clients.len() as u64,
            matches: self.matches.len() as u64,
            relays: self.fleet.0.len() as u64,
            relay_capacity: sum(|relay| relay.enlistment.capacity),
            relay_matches: sum(|relay| relay.matches),
            ..self.stats
        }
    }

    /// The address must be proved.
    pub fn connect(&mut self, now: Micros, address: SocketAddr) -> Option<ClientId> {
        let (site, share, has_room) =
            (site_of(address.ip()), self.sites.share, self.clients.len() < self.config.capacity);
        let Some(counts) = self.sites.get(now, site).ok().filter(|it| has_room && it.clients < share) else {
            self.stats.refusals += 1;
            return None;
        };
        counts.clients += 1;
        self.clients_made += 1;
        let quotas = [(); 2].map(|()| TokenBucket::new(4 * QUOTA, QUOTA));
        let client =
            Client { address: canonical(address), site, matches: HashSet::new(), links: VecDeque::new(), quotas };
        self.clients.insert(self.clients_made, client);
        Some(self.clients_made)
    }

    pub fn disconnect(&mut self, now: Micros, id: ClientId) {
        let matches = self.clients.get(&id).map(|client| client.matches.clone()).unwrap_or_default();
        matches.iter().for_each(|it| self.release(now, it));
        let Some(client) = self.clients.remove(&id) else { return };
        client.links.iter().for_each(|link| self.close_link(id, *link));
        self.sites.get(now, client.site).into_iter().for_each(|site| site.clients -= 1);
        self.fleet.0.remove(&id);
    }

    fn close_link(&mut self, guest: ClientId, link: LinkId) {
        if self.links.get(&link).is_some_and(|(owner, _)| *owner == guest) {
            self.links.remove(&link);
        }
    }

    /// Forgets what has expired. Call it every few seconds.
    pub fn sweep(&mut self, now: Micros) {
        // No address's share counts the entries without a relay, so those must not crowd out the others.
        let haste =
            if self.matches.len() > self.config.capacity / 2 { TERM_KEPT_FOR - 2 * PLACEMENT_KEPT_FOR } else { 0 };
        self.matches.retain(|_, entry| entry.held.is_some() || now + haste < entry.kept_until);
        self.sites.sweep(now);
        self.fleet.forget_offers();
    }

    /// Whom a forwarded datagram is for. A link joins one guest with the relay of one match, and nobody else.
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

    /// `is_checked` says that an [`Outcome::Check`] of this question has been done.
    pub fn answer(&mut self, now: Micros, from: ClientId, question: &Question, is_checked: bool) -> Outcome {
        self.try_answer(now, from, question, is_checked).unwrap_or_else(|refusal| {
            self.stats.refusals +=
                u64::from(matches!(refusal, HubRefusal::TooFast | HubRefusal::Full | HubRefusal::NoRelay));
            Outcome::Answer(Answer::Refused(refusal))
        })
    }

    fn try_answer(
        &mut self,
        now: Micros,
        from: ClientId,
        question: &Question,
        is_checked: bool,
    ) -> Result<Outcome, HubRefusal> {
        let &Client { address, site, .. } = self.clients.get(&from).ok_or(HubRefusal::Malformed)?;
        let cost = match question {
            _ if self.fleet.0.contains_key(&from) || is_checked => 0,
            Question::Place { key, .. } if !self.matches.get(&id_of(key)).is_some_and(|entry| entry.is_of_fleet) => 256,
            Question::List(_) => 128,
            _ => 2,
        };
        self.sites.charge(now, site, cost)?;
        let answer = match question {
            Question::Hello(VERSION) => Answer::Welcome(address),
            Question::Hello(_) => return Err(HubRefusal::OtherVersion(VERSION)),
            Question::Ping => Answer::Done,
            Question::Register(registration) => return self.register(now, from, registration, is_checked),
            Question::Unregister(id) => {
                if self.holder_of(id) == Some(from) {
                    self.release(now, id);
                }
                Answer::Done
            }
            Question::LookUp(code) => self.look_up(now, site, *code)?,
            Question::List(game) => Answer::Listed(self.list(game)),
            Question::Open(link, id) => self.open(from, *link, id)?,
            Question::Enlist(enlistment) => self.enlist(from, enlistment)?,
            Question::Place { game, key, region } => {
                return self.place(now, (game, region.as_deref()), key, is_checked);
            }
        };
        Ok(Outcome::Answer(answer))
    }

    fn holder_of(&self, id: &MatchId) -> Option<ClientId> {
        self.matches.get(id)?.held.as_ref().map(|(holder, _)| *holder)
    }

    fn seconds(&self, now: Micros) -> u64 {
        self.epoch + (now / SECOND) as u64
    }

    fn is_fresh(&self, now: Micros, issued: u64) -> bool {
        // The clock may have been set back a little by a restart.
        (self.seconds(now) + 60).checked_sub(issued).is_some_and(|age| age < CODE_LIFETIME.as_secs())
    }

    fn register(
        &mut self,
        now: Micros,
        from: ClientId,
        new: &Registration,
        is_checked: bool,
    ) -> Result<Outcome, HubRefusal> {
        let (id, site) = (id_of(&new.key), self.clients[&from].site);
        if !new.listing.as_ref().is_none_or(Listing::is_within_limits) {
            return Err(HubRefusal::Malformed);
        }
        let is_of_fleet = self.fleet.0.contains_key(&from);
        match self.matches.get(&id) {
            Some(entry) if entry.owner.is_none_or(|owner| owner == new.owner) && new.term >= entry.term => {}
            Some(entry) if new.term <= entry.term => return Err(HubRefusal::Superseded),
            Some(Entry { held: Some(_), .. }) if is_checked => return Err(HubRefusal::RelayRuns),
            Some(Entry { held: Some((holder, _)), .. }) => return Ok(Outcome::Check(*holder)),
            Some(_) => {}
            None if self.matches.len() >= self.config.capacity => return Err(HubRefusal::Full),
            None if now < WARM_UP && !new.has_started && new.term > 0 && !is_of_fleet => {
                return Err(HubRefusal::RelayRuns);
            }
            None => {}
        }
        let share = if is_of_fleet || self.holder_of(&id) == Some(from) { usize::MAX } else { self.sites.share };
        if self.sites.get(now, site)?.matches >= share {
            return Err(HubRefusal::Full);
        }
        // A match that has started takes up room for longer, so it costs more.
        if !is_of_fleet && !self.matches.contains_key(&id) {
            self.sites.charge(now, site, 8)?;
        }
        self.release(now, &id);
        let code = new.secret.map(|_| self.code_for(now, new));
        self.by_code.extend(code.map(|(code, _)| (code, id)));
        self.public.extend(new.listing.iter().filter(|_| code.is_some()).map(|listing| (listing.game.clone(), id)));
        self.sites.get(now, site)?.matches += 1;
        self.clients.entry(from).and_modify(|client| _ = client.matches.insert(id));
        self.fleet.0.entry(from).and_modify(|relay| relay.matches += 1);
        self.matches.insert(
            id,
            Entry {
                held: Some((from, new.clone())),
                code,
                owner: Some(new.owner),
                term: new.term,
                is_of_fleet,
                ..Entry::default()
            },
        );
        Ok(Outcome::Answer(Answer::Registered(code)))
    }

    /// The code follows from the key, so the match gets the same one after a restart or a handover.
    fn code_for(&self, now: Micros, registration: &Registration) -> (Code, u64) {
        let mut issued = registration.issued.filter(|issued| self.is_fresh(now, *issued)).unwrap_or(self.seconds(now));
        loop {
            let tag = sign(&self.secret, &[&registration.key, &issued.to_le_bytes()]);
            let code = Code::from_bits(u64::from_le_bytes(*tag.first_chunk().expect("a tag has 32 bytes")));
            if !self.by_code.contains_key(&code) {
                return (code, issued);
            }
            issued = issued.wrapping_sub(1);
        }
    }

    /// Takes a match from its relay.
    fn release(&mut self, now: Micros, id: &MatchId) {
        let Some(entry) = self.matches.get_mut(id) else { return };
        let Some((holder, registration)) = entry.held.take() else { return };
        entry.kept_until = now + if registration.has_started || registration.term > 0 { TERM_KEPT_FOR } else { 0 };
        // A successor that nobody came to must not shut out the relay that still has the players.
        if entry.is_of_fleet && !registration.has_started {
            (entry.owner, entry.term) = (None, 0);
        }
        entry.code.take().map(|(code, _)| self.by_code.remove(&code));
        registration.listing.map(|listing| self.public.remove(&(listing.game, *id)));
        self.fleet.0.entry(holder).and_modify(|relay| relay.matches = relay.matches.saturating_sub(1));
        if let Some(client) = self.clients.get_mut(&holder) {
            client.matches.remove(id);
            self.sites.get(now, client.site).into_iter().for_each(|site| site.matches -= 1);
        }
    }

    fn look_up(&mut self, now: Micros, site: IpAddr, code: Code) -> Result<Answer, HubRefusal> {
        let found = self.by_code.get(&code).and_then(|id| {
            let entry = self
                .matches
                .get(id)
                .filter(|entry| entry.code.is_some_and(|(_, issued)| self.is_fresh(now, issued)))?;
            let (_, registration) = entry.held.as_ref()?;
            Some(Answer::Found(*id, registration.fingerprint, registration.secret?))
        });
        self.sites.try_code(now, site, found.is_some())?;
        self.stats.unknown_codes += u64::from(found.is_none());
        found.ok_or(HubRefusal::UnknownCode)
    }

    fn list(&self, game: &str) -> Vec<(Code, Listing)> {
        let listed =
            self.public.range((game.to_owned(), [0; 16])..=(game.to_owned(), [u8::MAX; 16])).filter_map(|(_, id)| {
                let entry = self.matches.get(id)?;
                Some((entry.code?.0, entry.held.as_ref()?.1.listing.clone()?))
            });
        listed.take(MAX_LISTED).collect()
    }

    fn open(&mut self, from: ClientId, link: LinkId, id: &MatchId) -> Result<Answer, HubRefusal> {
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

    fn enlist(&mut self, from: ClientId, enlistment: &Enlistment) -> Result<Answer, HubRefusal> {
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

    /// Offers the relay that has the match, or else one that is to have it.
    fn place(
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

/// Gives the fuzzer a hub's decoders and tables. The bytes are pieces, each after a byte for its sender and one for its length.
/// Returns whether any was a question or an answer.
pub fn fuzz(mut bytes: &[u8]) -> bool {
    let mut registry = Registry::new(
        HubConfig { capacity: 4, per_address: 2, fleet_key: "0123456789abcdef".parse().ok() },
        [0; 32],
        1 << 30,
    );
    let (mut clients, mut now, mut has_decoded) = ([None; 4], 0, false);
    while let [sender, length, rest @ ..] = bytes {
        let (piece, client) = (&rest[..rest.len().min((*length).into())], &mut clients[usize::from(sender % 4)]);
        (bytes, now) = (&rest[piece.len()..], now + Micros::from(sender / 4).pow(2) * SECOND);
        *client = client.or_else(|| registry.connect(now, ([192, 0, 2, sender % 2], 1).into()));
        let Some(id) = *client else { continue };
        has_decoded |= wire::decode::<Answer>(piece).is_ok();
        match wire::decode(piece) {
            Ok(question) => {
                has_decoded = true;
                registry.answer(now, id, &question, false);
                registry.answer(now, id, &question, true);
            }
            Err(_) if piece.is_empty() => registry.disconnect(now, client.take().unwrap_or(id)),
            Err(_) => _ = registry.route(now, id, piece),
        }
        registry.sweep(now);
    }
    has_decoded
}

#[cfg(test)]
mod tests;
