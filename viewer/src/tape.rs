//! A match as far as it is known. One thread feeds it, and every tab reads it.

use std::{
    collections::BTreeSet,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use phalanx_engine::{MatchSetup, SimulationError, TurnNumber, Workers, wire};
use phalanx_replays::{Metadata, PackedSnapshot, Snapshots};
use phalanx_rts::{Setup, UnitId};
use serde::Serialize;

use crate::{Simulation, Turn, chronicle::Chronicle};

const SNAPSHOT_INTERVAL: TurnNumber = 50;
/// At that interval, it holds 30 minutes of 10,000 units at 20 Hz.
const SNAPSHOT_BUDGET: usize = 320 << 20;
/// Days of sixteen players at 300 orders a minute.
const MAX_COMMAND_BYTES: usize = 1 << 30;

/// A match that can be watched. Clones share it.
#[derive(Clone)]
pub struct Tape(Arc<Shared>);

/// What the page says about a match.
#[derive(Clone, Default)]
pub struct Label {
    /// A file's name, for instance.
    pub title: String,
    /// The names of the map and the players.
    pub metadata: Metadata,
    /// How many turns there will be, if that is known.
    pub length: Option<TurnNumber>,
    /// Whether it is being played now.
    pub is_live: bool,
    /// Where players' states differed.
    pub desync: Option<Desync>,
}

/// What a bisection has found.
#[derive(Clone, Default, Serialize)]
pub struct Desync {
    /// The first differing turn.
    pub turn: TurnNumber,
    /// The units that are marked.
    pub units: BTreeSet<UnitId>,
    /// Differing values in words, each with its unit.
    pub fields: Vec<(String, Option<UnitId>)>,
    /// Anything else, in words.
    pub notes: Vec<String>,
}

/// Why a tape cannot grow.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TapeError {
    /// A snapshot failed.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    /// The limit is reached.
    #[error("the viewer holds at most {} GiB of commands", MAX_COMMAND_BYTES >> 30)]
    Full,
}

struct Shared {
    setup: MatchSetup<Setup>,
    label: Label,
    workers: Workers,
    reel: Mutex<Reel>,
    grown: Condvar,
}

/// Places on it are counted in turns played, so the state "of turn N" is at N + 1.
pub(crate) struct Reel {
    pub first: TurnNumber,
    pub available: TurnNumber,
    pub restarts: u32,
    /// The farthest place that a tab has asked for.
    wanted: TurnNumber,
    /// The commands and notices of each turn that has any, encoded.
    busy_turns: Vec<(TurnNumber, Arc<[u8]>)>,
    command_bytes: usize,
    snapshots: Snapshots<()>,
    pub chronicle: Chronicle,
    pub warnings: Vec<String>,
    pub wait: Option<String>,
    /// How the match ended, once the tape has stopped growing.
    pub result: Option<String>,
}

impl Reel {
    fn starting_at(simulation: &Simulation) -> Result<Self, SimulationError> {
        Ok(Self {
            first: simulation.next_turn(),
            available: simulation.next_turn(),
            restarts: 0,
            wanted: 0,
            busy_turns: Vec::new(),
            command_bytes: 0,
            snapshots: Snapshots::new(PackedSnapshot::of(simulation)?, (), SNAPSHOT_INTERVAL, SNAPSHOT_BUDGET),
            chronicle: Chronicle::new(simulation),
            warnings: Vec::new(),
            wait: None,
            result: None,
        })
    }

    pub fn turn(&self, number: TurnNumber) -> Option<Turn> {
        let busy = self.busy_turns.binary_search_by_key(&number, |(number, _)| *number);
        let turn = busy.map_or(Turn::empty(number), |index| decode(&self.busy_turns[index]));
        (self.first..self.available).contains(&number).then_some(turn)
    }

    /// Newest first. They are decoded as they are needed, and without the lock.
    pub fn busy_turns_before(&self, played: TurnNumber, most: usize) -> impl Iterator<Item = Turn> + use<> {
        let end = self.busy_turns.partition_point(|(number, _)| *number < played);
        Vec::from(&self.busy_turns[end.saturating_sub(most)..end]).into_iter().rev().map(|busy| decode(&busy))
    }

    pub fn snapshot_before(&self, played: TurnNumber) -> PackedSnapshot {
        self.snapshots.before(played).0.clone()
    }
}

