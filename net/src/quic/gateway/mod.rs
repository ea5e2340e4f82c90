//! [`Gateway`], which lets browsers into the matches of a server or a hub.

mod certificate;
mod pipe;
mod visit;
mod websocket;
mod webtransport;

use std::{
    io,
    net::{SocketAddr, TcpListener, UdpSocket},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use certificate::Certificate;
use quinn::{Endpoint, EndpointConfig, TokioRuntime};
use socket2::{Domain, Socket, Type};
use tokio::{
    sync::oneshot,
    task::JoinSet,
    time::{interval, sleep, timeout},
};
use visit::Destination;

use super::{
    Address, Driver, Hub, Server,
    address::{from_inside, own_addresses},
    driver::KeepAlive,
    hub::inside::HubInside,
    settings::{CLOSING_TIME, close_code},
    slots::Slots,
    socket,
};

/// How often the certificate's files are read again.
const RELOAD_GAP: Duration = Duration::from_secs(60);
/// A gateway that stops gives its browsers this long to hear what their relays have said last.
const LAST_WORDS: Duration = Duration::from_millis(150);
/// A port that is free for UDP may be taken for TCP.
const PORT_TRIES: usize = 16;

/// A gateway's settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GatewayConfig {
    /// The PEM files of a certificate chain that browsers trust, and of its key. They are read again every minute.
    ///
    /// By default the gateway makes a certificate that lasts 13 days, and its line has the fingerprint. Browsers take that only
    /// for WebTransport. So it then has WebSocket only on loopback, where nothing needs encryption.
    pub certificate: Option<(PathBuf, PathBuf)>,
    /// The address in its line. By default it is the one that it listens on, or for a wildcard the machine's first.
    pub advertised: Option<Address>,
    /// The most channels at once: 4,096 by default.
    pub capacity: usize,
    /// The most of those from one IPv4 address or IPv6 /48: 256 by default.
    pub per_address: usize,
}

impl Default for GatewayConfig {
    fn default() -> Self {
        Self { certificate: None, advertised: None, capacity: 4096, per_address: 256 }
    }
}

/// One port on which [browsers](crate::browser) reach matches: with WebTransport over UDP, and with WebSocket over TCP. For each
/// it joins the match as a native client would, so a relay treats both alike. It leads only to the matches of its own server or hub.
///
/// It runs in the background until it is dropped.
pub struct Gateway {
    address: SocketAddr,
    line: String,
    has_websocket: bool,
    slots: Slots,
    _stops_when_dropped: oneshot::Sender<()>,
}

struct Listeners {
    endpoint: Endpoint,
    tcp: Option<tokio::net::TcpListener>,
    certificate: Arc<Certificate>,
    slots: Slots,
}

impl Gateway {
    /// Listens for those who have the ticket of one of this server's matches. Port 0 picks a free port.
    pub fn for_server(server: &Server, address: SocketAddr, config: GatewayConfig) -> io::Result<Self> {
        let destination = Destination::Server(from_inside(server.address()), server.fingerprint);
        Self::bind(&server.driver, destination, address, config)
    }

    /// Listens for those who have the code or the ticket of any match of this hub, or who open one on its fleet. `advertised` is
    /// as for the hub's [line](Hub::line).
    pub fn for_hub(hub: &Hub, advertised: &[Address], address: SocketAddr, config: GatewayConfig) -> io::Result<Self> {
        Self::bind(&hub.driver, Destination::Hub(HubInside::new(hub, advertised)), address, config)
    }

