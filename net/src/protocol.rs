//! Everything that clients and the relay send each other, encoded with postcard.
//!
//! | | To the relay | To a client |
//! |---|---|---|
//! | Reliable messages | [`Hello`], then [`Request`] | [`Message`] |
//! | In every datagram | [`ClientStatus`] | [`RelayStatus`] |
//! | The turn stream | [`Input`] | [`Record`] |
//! | The report stream | [`Report`] | nothing |
//!
//! Postcard encodes a variant by its position, so a new one goes at the end of its enum. An older peer treats it as a
//! breach, so raise [`PROTOCOL_VERSION`](crate::PROTOCOL_VERSION) with it.

use std::time::Duration;

use phalanx_engine::{
    MatchSetup, Notice, Outcome, PlayerId, Terms, Turn, TurnNumber,
    state::{StateError, StateHash},
    wire::{Bytes, DecodeError},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tracing::warn;

use crate::{
    DropReason, Ending, Identity, LobbySeat, Path, Profile,
    channel::Reading,
    handover::{Contact, Pledge, Roster},
    time::Micros,
};

/// What becomes of a command that reaches the relay late.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Late {
    /// The command keeps its turn, and the turn waits for it. Delay is one way, but a bad link hurts everybody.
    #[default]
    Wait,
    /// The relay closes turns on time, and the command runs in the next open one. Delay is a round trip, and a bad link
    /// hurts only its owner.
    Defer,
}

pub(crate) fn encode<T: Serialize>(value: &T) -> Vec<u8> {
    postcard::to_allocvec(value).expect("the protocol's values always encode")
}

/// A set of seats, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SeatSet(u16);

impl SeatSet {
    pub fn contains(self, player: PlayerId) -> bool {
        self.0.unbounded_shr(player.0.into()) & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = PlayerId> + Clone {
        (0..u16::BITS as u8).map(PlayerId).filter(move |player| self.contains(*player))
    }
}

impl FromIterator<PlayerId> for SeatSet {
    fn from_iter<I: IntoIterator<Item = PlayerId>>(players: I) -> Self {
        Self(players.into_iter().fold(0, |bits, player| bits | 1u16.unbounded_shl(player.0.into())))
    }
}

/// A client's first message. The version stays its first field in every protocol.
#[derive(Serialize, Deserialize)]
pub(crate) struct Hello<'a> {
    pub protocol: u32,
    pub game: &'a str,
    /// The first and the last revision of the game that the client can play.
    pub revisions: (u32, u32),
    pub identity: Identity,
}

/// A client's later messages.
#[derive(Serialize, Deserialize)]
pub(crate) enum Request<'a> {
    /// Changes the player's name, choices or ready flag in the lobby.
    Profile(Profile),
    /// The simulation for this round of [`Message::Load`] is built.
    Loaded(u32),
    Chat(&'a str),
    Pause,
    Resume,
    /// A piece of the snapshot for this order from [`Message::SnapshotWanted`]. Only the last piece has the snapshot's
    /// `next_turn`.
    SnapshotPiece {
        order: u32,
        packed: Bytes<'a>,
        next_turn: Option<TurnNumber>,
    },
    /// Says whether a [`Transfer::Snapshot`] had the agreed hash.
    Restored(bool),
    /// The client is far behind, and would like a [`Transfer::Resync`].
    CatchUp,
    /// The seats that are defeated in the client's confirmed state.
    Defeated(SeatSet),
    /// Offers to take the match over.
    Contact(Contact),
    /// Answers [`Message::Call`].
    Pledge(Pledge),
    /// A piece of the answer to [`Message::TurnsWanted`]: the turns' records, each as [`Bytes`].
    TurnsPiece {
        packed: Bytes<'a>,
        is_last: bool,
    },
}

