//! Opens replay files, except one that a player is still writing, which would show that player the whole map.

use std::{
    fs::File,
    io::{self, BufReader},
    path::Path,
};

use phalanx_engine::TurnNumber;

use crate::{Reader, ReplayError};

/// Opens a replay's file, unless a [`PlayerLock`] is on it.
pub fn open_file(path: impl AsRef<Path>) -> Result<File, ReplayError> {
    let file = File::open(path)?;
    if is_locked(&file)? { Err(ReplayError::InPlay) } else { Ok(file) }
}

#[cfg(not(windows))]
fn is_locked(file: &File) -> io::Result<bool> {
    use std::fs::TryLockError;

    match file.try_lock_shared() {
        Ok(()) => file.unlock().map(|()| false),
        Err(TryLockError::WouldBlock) => Ok(true),
        // Pipes and some file systems have no locks.
        Err(TryLockError::Error(_)) => Ok(false),
    }
}

/// Windows enforces locks. A shared one, however brief, would fail a write of a relay that is recording this file. So the test is a read.
#[cfg(windows)]
fn is_locked(mut file: &File) -> io::Result<bool> {
    use std::io::{Read, Seek};

    const ERROR_LOCK_VIOLATION: i32 = 33;
    // A pipe cannot be rewound.
    if !file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) || file.rewind().is_err() {
        return Ok(false);
    }
    match file.read(&mut [0]) {
        Err(error) if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION) => Ok(true),
        read => read.and_then(|_| file.rewind()).map(|()| false),
    }
}

/// Opens a replay's file as [`open_file`] does, and reads up to its first turn.
pub fn open_replay(path: impl AsRef<Path>) -> Result<Reader<BufReader<File>>, ReplayError> {
    Reader::open(BufReader::new(open_file(path)?))
}

/// The length of a replay's file, as [`count_turns`] finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TurnCount {
    /// The number of turns that can be read.
    pub intact: TurnNumber,
    /// Whether reading failed after those turns. A file that is only cut short is not damaged.
    pub is_damaged: bool,
}

/// Counts the turns of a replay's file without simulating them, for a progress bar or a timeline.
///
/// Returns `None` if the replay does not open, or if `path` is not a regular file: a pipe can be read only once.
pub fn count_turns(path: impl AsRef<Path>) -> Option<TurnCount> {
    if !path.as_ref().is_file() {
        return None;
    }
    let mut reader = open_replay(path).ok()?;
    let is_damaged = reader.skim().is_err();
    Some(TurnCount { intact: reader.summary().turns, is_damaged })
}

/// Marks a replay as that of a player who is still in the match, until it is dropped or the process ends.
///
/// It is the operating system's lock on the file, so it does not stop a player who copies the file.
#[derive(Debug)]
pub struct PlayerLock(File);

impl PlayerLock {
    /// Locks this file, where the file system has locks.
    pub fn on(file: &File) -> io::Result<Self> {
        // This blocks only for the moment in which `open_file` tests the lock.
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
