//! Parses a replay into its header, setup and turns, without simulating.

use std::io::{self, Read, Seek};

use phalanx_engine::{Game, MatchId, MatchSetup, PlayerId, Turn, TurnNumber, state::StateHash, wire};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Conclusion, Header, REPLAY_FORMAT, ReplayError, UNKNOWN_HASH,
    chunks::{ChunkError, ChunkPosition, ChunkReader, SignatureError, read_signature},
    format::{ChunkNotice, CommandTag, MAX_CHUNK_COMMANDS, MAX_HEADER_BYTES, REPLAY_SIGNATURE, TurnsHead, kind},
};

/// The size of the signature and the format version, which come before the first chunk.
const SIGNATURE_BYTES: u64 = REPLAY_SIGNATURE.len() as u64 + 1;
const DAMAGED_AT_START: ReplayError = ReplayError::Damaged { last_good_turn: None };

/// Reads a replay from front to back, without simulating. It reads in small pieces, so give it a buffered source.
pub struct Reader<R> {
    chunks: ChunkReader<R>,
    header: Header,
    setup: Vec<u8>,
    /// The bytes of the header's and the setup's chunks.
    front_bytes: u64,
    summary: Summary,
    is_exhausted: bool,
}

/// The turns that a replay stores together, under one hash. They cover at most one second.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TurnChunk<C> {
    /// One or more turns, in order.
    pub turns: Vec<Turn<C>>,
    /// The hash that was recorded for the last turn, which may be [`UNKNOWN_HASH`].
    pub hash: StateHash,
}

/// The totals of a replay, as far as it has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The number of turns.
    pub turns: TurnNumber,
    /// The number of commands, of all players together.
    pub commands: u64,
    /// The recorded hash of the last turn.
    pub final_hash: Option<StateHash>,
    /// How the recording ended. A file that was cut short has none.
    pub conclusion: Option<Conclusion>,
    /// The file's bytes up to the end of the setup.
    pub setup_bytes: u64,
    /// The file's bytes after the setup: commands, hashes and checksums.
    pub command_bytes: u64,
}

/// A position between two chunks of turns, with the totals up to there.
#[derive(Clone, Copy)]
pub(crate) struct Bookmark {
    position: ChunkPosition,
    pub summary: Summary,
}

impl<R: Read + Seek> Reader<R> {
    /// Moves to a bookmark. `origin` is the offset at which the replay begins in its source.
    pub(crate) fn go_to(&mut self, origin: u64, bookmark: Bookmark) -> io::Result<()> {
        self.chunks.go_to(origin + SIGNATURE_BYTES, bookmark.position)?;
        (self.summary, self.is_exhausted) = (bookmark.summary, false);
        Ok(())
    }
}

impl<R: Read> Reader<R> {
    pub(crate) fn bookmark(&self) -> Bookmark {
        Bookmark { position: self.chunks.position(), summary: self.summary }
    }

    /// Reads up to the first turn.
    pub fn open(mut input: R) -> Result<Self, ReplayError> {
        read_signature(&mut input, REPLAY_SIGNATURE, REPLAY_FORMAT).map_err(|error| match error {
            SignatureError::Cut => ReplayError::CutInSetup,
            SignatureError::OtherKind => ReplayError::NotAReplay,
            SignatureError::OtherFormat(format) => ReplayError::UnknownFormat(format),
            SignatureError::Io(error) => error.into(),
        })?;
        let mut chunks = ChunkReader::new(input);
        let mut expect = |wanted: u8| match chunks.read() {
            Ok((kind, payload)) if kind == wanted => Ok(payload),
            Ok(_) | Err(ChunkError::Damaged) => Err(DAMAGED_AT_START),
            Err(ChunkError::Cut) => Err(ReplayError::CutInSetup),
            Err(ChunkError::Io(error)) => Err(error.into()),
        };
        let header = Some(expect(kind::HEADER)?).filter(|bytes| bytes.len() <= MAX_HEADER_BYTES);
        let header = header.and_then(|bytes| wire::decode::<Header>(&bytes).ok());
        let mut header = header.filter(|header| header.terms.check().is_ok()).ok_or(DAMAGED_AT_START)?;
        let setup = expect(kind::SETUP)?;
        // Version 0.1.0 hashed a second encoding of the setup, which could order its maps differently. So the id is
        // recomputed from the stored bytes.
        header.id = MatchId::of(&setup);
        let summary = Summary { setup_bytes: SIGNATURE_BYTES + chunks.bytes_read, ..Summary::default() };
        Ok(Self { front_bytes: chunks.bytes_read, chunks, header, setup, summary, is_exhausted: false })
    }

    /// What the replay says about itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The totals so far. They are final once the turns are used up.
    pub fn summary(&self) -> Summary {
        self.summary
    }

