//! The file of a saved single-player game. `docs/formats.md` gives the bytes.

use std::{
    io::{self, Read},
    ops::RangeInclusive,
};

use phalanx_engine::{
    Game, MAX_PLAYERS, MatchSetup, PlayerId, Simulation, SimulationError,
    wire::{self, Bytes},
};
use serde::{Deserialize, Serialize};

use crate::{
    Metadata, TurnHistory,
    chunks::{ChunkError, ChunkReader, ChunkWriter},
};

/// The version of the format of saved games that this build writes.
pub const SAVE_FORMAT: u8 = 1;
/// The largest saved game.
pub const MAX_SAVE_BYTES: usize = 1 << 30;

const SIGNATURE: &[u8; 8] = b"\x89PHXSV\r\n";
const PIECE_BYTES: usize = 1 << 20;
const PIECE: u8 = b'P';
const END: u8 = b'E';

/// A match on one machine, at one moment. Reading it needs none of the game's code, so a menu can list saved games cheaply.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedGame {
    /// The game's name.
    pub game: String,
    /// The revision of the game's behaviour.
    pub revision: u32,
    /// The names, the map and the date.
    pub metadata: Metadata,
    /// The seat of the person who played, unless they watched.
    pub player: Option<PlayerId>,
    /// The seats that have resigned, or whose resignation is on its way.
    pub resigned: Vec<PlayerId>,
    /// The input delay, in turns.
    pub delay: u32,
    /// Every turn that has run.
    pub history: TurnHistory,
    /// The turns after those, as far as any had a command on its way.
    pub coming: TurnHistory,
    /// What each seat's bot has saved of itself.
    pub bots: Vec<(PlayerId, Vec<u8>)>,
    setup: Vec<u8>,
    snapshot: Vec<u8>,
}

/// The payloads of a file's chunks, joined.
#[derive(Serialize, Deserialize)]
struct Body<'a> {
    game: String,
    revision: u32,
    metadata: Metadata,
    player: Option<PlayerId>,
    #[serde(deserialize_with = "wire::bounded::<_, _, { MAX_PLAYERS as usize }>")]
    resigned: Vec<PlayerId>,
    delay: u32,
    #[serde(borrow)]
    setup: Bytes<'a>,
    snapshot: Bytes<'a>,
    history: TurnHistory,
    coming: TurnHistory,
    #[serde(deserialize_with = "wire::bounded::<_, _, { MAX_PLAYERS as usize }>")]
    bots: Vec<(PlayerId, Vec<u8>)>,
}

/// Why a game cannot be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file does not begin like a saved game.
    #[error("this is not a saved game")]
    NotASave,
    /// The file has this format version.
    #[error("the saved game has format {0}, and this build reads format {SAVE_FORMAT}")]
    UnknownFormat(u8),
    /// The file ends early.
    #[error("the saved game is cut short")]
    Cut,
    /// A checksum or a value is wrong.
    #[error("the saved game is damaged")]
    Damaged,
    /// It is over [`MAX_SAVE_BYTES`].
    #[error("a saved game can take at most {} MiB", MAX_SAVE_BYTES >> 20)]
    TooLarge,
    /// The file is of another game.
    #[error("the saved game is of the game {found:?}, not {expected:?}")]
    OtherGame {
        /// The name in the file.
        found: String,
        /// The game that was asked for.
        expected: &'static str,
    },
    /// The file is of a revision that this build cannot play.
    #[error("the saved game is of revision {found}, and this build plays revisions {} to {}", known.start(), known.end())]
    UnknownRevision {
        /// The revision in the file.
        found: u32,
        /// Those of this build.
        known: RangeInclusive<u32>,
    },
    /// The game refused the setup or the state.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
}

impl SavedGame {
    /// The present state of `simulation`, which `history` has led to.
    pub fn new<G: Game>(
        setup: &MatchSetup<G::Setup>,
        simulation: &Simulation<G>,
        history: TurnHistory,
    ) -> Result<Self, SimulationError> {
        Ok(Self {
            game: G::game_id().name.into(),
            revision: setup.revision,
            metadata: Metadata::default(),
            player: None,
            resigned: Vec::new(),
            delay: 0,
            history,
            coming: TurnHistory::default(),
            bots: Vec::new(),
            setup: setup.encode()?,
            snapshot: simulation.snapshot()?,
        })
    }

    /// The setup, if the saved game is of a revision of `G` that this build plays.
    pub fn setup<G: Game>(&self) -> Result<MatchSetup<G::Setup>, SaveError> {
        if self.game != G::game_id().name {
            return Err(SaveError::OtherGame {
                found: self.game.chars().take(80).collect(),
                expected: G::game_id().name,
            });
        }
        if !G::game_id().revisions.contains(&self.revision) {
            return Err(SaveError::UnknownRevision { found: self.revision, known: G::game_id().revisions });
        }
        MatchSetup::decode(&self.setup).map_err(|_| SaveError::Damaged)
    }

    /// The state, for [`Simulation::restore`].
    pub fn snapshot(&self) -> &[u8] {
        &self.snapshot
    }

    /// The file's bytes.
    pub fn encode(self) -> Result<Vec<u8>, SaveError> {
        let Self { game, revision, metadata, player, resigned, delay, history, coming, bots, setup, snapshot } = self;
        let (setup, snapshot) = (Bytes(&setup), Bytes(&snapshot));
        let body = Body { game, revision, metadata, player, resigned, delay, setup, snapshot, history, coming, bots };
        let body = postcard::to_allocvec(&body).map_err(io::Error::other)?;
        if body.len() > MAX_SAVE_BYTES {
            return Err(SaveError::TooLarge);
        }
        let mut chunks = ChunkWriter::new([&SIGNATURE[..], &[SAVE_FORMAT]].concat());
        for piece in body.chunks(PIECE_BYTES) {
            chunks.write(PIECE, piece)?;
        }
        chunks.write(END, &[])?;
        Ok(chunks.out)
    }

    /// Reads a file.
    pub fn read(mut input: impl Read) -> Result<Self, SaveError> {
        let mut signature = Vec::new();
        input.by_ref().take(SIGNATURE.len() as u64 + 1).read_to_end(&mut signature)?;
        match signature.strip_prefix(SIGNATURE) {
            Some([SAVE_FORMAT]) => {}
            Some([format]) => return Err(SaveError::UnknownFormat(*format)),
            _ if SIGNATURE.starts_with(&signature) => return Err(SaveError::Cut),
            _ => return Err(SaveError::NotASave),
        }
        let (mut chunks, mut bytes) = (ChunkReader::new(input), Vec::new());
        loop {
            match chunks.read() {
                Ok((PIECE, piece)) if bytes.len() + piece.len() > MAX_SAVE_BYTES => return Err(SaveError::TooLarge),
                Ok((PIECE, piece)) => bytes.extend(piece),
                Ok((END, _)) => break,
                Ok(_) | Err(ChunkError::Damaged) => return Err(SaveError::Damaged),
                Err(ChunkError::Cut) => return Err(SaveError::Cut),
                Err(ChunkError::Io(error)) => return Err(error.into()),
            }
        }
        let Body { game, revision, metadata, player, resigned, delay, setup, snapshot, history, coming, bots } =
            wire::decode(&bytes).map_err(|_| SaveError::Damaged)?;
        let (setup, snapshot) = (setup.0.into(), snapshot.0.into());
        Ok(Self { game, revision, metadata, player, resigned, delay, history, coming, bots, setup, snapshot })
    }
}
