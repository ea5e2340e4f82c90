//! The setup and the turns that a client keeps, so that its match can go on at another relay.

use std::{collections::VecDeque, ops::Range};

use phalanx_engine::{TurnNumber, state::StateHash, wire::Bytes};

use crate::{
    MAX_HISTORY_BYTES,
    handover::{AgreedTurn, Presence},
    protocol::{Record, encode},
};

#[derive(Default)]
pub struct Archive {
    /// The encoded [`Start`](crate::protocol::Start).
    pub start: Vec<u8>,
    pub presence: Presence,
    first: TurnNumber,
    /// The record of a turn in which nothing happens is empty.
    records: VecDeque<Box<[u8]>>,
    hashes: VecDeque<StateHash>,
    /// The turns from 0 on, until they reach `first`.
    history: Vec<(Box<[u8]>, StateHash)>,
    bytes: usize,
}

impl Archive {
    pub fn start_at(&mut self, turn: TurnNumber) {
        self.first = turn;
    }

    /// The turns that it holds.
    pub fn turns(&self) -> Range<TurnNumber> {
        self.first..self.first + self.records.len() as TurnNumber
    }

    /// Adds the next turn. Past the limit on history, it forgets the oldest of the `checked` ones.
    pub fn add(&mut self, record: &Record<'_>, checked: TurnNumber) {
        for (player, notice) in &record.notices {
            self.presence.note(self.turns().end, *player, *notice);
        }
        let record = record.pack();
        self.bytes += record.len() + Record::OVERHEAD;
        self.records.push_back(record);
        while self.bytes > MAX_HISTORY_BYTES && self.first + 1 < checked && self.hashes.pop_front().is_some() {
            self.bytes -= self.records.pop_front().map_or(0, |record| record.len() + Record::OVERHEAD);
            self.first += 1;
        }
    }

    /// Sets the hash of a turn, if those before it have theirs.
    pub fn set_hash(&mut self, turn: TurnNumber, hash: StateHash) {
        if let Some(index) = turn.checked_sub(self.first).filter(|index| *index as usize <= self.hashes.len()) {
            self.hashes.truncate(index as usize);
            self.hashes.push_back(hash);
        }
    }

    /// The hashes from this turn on, if it holds that.
    pub fn hashes_from(&self, turn: TurnNumber) -> Option<impl Iterator<Item = StateHash>> {
        let index = turn.checked_sub(self.first).filter(|index| *index as usize <= self.hashes.len())?;
        Some(self.hashes.range(index as usize..).copied())
    }

    /// Adds the next turn from before the client joined.
    pub fn add_history(&mut self, record: &Record<'_>, hash: StateHash) {
        self.history.push((record.pack(), hash));
        if self.history.len() == self.first as usize {
            for (record, hash) in std::mem::take(&mut self.history).into_iter().rev() {
                self.bytes += record.len() + Record::OVERHEAD;
                self.records.push_front(record);
                self.hashes.push_front(hash);
            }
            self.first = 0;
        }
    }

    /// Each turn before `end`, as an encoded [`AgreedTurn`].
    pub fn encode_agreed(&self, end: TurnNumber) -> Vec<u8> {
        let turns = self.records.iter().zip(&self.hashes).take(end.saturating_sub(self.first) as usize);
        turns.flat_map(|(record, hash)| encode::<AgreedTurn<'_>>(&(Bytes(record), *hash))).collect()
    }

    /// The record of each turn from this one on, as encoded [`Bytes`].
    pub fn encode_from(&self, turn: TurnNumber) -> Option<Vec<u8>> {
        let records = self.records.iter().skip(turn.checked_sub(self.first)? as usize);
        Some(records.flat_map(|record| encode(&Bytes(record))).collect())
    }
}