fn decode((number, bytes): &(TurnNumber, Arc<[u8]>)) -> Turn {
    let mut turn = Turn::empty(*number);
    (turn.commands, turn.notices) = wire::decode(bytes).expect("this tape encoded it");
    turn
}

impl Tape {
    /// A tape that begins at this simulation's present, and the means to add to it.
    pub fn begin(
        setup: &MatchSetup<Setup>,
        simulation: &Simulation,
        label: Label,
        workers: &Workers,
    ) -> Result<(Self, Feed), SimulationError> {
        let (reel, grown) = (Mutex::new(Reel::starting_at(simulation)?), Condvar::new());
        let tape = Self(Arc::new(Shared { setup: setup.clone(), label, workers: workers.clone(), reel, grown }));
        Ok((tape.clone(), Feed(tape)))
    }

    /// What is wrong with the match's record, in words. The list only grows.
    pub fn warnings(&self) -> Vec<String> {
        self.reel().warnings.clone()
    }

    pub(crate) fn setup(&self) -> &MatchSetup<Setup> {
        &self.0.setup
    }

    pub(crate) fn label(&self) -> &Label {
        &self.0.label
    }

    pub(crate) fn workers(&self) -> &Workers {
        &self.0.workers
    }

    pub(crate) fn reel(&self) -> MutexGuard<'_, Reel> {
        self.0.reel.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The reel once it has reached `played` or its end, or else after `patience`.
    pub(crate) fn reel_at(&self, played: TurnNumber, patience: Duration) -> MutexGuard<'_, Reel> {
        let is_short = |reel: &mut Reel| reel.available < played && reel.result.is_none();
        let mut reel = self.reel();
        reel.wanted = reel.wanted.max(played);
        self.0.grown.wait_timeout_while(reel, patience, is_short).unwrap_or_else(PoisonError::into_inner).0
    }
}

/// Adds to a [`Tape`].
pub struct Feed(Tape);

impl Feed {
    /// Adds the turn that `simulation` has just run. If that is not the tape's next, it [restarts](Self::restart).
    pub fn add(&mut self, turn: &Turn, simulation: &Simulation) -> Result<(), TapeError> {
        let (played, is_busy) = (simulation.next_turn(), !turn.commands.is_empty() || !turn.notices.is_empty());
        let (available, wants_snapshot) = {
            let reel = self.0.reel();
            (reel.available, reel.snapshots.wants(played))
        };
        if (turn.number, played) != (available, available + 1) {
            return self.restart(simulation);
        }
        // Tabs need not wait for these.
        let snapshot = wants_snapshot.then(|| PackedSnapshot::of(simulation)).transpose()?;
        let encode = || postcard::to_allocvec(&(&turn.commands, &turn.notices)).expect("commands have an encoding");
        let busy = is_busy.then(|| (turn.number, Arc::<[u8]>::from(encode())));

        let mut reel = self.0.reel();
        reel.command_bytes += busy.as_ref().map_or(0, |busy| size_of_val(busy) + busy.1.len());
        if reel.command_bytes > MAX_COMMAND_BYTES {
            return Err(TapeError::Full);
        }
        reel.busy_turns.extend(busy);
        snapshot.into_iter().for_each(|snapshot| reel.snapshots.add(snapshot, ()));
        reel.chronicle.add(turn, simulation);
        reel.available = played;
        self.0.0.grown.notify_all();
        Ok(())
    }

    /// Forgets the match so far, and goes on from this state.
    pub fn restart(&mut self, simulation: &Simulation) -> Result<(), TapeError> {
        let (fresh, mut reel) = (Reel::starting_at(simulation)?, self.0.reel());
        *reel = Reel { restarts: reel.restarts + 1, warnings: std::mem::take(&mut reel.warnings), ..fresh };
        Ok(())
    }

    /// The page shows it above the map.
    pub fn warn(&mut self, warning: String) {
        self.0.reel().warnings.push(warning);
    }

    /// Why a live match stands still, if it does.
    pub fn set_wait(&mut self, wait: Option<String>) {
        self.0.reel().wait = wait;
    }

    /// Ends the tape with the match's result, in words.
    pub fn finish(self, result: String) {
        self.0.reel().result = Some(result);
    }

    pub(crate) fn is_ahead_of_tabs(&self) -> bool {
        let reel = self.0.reel();
        reel.available > reel.wanted
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        Arc::strong_count(&self.0.0) == 1
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.0.reel().result.get_or_insert_with(|| "the viewer has stopped following the match".into());
        self.0.0.grown.notify_all();
    }
}
