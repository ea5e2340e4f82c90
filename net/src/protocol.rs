//! What clients and the relay say to each other. All of it is postcard.

use std::fmt;

use phalanx_engine::{PlayerId, TurnNumber, state::StateHash, wire::Bytes};
use serde::{Deserialize, Serialize};

use crate::{Path, SILENCE_TIMEOUT, channel::Reading};

/// In every datagram to the relay.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ClientStatus {
    /// From the relay to this client, once it is measured.
    pub down: Option<Path>,
}

/// In every datagram to a client.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct RelayStatus {
    /// How this client's datagrams arrive, once that is measured.
    pub up: Option<Reading>,
    pub schedule: Option<Schedule>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Schedule {
    /// When turn 0 is due on the relay's clock. It moves later by however long the match has been held up.
    pub epoch: u64,
    /// From the relay to the other client that is hardest to reach.
    pub farthest: Path,
}

/// The turn stream to the relay has one of these for each turn: the player's commands.
pub(crate) type Part<'a> = Vec<Bytes<'a>>;

/// The turn stream to a client has one of these for each turn: the other players' commands, by seat.
pub(crate) type Release<'a> = Vec<(PlayerId, Bytes<'a>)>;

/// The note stream to the relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Report {
    /// The hash of the next turn.
    Hash(StateHash),
    /// The match is over, so there is no next turn.
    Over,
}

/// Why a match is over. The relay sends it on the note stream.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ending {
    /// Every player ran this many turns, with equal hashes.
    Completed(TurnNumber),
    /// The players' states differ.
    Desync(Desync),
    /// The relay heard nothing from this player for [`SILENCE_TIMEOUT`].
    PlayerSilent(PlayerId),
    /// This client heard nothing from the relay for [`SILENCE_TIMEOUT`].
    RelaySilent,
    /// This player broke the protocol.
    PlayerBreach(PlayerId, Breach),
    /// The relay broke the protocol.
    RelayBreach(Breach),
}

/// The first turn whose hashes differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Desync {
    /// The turn.
    pub turn: TurnNumber,
    /// Those outside the largest group that agrees. If no group is the largest, as in a duel, it is everybody.
    pub players: Vec<PlayerId>,
}

/// What a peer did that no correct one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Breach {
    /// Its stream does not decode.
    #[error("sent malformed data")]
    Malformed,
    /// It sent more in a turn, or ahead of time, than the limits allow.
    #[error("sent more commands than the limits allow")]
    TooMuch,
    /// It sent commands or hashes for turns that it cannot have reached.
    #[error("ran too far ahead of the match")]
    TooEarly,
    /// It lets what is sent to it pile up.
    #[error("stopped acknowledging turns")]
    NotReading,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = SILENCE_TIMEOUT.as_secs();
        match self {
            Self::Completed(turns) => write!(f, "every player agreed on all {turns} turns"),
            Self::Desync(Desync { turn, players }) => {
                let players: Vec<String> = players.iter().map(PlayerId::to_string).collect();
                match &players[..] {
                    [player] => write!(f, "desync at turn {turn}: player {player} differs from the rest"),
                    _ => write!(f, "desync at turn {turn}: players {} differ", players.join(", ")),
                }
            }
            Self::PlayerSilent(player) => write!(f, "the relay heard nothing from player {player} for {seconds} s"),
            Self::RelaySilent => write!(f, "nothing came from the relay for {seconds} s"),
            Self::PlayerBreach(player, breach) => write!(f, "player {player} {breach}"),
            Self::RelayBreach(breach) => write!(f, "the relay {breach}"),
        }
    }
}
