//! [`Traffic`], a count of packets and bytes.

use std::ops::{Add, Sub};

/// The packets in one direction. Lost ones count, and bytes include the headers of IP, UDP and QUIC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The number of packets.
    pub packets: u64,
    /// The bytes in those packets.
    pub bytes: u64,
}

impl Traffic {
    /// Adds the headers of IPv4 and UDP to the payload of this many datagrams.
    pub(crate) fn over_udp(packets: u64, payload: u64) -> Self {
        Self { packets, bytes: payload + 28 * packets }
    }
}

impl Add for Traffic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { packets: self.packets + other.packets, bytes: self.bytes + other.bytes }
    }
}

/// The traffic since an earlier reading.
impl Sub for Traffic {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self { packets: self.packets.saturating_sub(earlier.packets), bytes: self.bytes.saturating_sub(earlier.bytes) }
    }
}
