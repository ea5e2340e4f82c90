//! Desync reports, which hold one peer's state for comparison with another's. `docs/formats.md` gives the bytes.

use std::{
    env::consts::{ARCH, OS},
    io::{self, Read, Write},
};

use phalanx_engine::{
    Game, MatchId, PlayerId, Simulation, SimulationError, Turn, TurnNumber, Vectors, Workers,
    state::{self, Fields, StateHash, shorten},
    wire,
};
use serde::{Deserialize, Serialize};

use crate::chunks::{ChunkError, ChunkReader, ChunkWriter, SignatureError, read_signature};

/// The first bytes of every desync report. The version of its format follows them.
pub const REPORT_SIGNATURE: &[u8; 8] = b"\x89PHXDS\r\n";
/// The version of the report format that this build writes.
pub const REPORT_FORMAT: u8 = 1;
/// The size limit of a report. A report of the RTS with two million units takes 80 MiB.
pub const MAX_REPORT_BYTES: usize = 128 << 20;
/// The most commands that a report shows.
pub const REPORTED_COMMANDS: usize = 64;
const MAX_SECTIONS: usize = 1 << 16;
const PIECE: u8 = b'R';
const END: u8 = b'E';
const PIECE_BYTES: usize = 1 << 20;

/// One peer's evidence of a desync: its state, and how it came about. Reading it needs none of the game's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DesyncReport {
    /// The game's name.
    pub game: String,
    /// The hash of the setup.
    pub id: MatchId,
    /// The player whose state this is, or `None` for the state of a spectator or a replay.
    pub player: Option<PlayerId>,
    /// The program that wrote it.
    pub build: String,
    /// The CPU's architecture and the operating system.
    pub platform: String,
    /// The number of the simulation's threads, or 0 if that is not known, as in a referee's report.
    pub threads: u32,
    /// Whether vector instructions were allowed.
    pub has_vectors: bool,
    /// The first differing turn, if a relay named one.
    pub desync_turn: Option<TurnNumber>,
    /// The state is the one after this turn. It differs from `desync_turn` if that state was no longer held.
    pub state_turn: TurnNumber,
    /// The state's hash.
    pub hash: StateHash,
    /// The name and the hash of each section of the state.
    #[serde(deserialize_with = "wire::bounded::<_, _, MAX_SECTIONS>")]
    pub sections: Vec<(String, StateHash)>,
    /// The last commands up to the differing turn, in words.
    #[serde(deserialize_with = "wire::bounded::<_, _, REPORTED_COMMANDS>")]
    pub commands: Vec<(TurnNumber, PlayerId, String)>,
    /// Every value of the state, with its path.
    pub fields: Fields,
}

/// Why a desync report cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReportError {
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file does not begin like a report.
    #[error("this is not a Phalanx desync report")]
    NotAReport,
    /// The file has this format version, which this build does not read.
    #[error("the desync report has format {0}, and this build reads format {REPORT_FORMAT}")]
    UnknownFormat(u8),
    /// The report is larger than [`MAX_REPORT_BYTES`].
    #[error("a desync report can take at most {} MiB", MAX_REPORT_BYTES >> 20)]
    TooLarge,
    /// The file ends early.
    #[error("the desync report is cut short")]
    Cut,
    /// A checksum or a value is wrong.
    #[error("the desync report is damaged")]
    Damaged,
}

/// Describes the last [`REPORTED_COMMANDS`] commands of these turns, oldest first, for [`DesyncReport::commands`].
pub fn describe_commands<'a, G: Game<Command: 'a>>(
    turns: impl DoubleEndedIterator<Item = &'a Turn<G::Command>>,
) -> Vec<(TurnNumber, PlayerId, String)> {
    let commands = turns.flat_map(|turn| turn.commands.iter().map(|(player, command)| (turn.number, *player, command)));
    let last = commands.rev().take(REPORTED_COMMANDS);
    let mut described: Vec<_> =
        last.map(|(turn, player, command)| (turn, player, shorten(G::describe(command)))).collect();
    described.reverse();
    described
}

