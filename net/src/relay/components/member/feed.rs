//! Which turns one member has yet to be sent: the coming ones on its turn stream, and the *history* from before it
//! joined.

use std::{collections::VecDeque, ops::Range};

use phalanx_engine::{TurnNumber, wire::Bytes};

use crate::{
    MAX_REASON_BYTES,
    channel::Channel,
    pieces::PIECE_BYTES,
    protocol::{HistoryPage, Record, RefusedCommands},
    relay::components::log::Log,
};

/// A member is dropped when more refused commands than this wait for it.
const MAX_UNREAD_REFUSALS: usize = 1 << 20;

#[derive(Default)]
pub struct TurnFeed {
    next_turn: TurnNumber,
    history: Range<TurnNumber>,
    /// The member's commands that the referee has refused, with their turns and the reasons, until those turns are
    /// sent.
    refusals: VecDeque<(TurnNumber, Box<[u8]>, &'static str)>,
}

impl TurnFeed {
    pub fn new(first_turn: TurnNumber) -> Self {
        Self { next_turn: first_turn, ..Self::default() }
    }

    /// The next turn to send.
    pub fn next_turn(&self) -> TurnNumber {
        self.next_turn
    }

    /// Goes on where another relay has stopped.
    pub fn go_on(&mut self, next_turn: TurnNumber, history: Range<TurnNumber>) {
        (self.next_turn, self.history) = (next_turn, history);
    }

    pub fn skip_to(&mut self, turn: TurnNumber) {
        self.next_turn = turn;
    }

    /// Writes the next turn's record to the turn stream. Under a referee, the member's refused commands follow it.
    pub fn send(&mut self, record: &Record<'_>, has_referee: bool, channel: &mut Channel) {
        channel.turns_out.write(record);
        if has_referee {
            let count = self.refusals.partition_point(|(turn, ..)| *turn <= self.next_turn);
            let refused = self.refusals.range(..count).map(|(_, command, reason)| (Bytes(command), *reason));
            channel.turns_out.write(&refused.collect::<RefusedCommands<'_>>());
            self.refusals.drain(..count);
        }
        channel.pacer.send_soon();
        self.next_turn += 1;
    }

    pub fn add_refusal(&mut self, turn: TurnNumber, command: Box<[u8]>, reason: &'static str) {
        self.refusals.push_back((turn, command, &reason[..reason.floor_char_boundary(MAX_REASON_BYTES)]));
    }

    pub fn has_too_many_refusals(&self) -> bool {
        self.refusals.len() > MAX_UNREAD_REFUSALS
    }

    /// Notes that the member lacks every turn before the next one.
    pub fn owe_history(&mut self) {
        self.history = 0..self.next_turn;
    }

    pub fn has_history(&self) -> bool {
        !self.history.is_empty()
    }

    /// About one piece's worth of history. If the log no longer holds it, this gives up the rest too and returns
    /// `None`.
    pub fn next_history_page<'a>(&mut self, log: &'a Log) -> Option<HistoryPage<'a>> {
        let (mut page, mut size): (HistoryPage<'_>, usize) = (Vec::new(), 0);
        while size < PIECE_BYTES
            && let Some(turn) = self.history.next()
        {
            let Some(hash) = log.hash(turn) else {
                self.history = 0..0;
                return None;
            };
            let record = log.record(turn);
            size += 10 + record.commands.iter().map(|(_, command)| 2 + command.0.len()).sum::<usize>();
            page.push((record, hash));
        }
        Some(page)
    }

    /// Forgets the history and the refusals of a member that is leaving.
    pub fn clear(&mut self) {
        *self = Self::new(self.next_turn);
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::state::StateHash;

    use super::*;

    #[test]
    fn history_is_given_up_if_the_log_lacks_a_turn_of_it() {
        let mut log = Log::new(0);
        log.close_next();
        log.agree(StateHash::default());
        for (joined_at, length) in [(1, Some(1)), (3, None)] {
            let mut feed = TurnFeed::new(joined_at);
            feed.owe_history();
            assert_eq!((feed.next_history_page(&log).map(|page| page.len()), feed.has_history()), (length, false));
        }
    }
}
