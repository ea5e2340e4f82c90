//! [`FleetRelay`], a dedicated relay that runs the matches which a hub sends it.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use phalanx_engine::{Game, SetupError, wire};
use quinn::RecvStream;
use tokio::{
    sync::{Semaphore, mpsc, watch},
    task::{JoinSet, spawn_blocking},
    time::{sleep, timeout},
};
use tracing::{info, warn};

use super::{
    Founding, Reply,
    placing::{UPLOAD_TIME, place},
};
use crate::{
    MAX_HISTORY_BYTES, MAX_NAME_BYTES, Relay, Succession,
    pieces::{Assembler, PIECE_BYTES},
    protocol::encode,
    quic::{
        Code, FleetKey, HostedMatch, HubAddress, HubError, Pending, Server,
        dial::resolve_all,
        driver::{Task, lock},
        hub::{
            protocol::{Enlistment, MatchId, Question, id_of},
            session::HubHandle,
        },
        messages::{self, Sender},
        note::Note,
        registration::Claim,
        server::Visitor,
    },
};

/// The largest charter, which is a setup and a match's history.
const MAX_CHARTER_BYTES: usize = 2 * MAX_HISTORY_BYTES;
const MAX_UPLOADS: usize = 16;
const MAX_VISITORS: usize = 4096;
/// A lobby that stays empty for this long is closed, and after the shorter time a successor that nobody comes to.
const EMPTY_LOBBY: Duration = Duration::from_secs(600);
const EMPTY_SUCCESSOR: Duration = Duration::from_secs(20);
const ROUND: Duration = Duration::from_millis(500);

/// How a relay joins a fleet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FleetConfig {
    /// The fleet's hub.
    pub hub: HubAddress,
    /// The key that the hub has too.
    pub key: FleetKey,
    /// Relays of one region count as equally near to any player. It has up to 64 bytes, and by default none.
    pub region: String,
    /// The most matches at once: 200 by default.
    pub capacity: u32,
    /// The line of the relay's own gateway, if it has one. The hub's gateway then sends browsers there, which is the shorter way.
    pub gateway: Option<String>,
}

impl FleetConfig {
    /// The defaults, for this hub.
    pub fn new(hub: HubAddress, key: FleetKey) -> Self {
        Self { hub, key, region: String::new(), capacity: 200, gateway: None }
    }
}

/// What a relay of a fleet runs now, and what it has done since it started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FleetStats {
    /// The matches that it runs.
    pub matches: u64,
    /// Their players and spectators.
    pub connections: u64,
    /// The matches that have begun here.
    pub opened: u64,
    /// The matches that have come from another relay.
    pub taken_over: u64,
    /// The matches that have ended in a desync.
    pub desyncs: u64,
}

/// A relay that runs the matches of one game which a hub sends it. It runs in the background until it is dropped.
pub struct FleetRelay {
    shared: Arc<Shared>,
    _tasks: [Task; 3],
}

struct Held {
    hosted: HostedMatch,
    /// It is kept until the match starts, so that the lobby can be handed on.
    charter: Option<Vec<u8>>,
    used_at: Instant,
}

struct Shared {
    config: FleetConfig,
    game: &'static str,
    build: fn(&[u8], Duration) -> Result<Relay, SetupError>,
    hub: HubHandle,
    /// It is 0 once the relay is to stop.
    capacity: watch::Sender<u32>,
    uploads: Semaphore,
    state: Mutex<State>,
}

struct State {
    server: Server,
    matches: HashMap<MatchId, Held>,
    /// The matches whose charters are arriving.
    arriving: HashSet<MatchId>,
    /// The capacity that the hub knows of.
    enlisted: Option<Result<u32, HubError>>,
    stats: FleetStats,
}

/// Keeps a match among those that are arriving.
struct Arriving<'a>(&'a Shared, MatchId);

impl Drop for Arriving<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).arriving.remove(&self.1);
    }
}

impl FleetRelay {
    /// Enlists a server with the hub. Players must be able to reach the server at its [addresses](Server::addresses).
    pub fn start<G: Game>(mut server: Server, config: FleetConfig) -> Result<Self, SetupError> {
        if config.region.len() > MAX_NAME_BYTES {
            return Err(SetupError::new(format!("a region's name can have at most {MAX_NAME_BYTES} bytes")));
        }
        let (driver, (sender, visitors)) = (server.driver.clone(), mpsc::channel(MAX_VISITORS));
        let _inside = driver.handle().enter();
        server.use_hub(config.hub.clone());
        server.take_visitors(sender);
        let shared = Arc::new(Shared {
            game: G::game_id().name,
            build: Relay::from_charter::<G>,
            hub: server.node.hub(&config.hub).handle(),
            capacity: watch::Sender::new(config.capacity),
            uploads: Semaphore::new(MAX_UPLOADS),
            state: Mutex::new(State {
                server,
                matches: HashMap::new(),
                arriving: HashSet::new(),
                enlisted: None,
                stats: FleetStats::default(),
            }),
            config,
        });
        let _tasks = [
            Task::spawn(shared.clone().stay_enlisted()),
            Task::spawn(shared.clone().receive(visitors)),
            Task::spawn(shared.clone().tidy()),
        ];
        Ok(Self { shared, _tasks })
    }

