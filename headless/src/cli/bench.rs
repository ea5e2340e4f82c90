//! `phalanx bench`

use std::{path::PathBuf, time::Instant};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::{
    failure::Verdict,
    input::read_map,
    output::{Output, note},
    tuning::Tuning,
};
use crate::{
    engine::{Simulation, Workers, rts::World, state::StateHash},
    scenes::{Duel, Scene},
};

#[derive(Args)]
pub struct Bench {
    #[arg(value_enum, ignore_case = true)]
    scene: SceneName,
    /// Units in all, for `melee` and `march` [default: 10000]
    #[arg(long, value_name = "N")]
    units: Option<u32>,
    /// A Moving AI map for `march` or `duel` [default: a generated one]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Turns to measure, after the warm-up [default: 600, fewer above 30,000 units, and 200,000 for `duel`]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    turns: Option<u32>,
    #[command(flatten)]
    tuning: Tuning,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SceneName {
    /// Two teams in alternating ranks, all fighting and none dying
    Melee,
    /// Groups of 200, each sent far across a map every 200 turns
    March,
    /// The bots rush and boom in skirmishes on 64 x 64 cells. Their time counts too
    Duel,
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
}

/// The time of each measured turn, and the units that it had.
#[derive(Default)]
struct Timings {
    times_ms: Vec<f64>,
    unit_turns: f64,
    last_hash: StateHash,
}

impl Timings {
    fn add(&mut self, began: Instant, simulation: &Simulation<World>) {
        self.times_ms.push(began.elapsed().as_secs_f64() * 1e3);
        self.unit_turns += f64::from(simulation.state().units_alive());
        self.last_hash = simulation.hash();
    }
}

impl Bench {
    fn time_scene(&self, mut scene: Scene, units: u32, workers: &Workers) -> Result<Timings> {
        let (mut simulation, mut timings) = (Simulation::<World>::start(scene.setup(), workers)?, Timings::default());
        for number in 0..scene.warm_up_turns() + self.turns.unwrap_or((18_000_000 / units).clamp(60, 600)) {
            let turn = scene.turn(number, simulation.state());
            let began = Instant::now();
            simulation.step(&turn)?;
            if number >= scene.warm_up_turns() {
                timings.add(began, &simulation);
            }
        }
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
            timings.add(began, duel.simulation());
        }
        Ok(timings)
    }

    pub fn run(self, output: Output) -> Result<Verdict> {
        ensure!(self.scene != SceneName::Melee || self.map.is_none(), "`melee` is fought in the open, without --map");
        let (workers, units) = (self.tuning.workers()?, self.units.unwrap_or(10_000));
        let map = self.map.as_deref().map(read_map).transpose()?;
        let Timings { mut times_ms, unit_turns, last_hash } = match self.scene {
            SceneName::Melee => self.time_scene(Scene::melee(units)?, units, &workers)?,
            SceneName::March => self.time_scene(Scene::march(units, map)?, units, &workers)?,
            SceneName::Duel => self.time_duel(Duel::start(map, &workers)?)?,
        };
        times_ms.sort_by(f64::total_cmp);
        let (total_ms, count) = (times_ms.iter().sum::<f64>(), times_ms.len());
        let report = Report {
            ns_per_unit_turn: total_ms * 1e6 / unit_turns,
            mean_ms: total_ms / count as f64,
            p99_ms: times_ms[(count * 99).div_ceil(100) - 1],
            max_ms: times_ms[count - 1],
            mean_units: unit_turns / count as f64,
            turns_per_s: count as f64 * 1e3 / total_ms,
            final_hash: last_hash.to_string(),
            turns: count,
            threads: workers.threads(),
        };
        output.print(&report, |out| {
            let Report { ns_per_unit_turn, mean_ms, p99_ms, max_ms, mean_units, turns_per_s, threads, .. } = report;
            writeln!(out, "{ns_per_unit_turn:.1} ns a unit a turn, hash included")?;
            writeln!(
                out,
                "{count} turns of {mean_units:.0} units, threads: {threads}, {turns_per_s:.0} turns a second"
            )?;
            writeln!(out, "a turn: mean {mean_ms:.4} ms, 99th percentile {p99_ms:.4} ms, worst {max_ms:.3} ms")?;
            writeln!(out, "final hash {}", report.final_hash)
        })?;
        Ok(Verdict::Fine)
    }
}