/// The relay's messages.
#[derive(Serialize, Deserialize)]
pub(crate) enum Message<'a> {
    /// Refuses a client, and names the version that the relay speaks. This stays the first variant in every protocol,
    /// so that any client can read it.
    OtherProtocol(u32),
    Welcome(Welcome),
    Lobby(Vec<Option<LobbySeat>>),
    /// Every seat is taken and ready, so the client is to load the match. If a player leaves before the start, a later
    /// round follows.
    Load {
        round: u32,
        profiles: Vec<Profile>,
    },
    /// The next compressed piece of a transfer.
    Piece(#[serde(borrow)] Bytes<'a>),
    /// Ends a transfer, and says what its pieces make up.
    TransferEnd(Transfer),
    /// Asks a player for a snapshot of their state. `order` numbers the request.
    SnapshotWanted {
        order: u32,
    },
    /// The relay no longer holds the turns from before the client joined.
    HistoryLost,
    Chat {
        from: Option<PlayerId>,
        name: &'a str,
        text: &'a str,
    },
    Dropped(PlayerId, DropReason),
    PauseRefused,
    /// The last message on a connection.
    End(Ending),
    /// The match can be [handed over](crate::handover), so the client is to keep its setup and turns.
    MayMove,
    Roster(Box<Roster>),
    /// A successor calls a canvassing client over. It repeats this until the match goes on.
    Call,
    /// A successor asks for the turns that the client has run, from this one on.
    TurnsWanted(TurnNumber),
    /// The match goes on at this successor, which wants the client's hashes from this turn on.
    Moved(Box<Roster>, TurnNumber),
}

/// What the relay tells a client that it lets in.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub seat: Option<PlayerId>,
    pub terms: Terms,
    pub late: Late,
    pub has_referee: bool,
    pub drop_after: Duration,
    pub title: String,
}

/// The kinds of data that are too large for one message, and so travel in [pieces](crate::pieces).
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Transfer {
    /// A [`Start`].
    Setup,
    /// A snapshot to join from, with the turn that it runs next and the hash that it must have.
    Snapshot { next_turn: TurnNumber, agreed: StateHash },
    /// A [`HistoryPage`].
    History,
    /// The agreed hashes of the turns from `first` on, and then a snapshot from after the last of them.
    Resync {
        first: TurnNumber,
        /// Whether the client's hash of turn `first` was not the referee's. If not, it has only fallen behind.
        has_diverged: bool,
    },
}

/// What every peer loads.
pub(crate) struct Start<'a, S> {
    /// For a resumed match, the first turn and the snapshot from which it goes on.
    pub saved: Option<(TurnNumber, Bytes<'a>)>,
    pub setup: MatchSetup<S>,
}

impl<'a, S: Serialize + DeserializeOwned> Start<'a, S> {
    /// The setup comes last, because it may end in [added](phalanx_engine::state::Added) fields.
    pub fn encode(saved: Option<(TurnNumber, Bytes<'_>)>, setup: &MatchSetup<S>) -> Result<Vec<u8>, StateError> {
        Ok([encode(&saved), setup.encode()?].concat())
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        let (saved, setup) = postcard::take_from_bytes(bytes).map_err(|_| DecodeError::Malformed)?;
        Ok(Self { saved, setup: MatchSetup::decode(setup)? })
    }
}

/// The next turns from before a snapshot, with their hashes.
pub(crate) type HistoryPage<'a> = Vec<(Record<'a>, StateHash)>;

/// What a client says of itself in every datagram.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ClientStatus {
    /// The path from the relay to this client, once it is measured.
    pub down: Option<Path>,
    /// Whether the game has turns that it has not got round to running.
    pub is_busy: bool,
    /// This is present under [`Late::Wait`], if the client predicts.
    pub prediction: Option<PredictionStatus>,
}

/// How a client's prediction changes when it needs input and when it sends its own.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PredictionStatus {
    /// By how many turns the client lets its own parts be late.
    pub lateness: u8,
    /// By how many turns the others' parts can be late before the client has to wait.
    pub window: u8,
}

/// What the relay tells a client in every datagram.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct RelayStatus {
    /// How this client's datagrams arrive, once that is measured.
    pub up: Option<Reading>,
    pub schedule: Option<Schedule>,
}

