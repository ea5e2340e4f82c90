//! Creates the files that commands write, and never destroys one unasked.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use phalanx::{engine::PlayerId, replays::HASH_LOG_SIGNATURE};

use crate::failure::Outside;

pub struct OutDir {
    path: PathBuf,
    force: bool,
}

impl OutDir {
    /// Refuses a folder that holds one of the files for these seats, unless forced.
    pub fn claim(path: &Path, force: bool, seats: impl Iterator<Item = PlayerId>) -> Result<Self> {
        let dir = Self { path: path.into(), force };
        for file in [dir.replay()].into_iter().chain(seats.map(|seat| dir.hash_log(seat))) {
            let advice = "choose another --out, or pass --force to overwrite it";
            ensure!(force || !file.exists(), "{} already exists: {advice}", file.display());
        }
        Ok(dir)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn replay(&self) -> PathBuf {
        self.path.join("match.replay")
    }

    pub fn hash_log(&self, player: PlayerId) -> PathBuf {
        self.path.join(format!("player-{player}.hashlog"))
    }

    pub fn create(&self, file: &Path) -> Result<File> {
        fs::create_dir_all(&self.path).with_context(|| cannot_create(&self.path))?;
        if self.force { File::create(file) } else { File::create_new(file) }.with_context(|| cannot_create(file))
    }
}

/// A hash log can be made again, so it may replace another. Any other file is likelier a slip of the hand.
pub fn create_hash_log(path: &Path) -> Result<File> {
    if path.is_file() {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(HASH_LOG_SIGNATURE.len() as u64).read_to_end(&mut start));
        read.with_context(|| cannot_create(path))?;
        let is_log = HASH_LOG_SIGNATURE.as_bytes().starts_with(&start);
        ensure!(is_log, "{} already exists and is not a hash log, so it is not overwritten", path.display());
    }
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| File::create(path))
        .with_context(|| cannot_create(path))
}

fn cannot_create(path: &Path) -> Outside {
    Outside(format!("cannot create {}", path.display()))
}
