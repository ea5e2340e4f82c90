//! Leaves the evidence of a desync on disk.

use std::{
    fs::{self, File},
    io::BufWriter,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{
    out_dir::{REFEREE_REPORT, cannot_create, file_of, set_aside},
    output::note,
};
use crate::{Divergence, engine::state::Fields, replays::DesyncReport};

const SHOWN_FIELDS: usize = 3;

pub fn write_report(report: &DesyncReport, path: &Path) -> Result<()> {
    let file = File::create_new(path).with_context(|| cannot_create(path))?;
    // A part of a report is of no use, and would stop `bisect` from reading the folder.
    report.write(BufWriter::new(file)).inspect_err(|_| drop(fs::remove_file(path))).with_context(|| cannot_create(path))
}

fn add_report(report: &DesyncReport, path: &Path) -> Result<()> {
    set_aside(path).and_then(|()| write_report(report, path))
}

fn show_fields(sides: &str, first: &DesyncReport, other: &DesyncReport) {
    for field in Fields::compare(&[&first.fields, &other.fields], SHOWN_FIELDS).0 {
        note(format_args!("{sides} after turn {}: {field}", first.state_turn));
    }
}

/// Writes both sides into `folder`, which is made anew if there is none yet.
pub fn leave_divergence(
    Divergence { turn, own, referee, .. }: &Divergence,
    folder: &mut Option<PathBuf>,
) -> Result<()> {
    let who = own.player.map_or("the spectator".into(), |player| format!("player {player}"));
    note(format_args!("desync at turn {turn}: {who} differs from the referee, and is healed"));
    if own.state_turn == referee.state_turn {
        show_fields(&format!("the referee vs {who}"), referee, own);
    }
    let path = folder.take().map_or_else(new_folder, Ok)?;
    let folder = folder.insert(path);
    add_report(own, &folder.join(file_of(own.player, "desync")))?;
    add_report(referee, &folder.join(REFEREE_REPORT))?;
    note(format_args!("desync reports are in {0}: run `phalanx bisect {0}`", folder.display()));
    Ok(())
}

/// Writes the reports into `folder`, or else into a new one.
pub fn leave_reports(reports: &[DesyncReport], folder: Option<&Path>) -> Result<()> {
    let Some(first) = reports.first() else { return Ok(()) };
    let folder = folder.map_or_else(new_folder, |folder| Ok(folder.into()))?;
    let write = |report: &DesyncReport| add_report(report, &folder.join(file_of(report.player, "desync")));
    let written: Vec<Result<()>> = reports.iter().map(write).collect();
    // With every player in one process, the answer is at hand.
    if let Some(other) = reports.iter().find(|other| other.state_turn == first.state_turn && other.hash != first.hash) {
        let [a, b] = [first, other].map(|report| report.player.map_or(0, |player| player.0));
        show_fields(&format!("player {a} vs player {b}"), first, other);
    }
    written.into_iter().collect::<Result<()>>()?;
    let advice = if reports.len() > 1 || folder.join(REFEREE_REPORT).exists() {
        "run"
    } else {
        "add the other players' reports, and run"
    };
    note(format_args!("desync reports are in {0}: {advice} `phalanx bisect {0}`", folder.display()));
    Ok(())
}

/// In the current folder, or among the temporary ones if that cannot be written to.
fn new_folder() -> Result<PathBuf> {
    let prefix = format!("desync-{}-", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let mut builder = tempfile::Builder::new();
    builder.prefix(&prefix).rand_bytes(4);
    let made = builder.tempdir_in(".").or_else(|_| builder.tempdir());
    Ok(made.with_context(|| cannot_create(Path::new(&prefix)))?.keep())
}
