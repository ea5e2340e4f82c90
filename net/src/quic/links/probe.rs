//! The packets that the two ends of a link exchange besides QUIC's. Their first byte lacks the bit that QUIC's all have.

use std::net::SocketAddr;

use phalanx_engine::wire::{self, bounded};
use serde::{Deserialize, Serialize};

use super::LinkId;
use crate::{MAX_ADDRESSES, protocol::encode};

const QUIC_BIT: u8 = 0x40;
const PROBE: u8 = 1;
const ADDRESSES: u8 = 2;

pub fn is_quic(packet: &[u8]) -> bool {
    packet.first().is_some_and(|first| first & QUIC_BIT != 0)
}

/// It tests a direct path. All have the same length, so an answer is never longer than what caused it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub link: [u8; 8],
    /// Only one who receives at the destination can send this back.
    pub nonce: [u8; 8],
    pub echo: [u8; 8],
    /// Whether the sender has had its own nonce back from the destination.
    pub is_proven: bool,
    pub wants_answer: bool,
}

impl Probe {
    pub fn link(&self) -> LinkId {
        LinkId::from_le_bytes(self.link)
    }

    pub fn encode(&self) -> Vec<u8> {
        encode(&(PROBE, self))
    }

    pub fn decode(packet: &[u8]) -> Option<Self> {
        wire::decode(packet.strip_prefix(&[PROBE])?).ok()
    }
}

/// Where a node may be reached. The first is where the hub sees it.
#[derive(Serialize, Deserialize)]
struct Addresses(#[serde(deserialize_with = "bounded::<_, _, MAX_ADDRESSES>")] Vec<SocketAddr>);

pub fn encode_addresses(addresses: &[SocketAddr]) -> Vec<u8> {
    encode(&(ADDRESSES, addresses))
}

pub fn decode_addresses(packet: &[u8]) -> Option<Vec<SocketAddr>> {
    wire::decode(packet.strip_prefix(&[ADDRESSES])?).ok().map(|Addresses(addresses)| addresses)
}
