//! Keeps a player from looking at the replay of the match that they are playing.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
};

use crate::ReplayError;

/// Opens a replay's file, unless a [`PlayerLock`] is on it.
pub fn open_file(path: impl AsRef<Path>) -> Result<File, ReplayError> {
    let file = File::open(path)?;
    match file.try_lock_shared() {
        Ok(()) => file.unlock()?,
        Err(TryLockError::WouldBlock) => return Err(ReplayError::InPlay),
        // A pipe has no locks, nor have some file systems.
        Err(TryLockError::Error(_)) => {}
    }
    Ok(file)
}

/// Marks a replay as that of a player who is still in the match, until it is dropped or the process ends.
///
/// It is the system's lock on the file, so it guards against a look, and not against a player who copies the file.
#[derive(Debug)]
pub struct PlayerLock(File);

impl PlayerLock {
    /// Locks this file, where the file system has locks.
    pub fn on(file: &File) -> io::Result<Self> {
        // It waits for no longer than `open_file` takes to look.
        file.lock().ok();
        file.try_clone().map(Self)
    }
}

impl Drop for PlayerLock {
    fn drop(&mut self) {
        // The writer's handle shares the lock, and may stay open for a while.
        self.0.unlock().ok();
    }
}
