//! QUIC's transport settings, tuned for a few small datagrams that must never wait, and the codes for closing a
//! connection.
//!
//! Turns travel in QUIC datagrams, and everything else on one stream. A connection survives a change of the client's
//! port or address.
//!
//! The congestion window is fixed, because one that shrinks delivers turns seconds late after an outage. The turns pace
//! the datagrams instead, with at most 8 in one send.

use std::{
    any::Any,
    sync::Arc,
    time::{Duration, Instant},
};

use quinn::{
    AckFrequencyConfig, TransportConfig, VarInt,
    congestion::{Controller, ControllerFactory},
};

/// How long the driver stays for the packet that closes a connection to leave.
pub(super) const CLOSING_TIME: Duration = Duration::from_millis(50);

/// Why a connection is closed.
pub(super) mod close_code {
    use quinn::VarInt;

    pub const DONE: VarInt = VarInt::from_u32(0);
    pub const UNKNOWN_SECRET: VarInt = VarInt::from_u32(1);
    pub const BUSY: VarInt = VarInt::from_u32(2);
    /// The relay has gone for good, with the whole match.
    pub const MATCH_CLOSED: VarInt = VarInt::from_u32(3);
    /// The relay has stopped, and the match may go on at a successor.
    pub const HANDED_OVER: VarInt = VarInt::from_u32(4);
    /// The client has gone to a successor.
    pub const MOVED: VarInt = VarInt::from_u32(5);
}

/// The most that waits to be read on each lane of a connection.
const RECEIVE_BUFFER_BYTES: u32 = 256 << 10;
const DATAGRAM_SEND_BUFFER_BYTES: usize = 32 << 10;

pub(super) fn transport(streams_from_peer: u8) -> TransportConfig {
    // Acknowledgements ride on the datagrams that flow anyway, and need no packets of their own.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(VarInt::from_u32(10))
        .max_ack_delay(Some(Duration::from_millis(250)))
        .reordering_threshold(VarInt::from_u32(0));
    let mut config = TransportConfig::default();
    config
        .ack_frequency_config(Some(acks))
        .congestion_controller_factory(Arc::new(FixedWindow))
        .initial_rtt(Duration::from_millis(200))
        // Jitter reorders a burst, so only time can tell that a packet is lost.
        .packet_threshold(256)
        .time_threshold(1.5)
        // A probe would hold a modem's line for a third of a second.
        .mtu_discovery_config(None)
        // The client and the relay keep their own, shorter timeouts.
        .max_idle_timeout(Some(VarInt::from_u32(660_000).into()))
        .max_concurrent_bidi_streams(streams_from_peer.into())
        .max_concurrent_uni_streams(VarInt::from_u32(0))
        .stream_receive_window(RECEIVE_BUFFER_BYTES.into())
        .receive_window(RECEIVE_BUFFER_BYTES.into())
        .datagram_receive_buffer_size(Some(RECEIVE_BUFFER_BYTES as usize))
        .datagram_send_buffer_size(DATAGRAM_SEND_BUFFER_BYTES);
    config
}

/// For a connection to a hub, whose datagrams each hold a whole packet of a match's connection.
pub(super) fn hub_transport() -> TransportConfig {
    let mut config = transport(16);
    config
        .initial_mtu(1250)
        .min_mtu(1250)
        .max_idle_timeout(Some(VarInt::from_u32(35_000).into()))
        .datagram_receive_buffer_size(Some(1 << 20))
        .datagram_send_buffer_size(RECEIVE_BUFFER_BYTES as usize);
    config
}

/// After an outage, a window that shrinks holds datagrams back for seconds. So this one never does: datagrams are paced
/// by the turns, and [messages](super::messages) have a window of their own.
#[derive(Clone)]
struct FixedWindow;

impl FixedWindow {
    /// More than is sent into a dead link before anyone gives up on it.
    const BYTES: u64 = 16 << 20;
}

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _now: Instant, _mtu: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}

impl Controller for FixedWindow {
    fn on_congestion_event(&mut self, _now: Instant, _sent: Instant, _is_persistent: bool, _lost_bytes: u64) {}

    fn on_mtu_update(&mut self, _mtu: u16) {}

    fn window(&self) -> u64 {
        Self::BYTES
    }

    fn initial_window(&self) -> u64 {
        Self::BYTES
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
