//! The commands, snapshots and statistics of a match, as far as it is known. One thread writes them, and every tab
//! reads them.

use std::{
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use phalanx_engine::{MatchSetup, PlayerId, SimulationError, TurnNumber, Workers};
use phalanx_replays::{CompressedSnapshot, Conclusion, SnapshotIndex};
use phalanx_rts::{RtsGame, Setup};

use crate::{
    absences::Absences,
    build_order::BuildOrders,
    describe,
    match_info::MatchInfo,
    statistics::Statistics,
    types::{Simulation, Turn, decode_input, encode_input, shown_turn},
};

const SNAPSHOT_INTERVAL: TurnNumber = 50;
/// At that interval, this budget holds 30 minutes of 10,000 units at 20 Hz.
const SNAPSHOT_BUDGET: usize = 320 << 20;
/// This is enough for days of sixteen players who each give 300 orders a minute.
const MAX_COMMAND_BYTES: usize = 1 << 30;

/// A match that can be watched from any turn: its commands, its snapshots and its statistics. Clones share them.
///
/// Make one [from a replay](Self::from_replay), or [begin](Self::begin) one for a live match.
#[derive(Clone)]
pub struct MatchIndex(Arc<Shared>);

/// Why a [`MatchIndex`] cannot grow.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IndexError {
    /// A snapshot failed.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    /// The match's commands take more memory than the limit allows.
    #[error("the viewer holds at most {} GiB of commands", MAX_COMMAND_BYTES >> 30)]
    Full,
}

type Start = dyn Fn(&Workers) -> Result<Box<Simulation>, SimulationError> + Send + Sync;
#[cfg(not(target_family = "wasm"))]
type TakeOver = dyn Fn(&MatchIndex, &[u8]) -> Result<Box<dyn phalanx_web::Backend + Send>, String> + Send + Sync;

struct Shared {
    setup: MatchSetup<Setup>,
    start: Box<Start>,
    /// The static site has another module for that.
    #[cfg(not(target_family = "wasm"))]
    take_over: Box<TakeOver>,
    info: MatchInfo,
    workers: Workers,
    data: Mutex<IndexData>,
    /// Wakes the tabs that wait for a turn, when one is added or the index is finished.
    grown: Condvar,
}

/// The part of an index that grows. Positions are counted in turns played, so the state after turn N is at N + 1.
pub(crate) struct IndexData {
    /// The earliest position that can be shown. It is past 0 if the viewer joined a live match late.
    pub first: TurnNumber,
    /// The latest position that can be shown.
    pub available: TurnNumber,
    /// How often the writer has replaced the match's state.
    pub restarts: u32,
    /// The latest position that a tab has asked for.
    wanted: TurnNumber,
    /// The commands and notices of each turn that has any, encoded.
    turns_with_input: Vec<(TurnNumber, Arc<[u8]>)>,
    decode: fn(TurnNumber, &[u8]) -> Turn,
    command_bytes: usize,
    snapshots: SnapshotIndex<()>,
    pub statistics: Statistics,
    pub builds: BuildOrders,
    pub absences: Absences,
    pub warnings: Vec<String>,
    /// Why a live match stands still, if it does.
    pub wait: Option<String>,
    /// How the match ended, once the index has stopped growing.
    pub result: Option<String>,
}

impl IndexData {
    fn starting_at<G: RtsGame>(simulation: &phalanx_engine::Simulation<G>) -> Result<Self, SimulationError> {
        Ok(Self {
            first: simulation.next_turn(),
            available: simulation.next_turn(),
            restarts: 0,
            wanted: 0,
            turns_with_input: Vec::new(),
            decode: decode_input::<G>,
            command_bytes: 0,
            snapshots: SnapshotIndex::new(CompressedSnapshot::of(simulation)?, (), SNAPSHOT_INTERVAL, SNAPSHOT_BUDGET),
            statistics: Statistics::new(simulation),
            builds: BuildOrders::new(simulation),
            absences: Absences::default(),
            warnings: Vec::new(),
            wait: None,
            result: None,
        })
    }

