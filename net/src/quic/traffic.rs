//! Reads the counts of packets and bytes from a QUIC connection.

use crate::Traffic;

/// What a connection has sent and received.
pub(super) fn traffic_of(connection: &quinn::Connection) -> (Traffic, Traffic) {
    let stats = connection.stats();
    let [sent, received] = [stats.udp_tx, stats.udp_rx].map(|udp| Traffic::over_udp(udp.datagrams, udp.bytes));
    (sent, received)
}
