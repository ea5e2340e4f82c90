//! The player's own commands, from being submitted to being run.

use std::collections::{BTreeMap, VecDeque};

use phalanx_engine::{TurnNumber, wire::Bytes};

use crate::{
    COMMAND_OVERHEAD, MAX_BACKLOG_BYTES, MAX_TURN_BYTES, MAX_TURN_COMMANDS, channel::Channel, protocol::Part,
    time::Micros,
};

/// Why a command was not accepted. It will not run, and nothing else is affected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SubmitError {
    /// The match has ended, or its last turn is already closed.
    #[error("the match takes no more commands")]
    MatchClosed,
    /// The turn that was asked for has been sent.
    #[error("turn {0} is already closed")]
    TurnClosed(TurnNumber),
    /// The command alone, or with the others for its turn, is over the limits.
    #[error("a player's turn holds at most {MAX_TURN_COMMANDS} commands and {MAX_TURN_BYTES} bytes")]
    TurnFull,
    /// Too much is waiting to run. Try again after some turns.
    #[error("at most {MAX_BACKLOG_BYTES} bytes of a player's commands can wait to run")]
    BacklogFull,
    /// Serde could not encode the command.
    #[error("the command cannot be encoded: {0}")]
    Encoding(postcard::Error),
}

pub(super) struct Entry {
    pub bytes: Vec<u8>,
    /// When the turn began in which it was issued. One that was booked for a turn has none.
    pub issued_at: Option<Micros>,
}

impl Entry {
    fn size(&self) -> usize {
        self.bytes.len() + COMMAND_OVERHEAD
    }
}

/// The commands of one turn.
#[derive(Default)]
pub(super) struct Batch {
    pub entries: Vec<Entry>,
    size: usize,
    /// The input delay when it was closed.
    pub delay: u32,
}

impl Batch {
    fn has_room_for(&self, entry: &Entry) -> bool {
        self.entries.len() < MAX_TURN_COMMANDS && self.size + entry.size() <= MAX_TURN_BYTES
    }

    fn push(&mut self, entry: Entry) {
        self.size += entry.size();
        self.entries.push(entry);
    }
}

#[derive(Default)]
pub(super) struct Outbox {
    /// For the next turns that close.
    queued: VecDeque<Entry>,
    booked: BTreeMap<TurnNumber, Batch>,
    /// Closed and not yet run.
    closed: VecDeque<Batch>,
    /// Where each closed turn ends in the stream, until the relay has it.
    unconfirmed: VecDeque<u64>,
    next_open: TurnNumber,
    backlog: usize,
}

impl Outbox {
    pub fn next_open(&self) -> TurnNumber {
        self.next_open
    }

    /// How many turns the relay is known to have.
    pub fn confirmed(&self) -> TurnNumber {
        self.next_open - self.unconfirmed.len() as TurnNumber
    }

    pub fn add(&mut self, turn: Option<TurnNumber>, entry: Entry) -> Result<(), SubmitError> {
        if let Some(turn) = turn.filter(|turn| *turn < self.next_open) {
            return Err(SubmitError::TurnClosed(turn));
        }
        if !turn.and_then(|turn| self.booked.get(&turn)).unwrap_or(&Batch::default()).has_room_for(&entry) {
            return Err(SubmitError::TurnFull);
        }
        if self.backlog + entry.size() > MAX_BACKLOG_BYTES {
            return Err(SubmitError::BacklogFull);
        }
        self.backlog += entry.size();
        match turn {
            Some(turn) => self.booked.entry(turn).or_default().push(entry),
            None => self.queued.push_back(entry),
        }
        Ok(())
    }

    /// Closes and sends every open turn below `end`.
    ///
    /// When the delay rises this closes several turns, and when it falls none, while commands stay queued. Each command
    /// is in exactly one turn either way, in the order given.
    pub fn close_until(&mut self, end: TurnNumber, delay: u32, channel: &mut Channel) {
        while self.next_open < end {
            let mut batch = Batch { delay, ..self.booked.remove(&self.next_open).unwrap_or_default() };
            while let Some(entry) = self.queued.pop_front_if(|entry| batch.has_room_for(entry)) {
                batch.push(entry);
            }
            let part: Part<'_> = batch.entries.iter().map(|entry| Bytes(&entry.bytes)).collect();
            self.unconfirmed.push_back(channel.turns_out.write(&part));
            self.closed.push_back(batch);
            self.next_open += 1;
        }
    }

    pub fn acknowledge(&mut self, offset: u64) {
        while self.unconfirmed.pop_front_if(|end| *end <= offset).is_some() {}
    }

    /// The oldest closed turn, to run it.
    pub fn take_closed(&mut self) -> Option<Batch> {
        self.closed.pop_front().inspect(|batch| self.backlog -= batch.size)
    }
}
