//! [`Hub`], which connects a hub's tables to its QUIC connections.

use std::{
    collections::HashMap,
    io,
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::{Duration, Instant, SystemTime},
};

use quinn::{Connection, Endpoint, EndpointConfig, Incoming, RecvStream, SendStream, TokioRuntime};
use quinn_proto::HashedConnectionIdGenerator;
use ring::hmac;
use tokio::time::{sleep, timeout};

use super::{
    HubAddress, HubConfig, HubIdentity, HubRefusal, HubStats,
    protocol::{Answer, Question, ask, read_question, reply},
    registry::{ClientId, Outcome, Registry},
};
use crate::{
    MAX_ADDRESSES,
    quic::{
        Address, CONNECT_TIMEOUT, Driver,
        address::{canonical, own_addresses},
        driver::{KeepAlive, Task, lock},
        settings::{CLOSING_TIME, close_code, hub_transport},
        slots::{Slot, Slots},
        socket,
        tls::{Fingerprint, prefix},
    },
    time::{Micros, micros},
};

const BETWEEN_SWEEPS: Duration = Duration::from_secs(5);
/// A relay that others want to replace has this long to answer, beyond three round trips.
const PING_SLACK: Duration = Duration::from_millis(600);

/// The public server through which a game's players find each other. It runs in the background until it is dropped.
pub struct Hub {
    pub(in crate::quic) driver: Driver,
    endpoint: Endpoint,
    bound: SocketAddr,
    fingerprint: Fingerprint,
    pub(super) shared: Arc<Shared>,
    _tasks: [Task; 2],
    _keep_alive: KeepAlive,
}

pub(super) struct Shared {
    origin: Instant,
    pub state: Mutex<State>,
}

pub(super) struct State {
    pub registry: Registry,
    /// For each socket of the hub's gateway, the browser that it stands for.
    pub browsers: HashMap<SocketAddr, SocketAddr>,
    connections: HashMap<ClientId, Connection>,
    swept_at: Instant,
}

impl Hub {
    /// Listens. Port 0 picks a free port.
    pub fn bind(driver: &Driver, address: SocketAddr, identity: &HubIdentity, config: HubConfig) -> io::Result<Self> {
        let (socket, _inside) = (socket::bind(address)?, driver.handle().enter());
        socket::enlarge_buffer(&socket)?;
        // With the same keys as before a restart, the hub can tell each old client at once that its connection is gone. Such a reset
        // is shorter than the packet that causes it.
        let mut settings = EndpointConfig::new(Arc::new(hmac::Key::new(hmac::HMAC_SHA256, &identity.secret("reset"))));
        let id_key = u64::from_le_bytes(prefix(identity.secret("ids")));
        settings
            .cid_generator(move || Box::new(HashedConnectionIdGenerator::from_key(id_key)))
            .min_reset_interval(Duration::ZERO);
        let (bound, server) = (socket.local_addr()?, identity.0.server_config(hub_transport())?);
        let endpoint = Endpoint::new(settings, Some(server), socket, Arc::new(TokioRuntime))?;
        let registry = Registry::new(
            config,
            identity.secret("codes"),
            SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
        );
        let (browsers, connections) = Default::default();
        let state = Mutex::new(State { registry, browsers, connections, swept_at: Instant::now() });
        let shared = Arc::new(Shared { origin: Instant::now(), state });
        let _tasks = [Task::spawn(shared.clone().accept_all(endpoint.clone())), Task::spawn(shared.clone().sweep())];
        let fingerprint = identity.0.fingerprint();
        Ok(Self {
            driver: driver.clone(),
            endpoint,
            bound,
            fingerprint,
            shared,
            _tasks,
            _keep_alive: driver.keep_alive(),
        })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.bound
    }

    /// The line for its clients. It has the first 8 of these addresses, or without any the hub's own.
    pub fn line(&self, advertised: &[Address]) -> HubAddress {
        let own = own_addresses(self.bound).into_iter().map(Address::from).filter(|_| advertised.is_empty());
        HubAddress {
            fingerprint: self.fingerprint,
            addresses: advertised.iter().cloned().chain(own).take(MAX_ADDRESSES).collect(),
        }
    }

