//! A *link* joins two nodes that a hub has introduced. It carries their QUIC packets through the hub at first, and directly
//! once probes have found a way.
//!
//! QUIC sees a *virtual* address for each link, which never changes. So a change of path loses no packet and needs no handshake.

mod paths;
mod probe;
mod socket;
mod table;

pub(super) use paths::is_fit_for_peer;
pub(super) use socket::{LinkGuard, LinkSocket};
pub(super) use table::{LinkId, is_virtual};

/// Gives the fuzzer the decoders of links. Returns whether the bytes are a probe or a list of addresses.
pub(super) fn fuzz(bytes: &[u8]) -> bool {
    let (mut table, from) = (table::Table::new(([0, 0, 0, 0], 1).into()), ([192, 0, 2, 1], 1).into());
    let link = table.add(0, 0).is_some();
    table.take_forwarded(0, 0, bytes);
    table.take_direct(1, from, bytes);
    table.tick(crate::time::SECOND);
    link && (probe::Probe::decode(bytes).is_some() || probe::decode_addresses(bytes).is_some())
}
