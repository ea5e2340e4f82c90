//! [`Server`], which accepts QUIC connections on one UDP port and hands each to the match whose ticket it shows.

use std::{
    collections::HashMap,
    io,
    net::{SocketAddr, UdpSocket},
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use phalanx_engine::{Game, MatchSetup, SetupError};
use quinn::{Incoming, RecvStream, SendStream};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};
use tracing::{Instrument, debug, info_span, warn};

use super::{
    Address, CONNECT_TIMEOUT, Driver, HostedMatch, HubAddress, SmallBuffer, Ticket,
    address::{from_inside, own_addresses},
    driver::{KeepAlive, Task, lock},
    hub::protocol::{MatchKey, id_of},
    messages,
    node::Node,
    note::Note,
    registration::Claim,
    running_match::RunningMatch,
    settings::{close_code, transport},
    slots::{Slot, Slots},
    socket,
    ticket::{Pass, Secret, pass_of},
    tls::{Credentials, Fingerprint, random_bytes},
};
use crate::{Access, MAX_ADDRESSES, Relay, RelayConfig};

/// How often a server that waits to close looks at its last match.
const CLOSING_POLL: Duration = Duration::from_millis(2);

/// A connection whose first message is no ticket's secret, with that message.
pub(super) type Visitor = (quinn::Connection, SendStream, RecvStream, Vec<u8>);

#[derive(Default)]
struct Doors {
    /// For the secret in each ticket, the match that it opens and what its holder may do there.
    matches: HashMap<Pass, (Weak<RunningMatch>, Access)>,
    /// A relay of a fleet takes those who bring a match.
    visitors: Option<mpsc::Sender<Visitor>>,
}

/// One UDP port that carries any number of matches.
///
/// Dropping it returns at once. In the background it closes all its matches, tells their clients, and then frees the
/// port. See [`Goodbyes`](super::Goodbyes).
pub struct Server {
    pub(super) driver: Driver,
    pub(super) node: Arc<Node>,
    pub(super) fingerprint: Fingerprint,
    pub(super) addresses: Vec<Address>,
    own_addresses: Vec<SocketAddr>,
    hub: Option<HubAddress>,
    doors: Arc<Mutex<Doors>>,
    matches_hosted: u64,
    /// It is not known for a socket that the server shares with a client.
    buffer_bytes: Option<usize>,
    _accepting: Task,
    _keep_alive: KeepAlive,
}

impl Server {
    /// How long a host whose match is over should keep its relay open, so that the others hear of the end.
    pub const LINGER: Duration = Duration::from_secs(5);

    /// Listens, with a new certificate. Port 0 picks a free port.
    pub fn bind(driver: &Driver, address: SocketAddr) -> io::Result<Self> {
        Self::with_socket(driver, socket::bind(address)?)
    }

    /// Listens on a socket that the game has bound, with a new certificate. The socket is made non-blocking, its
    /// receive buffer is enlarged, and nothing else may read from it.
    pub fn with_socket(driver: &Driver, socket: UdpSocket) -> io::Result<Self> {
        let (buffer_bytes, _inside) = (socket::enlarge_buffer(&socket)?, driver.handle().enter());
        let mut server = Self::beside(driver, Node::new(socket)?, &Credentials::new()?)?;
        server.buffer_bytes = Some(buffer_bytes);
        Ok(server)
    }

    /// Listens on a client's node, which stays open when the server is dropped.
    pub(super) fn beside(driver: &Driver, node: Arc<Node>, credentials: &Credentials) -> io::Result<Self> {
        node.endpoint.set_server_config(Some(credentials.server_config(transport(1))?));
        let doors = Arc::<Mutex<Doors>>::default();
        Ok(Self {
            driver: driver.clone(),
            fingerprint: credentials.fingerprint(),
            addresses: own_addresses(node.address).into_iter().map(Address::from).collect(),
            own_addresses: own_addresses(node.address).into_iter().chain([from_inside(node.address)]).collect(),
            hub: None,
            matches_hosted: 0,
            buffer_bytes: None,
            _accepting: Task::spawn(accept_all(node.clone(), doors.clone())),
            _keep_alive: driver.keep_alive(),
            node,
            doors,
        })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.node.address
    }

