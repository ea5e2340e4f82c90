//! What clients and the relay say to each other. All of it is postcard.

use std::time::Duration;

use phalanx_engine::{
    MatchSetup, Notice, Outcome, PlayerId, Terms, Turn, TurnNumber,
    state::{StateError, StateHash},
    wire::{Bytes, DecodeError},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tracing::warn;

use crate::{DropReason, Ending, Identity, LobbySeat, Path, Profile, channel::Reading, time::Micros};

/// What becomes of a command that reaches the relay late.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Late {
    /// It keeps its turn, and the turn waits for it. Delay is one way, but a bad link hurts everybody.
    #[default]
    Wait,
    /// The relay closes turns on time, and it runs in the next open one. Delay is a round trip, and a bad link hurts
    /// only its owner.
    Defer,
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("the protocol's values always encode")
}

/// Some seats, as a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SeatSet(u16);

impl SeatSet {
    pub fn contains(self, player: PlayerId) -> bool {
        self.0.unbounded_shr(player.0.into()) & 1 == 1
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
    pub revisions: (u32, u32),
    pub identity: Identity,
}

/// A client's later messages.
#[derive(Serialize, Deserialize)]
pub(crate) enum Request<'a> {
    Profile(Profile),
    /// The simulation for this round of [`Message::Load`] is built.
    Loaded(u32),
    Chat(&'a str),
    Pause,
    Resume,
    /// The last piece has the snapshot's next turn.
    SnapshotPiece {
        order: u32,
        packed: Bytes<'a>,
        next_turn: Option<TurnNumber>,
    },
    /// Whether the snapshot had the agreed hash.
    Restored(bool),
    /// It is far behind, and would like a [`Transfer::Resync`].
    CatchUp,
    /// The seats that are defeated in the client's confirmed state.
    Defeated(SeatSet),
}

/// The relay's messages.
#[derive(Serialize, Deserialize)]
pub(crate) enum Message<'a> {
    /// It stays the first variant in every protocol.
    OtherProtocol(u32),
    Welcome(Welcome),
    Lobby(Vec<Option<LobbySeat>>),
    /// The seats are settled. If a player leaves before the start, a later round follows.
    Load {
        round: u32,
        profiles: Vec<Profile>,
    },
    Piece(#[serde(borrow)] Bytes<'a>),
    /// What the pieces since the last of these make up.
    TransferEnd(Transfer),
    SnapshotWanted {
        order: u32,
    },
    HistoryLost,
    Chat {
        from: Option<PlayerId>,
        name: &'a str,
        text: &'a str,
    },
    Dropped(PlayerId, DropReason),
    PauseRefused,
    End(Ending),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub seat: Option<PlayerId>,
    pub terms: Terms,
    pub late: Late,
    pub has_referee: bool,
    pub drop_after: Duration,
    pub title: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Transfer {
    /// A [`Start`].
    Setup,
    Snapshot {
        next_turn: TurnNumber,
        agreed: StateHash,
    },
    /// A [`HistoryPage`].
    History,
    /// The agreed hashes of the turns from `first` on, and then a snapshot from after the last of them.
    Resync {
        first: TurnNumber,
        /// Its hash of turn `first` was not the referee's.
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

/// In every datagram to the relay.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ClientStatus {
    /// From the relay to this client, once it is measured.
    pub down: Option<Path>,
    /// It has turns that it has not got round to running.
    pub is_busy: bool,
    /// Under [`Late::Wait`], if it predicts.
    pub prediction: Option<PredictionStatus>,
}

/// In turns.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PredictionStatus {
    /// How late it lets its own parts be.
    pub lateness: u8,
    /// How late the others' parts can be before it has to wait.
    pub window: u8,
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
    pub epoch: Micros,
    /// How many turns of this client are known to have the agreed hash.
    pub checked: TurnNumber,
    /// Under [`Late::Wait`], from the relay to the other player who is hardest to reach.
    pub farthest: Option<Path>,
    /// The most [`lateness`](PredictionStatus::lateness) of any player. One who predicts less runs behind by the difference.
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

/// The turn stream to the relay. It never names a seat: the connection does.
#[derive(Serialize, Deserialize)]
pub(crate) enum Input<'a> {
    /// Under [`Late::Wait`], the player's commands for their next turn.
    Part(#[serde(borrow)] Vec<Bytes<'a>>),
    /// The same, for the turn on which they resign.
    LastPart(Vec<Bytes<'a>>),
    /// Under [`Late::Defer`], a command for the first open turn from this one on. `None` resigns.
    Deferred(TurnNumber, Option<Bytes<'a>>),
}

/// The turn stream to a client has one for each turn. Under [`Late::Wait`] it leaves out the client's own input.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Record<'a> {
    pub notices: Vec<(PlayerId, Notice)>,
    #[serde(borrow)]
    pub commands: Vec<(PlayerId, Bytes<'a>)>,
}

/// Under a referee, each record is followed by the client's own commands that were kept out of it, and why.
pub(crate) type RefusedCommands<'a> = Vec<(Bytes<'a>, &'a str)>;

impl Record<'_> {
    pub fn names_only(&self, terms: Terms) -> bool {
        let mut players =
            self.notices.iter().map(|(player, _)| player).chain(self.commands.iter().map(|(player, _)| player));
        players.all(|player| player.0 < terms.players)
    }

    /// Every peer puts a turn in the same order and drops a command that does not decode, so one cannot split the match.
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

/// The note stream to the relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Report {
    /// The hash of the next turn.
    Hash(StateHash),
    /// The match is over, so there is no next turn.
    Over(Option<Outcome>),
    /// Whether it has taken its [`Transfer::Resync`]. If so, the next hash is of the first turn after that snapshot.
    Healed(bool),
}