    /// What it holds, and what it has done.
    pub fn stats(&self) -> HubStats {
        lock(&self.shared.state).registry.stats()
    }

    /// Whether its thread is running and keeps up.
    pub fn is_healthy(&self) -> bool {
        self.shared.state.lock().is_ok_and(|state| state.swept_at.elapsed() < 2 * BETWEEN_SWEEPS)
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        self.endpoint.close(close_code::DONE, b"");
        let (endpoint, keep_alive) = (self.endpoint.clone(), self.driver.keep_alive());
        self.driver.handle().spawn(async move {
            timeout(4 * CLOSING_TIME, endpoint.wait_idle()).await.ok();
            drop(keep_alive);
        });
    }
}

impl Shared {
    fn now(&self) -> Micros {
        micros(self.origin.elapsed())
    }

    async fn sweep(self: Arc<Self>) {
        loop {
            sleep(BETWEEN_SWEEPS).await;
            let mut state = lock(&self.state);
            state.registry.sweep(self.now());
            state.swept_at = Instant::now();
        }
    }

    async fn accept_all(self: Arc<Self>, endpoint: Endpoint) {
        let handshakes = Slots::for_handshakes();
        while let Some((incoming, slot)) = handshakes.accept(&endpoint).await {
            // QUIC would send an unproven address up to three times what it got. A retry is shorter than what causes it.
            match incoming.remote_address_validated() {
                true => drop(tokio::spawn(self.clone().serve(incoming, slot))),
                false => drop(incoming.retry()),
            }
        }
    }

    async fn serve(self: Arc<Self>, incoming: Incoming, slot: Slot) {
        let Ok(Ok(quic)) = timeout(CONNECT_TIMEOUT, incoming).await else { return };
        drop(slot);
        let id = {
            let mut state = lock(&self.state);
            let address = state.browsers.get(&canonical(quic.remote_address())).copied();
            let Some(id) = state.registry.connect(self.now(), address.unwrap_or(quic.remote_address())) else {
                return quic.close(close_code::BUSY, b"");
            };
            state.connections.insert(id, quic.clone());
            id
        };
        let _forwarding = Task::spawn(self.clone().forward(id, quic.clone()));
        // QUIC lets a client have only a few streams open.
        while let Ok((outgoing, incoming)) = quic.accept_bi().await {
            tokio::spawn(timeout(CONNECT_TIMEOUT, self.clone().answer(id, outgoing, incoming)));
        }
        self.remove(id);
    }

    fn remove(&self, id: ClientId) {
        let mut state = lock(&self.state);
        state.registry.disconnect(self.now(), id);
        state.connections.remove(&id).inspect(|quic| quic.close(close_code::DONE, b""));
    }

    async fn forward(self: Arc<Self>, from: ClientId, quic: Connection) {
        while let Ok(datagram) = quic.read_datagram().await {
            let mut state = lock(&self.state);
            let to = state.registry.route(self.now(), from, &datagram);
            // A datagram that cannot be sent is treated as lost.
            to.and_then(|to| state.connections.get(&to)).map(|to| to.send_datagram(datagram));
        }
    }

    async fn answer(self: Arc<Self>, from: ClientId, outgoing: SendStream, mut incoming: RecvStream) {
        let mut answer = Answer::Refused(HubRefusal::Malformed);
        if let Some(question) = read_question(&mut incoming).await {
            let mut outcome = lock(&self.state).registry.answer(self.now(), from, &question, false);
            if let Outcome::Check(holder) = outcome {
                self.check(holder).await;
                outcome = lock(&self.state).registry.answer(self.now(), from, &question, true);
            }
            answer =
                if let Outcome::Answer(answer) = outcome { answer } else { Answer::Refused(HubRefusal::RelayRuns) };
        }
        reply(outgoing, &answer).await;
    }

    /// Removes a client that does not answer.
    async fn check(&self, id: ClientId) {
        let Some(quic) = lock(&self.state).connections.get(&id).cloned() else { return };
        if !matches!(timeout(PING_SLACK + 3 * quic.min_rtt(), ask(&quic, &Question::Ping)).await, Ok(Some(_))) {
            self.remove(id);
        }
    }
}
