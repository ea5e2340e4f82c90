//! What a hub and its clients say to each other. Each question has a QUIC stream of its own, and each forwarded packet a datagram
//! that begins with its link's id.

use std::{fmt, io, net::SocketAddr, str::FromStr, sync::Arc};

use phalanx_engine::{
    SetupError,
    wire::{self, bounded},
};
use quinn::{RecvStream, SendStream};
use serde::{Deserialize, Serialize};

use super::Code;
use crate::{
    MAX_ADDRESSES, MAX_NAME_BYTES, MAX_TEXT_BYTES,
    protocol::encode,
    quic::{
        Address,
        links::LinkId,
        ticket::Secret,
        tls::{Fingerprint, is_signed, prefix, sha256, sign},
    },
};

pub const VERSION: u32 = 1;
const MAX_QUESTION_BYTES: usize = 2048;
const MAX_ANSWER_BYTES: usize = 192 << 10;
/// The most matches in a list, and the most relays that are offered for one.
pub const MAX_LISTED: usize = 256;
pub const MAX_OFFERS: usize = 16;

/// Whoever has a match's key can register it. Only its relay and its players do.
pub type MatchKey = [u8; 16];
/// Whoever has a match's id can reach its relay. It is in the tickets.
pub type MatchId = [u8; 16];

pub fn id_of(key: &MatchKey) -> MatchId {
    prefix(sha256(&[b"match", &key[..]].concat()))
}

/// What a list of matches says of one. Another person wrote its texts, so escape them before showing them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listing {
    /// The name of the game.
    pub game: String,
    /// What the relay calls the match.
    pub title: String,
    /// How many seats the match has.
    pub seats: u8,
    /// How many of them are free.
    pub free_seats: u8,
}

impl Listing {
    pub(in crate::quic) fn is_within_limits(&self) -> bool {
        self.game.len() <= MAX_NAME_BYTES && self.title.len() <= MAX_TEXT_BYTES
    }
}

/// The secret that a hub shares with its fleet: any text of at least 16 bytes, without the spaces around it.
#[derive(Clone)]
pub struct FleetKey(String);

impl FleetKey {
    pub(in crate::quic) fn proof(&self, relay: &Fingerprint) -> [u8; 32] {
        sign(self.0.as_bytes(), &[b"enlist", relay])
    }

    pub(super) fn is_proof(&self, relay: &Fingerprint, proof: &[u8]) -> bool {
        is_signed(self.0.as_bytes(), &[b"enlist", relay], proof)
    }

    pub(super) fn permit(&self, relay: &Fingerprint, id: &MatchId, term: u32) -> Permit {
        Permit { term, tag: sign(self.0.as_bytes(), &[b"permit", relay, id, &term.to_le_bytes()]) }
    }

    pub(in crate::quic) fn is_permit(&self, relay: &Fingerprint, id: &MatchId, permit: &Permit) -> bool {
        is_signed(self.0.as_bytes(), &[b"permit", relay, id, &permit.term.to_le_bytes()], &permit.tag)
    }
}

impl FromStr for FleetKey {
    type Err = SetupError;

    fn from_str(text: &str) -> Result<Self, SetupError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.len() < 16 {
            Err(SetupError::new("a fleet's key needs at least 16 bytes"))
        } else {
            Ok(Self(text.into()))
        }
    }
}

impl fmt::Debug for FleetKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("FleetKey(..)")
    }
}

/// The hub's word that one relay of its fleet is to run one match.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Permit {
    pub term: u32,
    tag: [u8; 32],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Registration {
    pub key: MatchKey,
    /// It tells the relay that made a registration from one that would take it over.
    pub owner: [u8; 16],
    pub term: u32,
    pub fingerprint: Fingerprint,
    /// The players' secret, if the match is to have a code.
    pub secret: Option<Secret>,
    /// When its code was first given, in seconds since 1970. With that it gets the same again.
    pub issued: Option<u64>,
    pub listing: Option<Listing>,
    pub has_started: bool,
}

