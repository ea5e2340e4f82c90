//! A server's UDP socket, and the load that its buffer can take.

use std::{
    io,
    net::{SocketAddr, UdpSocket},
};

use socket2::{Domain, SockRef, Socket, Type};

/// With hundreds of matches, the usual buffer overflows whenever the thread loses its core for 15 ms.
const WANTED_BUFFER_BYTES: usize = 4 << 20;
/// What a small datagram takes of the size that was granted.
const BYTES_PER_DATAGRAM: usize = 512;
/// The buffer should hold what arrives in this share of a second, since the thread may be kept from reading for that
/// long.
const HELD_PER_SECOND: usize = 10;

/// The system has given a [`Server`](super::Server) too small a socket buffer for its matches, so a short hiccup loses
/// datagrams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the system caps the socket's receive buffer at {granted_bytes} bytes, which suits about {} datagrams a second, and these \
     matches bring {datagrams_per_second}. Raise the cap to {WANTED_BUFFER_BYTES}: on Linux it is the sysctl net.core.rmem_max",
    granted_bytes / BYTES_PER_DATAGRAM * HELD_PER_SECOND
)]
#[non_exhaustive]
pub struct SmallBuffer {
    /// The size that the system has granted.
    pub granted_bytes: usize,
    /// What the players of all its matches send, at one datagram a turn.
    pub datagrams_per_second: usize,
}

impl SmallBuffer {
    pub(super) fn find(granted_bytes: usize, datagrams_per_second: usize) -> Option<Self> {
        let needed = datagrams_per_second / HELD_PER_SECOND * BYTES_PER_DATAGRAM;
        (granted_bytes < needed.min(WANTED_BUFFER_BYTES)).then_some(Self { granted_bytes, datagrams_per_second })
    }
}

pub(super) fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    // An IPv6 socket takes IPv4 too, if the system allows it.
    socket.set_only_v6(false).ok();
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// Asks for a large receive buffer, unless the socket has one. Returns the size that the system has granted.
pub(super) fn enlarge_buffer(socket: &UdpSocket) -> io::Result<usize> {
    let socket = SockRef::from(socket);
    // Linux reports twice what it has granted, to cover its own bookkeeping.
    let factor = if cfg!(any(target_os = "linux", target_os = "android")) { 2 } else { 1 };
    if socket.recv_buffer_size()? / factor < WANTED_BUFFER_BYTES {
        socket.set_recv_buffer_size(WANTED_BUFFER_BYTES).ok();
    }
    Ok(socket.recv_buffer_size()? / factor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capped_buffer_is_named_only_where_it_limits_the_load() {
        let usual_cap = 212_992;
        assert_eq!(SmallBuffer::find(usual_cap, 4160), None);
        let warning = SmallBuffer::find(usual_cap, 4170).unwrap().to_string();
        assert!(warning.contains("at 212992 bytes, which suits about 4160 datagrams"), "{warning}");
        assert_eq!(SmallBuffer::find(WANTED_BUFFER_BYTES, 10_000_000), None);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn the_granted_size_is_what_the_system_allows() {
        let granted = enlarge_buffer(&bind("127.0.0.1:0".parse().unwrap()).unwrap()).unwrap();
        // Some containers hide the setting.
        match std::fs::read_to_string("/proc/sys/net/core/rmem_max") {
            Ok(cap) => assert_eq!(granted, WANTED_BUFFER_BYTES.min(cap.trim().parse().unwrap())),
            Err(_) => assert!((1..=WANTED_BUFFER_BYTES).contains(&granted)),
        }
    }
}
