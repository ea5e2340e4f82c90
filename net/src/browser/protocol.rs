//! The frames between a browser and a gateway. The first byte of each names its lane.

use phalanx_engine::wire;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{MAX_MESSAGE_BYTES, protocol::encode};

pub const VERSION: u32 = 1;
/// The longest frame.
pub const MAX_FRAME_BYTES: usize = MAX_MESSAGE_BYTES + 1;

const MESSAGE: u8 = 0;
const DATAGRAM: u8 = 1;
const CONTROL: u8 = 2;

/// Whether a frame may be sent as a datagram.
pub fn is_datagram(frame: &[u8]) -> bool {
    frame.first() == Some(&DATAGRAM)
}

/// A frame, whose control lane has [`Request`]s in one direction and [`Reply`]s in the other.
pub enum Frame<'a, C> {
    Message(&'a [u8]),
    Datagram(&'a [u8]),
    Control(C),
}

impl<'a, C: Serialize + DeserializeOwned> Frame<'a, C> {
    pub fn decode(frame: &'a [u8]) -> Option<Self> {
        match frame.split_first().filter(|_| frame.len() <= MAX_FRAME_BYTES)? {
            (&MESSAGE, bytes) => Some(Self::Message(bytes)),
            (&DATAGRAM, bytes) => Some(Self::Datagram(bytes)),
            (&CONTROL, bytes) => wire::decode(bytes).ok().map(Self::Control),
            _ => None,
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Message(bytes) => [&[MESSAGE], *bytes].concat(),
            Self::Datagram(bytes) => [&[DATAGRAM], *bytes].concat(),
            Self::Control(control) => [vec![CONTROL], encode(control)].concat(),
        }
    }
}

/// A channel begins with `Hello`, and then `Enter` or `Place`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// This stays the first variant in every version.
    Hello(u32),
    Enter {
        /// A ticket or a code.
        key: String,
        /// What the hub knows a successor by, if that is to be reached and not the match's relay.
        successor: Option<[u8; 16]>,
        may_redirect: bool,
    },
    /// Asks the hub's fleet for a relay: for a new match, or for one that has this handover note.
    Place { game: String, note: Option<Vec<u8>> },
    /// The client has gone to a successor.
    Moved,
    /// The page has closed the channel on purpose. The gateway adds this itself.
    Left,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    /// This stays the first variant in every version.
    Refused(String),
    /// The other lanes now lead to the relay.
    Entered {
        /// It outlasts a code.
        ticket: String,
        /// Whether this gateway could lead to another relay, too.
        is_of_hub: bool,
    },
    /// The match's relay has a gateway of its own.
    Elsewhere { gateway: String, ticket: String },
    /// The charter's compressed pieces are to follow as messages, and then an empty one.
    SendCharter,
    /// A new match has its code and its spectators' ticket.
    Placed(Option<(String, String)>),
    /// The relay has closed the connection.
    Closed(Closure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Closure {
    /// The match is gone for good.
    Over,
    /// The relay has stopped, and the match may go on at a successor.
    HandedOver,
    Lost,
}