    /// The encoded input of a turn that is in the index, if it has any.
    pub fn input(&self, number: TurnNumber) -> Option<Option<Arc<[u8]>>> {
        let index = self.turns_with_input.binary_search_by_key(&number, |(number, _)| *number).ok();
        (self.first..self.available)
            .contains(&number)
            .then(|| index.map(|index| self.turns_with_input[index].1.clone()))
    }

    /// The last `most` turns before `played` that have commands or notices, newest first. The iterator decodes them
    /// lazily, and does not need the lock.
    pub fn inputs_before(&self, played: TurnNumber, most: usize) -> impl Iterator<Item = Turn> + use<> {
        let end = self.turns_with_input.partition_point(|(number, _)| *number < played);
        let (inputs, decode) = (Vec::from(&self.turns_with_input[end.saturating_sub(most)..end]), self.decode);
        inputs.into_iter().rev().map(move |(number, bytes)| decode(number, &bytes))
    }

    pub fn snapshot_before(&self, played: TurnNumber) -> CompressedSnapshot {
        self.snapshots.before(played).0.clone()
    }
}

impl MatchIndex {
    /// Starts an index at the simulation's present turn, and returns it with the writer that adds the later turns.
    /// `workers` run the tabs' simulations.
    pub fn begin<G: RtsGame>(
        setup: &MatchSetup<G::Setup>,
        simulation: &phalanx_engine::Simulation<G>,
        info: MatchInfo,
        workers: &Workers,
    ) -> Result<(Self, IndexWriter), SimulationError> {
        let (data, grown) = (Mutex::new(IndexData::starting_at(simulation)?), Condvar::new());
        let (whole, setup) = (Arc::new(setup.clone()), G::world_setup(setup));
        let index = Self(Arc::new(Shared {
            #[cfg(not(target_family = "wasm"))]
            take_over: Box::new({
                let whole = whole.clone();
                move |index, request| crate::take_over::start::<G>(index, &whole, request)
            }),
            start: Box::new(move |workers| {
                Ok(Box::new(phalanx_engine::Simulation::<G>::start_unchecked(&whole, workers)?))
            }),
            setup,
            info,
            workers: workers.clone(),
            data,
            grown,
        }));
        Ok((index.clone(), IndexWriter(index)))
    }

    /// What is wrong with the match's record, such as damage or a hash that differs. The list only grows.
    pub fn warnings(&self) -> Vec<String> {
        self.lock().warnings.clone()
    }

    /// The back end of a playing page that takes this match over, as its first request says.
    #[cfg(not(target_family = "wasm"))]
    pub fn take_over(&self, request: &[u8]) -> Result<Box<dyn phalanx_web::Backend + Send>, String> {
        (self.0.take_over)(self, request)
    }

    pub(crate) fn setup(&self) -> &MatchSetup<Setup> {
        &self.0.setup
    }

    pub(crate) fn info(&self) -> &MatchInfo {
        &self.0.info
    }