/// A relay of the fleet.
#[derive(Clone, Serialize, Deserialize)]
pub struct Enlistment {
    pub proof: [u8; 32],
    pub game: String,
    pub region: String,
    pub fingerprint: Fingerprint,
    #[serde(deserialize_with = "bounded::<_, _, MAX_ADDRESSES>")]
    pub addresses: Vec<SocketAddr>,
    /// It is 0 for a relay that is about to stop.
    pub capacity: u32,
    pub gateway: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub fingerprint: Fingerprint,
    #[serde(deserialize_with = "bounded::<_, _, MAX_ADDRESSES>")]
    pub addresses: Vec<SocketAddr>,
    pub permit: Permit,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Question {
    /// This stays the first variant in every version.
    Hello(u32),
    /// The only one that a hub asks.
    Ping,
    Register(Registration),
    Unregister(MatchId),
    LookUp(Code),
    List(String),
    Open(LinkId, MatchId),
    Enlist(Enlistment),
    /// Asks for relays for a match. One that has had a relay names that relay's region.
    Place {
        game: String,
        key: MatchKey,
        region: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    /// This stays the first variant in every version, and so does its `OtherVersion`.
    Refused(HubRefusal),
    /// Where the hub sees the client.
    Welcome(SocketAddr),
    Done,
    Registered(Option<(Code, u64)>),
    Found(MatchId, Fingerprint, Secret),
    Listed(#[serde(deserialize_with = "bounded::<_, _, MAX_LISTED>")] Vec<(Code, Listing)>),
    /// A relay of the fleet has addresses, and needs no link.
    Opened(Fingerprint, #[serde(deserialize_with = "bounded::<_, _, MAX_ADDRESSES>")] Vec<SocketAddr>),
    Offers(#[serde(deserialize_with = "bounded::<_, _, MAX_OFFERS>")] Vec<Offer>),
}

/// Why a hub said no.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum HubRefusal {
    /// The hub speaks this version.
    #[error("the hub speaks protocol {0}, and this build speaks protocol {VERSION}")]
    OtherVersion(u32),
    /// No match has the code.
    #[error("the hub knows no match with this code: it has expired, its match is over, or it is of another hub")]
    UnknownCode,
    /// The match's relay is not connected to the hub.
    #[error("the hub cannot reach the match: it is over, or its host is offline")]
    UnknownMatch,
    /// The address has used up its share.
    #[error("the hub has had too many requests from this address: try again in a minute")]
    TooFast,
    /// The hub, or this address's share of it, has no room.
    #[error("the hub has reached its limit of connections or matches, in all or for this address")]
    Full,
    /// The match's relay still answers.
    #[error("the match still has a relay")]
    RelayRuns,
    /// A relay of this term or a later one has the match.
    #[error("another relay has taken the match over")]
    Superseded,
    /// The fleet has no relay of the game with room.
    #[error("the hub has no relay with room for a match of this game")]
    NoRelay,
    /// The hub has no fleet, or another key for it.
    #[error("the hub does not know this fleet key")]
    WrongKey,
    /// The request breaks the protocol.
    #[error("the hub did not understand the request")]
    Malformed,
}

/// Why a hub could not help.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HubError {
    /// Nothing answered in time.
    #[error("no hub answered at {0}: check that it runs, and that UDP gets from here to that port")]
    Unreachable(Address),
    /// The certificate is not the one in the hub's line.
    #[error("the hub at {0} is not the one that this line names: it is another hub, or it has lost its key")]
    WrongHub(Address),
    /// The hub said no.
    #[error(transparent)]
    Refused(#[from] HubRefusal),
    /// A relay of the fleet did not take the match, for this reason.
    #[error("the fleet's relay did not take the match: {0}")]
    NotTaken(String),
    /// A name or a socket failed.
    #[error("cannot connect to the hub at {0}: {1}")]
    Other(Address, Arc<io::Error>),
}

/// There is no answer if the connection fails.
pub async fn ask(connection: &quinn::Connection, question: &Question) -> Option<Answer> {
    let (mut outgoing, mut incoming) = connection.open_bi().await.ok()?;
    outgoing.write_all(&encode(question)).await.ok()?;
    outgoing.finish().ok()?;
    wire::decode(&incoming.read_to_end(MAX_ANSWER_BYTES).await.ok()?).ok()
}

pub async fn read_question(incoming: &mut RecvStream) -> Option<Question> {
    wire::decode(&incoming.read_to_end(MAX_QUESTION_BYTES).await.ok()?).ok()
}

pub async fn reply(mut outgoing: SendStream, answer: &Answer) {
    // The stream is finished as it is dropped.
    outgoing.write_all(&encode(answer)).await.ok();
}
