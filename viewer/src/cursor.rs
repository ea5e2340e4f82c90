//! One tab's simulation, which goes to any place on a tape.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use phalanx_engine::{SimulationError, TurnNumber, rts::World};

use crate::{Simulation, Tape, scene::Stage};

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
}

impl Cursor {
    pub fn new(tape: Tape) -> Result<Self, SimulationError> {
        let simulation = Simulation::start(tape.setup(), tape.workers())?;
        Ok(Self { tape, simulation, stage: Stage::default(), checkpoints: VecDeque::new() })
    }

    /// Goes to where `to` turns have been played, or as near as the tape and the time allow. Units are shown moving from
    /// where they were at `from`.
    pub fn go(&mut self, from: TurnNumber, to: TurnNumber) -> Result<(), SimulationError> {
        let (rate, here) = (self.simulation.terms().rate.per_second(), self.simulation.next_turn());
        let reel = self.tape.reel_at(to, PATIENCE);
        let (first, to) = (reel.first, to.clamp(reel.first, reel.available));
        let from = from.min(to.saturating_sub(1)).max(first);
        // What happened in the last second still shows.
        let lingering = to.saturating_sub(rate).max(first);
        let snapshot = reel.snapshot_before(from.min(lingering));
        drop(reel);
        if here == to {
            return Ok(());
        }

        let useful = snapshot.next_turn()..=from.min(lingering);
        let checkpoint = self.checkpoints.iter().filter(|(at, _)| useful.contains(at)).max_by_key(|(at, _)| *at);
        let start = checkpoint.map_or(snapshot.next_turn(), |(at, _)| *at);
        if !(start..=from).contains(&here) {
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
            if (played + 1).is_multiple_of(rate / 2) {
                self.keep_checkpoint();
            }
            if played < lingering && Instant::now() > deadline {
                self.stage.cut();
                break;
            }
        }
        Ok(())
    }

    fn keep_checkpoint(&mut self) {
        let (played, world) = (self.simulation.next_turn(), self.simulation.state());
        let room = (CHECKPOINT_UNITS / world.units_alive().max(1) as usize).min(MAX_CHECKPOINTS);
        if room > 0 && self.checkpoints.iter().all(|(at, _)| *at != played) {
            self.checkpoints.truncate(room - 1);
            self.checkpoints.push_front((played, world.clone()));
        }
    }
}
