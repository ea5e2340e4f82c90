//! The reasons for which a match ends, a client is refused, or a client is dropped, and their messages.

use std::fmt;

use phalanx_engine::{Outcome, PlayerId, TurnNumber};
use serde::{Deserialize, Serialize};

use crate::PROTOCOL_VERSION;

const SNAPSHOT_HINT: &str = "look for state that serde does not carry, such as a `#[serde(skip)]` field or the free list of a slab or a slotmap";

/// Why a match is over. The first four end it for everybody; the rest concern one client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ending {
    /// The players, or the referee, ran this many turns with equal hashes, and the game gave this outcome.
    Completed(TurnNumber, Option<Outcome>),
    /// The players' states differ.
    Desync(Desync),
    /// No player is left.
    Abandoned,
    /// The referee could not run the game, for this reason.
    RefereeFailed(String),
    /// The relay did not let this client in.
    Refused(JoinRefusal),
    /// The relay dropped this client, and the match goes on.
    Dropped(DropReason),
    /// Nothing came from the relay for this many seconds.
    RelaySilent(u32),
    /// The connection was closed, or could not be made.
    Disconnected,
    /// The relay broke the protocol.
    RelayBreach(Breach),
    /// This client left.
    Left,
    /// The relay has lost so many players that they may have gone on without it.
    Outvoted,
}

impl Ending {
    /// The turn whose hash differed, if that is the reason.
    pub fn differing_turn(&self) -> Option<TurnNumber> {
        match self {
            Self::Desync(Desync { turn, .. }) => Some(*turn),
            Self::Dropped(reason) => reason.differing_turn(),
            _ => None,
        }
    }
}

/// The first turn whose hashes differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Desync {
    /// The first turn after which the states differ.
    pub turn: TurnNumber,
    /// The players outside the largest group that agrees. If no group is the largest, as in a duel, it is everybody.
    pub players: Vec<PlayerId>,
    /// No group is the largest, so the hashes cannot tell who is right.
    pub is_tie: bool,
    /// The players who joined by a snapshot, and who differ from all who ran every turn themselves.
    pub from_snapshot: Vec<PlayerId>,
}

/// Why a relay did not let a client in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum JoinRefusal {
    /// The relay speaks this version.
    #[error("the relay speaks protocol {0}, and this build speaks protocol {PROTOCOL_VERSION}")]
    OtherProtocol(u32),
    /// The match is of the game with this name.
    #[error("the match is of another game, {0:?}")]
    OtherGame(String),
    /// The match has this revision.
    #[error("the match is of revision {0} of the game, which this build does not play")]
    OtherRevision(u32),
    /// Every seat is taken.
    #[error("the match is full")]
    Full,
    /// The connection was made with a spectator's ticket.
    #[error("this ticket is for spectators, and cannot take a seat")]
    SpectatorsOnly,
    /// The connection was made with a player's ticket, which would show that player the whole map.
    #[error("this ticket is for players, and cannot watch: ask the host for the spectators' ticket")]
    PlayersOnly,
    /// Somebody else has the seat that was asked for.
    #[error("seat {0} is taken")]
    SeatTaken(PlayerId),
    /// The seat that was asked for does not exist. The second value is how many seats the match has.
    #[error("the match has {1} seats, counted from 0, so no seat {0}")]
    NoSuchSeat(PlayerId, u8),
    /// In a resumed match, the player's name is not that of exactly one free seat. These are free, and had these names.
    #[error(
        "the match is resumed, and this name does not say which seat is yours: pick {}, by its name or its number (`--seat`, `required_seat`)",
        Vec::from_iter(.0.iter().map(|(player, name)| format!("seat {player} ({name:?})"))).join(" or ")
    )]
    SeatUnclear(Vec<(PlayerId, String)>),
    /// There is no room for another spectator.
    #[error("the match has its limit of {0} spectators")]
    TooManySpectators(u16),
    /// The match ended first.
    #[error("the match is over")]
    MatchOver,
    /// The seat's player resigned, broke the protocol or has returned too often, or was defeated before the match was
    /// resumed.
    #[error("this seat is closed: its player resigned, was defeated, broke the protocol or returned too often")]
    SeatClosed,
    /// The match cannot be joined in mid-course.
    #[error("no player supplied a snapshot that has the agreed hash, and the relay no longer holds the first turns")]
    NoSnapshot,
    /// The match is being handed over.
    #[error("the match is moving to another relay: try again in a moment")]
    Moving,
}