    /// Whether the hub knows this relay now, or why not. It is `None` while that is being found out.
    pub fn status(&self) -> Option<Result<(), HubError>> {
        lock(&self.shared.state).enlisted.clone().map(|enlisted| enlisted.map(drop))
    }

    /// What it runs, and what it has done.
    pub fn stats(&self) -> FleetStats {
        let state = lock(&self.shared.state);
        let connections = state.matches.values().map(|held| held.hosted.connections() as u64).sum();
        FleetStats { matches: state.matches.len() as u64, connections, ..state.stats }
    }

    /// Takes no more matches, and hands those that it has to other relays. Their players follow, and their codes and tickets stay
    /// good. The result is how many lobbies no relay took.
    pub fn drain(&self) -> Pending<usize> {
        let driver = lock(&self.shared.state).server.driver.clone();
        Pending::start(&driver, self.shared.clone().drain())
    }
}

impl Shared {
    async fn stay_enlisted(self: Arc<Self>) {
        let mut capacities = self.capacity.subscribe();
        loop {
            let (capacity, (named, fingerprint)) = (*capacities.borrow_and_update(), {
                let server = &lock(&self.state).server;
                (server.addresses.clone(), server.fingerprint)
            });
            let found = resolve_all(&named).await.unwrap_or_default().into_iter().map(|(_, address)| address);
            let (game, region, proof) =
                (self.game.into(), self.config.region.clone(), self.config.key.proof(&fingerprint));
            let enlistment = Enlistment {
                proof,
                game,
                region,
                fingerprint,
                addresses: found.take(crate::MAX_ADDRESSES).collect(),
                capacity,
                gateway: self.config.gateway.clone(),
            };
            let result = self.hub.ask(&Question::Enlist(enlistment)).await;
            lock(&self.state).enlisted = Some(result.as_ref().map(|_| capacity).map_err(HubError::clone));
            match result {
                Ok((_, quic)) => tokio::select! {
                    _ = quic.closed() => lock(&self.state).enlisted = None,
                    _ = capacities.changed() => {}
                },
                Err(_) => sleep(ROUND).await,
            }
        }
    }

    async fn receive(self: Arc<Self>, mut visitors: mpsc::Receiver<Visitor>) {
        let mut visits = JoinSet::new();
        loop {
            tokio::select! {
                Some(visitor) = visitors.recv(), if visits.len() < MAX_VISITORS => drop(visits.spawn(timeout(UPLOAD_TIME, self.clone().visit(visitor)))),
                Some(_) = visits.join_next() => {}
                else => return,
            }
        }
    }

    async fn visit(self: Arc<Self>, (quic, outgoing, mut incoming, message): Visitor) {
        let mut sender = Sender::new(quic.clone(), outgoing);
        let reply = self.found(&message, &mut sender, &mut incoming).await.map_or_else(Reply::Refused, Reply::Running);
        sender.send(&encode(&reply)).await;
        timeout(10 * ROUND, quic.closed()).await.ok();
    }

    /// Takes the match that a visitor brings, unless another has brought it first.
    async fn found(&self, message: &[u8], sender: &mut Sender, incoming: &mut RecvStream) -> Result<Code, String> {
        let Founding { permit, note } = wire::decode(message).map_err(|_| "the request is malformed")?;
        let (key, fingerprint) = (note.key.ok_or("the request is malformed")?, lock(&self.state).server.fingerprint);
        let id = Some(id_of(&key))
            .filter(|id| self.config.key.is_permit(&fingerprint, id, &permit))
            .ok_or("the hub has not sent this match")?;
        loop {
            let is_first = {
                let mut state = lock(&self.state);
                match state.matches.get(&id).map(|held| held.hosted.code()) {
                    Some(Some(code)) => return code.map_err(|error| error.to_string()),
                    Some(None) => false,
                    None if state.arriving.contains(&id) => false,
                    None if state.matches.len() + state.arriving.len() >= *self.capacity.borrow() as usize => {
                        return Err("it is full".into());
                    }
                    None => state.arriving.insert(id),
                }
            };
            if is_first {
                let _arriving = Arriving(self, id);
                let (charter, build) = (self.download(sender, incoming).await?, self.build);
                let (built, charter) = spawn_blocking(move || (build(&charter, Duration::ZERO), charter))
                    .await
                    .map_err(|_| "the game failed")?;
                let note = Note { region: self.config.region.clone(), ..note.clone() };
                self.hold(id, built.map_err(|error| error.to_string())?, charter, note, (key, permit.term))?;
            }
            sleep(Duration::from_millis(10)).await;
        }
    }

