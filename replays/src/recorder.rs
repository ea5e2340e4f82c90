//! Writes a replay while its match is played.

use std::{
    io::{self, ErrorKind, Write},
    marker::PhantomData,
};

use phalanx_engine::{Game, MatchId, MatchSetup, Terms, Turn, TurnNumber, state::StateHash};
use serde::Serialize;

use crate::{
    Conclusion, Header, Metadata, REPLAY_FORMAT,
    chunks::ChunkWriter,
    format::{ChunkNotice, CommandTag, MAX_CHUNK_COMMANDS, MAX_HEADER_BYTES, REPLAY_SIGNATURE, TurnsHead, kind},
};

/// A chunk is written before its second is up if its commands take this much.
const FULL_CHUNK_BYTES: usize = 1 << 20;

/// Writes a replay as the match goes: one flushed chunk for each second of game time.
///
/// After an error the file still plays up to its last whole chunk, but nothing more should be recorded.
pub struct Recorder<G, W> {
    chunks: ChunkWriter<W>,
    terms: Terms,
    next_turn: TurnNumber,
    head: TurnsHead,
    commands: u32,
    tagged_commands: Vec<u8>,
    last_command_turn: TurnNumber,
    notices: Vec<ChunkNotice>,
    game: PhantomData<fn(G)>,
}

impl<G: Game, W: Write> Recorder<G, W> {
    /// Writes the header and the setup.
    pub fn new(mut out: W, setup: &MatchSetup<G::Setup>, metadata: Metadata) -> io::Result<Self> {
        let MatchSetup { revision, terms, seed, .. } = *setup;
        let setup = setup.encode().map_err(io::Error::other)?;
        let id = MatchId::of(&setup);
        let header = encode(&Header { game: G::game_id().name.into(), revision, terms, seed, id, metadata })?;
        if header.len() > MAX_HEADER_BYTES {
            return Err(invalid_input(format!("a replay's metadata can take at most {} KiB", MAX_HEADER_BYTES >> 10)));
        }
        out.write_all(&[&REPLAY_SIGNATURE[..], &[REPLAY_FORMAT]].concat())?;
        let mut chunks = ChunkWriter::new(out);
        chunks.write(kind::HEADER, &header)?;
        chunks.write(kind::SETUP, &setup)?;
        let (head, tagged_commands, notices) = Default::default();
        Ok(Self {
            chunks,
            terms,
            next_turn: 0,
            head,
            commands: 0,
            tagged_commands,
            last_command_turn: 0,
            notices,
            game: PhantomData,
        })
    }

    /// Adds the next turn, and the hash of the state after it.
    pub fn record(&mut self, turn: &Turn<G::Command>, hash: StateHash) -> io::Result<()> {
        if turn.number != self.next_turn || turn.number >= self.terms.turn_limit {
            return Err(invalid_input(format!("turn {} is not the next turn of this match", turn.number)));
        }
        let mut players =
            turn.commands.iter().map(|(player, _)| player).chain(turn.notices.iter().map(|(player, _)| player));
        if let Some(player) = players.find(|player| player.0 >= self.terms.players) {
            return Err(invalid_input(format!("player {player} is not in this match")));
        }
        if turn.commands.len() > MAX_CHUNK_COMMANDS as usize / 2 {
            return Err(invalid_input(format!("a turn can have at most {} commands", MAX_CHUNK_COMMANDS / 2)));
        }
        for command in turn.encoded_commands() {
            let (player, bytes) = command?;
            let tag: CommandTag = (turn.number - self.last_command_turn) * CommandTag::from(self.terms.players)
                + CommandTag::from(player.0);
            postcard::to_io(&tag, &mut self.tagged_commands).map_err(io::Error::other)?;
            self.tagged_commands.extend_from_slice(&bytes);
            self.last_command_turn = turn.number;
            self.commands += 1;
        }
        self.notices.extend(turn.notices.iter().map(|(player, notice)| (self.head.turns, *player, *notice)));
        self.head = TurnsHead { turns: self.head.turns + 1, hash };
        self.next_turn += 1;
        let is_second_up = u32::from(self.head.turns) == self.terms.rate.per_second();
        let is_full = self.tagged_commands.len() >= FULL_CHUNK_BYTES || self.commands >= MAX_CHUNK_COMMANDS / 2;
        if is_second_up || is_full { self.write_turns() } else { Ok(()) }
    }

    /// How many turns have been handed to the writer. The newest wait until a second of the match is full.
    pub fn written_turns(&self) -> TurnNumber {
        self.next_turn - TurnNumber::from(self.head.turns)
    }

    /// Writes the last turns and the conclusion, which makes the replay complete.
    pub fn finish(mut self, conclusion: Conclusion) -> io::Result<W> {
        if self.head.turns > 0 {
            self.write_turns()?;
        }
        self.chunks.write(kind::END, &encode(&conclusion)?)?;
        Ok(self.chunks.out)
    }

    /// Stores the last turn's hash now. That happens by itself after a second of turns, or sooner if those have very many commands.
    pub fn store_hash(&mut self) -> io::Result<()> {
        if self.head.turns > 0 { self.write_turns() } else { Ok(()) }
    }

    fn write_turns(&mut self) -> io::Result<()> {
        if !self.notices.is_empty() {
            self.chunks.write(kind::NOTICES, &encode(&std::mem::take(&mut self.notices))?)?;
        }
        let mut payload = encode(&std::mem::take(&mut self.head))?;
        if self.commands > 0 {
            payload.extend(encode(&std::mem::take(&mut self.commands))?);
            payload.append(&mut self.tagged_commands);
        }
        self.last_command_turn = self.next_turn;
        self.chunks.write(kind::TURNS, &payload)
    }
}

fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    postcard::to_allocvec(value).map_err(io::Error::other)
}

fn invalid_input(cause: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, cause)
}
