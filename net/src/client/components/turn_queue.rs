//! The turns that a client has received, and the moments at which they fell due. A turn can run once it has both.

use std::collections::VecDeque;

use phalanx_engine::{MAX_PLAYERS, Terms, TurnNumber};

use crate::{
    Breach, MAX_REASON_BYTES, MAX_STATE_BYTES, MAX_TURN_BYTES, MAX_TURN_COMMANDS, RELEASE_WINDOW_TURNS,
    channel::{Incoming, next_record},
    protocol::{Record, RefusedCommands},
    time::Micros,
};

/// The longest record has every player's commands, room for their framing, and a reason for refusing each own command.
const LONGEST_RECORD: usize = (MAX_PLAYERS as usize + 1) * MAX_TURN_BYTES + MAX_TURN_COMMANDS * MAX_REASON_BYTES;

#[derive(Default)]
pub struct TurnQueue {
    next_turn: TurnNumber,
    /// The record of each turn from `next_turn` on, and when it arrived.
    received: VecDeque<(Micros, Box<[u8]>)>,
    /// When each turn from `next_turn` on was due, for those that have been.
    due: VecDeque<Micros>,
    last_tick_at: Micros,
    /// The records of the last turns that ran. Under a referee they stay until it has found their hashes true.
    unchecked: VecDeque<Box<[u8]>>,
    /// The bytes of all records in `received` and `unchecked`.
    held_bytes: usize,
}

impl TurnQueue {
    pub fn start_at(&mut self, turn: TurnNumber) {
        self.next_turn = turn;
    }

    /// The turn that runs next.
    pub fn next_turn(&self) -> TurnNumber {
        self.next_turn
    }

    /// How many turns have arrived and not yet run.
    pub fn waiting(&self) -> u32 {
        self.received.len() as u32
    }

    /// Moves every whole record from the stream into the queue.
    pub fn receive(
        &mut self,
        now: Micros,
        stream: &mut Incoming,
        terms: Terms,
        has_referee: bool,
    ) -> Result<(), Breach> {
        stream.read(LONGEST_RECORD, |bytes| {
            let mut rest = *bytes;
            while let Some(record) = next_record::<Record<'_>>(&mut rest)?
                && (!has_referee || next_record::<RefusedCommands<'_>>(&mut rest)?.is_some())
            {
                if !record.has_only_seats_of(terms) {
                    return Err(Breach::Malformed);
                }
                if self.waiting() > RELEASE_WINDOW_TURNS || self.held_bytes > MAX_STATE_BYTES {
                    return Err(Breach::TooEarly);
                }
                let encoded = &bytes[..bytes.len() - rest.len()];
                self.held_bytes += encoded.len();
                self.received.push_back((now, encoded.into()));
                *bytes = rest;
            }
            Ok(())
        })
    }

    /// Forgets the turns that have not run.
    pub fn forget_waiting(&mut self) {
        self.held_bytes -= self.received.drain(..).map(|(_, record)| record.len()).sum::<usize>();
    }

    /// How many turns have fallen due.
    pub fn ticked(&self) -> TurnNumber {
        self.next_turn + self.due.len() as TurnNumber
    }

    /// Notes that one more turn has fallen due. It was to do so at `due`.
    pub fn tick(&mut self, due: Micros, now: Micros) {
        self.due.push_back(due);
        self.last_tick_at = now;
    }

    pub fn last_tick_at(&self) -> Micros {
        self.last_tick_at
    }

    /// Takes back the ticks of the turns that a pause has put off.
    pub fn cancel_ticks_after(&mut self, turn: TurnNumber) {
        self.due.truncate(turn.saturating_add(1).saturating_sub(self.next_turn) as usize);
    }

    /// When the turn that is `ahead` turns after the next one was due, if it has fallen due.
    pub fn due_at(&self, ahead: u32) -> Option<Micros> {
        self.due.get(ahead as usize).copied()
    }

    /// When the next turn could first have run, if it is due and has arrived.
    pub fn runnable_since(&self) -> Option<Micros> {
        Some(self.due_at(0)?.max(self.received.front()?.0))
    }

    /// Removes the next turn's record, with the time of its arrival. Give it back to [`advance`](Self::advance).
    pub fn take_record(&mut self) -> Option<(Micros, Box<[u8]>)> {
        self.received.pop_front()
    }

    /// Moves on from the next turn, and keeps its record until [`forget_before`](Self::forget_before) frees it.
    pub fn advance(&mut self, record: Box<[u8]>) {
        self.due.pop_front();
        self.unchecked.push_back(record);
        self.next_turn += 1;
    }

    pub fn forget_before(&mut self, turn: TurnNumber) {
        let surplus = self.unchecked.len().saturating_sub(self.next_turn.saturating_sub(turn) as usize);
        self.held_bytes -= self.unchecked.drain(..surplus).map(|record| record.len()).sum::<usize>();
    }

    /// The records of the turns that have run and are still kept, oldest first.
    pub fn unchecked(&self) -> impl Iterator<Item = (TurnNumber, &[u8])> {
        let oldest = self.next_turn - self.unchecked.len() as TurnNumber;
        (oldest..).zip(self.unchecked.iter().map(|record| &**record))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_turns(count: usize, arrived_at: Micros) -> TurnQueue {
        let received = vec![(arrived_at, Box::from([0, 0])); count].into();
        TurnQueue { received, held_bytes: 2 * count, ..TurnQueue::default() }
    }

    #[test]
    fn a_turn_can_run_once_it_is_both_due_and_received() {
        let mut queue = with_turns(1, 30);
        assert_eq!(queue.runnable_since(), None);
        queue.tick(10, 10);
        queue.tick(20, 20);
        assert_eq!((queue.runnable_since(), queue.ticked()), (Some(30), 2));
        queue.cancel_ticks_after(0);
        assert_eq!(queue.ticked(), 1);
    }

    #[test]
    fn records_are_kept_until_they_are_checked() {
        let mut queue = with_turns(3, 0);
        while let Some((_, record)) = queue.take_record() {
            queue.advance(record);
        }
        queue.forget_before(1);
        assert_eq!((Vec::from_iter(queue.unchecked().map(|(turn, _)| turn)), queue.held_bytes), (vec![1, 2], 4));
    }
}
