//! How a gateway reaches the hub in whose process it runs.

use std::{io, net::SocketAddr, sync::Arc};

use super::{Hub, HubAddress, protocol::MatchId, server::Shared, session::HubHandle};
use crate::quic::{Address, address::from_inside, driver::lock, node::Node, socket};

pub struct HubInside {
    shared: Arc<Shared>,
    address: SocketAddr,
    /// The hub's line for its own machine.
    pub line: HubAddress,
    /// The line for everybody else.
    pub public_line: HubAddress,
}

/// A socket that the hub takes for one browser, so that the limits for an address count that browser's and not the gateway's.
pub struct Proxy {
    pub node: Arc<Node>,
    pub hub: HubHandle,
    shared: Arc<Shared>,
}

impl HubInside {
    pub fn new(hub: &Hub, advertised: &[Address]) -> Self {
        let (address, public_line) = (from_inside(hub.address()), hub.line(advertised));
        Self { shared: hub.shared.clone(), address, line: hub.line(&[address.into()]), public_line }
    }

    pub fn proxy_for(&self, browser: SocketAddr) -> io::Result<Proxy> {
        let node = Node::new(socket::bind((self.address.ip(), 0).into())?)?;
        node.socket.stay_with_hub();
        lock(&self.shared.state).browsers.insert(node.address, browser);
        Ok(Proxy { hub: node.hub(&self.line).handle(), node, shared: self.shared.clone() })
    }

    pub fn gateway_of(&self, id: &MatchId) -> Option<String> {
        lock(&self.shared.state).registry.gateway_of(id)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        lock(&self.shared.state).browsers.remove(&self.node.address);
    }
}
