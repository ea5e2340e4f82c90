//! Turns and their hashes, kept in memory as bytes.

use phalanx_engine::{
    Notice, PlayerId, SimulationError, Terms, Turn, TurnNumber,
    state::{self, StateHash},
    wire::{Bytes, DecodeError},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};

use crate::UNKNOWN_HASH;

/// Consecutive turns, each with the hash of the state after it. An empty turn takes 10 bytes. Copying, saving and loading it decodes none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TurnHistory {
    turns: TurnNumber,
    entries: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    commands: Vec<(PlayerId, Bytes<'a>)>,
    notices: Vec<(PlayerId, Notice)>,
    /// It comes last, so that it can be set once the turn has run.
    hash: StateHash,
}

impl Entry<'_> {
    fn decode<C: Serialize + DeserializeOwned>(&self, number: TurnNumber) -> Result<Turn<C>, DecodeError> {
        let mut turn = Turn::empty(number);
        for (player, Bytes(bytes)) in &self.commands {
            turn.push_encoded(*player, bytes)?;
        }
        turn.notices.clone_from(&self.notices);
        Ok(turn)
    }
}

impl TurnHistory {
    /// How many turns it holds.
    pub fn turns(&self) -> TurnNumber {
        self.turns
    }

    /// Adds a turn, whose hash is not known yet. Returns the turn as it reads back from its bytes, which is the one to run.
    pub fn push<C: Serialize + DeserializeOwned>(&mut self, turn: &Turn<C>) -> Result<Turn<C>, SimulationError> {
        let encode = |(player, command): &(PlayerId, C)| state::encode_command(command).map(|bytes| (*player, bytes));
        let encoded: Vec<_> = turn.commands.iter().map(encode).collect::<Result<_, _>>()?;
        let commands = encoded.iter().map(|(player, bytes)| (*player, Bytes(bytes))).collect();
        let entry = Entry { commands, notices: turn.notices.clone(), hash: UNKNOWN_HASH };
        let decoded = entry.decode(turn.number).map_err(|error| SimulationError::Unplayable(error.to_string()))?;
        self.entries.extend(state::encode(&entry)?);
        self.turns += 1;
        Ok(decoded)
    }

    /// Sets the hash of the state after the last turn.
    pub fn set_last_hash(&mut self, hash: StateHash) {
        if let Some(last) = self.entries.last_chunk_mut() {
            *last = hash.0.to_le_bytes();
        }
    }

    /// Its turns, numbered from `first`. One that does not decode, or that names a seat outside the terms, is an error and the last.
    pub fn iter<C: Serialize + DeserializeOwned>(
        &self,
        first: TurnNumber,
        terms: Terms,
    ) -> impl Iterator<Item = Result<(Turn<C>, StateHash), DecodeError>> {
        let mut rest = Some(&self.entries[..]);
        (first..first.saturating_add(self.turns)).map_while(move |number| {
            let read = postcard::take_from_bytes::<Entry<'_>>(rest.take()?).map_err(|_| DecodeError::Malformed);
            Some(read.and_then(|(entry, after)| {
                let mut seats = entry.commands.iter().map(|it| it.0).chain(entry.notices.iter().map(|it| it.0));
                if seats.any(|seat| seat.0 >= terms.players) {
                    return Err(DecodeError::Malformed);
                }
                let turn = entry.decode(number)?;
                rest = Some(after);
                Ok((turn, entry.hash))
            }))
        })
    }
}

impl Serialize for TurnHistory {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.turns, Bytes(&self.entries)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for TurnHistory {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <(TurnNumber, Bytes<'_>)>::deserialize(deserializer)
            .map(|(turns, entries)| Self { turns, entries: entries.0.into() })
    }
}
