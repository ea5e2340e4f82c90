//! One UDP socket with its QUIC endpoint, its links and its connection to a hub.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    sync::{Arc, OnceLock},
};

use quinn::{Endpoint, EndpointConfig, Runtime, TokioRuntime};
use tokio::time::{sleep, timeout};

use super::{
    HubAddress,
    driver::Task,
    hub::session::HubSession,
    links::LinkSocket,
    settings::{CLOSING_TIME, close_code},
    socket,
};

/// Make and use it inside the driver's runtime.
pub(super) struct Node {
    pub endpoint: Endpoint,
    pub socket: Arc<LinkSocket>,
    pub address: SocketAddr,
    hub: OnceLock<(HubSession, Task)>,
}

impl Node {
    pub fn new(socket: UdpSocket) -> io::Result<Arc<Self>> {
        let (address, mut config) = (socket.local_addr()?, EndpointConfig::default());
        // That bit tells QUIC's packets from the probes of links.
        config.grease_quic_bit(false);
        let socket = Arc::new(LinkSocket::new(TokioRuntime.wrap_udp_socket(socket)?, address));
        let endpoint = Endpoint::new_with_abstract_socket(config, None, socket.clone(), Arc::new(TokioRuntime))?;
        Ok(Arc::new(Self { endpoint, socket, address, hub: OnceLock::new() }))
    }

    /// A node on a free port, from which `target` can be reached. For a target on loopback, it stays on loopback.
    pub fn reaching(target: SocketAddr) -> io::Result<Arc<Self>> {
        let bind = |ip: IpAddr| socket::bind((ip, 0).into());
        Self::new(match (target.is_ipv4(), target.ip().is_loopback()) {
            (true, true) => bind(Ipv4Addr::LOCALHOST.into()),
            (false, true) => bind(Ipv6Addr::LOCALHOST.into()),
            (true, false) => bind(Ipv6Addr::UNSPECIFIED.into()).or_else(|_| bind(Ipv4Addr::UNSPECIFIED.into())),
            (false, false) => bind(Ipv6Addr::UNSPECIFIED.into()),
        }?)
    }

    /// The node's connection to a hub, which the first call begins.
    pub fn hub(&self, address: &HubAddress) -> &HubSession {
        let start = || {
            let session = HubSession::start(address.clone(), self.endpoint.clone(), self.socket.clone());
            (session, Task::spawn(self.socket.clone().keep_links()))
        };
        &self.hub.get_or_init(start).0
    }

    /// Closes all connections, and lets their last packets leave.
    pub async fn close(&self) {
        // Those of a forwarded connection still need the hub.
        if self.hub.get().is_some() && self.socket.has_links() {
            sleep(CLOSING_TIME).await;
        }
        self.endpoint.close(close_code::MATCH_CLOSED, b"");
        timeout(CLOSING_TIME, self.endpoint.wait_idle()).await.ok();
    }
}
