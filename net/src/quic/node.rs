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

/// An ICMP message fails a later receive, which on Windows happens to every socket, with `WSAECONNRESET` or `WSAENETRESET`.
/// Quinn's endpoint would end on the second, but its socket for Tokio drops all such errors. This notices if that changes.
#[cfg(test)]
#[tokio::test]
async fn a_failed_receive_does_not_reach_the_endpoint() {
    let [own, peer] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let (own_address, peer_address) = (own.local_addr().unwrap(), peer.local_addr().unwrap());
    drop(peer);
    // Elsewhere, only a connected socket gets the error.
    own.connect(peer_address).unwrap();
    own.send(&[0]).unwrap();
    let peer = UdpSocket::bind(peer_address).unwrap();
    peer.send_to(b"still here", own_address).unwrap();

    let (socket, mut bytes, mut metas) = (TokioRuntime.wrap_udp_socket(own).unwrap(), [0; 10], [Default::default()]);
    let receive = std::future::poll_fn(|cx| socket.poll_recv(cx, &mut [io::IoSliceMut::new(&mut bytes)], &mut metas));
    timeout(std::time::Duration::from_secs(30), receive).await.unwrap().unwrap();
    assert_eq!(&bytes, b"still here");
}
