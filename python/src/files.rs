//! Lets Python respect the locks on the folder and the replay of a running match.

use std::{io::Read, path::PathBuf};

use phalanx::{FolderError, replays};
use pyo3::{
    exceptions::{PyBlockingIOError, PyPermissionError},
    prelude::*,
};

use crate::errors::failed;

/// A process that has just been killed keeps its folder locked for a moment, and a script may start the next one at once.
pub const LOCK_PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);

/// Keeps other matches out of a folder until it is released.
#[pyclass(module = "phalanx._native")]
pub struct FolderLock(Option<phalanx::FolderLock>);

#[pymethods]
impl FolderLock {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        py.detach(|| phalanx::FolderLock::take(&folder, LOCK_PATIENCE))
            .map(|lock| Self(Some(lock)))
            .map_err(folder_exception)
    }

    fn close(&mut self) {
        self.0 = None;
    }
}

pub fn folder_exception(error: FolderError) -> PyErr {
    match &error {
        FolderError::InUse(_) => PyBlockingIOError::new_err(error.to_string()),
        FolderError::Incomplete(files) => std::io::Error::new(files[0].kind, error.to_string()).into(),
        _ => failed(error),
    }
}

/// The first `most` bytes of a replay's file, unless a player is still writing it.
#[pyfunction]
pub fn read_replay(py: Python<'_>, file: PathBuf, most: u64) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    match py.detach(|| Ok(replays::open_file(&file)?.take(most).read_to_end(&mut bytes)?)) {
        Ok(_) => Ok(bytes),
        Err(replays::ReplayError::Io(error)) => {
            Err(std::io::Error::new(error.kind(), format!("cannot read {}: {error}", file.display())).into())
        }
        Err(error) => Err(PyPermissionError::new_err(format!("{}: {error}", file.display()))),
    }
}
