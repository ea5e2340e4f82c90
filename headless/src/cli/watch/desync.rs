//! `phalanx watch --desync`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use phalanx_rts::RtsGame;
use phalanx_viewer::DesyncInfo;

use crate::tools::{bisect::Bisect, replay_file, tuning::Tuning};

pub fn replay_beside(evidence: &Path) -> PathBuf {
    if evidence.is_dir() { evidence.join("match.replay") } else { evidence.with_file_name("match.replay") }
}

pub fn find<G: RtsGame>(given: &[PathBuf], replay: &Path, tuning: Tuning) -> Result<DesyncInfo> {
    ensure!(given.len() > 1 || given[0].is_dir(), "--desync needs two hash logs or desync reports, or their folder");
    ensure!(replay.is_file(), "with --desync the replay is read twice, so it cannot be a pipe");
    let mut reader = replay_file::open(replay)?;
    // Only reports know the units, and a player's lies beside their log.
    let reports = given.iter().filter(|path| path.is_file()).map(|path| path.with_extension("desync"));
    let reports = reports.filter(|path| path.is_file() && !given.contains(path));
    let findings =
        Bisect::of(given.iter().cloned().chain(reports).collect(), tuning).find::<G>().context("--desync")?;
    let own = reader.header().id.to_string();
    let other = findings.match_id.as_ref().unwrap_or(&own);
    ensure!(*other == own, "{} is of match {own}, and the files of --desync are of match {other}", replay.display());
    let turns = reader.skim().ok().map(|summary| summary.turns);
    DesyncInfo::of(findings, turns).context("--desync: the files do not differ on any turn that they share")
}
