//! Keeps two running matches out of one folder.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
    thread::sleep,
    time::Duration,
};

use super::{FolderError, cannot_create};

/// A process that has just been killed may hold its lock for a moment longer.
const TRIES: u32 = 20;
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

/// Marks a folder as that of a running match, until it is dropped or the process ends. Not even an order to overwrite
/// replaces the files in such a folder.
#[derive(Debug)]
pub struct FolderLock {
    _handle: File,
}

impl FolderLock {
    /// Locks a folder that exists. Where the file system has no locks, the folder goes unguarded.
    pub fn take(folder: &Path) -> Result<Self, FolderError> {
        let handle = open(folder).map_err(cannot_create(folder))?;
        for _ in 0..TRIES {
            match handle.try_lock() {
                Err(TryLockError::WouldBlock) => sleep(BETWEEN_TRIES),
                _ => return Ok(Self { _handle: handle }),
            }
        }
        Err(FolderError::InUse(folder.into()))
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