pub(crate) fn platform() -> String {
    format!("{ARCH}-{OS}")
}

impl DesyncReport {
    /// A report of `state`, which `simulation` had after `turn`. It has no player, desync or commands yet.
    pub fn new<G: Game>(
        simulation: &Simulation<G>,
        (turn, state): (TurnNumber, &G),
        build: &str,
        workers: &Workers,
    ) -> Result<Self, SimulationError> {
        let (hash, sections) = state::hash_sections(state)?;
        Ok(Self {
            game: G::game_id().name.into(),
            id: simulation.match_id(),
            player: None,
            build: build.into(),
            platform: platform(),
            threads: workers.threads() as u32,
            has_vectors: workers.vectors() != Vectors::Off,
            desync_turn: None,
            state_turn: turn,
            hash,
            sections,
            commands: Vec::new(),
            fields: Fields::of(state)?.with_tables(state.tables()),
        })
    }

    /// The first turn on which the two reports list commands from different players, if there is one.
    ///
    /// Peers of one match run the same commands. So such a turn shows that the reports are of different matches, even
    /// if those had the same setup.
    pub fn first_other_command(&self, other: &Self) -> Option<TurnNumber> {
        // A list is limited in length, so it may lack some commands of its first turn.
        let first = self.commands.first()?.0.max(other.commands.first()?.0).saturating_add(1);
        let last = [self, other].map(|it| it.desync_turn.map_or(it.state_turn, |turn| turn.min(it.state_turn)));
        let [ours, theirs] = [self, other].map(|report| -> Vec<_> {
            let senders = report.commands.iter().map(|(turn, player, _)| (*turn, *player));
            senders.filter(|(turn, _)| (first..=last[0].min(last[1])).contains(turn)).collect()
        });
        let index = (0..ours.len().max(theirs.len())).find(|index| ours.get(*index) != theirs.get(*index))?;
        ours.get(index).into_iter().chain(theirs.get(index)).map(|(turn, _)| *turn).min()
    }

    /// Writes the file.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let bytes = postcard::to_allocvec(self).map_err(io::Error::other)?;
        if bytes.len() > MAX_REPORT_BYTES {
            return Err(io::Error::other(ReportError::TooLarge));
        }
        out.write_all(&[&REPORT_SIGNATURE[..], &[REPORT_FORMAT]].concat())?;
        let mut chunks = ChunkWriter::new(out);
        for piece in bytes.chunks(PIECE_BYTES) {
            chunks.write(PIECE, piece)?;
        }
        chunks.write(END, &[])
    }

    /// Reads a file. It reads in small pieces, so give it a buffered source.
    pub fn read(mut input: impl Read) -> Result<Self, ReportError> {
        read_signature(&mut input, REPORT_SIGNATURE, REPORT_FORMAT).map_err(|error| match error {
            SignatureError::Cut => ReportError::Cut,
            SignatureError::OtherKind => ReportError::NotAReport,
            SignatureError::OtherFormat(format) => ReportError::UnknownFormat(format),
            SignatureError::Io(error) => error.into(),
        })?;
        let (mut chunks, mut bytes) = (ChunkReader::new(input), Vec::new());
        loop {
            match chunks.read() {
                Ok((PIECE, piece)) if bytes.len() + piece.len() > MAX_REPORT_BYTES => {
                    return Err(ReportError::TooLarge);
                }
                Ok((PIECE, piece)) => bytes.extend(piece),
                Ok((END, _)) => return wire::decode(&bytes).map_err(|_| ReportError::Damaged),
                Ok(_) | Err(ChunkError::Damaged) => return Err(ReportError::Damaged),
                Err(ChunkError::Cut) => return Err(ReportError::Cut),
                Err(ChunkError::Io(error)) => return Err(error.into()),
            }
        }
    }
}