    /// The setup, if the replay is of a revision of `G` that this build plays.
    pub fn setup<G: Game>(&self) -> Result<MatchSetup<G::Setup>, ReplayError> {
        let Header { ref game, revision, terms, seed, .. } = self.header;
        if game != G::game_id().name {
            return Err(ReplayError::OtherGame { found: game.chars().take(80).collect(), expected: G::game_id().name });
        }
        if !G::game_id().revisions.contains(&revision) {
            return Err(ReplayError::UnknownRevision { found: revision, known: G::game_id().revisions });
        }
        let setup = MatchSetup::decode(&self.setup).map_err(|_| DAMAGED_AT_START)?;
        let agrees = (setup.revision, setup.terms, setup.seed) == (revision, terms, seed);
        agrees.then_some(setup).ok_or(DAMAGED_AT_START)
    }

    /// The next turns, or `None` at the end of the replay or where it was cut. `C` is the game's command.
    pub fn next_chunk<C: Serialize + DeserializeOwned>(&mut self) -> Result<Option<TurnChunk<C>>, ReplayError> {
        let (first, seats) = (self.summary.turns, CommandTag::from(self.header.terms.players));
        self.read_turns(|head, notices, count, mut bytes| {
            let mut turns: Vec<Turn<C>> = (first..first + TurnNumber::from(head.turns)).map(Turn::empty).collect();
            for (index, player, notice) in notices {
                let turn = turns.get_mut(usize::from(index)).filter(|_| CommandTag::from(player.0) < seats)?;
                turn.notices.push((player, notice));
            }
            let mut index = 0;
            for _ in 0..count {
                let (tag, rest) = postcard::take_from_bytes::<CommandTag>(bytes).ok()?;
                index = usize::checked_add(index, (tag / seats) as usize)?;
                bytes = turns.get_mut(index)?.push_first_encoded(PlayerId((tag % seats) as u8), rest).ok()?;
            }
            bytes.is_empty().then_some(TurnChunk { turns, hash: head.hash })
        })
    }

    /// Checks the rest of the file's checksums and returns its totals. It needs none of the game's code.
    pub fn skim(&mut self) -> Result<Summary, ReplayError> {
        while self.read_turns(|_, _, _, _| Some(()))?.is_some() {}
        Ok(self.summary)
    }

    /// Reads the next chunk of turns, and passes `decode` its head, its notices, its number of commands and their
    /// bytes.
    fn read_turns<T>(
        &mut self,
        decode: impl FnOnce(&TurnsHead, Vec<ChunkNotice>, u32, &[u8]) -> Option<T>,
    ) -> Result<Option<T>, ReplayError> {
        // The flag is cleared again only if an intact chunk of turns is read.
        if std::mem::replace(&mut self.is_exhausted, true) {
            return Ok(None);
        }
        let last_good_turn = self.summary.turns.checked_sub(1);
        let damaged = || ReplayError::Damaged { last_good_turn };
        let (mut chunk, mut notices) = (self.chunks.read(), Vec::new());
        if let Ok((kind::NOTICES, payload)) = &chunk {
            notices = wire::decode(payload).map_err(|_| damaged())?;
            chunk = self.chunks.read();
        }
        let decoded = match chunk {
            Ok((kind::TURNS, payload)) => {
                let (head, count, commands) = self.split(&payload).ok_or_else(damaged)?;
                let decoded = decode(&head, notices, count, commands).ok_or_else(damaged)?;
                self.summary.turns += TurnNumber::from(head.turns);
                self.summary.commands += u64::from(count);
                self.summary.final_hash = Some(head.hash).filter(|hash| *hash != UNKNOWN_HASH);
                self.is_exhausted = false;
                Some(decoded)
            }
            Ok((kind::END, payload)) if notices.is_empty() && self.chunks.is_at_end()? => {
                self.summary.conclusion = Some(wire::decode(&payload).map_err(|_| damaged())?);
                None
            }
            Ok(_) | Err(ChunkError::Damaged) => return Err(damaged()),
            Err(ChunkError::Cut) => None,
            Err(ChunkError::Io(error)) => return Err(error.into()),
        };
        self.summary.command_bytes = self.chunks.bytes_read - self.front_bytes;
        Ok(decoded)
    }

    /// Splits a chunk of turns into its head, its number of commands and their bytes, if they are within the limits.
    fn split<'a>(&self, payload: &'a [u8]) -> Option<(TurnsHead, u32, &'a [u8])> {
        let (head, rest) = postcard::take_from_bytes::<TurnsHead>(payload).ok()?;
        let (count, commands) = if rest.is_empty() { (0, rest) } else { postcard::take_from_bytes(rest).ok()? };
        let most = self.header.terms.rate.per_second().min(self.header.terms.turn_limit - self.summary.turns);
        ((1..=most).contains(&u32::from(head.turns)) && count as usize <= commands.len() && count <= MAX_CHUNK_COMMANDS)
            .then_some((head, count, commands))
    }
}
