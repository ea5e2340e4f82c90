//! What a client does with snapshots: it joins from one, shares one with a joiner, or resynchronises from one after
//! it has diverged from the referee or fallen far behind.

use phalanx_engine::{Game, TurnNumber};

use super::{Client, Healed, Task};
use crate::{
    Breach, Late,
    protocol::{Record, Report, Request},
    time::{Micros, SECOND, span_of},
};

/// A predicting client that has more than this to catch up asks for a snapshot.
const FAR_BEHIND: Micros = 2 * SECOND;

impl<G: Game> Client<G> {
    /// Answers [`Task::Restore`]. After a false snapshot the relay asks another player, or else sends every turn
    /// from the start, so the simulation must then be as it was loaded.
    pub fn restored(&mut self, is_true: bool) {
        if let Some(next_turn) = self.downloads.finish_restoring() {
            self.requests.push(&Request::Restored(is_true));
            if is_true {
                self.join_at(next_turn);
                self.progress.start();
            }
        }
    }

    /// Makes `turn` the first that this client runs.
    pub(super) fn join_at(&mut self, turn: TurnNumber) {
        self.downloads.expect_history_before(turn);
        self.turns.start_at(turn);
        self.reports.start_at(turn);
        self.archive.iter_mut().for_each(|archive| archive.start_at(turn));
        self.prediction.join(self.terms().map_or(0, |terms| terms.players), turn == 0);
    }

    /// Answers [`Task::ShareSnapshot`] with the state after the last turn from [`poll_turn`](Self::poll_turn).
    pub fn share_snapshot(&mut self, bytes: Vec<u8>) {
        self.requests.start_upload(bytes, self.turns.next_turn());
    }

    /// Asks the relay for a snapshot if running the turns that have piled up would take too long.
    pub(super) fn ask_if_behind(&mut self, now: Micros) {
        let is_overdue = self.turns.due_at(self.predicted_turns()).is_some_and(|due| now - due > FAR_BEHIND);
        let is_behind = is_overdue && span_of(self.turns.waiting(), self.lobby.rate()) > FAR_BEHIND;
        if is_behind && self.lobby.late() == Late::Defer && self.window() > 0 {
            self.requests.ask_to_catch_up(now);
        }
    }

    /// Takes a resync that has arrived whole. `bytes` is `None` if it did not decompress, which is the fault of the
    /// player who supplied the snapshot and not of the relay.
    pub(super) fn receive_resync(
        &mut self,
        first: TurnNumber,
        has_diverged: bool,
        bytes: Option<Vec<u8>>,
    ) -> Result<(), Breach> {
        let Some(bytes) = bytes else {
            self.channel.reports_out.write(&Report::Healed(false));
            return Ok(());
        };
        if first > self.turns.next_turn() || self.lobby.late() == Late::Wait {
            return Err(Breach::Malformed);
        }
        self.downloads.begin_resync(first, has_diverged, &bytes, self.lobby.turn_limit())
    }

    /// The task for a pending resync, once every turn before its snapshot has arrived.
    pub(super) fn poll_resync(&mut self) -> Option<Task<G>> {
        let next_turn = self.turns.next_turn();
        if self.downloads.is_resync_needless(next_turn) {
            self.healed(false);
            return None;
        }
        self.downloads.take_heal_task(next_turn + self.turns.waiting())
    }

    /// Answers [`Task::Heal`], before any further turn is run. If the snapshot was false, nothing changes.
    pub fn healed(&mut self, is_true: bool) -> Healed<G::Command> {
        let mut healed = Healed { missed: Vec::new(), to_rerun: Vec::new() };
        let Some(resync) = self.downloads.finish_resync() else { return healed };
        self.channel.reports_out.write(&Report::Healed(is_true));
        if !is_true {
            return healed;
        }
        self.forget_checked();
        self.counters.count_skipped(resync.next_turn().saturating_sub(self.shown()));
        while self.turns.next_turn() < resync.next_turn() && self.take_turn().is_some() {}
        self.reports.restart_at(resync.next_turn());
        for (number, bytes) in self.turns.unchecked().filter(|(number, _)| *number >= resync.first_turn()) {
            let turn = postcard::from_bytes::<Record<'_>>(bytes).unwrap_or_default().into_turn(number);
            match resync.hash(number) {
                Some(hash) => {
                    self.archive.iter_mut().for_each(|archive| archive.set_hash(number, hash));
                    healed.missed.push((turn, hash));
                }
                None => healed.to_rerun.push(turn),
            }
        }
        healed
    }
}
