//! Times a turn of 10,000 units in melee, with all of them read, from Rust. `run` compares it with `turn.c` and with C#.
//!
//! `turn record FILE` writes the replay, and `turn FILE` prints the microseconds of a turn and a checksum.

use std::{
    error::Error,
    fs::File,
    time::{Duration, Instant},
};

use phalanx::{
    LocalOptions, ReplayMatch,
    bots::render::{RtsMatch, UnitArrays},
    engine::{Simulation, Workers, rts::World},
    replays::{Conclusion, Metadata, Recorder},
    scenes::Scene,
};

/// A replay compresses a snapshot on its 100th turn, which is no part of a turn's cost.
const TURNS: usize = 99;
const ROUNDS: usize = 12;

fn record(path: &str) -> Result<(), Box<dyn Error>> {
    let mut scene = Scene::melee(10_000)?;
    let mut simulation = Simulation::<World>::start(scene.setup(), &Workers::single())?;
    let mut recorder = Recorder::<World, _>::new(File::create(path)?, scene.setup(), Metadata::default())?;
    for number in 0..TURNS as u32 {
        let turn = scene.turn(number, simulation.state());
        recorder.record(&turn, simulation.step(&turn)?)?;
    }
    recorder.finish(Conclusion::Abandoned)?;
    Ok(())
}

/// Writes what a renderer would of each unit, and returns the sum of the integers.
fn read(units: &UnitArrays, instances: &mut [[f32; 4]]) -> u64 {
    let mut sum = 0;
    for (row, instance) in instances[..units.ids.len()].iter_mut().enumerate() {
        let ([x, y], [facing_x, facing_y]) = (units.positions[row], units.facings[row]);
        *instance = [x, y, facing_x, facing_y];
        sum += u64::from(units.ids[row]) + units.hp[row] as u64;
        sum += u64::from(units.owners[row]) + u64::from(units.types[row]) + u64::from(units.flags[row]);
    }
    sum
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args());
    let path = match &arguments[1..] {
        [mode, path] if mode == "record" => return record(path),
        [path] => path,
        _ => return Err("usage: turn [record] FILE".into()),
    };
    let mut game = RtsMatch::new(ReplayMatch::<World>::open(path, &LocalOptions::new(""))?);
    game.game_mut().set_paused(true)?;
    let (mut best, mut instances, mut sum) = ([Duration::MAX; TURNS], vec![[0.0; 4]; 10_000], 0);
    for _ in 0..ROUNDS {
        game.seek(0)?;
        for best in &mut best {
            let began = Instant::now();
            game.advance()?;
            sum += read(game.units(), &mut instances);
            *best = began.elapsed().min(*best);
        }
    }
    sum += instances.as_flattened().iter().map(|part| u64::from(part.to_bits())).sum::<u64>();
    println!("{:.1} {sum}", best.iter().sum::<Duration>().as_secs_f64() * 1e6 / TURNS as f64);
    Ok(())
}
