//! Desync reports on disk. An earlier one of the same name is set aside.

use std::{
    fs::{self, File},
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use phalanx_replays::DesyncReport;

use super::{FileFailures, REFEREE_REPORT, file_of, set_aside};
use crate::Divergence;

/// Writes a report into a file that does not exist yet.
pub fn write_report(report: &DesyncReport, path: &Path) -> io::Result<()> {
    // A part of a report is of no use, and would stop `bisect` from reading the folder.
    report.write(BufWriter::new(File::create_new(path)?)).inspect_err(|_| drop(fs::remove_file(path)))
}

fn add_as(report: &DesyncReport, path: PathBuf, failures: &mut FileFailures) -> Option<PathBuf> {
    failures.check(&path, set_aside(&path).and_then(|()| write_report(report, &path))).map(|()| path)
}

/// Adds a peer's report to a folder. Returns the new file, if it was written.
pub fn add_report(report: &DesyncReport, folder: &Path, failures: &mut FileFailures) -> Option<PathBuf> {
    add_as(report, folder.join(file_of(report.player, "desync")), failures)
}

/// Adds both sides of a healed desync to a folder. Returns the files that were written.
pub fn add_divergence(divergence: &Divergence, folder: &Path, failures: &mut FileFailures) -> Vec<PathBuf> {
    let own = add_report(&divergence.own, folder, failures);
    own.into_iter().chain(add_as(&divergence.referee, folder.join(REFEREE_REPORT), failures)).collect()
}
