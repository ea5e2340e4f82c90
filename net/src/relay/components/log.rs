//! The relay's log of a match's turns: first those that are agreed, then those that are closed, then those still open
//! to input.

use std::collections::VecDeque;

use phalanx_engine::{
    Notice, PlayerId, TurnNumber,
    state::StateHash,
    wire::{self, Bytes},
};
use tracing::debug;

use crate::{MAX_HISTORY_BYTES, handover::Presence, protocol::Record};

#[derive(Default)]
struct OpenTurn {
    notices: Vec<(PlayerId, Notice)>,
    commands: Vec<(PlayerId, Box<[u8]>)>,
}

impl OpenTurn {
    fn record(&self) -> Record<'_> {
        let commands = self.commands.iter().map(|(player, bytes)| (*player, Bytes(bytes))).collect();
        Record { notices: self.notices.clone(), commands }
    }
}

#[derive(Default)]
pub struct Log {
    /// The oldest turn that is kept.
    first: TurnNumber,
    /// The encoded record of each closed turn. It is empty for a turn in which nothing happens.
    closed: VecDeque<Box<[u8]>>,
    hashes: VecDeque<StateHash>,
    open: VecDeque<OpenTurn>,
    bytes: usize,
    sealed: TurnNumber,
    presence: Presence,
}

impl Log {
    /// An empty log for a match whose players begin at `first_turn`. Any earlier turns have yet to be added.
    pub fn new(first_turn: TurnNumber) -> Self {
        Self { sealed: first_turn, ..Self::default() }
    }

    /// An empty log for a successor, which holds no turn before `first` but knows who was present.
    pub fn taken_over(first: TurnNumber, presence: Presence) -> Self {
        Self { first, sealed: first, presence, ..Self::default() }
    }

    /// It covers the open turns too.
    pub fn presence(&self) -> &Presence {
        &self.presence
    }

    /// Adds a whole turn, and closes it.
    pub fn append(&mut self, record: &Record<'_>) {
        let turn = self.closed();
        for (player, notice) in &record.notices {
            self.add_notice(turn, *player, *notice);
        }
        for (player, command) in &record.commands {
            self.add_command(turn, *player, command.0.into());
        }
        self.close_next();
    }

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

    /// The first turn that can still take a notice. Each earlier one is closed, or some client has been sent it.
    pub fn sealed(&self) -> TurnNumber {
        self.sealed
    }

    pub fn seal_before(&mut self, turn: TurnNumber) {
        self.sealed = self.sealed.max(turn);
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

    /// Adds a command to a turn, which must not be closed.
    pub fn add_command(&mut self, turn: TurnNumber, player: PlayerId, command: Box<[u8]>) {
        self.open_turn(turn).commands.push((player, command));
    }

    /// Adds a notice to a turn, which must not be closed.
    pub fn add_notice(&mut self, turn: TurnNumber, player: PlayerId, notice: Notice) {
        self.presence.note(turn, player, notice);
        self.open_turn(turn).notices.push((player, notice));
    }

    /// Puts a player's rewind allowance into a turn, in place of any that the turn had for them.
    pub fn set_allowance(&mut self, turn: TurnNumber, player: PlayerId, turns: u8) {
        debug!(player = player.0, turn, turns, "allowance");
        let notices = &mut self.open_turn(turn).notices;
        notices.retain(|notice| !matches!(notice, (whose, Notice::Allowance(_)) if *whose == player));
        notices.push((player, Notice::Allowance(turns)));
    }

    /// Removes this player's commands from the turns before `end` that are not sealed.
    pub fn remove_commands(&mut self, player: PlayerId, end: TurnNumber) {
        for turn in self.sealed..end {
            self.open_turn(turn).commands.retain(|(sender, _)| *sender != player);
        }
    }

    fn open_turn(&mut self, turn: TurnNumber) -> &mut OpenTurn {
        let index = (turn - self.closed()) as usize;
        self.open.resize_with(self.open.len().max(index + 1), OpenTurn::default);
        &mut self.open[index]
    }

    pub fn close_next(&mut self) {
        let bytes = self.open.pop_front().map(|turn| turn.record().pack()).unwrap_or_default();
        self.bytes += bytes.len() + Record::OVERHEAD;
        self.closed.push_back(bytes);
        self.seal_before(self.closed());
    }

    /// Settles the next turn's hash, and forgets the oldest turns if there are too many.
    pub fn agree(&mut self, hash: StateHash) {
        self.hashes.push_back(hash);
        while self.bytes > MAX_HISTORY_BYTES && self.hashes.len() > 1 {
            self.hashes.pop_front();
            self.bytes -= self.closed.pop_front().map_or(0, |bytes| bytes.len() + Record::OVERHEAD);
            self.first += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_can_be_removed_only_from_turns_that_nobody_has() {
        let mut log = Log::new(0);
        for turn in 0..3 {
            log.add_command(turn, PlayerId(1), [7].into());
        }
        log.close_next();
        log.seal_before(2);
        log.remove_commands(PlayerId(1), 3);
        assert_eq!([0, 1, 2].map(|turn| log.record(turn).commands.len()), [1, 1, 0]);
    }

    #[test]
    fn a_turn_has_one_allowance_for_each_player() {
        let mut log = Log::new(0);
        log.set_allowance(0, PlayerId(0), 3);
        log.set_allowance(0, PlayerId(0), 4);
        assert_eq!(log.record(0).notices, [(PlayerId(0), Notice::Allowance(4))]);
    }
}
