use std::io::{self, Read, Seek};

use phalanx_engine::{Game, MatchId, MatchSetup, PlayerId, Turn, TurnNumber, state::StateHash, wire};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Conclusion, Header, REPLAY_FORMAT, ReplayError, UNKNOWN_HASH,
    chunks::{ChunkError, ChunkReader, Place},
    format::{MAX_CHUNK_COMMANDS, MAX_HEADER_BYTES, PlacedNotice, REPLAY_SIGNATURE, Stamp, TurnsHead, kind},
};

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

/// Up to a second of turns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stretch<C> {
    /// One or more turns, in order.
    pub turns: Vec<Turn<C>>,
    /// The hash that was recorded for the last of them, which may be [`UNKNOWN_HASH`].
    pub hash: StateHash,
}

/// The totals of a replay, as far as it has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Turns.
    pub turns: TurnNumber,
    /// Commands.
    pub commands: u64,
    /// The recorded hash of the last turn.
    pub final_hash: Option<StateHash>,
    /// How the recording ended. A file that was cut short has none.
    pub conclusion: Option<Conclusion>,
    /// The file's bytes up to the end of the setup.
    pub setup_bytes: u64,
    /// The rest: commands, hashes and checksums.
    pub command_bytes: u64,
}

/// A point between two chunks of turns.
#[derive(Clone, Copy)]
pub(crate) struct Bookmark {
    place: Place,
    pub summary: Summary,
}

impl<R: Read + Seek> Reader<R> {
    /// `origin` is where the replay begins in its source.
    pub(crate) fn go_to(&mut self, origin: u64, bookmark: Bookmark) -> io::Result<()> {
        self.chunks.go_to(origin + REPLAY_SIGNATURE.len() as u64 + 1, bookmark.place)?;
        (self.summary, self.is_exhausted) = (bookmark.summary, false);
        Ok(())
    }
}

impl<R: Read> Reader<R> {
    pub(crate) fn bookmark(&self) -> Bookmark {
        Bookmark { place: self.chunks.place(), summary: self.summary }
    }

    /// Reads up to the first turn.
    pub fn open(mut input: R) -> Result<Self, ReplayError> {
        let mut signature = Vec::new();
        input.by_ref().take(REPLAY_SIGNATURE.len() as u64 + 1).read_to_end(&mut signature)?;
        match signature.strip_prefix(REPLAY_SIGNATURE) {
            Some([REPLAY_FORMAT]) => {}
            Some([format]) => return Err(ReplayError::UnknownFormat(*format)),
            _ if REPLAY_SIGNATURE.starts_with(&signature) => return Err(ReplayError::CutInSetup),
            _ => return Err(ReplayError::NotAReplay),
        }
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
        // The first release took the header's id from another encoding of the setup, whose order could differ.
        header.id = MatchId::of(&setup);
        let summary = Summary { setup_bytes: signature.len() as u64 + chunks.bytes_read, ..Summary::default() };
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
        if game != G::ID.name {
            return Err(ReplayError::OtherGame { found: game.chars().take(80).collect(), expected: G::ID.name });
        }
        if !G::ID.revisions.contains(&revision) {
            return Err(ReplayError::UnknownRevision { found: revision, known: G::ID.revisions });
        }
        let setup = MatchSetup::decode(&self.setup).map_err(|_| DAMAGED_AT_START)?;
        let agrees = (setup.revision, setup.terms, setup.seed) == (revision, terms, seed);
        agrees.then_some(setup).ok_or(DAMAGED_AT_START)
    }

    /// The next turns, or `None` at the end of the replay or where it was cut. `C` is the game's command.
    pub fn next_stretch<C: Serialize + DeserializeOwned>(&mut self) -> Result<Option<Stretch<C>>, ReplayError> {
        let (first, seats) = (self.summary.turns, Stamp::from(self.header.terms.players));
        self.read_turns(|head, notices, count, mut bytes| {
            let mut turns: Vec<Turn<C>> = (first..first + TurnNumber::from(head.turns)).map(Turn::empty).collect();
            for (index, player, notice) in notices {
                let turn = turns.get_mut(usize::from(index)).filter(|_| Stamp::from(player.0) < seats)?;
                turn.notices.push((player, notice));
            }
            let mut index = 0;
            for _ in 0..count {
                let (stamp, rest) = postcard::take_from_bytes::<Stamp>(bytes).ok()?;
                index = usize::checked_add(index, (stamp / seats) as usize)?;
                bytes = turns.get_mut(index)?.push_first_encoded(PlayerId((stamp % seats) as u8), rest).ok()?;
            }
            bytes.is_empty().then_some(Stretch { turns, hash: head.hash })
        })
    }

    /// Checks the rest of the file's checksums and returns its totals. It needs none of the game's code.
    pub fn skim(&mut self) -> Result<Summary, ReplayError> {
        while self.read_turns(|_, _, _, _| Some(()))?.is_some() {}
        Ok(self.summary)
    }

    /// `decode` gets the next chunk of turns: its head, its notices, its number of commands and their bytes.
    fn read_turns<T>(
        &mut self,
        decode: impl FnOnce(&TurnsHead, Vec<PlacedNotice>, u32, &[u8]) -> Option<T>,
    ) -> Result<Option<T>, ReplayError> {
        // Only a sound chunk of turns lets reading go on.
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

    fn split<'a>(&self, payload: &'a [u8]) -> Option<(TurnsHead, u32, &'a [u8])> {
        let (head, rest) = postcard::take_from_bytes::<TurnsHead>(payload).ok()?;
        let (count, commands) = if rest.is_empty() { (0, rest) } else { postcard::take_from_bytes(rest).ok()? };
        let most = self.header.terms.rate.per_second().min(self.header.terms.turn_limit - self.summary.turns);
        ((1..=most).contains(&u32::from(head.turns)) && count as usize <= commands.len() && count <= MAX_CHUNK_COMMANDS)
            .then_some((head, count, commands))
    }
}
