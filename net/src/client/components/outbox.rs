//! The player's own commands, from being submitted to being run.

use std::collections::{BTreeMap, VecDeque};

use phalanx_engine::{TurnNumber, wire::Bytes};

use crate::{
    COMMAND_OVERHEAD, Late, MAX_BACKLOG_BYTES, MAX_COMMAND_BYTES_PER_SECOND, MAX_TURN_BYTES, MAX_TURN_COMMANDS,
    channel::Channel, protocol::Input, time::Micros, token_bucket::TokenBucket,
};

/// Why a command was not accepted. It will not run, and nothing else is affected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SubmitError {
    /// The client is a spectator, or has not been let in yet.
    #[error("this client has no seat")]
    NoSeat,
    /// The match has ended, its last turn is closed, or the player has resigned.
    #[error("the match takes no more commands")]
    MatchClosed,
    /// The turn that was asked for has been sent.
    #[error("turn {0} is already closed")]
    TurnClosed(TurnNumber),
    /// The command alone, or with the others for its turn, is over the limits.
    #[error("a player's turn holds at most {MAX_TURN_COMMANDS} commands and {MAX_TURN_BYTES} bytes")]
    TurnFull,
    /// Too much is waiting to run, or was given lately. Try again after some turns.
    #[error(
        "at most {MAX_BACKLOG_BYTES} bytes of a player's commands can wait to run, \
         and after that many, {MAX_COMMAND_BYTES_PER_SECOND} can follow each second"
    )]
    BacklogFull,
    /// The command cannot be read back from its bytes. The text names the part that is to blame, and says how to fix
    /// it.
    #[error("{0}")]
    Encoding(String),
}

/// One encoded command.
pub struct Entry {
    pub bytes: Vec<u8>,
    /// The turn in which the command was issued, and when that turn began. A command that was booked for a turn has
    /// none.
    pub issued: Option<(TurnNumber, Micros)>,
    /// Whether a predicted turn has shown the command.
    pub is_shown: bool,
}

impl Entry {
    fn size(&self) -> usize {
        self.bytes.len() + COMMAND_OVERHEAD
    }
}

/// The commands of one turn.
#[derive(Default)]
pub struct Batch {
    entries: Vec<Entry>,
    size: usize,
    resigns: bool,
}

impl Batch {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Whether the player resigns on this turn.
    pub fn resigns(&self) -> bool {
        self.resigns
    }

    fn as_part(&self) -> Input<'_> {
        let commands = self.entries.iter().map(|entry| Bytes(&entry.bytes)).collect();
        if self.resigns { Input::LastPart(commands) } else { Input::Part(commands) }
    }

    fn has_room_for(&self, entry: &Entry) -> bool {
        self.entries.len() < MAX_TURN_COMMANDS && self.size + entry.size() <= MAX_TURN_BYTES
    }

    fn push(&mut self, entry: Entry) {
        self.size += entry.size();
        self.entries.push(entry);
    }
}

pub struct Outbox {
    /// The commands for whichever turn closes next.
    queued: VecDeque<Entry>,
    /// The commands that are booked for a particular turn.
    booked: BTreeMap<TurnNumber, Batch>,
    /// The player resigns on the first turn from this one on that follows all that is queued.
    resigns_from: Option<TurnNumber>,
    has_resigned: bool,
    /// Under `wait`, the turns that are closed and have not yet run.
    closed: VecDeque<Batch>,
    /// Under `wait`, the offset in the turn stream at which each closed turn ends, until the relay acknowledges it.
    unconfirmed: VecDeque<u64>,
    /// Under `defer`, the commands that are sent and not yet in a turn, in the order in which the relay will run them.
    /// Each has the turn that it asked for.
    deferred: VecDeque<(TurnNumber, Entry)>,
    /// Under `defer`, the turn that the last queued command asked for. Asking for no earlier one keeps their order.
    last_asked: TurnNumber,
    next_open: TurnNumber,
    /// The size of all commands that have not yet run.
    backlog: usize,
    rate_limit: TokenBucket,
}

impl Outbox {
    pub fn new() -> Self {
        Self {
            queued: VecDeque::new(),
            booked: BTreeMap::new(),
            resigns_from: None,
            has_resigned: false,
            closed: VecDeque::new(),
            unconfirmed: VecDeque::new(),
            deferred: VecDeque::new(),
            last_asked: 0,
            next_open: 0,
            backlog: 0,
            rate_limit: TokenBucket::new(MAX_BACKLOG_BYTES, MAX_COMMAND_BYTES_PER_SECOND),
        }
    }

