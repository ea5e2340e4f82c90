//! Taking a snapshot in mid-match: after diverging from a referee, or to skip turns after falling behind.

use std::collections::VecDeque;

use phalanx_engine::{Game, Turn, TurnNumber, state::StateHash};

use super::{Client, Task};
use crate::{
    Breach, Late,
    protocol::{Record, Report, Request, encode},
    time::{Micros, SECOND, span_of},
};

/// A predicting client that has more than this to catch up asks for a snapshot.
const FAR_BEHIND: Micros = 2 * SECOND;
const BETWEEN_REQUESTS: Micros = 5 * SECOND;

/// The turns around the snapshot of a [`Task::Heal`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Healed<C> {
    /// For the replay: the turns before the snapshot that were run wrongly or not at all, with their true hashes.
    pub missed: Vec<(Turn<C>, StateHash)>,
    /// The turns after it that had already run. Run them again, and report their hashes.
    pub to_rerun: Vec<Turn<C>>,
}

struct Cure {
    /// The true hashes of the turns from this one up to the snapshot.
    first: TurnNumber,
    hashes: Vec<StateHash>,
    has_diverged: bool,
    /// Until the game is given it.
    snapshot: Option<Vec<u8>>,
}

impl Cure {
    fn next_turn(&self) -> TurnNumber {
        self.first + self.hashes.len() as TurnNumber
    }
}

#[derive(Default)]
pub(super) struct Healing {
    cure: Option<Cure>,
    /// The records of the last turns that ran. Under a referee they stay until it has found their hashes true.
    unchecked: VecDeque<Box<[u8]>>,
    may_ask_at: Micros,
}

impl<G: Game> Client<G> {
    pub(super) fn ask_if_behind(&mut self, now: Micros) {
        let is_overdue = self.due.get(self.predicted_turns() as usize).is_some_and(|due| now - due > FAR_BEHIND);
        let is_behind = is_overdue && span_of(self.released.len() as TurnNumber, self.rate()) > FAR_BEHIND;
        if is_behind && self.late() == Late::Defer && self.window() > 0 && now >= self.healing.may_ask_at {
            self.healing.may_ask_at = now + BETWEEN_REQUESTS;
            self.requests.push_back(encode(&Request::CatchUp));
        }
    }

    pub(super) fn keep_unchecked(&mut self, record: Box<[u8]>) {
        self.healing.unchecked.push_back(record);
    }

    pub(super) fn forget_checked(&mut self) {
        let kept = if self.has_referee() { self.next_turn.saturating_sub(self.agreed_turns()) } else { 0 };
        let surplus = self.healing.unchecked.len().saturating_sub(kept as usize);
        self.held_bytes -= self.healing.unchecked.drain(..surplus).map(|record| record.len()).sum::<usize>();
    }

    /// `bytes` are missing if they did not decompress, which is the fault of the player who supplied them.
    pub(super) fn take_cure(
        &mut self,
        first: TurnNumber,
        has_diverged: bool,
        bytes: Option<Vec<u8>>,
    ) -> Result<(), Breach> {
        let Some(bytes) = bytes else {
            self.channel.notes_out.write(&Report::Healed(false));
            return Ok(());
        };
        let (hashes, snapshot) = postcard::take_from_bytes::<Vec<StateHash>>(&bytes).map_err(|_| Breach::Malformed)?;
        let fits = !hashes.is_empty() && hashes.len() <= self.turn_limit().saturating_sub(first) as usize;
        if !fits || first > self.next_turn || self.healing.cure.is_some() || self.late() == Late::Wait {
            return Err(Breach::Malformed);
        }
        self.healing.cure = Some(Cure { first, hashes, has_diverged, snapshot: Some(snapshot.into()) });
        Ok(())
    }

    /// It waits until every turn before the snapshot has come.
    pub(super) fn poll_cure(&mut self) -> Option<Task<G>> {
        let cure = self.healing.cure.as_mut().filter(|cure| cure.snapshot.is_some())?;
        let (next_turn, hash) = (cure.next_turn(), *cure.hashes.last()?);
        if !cure.has_diverged && next_turn <= self.next_turn {
            self.healed(false);
            return None;
        }
        let snapshot = cure.snapshot.take_if(|_| next_turn <= self.next_turn + self.released.len() as TurnNumber)?;
        Some(Task::Heal { snapshot, next_turn, hash, diverged_at: cure.has_diverged.then_some(cure.first) })
    }

    /// Answers [`Task::Heal`], before any further turn is run. If the snapshot was false, nothing changes.
    pub fn healed(&mut self, is_true: bool) -> Healed<G::Command> {
        let mut healed = Healed { missed: Vec::new(), to_rerun: Vec::new() };
        let Some(cure) = self.healing.cure.take() else { return healed };
        self.channel.notes_out.write(&Report::Healed(is_true));
        if !is_true {
            return healed;
        }
        self.forget_checked();
        self.tally.turns_skipped += cure.next_turn().saturating_sub(self.shown());
        while self.next_turn < cure.next_turn() && self.take_turn().is_some() {}
        (self.reported, self.is_finished) = (cure.next_turn(), false);
        self.reports.clear();
        let oldest = self.next_turn - self.healing.unchecked.len() as TurnNumber;
        for (number, bytes) in (oldest..).zip(&self.healing.unchecked).filter(|(number, _)| *number >= cure.first) {
            let turn = postcard::from_bytes::<Record<'_>>(bytes).unwrap_or_default().into_turn(number);
            match cure.hashes.get((number - cure.first) as usize) {
                Some(hash) => healed.missed.push((turn, *hash)),
                None => healed.to_rerun.push(turn),
            }
        }
        healed
    }
}