    /// The addresses in the tickets of the matches that it hosts from now on. At first they are the one that it listens on, or
    /// for a wildcard those of the machine.
    pub fn addresses(&self) -> &[Address] {
        &self.addresses
    }

    /// Replaces those [addresses](Self::addresses) by the first 8 of these, if there are any.
    pub fn advertise(&mut self, addresses: impl IntoIterator<Item = Address>) {
        let addresses = Vec::from_iter(addresses.into_iter().take(MAX_ADDRESSES));
        if !addresses.is_empty() {
            self.node.socket.advertise(addresses.iter().filter_map(|address| address.as_str().parse().ok()).collect());
            self.addresses = addresses;
        }
    }

    /// Registers each match that it hosts from now on with this hub, which gives it a [code](HostedMatch::code). The server's socket
    /// must be able to reach the hub. A server keeps the first hub that it is given.
    pub fn use_hub(&mut self, hub: HubAddress) {
        self.hub.get_or_insert(hub);
    }

    pub(super) fn take_visitors(&self, visitors: mpsc::Sender<Visitor>) {
        lock(&self.doors).visitors = Some(visitors);
    }

    /// Says if the system has capped the socket's buffer below what the present matches need. The log says so too.
    pub fn small_buffer(&self) -> Option<SmallBuffer> {
        SmallBuffer::find(self.buffer_bytes?, self.matches().iter().map(|running| running.datagrams_per_second()).sum())
    }

    fn matches(&self) -> Vec<Arc<RunningMatch>> {
        let doors = lock(&self.doors);
        doors
            .matches
            .values()
            .filter(|(_, access)| *access == Access::Play)
            .filter_map(|(running, _)| running.upgrade())
            .collect()
    }

    /// Opens a match's lobby. Its tickets have the server's [addresses](Self::addresses).
    pub fn host<G: Game>(
        &mut self,
        setup: &MatchSetup<G::Setup>,
        config: RelayConfig,
    ) -> Result<HostedMatch, SetupError> {
        Ok(self.host_relay(Relay::new::<G>(setup, config, Duration::ZERO)?))
    }

    /// Like [`host`](Self::host), for a relay that was made at time zero, as by [`Relay::resume`].
    pub fn host_relay(&mut self, relay: Relay) -> HostedMatch {
        let (note, spectators_secret) = Note::random();
        self.host_as(relay, note, Some(spectators_secret), self.claim(random_bytes()))
    }

    pub(super) fn claim(&self, key: MatchKey) -> Claim {
        Claim { key, fingerprint: self.fingerprint, standby_key: None, fleet_term: None }
    }

    /// Hosts a match whose secrets are given.
    pub(super) fn host_as(
        &mut self,
        relay: Relay,
        mut note: Note,
        spectators_secret: Option<Secret>,
        claim: Claim,
    ) -> HostedMatch {
        let (secret, passes) = (note.secret, [(pass_of(&note.secret), Access::Play), (note.spectators, Access::Watch)]);
        note.addresses = self.own_addresses.clone();
        let running = RunningMatch::new(relay, note, info_span!("match", number = self.matches_hosted));
        self.matches_hosted += 1;
        let mut doors = lock(&self.doors);
        if doors.matches.len() + passes.len() > doors.matches.capacity() {
            doors.matches.retain(|_, (running, _)| running.strong_count() > 0);
        }
        // On a fleet a stranger chooses the secrets, and must not take over the doors of a match that is running.
        for (pass, access) in passes {
            let door = doors.matches.entry(pass).or_insert((Weak::new(), access));
            if door.0.strong_count() == 0 {
                *door = (Arc::downgrade(&running), access);
            }
        }
        drop(doors);
        // The check visits every match, so it runs only each time that their number has doubled.
        if let Some(warning) = self.matches_hosted.is_power_of_two().then(|| self.small_buffer()).flatten() {
            warn!("{warning}");
        }
        let hub = self.hub.clone().map(|hub| (hub, id_of(&claim.key)));
        let ticket = Ticket { addresses: self.addresses.clone(), fingerprint: self.fingerprint, secret, hub };
        let mut hosted =
            HostedMatch::start(&self.driver, running, ticket, spectators_secret, from_inside(self.address()).into());
        if let Some(hub) = &self.hub {
            let _inside = self.driver.handle().enter();
            hosted.register(self.node.hub(hub).handle(), claim);
        }
        hosted
    }

