//! Keeps two running matches out of one folder.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

use super::{FolderError, cannot_create};

const BETWEEN_TRIES: Duration = Duration::from_millis(25);

/// Marks a folder as that of a running match, until it is dropped or the process ends. Not even an order to overwrite
/// replaces the files in such a folder.
#[derive(Debug)]
pub struct FolderLock {
    _handle: File,
}

impl FolderLock {
    /// Locks a folder that exists. A process that has just been killed keeps its lock for a moment, so this tries for up to
    /// `patience`. Where the file system has no locks, the folder goes unguarded.
    pub fn take(folder: &Path, patience: Duration) -> Result<Self, FolderError> {
        let (handle, began) = (open(folder).map_err(cannot_create(folder))?, Instant::now());
        while let Err(TryLockError::WouldBlock) = handle.try_lock() {
            if began.elapsed() >= patience {
                return Err(FolderError::InUse(folder.into()));
            }
            sleep(BETWEEN_TRIES);
        }
        Ok(Self { _handle: handle })
    }
}

/// Only Unix can lock the folder itself.
fn open(folder: &Path) -> io::Result<File> {
    if cfg!(unix) {
        File::open(folder)
    } else {
        File::options().create(true).append(true).read(true).open(folder.join(".lock"))
    }
}
