//! `phalanx bench`

use std::{
    hint::black_box,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use phalanx_bots::recipe::input::read_map;
use phalanx_engine::{Simulation, Turn, Workers, state::StateHash};
use phalanx_replays::Playback;
use phalanx_rts::{LogicCost, RtsGame};
use phalanx_session::RecentStates;
use serde::Serialize;

use crate::{
    scenes::{Duel, Rollback, Run, Scene, TURNS_TO_AGREE},
    tools::{
        failure::Verdict,
        output::{Output, note},
        replay_file::{self, in_file, warn_if_cut},
        tuning::Tuning,
    },
};

#[derive(Args)]
pub struct Bench {
    #[arg(value_enum, ignore_case = true)]
    scene: SceneName,
    /// For `replay`: the replay to time
    #[arg(value_name = "FILE", required_if_eq("scene", "replay"))]
    file: Option<PathBuf>,
    /// Units in all, for every scene but `duel` and `replay` [default: 10000]
    #[arg(long, value_name = "N")]
    units: Option<u32>,
    /// A Tiled or a Moving AI map for `battle`, `march`, `rest`, `converge` or `duel` [default: a generated one]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Turns or rollbacks to measure, after the warm-up [default: 600 or 300, fewer for large armies; 2,400 for `battle`; 3,000 for `converge`; 200,000 for `duel`; all of a replay]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    turns: Option<u32>,
    #[command(flatten)]
    tuning: Tuning,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SceneName {
    /// Four armies that are ordered about, march through chokes, collide and die
    Battle,
    /// Two teams in alternating ranks, all fighting and none dying
    Melee,
    /// Groups of 200, each sent far across a map every 200 turns
    March,
    /// The march, with nine groups in ten at rest
    Rest,
    /// The same groups, all sent to the middle of the map by one order
    Converge,
    /// The melee with a wrong guess on every turn: go back, and run 8 turns again
    Rollback,
    /// The bots rush and boom in skirmishes on 64 x 64 cells. Their time counts too
    Duel,
    /// The turns of a recorded match, from its first
    Replay,
}

#[derive(Serialize)]
struct Report {
    ns_per_unit_turn: f64,
    mean_ms: f64,
    p99_ms: f64,
    max_ms: f64,
    mean_units: f64,
    turns_per_s: f64,
    final_hash: String,
    turns: usize,
    threads: usize,
    #[serde(flatten)]
    rollback: Option<RollbackReport>,
    #[serde(flatten)]
    logic: Option<LogicReport>,
}

#[derive(Serialize)]
struct LogicReport {
    logic_mean_ms: f64,
    logic_max_ms: f64,
    /// Of the whole turn.
    logic_share: f64,
    logic_max_steps: u32,
}

#[derive(Serialize)]
struct RollbackReport {
    depth: u32,
    ns_per_unit_rollback: f64,
    snapshot_ms: f64,
    plain_turn_ms: f64,
}

/// The time of each measured turn, and the units that it had.
#[derive(Default)]
struct Timings {
    times_ms: Vec<f64>,
    unit_turns: f64,
    last_hash: StateHash,
    rollback: Option<RollbackReport>,
    /// Only for a match that has logic.
    logic: Vec<LogicCost>,
}

fn clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

impl LogicReport {
    fn of(turns: &[LogicCost], total_ms: f64) -> Option<Self> {
        let times_ms = turns.iter().map(|turn| turn.time.as_secs_f64() * 1e3);
        Some(Self {
            logic_max_steps: turns.iter().map(|turn| turn.steps).max()?,
            logic_mean_ms: times_ms.clone().sum::<f64>() / turns.len() as f64,
            logic_share: times_ms.clone().sum::<f64>() / total_ms,
            logic_max_ms: times_ms.fold(0.0, f64::max),
        })
    }
}

impl Timings {
    fn add<G: RtsGame>(&mut self, took: Duration, simulation: &Simulation<G>) {
        self.times_ms.push(took.as_secs_f64() * 1e3);
        self.unit_turns += f64::from(simulation.state().world().units_alive());
        self.last_hash = simulation.hash();
        let context = G::world_context(simulation.context());
        self.logic.extend((!context.rules().logic.is_empty()).then(|| context.logic_cost()));
    }
}

impl Bench {
    fn time_scene(&self, scene: Scene, usual_turns: u32, workers: &Workers) -> Result<Timings> {
        let (mut run, mut timings) = (Run::start(scene, workers)?, Timings::default());
        for _ in 0..self.turns.unwrap_or(usual_turns) {
            timings.add(run.step()?, run.simulation());
            // Only a battle can be decided.
            if run.simulation().is_over() {
                break;
            }
        }
        Ok(timings)
    }

    fn time_rollbacks(&self, units: u32, workers: &Workers) -> Result<Timings> {
        let (mut scene, mut timings) = (Rollback::start(units, workers)?, Timings::default());
        let count = self.turns.unwrap_or((3_000_000 / units).clamp(10, 300));
        for _ in 0..count {
            let began = Instant::now();
            scene.step()?;
            timings.add(began.elapsed(), scene.simulation());
            scene.refill()?;
        }
        let ns_per_unit_rollback = timings.times_ms.iter().sum::<f64>() * 1e6 / timings.unit_turns;
        timings.unit_turns *= f64::from(Rollback::DEPTH);
        // Each snapshot follows a turn and goes into the oldest buffer of a ring, so the caches are as they are in play.
        let mut simulation = scene.simulation().clone();
        let mut ring = vec![simulation.state().clone(); Rollback::DEPTH as usize + 1];
        let (mut stepping, mut copying) = (Duration::ZERO, Duration::ZERO);
        for slot in (0..ring.len()).cycle().take(count as usize) {
            let began = Instant::now();
            simulation.step(&Turn::empty(simulation.next_turn()))?;
            let stepped = Instant::now();
            ring[slot].clone_from(simulation.state());
            black_box(&ring);
            (stepping, copying) = (stepping + (stepped - began), copying + stepped.elapsed());
        }
        let [snapshot_ms, plain_turn_ms] = [copying, stepping].map(|sum| sum.as_secs_f64() * 1e3 / f64::from(count));
        timings.rollback =
            Some(RollbackReport { depth: Rollback::DEPTH, ns_per_unit_rollback, snapshot_ms, plain_turn_ms });
        Ok(timings)
    }

    fn time_duel(&self, mut duel: Duel) -> Result<Timings> {
        if self.units.is_some() {
            note("warning: --units has no effect, because the bots of `duel` train their own");
        }
        let mut timings = Timings::default();
        for _ in 0..self.turns.unwrap_or(200_000) {
            let began = Instant::now();
            duel.step()?;
            timings.add(began.elapsed(), duel.simulation());
        }
        Ok(timings)
    }

    /// Times each turn as the scenes do: with its hash, and the copy that a session keeps for a desync report.
    fn time_replay<G: RtsGame>(&self, path: &Path, workers: &Workers) -> Result<Timings> {
        ensure!(
            self.units.is_none() && self.map.is_none(),
            "a replay has its own units and map, so it takes no --units or --map"
        );
        let mut playback = in_file(path, Playback::<G, _>::start(replay_file::open(path)?, workers))?;
        let (mut timings, mut recent_states) = (Timings::default(), RecentStates::default());
        for _ in 0..self.turns.unwrap_or(u32::MAX) {
            in_file(path, playback.read_ahead())?;
            let began = Instant::now();
            let Some(turn) = in_file(path, playback.step())? else {
                warn_if_cut(path, playback.reader().summary());
                break;
            };
            recent_states.add(&turn, playback.simulation(), turn.number.saturating_sub(TURNS_TO_AGREE));
            timings.add(began.elapsed(), playback.simulation());
        }
        ensure!(!timings.times_ms.is_empty(), "{} has no turn to time", path.display());
        Ok(timings)
    }

    pub fn run<G: RtsGame>(self, output: Output) -> Result<Verdict> {
        let is_melee = matches!(self.scene, SceneName::Melee | SceneName::Rollback);
        ensure!(!is_melee || self.map.is_none(), "`melee` is fought in the open, without --map");
        ensure!(
            self.file.is_none() || self.scene == SceneName::Replay,
            "only `bench replay` takes a file; a map goes after --map"
        );
        let (workers, units) = (self.tuning.workers()?.with_clock(clock), self.units.unwrap_or(10_000));
        let map = self.map.as_deref().map(read_map).transpose()?;
        let turns = (18_000_000 / units.max(1)).clamp(60, 600);
        let Timings { mut times_ms, unit_turns, last_hash, rollback, logic } = match self.scene {
            SceneName::Battle => self.time_scene(Scene::battle(units, map)?, 2400, &workers)?,
            SceneName::Melee => self.time_scene(Scene::melee(units)?, turns, &workers)?,
            SceneName::March => self.time_scene(Scene::march(units, map)?, turns, &workers)?,
            SceneName::Rest => self.time_scene(Scene::rest(units, map)?, turns, &workers)?,
            SceneName::Converge => self.time_scene(Scene::converge(units, map)?, 3000, &workers)?,
            SceneName::Rollback => self.time_rollbacks(units, &workers)?,
            SceneName::Duel => self.time_duel(Duel::start(map, &workers)?)?,
            SceneName::Replay => {
                self.time_replay::<G>(self.file.as_deref().context("`bench replay` needs a FILE")?, &workers)?
            }
        };
        times_ms.sort_by(f64::total_cmp);
        let (total_ms, count) = (times_ms.iter().sum::<f64>(), times_ms.len());
        let turns_run = count as f64 * rollback.as_ref().map_or(1.0, |it| it.depth.into());
        let report = Report {
            ns_per_unit_turn: total_ms * 1e6 / unit_turns.max(1.0),
            mean_ms: total_ms / count as f64,
            p99_ms: times_ms[(count * 99).div_ceil(100) - 1],
            max_ms: times_ms[count - 1],
            mean_units: unit_turns / turns_run,
            turns_per_s: turns_run * 1e3 / total_ms,
            final_hash: last_hash.to_string(),
            turns: count,
            threads: workers.threads(),
            rollback,
            logic: LogicReport::of(&logic, total_ms),
        };
        output.print(&report, |out| {
            let Report { ns_per_unit_turn, mean_ms, p99_ms, max_ms, mean_units, turns_per_s, threads, .. } = report;
            let what = if report.rollback.is_some() { "rollback" } else { "turn" };
            writeln!(out, "{ns_per_unit_turn:.1} ns a unit a turn, hash included")?;
            writeln!(
                out,
                "{count} {what}s of {mean_units:.0} units, threads: {threads}, {turns_per_s:.0} turns a second"
            )?;
            writeln!(out, "a {what}: mean {mean_ms:.4} ms, 99th percentile {p99_ms:.4} ms, worst {max_ms:.3} ms")?;
            if let Some(RollbackReport { depth, ns_per_unit_rollback, snapshot_ms, plain_turn_ms }) = report.rollback {
                writeln!(out, "{ns_per_unit_rollback:.0} ns a unit to go back and run {depth} turns again")?;
                let share = 100.0 * snapshot_ms / plain_turn_ms;
                writeln!(out, "a snapshot: {snapshot_ms:.4} ms, or {share:.1}% of a plain turn")?;
            }
            if let Some(LogicReport { logic_mean_ms, logic_max_ms, logic_share, logic_max_steps }) = report.logic {
                writeln!(
                    out,
                    "the logic: {:.1}% of a turn, mean {logic_mean_ms:.4} ms, worst {logic_max_ms:.3} ms, at most \
                     {logic_max_steps} steps",
                    logic_share * 100.0
                )?;
            }
            writeln!(out, "final hash {}", report.final_hash)
        })?;
        Ok(Verdict::Fine)
    }
}