    /// Returns at once, and drops the server and this match in the background: once the match
    /// [is finished](HostedMatch::is_finished), or after `longest`. Meanwhile slower clients can still hear of its end.
    pub fn close_after(self, mut hosted: HostedMatch, longest: Duration) {
        self.driver.clone().handle().spawn(async move {
            let finish = async {
                while !hosted.is_finished() {
                    sleep(CLOSING_POLL).await;
                }
            };
            timeout(longest, finish).await.ok();
            drop((hosted, self));
        });
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.node.endpoint.set_server_config(None);
        let (node, matches, keep_alive) = (self.node.clone(), self.matches(), self.driver.keep_alive());
        let is_shared = self.buffer_bytes.is_none();
        self.driver.handle().spawn(async move {
            matches.into_iter().for_each(|running| _ = running.close());
            if !is_shared {
                node.close().await;
            }
            drop((node, keep_alive));
        });
    }
}

async fn accept_all(node: Arc<Node>, doors: Arc<Mutex<Doors>>) {
    let handshakes = Slots::for_handshakes();
    while let Some((incoming, slot)) = handshakes.accept(&node.endpoint).await {
        tokio::spawn(admit(incoming, slot, node.socket.clone(), doors.clone()));
    }
}

/// Finishes a handshake, reads the ticket's secret, and hands the connection to that match.
async fn admit(incoming: Incoming, slot: Slot, socket: Arc<super::links::LinkSocket>, doors: Arc<Mutex<Doors>>) {
    let (remote, link) = (incoming.remote_address(), socket.hold(incoming.remote_address()));
    drop(socket);
    let greet = async {
        let quic = incoming.await.ok()?;
        let (outgoing, mut incoming) = quic.accept_bi().await.ok()?;
        let secret = messages::receive(&mut incoming).await?;
        Some((quic, outgoing, incoming, secret))
    };
    let Ok(Some((quic, outgoing, incoming, secret))) = timeout(2 * CONNECT_TIMEOUT, greet).await else {
        return debug!(%remote, "no ticket shown");
    };
    drop(slot);
    let visitors = lock(&doors).visitors.clone().filter(|_| secret.len() > size_of::<Secret>());
    if let Some(visitors) = visitors {
        return drop(visitors.try_send((quic, outgoing, incoming, secret)));
    }
    let found = lock(&doors).matches.get(&pass_of(&secret)).cloned();
    let Some((running, access)) = found.and_then(|(running, access)| Some((running.upgrade()?, access))) else {
        debug!(%remote, "unknown ticket");
        return quic.close(close_code::UNKNOWN_SECRET, b"");
    };
    let span = info_span!(parent: running.span(), "connection", %remote);
    running.serve(quic, outgoing, incoming, access, link).instrument(span).await;
}

// Only Linux answers on every address of 127.0.0.0/8.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use quinn::{Connection, ConnectionError, Endpoint};

    use super::*;
    use crate::quic::{
        ConnectError, MAX_HANDSHAKES_PER_ADDRESS,
        tls::{PinnedCertificate, SERVER_NAME},
    };

    /// Connects without showing a ticket.
    async fn connect(from: &Endpoint, to: SocketAddr, relay: Fingerprint) -> Result<Connection, ConnectionError> {
        from.connect_with(PinnedCertificate::new(relay).client_config(), to, SERVER_NAME).unwrap().await
    }

    #[tokio::test]
    async fn one_address_cannot_take_every_slot_for_handshakes() {
        let server = Server::bind(&Driver::start().unwrap(), "127.0.0.1:0".parse().unwrap()).unwrap();
        let [greedy, other] = ["127.0.0.2:0", "127.0.0.3:0"].map(|it| Endpoint::client(it.parse().unwrap()).unwrap());
        let mut held = Vec::new();
        for _ in 0..MAX_HANDSHAKES_PER_ADDRESS {
            held.push(connect(&greedy, server.address(), server.fingerprint).await.unwrap());
        }
        let refusal = connect(&greedy, server.address(), server.fingerprint).await.unwrap_err();
        assert!(matches!(ConnectError::from_close(&refusal), Some(ConnectError::Busy)), "{refusal}");
        connect(&other, server.address(), server.fingerprint).await.unwrap();
    }
}
