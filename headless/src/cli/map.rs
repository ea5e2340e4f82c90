//! `phalanx map`

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use clap::Subcommand;
use phalanx_bots::recipe::input::{MAX_SCENARIO_BYTES, parse_file, read_map};
use phalanx_engine::math::Vec2;
use phalanx_rts::{Cell, FileError, Map, RouteFinder};
use serde::Serialize;

use crate::tools::{
    failure::Verdict,
    output::{Output, Progress},
};

#[derive(Subcommand)]
pub enum MapCommand {
    /// Compare the engine's routes with the optimal lengths in a Moving AI .scen file
    Routes {
        /// A Moving AI .map
        map: PathBuf,
        /// Its .scen file
        scen: PathBuf,
    },
}

pub(super) struct Problem {
    from: Cell,
    to: Cell,
    optimal: f64,
}

#[derive(Serialize)]
struct Answer {
    length: Option<f64>,
    optimal: f64,
}

impl MapCommand {
    pub fn run(self, output: Output) -> Result<Verdict> {
        let Self::Routes { map, scen } = self;
        let map = read_map(&map)?;
        let problems = parse_file(&scen, MAX_SCENARIO_BYTES, |text| parse_problems(text, &map))?;
        let (mut finder, mut progress) = (RouteFinder::new(&map), Progress::new("route", problems.len() as u64));
        let answer = |(done, problem): (u64, &Problem)| {
            progress.set(done);
            Answer { length: finder.walk(problem.from, problem.to).map(|walk| length(&walk)), optimal: problem.optimal }
        };
        let answers: Vec<Answer> = (1..).zip(&problems).map(answer).collect();
        drop(progress);
        output.print(&answers, |out| summarise(&answers, out))?;
        Ok(Verdict::Fine)
    }
}

fn length(walk: &[Vec2]) -> f64 {
    let steps = walk.windows(2).map(|pair| pair[1] - pair[0]);
    steps.fold(0.0, |sum, step| sum + f64::from(step.x).hypot(step.y.into()))
}

fn summarise(answers: &[Answer], out: &mut dyn Write) -> std::io::Result<()> {
    let solved = answers.iter().filter(|answer| answer.length.is_some()).count();
    writeln!(out, "{solved} of {} lines have a route", answers.len())?;
    let measurable = answers.iter().filter(|answer| answer.optimal > 0.0);
    let ratios: Vec<f64> = measurable.filter_map(|answer| Some(answer.length? / answer.optimal)).collect();
    if let Some(worst) = ratios.iter().copied().reduce(f64::max) {
        let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
        writeln!(out, "length over the 8-way optimum: mean {mean:.3}, worst {worst:.3}")?;
    }
    Ok(())
}

pub(super) fn parse_problems(text: &str, map: &Map) -> Result<Vec<Problem>, FileError> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let (number, header) = lines.next().unwrap_or((1, ""));
    if header.trim().contains('\r') {
        return Err(FileError::new(number, "lines end with CR alone: save the file with LF or CRLF"));
    }
    if !matches!(header.to_lowercase().split_whitespace().take(3).collect::<Vec<_>>()[..], ["version", _]) {
        return Err(FileError::new(number, "a .scen file begins with a line such as `version 1`"));
    }
    lines.map(|(number, line)| parse_problem(line, map).map_err(|cause| FileError::new(number, cause))).collect()
}

fn parse_problem(line: &str, map: &Map) -> Result<Problem, String> {
    // The map's path may hold spaces, so the numbers are counted from the end.
    let [_bucket, _path, .., width, height, from_x, from_y, to_x, to_y, optimal] =
        line.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return Err("expected bucket, map, width, height, start x, start y, goal x, goal y and optimal length".into());
    };
    let number = |text: &str| {
        let value = text.parse::<f64>().ok().filter(|value| (0.0..1e9).contains(value));
        value.ok_or_else(|| format!("{text:.40?} is not a number from 0 up"))
    };
    let whole = |text: &str| match number(text)? {
        value if value.fract() == 0.0 => Ok(value as i32),
        value => Err(format!("{value} is not a whole number")),
    };
    let (width, height) = (whole(width)?, whole(height)?);
    if (width, height) != (map.width() as i32, map.height() as i32) {
        return Err(format!("the line is for a map of {width} x {height}, not {} x {}", map.width(), map.height()));
    }
    let cell = |x: &str, y: &str| match Cell::new(whole(x)?, whole(y)?) {
        cell if map.contains(cell) => Ok(cell),
        cell => Err(format!("({}, {}) is off the map", cell.x, cell.y)),
    };
    Ok(Problem { from: cell(from_x, from_y)?, to: cell(to_x, to_y)?, optimal: number(optimal)? })
}
