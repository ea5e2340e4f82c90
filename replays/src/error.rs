//! The error of reading or playing a replay.

use std::{io, ops::RangeInclusive};

use phalanx_engine::{SimulationError, TurnNumber, state::StateHash};

use crate::{Conclusion, REPLAY_FORMAT};

/// Why a replay cannot be read or played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A player's client is still writing the file, and it would show that player what the fog hides.
    #[error(
        "a player is still writing this replay, and it would show them the whole map: open it once their match is over"
    )]
    InPlay,
    /// The file does not begin like a replay.
    #[error("this is not a Phalanx replay")]
    NotAReplay,
    /// The file has this format version, which this build does not read.
    #[error("the replay has format {0}, and this build reads format {REPLAY_FORMAT}")]
    UnknownFormat(u8),
    /// The replay is of another game.
    #[error("the replay is of the game {found:?}, not {expected:?}")]
    OtherGame {
        /// The name in the file.
        found: String,
        /// The game that was asked for.
        expected: &'static str,
    },
    /// The replay is of a revision that this build cannot play.
    #[error("the replay is of revision {found}, and this build plays revisions {} to {}", known.start(), known.end())]
    UnknownRevision {
        /// The revision in the file.
        found: u32,
        /// The revisions that this build plays.
        known: RangeInclusive<u32>,
    },
    /// The file ends before its setup does. One that is cut later plays as far as it goes.
    #[error("the replay ends before its setup does")]
    CutInSetup,
    /// A checksum or a value is wrong.
    #[error("the replay is damaged {}", last_good_turn.map_or("before its first turn".into(), |turn| format!("after turn {turn}")))]
    Damaged {
        /// The file is intact up to and including this turn.
        last_good_turn: Option<TurnNumber>,
    },
    /// The game refused the setup or a state.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    /// The turns play as recorded, but the match does not end as the file says.
    #[error("the replay gives its result as \"{0}\", and its turns do not lead to that")]
    FalseConclusion(Conclusion),
    /// This build does not play the match as it was recorded.
    #[error(
        "the replay diverges in turns {} to {}: it recorded the hash {recorded}, and this build gets {computed}",
        turns.start(), turns.end()
    )]
    Diverged {
        /// The first differing turn is one of these.
        turns: RangeInclusive<TurnNumber>,
        /// The hash that the file records for the last of those turns.
        recorded: StateHash,
        /// The hash that this build computed on that turn, or on its last turn if its match ended sooner.
        computed: StateHash,
    },
}