    async fn download(&self, sender: &mut Sender, incoming: &mut RecvStream) -> Result<Vec<u8>, String> {
        let (_turn, mut pieces) = (self.uploads.acquire().await, Assembler::default());
        sender.send(&encode(&Reply::Send)).await;
        for _ in 0..=MAX_CHARTER_BYTES / PIECE_BYTES {
            // One who stalls must not keep the match's other players from bringing it.
            match timeout(10 * ROUND, messages::receive(incoming))
                .await
                .ok()
                .flatten()
                .ok_or("the match did not arrive")?
            {
                piece if piece.is_empty() => return Ok(pieces.take().ok_or("the match is malformed")?),
                piece => pieces.add(&piece),
            }
        }
        Err(format!("a match on a fleet can have at most {} MiB of setup and history", MAX_CHARTER_BYTES >> 20))
    }

    fn hold(
        &self,
        id: MatchId,
        mut relay: Relay,
        charter: Vec<u8>,
        note: Note,
        (key, term): ([u8; 16], u32),
    ) -> Result<(), String> {
        relay.allow_handover(Succession::Fleet).map_err(|error| error.to_string())?;
        if relay.succession() != Some(Succession::Fleet) || *self.capacity.borrow() == 0 {
            return Err("it cannot take this match".into());
        }
        let (mut state, is_new) = (lock(&self.state), !relay.is_gathering());
        info!(is_new, "takes a match");
        *(if is_new { &mut state.stats.opened } else { &mut state.stats.taken_over }) += 1;
        let claim = Claim { fleet_term: Some(term), ..state.server.claim(key) };
        let hosted = state.server.host_as(relay, note, None, claim);
        state.matches.insert(id, Held { hosted, charter: is_new.then_some(charter), used_at: Instant::now() });
        Ok(())
    }

    /// Closes the matches that are over or deserted.
    async fn tidy(self: Arc<Self>) {
        loop {
            sleep(ROUND).await;
            let State { matches, stats, .. } = &mut *lock(&self.state);
            matches.retain(|_, held| {
                let (has_started, is_gathering, ending) =
                    held.hosted.with_relay(|it| (it.start_time().is_some(), it.is_gathering(), it.ending().cloned()));
                held.charter.take_if(|_| has_started);
                if held.hosted.connections() > 0 || has_started {
                    held.used_at = Instant::now();
                }
                let is_over = held.hosted.is_finished()
                    || is_gathering && ending.is_some()
                    || held.used_at.elapsed() > if is_gathering { EMPTY_SUCCESSOR } else { EMPTY_LOBBY };
                stats.desyncs += u64::from(is_over && ending.is_some_and(|ending| ending.differing_turn().is_some()));
                !is_over
            });
        }
    }

    async fn drain(self: Arc<Self>) -> usize {
        self.capacity.send_replace(0);
        let is_known = || matches!(lock(&self.state).enlisted, Some(Ok(0)));
        let until_known = async {
            while !is_known() {
                sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(4 * ROUND, until_known).await.ok();
        let mut lobbies = JoinSet::new();
        let matches = std::mem::take(&mut lock(&self.state).matches);
        for (id, Held { mut hosted, charter, .. }) in matches {
            let (shared, note) = (self.clone(), hosted.running.note());
            let charter = charter.filter(|_| hosted.with_relay(|relay| relay.start_time().is_none()));
            hosted.tasks.clear();
            lobbies.spawn(async move {
                // The hub must not send the players back here.
                timeout(4 * ROUND, shared.hub.ask(&Question::Unregister(id))).await.ok();
                drop(hosted);
                let Some(charter) = charter else { return true };
                let placed =
                    place(&shared.hub, shared.game, Some(shared.config.region.clone()), note, || Some(charter)).await;
                placed.inspect_err(|error| warn!(%error, "a lobby is lost")).is_ok()
            });
        }
        lobbies.join_all().await.into_iter().filter(|is_handed_on| !is_handed_on).count()
    }
}
