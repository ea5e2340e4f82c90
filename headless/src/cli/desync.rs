//! Tells of a desync, and leaves its evidence on disk.

use std::{
    io,
    path::{Path, PathBuf},
};

use phalanx_engine::state::Fields;
use phalanx_replays::DesyncReport;
use phalanx_session::folder::{FileFailures, REFEREE_REPORT, add_divergence, add_report, metadata};

use crate::{
    Divergence,
    tools::{date::utc_text, output::note},
};

const SHOWN_FIELDS: usize = 3;

/// Where desync reports go.
pub enum ReportFolder {
    /// Something else writes them there.
    Written(PathBuf),
    /// They are written here. Without a folder, the first report makes one.
    ToWrite(Option<PathBuf>),
}

fn show_fields(sides: &str, first: &DesyncReport, other: &DesyncReport) {
    for field in Fields::compare(&[&first.fields, &other.fields], SHOWN_FIELDS).0 {
        note(format_args!("{sides} after turn {}: {field}", first.state_turn));
    }
}

impl ReportFolder {
    pub fn leave_divergence(&mut self, divergence: &Divergence, failures: &mut FileFailures) {
        let Divergence { turn, own, referee, .. } = divergence;
        let who = own.player.map_or("the spectator".into(), |player| format!("player {player}"));
        note(format_args!("desync at turn {turn}: {who} differs from the referee, and is healed"));
        if own.state_turn == referee.state_turn {
            show_fields(&format!("the referee vs {who}"), referee, own);
        }
        if let Some(folder) =
            self.write(failures, |folder, failures| drop(add_divergence(divergence, folder, failures)))
        {
            note(format_args!("desync reports are in {0}: run `phalanx bisect {0}`", folder.display()));
        }
    }

    pub fn leave_reports(&mut self, reports: &[DesyncReport], failures: &mut FileFailures) {
        let Some(first) = reports.first() else { return };
        // With every player in one process, the answer is at hand.
        if let Some(other) =
            reports.iter().find(|other| other.state_turn == first.state_turn && other.hash != first.hash)
        {
            let [a, b] = [first, other].map(|report| report.player.map_or(0, |player| player.0));
            show_fields(&format!("player {a} vs player {b}"), first, other);
        }
        let write_all = |folder: &Path, failures: &mut FileFailures| {
            for report in reports {
                add_report(report, folder, failures);
            }
        };
        let Some(folder) = self.write(failures, write_all) else { return };
        let is_enough = reports.len() > 1 || folder.join(REFEREE_REPORT).exists();
        let advice = if is_enough { "run" } else { "add the other players' reports, and run" };
        note(format_args!("desync reports are in {0}: {advice} `phalanx bisect {0}`", folder.display()));
    }

    /// Returns the folder, unless none could be made.
    fn write(&mut self, failures: &mut FileFailures, write: impl FnOnce(&Path, &mut FileFailures)) -> Option<&Path> {
        match self {
            Self::Written(folder) => Some(folder),
            Self::ToWrite(folder) => {
                if folder.is_none() {
                    let now = metadata().date.and_then(utc_text).unwrap_or_default();
                    let prefix = format!("desync-{}-", now.replace(['-', ':', 'Z'], "").replace('T', "-"));
                    *folder = failures.check(Path::new(&prefix), new_folder(&prefix));
                }
                folder.as_deref().inspect(|folder| write(folder, failures))
            }
        }
    }
}

/// In the current folder, or among the temporary ones if that cannot be written to.
fn new_folder(prefix: &str) -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix).rand_bytes(4);
    Ok(builder.tempdir_in(".").or_else(|_| builder.tempdir())?.keep())
}
