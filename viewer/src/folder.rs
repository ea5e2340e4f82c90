//! The replays in a folder.

use std::{
    path::{self, Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::SystemTime,
};

use phalanx_engine::Workers;
use phalanx_replays::ReplayError;
use phalanx_rts::World;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::{Tape, indexer, words::name_of};

const MAX_REPLAYS: usize = 10_000;
const MAX_ENTRIES: usize = 200_000;
const MAX_DEPTH: usize = 4;
/// A tape outlives its tabs, so that a reload does not index it again.
const KEPT_TAPES: usize = 2;

/// A file, as long as it does not change.
type Version = (PathBuf, u64, Option<SystemTime>);

/// A folder whose replays are listed, and indexed when they are opened.
pub struct Folder {
    root: PathBuf,
    workers: Workers,
    /// Newest first.
    kept: Mutex<Vec<(Version, Tape)>>,
}

impl Folder {
    /// It is read anew for each listing.
    pub fn new(root: &Path, workers: &Workers) -> Self {
        Self { root: path::absolute(root).unwrap_or(root.into()), workers: workers.clone(), kept: Mutex::default() }
    }

    /// Each replay's name and path, and whether a limit has left any out.
    fn replays(&self) -> (Vec<(String, PathBuf)>, bool) {
        let mut walk = WalkDir::new(&self.root).max_depth(MAX_DEPTH).into_iter();
        let paths = walk.by_ref().take(MAX_ENTRIES).flatten().map(|entry| entry.into_path());
        let is_replay =
            |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("replay")) && path.is_file();
        let named = |path: PathBuf| (path.strip_prefix(&self.root).unwrap_or(&path).display().to_string(), path);
        let mut replays: Vec<_> = paths.filter(is_replay).map(named).collect();
        replays.sort();
        let is_partial = replays.len() > MAX_REPLAYS || walk.next().is_some();
        replays.truncate(MAX_REPLAYS);
        (replays, is_partial)
    }

    pub(crate) fn list(&self) -> Value {
        let (replays, is_partial) = self.replays();
        let row = |(name, path): (String, PathBuf)| match describe(&path) {
            Ok(facts) => json!({"name": name, "facts": facts}),
            Err(error) => json!({"name": name, "error": error.to_string()}),
        };
        let limits = format!("The list is partial: it takes {MAX_REPLAYS} replays from among {MAX_ENTRIES} files.");
        json!({
            "folder": self.root.display().to_string(),
            "replays": Vec::from_iter(replays.into_iter().map(row)),
            "note": is_partial.then_some(limits),
        })
    }

    /// Only a name from the list opens, so no path from a page ever reaches the disk.
    pub(crate) fn open(&self, name: &str) -> Result<Tape, String> {
        let found = self.replays().0.into_iter().find(|(listed, _)| listed == name);
        let (_, path) = found.ok_or_else(|| format!("the folder has no replay {name:?}"))?;
        let metadata = path.metadata().map_err(|error| format!("cannot open {name}: {error}"))?;
        let version = (path, metadata.len(), metadata.modified().ok());
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept.extract_if(.., |(known, _)| *known == version).next().map(|(_, tape)| tape);
        let tape = known.map_or_else(|| Tape::index(&version.0, name.into(), None, &self.workers), Ok);
        let tape = tape.map_err(|error| format!("cannot open {name}: {error}"))?;
        kept.truncate(KEPT_TAPES - 1);
        kept.insert(0, (version, tape.clone()));
        Ok(tape)
    }
}

fn describe(path: &Path) -> Result<Value, ReplayError> {
    let mut reader = indexer::open(path)?;
    reader.setup::<World>()?;
    let result = match reader.skim() {
        Ok(summary) => summary.conclusion.map_or("cut short".into(), |conclusion| conclusion.to_string()),
        Err(error) => error.to_string(),
    };
    let (header, metadata) = (reader.header(), &reader.header().metadata);
    Ok(json!({
        "date": metadata.date, "map": metadata.map, "result": result,
        "players": Vec::from_iter(header.terms.seats().map(|seat| name_of(metadata, seat))),
        "seconds": reader.summary().turns / header.terms.rate.per_second(),
    }))
}
