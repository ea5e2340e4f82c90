use std::{
    collections::HashMap,
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::{Arc, Mutex, PoisonError, Weak, mpsc},
    time::Duration,
};

use phalanx_engine::{Game, MatchSetup, SetupError};
use quinn::{Endpoint, EndpointConfig, Incoming, TokioRuntime};
use tokio::time::timeout;
use tracing::{Instrument, debug, info_span, warn};

use super::{
    CONNECT_TIMEOUT, Driver, HostedMatch, MAX_HANDSHAKES, SmallBuffer, Ticket,
    handshakes::{Handshakes, NoPlace, Place},
    hosted::Hub,
    messages,
    settings::{close_code, transport},
    socket,
    ticket::Secret,
    tls::{Fingerprint, new_identity, random_bytes},
};
use crate::{Access, Relay, RelayConfig};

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
    buffer_bytes: usize,
}

impl Server {
    /// Listens, with a new certificate. Port 0 picks a free port.
    pub fn bind(driver: &Driver, address: SocketAddr) -> io::Result<Self> {
        let (mut config, fingerprint) = new_identity()?;
        config.transport_config(transport(1).into()).max_incoming(MAX_HANDSHAKES).incoming_buffer_size(16 << 10);
        let _inside = driver.handle().enter();
        let (socket, buffer_bytes) = socket::open(address)?;
        let endpoint = Endpoint::new(EndpointConfig::default(), Some(config), socket, Arc::new(TokioRuntime))?;
        let doors = Arc::<Doors>::default();
        driver.handle().spawn(accept_all(endpoint.clone(), doors.clone()));
        let address = endpoint.local_addr()?;
        Ok(Self { driver: driver.clone(), endpoint, address, fingerprint, doors, matches_hosted: 0, buffer_bytes })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Says if the system has capped the socket's buffer below what the present matches need. The log says so too.
    pub fn small_buffer(&self) -> Option<SmallBuffer> {
        let doors = self.doors.lock().unwrap_or_else(PoisonError::into_inner);
        let matches = doors.values().filter(|(_, access)| *access == Access::Play).filter_map(|(hub, _)| hub.upgrade());
        SmallBuffer::find(self.buffer_bytes, matches.map(|hub| hub.datagrams_per_second).sum())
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
        drop(doors);
        // Counting takes as long as there are matches, so it is done ever more rarely.
        if let Some(warning) = self.matches_hosted.is_power_of_two().then(|| self.small_buffer()).flatten() {
            warn!("{warning}");
        }
        HostedMatch::start(&self.driver, hub, tickets)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.endpoint.close(close_code::MATCH_CLOSED, b"");
        let (endpoint, (done, wait)) = (self.endpoint.clone(), mpsc::channel());
        self.driver.handle().spawn(async move {
            endpoint.wait_idle().await;
            done.send(())
        });
        wait.recv_timeout(FAREWELL).ok();
    }
}

async fn accept_all(endpoint: Endpoint, doors: Arc<Doors>) {
    let handshakes = Handshakes::default();
    while let Some(incoming) = endpoint.accept().await {
        match handshakes.take_place(incoming.remote_address().ip(), incoming.remote_address_validated()) {
            Ok(place) => drop(tokio::spawn(admit(incoming, place, doors.clone()))),
            Err(NoPlace::Unproven) => drop(incoming.retry()),
            Err(NoPlace::Full) => incoming.refuse(),
        }
    }
}

async fn admit(incoming: Incoming, place: Place, doors: Arc<Doors>) {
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

#[cfg(test)]
mod tests {
    use quinn::{Connection, ConnectionError};

    use super::*;
    use crate::quic::{
        ConnectError, MAX_HANDSHAKES_PER_ADDRESS,
        tls::{Pin, SERVER_NAME},
    };

    /// It shows no ticket.
    async fn connect(from: &Endpoint, to: SocketAddr, relay: Fingerprint) -> Result<Connection, ConnectionError> {
        from.connect_with(Pin::new(relay).client_config(), to, SERVER_NAME).unwrap().await
    }

    // Only Linux answers on every address of 127.0.0.0/8.
    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn one_address_cannot_take_every_place_for_handshakes() {
        let server = Server::bind(&Driver::start().unwrap(), "127.0.0.1:0".parse().unwrap()).unwrap();
        let [greedy, other] = ["127.0.0.2:0", "127.0.0.3:0"].map(|it| Endpoint::client(it.parse().unwrap()).unwrap());
        let mut held = Vec::new();
        for _ in 0..MAX_HANDSHAKES_PER_ADDRESS {
            held.push(connect(&greedy, server.address, server.fingerprint).await.unwrap());
        }
        let refusal = connect(&greedy, server.address, server.fingerprint).await.unwrap_err();
        assert!(matches!(ConnectError::from_close(&refusal), Some(ConnectError::Busy)), "{refusal}");
        connect(&other, server.address, server.fingerprint).await.unwrap();
    }
}
