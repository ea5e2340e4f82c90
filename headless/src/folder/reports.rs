//! Desync reports on disk. An earlier one of the same name is set aside.

use std::{
    fs::{self, File},
    io::BufWriter,
    path::{Path, PathBuf},
};

use phalanx_replays::DesyncReport;

use super::{FolderError, REFEREE_REPORT, cannot_create, file_of, set_aside};
use crate::Divergence;

pub fn write_report(report: &DesyncReport, path: &Path) -> Result<(), FolderError> {
    let file = File::create_new(path).map_err(cannot_create(path))?;
    // A part of a report is of no use, and would stop `bisect` from reading the folder.
    report.write(BufWriter::new(file)).inspect_err(|_| drop(fs::remove_file(path))).map_err(cannot_create(path))
}

fn add_as(report: &DesyncReport, path: PathBuf) -> Result<PathBuf, FolderError> {
    set_aside(&path).and_then(|()| write_report(report, &path)).map(|()| path)
}

/// Returns the new file.
pub fn add_report(report: &DesyncReport, folder: &Path) -> Result<PathBuf, FolderError> {
    add_as(report, folder.join(file_of(report.player, "desync")))
}

pub fn add_divergence(divergence: &Divergence, folder: &Path) -> Result<[PathBuf; 2], FolderError> {
    Ok([add_report(&divergence.own, folder)?, add_as(&divergence.referee, folder.join(REFEREE_REPORT))?])
}
