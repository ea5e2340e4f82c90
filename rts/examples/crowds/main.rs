//! Plays crowds from many starting arrangements, prints how they did, and draws them.
//!
//! `cargo run --release --example crowds DIR [SCENE]` writes a picture for each scene into `DIR`, with a row for each of
//! its first arrangements and time running to the right.

#![allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "it measures and draws the simulation")]

mod mirror;
mod picture;
mod scenes;

use std::{env, error::Error, fs, path::Path};

use phalanx_engine::{Game, Simulation, Turn, Workers, math::Fx};
use phalanx_rts::{AreaIndex, Query, Rules, Unit, World};
use picture::Sheet;
use scenes::Arrangement;

const ARRANGEMENTS: u64 = 24;
const DRAWN: u64 = 4;
const TURN_LIMIT: u32 = 6000;

struct Run {
    /// The share of the ordered units that rest in or beside their formation.
    arrived: f64,
    /// The turn on which the last order ended, and the first after it on which nobody moved.
    finished: u32,
    rested: u32,
    /// The median spacing at the most crowded moment, and the least spacing at rest.
    tightest: [f64; 2],
    /// Every tenth turn.
    frames: Vec<Vec<Unit>>,
}

/// Each unit's distance to its nearest neighbour as a share of their two radii, up to 1. The least comes first.
fn spacings(units: &[Unit], rules: &Rules) -> Vec<f64> {
    let (index, radius) = (AreaIndex::new(units.iter().copied()), |unit: &Unit| rules[unit.unit_type].radius());
    let spacing = |a: &Unit, b: &Unit| f64::from((a.position - b.position).length() / (radius(a) + radius(b)));
    let nearest = |a: &Unit| {
        let near = index.find(Query::near(a.position, radius(a) + Fx::ONE)).filter(|b| a.id != b.id);
        near.map(|b| spacing(a, b)).fold(1.0, f64::min)
    };
    let mut spacings: Vec<f64> = units.iter().map(nearest).collect();
    spacings.sort_by(f64::total_cmp);
    spacings
}

fn play(arrangement: &Arrangement) -> Result<Run, Box<dyn Error>> {
    let mut game = Simulation::<World>::start(&arrangement.setup, &Workers::single())?;
    let (mut frames, mut finished, mut units) = (Vec::new(), None, Vec::new());
    game.step(&Turn::new(0, arrangement.commands.clone()))?;
    while game.next_turn() < TURN_LIMIT {
        if game.next_turn() % 50 == 0 {
            game.state().check(game.context())?;
        }
        let before: Vec<Unit> = std::mem::replace(&mut units, game.state().units().collect());
        frames.extend((game.next_turn() % 10 == 1).then(|| units.clone()));
        if !units.iter().any(Unit::is_busy) && *finished.get_or_insert(game.next_turn()) > 0 && before == units {
            break;
        }
        game.step(&Turn::empty(game.next_turn()))?;
    }
    let rules = &arrangement.setup.game.rules;
    let on_the_way = frames.iter().map(|frame| spacings(frame, rules)[frame.len() / 2]).fold(1.0, f64::min);
    let (arrived, tightest) = (arrangement.share_arrived(game.state()), [on_the_way, spacings(&units, rules)[0]]);
    frames.push(units);
    Ok(Run { arrived, finished: finished.unwrap_or(TURN_LIMIT), rested: game.next_turn(), tightest, frames })
}

fn main() -> Result<(), Box<dyn Error>> {
    let (folder, only) = (env::args().nth(1).ok_or("usage: crowds DIR [SCENE]")?, env::args().nth(2));
    let is_wanted = |name: &str| only.as_ref().is_none_or(|only| only.split(',').any(|it| it == name));
    fs::create_dir_all(&folder)?;
    println!(
        "the worst of {ARRANGEMENTS} arrangements:\nscene      arrived  done s (mean)  then rests s  spacing: on the way  at rest"
    );
    for (name, arrange) in scenes::ALL.into_iter().filter(|(name, _)| is_wanted(name)) {
        let (mut runs, mut sheet) = (Vec::new(), Sheet::default());
        for seed in 0..ARRANGEMENTS {
            let arrangement = arrange(seed);
            let run = play(&arrangement)?;
            if seed < DRAWN {
                sheet.add_row(&arrangement.setup.game, &run.frames);
            }
            runs.push(run);
        }
        sheet.save(&Path::new(&folder).join(format!("{name}.png")))?;
        let least = |of: fn(&Run) -> f64| runs.iter().map(of).fold(f64::MAX, f64::min);
        let seconds = |of: fn(&Run) -> u32| runs.iter().map(of).max().unwrap_or(0) / 20;
        println!(
            "{name:10} {:>6.1}% {:>7} ({:>4}) {:>13} {:>20.2} {:>8.2}",
            100.0 * least(|run| run.arrived),
            seconds(|run| run.finished),
            runs.iter().map(|run| u64::from(run.finished)).sum::<u64>() / ARRANGEMENTS / 20,
            seconds(|run| run.rested - run.finished),
            least(|run| run.tightest[0]),
            least(|run| run.tightest[1]),
        );
    }
    mirror::report(Path::new(&folder), |name| is_wanted("mirror") || is_wanted(&name.replace(',', "")))
}
