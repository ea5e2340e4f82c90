//! Single files that a command is told to write. Only one of the same kind is ever replaced.

use std::{
    fs::{self, File},
    io::Read,
    path::Path,
};

use anyhow::{Result, ensure};
use phalanx_net::quic::Code;
use phalanx_replays::HASH_LOG_SIGNATURE;
use phalanx_session::folder::{cannot_create, write_private};

/// A process that has just been killed keeps its folder locked for a moment, and a script may start the next one at once.
pub const LOCK_PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);

/// Ends the `build` line of a hash log that was made from a replay.
pub const PLAYBACK_MARK: &str = " (playback)";

/// It is empty if there is no such file.
pub fn start_of(path: &Path) -> Result<String> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path).and_then(|file| file.take(512).read_to_end(&mut start)).map_err(cannot_create(path))?;
    }
    Ok(String::from_utf8_lossy(&start).into())
}

/// A log that was made from a replay can be made again, so it may be replaced. A player's own log is evidence.
pub fn create_playback_log(path: &Path) -> Result<File> {
    let start = start_of(path)?;
    let kind = if start.starts_with(HASH_LOG_SIGNATURE) { "is the log of a live match" } else { "is not a hash log" };
    let is_spare = start.is_empty() || start.starts_with(HASH_LOG_SIGNATURE) && start.contains(PLAYBACK_MARK);
    ensure!(is_spare, "{} already exists and {kind}, so it is not overwritten", path.display());
    let created = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
    Ok(created.map_err(cannot_create(path))?)
}

/// Refuses a file that holds anything but old tickets, codes or links.
pub fn check_ticket_file(path: &Path) -> Result<()> {
    let start = start_of(path)?;
    let is_spare = start.trim().is_empty()
        || start.starts_with("phx")
        || start.lines().next().is_some_and(|line| line.starts_with("http") && line.contains("/play.html#join="))
        || start.lines().next().is_some_and(|line| line.parse::<Code>().is_ok());
    ensure!(is_spare, "{} already exists and holds no tickets, so it is not overwritten", path.display());
    Ok(())
}

/// Writes a file that only its owner can read. It appears whole, so a script can wait for it.
pub fn write_secret(path: &Path, text: &str) -> Result<()> {
    let write = || {
        // A pipe or a device is written to, and not replaced.
        if path.exists() && !path.symlink_metadata()?.is_file() {
            return fs::write(path, text);
        }
        fs::create_dir_all(std::path::absolute(path)?.with_file_name(""))?;
        write_private(path, text)
    };
    Ok(write().map_err(cannot_create(path))?)
}
