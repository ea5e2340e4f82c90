//! Creates the files that commands write, and never destroys one unasked.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::failure::Outside;
use crate::{
    BUILD,
    engine::{MAX_PLAYERS, PlayerId},
    replays::{HASH_LOG_SIGNATURE, Metadata},
};

/// Ends the `build` line of a hash log that was made from a replay.
pub const PLAYBACK_MARK: &str = " (playback)";

pub const REFEREE_REPORT: &str = "referee.desync";
pub const ARRIVAL_LOG: &str = "arrivals.jsonl";

pub struct OutDir {
    path: PathBuf,
    force: bool,
}

impl OutDir {
    /// Refuses a folder that holds a match's files, unless forced.
    pub fn claim(path: &Path, force: bool) -> Result<Self> {
        ensure!(path.is_dir() || !path.exists(), "--out {} is not a folder", path.display());
        let dir = Self { path: path.into(), force };
        for file in dir.match_files() {
            let advice = "choose another --out, or pass --force to overwrite it";
            ensure!(force || !file.exists(), "{} already exists: {advice}", file.display());
        }
        Ok(dir)
    }

    fn match_files(&self) -> impl Iterator<Item = PathBuf> {
        let owners = (0..MAX_PLAYERS).map(|seat| Some(PlayerId(seat))).chain([None]);
        let files = owners.flat_map(|owner| ["hashlog", "desync"].map(|kind| self.path.join(file_of(owner, kind))));
        [self.replay(), self.path.join(REFEREE_REPORT), self.path.join(ARRIVAL_LOG)].into_iter().chain(files)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn replay(&self) -> PathBuf {
        self.path.join("match.replay")
    }

    pub fn hash_log(&self, player: Option<PlayerId>) -> PathBuf {
        self.path.join(file_of(player, "hashlog"))
    }

    /// Makes the folder, so that one that cannot be written fails before anybody has played.
    pub fn prepare(&self) -> Result<()> {
        let made = fs::create_dir_all(&self.path).and_then(|()| tempfile::tempfile_in(&self.path));
        made.map(drop).with_context(|| cannot_create(&self.path))
    }

    /// If forced, removes the files of an earlier match, so that none is taken for this one's.
    pub fn clear(&self) -> Result<()> {
        for file in self.match_files().filter(|_| self.force) {
            let older: Vec<_> = older_copies(&file).take_while(|copy| copy.exists()).collect();
            for file in older.into_iter().chain(file.exists().then_some(file)) {
                fs::remove_file(&file).with_context(|| cannot_create(&file))?;
            }
        }
        Ok(())
    }

    pub fn create(&self, file: &Path) -> Result<File> {
        File::create_new(file).with_context(|| cannot_create(file))
    }

    pub fn blame(&self) -> Outside {
        Outside(self.path.display().to_string())
    }
}

/// The name of a player's or a spectator's file.
pub fn file_of(player: Option<PlayerId>, kind: &str) -> String {
    player.map_or(format!("spectator.{kind}"), |player| format!("player-{player}.{kind}"))
}

fn older_copies(file: &Path) -> impl Iterator<Item = PathBuf> {
    (1..u32::MAX).map(|number| file.with_added_extension(number.to_string()))
}

/// If the file exists, it gets the first free name of `FILE.1`, `FILE.2` and so on.
pub fn set_aside(file: &Path) -> Result<()> {
    let free = older_copies(file).find(|copy| !copy.exists()).filter(|_| file.exists());
    free.map_or(Ok(()), |copy| fs::rename(file, copy)).with_context(|| cannot_create(file))
}

/// What a replay that is begun now says of itself.
pub fn metadata() -> Metadata {
    let mut metadata = Metadata::default();
    (metadata.date, metadata.build) = (Some(jiff::Timestamp::now().as_second()), BUILD.into());
    metadata
}

fn start_of(path: &Path) -> Result<String> {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(512).read_to_end(&mut start)).with_context(|| cannot_create(path))?;
    Ok(String::from_utf8_lossy(&start).into())
}

/// A log that was made from a replay can be made again, so it may be replaced. A player's own log is evidence.
pub fn create_playback_log(path: &Path) -> Result<File> {
    if path.is_file() {
        let start = start_of(path)?;
        let kind =
            if start.starts_with(HASH_LOG_SIGNATURE) { "is the log of a live match" } else { "is not a hash log" };
        let is_spare = start.is_empty() || start.starts_with(HASH_LOG_SIGNATURE) && start.contains(PLAYBACK_MARK);
        ensure!(is_spare, "{} already exists and {kind}, so it is not overwritten", path.display());
    }
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| File::create(path))
        .with_context(|| cannot_create(path))
}

/// Refuses a file that holds anything but a picture.
pub fn check_picture_file(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "{} is a folder: --out names the picture's file", path.display());
    let start = if path.is_file() { start_of(path)? } else { String::new() };
    let is_spare = start.is_empty() || start.starts_with("\u{fffd}PNG");
    ensure!(is_spare, "{} already exists and is not a PNG, so it is not overwritten", path.display());
    Ok(())
}

/// Refuses a file that holds anything but old tickets.
pub fn check_ticket_file(path: &Path) -> Result<()> {
    let start = if path.is_file() { start_of(path)? } else { String::new() };
    let is_spare = start.trim().is_empty() || start.starts_with("phx");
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
        let folder = std::path::absolute(path)?.with_file_name("");
        fs::create_dir_all(&folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        Ok(file.persist(path).map(drop)?)
    };
    write().with_context(|| cannot_create(path))
}

pub fn cannot_create(path: &Path) -> Outside {
    Outside(format!("cannot create {}", path.display()))
}