    /// Makes this the first turn. What was booked for earlier ones runs as soon as it can.
    pub fn begin_at(&mut self, turn: TurnNumber) {
        let later = self.booked.split_off(&turn);
        self.queued.extend(std::mem::replace(&mut self.booked, later).into_values().flat_map(|batch| batch.entries));
        self.next_open = turn;
    }

    /// The first turn that can still be given commands.
    pub fn next_open(&self) -> TurnNumber {
        self.next_open
    }

    /// Whether the resignation has been sent.
    pub fn has_resigned(&self) -> bool {
        self.has_resigned
    }

    /// The first turn whose part the relay may lack, if there is one.
    pub fn first_unconfirmed(&self) -> Option<TurnNumber> {
        (!self.unconfirmed.is_empty()).then(|| self.next_open - self.unconfirmed.len() as TurnNumber)
    }

    fn check_open(&self, turn: Option<TurnNumber>) -> Result<(), SubmitError> {
        match (turn, self.resigns_from) {
            (Some(turn), _) if turn < self.next_open && !self.has_resigned => Err(SubmitError::TurnClosed(turn)),
            (_, Some(last)) if self.has_resigned || turn.map_or(last <= self.next_open, |turn| last < turn) => {
                Err(SubmitError::MatchClosed)
            }
            _ => Ok(()),
        }
    }

    pub fn add(&mut self, now: Micros, turn: Option<TurnNumber>, entry: Entry) -> Result<(), SubmitError> {
        self.check_open(turn)?;
        if !turn.and_then(|turn| self.booked.get(&turn)).unwrap_or(&Batch::default()).has_room_for(&entry) {
            return Err(SubmitError::TurnFull);
        }
        if self.backlog + entry.size() > MAX_BACKLOG_BYTES || !self.rate_limit.take(now, entry.size()) {
            return Err(SubmitError::BacklogFull);
        }
        self.backlog += entry.size();
        match turn {
            Some(turn) => self.booked.entry(turn).or_default().push(entry),
            None => self.queued.push_back(entry),
        }
        Ok(())
    }

    pub fn resign(&mut self, turn: Option<TurnNumber>) -> Result<(), SubmitError> {
        self.check_open(turn).map(|()| self.resigns_from = Some(turn.unwrap_or(0)))
    }

    /// Under `wait`, closes and sends every open turn below `end`.
    ///
    /// When the delay rises this closes several turns, and when it falls none, while commands stay queued. Each command
    /// is in exactly one turn either way, in the order given.
    pub fn close_until(&mut self, end: TurnNumber, channel: &mut Channel) {
        while self.next_open < end && !self.has_resigned {
            let mut batch = self.booked.remove(&self.next_open).unwrap_or_default();
            while let Some(entry) = self.queued.pop_front_if(|entry| batch.has_room_for(entry)) {
                batch.push(entry);
            }
            batch.resigns = self.queued.is_empty() && self.resigns_from.is_some_and(|turn| turn <= self.next_open);
            self.unconfirmed.push_back(channel.turns_out.write(&batch.as_part()));
            self.has_resigned = batch.resigns;
            self.closed.push_back(batch);
            self.next_open += 1;
        }
    }

    /// Under `defer`, sends what is queued for turn `earliest` or later, and what is booked for turns below `end`.
    /// Returns whether there was anything.
    pub fn send_deferred(&mut self, earliest: TurnNumber, end: TurnNumber, channel: &mut Channel) -> bool {
        if self.has_resigned {
            return false;
        }
        let before = channel.turns_out.backlog();
        self.next_open = self.next_open.max(end);
        if !self.queued.is_empty() {
            self.last_asked = self.last_asked.max(earliest);
        }
        let later = self.booked.split_off(&self.next_open);
        let due = std::mem::replace(&mut self.booked, later).into_iter();
        let booked = due.flat_map(|(turn, batch)| batch.entries.into_iter().map(move |entry| (turn, entry)));
        for (turn, entry) in self.queued.drain(..).map(|entry| (self.last_asked, entry)).chain(booked) {
            channel.turns_out.write(&Input::Deferred(turn, Some(Bytes(&entry.bytes))));
            self.deferred.insert(self.deferred.partition_point(|(asked, _)| *asked <= turn), (turn, entry));
        }
        if let Some(turn) = self.resigns_from.filter(|turn| *turn < self.next_open) {
            channel.turns_out.write(&Input::Deferred(turn.max(self.last_asked), None));
            self.has_resigned = true;
        }
        channel.turns_out.backlog() > before
    }

