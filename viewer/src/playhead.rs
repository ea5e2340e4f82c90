//! One tab's own simulation, which seeks to any turn of a [`MatchIndex`].

use std::{any::Any, collections::VecDeque, time::Duration};

use phalanx_engine::{SimulationError, TurnNumber};
use phalanx_replays::{CompressedSnapshot, Seekable, seek};

use crate::{draw_list::Animator, effects::longest_lifetime, index::MatchIndex, types::Simulation};

/// How long a request waits for the index to reach its turn.
const INDEX_WAIT: Duration = Duration::from_millis(200);
/// How long a request simulates before it shows the turn that it has reached.
const SIMULATION_TIME_LIMIT: Duration = Duration::from_millis(700);
/// Checkpoints are uncompressed copies of recent states, which make a step back cheap.
const MAX_CHECKPOINTS: usize = 12;
/// The most units in all checkpoints together, so a large match has fewer of them.
const CHECKPOINT_UNITS: usize = 1_000_000;

/// The turn that one tab shows.
pub struct Playhead {
    pub index: MatchIndex,
    pub simulation: Box<Simulation>,
    pub animator: Animator,
    /// Recent states, each with the turn that runs next in it. The last to be saved comes first.
    checkpoints: VecDeque<(TurnNumber, Box<dyn Any + Send>)>,
    /// The index's count of restarts at the last seek. When it changes, the state and the checkpoints are out of date.
    restarts: u32,
    clock: fn() -> Duration,
}

impl Playhead {
    pub fn new(index: MatchIndex, clock: fn() -> Duration) -> Result<Self, SimulationError> {
        let simulation = index.start()?;
        Ok(Self { index, simulation, animator: Animator::default(), checkpoints: VecDeque::new(), restarts: 0, clock })
    }

    /// Seeks to where `wanted` turns have been played, or as near as the index and the time limit allow. Units are
    /// shown moving from where they were at `from`. Returns false if asking again would get nearer.
    pub fn seek_to(&mut self, from: TurnNumber, wanted: TurnNumber) -> Result<bool, SimulationError> {
        let (rate, here) = (self.simulation.terms().rate, self.simulation.next_turn());
        // A request for a turn far in a live match's future gets the newest turn at once.
        let is_live = self.index.info().is_live;
        let is_far = is_live && wanted > self.index.lock().available + rate.per_second();
        let data = self.index.lock_when_available(wanted, if is_far { Duration::ZERO } else { INDEX_WAIT });
        let (first, to) = (data.first, wanted.clamp(data.first, data.available));
        let is_final = to >= wanted || is_live || data.result.is_some();
        let from = from.min(to.saturating_sub(1)).max(first);
        let effects_from = to.saturating_sub(longest_lifetime(rate)).max(first);
        let snapshot = data.snapshot_before(from.min(effects_from));
        let is_stale = std::mem::replace(&mut self.restarts, data.restarts) != data.restarts;
        drop(data);
        if is_stale {
            self.checkpoints.clear();
        } else if here == to {
            return Ok(is_final);
        }
        let deadline = (self.clock)() + SIMULATION_TIME_LIMIT;
        seek(&mut FrameSeek { playhead: self, snapshot, motion_from: from, effects_from, is_stale, deadline }, to)?;
        Ok(is_final && self.simulation.next_turn() == to)
    }

    fn save_checkpoint(&mut self) {
        let (played, world) = (self.simulation.next_turn(), self.simulation.state());
        // A state keeps the slots of dead units, so its size does not fall below that at the start.
        let at_start: u32 = self.index.setup().game.armies.iter().map(|army| army.count).sum();
        let room = (CHECKPOINT_UNITS / world.units_alive().max(at_start) as usize).min(MAX_CHECKPOINTS);
        if room > 0 && self.checkpoints.iter().all(|(at, _)| *at != played) {
            self.checkpoints.truncate(room - 1);
            self.checkpoints.push_front((played, self.simulation.checkpoint()));
        }
    }
}

/// One seek of a playhead. It simulates the last few turns even if a later state is saved, because a frame shows their
/// motion and effects.
struct FrameSeek<'a> {
    playhead: &'a mut Playhead,
    /// The index's last snapshot that is no later than `motion_from` and `effects_from`.
    snapshot: CompressedSnapshot,
    /// Units are shown moving from where they were before this turn.
    motion_from: TurnNumber,
    /// The first turn whose effects are still visible at the target.
    effects_from: TurnNumber,
    /// Whether the index has restarted since the playhead's state was computed.
    is_stale: bool,
    deadline: Duration,
}

