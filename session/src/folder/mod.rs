//! The folder with a match's files: their names, their lock and their failures. No file in it is destroyed unasked.
//!
//! An `OnlineMatch` does all of this by itself. The module serves a driver of your own that wants the same files.

mod failures;
mod lock;
mod private;
mod reports;
mod seat;

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

pub use failures::{FileFailures, IncompleteFile};
pub use lock::FolderLock;
use phalanx_engine::{MAX_PLAYERS, PlayerId};
use phalanx_replays::Metadata;
pub use private::write_private;
pub(crate) use private::{name_draft, private_draft};
pub use reports::{add_divergence, add_report, write_report};
pub(crate) use seat::SeatDir;

use crate::BUILD;

/// The file with a referee's side of a healed desync.
pub const REFEREE_REPORT: &str = "referee.desync";
/// The file in which a relay notes when each aimed shot reached it.
pub const ARRIVAL_LOG: &str = "arrivals.jsonl";

/// Why the files of a match could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FolderError {
    /// Something else has the folder's name.
    #[error("{} is not a folder", .0.display())]
    NotAFolder(PathBuf),
    /// This file is of another match, and overwriting was not asked for.
    #[error("{} already exists, from another match", .0.display())]
    Occupied(PathBuf),
    /// A running match has its files there. Nor can two clients share a folder, because it holds the token of one seat.
    #[error("another process is using {} for a match that is still running", .0.display())]
    InUse(PathBuf),
    /// The system refused this file or folder.
    #[error("cannot create {}", .0.display())]
    Create(PathBuf, #[source] io::Error),
    /// These files could not be written in full.
    #[error("{}", Vec::from_iter(.0.iter().map(ToString::to_string)).join("; "))]
    Incomplete(Vec<IncompleteFile>),
}

/// For `map_err`: blames the system's error on this path.
pub fn cannot_create(path: &Path) -> impl FnOnce(io::Error) -> FolderError {
    |error| FolderError::Create(path.into(), error)
}

/// A folder that a match may write its files into.
pub struct OutDir {
    path: PathBuf,
    force: bool,
    lock: Option<FolderLock>,
}

impl OutDir {
    /// Refuses a folder that holds a match's files, unless forced.
    pub fn claim(path: &Path, force: bool) -> Result<Self, FolderError> {
        if path.exists() && !path.is_dir() {
            return Err(FolderError::NotAFolder(path.into()));
        }
        let dir = Self { path: path.into(), force, lock: None };
        let earlier = dir.match_files().find(|file| !force && file.exists());
        earlier.map_or(Ok(dir), |file| Err(FolderError::Occupied(file)))
    }

    fn match_files(&self) -> impl Iterator<Item = PathBuf> {
        let owners = (0..MAX_PLAYERS).map(|seat| Some(PlayerId(seat))).chain([None]);
        let files = owners.flat_map(|owner| ["hashlog", "desync"].map(|kind| self.path.join(file_of(owner, kind))));
        [self.replay(), self.path.join(REFEREE_REPORT), self.path.join(ARRIVAL_LOG)].into_iter().chain(files)
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path of the replay.
    pub fn replay(&self) -> PathBuf {
        self.path.join("match.replay")
    }

    /// The path of a player's hash log, or with `None` a spectator's.
    pub fn hash_log(&self, player: Option<PlayerId>) -> PathBuf {
        self.path.join(file_of(player, "hashlog"))
    }

    /// Makes the folder, so that one that cannot be written fails before anybody has played.
    pub fn prepare(&self) -> Result<(), FolderError> {
        let made = fs::create_dir_all(&self.path).and_then(|()| tempfile::tempfile_in(&self.path));
        made.map(drop).map_err(cannot_create(&self.path))
    }

    /// Keeps other matches out of the folder for as long as this lives. Call it before [`clear`](Self::clear). It waits up to
    /// `patience` for another process to let go.
    pub fn lock(&mut self, patience: Duration) -> Result<(), FolderError> {
        if self.lock.is_none() {
            self.lock = Some(FolderLock::take(&self.path, patience)?);
        }
        Ok(())
    }

    /// If forced, removes the files of an earlier match, so that none is taken for this one's.
    pub fn clear(&self) -> io::Result<()> {
        for file in self.match_files().filter(|_| self.force) {
            let older: Vec<_> = older_copies(&file).take_while(|copy| copy.exists()).collect();
            for file in older.into_iter().chain(file.exists().then_some(file)) {
                fs::remove_file(&file)?;
            }
        }
        Ok(())
    }
}

/// The name of a player's or a spectator's file.
fn file_of(player: Option<PlayerId>, kind: &str) -> String {
    player.map_or(format!("spectator.{kind}"), |player| format!("player-{player}.{kind}"))
}

fn older_copies(file: &Path) -> impl Iterator<Item = PathBuf> {
    (1..u32::MAX).map(|number| file.with_added_extension(number.to_string()))
}

/// If the file exists, it gets the first free name of `FILE.1`, `FILE.2` and so on.
fn set_aside(file: &Path) -> io::Result<()> {
    let free = older_copies(file).find(|copy| !copy.exists()).filter(|_| file.exists());
    free.map_or(Ok(()), |copy| fs::rename(file, copy))
}

/// What a replay that is begun now says of itself.
pub fn metadata() -> Metadata {
    let mut metadata = Metadata::default();
    metadata.date = SystemTime::UNIX_EPOCH.elapsed().ok().and_then(|since| since.as_secs().try_into().ok());
    metadata.build = BUILD.into();
    metadata
}
