//! Which bytes of the turn stream go into a datagram.
//!
//! A small backlog is repeated whole until it is acknowledged. Doing that with a large one would choke a narrow link,
//! whose longer queue would then make the backlog larger still. So there each byte goes out a few times, and after that
//! only if a receipt shows that it was lost.

use std::{collections::VecDeque, ops::Range};

use super::meter::Receipt;

const SMALL_BACKLOG: u64 = 128;
/// Short enough that several fill a datagram, whatever else is in it.
const LONGEST_RUN: u64 = 240;
/// A datagram counts as lost once this many later ones have been sent and the last of them has arrived.
const OVERTAKEN_BY: u64 = 3;

/// Bytes that were first sent together.
struct Run {
    end: u64,
    sends_left: u8,
    last_datagram: u64,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Unknown,
    Lost,
    Delivered,
}

#[derive(Default)]
pub(super) struct Repeats {
    runs: VecDeque<Run>,
}

/// What the next datagram can carry.
pub(super) struct Opening {
    pub datagram: u64,
    /// The first of a send carries repeats. The others carry only what is new or lost.
    pub is_first: bool,
    pub room: u64,
    pub sends: u8,
}

impl Repeats {
    pub fn acknowledge(&mut self, offset: u64) {
        while self.runs.pop_front_if(|run| run.end <= offset).is_some() {}
    }

    pub fn learn(&mut self, receipt: Receipt) {
        for (index, run) in self.runs.iter_mut().enumerate().filter(|(_, run)| run.fate == Fate::Unknown) {
            // Had the oldest arrived, it would be acknowledged.
            if index > 0 && receipt.has(run.last_datagram) {
                (run.fate, run.sends_left) = (Fate::Delivered, 0);
            } else if run.last_datagram + OVERTAKEN_BY <= receipt.newest {
                (run.fate, run.sends_left) = (Fate::Lost, run.sends_left.max(2));
            }
        }
    }

    pub fn has_losses(&self) -> bool {
        self.runs.iter().any(|run| run.fate == Fate::Lost)
    }

    /// Picks from `sendable`, which begins at the first unacknowledged byte.
    pub fn choose(&mut self, sendable: Range<u64>, opening: Opening) -> Range<u64> {
        let is_small = sendable.end - sendable.start <= SMALL_BACKLOG;
        let is_wanted = |run: &Run| run.fate == Fate::Lost || opening.is_first && (is_small || run.sends_left > 0);
        let first = self.runs.iter().position(is_wanted).unwrap_or(self.runs.len());
        let start = first.checked_sub(1).map_or(sendable.start, |before| self.runs[before].end);
        let (limit, mut end) = (sendable.end.min(start + opening.room), start);
        for run in self.runs.range_mut(first..) {
            if run.end > limit {
                return start..end;
            }
            (run.sends_left, run.last_datagram, end) = (run.sends_left.saturating_sub(1), opening.datagram, run.end);
            run.fate = if run.fate == Fate::Lost { Fate::Unknown } else { run.fate };
        }
        while end < limit {
            end = limit.min(end + LONGEST_RUN);
            let sends_left = opening.sends - 1;
            self.runs.push_back(Run { end, sends_left, last_datagram: opening.datagram, fate: Fate::Unknown });
        }
        start..end
    }
}
