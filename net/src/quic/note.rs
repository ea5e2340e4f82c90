//! What a relay on QUIC leaves with its players for its successor.

use phalanx_engine::wire;
use serde::{Deserialize, Serialize};

use super::{
    hub::protocol::MatchKey,
    ticket::{Pass, Secret, pass_of},
    tls::random_bytes,
};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Note {
    /// The players' secret.
    pub secret: Secret,
    /// A player must not learn the spectators' secret.
    pub spectators: Pass,
    /// There is one once the match is registered with a hub.
    pub key: Option<MatchKey>,
    /// When the hub gave the match its code.
    pub issued: Option<u64>,
    pub is_public: bool,
    /// The relay's own addresses. A closed port at one of them means that it has stopped.
    pub addresses: Vec<std::net::SocketAddr>,
    /// The region of a fleet's relay.
    pub region: String,
}

impl Note {
    /// For a new match. It returns the spectators' secret too.
    pub fn random() -> (Self, Secret) {
        let (secret, for_spectators, addresses, region) = (random_bytes(), random_bytes(), Vec::new(), String::new());
        let spectators = pass_of(&for_spectators);
        (Self { secret, spectators, key: None, issued: None, is_public: false, addresses, region }, for_spectators)
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        wire::decode(bytes).ok()
    }
}
