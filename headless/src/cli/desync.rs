//! Leaves the evidence of a desync on disk.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{
    Divergence,
    engine::state::Fields,
    folder::{REFEREE_REPORT, add_divergence, add_report, cannot_create},
    replays::DesyncReport,
    tools::output::note,
};

const SHOWN_FIELDS: usize = 3;

fn show_fields(sides: &str, first: &DesyncReport, other: &DesyncReport) {
    for field in Fields::compare(&[&first.fields, &other.fields], SHOWN_FIELDS).0 {
        note(format_args!("{sides} after turn {}: {field}", first.state_turn));
    }
}

/// Writes both sides into `folder`, which is made anew if there is none yet.
pub fn leave_divergence(divergence: &Divergence, folder: &mut Option<PathBuf>) -> Result<()> {
    let Divergence { turn, own, referee, .. } = divergence;
    let who = own.player.map_or("the spectator".into(), |player| format!("player {player}"));
    note(format_args!("desync at turn {turn}: {who} differs from the referee, and is healed"));
    if own.state_turn == referee.state_turn {
        show_fields(&format!("the referee vs {who}"), referee, own);
    }
    let path = folder.take().map_or_else(new_folder, Ok)?;
    let folder = folder.insert(path);
    add_divergence(divergence, folder)?;
    note(format_args!("desync reports are in {0}: run `phalanx bisect {0}`", folder.display()));
    Ok(())
}

/// Writes the reports into `folder`, or else into a new one.
pub fn leave_reports(reports: &[DesyncReport], folder: Option<&Path>) -> Result<()> {
    let Some(first) = reports.first() else { return Ok(()) };
    let folder = folder.map_or_else(new_folder, |folder| Ok(folder.into()))?;
    let written: Vec<_> = reports.iter().map(|report| add_report(report, &folder)).collect();
    // With every player in one process, the answer is at hand.
    if let Some(other) = reports.iter().find(|other| other.state_turn == first.state_turn && other.hash != first.hash) {
        let [a, b] = [first, other].map(|report| report.player.map_or(0, |player| player.0));
        show_fields(&format!("player {a} vs player {b}"), first, other);
    }
    written.into_iter().try_for_each(|file| file.map(drop))?;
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
    Ok(made.map_err(cannot_create(Path::new(&prefix)))?.keep())
}