    fn bind(driver: &Driver, destination: Destination, address: SocketAddr, config: GatewayConfig) -> io::Result<Self> {
        let (certificate, _inside) = (Certificate::open(config.certificate)?, driver.handle().enter());
        let has_websocket = certificate.fingerprint.is_none() || address.ip().is_loopback();
        let mut bound = bind_both(address, has_websocket);
        for _ in (1..PORT_TRIES).filter(|_| address.port() == 0) {
            bound = bound.or_else(|_| bind_both(address, has_websocket));
        }
        let (udp, tcp) = bound?;
        let (address, server) = (udp.local_addr()?, webtransport::server_config(&certificate)?);
        let place = config.advertised.unwrap_or_else(|| own_addresses(address)[0].into());
        let line = certificate.fingerprint.as_ref().map_or(place.to_string(), |it| format!("{it}@{place}"));
        let (slots, (stop, stopped)) = (Slots::new(config.capacity, config.per_address), oneshot::channel());
        let listeners = Listeners {
            endpoint: Endpoint::new(EndpointConfig::default(), Some(server), udp, Arc::new(TokioRuntime))?,
            tcp: tcp.map(tokio::net::TcpListener::from_std).transpose()?,
            certificate,
            slots: slots.clone(),
        };
        tokio::spawn(listeners.run(destination.into(), stopped, driver.keep_alive()));
        Ok(Self { address, line, has_websocket, slots, _stops_when_dropped: stop })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What a page needs to reach it: `HOST:PORT`, after the fingerprint of a certificate of its own making and an `@`.
    pub fn line(&self) -> &str {
        &self.line
    }

    /// Whether it takes WebSocket too. See [`GatewayConfig::certificate`].
    pub fn has_websocket(&self) -> bool {
        self.has_websocket
    }

    /// How many channels are open.
    pub fn channels(&self) -> usize {
        self.slots.taken()
    }
}

fn bind_both(address: SocketAddr, wants_tcp: bool) -> io::Result<(UdpSocket, Option<TcpListener>)> {
    let udp = socket::bind(address)?;
    socket::enlarge_buffer(&udp)?;
    let listen = || {
        let tcp = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        tcp.set_only_v6(false).ok();
        // A restart must not wait for old connections to expire. On Windows it need not, and the option would let others take the port.
        tcp.set_reuse_address(cfg!(unix))?;
        tcp.set_nonblocking(true)?;
        tcp.bind(&udp.local_addr()?.into())?;
        tcp.listen(1024).map(|()| tcp.into())
    };
    let tcp = wants_tcp.then(listen).transpose()?;
    Ok((udp, tcp))
}

impl Listeners {
    async fn run(self, destination: Arc<Destination>, mut stopped: oneshot::Receiver<()>, keep_alive: KeepAlive) {
        let (mut visits, mut reloads) = (JoinSet::new(), interval(RELOAD_GAP));
        let tls = websocket::acceptor(&self.certificate);
        loop {
            let accept_tcp = async { Some(self.tcp.as_ref()?.accept().await) };
            tokio::select! {
                Some((incoming, slot)) = self.slots.accept(&self.endpoint) => {
                    visits.spawn(webtransport::serve(incoming, slot, destination.clone()));
                }
                Some(accepted) = accept_tcp => match accepted {
                    Ok((stream, remote)) => if let Ok(slot) = self.slots.take_slot(remote.ip(), true) {
                        visits.spawn(websocket::serve((stream, remote), tls.clone(), slot, destination.clone()));
                    },
                    // The process has no file descriptor left, and asking again at once would spin.
                    Err(_) => sleep(CLOSING_TIME).await,
                },
                Some(_) = visits.join_next() => {}
                _ = reloads.tick() => self.certificate.reload(),
                _ = &mut stopped => break,
            }
        }
        drop(self.tcp);
        timeout(LAST_WORDS, visits.join_all()).await.ok();
        self.endpoint.close(close_code::DONE, b"");
        timeout(CLOSING_TIME, self.endpoint.wait_idle()).await.ok();
        drop(keep_alive);
    }
}

/// Gives the fuzzer what a gateway decodes. Returns whether any decoder accepts the bytes.
#[doc(hidden)]
pub fn fuzz_gateway(bytes: &[u8]) -> bool {
    webtransport::fuzz(bytes) | websocket::fuzz(bytes) | visit::fuzz(bytes)
}
