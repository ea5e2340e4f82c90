//! What the chunks of a replay hold. `docs/formats.md` gives the bytes.

use std::fmt;

use phalanx_engine::{MatchId, Notice, Outcome, PlayerId, Terms, TurnNumber, state::StateHash};
use serde::{Deserialize, Serialize};

/// The version of the replay format that this build writes.
pub const REPLAY_FORMAT: u8 = 1;
/// The first bytes of every replay. As with PNG, a transfer in text mode changes them, and so is detected.
pub const REPLAY_SIGNATURE: &[u8; 8] = b"\x89PHXRP\r\n";

/// Stands in a replay for the hash of a turn that never ended, because the game panicked. Any hash matches it.
pub const UNKNOWN_HASH: StateHash = StateHash(u64::MAX);

/// The longest header, metadata included.
pub(crate) const MAX_HEADER_BYTES: usize = 64 << 10;

/// The byte that says what a chunk holds.
pub(crate) mod kind {
    pub const HEADER: u8 = b'H';
    pub const SETUP: u8 = b'S';
    /// The notices of the next chunk of turns, if it has any.
    pub const NOTICES: u8 = b'N';
    pub const TURNS: u8 = b'T';
    pub const END: u8 = b'E';
}

/// What a replay says about itself. Reading it needs none of the game's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The game's name.
    pub game: String,
    /// The revision of the game's behaviour.
    pub revision: u32,
    /// The number of seats, the turn rate and the turn limit.
    pub terms: Terms,
    /// The match's seed.
    pub seed: u64,
    /// The hash of the setup.
    pub id: MatchId,
    /// The date, the names and other facts that do not affect the match.
    pub metadata: Metadata,
}

/// Facts about a match that do not affect it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Metadata {
    /// When it was played, in seconds since 1970 UTC.
    pub date: Option<i64>,
    /// The program that recorded it.
    pub build: String,
    /// The map's name.
    pub map: String,
    /// A name for each seat.
    pub players: Vec<String>,
}

/// Why a recording ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Conclusion {
    /// The game decided the match.
    Decided(Outcome),
    /// The match reached its turn limit.
    TurnLimit,
    /// The players' states differed from this turn on.
    Desync(TurnNumber),
    /// The match was broken off.
    Abandoned,
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decided(Outcome::Winner(player)) => write!(f, "player {player} won"),
            Self::Decided(team @ Outcome::Team(_)) => {
                write!(f, "players {} won", team.winners().map(|it| it.to_string()).collect::<Vec<_>>().join(", "))
            }
            Self::Decided(Outcome::Draw) => f.write_str("a draw"),
            Self::TurnLimit => f.write_str("undecided at the turn limit"),
            Self::Desync(turn) => write!(f, "desync at turn {turn}"),
            Self::Abandoned => f.write_str("broken off"),
        }
    }
}

/// The start of a chunk of turns. If there are commands, their number follows, and then each command after its
/// [`CommandTag`].
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct TurnsHead {
    /// The number of turns in the chunk, which covers at most one second.
    pub turns: u8,
    /// The state hash after the last turn of the chunk.
    pub hash: StateHash,
}

/// A notice with the index of its turn in the chunk, and its player.
pub(crate) type ChunkNotice = (u8, PlayerId, Notice);

/// A command's seat and turn in one number: `seat + seats * gap`. The gap counts the turns since the previous command,
/// or since the chunk's first turn.
pub(crate) type CommandTag = u32;

/// The most commands in a chunk of turns, which is more than one turn of a match can have.
pub(crate) const MAX_CHUNK_COMMANDS: u32 = 1 << 19;
