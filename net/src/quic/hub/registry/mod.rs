//! A hub's tables and rules, as a state machine without I/O.

mod fleet;
mod forwarding;
mod fuzzing;

use std::{
    collections::{BTreeSet, HashMap, HashSet, VecDeque},
    net::{IpAddr, SocketAddr},
    time::Duration,
};

pub use fuzzing::fuzz;

use super::{
    Code, FleetKey, HubRefusal, Listing,
    protocol::{Answer, MAX_LISTED, MatchId, Question, Registration, VERSION, id_of},
    relays::{Fleet, FleetRelay},
    sites::Sites,
};
use crate::{
    quic::{
        address::canonical,
        links::LinkId,
        slots::site_of,
        tls::{prefix, sign},
    },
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
        let quotas = [(); 2].map(|()| forwarding::new_quota());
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

    /// Forgets what has expired. Call it every few seconds.
    pub fn sweep(&mut self, now: Micros) {
        // No address's share counts the entries without a relay, so those must not crowd out the others.
        let haste =
            if self.matches.len() > self.config.capacity / 2 { TERM_KEPT_FOR - 2 * PLACEMENT_KEPT_FOR } else { 0 };
        self.matches.retain(|_, entry| entry.held.is_some() || now + haste < entry.kept_until);
        self.sites.sweep(now);
        self.fleet.forget_offers();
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
            let code = Code::from_bits(u64::from_le_bytes(prefix(tag)));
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
}

#[cfg(test)]
mod tests;
