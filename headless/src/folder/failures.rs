//! The files of a match that could not be written in full.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::FolderError;
use crate::RecordingError;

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

/// It keeps the first failure of each file.
#[derive(Default)]
pub struct FileFailures {
    files: Vec<IncompleteFile>,
    polled: usize,
}

impl FileFailures {
    pub fn add(&mut self, path: &Path, error: &io::Error) {
        if self.files.iter().all(|file| file.path != path) {
            let file = IncompleteFile { path: path.into(), kind: error.kind(), cause: error.to_string() };
            tracing::error!("{file}");
            self.files.push(file);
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
        self.files.get(self.polled).cloned().inspect(|_| self.polled += 1)
    }

    /// An error that names every file that has failed, if any has.
    pub fn result(&self) -> Result<(), FolderError> {
        if self.files.is_empty() { Ok(()) } else { Err(FolderError::Incomplete(self.files.clone())) }
    }
}
