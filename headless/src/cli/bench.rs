//! `phalanx bench`

use std::{path::PathBuf, time::Instant};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use phalanx::{
    engine::{Simulation, rts::World},
    scenes::Scene,
};
use serde::Serialize;

use crate::{failure::Verdict, input::read_map, output::Output, tuning::Tuning};

#[derive(Args)]
pub struct Bench {
    #[arg(value_enum, ignore_case = true)]
    scene: SceneName,
    /// Units in all
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    units: u32,
    /// A Moving AI map for `march` [default: a generated one]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Turns to measure, after the warm-up [default: 600, or fewer above 30,000 units]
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

impl Bench {
    pub fn run(self, output: Output) -> Result<Verdict> {
        ensure!(self.scene == SceneName::March || self.map.is_none(), "`melee` is fought in the open, without --map");
        let workers = self.tuning.workers()?;
        let mut scene = match self.scene {
            SceneName::Melee => Scene::melee(self.units)?,
            SceneName::March => Scene::march(self.units, self.map.as_deref().map(read_map).transpose()?)?,
        };
        let mut simulation = Simulation::<World>::start(scene.setup(), &workers)?;
        let turns = self.turns.unwrap_or((18_000_000 / self.units).clamp(60, 600));
        let (mut times_ms, mut unit_turns) = (Vec::new(), 0.0);
        for number in 0..scene.warm_up_turns() + turns {
            let turn = scene.turn(number, simulation.state());
            let began = Instant::now();
            simulation.step(&turn)?;
            if number >= scene.warm_up_turns() {
                times_ms.push(began.elapsed().as_secs_f64() * 1e3);
                unit_turns += f64::from(simulation.state().units_alive());
            }
        }
        times_ms.sort_by(f64::total_cmp);
        let (total_ms, count) = (times_ms.iter().sum::<f64>(), times_ms.len());
        let report = Report {
            ns_per_unit_turn: total_ms * 1e6 / unit_turns,
            mean_ms: total_ms / count as f64,
            p99_ms: times_ms[(count * 99).div_ceil(100) - 1],
            max_ms: times_ms[count - 1],
            mean_units: unit_turns / count as f64,
            turns_per_s: count as f64 * 1e3 / total_ms,
            final_hash: simulation.hash().to_string(),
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
            writeln!(out, "a turn: mean {mean_ms:.3} ms, 99th percentile {p99_ms:.3} ms, worst {max_ms:.3} ms")?;
            writeln!(out, "final hash {}", report.final_hash)
        })?;
        Ok(Verdict::Fine)
    }
}
