//! The socket under a node's QUIC endpoint. It turns virtual addresses into real ones or into the hub, and back.

use std::{
    collections::VecDeque,
    fmt,
    io::{self, IoSliceMut},
    net::{IpAddr, SocketAddr},
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll, Waker},
    time::{Duration, Instant},
};

use quinn::{
    AsyncUdpSocket, UdpPoller,
    udp::{RecvMeta, Transmit},
};
use tokio::{sync::Notify, time::sleep};

use super::{
    LinkId, is_virtual,
    table::{Outgoing, Table},
};
use crate::{
    quic::{address::canonical, driver::lock},
    time::{Micros, micros},
};

const TICK: Duration = Duration::from_millis(100);
const MAX_WAITING_PACKETS: usize = 4096;

pub struct LinkSocket {
    inner: Arc<dyn AsyncUdpSocket>,
    is_ipv6: bool,
    origin: Instant,
    state: Mutex<State>,
    /// Wakes the task that ticks.
    has_link: Notify,
}

struct State {
    table: Table,
    hub: Option<quinn::Connection>,
    /// What the hub has forwarded, until the endpoint reads it.
    inbox: VecDeque<(SocketAddr, Vec<u8>)>,
    reader: Option<Waker>,
}

/// Keeps a link while a connection uses it.
pub struct LinkGuard {
    socket: Arc<LinkSocket>,
    pub id: LinkId,
    /// What QUIC knows the peer by.
    pub address: SocketAddr,
}

fn forward(hub: Option<&quinn::Connection>, id: LinkId, packet: &[u8]) {
    // A packet that cannot be sent is treated as lost.
    hub.map(|hub| hub.send_datagram([&id.to_le_bytes(), packet].concat().into()));
}

impl LinkSocket {
    pub fn new(inner: Arc<dyn AsyncUdpSocket>, bound: SocketAddr) -> Self {
        let state = Mutex::new(State { table: Table::new(bound), hub: None, inbox: VecDeque::new(), reader: None });
        Self { inner, is_ipv6: bound.is_ipv6(), origin: Instant::now(), state, has_link: Notify::new() }
    }

    /// An IPv6 socket names IPv4 addresses in its own way.
    fn native(&self, address: SocketAddr) -> SocketAddr {
        match address.ip() {
            IpAddr::V4(ip) if self.is_ipv6 => (ip.to_ipv6_mapped(), address.port()).into(),
            _ => address,
        }
    }

    /// Makes a change, and then sends what it has caused. Nothing is sent under the lock, since the hub's connection uses
    /// this socket too.
    fn change<T>(&self, change: impl FnOnce(&mut State, Micros) -> T) -> T {
        let mut state = lock(&self.state);
        let result = change(&mut state, micros(self.origin.elapsed()));
        let outgoing = std::mem::take(&mut state.table.outgoing);
        let hub = state.hub.clone().filter(|_| !outgoing.is_empty());
        drop(state);
        for packet in outgoing {
            match packet {
                Outgoing::Direct(to, packet) => self.send_raw(to, &packet),
                Outgoing::Forwarded(id, packet) => forward(hub.as_ref(), id, &packet),
            }
        }
        result
    }

    /// Sends a packet that is not QUIC's, if that can be done at once.
    pub fn send_raw(&self, to: SocketAddr, contents: &[u8]) {
        if self.is_ipv6 || to.is_ipv4() {
            let transmit =
                Transmit { destination: self.native(to), ecn: None, contents, segment_size: None, src_ip: None };
            self.inner.try_send(&transmit).ok();
        }
    }

    /// Notes the connection to the hub and where the hub sees this node, or that there is none.
    pub fn set_hub(&self, hub: Option<(quinn::Connection, SocketAddr)>) {
        // The old one is dropped outside the lock.
        let _old = self.change(|state, now| {
            hub.iter().for_each(|(_, seen_as)| state.table.set_seen_as(now, *seen_as));
            std::mem::replace(&mut state.hub, hub.map(|(hub, _)| hub))
        });
    }

    /// Call it before the hub is reached.
    pub fn advertise(&self, addresses: Vec<SocketAddr>) {
        lock(&self.state).table.advertised = addresses;
    }

    /// Keeps this node's links on the hub. A host then learns none of its addresses, and cannot make it send anywhere else.
    #[cfg(feature = "gateway")]
    pub fn stay_with_hub(&self) {
        lock(&self.state).table.may_probe = false;
    }

    pub fn has_links(&self) -> bool {
        !lock(&self.state).table.is_empty()
    }