enum RestorePoint {
    Snapshot,
    /// An index into the playhead's checkpoints.
    Checkpoint(usize),
}

impl Seekable for FrameSeek<'_> {
    type RestorePoint = RestorePoint;
    type Error = SimulationError;

    fn next_turn(&self) -> TurnNumber {
        self.playhead.simulation.next_turn()
    }

    fn restore_point(&self, _target: TurnNumber) -> (TurnNumber, RestorePoint) {
        let useful = self.snapshot.next_turn()..=self.motion_from.min(self.effects_from);
        let turns = self.playhead.checkpoints.iter().map(|(turn, _)| *turn).zip(0..);
        match turns.filter(|(turn, _)| useful.contains(turn)).max() {
            Some((turn, checkpoint)) => (turn, RestorePoint::Checkpoint(checkpoint)),
            None => (self.snapshot.next_turn(), RestorePoint::Snapshot),
        }
    }

    fn can_continue(&self) -> bool {
        !self.is_stale && self.next_turn() <= self.motion_from
    }

    fn restore(&mut self, point: RestorePoint) -> Result<(), SimulationError> {
        let Playhead { simulation, checkpoints, animator, .. } = &mut *self.playhead;
        match point {
            RestorePoint::Snapshot => simulation.restore(&self.snapshot.decompress())?,
            RestorePoint::Checkpoint(checkpoint) => {
                let (turn, world) = &checkpoints[checkpoint];
                simulation.rewind(&**world, *turn)?;
            }
        }
        animator.reset();
        // Restoring does not count against the time limit.
        self.deadline = (self.playhead.clock)() + SIMULATION_TIME_LIMIT;
        Ok(())
    }

    fn advance(&mut self) -> Result<bool, SimulationError> {
        let playhead = &mut *self.playhead;
        let played = playhead.simulation.next_turn();
        let Some(input) = playhead.index.lock().input(played) else { return Ok(false) };
        if played == self.motion_from {
            playhead.animator.save_positions(&*playhead.simulation);
        }
        let turn = playhead.simulation.step_encoded(input.as_deref())?;
        if played >= self.effects_from {
            playhead.animator.follow(&turn, &*playhead.simulation);
        }
        if (played + 1).is_multiple_of(playhead.simulation.terms().rate.per_second() / 4) {
            playhead.save_checkpoint();
        }
        if played < self.effects_from && (playhead.clock)() > self.deadline {
            playhead.animator.reset();
            return Ok(false);
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{MatchSetup, Workers};
    use phalanx_rts::{Map, Rules, Setup, World};

    use super::*;
    use crate::match_info::MatchInfo;

    #[test]
    fn seeks_in_both_directions_reach_the_recorded_states_and_follow_a_restart() {
        let battle = Setup::battle(Map::open(99, 99).unwrap(), Rules::built_in(), 2, 4).unwrap();
        let (setup, workers) = (MatchSetup::new::<World>(2, battle), Workers::single());
        let mut simulation = phalanx_engine::Simulation::<World>::start(&setup, &workers).unwrap();
        let (index, mut writer) = MatchIndex::begin(&setup, &simulation, MatchInfo::default(), &workers).unwrap();
        let mut hashes = vec![simulation.hash()];
        for turn in (0..130).map(phalanx_engine::Turn::empty) {
            hashes.push(simulation.step(&turn).unwrap());
            writer.add(&turn, &simulation).unwrap();
        }

        let mut playhead = Playhead::new(index, Duration::default).unwrap();
        for played in [1, 2, 125, 124, 123, 50, 49, 130, 0, 77, 78] {
            assert!(playhead.seek_to(played, played).unwrap());
            assert_eq!(playhead.simulation.hash(), hashes[played as usize], "{played}");
            // Units move over one turn, wherever the seek started.
            assert_eq!(playhead.animator.draw_list(&*playhead.simulation, None).span, played.min(1), "{played}");
        }

        simulation.inject_fault("units.x[0]").unwrap();
        writer.restart(&simulation).unwrap();
        assert!(playhead.seek_to(3, 3).unwrap());
        assert_eq!(playhead.simulation.hash(), simulation.hash());
    }
}
