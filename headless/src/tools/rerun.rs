//! Plays a replay on this build, and gathers evidence on the way.

use std::{collections::VecDeque, fs::File, io::BufReader, path::Path};

use anyhow::{Context, Result};
use phalanx_engine::{Game, Turn, Workers};
use phalanx_replays::{DesyncReport, HashLine, HashLog, Playback, REPORTED_COMMANDS, ReplayError, describe_commands};

use super::{
    failure::Outside,
    out_file::PLAYBACK_MARK,
    output::Progress,
    replay_file::{expected_turns, in_file, open},
};
use crate::BUILD;

pub struct Rerun<'a, G: Game> {
    path: &'a Path,
    workers: &'a Workers,
    pub playback: Playback<G, BufReader<File>>,
    /// The first way in which the replay did not play as recorded.
    pub mismatch: Option<ReplayError>,
    /// The last turns that have commands.
    recent: VecDeque<Turn<G::Command>>,
    log: Option<(HashLog<File>, &'a Path)>,
    progress: Progress,
}

fn cannot_write(path: &Path) -> Outside {
    Outside(format!("cannot write {}", path.display()))
}

fn build() -> String {
    [BUILD, PLAYBACK_MARK].concat()
}

impl<'a, G: Game> Rerun<'a, G> {
    pub fn start(path: &'a Path, workers: &'a Workers) -> Result<Self> {
        let playback = in_file(path, Playback::start(open(path)?, workers))?;
        let progress = Progress::new("turn", expected_turns(path, playback.reader()));
        Ok(Self { path, workers, playback, mismatch: None, recent: VecDeque::new(), log: None, progress })
    }

    pub fn log_to(&mut self, file: File, path: &'a Path) -> Result<()> {
        let log = HashLog::new(file, self.playback.simulation(), &build(), self.workers);
        self.log = Some((log.with_context(|| cannot_write(path))?, path));
        Ok(())
    }

    /// Runs the next turn, even after a mismatch, and returns its number.
    pub fn step(&mut self) -> Result<Option<u32>> {
        let Some(turn) = in_file(self.path, self.playback.step_regardless(&mut self.mismatch))? else {
            return Ok(None);
        };
        if let Some((log, path)) = &mut self.log {
            log.add(&HashLine::of(self.playback.simulation(), &turn)).with_context(|| cannot_write(path))?;
        }
        let number = turn.number;
        self.progress.set(u64::from(number) + 1);
        self.recent.extend(Some(turn).filter(|turn| !turn.commands.is_empty()));
        self.recent.drain(..self.recent.len().saturating_sub(REPORTED_COMMANDS));
        Ok(Some(number))
    }

    /// Of the turn that has just run.
    pub fn report(&self) -> Result<DesyncReport> {
        let simulation = self.playback.simulation();
        let mut report =
            DesyncReport::new(simulation, (simulation.next_turn() - 1, simulation.state()), &build(), self.workers)?;
        report.commands = describe_commands::<G>(self.recent.iter());
        Ok(report)
    }

    /// Completes the log, and clears the progress bar.
    pub fn finish(&mut self) -> Result<()> {
        self.progress = Progress::new("turn", 0);
        self.log.take().map_or(Ok(()), |(log, path)| log.finish().map(drop).with_context(|| cannot_write(path)))
    }
}
