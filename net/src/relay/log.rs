//! A match's turns: first those that are agreed, then those that are closed, then those still open to input.

use std::collections::VecDeque;

use phalanx_engine::{
    Notice, PlayerId, TurnNumber,
    state::StateHash,
    wire::{self, Bytes},
};

use crate::{
    MAX_HISTORY_BYTES,
    protocol::{Record, encode},
};

/// What a closed turn takes beyond its record.
const TURN_OVERHEAD: usize = 32;

#[derive(Default)]
pub(super) struct OpenTurn {
    pub notices: Vec<(PlayerId, Notice)>,
    pub commands: Vec<(PlayerId, Box<[u8]>)>,
}

impl OpenTurn {
    fn record(&self) -> Record<'_> {
        let commands = self.commands.iter().map(|(player, bytes)| (*player, Bytes(bytes))).collect();
        Record { notices: self.notices.clone(), commands }
    }
}

#[derive(Default)]
pub(super) struct Log {
    /// The oldest turn that is kept.
    first: TurnNumber,
    /// Encoded, or empty for a turn in which nothing happens.
    closed: VecDeque<Box<[u8]>>,
    hashes: VecDeque<StateHash>,
    open: VecDeque<OpenTurn>,
    bytes: usize,
}

impl Log {
    pub fn first(&self) -> TurnNumber {
        self.first
    }

    /// How many turns have an agreed hash.
    pub fn agreed(&self) -> TurnNumber {
        self.first + self.hashes.len() as TurnNumber
    }

    /// How many turns are complete.
    pub fn closed(&self) -> TurnNumber {
        self.first + self.closed.len() as TurnNumber
    }

    pub fn hash(&self, turn: TurnNumber) -> Option<StateHash> {
        self.hashes.get(turn.checked_sub(self.first)? as usize).copied()
    }

    /// What the turn holds so far. It must not be older than [`first`](Self::first).
    pub fn record(&self, turn: TurnNumber) -> Record<'_> {
        match self.closed.get((turn - self.first) as usize) {
            Some(bytes) if bytes.is_empty() => Record::default(),
            Some(bytes) => wire::decode(bytes).expect("the log encoded it"),
            None => self.open.get((turn - self.closed()) as usize).map(OpenTurn::record).unwrap_or_default(),
        }
    }

    /// The turn must not be closed.
    pub fn open_turn(&mut self, turn: TurnNumber) -> &mut OpenTurn {
        let index = (turn - self.closed()) as usize;
        self.open.resize_with(self.open.len().max(index + 1), OpenTurn::default);
        &mut self.open[index]
    }

    pub fn close_next(&mut self) {
        let turn = self.open.pop_front().filter(|turn| !turn.notices.is_empty() || !turn.commands.is_empty());
        let bytes = turn.map(|turn| encode(&turn.record())).unwrap_or_default();
        self.bytes += bytes.len() + TURN_OVERHEAD;
        self.closed.push_back(bytes.into());
    }

    /// Settles the next turn's hash, and forgets the oldest turns if there are too many.
    pub fn agree(&mut self, hash: StateHash) {
        self.hashes.push_back(hash);
        while self.bytes > MAX_HISTORY_BYTES && self.hashes.len() > 1 {
            self.hashes.pop_front();
            self.bytes -= self.closed.pop_front().map_or(0, |bytes| bytes.len() + TURN_OVERHEAD);
            self.first += 1;
        }
    }
}
