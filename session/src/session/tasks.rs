//! What a session does at the relay's request: loading, snapshots and healing.

use phalanx_engine::{Game, Notice, PlayerId, Simulation, SimulationError, TurnNumber, state::StateHash};
use phalanx_net::Task;
use phalanx_replays::DesyncReport;

use super::Session;
use crate::Line;

pub(crate) const MAX_UNREAD_DIVERGENCES: usize = 4;

/// The evidence of a desync that a referee has healed. Unless either side had run out of memory for recent states, both
/// reports have the state after the first differing turn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Divergence {
    /// The first differing turn.
    pub turn: TurnNumber,
    /// This peer's side.
    pub own: DesyncReport,
    /// The referee's side, made from its snapshot.
    pub referee: DesyncReport,
}

/// Fails if a player who rejoined now could not use a snapshot of this simulation.
pub(super) fn check_read_back<G: Game>(simulation: &Simulation<G>) -> Result<(), SimulationError> {
    if simulation.is_damaged() { Ok(()) } else { simulation.read_back().map(drop) }
}

impl<G: Game, L: Line<G>> Session<G, L> {
    /// The client is locked for no longer than this takes.
    pub(super) fn next_task(&mut self) -> Option<Task<G>> {
        self.line.client().poll_task()
    }

    pub(super) fn do_task(&mut self, task: Task<G>) -> Result<(), SimulationError> {
        if matches!(task, Task::Backfill(_) | Task::GiveUpBackfill | Task::Heal { .. }) {
            self.begin_recording();
        }
        match (task, &mut self.loaded) {
            (Task::Load { setup, snapshot }, _) => {
                self.loaded = None;
                let mut simulation = Simulation::start(&setup, &self.workers)?;
                if let Some(snapshot) = snapshot {
                    simulation.restore(&snapshot)?;
                }
                self.recording.join_at(simulation.next_turn());
                self.loaded = Some((setup, simulation));
                self.line.client().loaded();
            }
            (Task::Restore { snapshot, next_turn, hash }, Some((_, simulation))) => {
                let restored = simulation.restore_checked(&snapshot, next_turn, hash);
                let is_true = self.accepts(restored);
                if is_true {
                    self.recording.join_at(next_turn)
                }
                self.line.client().restored(is_true);
            }
            (Task::Heal { snapshot, next_turn, hash, diverged_at }, _) => {
                self.heal(&snapshot, next_turn, hash, diverged_at)?
            }
            (Task::ShareSnapshot, Some((_, simulation))) => {
                check_read_back(simulation)?;
                let snapshot = simulation.snapshot()?;
                self.line.client().share_snapshot(snapshot);
            }
            (Task::Backfill(turns), _) => {
                let notices = turns.iter().flat_map(|(turn, _)| &turn.notices);
                for (player, notice) in notices.filter(|(_, it)| matches!(it, Notice::Dropped | Notice::Returned)) {
                    self.absent_at_join.retain(|absent| absent != player);
                    self.absent_at_join.extend((*notice == Notice::Dropped).then_some(*player));
                }
                self.recording.backfill(turns)
            }
            (Task::GiveUpBackfill, _) => self.recording.give_up_backfill(),
            // No correct relay asks for anything else before the setup is loaded.
            _ => {}
        }
        Ok(())
    }

    /// A false snapshot may be another player's doing, so it must not end this one's match. The relay finds another way.
    fn accepts(&mut self, restored: Result<(), SimulationError>) -> bool {
        let Err(error) = restored else { return true };
        tracing::warn!(%error, "snapshot refused");
        self.snapshot_error = Some(error);
        false
    }

    /// The players who were out of the match at the turn where this session joined it by a snapshot. That is known once the relay
    /// has sent the earlier turns, a moment after the join.
    pub fn absent_at_join(&self) -> &[PlayerId] {
        &self.absent_at_join
    }

    /// Why the last snapshot that this session was sent could not be used, if that has not been read yet. The relay then asks
    /// another player for one, or sends every turn from the start.
    pub fn poll_snapshot_error(&mut self) -> Option<SimulationError> {
        self.snapshot_error.take()
    }

    fn heal(
        &mut self,
        snapshot: &[u8],
        next_turn: TurnNumber,
        hash: StateHash,
        diverged_at: Option<TurnNumber>,
    ) -> Result<(), SimulationError> {
        // Both sides must be of one turn, which is a later one if either no longer holds the first.
        let has_reached = self.simulation().is_some_and(|simulation| simulation.next_turn() >= next_turn);
        let own = diverged_at.map(|turn| self.report_on(turn, if has_reached { next_turn - 1 } else { turn }));
        let mut own = own.transpose()?.flatten();
        let Some((_, simulation)) = &mut self.loaded else { return Ok(()) };
        let first_new = simulation.next_turn();
        self.forecast.get_or_insert_default().discard(simulation);
        let restored = simulation.restore_checked(snapshot, next_turn, hash);
        let is_true = self.accepts(restored);
        let healed = self.line.client().healed(is_true);
        if is_true {
            let turns = healed.missed.iter().map(|(turn, _)| turn).chain(&healed.to_rerun);
            self.new_turns.extend(turns.filter(|turn| turn.number >= first_new).cloned());
            self.recent_states.go_on_from(next_turn);
            self.recording.amend(healed.missed);
            self.pair_when_reached(&mut own, "the referee")?;
        }
        for turn in healed.to_rerun {
            if let Some((_, simulation)) = &mut self.loaded {
                simulation.step(&turn)?;
            }
            self.report(turn)?;
            self.pair_when_reached(&mut own, "the referee's snapshot, run on by the player")?;
        }
        self.predict()
    }

    fn pair_when_reached(&mut self, own: &mut Option<DesyncReport>, source: &str) -> Result<(), SimulationError> {
        let Some(simulation) = self.simulation() else { return Ok(()) };
        let Some(own) = own.take_if(|own| own.state_turn < simulation.next_turn()) else { return Ok(()) };
        let mut referee =
            DesyncReport::new(simulation, (simulation.next_turn() - 1, simulation.state()), source, &self.workers)?;
        // The referee's machine is not known here.
        (referee.platform, referee.threads, referee.has_vectors) = Default::default();
        (referee.desync_turn, referee.commands) = (own.desync_turn, own.commands.clone());
        self.divergences.truncate(MAX_UNREAD_DIVERGENCES - 1);
        self.divergences.push_front(Divergence { turn: own.desync_turn.unwrap_or(own.state_turn), own, referee });
        Ok(())
    }

    /// The oldest evidence of a healed desync that has not been read. That of the newest four is kept.
    pub fn poll_divergence(&mut self) -> Option<Divergence> {
        self.divergences.pop_back()
    }
}
