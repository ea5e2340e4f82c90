//! The fuzzer's way into a hub.

use phalanx_engine::wire;

use super::{HubConfig, Registry};
use crate::{
    quic::hub::protocol::Answer,
    time::{Micros, SECOND},
};

/// Gives the fuzzer a hub's decoders and tables. The bytes are pieces, each after a byte for its sender and one for its length.
/// Returns whether any was a question or an answer.
pub fn fuzz(mut bytes: &[u8]) -> bool {
    let mut registry = Registry::new(
        HubConfig { capacity: 4, per_address: 2, fleet_key: "0123456789abcdef".parse().ok() },
        [0; 32],
        1 << 30,
    );
    let (mut clients, mut now, mut has_decoded) = ([None; 4], 0, false);
    while let [sender, length, rest @ ..] = bytes {
        let (piece, client) = (&rest[..rest.len().min((*length).into())], &mut clients[usize::from(sender % 4)]);
        (bytes, now) = (&rest[piece.len()..], now + Micros::from(sender / 4).pow(2) * SECOND);
        *client = client.or_else(|| registry.connect(now, ([192, 0, 2, sender % 2], 1).into()));
        let Some(id) = *client else { continue };
        has_decoded |= wire::decode::<Answer>(piece).is_ok();
        match wire::decode(piece) {
            Ok(question) => {
                has_decoded = true;
                registry.answer(now, id, &question, false);
                registry.answer(now, id, &question, true);
            }
            Err(_) if piece.is_empty() => registry.disconnect(now, client.take().unwrap_or(id)),
            Err(_) => _ = registry.route(now, id, piece),
        }
        registry.sweep(now);
    }
    has_decoded
}
