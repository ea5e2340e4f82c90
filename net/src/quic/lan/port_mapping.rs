//! Asks a home router to forward a port, with UPnP.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    sync::mpsc::{RecvTimeoutError, Sender, channel},
    thread,
    time::Duration,
};

use igd_next::{PortMappingProtocol::UDP, SearchOptions, search_gateway};

use crate::quic::{Address, Server};

const SEARCH_TIME: Duration = Duration::from_secs(2);
/// A mapping that a crash leaves behind ends by itself after this long.
const LEASE: Duration = Duration::from_secs(600);
const DESCRIPTION: &str = "Phalanx";

/// A port that the router forwards to a server. It is renewed until this is dropped, and then removed in the background.
pub struct PortMapping {
    outside: SocketAddr,
    _stops_when_dropped: Sender<()>,
}

impl PortMapping {
    /// Asks the router, and puts its address first among the server's [addresses](Server::addresses). It blocks until the router
    /// has answered, or for 2 s if there is none.
    pub fn open(server: &mut Server) -> io::Result<Self> {
        let mut options = SearchOptions::default();
        (options.timeout, options.single_search_timeout) = (Some(SEARCH_TIME), Some(SEARCH_TIME));
        let router =
            search_gateway(options).map_err(|error| io::Error::other(format!("no router offers UPnP: {error}")))?;
        // Connecting sends nothing, and tells which of the machine's addresses faces the router.
        let facing = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))
            .and_then(|it| it.connect(router.addr).and_then(|()| it.local_addr()))?;
        let inside = SocketAddr::new(facing.ip(), server.address().port());
        let ip = router.get_external_ip().map_err(io::Error::other)?;
        let port = router.add_any_port(UDP, inside, LEASE.as_secs() as u32, DESCRIPTION).map_err(io::Error::other)?;
        let ((stop, stopped), outside, keep_alive) = (channel(), SocketAddr::new(ip, port), server.driver.keep_alive());
        thread::Builder::new().name("phalanx-upnp".into()).spawn(move || {
            while stopped.recv_timeout(LEASE / 3) == Err(RecvTimeoutError::Timeout) {
                router.add_port(UDP, port, inside, LEASE.as_secs() as u32, DESCRIPTION).ok();
            }
            router.remove_port(UDP, port).ok();
            drop(keep_alive);
        })?;
        server
            .advertise(Vec::from_iter([Address::from(outside)].into_iter().chain(server.addresses().iter().cloned())));
        Ok(Self { outside, _stops_when_dropped: stop })
    }

    /// Where the internet reaches the server.
    pub fn address(&self) -> SocketAddr {
        self.outside
    }
}
