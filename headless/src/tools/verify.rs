//! `phalanx replay verify`

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use clap::Args;
use phalanx_engine::{Game, Simulation, TurnNumber};
use phalanx_replays::{DesyncReport, ReplayError};
use phalanx_session::folder::{cannot_create, write_report};
use serde::Serialize;

use super::{
    failure::Verdict,
    out_file::create_playback_log,
    output::{Output, note},
    replay_file::{check_has_turn, in_file, warn_if_cut},
    rerun::Rerun,
    tuning::Tuning,
};

#[derive(Args)]
pub struct Verify {
    file: PathBuf,
    /// Write every turn's hashes to this file
    #[arg(long, value_name = "OUT")]
    hashlog: Option<PathBuf>,
    /// Write this build's state after this turn as a desync report, turn-N.desync
    #[arg(long, value_name = "TURN")]
    report_at: Option<TurnNumber>,
    /// The folder for that report [default: the current one]
    #[arg(long, value_name = "DIR", requires = "report_at")]
    out: Option<PathBuf>,
    #[command(flatten)]
    tuning: Tuning,
}

#[derive(Serialize)]
struct Verified {
    turns: TurnNumber,
    final_hash: String,
    complete: bool,
    /// The first and last of the turns among which this build first differs.
    diverged: Option<[TurnNumber; 2]>,
    report: Option<String>,
}

impl Verify {
    /// `after_turn` is shown the state after each turn.
    pub fn run<G: Game>(self, output: Output, after_turn: fn(&Simulation<G>)) -> Result<Verdict> {
        let (path, workers) = (&*self.file, self.tuning.workers()?);
        let (mut rerun, mut report) = (Rerun::<G>::start(path, &workers)?, None);
        if let Some(log) = &self.hashlog {
            rerun.log_to(create_playback_log(log)?, log)?;
        }
        let mut play = || -> Result<()> {
            while (rerun.mismatch.is_none() || self.report_at.is_some() && report.is_none())
                && let Some(turn) = rerun.step()?
            {
                after_turn(rerun.playback.simulation());
                if self.report_at == Some(turn) {
                    report = Some(self.save(&rerun.report()?)?);
                }
            }
            Ok(())
        };
        let played = play();
        let logged = rerun.finish();
        if let Some(file) = &report {
            note(format_args!("wrote {file}"));
        }
        played.and(logged)?;

        let (simulation, summary) = (rerun.playback.simulation(), rerun.playback.reader().summary());
        let turns = simulation.next_turn();
        if let Some(Err(cause)) = self.report_at.map(|turn| check_has_turn(path, turns.into(), turn)) {
            ensure!(rerun.mismatch.is_some(), cause);
            note(format_args!("warning: {cause}"));
        }
        let diverged = match &rerun.mismatch {
            Some(ReplayError::Diverged { turns, .. }) => Some([*turns.start(), *turns.end()]),
            _ => None,
        };
        let (final_hash, complete) = (simulation.hash().to_string(), summary.conclusion.is_some());
        let verified = Verified { turns, final_hash, complete, diverged, report };
        if let Some(mismatch) = rerun.mismatch {
            return output.print(&verified, |_| Ok(())).and(in_file(path, Err(mismatch)));
        }
        warn_if_cut(path, summary);
        output.print(&verified, |out| {
            writeln!(out, "{turns} turns play as recorded, final hash {}", verified.final_hash)
        })?;
        Ok(Verdict::Fine)
    }

    /// The reports of several builds can go into one folder.
    fn save(&self, report: &DesyncReport) -> Result<String> {
        let (folder, turn) = (self.out.as_deref().unwrap_or(Path::new("")), report.state_turn);
        fs::create_dir_all(folder).map_err(cannot_create(folder))?;
        let names = [format!("turn-{turn}.desync")]
            .into_iter()
            .chain((2..u32::MAX).map(|copy| format!("turn-{turn}-{copy}.desync")));
        let file = names.map(|name| folder.join(name)).find(|file| !file.exists()).unwrap_or_default();
        write_report(report, &file).map_err(cannot_create(&file))?;
        Ok(file.display().to_string())
    }
}
