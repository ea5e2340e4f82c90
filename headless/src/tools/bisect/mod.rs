//! `phalanx bisect`

mod inputs;
mod referee;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use inputs::Inputs;
use phalanx_engine::Game;
use phalanx_replays::evidence::Findings;

use crate::tools::{
    failure::Verdict,
    output::{Output, plain},
    replay_file,
    tuning::Tuning,
};

const MAX_LIMIT: u32 = 100_000;

#[derive(Args)]
pub struct Bisect {
    /// Hash logs, .desync reports, or folders of them
    #[arg(required = true, value_name = "LOG")]
    files: Vec<PathBuf>,
    /// Play this replay of the match again, to see whom this build agrees with
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// The most fields to show, up to 100000
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(..=i64::from(MAX_LIMIT)))]
    limit: u32,
    #[command(flatten)]
    tuning: Tuning,
}

impl Bisect {
    pub fn run<G: Game>(self, output: Output) -> Result<Verdict> {
        let findings = self.find::<G>()?;
        let mut lines = findings.lines();
        let is_cut = findings.field_count > findings.fields.len() as u64;
        lines.extend(is_cut.then(|| "note: raise --limit to see more fields".into()));
        // Most of it comes from users' files, so every line is made plain and cut to a length.
        output.print(&findings, |out| lines.iter().try_for_each(|line| writeln!(out, "{:.1000}", plain(line))))?;
        Ok(if findings.turn.is_some() { Verdict::Mismatch } else { Verdict::Fine })
    }

    /// With as many fields as it can show.
    #[cfg(feature = "cli")]
    pub fn of(files: Vec<PathBuf>, tuning: Tuning) -> Self {
        Self { files, replay: None, limit: MAX_LIMIT, tuning }
    }

    pub fn find<G: Game>(&self) -> Result<Findings> {
        let mut inputs = Inputs::open(&self.files)?;
        ensure!(
            self.replay.is_some() || inputs.evidence.has_pair(),
            "`bisect` needs two hash logs, two desync reports, or one of either and --replay"
        );
        let identify = |path: &PathBuf| {
            let mut files = inputs.log_paths.iter().chain([path]);
            ensure!(
                files.all(|file| file.is_file() || !file.exists()),
                "with --replay the files are read twice, so none can be a pipe"
            );
            Ok((path.display().to_string(), replay_file::open(path)?.header().id.to_string()))
        };
        let replay = self.replay.as_ref().map(identify).transpose()?;
        let mut findings = inputs.evidence.compare_logs(replay)?;
        let consult = |replay: &PathBuf| referee::consult::<G>(replay, &self.tuning.workers()?, &inputs, &mut findings);
        let own = self.replay.as_ref().map(consult).transpose()?.flatten();
        inputs.evidence.compare_reports(&mut findings, own.as_ref(), self.limit as usize)?;
        Ok(findings)
    }
}
