use std::{
    collections::HashMap,
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    sync::{Arc, Mutex, PoisonError, Weak, mpsc},
    time::Duration,
};

use phalanx_engine::{Game, MatchSetup, SetupError};
use quinn::{Endpoint, EndpointConfig, Incoming, TokioRuntime};
use socket2::{Domain, Socket, Type};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};
use tracing::{Instrument, debug, info_span};

use super::{
    CONNECT_TIMEOUT, Driver, HostedMatch, Ticket,
    hosted::Hub,
    messages,
    settings::{close_code, transport},
    ticket::Secret,
    tls::{Fingerprint, new_identity, random_bytes},
};
use crate::{Access, Relay, RelayConfig};

/// The most connections to a [`Server`] that have yet to show a ticket.
pub const MAX_HANDSHAKES: usize = 1024;
/// With hundreds of matches, the usual buffer overflows whenever the thread loses its core for 15 ms.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;
/// Time for the closing packets to leave.
const FAREWELL: Duration = Duration::from_millis(200);

/// What each ticket opens.
type Doors = Mutex<HashMap<Secret, (Weak<Hub>, Access)>>;

/// One UDP port that carries any number of matches. Dropping it closes them all, and tells their clients.
pub struct Server {
    driver: Driver,
    endpoint: Endpoint,
    address: SocketAddr,
    fingerprint: Fingerprint,
    doors: Arc<Doors>,
    matches_hosted: u64,
}

impl Server {
    /// Listens, with a new certificate. Port 0 picks a free port.
    pub fn bind(driver: &Driver, address: SocketAddr) -> io::Result<Self> {
        let (mut config, fingerprint) = new_identity()?;
        config.transport_config(transport(1).into()).max_incoming(MAX_HANDSHAKES).incoming_buffer_size(16 << 10);
        let _inside = driver.handle().enter();
        let endpoint =
            Endpoint::new(EndpointConfig::default(), Some(config), open_socket(address)?, Arc::new(TokioRuntime))?;
        let doors = Arc::<Doors>::default();
        driver.handle().spawn(accept_all(endpoint.clone(), doors.clone()));
        let address = endpoint.local_addr()?;
        Ok(Self { driver: driver.clone(), endpoint, address, fingerprint, doors, matches_hosted: 0 })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Opens a match's lobby. Its tickets have the server's own address, or loopback if that is a wildcard. Where others
    /// reach the server by another, change it with [`Ticket::via`].
    pub fn host<G: Game>(
        &mut self,
        setup: &MatchSetup<G::Setup>,
        config: RelayConfig,
    ) -> Result<HostedMatch, SetupError> {
        Ok(self.host_relay(Relay::new::<G>(setup, config, Duration::ZERO)?))
    }

    /// Like [`host`](Self::host), for a relay that was made at time zero, as by [`Relay::resume`].
    pub fn host_relay(&mut self, relay: Relay) -> HostedMatch {
        let hub = Hub::new(relay, info_span!("match", number = self.matches_hosted));
        self.matches_hosted += 1;
        let mut address = self.address;
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        let mut doors = self.doors.lock().unwrap_or_else(PoisonError::into_inner);
        if doors.len() == doors.capacity() {
            doors.retain(|_, (hub, _)| hub.strong_count() > 0);
        }
        let tickets = [Access::Play, Access::Watch].map(|access| {
            let secret = random_bytes();
            doors.insert(secret, (Arc::downgrade(&hub), access));
            Ticket { address: address.into(), fingerprint: self.fingerprint, secret }
        });
        HostedMatch::start(&self.driver, hub, tickets)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.endpoint.close(close_code::DONE, b"");
        let (endpoint, (done, wait)) = (self.endpoint.clone(), mpsc::channel());
        self.driver.handle().spawn(async move {
            endpoint.wait_idle().await;
            done.send(())
        });
        wait.recv_timeout(FAREWELL).ok();
    }
}

fn open_socket(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    // Both are wishes: a system may cap the buffer, or keep IPv4 and IPv6 apart.
    socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES).ok();
    socket.set_only_v6(false).ok();
    socket.bind(&address.into()).map(|()| socket.into())
}

async fn accept_all(endpoint: Endpoint, doors: Arc<Doors>) {
    let handshakes = Arc::new(Semaphore::new(MAX_HANDSHAKES));
    while let Some(incoming) = endpoint.accept().await {
        // Under pressure a sender must first prove its address, so that forged ones cannot take every place.
        if handshakes.available_permits() < MAX_HANDSHAKES / 2 && !incoming.remote_address_validated() {
            incoming.retry().ok();
        } else if let Ok(place) = handshakes.clone().try_acquire_owned() {
            tokio::spawn(admit(incoming, place, doors.clone()));
        } else {
            incoming.refuse();
        }
    }
}

async fn admit(incoming: Incoming, place: OwnedSemaphorePermit, doors: Arc<Doors>) {
    let remote = incoming.remote_address();
    let greet = async {
        let quic = incoming.await.ok()?;
        let (outgoing, mut incoming) = quic.accept_bi().await.ok()?;
        let secret = messages::receive(&mut incoming).await?;
        Some((quic, outgoing, incoming, secret))
    };
    let Ok(Some((quic, outgoing, incoming, secret))) = timeout(2 * CONNECT_TIMEOUT, greet).await else {
        return debug!(%remote, "no ticket shown");
    };
    drop(place);
    let door = doors.lock().unwrap_or_else(PoisonError::into_inner).get(&secret[..]).cloned();
    let Some((hub, access)) = door.and_then(|(hub, access)| Some((hub.upgrade()?, access))) else {
        debug!(%remote, "unknown ticket");
        return quic.close(close_code::UNKNOWN_SECRET, b"");
    };
    let span = info_span!(parent: &hub.span, "connection", %remote);
    hub.serve(quic, outgoing, incoming, access).instrument(span).await;
}