    /// Writes all input that has not run to a successor's channel. Returns how many commands that is under `defer`.
    pub fn send_again(&mut self, late: Late, channel: &mut Channel) -> u32 {
        // The successor goes on only with the turns that have run, so its first datagram confirms those.
        let already_run = self.unconfirmed.len().saturating_sub(self.closed.len());
        let ends = self.closed.iter().map(|batch| channel.turns_out.write(&batch.as_part()));
        self.unconfirmed = std::iter::repeat_n(0, already_run).chain(ends).collect();
        for (turn, entry) in &self.deferred {
            channel.turns_out.write(&Input::Deferred(*turn, Some(Bytes(&entry.bytes))));
        }
        if let Some(turn) = self.resigns_from.filter(|_| self.has_resigned && late == Late::Defer) {
            channel.turns_out.write(&Input::Deferred(turn.max(self.last_asked), None));
        }
        self.deferred.len() as u32
    }

    /// Notes that the relay has the turn stream up to this offset.
    pub fn acknowledge(&mut self, offset: u64) {
        while self.unconfirmed.pop_front_if(|end| *end <= offset).is_some() {}
    }

    /// Under `wait`, removes the oldest closed turn, so that it can run.
    pub fn take_closed(&mut self) -> Option<Batch> {
        self.closed.pop_front().inspect(|batch| self.backlog -= batch.size)
    }

    /// Under `defer`, removes a command that the relay has sent back, either in a turn or as refused.
    pub fn take_echoed(&mut self, bytes: &[u8]) -> Option<Entry> {
        let index = self.deferred.iter().position(|(_, entry)| entry.bytes == bytes)?;
        self.deferred.remove(index).map(|(_, entry)| entry).inspect(|entry| self.backlog -= entry.size())
    }

    fn first_closed(&self) -> TurnNumber {
        self.next_open - self.closed.len() as TurnNumber
    }

    /// The commands that have been sent and have not run, each with the turn that it is meant for.
    pub fn unrun(&self) -> impl Iterator<Item = (TurnNumber, &Entry)> {
        let closed = (self.first_closed()..).zip(&self.closed);
        let closed = closed.flat_map(|(turn, batch)| batch.entries.iter().map(move |entry| (turn, entry)));
        closed.chain(self.deferred.iter().map(|(turn, entry)| (*turn, entry)))
    }

    /// The submitted commands that no turn has shown yet, oldest first.
    pub fn unshown(&self) -> impl Iterator<Item = &[u8]> {
        let entries = self.unrun().map(|(_, entry)| entry).chain(&self.queued);
        entries.filter(|entry| entry.issued.is_some() && !entry.is_shown).map(|entry| &*entry.bytes)
    }

    /// The sent commands that are in this turn, or may have been moved to it.
    pub fn entries_of(&mut self, turn: TurnNumber) -> impl Iterator<Item = &mut Entry> {
        let batch = turn.checked_sub(self.first_closed()).and_then(|index| self.closed.get_mut(index as usize));
        let deferred = self.deferred.iter_mut().take_while(move |(asked, _)| *asked <= turn).map(|(_, entry)| entry);
        batch.into_iter().flat_map(|batch| &mut batch.entries).chain(deferred)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(byte: u8) -> Entry {
        Entry { bytes: vec![byte], issued: None, is_shown: false }
    }

    fn unrun(outbox: &Outbox) -> Vec<(TurnNumber, u8)> {
        outbox.unrun().map(|(turn, entry)| (turn, entry.bytes[0])).collect()
    }

    #[test]
    fn under_wait_a_command_goes_into_the_first_open_turn_or_the_one_it_booked() {
        let (mut outbox, mut channel) = (Outbox::new(), Channel::default());
        outbox.add(0, Some(2), entry(7)).unwrap();
        outbox.add(0, None, entry(8)).unwrap();
        outbox.close_until(3, &mut channel);
        assert_eq!((unrun(&outbox), outbox.first_unconfirmed()), (vec![(0, 8), (2, 7)], Some(0)));
        assert_eq!(outbox.add(0, Some(2), entry(9)), Err(SubmitError::TurnClosed(2)));
    }

    #[test]
    fn under_defer_a_falling_delay_does_not_reorder_commands() {
        let (mut outbox, mut channel) = (Outbox::new(), Channel::default());
        for (earliest, byte) in [(9, 1), (5, 2)] {
            outbox.add(0, None, entry(byte)).unwrap();
            assert!(outbox.send_deferred(earliest, 20, &mut channel));
        }
        assert_eq!(unrun(&outbox), [(9, 1), (9, 2)]);
    }
}