/// Why a relay dropped a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum DropReason {
    /// The client's link was down for too long, or it crashed.
    #[error("an outage: it did not answer the relay for too long")]
    Outage,
    /// The client answered, but held the match up or fell behind it for too long.
    #[error("it could not keep up with the match")]
    TooSlow,
    /// The client closed its connection.
    #[error("it left")]
    Left,
    /// Another connection presented the client's token.
    #[error("it has connected again with its token")]
    Replaced,
    /// The client's hash of this turn was wrong, and it could not be healed: it was watching or catching up without a
    /// referee, or it could not use the referee's snapshot.
    #[error("its state differs from the agreed one at turn {0}")]
    Diverged(TurnNumber),
    /// Like [`Diverged`](Self::Diverged), for a client that had joined by a snapshot. If it returns, it runs the match
    /// from the first turn instead.
    #[error("its state differs from the agreed one at turn {0}. It joined by a snapshot, so {SNAPSHOT_HINT}")]
    DivergedAfterSnapshot(TurnNumber),
    /// The client has been healed as often as the relay allows, and its hash of this turn was again not the referee's.
    #[error("its state differs from the referee's at turn {0}, and it has been healed as often as is allowed")]
    KeptDiverging(TurnNumber),
    /// The client broke the protocol.
    #[error("it {0}")]
    Breach(Breach),
    /// The host removed the player from the lobby.
    #[error("the host removed it from the lobby")]
    Removed,
}

impl DropReason {
    /// The turn whose hash differed, if that is the reason.
    pub fn differing_turn(self) -> Option<TurnNumber> {
        match self {
            Self::Diverged(turn) | Self::DivergedAfterSnapshot(turn) | Self::KeptDiverging(turn) => Some(turn),
            _ => None,
        }
    }
}

/// What a peer did that no correct one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Breach {
    /// What the peer sent does not decode, or makes no sense at this point.
    #[error("sent malformed data")]
    Malformed,
    /// The peer sent more at once than the limits allow.
    #[error("sent more at once than the limits allow")]
    TooMuch,
    /// The peer sent datagrams, messages or commands faster than the limits allow.
    #[error("flooded the connection")]
    Flooding,
    /// The peer sent commands or hashes for turns that it cannot have reached.
    #[error("claimed turns far ahead of the match")]
    TooEarly,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Completed(turns, _) => write!(f, "the match is complete after {turns} turns"),
            Self::Desync(Desync { turn, players, is_tie, from_snapshot }) => {
                let players: Vec<String> = players.iter().map(PlayerId::to_string).collect();
                match &players[..] {
                    [player] => write!(f, "desync at turn {turn}: player {player} differs from the rest"),
                    _ if *is_tie => write!(
                        f,
                        "desync at turn {turn}: players {} differ, and without a majority the relay cannot tell who is right",
                        players.join(", ")
                    ),
                    _ => write!(f, "desync at turn {turn}: players {} differ from the rest", players.join(", ")),
                }?;
                match from_snapshot.first() {
                    Some(player) => write!(f, ". Player {player} joined by a snapshot, so {SNAPSHOT_HINT}"),
                    None => Ok(()),
                }
            }
            Self::Abandoned => f.write_str("no player is left in the match"),
            Self::RefereeFailed(cause) => write!(f, "the referee cannot run the match: {cause}"),
            Self::Refused(refusal) => write!(f, "refused by the relay: {refusal}"),
            Self::Dropped(reason) => write!(f, "the relay dropped this client: {reason}"),
            Self::RelaySilent(seconds) => {
                write!(
                    f,
                    "an outage: nothing came from the relay for {seconds} s, so it, the link or this process was down"
                )
            }
            Self::Disconnected => f.write_str("the relay closed the connection"),
            Self::RelayBreach(breach) => write!(f, "the relay {breach}"),
            Self::Left => f.write_str("this client left the match"),
            Self::Outvoted => f.write_str(
                "the relay has stopped, because it cannot reach most players and they may have gone on without it",
            ),
        }
    }
}