    /// A simulation of the match, before its first turn.
    pub(crate) fn start(&self) -> Result<Box<Simulation>, SimulationError> {
        (self.0.start)(&self.0.workers)
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, IndexData> {
        self.0.data.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Locks the data once it has reached `played` or is finished, or else after `timeout`.
    pub(crate) fn lock_when_available(&self, played: TurnNumber, timeout: Duration) -> MutexGuard<'_, IndexData> {
        let is_short = |data: &mut IndexData| data.available < played && data.result.is_none();
        let mut data = self.lock();
        data.wanted = data.wanted.max(played);
        // A browser's worker has one thread, so nothing could grow the index meanwhile.
        if cfg!(target_family = "wasm") {
            return data;
        }
        self.0.grown.wait_timeout_while(data, timeout, is_short).unwrap_or_else(PoisonError::into_inner).0
    }
}

/// Adds turns to a [`MatchIndex`]. Dropping it finishes the index.
pub struct IndexWriter(MatchIndex);

impl IndexWriter {
    /// Adds the turn that `simulation` has just run. If that is not the next turn of the index, the index
    /// [restarts](Self::restart).
    pub fn add<G: RtsGame>(
        &mut self,
        turn: &phalanx_engine::Turn<G::Command>,
        simulation: &phalanx_engine::Simulation<G>,
    ) -> Result<(), IndexError> {
        let (played, has_input) = (simulation.next_turn(), !turn.commands.is_empty() || !turn.notices.is_empty());
        let (available, wants_snapshot) = {
            let data = self.0.lock();
            (data.available, data.snapshots.is_due(played))
        };
        if (turn.number, played) != (available, available + 1) {
            return self.restart(simulation);
        }
        // The snapshot and the encoding are made without the lock, so that tabs do not wait for them.
        let snapshot = wants_snapshot.then(|| CompressedSnapshot::of(simulation)).transpose()?;
        let input = has_input.then(|| (turn.number, Arc::<[u8]>::from(encode_input::<G>(turn))));

        let mut data = self.0.lock();
        data.command_bytes += input.as_ref().map_or(0, |input| size_of_val(input) + input.1.len());
        if data.command_bytes > MAX_COMMAND_BYTES {
            return Err(IndexError::Full);
        }
        data.turns_with_input.extend(input);
        if let Some(snapshot) = snapshot {
            data.snapshots.add(snapshot, ());
        }
        let shown = shown_turn::<G>(turn);
        data.statistics.add(&shown, simulation);
        data.builds.add(simulation);
        data.absences.add(&shown);
        data.warnings.extend(simulation.state().world().logic_fault().map(ToString::to_string));
        data.available = played;
        self.0.0.grown.notify_all();
        Ok(())
    }

    /// Forgets the match so far, and goes on from this state.
    pub fn restart<G: RtsGame>(&mut self, simulation: &phalanx_engine::Simulation<G>) -> Result<(), IndexError> {
        let (fresh, mut data) = (IndexData::starting_at(simulation)?, self.0.lock());
        let (warnings, absences) = (std::mem::take(&mut data.warnings), std::mem::take(&mut data.absences));
        *data = IndexData { restarts: data.restarts + 1, warnings, absences, ..fresh };
        Ok(())
    }

    /// Adds a warning, which the page shows above the map.
    pub fn warn(&mut self, warning: String) {
        self.0.lock().warnings.push(warning);
    }

    /// Sets the reason that the page gives for a live match's standing still, or clears it.
    pub fn set_wait(&mut self, wait: Option<String>) {
        self.0.lock().wait = wait;
    }

    /// Names the players who had left a live match before the index began.
    pub fn set_absent_at_start(&mut self, players: &[PlayerId]) {
        self.0.lock().absences.at_start = players.into();
    }

    /// Finishes the index with the match's result, in which the page names the winners.
    pub fn conclude(self, conclusion: Conclusion) {
        let result = describe::result(conclusion, &self.0.info().metadata);
        self.finish(result);
    }

    /// Finishes the index. The page shows `result` as the match's result.
    pub fn finish(self, result: String) {
        self.0.lock().result = Some(result);
    }

    pub(crate) fn is_ahead_of_tabs(&self) -> bool {
        let data = self.0.lock();
        data.available > data.wanted
    }

    /// Whether every clone of the index has been dropped, so that nobody can read it.
    pub(crate) fn is_abandoned(&self) -> bool {
        Arc::strong_count(&self.0.0) == 1
    }
}

impl Drop for IndexWriter {
    fn drop(&mut self) {
        self.0.lock().result.get_or_insert_with(|| "the viewer has stopped following the match".into());
        self.0.0.grown.notify_all();
    }
}