/// When turns are due, and what holds them up. A client gets it once it is being sent turns.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Schedule {
    /// When turn 0 is due on the relay's clock. It moves later by however long the match has been held up.
    pub epoch: Micros,
    /// How many turns of this client are known to have the agreed hash.
    pub checked: TurnNumber,
    /// Under [`Late::Wait`], the path from the relay to the other player who is hardest to reach.
    pub farthest: Option<Path>,
    /// The most [`lateness`](PredictionStatus::lateness) of any player. One who predicts less runs behind by the
    /// difference.
    pub lateness_ms: u32,
    /// The turn from which this client has its seat.
    pub plays_from: Option<TurnNumber>,
    /// Who paused, and the last turn before the pause.
    pub pause: Option<(PlayerId, TurnNumber)>,
    pub overdue: Option<Overdue>,
}

/// The seats that the match is waiting for, and those of them that are busy.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Overdue {
    pub seats: SeatSet,
    pub busy: SeatSet,
}

/// An item of the turn stream to the relay. It never names a seat, since the connection determines that.
#[derive(Serialize, Deserialize)]
pub(crate) enum Input<'a> {
    /// Under [`Late::Wait`], the player's commands for their next turn.
    Part(#[serde(borrow)] Vec<Bytes<'a>>),
    /// Like `Part`, for the turn on which the player resigns.
    LastPart(Vec<Bytes<'a>>),
    /// Under [`Late::Defer`], a command for the first open turn from this one on. `None` resigns.
    Deferred(TurnNumber, Option<Bytes<'a>>),
}

/// One turn's notices and commands, as the turn stream to a client carries them. Under [`Late::Wait`] it leaves out the
/// client's own input.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Record<'a> {
    pub notices: Vec<(PlayerId, Notice)>,
    #[serde(borrow)]
    pub commands: Vec<(PlayerId, Bytes<'a>)>,
}

/// Under a referee, each record is followed by the client's own commands that were kept out of it, and why.
pub(crate) type RefusedCommands<'a> = Vec<(Bytes<'a>, &'a str)>;

impl<'a> Record<'a> {
    /// What a kept turn counts for in the limit on history, beyond its bytes.
    pub const OVERHEAD: usize = 32;

    /// The bytes to keep, of which a turn in which nothing happens has none.
    pub fn pack(&self) -> Box<[u8]> {
        if self.notices.is_empty() && self.commands.is_empty() { Box::default() } else { encode(self).into() }
    }

    /// Decodes a record that another peer has [packed](Self::pack).
    pub fn read(bytes: &'a [u8], terms: Terms) -> Option<Self> {
        let record = if bytes.is_empty() { Self::default() } else { phalanx_engine::wire::decode(bytes).ok()? };
        record.has_only_seats_of(terms).then_some(record)
    }

    /// Whether every player that the record names has a seat under these terms.
    pub fn has_only_seats_of(&self, terms: Terms) -> bool {
        let mut players =
            self.notices.iter().map(|(player, _)| player).chain(self.commands.iter().map(|(player, _)| player));
        players.all(|player| player.0 < terms.players)
    }

    /// Every peer puts a turn in the same order and drops a command that does not decode, so one cannot split the
    /// match.
    pub fn into_turn<C: Serialize + DeserializeOwned>(mut self, number: TurnNumber) -> Turn<C> {
        self.commands.sort_by_key(|(player, _)| *player);
        self.notices.sort_unstable();
        let mut turn = Turn::empty(number);
        for (player, Bytes(bytes)) in self.commands {
            if let Err(error) = turn.push_encoded(player, bytes) {
                warn!(player = player.0, %error, "command dropped");
            }
        }
        turn.notices = self.notices;
        turn
    }
}

/// An item of the report stream to the relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Report {
    /// The hash of the next turn.
    Hash(StateHash),
    /// The match is over, so there is no next turn.
    Over(Option<Outcome>),
    /// Says whether the client has taken a [`Transfer::Resync`]. If so, the next hash is of the first turn after that
    /// snapshot.
    Healed(bool),
}
