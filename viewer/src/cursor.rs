//! One tab's simulation, which goes to any place on a tape.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use phalanx_engine::{SimulationError, TurnNumber};
use phalanx_rts::World;

use crate::{Simulation, Tape, effects::longest_life, scene::Stage};

/// How long a request waits for the tape to grow, and how long it simulates. Then it shows how far it has come.
const PATIENCE: Duration = Duration::from_millis(200);
const WORK_TIME: Duration = Duration::from_millis(700);
/// Plain copies of recent states make a step back cheap. There are fewer of a match with many units.
const MAX_CHECKPOINTS: usize = 12;
const CHECKPOINT_UNITS: usize = 1_000_000;

pub struct Cursor {
    pub tape: Tape,
    pub simulation: Simulation,
    pub stage: Stage,
    checkpoints: VecDeque<(TurnNumber, World)>,
    restarts: u32,
}

impl Cursor {
    pub fn new(tape: Tape) -> Result<Self, SimulationError> {
        let simulation = Simulation::start(tape.setup(), tape.workers())?;
        Ok(Self { tape, simulation, stage: Stage::default(), checkpoints: VecDeque::new(), restarts: 0 })
    }

    /// Goes to where `wanted` turns have been played, or as near as the tape and the time allow. Units are shown moving from
    /// where they were at `from`. Returns false if asking again would get nearer.
    pub fn go(&mut self, from: TurnNumber, wanted: TurnNumber) -> Result<bool, SimulationError> {
        let (rate, here) = (self.simulation.terms().rate, self.simulation.next_turn());
        // Far in a live match's future means its present.
        let is_live = self.tape.label().is_live;
        let is_far = is_live && wanted > self.tape.reel().available + rate.per_second();
        let reel = self.tape.reel_at(wanted, if is_far { Duration::ZERO } else { PATIENCE });
        let (first, to) = (reel.first, wanted.clamp(reel.first, reel.available));
        let is_final = to >= wanted || is_live || reel.result.is_some();
        let from = from.min(to.saturating_sub(1)).max(first);
        let lingering = to.saturating_sub(longest_life(rate)).max(first);
        let snapshot = reel.snapshot_before(from.min(lingering));
        let is_stale = std::mem::replace(&mut self.restarts, reel.restarts) != reel.restarts;
        drop(reel);
        if is_stale {
            self.checkpoints.clear();
        } else if here == to {
            return Ok(is_final);
        }

        let useful = snapshot.next_turn()..=from.min(lingering);
        let checkpoint = self.checkpoints.iter().filter(|(at, _)| useful.contains(at)).max_by_key(|(at, _)| *at);
        let start = checkpoint.map_or(snapshot.next_turn(), |(at, _)| *at);
        if is_stale || !(start..=from).contains(&here) {
            match checkpoint {
                Some((at, world)) => self.simulation.rewind(world.clone(), *at)?,
                None => self.simulation.restore(&snapshot.unpack())?,
            }
            self.stage.cut();
        }

        let deadline = Instant::now() + WORK_TIME;
        while self.simulation.next_turn() < to {
            let played = self.simulation.next_turn();
            let Some(turn) = self.tape.reel().turn(played) else { break };
            if played == from {
                self.stage.note_positions(&self.simulation);
            }
            self.simulation.step(&turn)?;
            if played >= lingering {
                self.stage.follow(&turn, &self.simulation);
            }
            if (played + 1).is_multiple_of(rate.per_second() / 4) {
                self.keep_checkpoint();
            }
            if played < lingering && Instant::now() > deadline {
                self.stage.cut();
                break;
            }
        }
        Ok(is_final && self.simulation.next_turn() == to)
    }

    fn keep_checkpoint(&mut self) {
        let (played, world) = (self.simulation.next_turn(), self.simulation.state());
        // A state keeps the slots of the dead.
        let at_start: u32 = self.tape.setup().game.armies.iter().map(|army| army.count).sum();
        let room = (CHECKPOINT_UNITS / world.units_alive().max(at_start) as usize).min(MAX_CHECKPOINTS);
        if room > 0 && self.checkpoints.iter().all(|(at, _)| *at != played) {
            self.checkpoints.truncate(room - 1);
            self.checkpoints.push_front((played, world.clone()));
        }
    }
}
