//! The files of a match that could not be written in full.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use super::FolderError;
use crate::{BackgroundWriter, RecordingError};

/// A file that could not be written in full, as when the disk has filled up. The match goes on without it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is incomplete: {cause}", path.display())]
#[non_exhaustive]
pub struct IncompleteFile {
    /// The file.
    pub path: PathBuf,
    /// The kind of the system's error.
    pub kind: io::ErrorKind,
    /// That error in words.
    pub cause: String,
}

/// Collects the first failure of each file, also of those that are written in the background.
#[derive(Default)]
pub struct FileFailures {
    files: Vec<IncompleteFile>,
    polled: usize,
    writers: Vec<(PathBuf, BackgroundWriter)>,
}

impl FileFailures {
    /// Writes an opened file in the background, and notes its failure under this path. There is no writer if the file or its thread
    /// could not be had.
    pub fn write_in_background(&mut self, path: &Path, file: io::Result<File>) -> Option<BackgroundWriter> {
        let writer = self.check(path, file.and_then(BackgroundWriter::new))?;
        self.writers.push((path.into(), writer.clone()));
        Some(writer)
    }

    /// Whether those files have no bytes left to write.
    pub fn is_idle(&self) -> bool {
        self.writers.iter().all(|(_, writer)| writer.is_idle())
    }

    /// Waits until they have none.
    pub fn drain(&self) {
        for (_, writer) in &self.writers {
            // `poll` and `result` tell of a failure.
            writer.drain().ok();
        }
    }

    fn check_writers(&mut self) {
        let failed =
            self.writers.iter().filter_map(|(path, writer)| writer.check().err().map(|error| (path.clone(), error)));
        for (path, error) in Vec::from_iter(failed) {
            self.add(&path, &error);
        }
    }

    /// Notes that the file at `path` has failed.
    pub fn add(&mut self, path: &Path, error: &io::Error) {
        if self.files.iter().all(|file| file.path != path) {
            let file = IncompleteFile { path: path.into(), kind: error.kind(), cause: error.to_string() };
            tracing::info!("{file}");
            self.files.push(file);
        }
    }

    /// Takes over the failures that another has collected.
    pub fn merge(&mut self, other: Self) {
        for file in other.files {
            self.add(&file.path, &io::Error::new(file.kind, file.cause));
        }
    }

    /// Returns the value, or else notes that the file at `path` has failed.
    pub fn check<T>(&mut self, path: &Path, result: io::Result<T>) -> Option<T> {
        result.inspect_err(|error| self.add(path, error)).ok()
    }

    /// Takes the failure of a session that writes these two files.
    pub fn add_recording(&mut self, error: &RecordingError, replay: &Path, hash_log: &Path) {
        for error in error.each() {
            match error {
                RecordingError::Replay(cause) => self.add(replay, cause),
                RecordingError::HashLog(cause) => self.add(hash_log, cause),
                _ => {}
            }
        }
    }

    /// The oldest failure that has not been polled.
    pub fn poll(&mut self) -> Option<IncompleteFile> {
        self.check_writers();
        self.files.get(self.polled).cloned().inspect(|_| self.polled += 1)
    }

    /// An error that names every file that has failed, if any has.
    pub fn result(&mut self) -> Result<(), FolderError> {
        self.check_writers();
        if self.files.is_empty() { Ok(()) } else { Err(FolderError::Incomplete(self.files.clone())) }
    }
}