    /// Takes a datagram from the hub.
    pub fn take_forwarded(&self, datagram: &[u8]) {
        let Some((id, packet)) = datagram.split_first_chunk() else { return };
        self.change(|state, now| {
            if state.table.is_empty() {
                self.has_link.notify_one();
            }
            let from = state.table.take_forwarded(now, LinkId::from_le_bytes(*id), packet);
            state
                .inbox
                .extend(from.filter(|_| state.inbox.len() < MAX_WAITING_PACKETS).map(|from| (from, packet.into())));
            state.reader.take().into_iter().for_each(Waker::wake);
        });
    }

    /// Makes a guest's end of a link.
    pub fn add_link(self: &Arc<Self>, id: LinkId) -> Option<LinkGuard> {
        let address = self.change(|state, now| {
            let link = state.table.add(now, id)?;
            link.is_guest = true;
            Some(link.address)
        })?;
        self.has_link.notify_one();
        self.hold(address)
    }

    /// Keeps the link that has this address, if it is a virtual one.
    pub fn hold(self: &Arc<Self>, address: SocketAddr) -> Option<LinkGuard> {
        let (address, mut state) = (Some(canonical(address)).filter(|it| is_virtual(*it))?, lock(&self.state));
        let (id, link) = state.table.with_address(address)?;
        link.holders += 1;
        Some(LinkGuard { socket: self.clone(), id, address })
    }

    /// Probes, and forgets unused links. It never returns.
    pub async fn keep_links(self: Arc<Self>) {
        loop {
            if !self.has_links() {
                self.has_link.notified().await;
            }
            sleep(TICK).await;
            self.change(|state, now| state.table.tick(now));
        }
    }
}

impl LinkGuard {
    /// Lets the peer learn this node's addresses, so that the link can become direct.
    pub fn open(&self) {
        self.socket.change(|state, now| {
            state.table.get_mut(self.id).into_iter().for_each(|link| link.is_open = true);
            state.table.tick_link(now, self.id);
        });
    }

    pub fn is_forwarded(&self) -> bool {
        lock(&self.socket.state).table.get_mut(self.id).is_some_and(|link| link.was_forwarded)
    }
}

impl Drop for LinkGuard {
    fn drop(&mut self) {
        self.socket.change(|state, now| {
            state
                .table
                .get_mut(self.id)
                .into_iter()
                .for_each(|link| (link.holders, link.used_at) = (link.holders - 1, now));
        });
    }
}

impl fmt::Debug for LinkSocket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl AsyncUdpSocket for LinkSocket {
    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        self.inner.clone().create_io_poller()
    }

    fn try_send(&self, transmit: &Transmit<'_>) -> io::Result<()> {
        if !is_virtual(transmit.destination) {
            return self.inner.try_send(transmit);
        }
        let mut state = lock(&self.state);
        let has_hub = state.hub.is_some();
        let Some((id, link)) = state.table.with_address(canonical(transmit.destination)) else { return Ok(()) };
        if let Some(direct) = link.paths.destination(has_hub) {
            drop(state);
            return self.inner.try_send(&Transmit { destination: self.native(direct), src_ip: None, ..*transmit });
        }
        let hub = state.hub.clone();
        drop(state);
        let packets = transmit.contents.chunks(transmit.segment_size.unwrap_or(usize::MAX));
        packets.for_each(|packet| forward(hub.as_ref(), id, packet));
        Ok(())
    }

    fn poll_recv(
        &self,
        context: &mut Context<'_>,
        buffers: &mut [IoSliceMut<'_>],
        metas: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        let mut state = lock(&self.state);
        if let Some((from, packet)) = state.inbox.pop_front() {
            let len = packet.len().min(buffers[0].len());
            buffers[0][..len].copy_from_slice(&packet[..len]);
            metas[0] = RecvMeta { addr: self.native(from), len, stride: len, ecn: None, dst_ip: None };
            return Poll::Ready(Ok(1));
        }
        state.reader.get_or_insert_with(|| context.waker().clone());
        let has_links = !state.table.is_empty();
        drop(state);
        let count = std::task::ready!(self.inner.poll_recv(context, buffers, metas))?;
        for (buffer, meta) in buffers.iter().zip(metas).take(count) {
            if is_virtual(meta.addr) {
                // It is forged.
                meta.len = 0;
            } else if has_links {
                let from = canonical(meta.addr);
                // QUIC drops the probes among these as malformed.
                for packet in buffer[..meta.len].chunks(meta.stride.max(1)) {
                    let seen = self.change(|state, now| state.table.take_direct(now, from, packet));
                    meta.addr = if seen == from { meta.addr } else { self.native(seen) };
                }
            }
        }
        Poll::Ready(Ok(count))
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.inner.local_addr()
    }

    fn max_transmit_segments(&self) -> usize {
        self.inner.max_transmit_segments()
    }

    fn max_receive_segments(&self) -> usize {
        self.inner.max_receive_segments()
    }
}
