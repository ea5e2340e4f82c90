//! [`Server`], which accepts QUIC connections on one UDP port and hands each to the match whose ticket it shows.

use std::{
    collections::HashMap,
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use phalanx_engine::{Game, MatchSetup, SetupError};
use quinn::{Endpoint, EndpointConfig, Incoming, TokioRuntime};
use tokio::time::{sleep, timeout};
use tracing::{Instrument, debug, info_span, warn};

use super::{
    CONNECT_TIMEOUT, Driver, HostedMatch, MAX_HANDSHAKES, SmallBuffer, Ticket,
    driver::KeepAlive,
    handshakes::{HandshakeSlot, Handshakes, NoSlot},
    messages,
    running_match::RunningMatch,
    settings::{close_code, transport},
    socket,
    ticket::Secret,
    tls::{Fingerprint, new_identity, random_bytes},
};
use crate::{Access, Relay, RelayConfig};

/// How long the driver stays for the closing packets of all connections to leave.
const SHUTDOWN_TIME: Duration = Duration::from_millis(200);
/// How often a server that waits to close looks at its last match.
const CLOSING_POLL: Duration = Duration::from_millis(2);

/// For the secret in each ticket, the match that it opens and what its holder may do there.
type MatchesBySecret = Mutex<HashMap<Secret, (Weak<RunningMatch>, Access)>>;

/// One UDP port that carries any number of matches.
///
/// Dropping it returns at once. In the background it closes all its matches, tells their clients, and then frees the
/// port. See [`Goodbyes`](super::Goodbyes).
pub struct Server {
    driver: Driver,
    endpoint: Endpoint,
    address: SocketAddr,
    fingerprint: Fingerprint,
    matches: Arc<MatchesBySecret>,
    matches_hosted: u64,
    buffer_bytes: usize,
    _keep_alive: KeepAlive,
}

impl Server {
    /// Listens, with a new certificate. Port 0 picks a free port.
    pub fn bind(driver: &Driver, address: SocketAddr) -> io::Result<Self> {
        Self::with_socket(driver, socket::bind(address)?)
    }

    /// Listens on a socket that the game has bound, with a new certificate. The socket is made non-blocking, its
    /// receive buffer is enlarged, and nothing else may read from it.
    pub fn with_socket(driver: &Driver, socket: UdpSocket) -> io::Result<Self> {
        let (mut config, fingerprint) = new_identity()?;
        config.transport_config(transport(1).into()).max_incoming(MAX_HANDSHAKES).incoming_buffer_size(16 << 10);
        let _inside = driver.handle().enter();
        let (address, buffer_bytes) = (socket.local_addr()?, socket::enlarge_buffer(&socket)?);
        let endpoint = Endpoint::new(EndpointConfig::default(), Some(config), socket, Arc::new(TokioRuntime))?;
        let matches = Arc::<MatchesBySecret>::default();
        driver.handle().spawn(accept_all(endpoint.clone(), matches.clone()));
        Ok(Self {
            driver: driver.clone(),
            endpoint,
            address,
            fingerprint,
            matches,
            matches_hosted: 0,
            buffer_bytes,
            _keep_alive: driver.keep_alive(),
        })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Says if the system has capped the socket's buffer below what the present matches need. The log says so too.
    pub fn small_buffer(&self) -> Option<SmallBuffer> {
        let matches = self.matches.lock().unwrap_or_else(PoisonError::into_inner);
        let open =
            matches.values().filter(|(_, access)| *access == Access::Play).filter_map(|(running, _)| running.upgrade());
        SmallBuffer::find(self.buffer_bytes, open.map(|running| running.datagrams_per_second()).sum())
    }

    /// Opens a match's lobby. Its tickets have the server's own address, or loopback if that is a wildcard. Where
    /// others reach the server by another, change it with [`Ticket::via`].
    pub fn host<G: Game>(
        &mut self,
        setup: &MatchSetup<G::Setup>,
        config: RelayConfig,
    ) -> Result<HostedMatch, SetupError> {
        Ok(self.host_relay(Relay::new::<G>(setup, config, Duration::ZERO)?))
    }

    /// Like [`host`](Self::host), for a relay that was made at time zero, as by [`Relay::resume`].
    pub fn host_relay(&mut self, relay: Relay) -> HostedMatch {
        let running = RunningMatch::new(relay, info_span!("match", number = self.matches_hosted));
        self.matches_hosted += 1;
        let mut address = self.address;
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        let mut matches = self.matches.lock().unwrap_or_else(PoisonError::into_inner);
        if matches.len() == matches.capacity() {
            matches.retain(|_, (running, _)| running.strong_count() > 0);
        }
        let tickets = [Access::Play, Access::Watch].map(|access| {
            let secret = random_bytes();
            matches.insert(secret, (Arc::downgrade(&running), access));
            Ticket { address: address.into(), fingerprint: self.fingerprint, secret }
        });
        drop(matches);
        // The check visits every match, so it runs only each time that their number has doubled.
        if let Some(warning) = self.matches_hosted.is_power_of_two().then(|| self.small_buffer()).flatten() {
            warn!("{warning}");
        }
        HostedMatch::start(&self.driver, running, tickets)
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
        self.endpoint.close(close_code::MATCH_CLOSED, b"");
        let (endpoint, keep_alive) = (self.endpoint.clone(), self.driver.keep_alive());
        self.driver.handle().spawn(async move {
            timeout(SHUTDOWN_TIME, endpoint.wait_idle()).await.ok();
            drop((endpoint, keep_alive));
        });
    }
}

async fn accept_all(endpoint: Endpoint, matches: Arc<MatchesBySecret>) {
    let handshakes = Handshakes::default();
    while let Some(incoming) = endpoint.accept().await {
        match handshakes.take_slot(incoming.remote_address().ip(), incoming.remote_address_validated()) {
            Ok(slot) => drop(tokio::spawn(admit(incoming, slot, matches.clone()))),
            Err(NoSlot::Unproven) => drop(incoming.retry()),
            Err(NoSlot::Full) => incoming.refuse(),
        }
    }
}

/// Finishes a handshake, reads the ticket's secret, and hands the connection to that match.
async fn admit(incoming: Incoming, slot: HandshakeSlot, matches: Arc<MatchesBySecret>) {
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
    drop(slot);
    let found = matches.lock().unwrap_or_else(PoisonError::into_inner).get(&secret[..]).cloned();
    let Some((running, access)) = found.and_then(|(running, access)| Some((running.upgrade()?, access))) else {
        debug!(%remote, "unknown ticket");
        return quic.close(close_code::UNKNOWN_SECRET, b"");
    };
    let span = info_span!(parent: running.span(), "connection", %remote);
    running.serve(quic, outgoing, incoming, access).instrument(span).await;
}

#[cfg(test)]
mod tests {
    use quinn::{Connection, ConnectionError};

    use super::*;
    use crate::quic::{
        ConnectError, MAX_HANDSHAKES_PER_ADDRESS,
        tls::{PinnedCertificate, SERVER_NAME},
    };

    /// Connects without showing a ticket.
    async fn connect(from: &Endpoint, to: SocketAddr, relay: Fingerprint) -> Result<Connection, ConnectionError> {
        from.connect_with(PinnedCertificate::new(relay).client_config(), to, SERVER_NAME).unwrap().await
    }

    // Only Linux answers on every address of 127.0.0.0/8.
    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn one_address_cannot_take_every_slot_for_handshakes() {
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
