//! Lists the replays in a folder, and indexes the one that a tab opens.

use std::{
    path::{self, Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::SystemTime,
};

use phalanx_engine::Workers;
use phalanx_replays::{ReplayError, open_replay};
use phalanx_rts::RtsGame;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::{
    describe::{self, name_of},
    index::MatchIndex,
    match_info::DesyncInfo,
};

const MAX_REPLAYS: usize = 10_000;
const MAX_ENTRIES: usize = 200_000;
const MAX_DEPTH: usize = 4;
/// This many indexes outlive their tabs, so that reloading a page does not index its replay again.
const KEPT_INDEXES: usize = 2;

/// A file's path, size and time of modification, which show whether its index is still valid.
type FileVersion = (PathBuf, u64, Option<SystemTime>);

/// A folder whose replays are listed, and indexed when they are opened.
pub struct ReplayFolder {
    root: PathBuf,
    workers: Workers,
    index: fn(&Path, String, Option<DesyncInfo>, &Workers) -> Result<MatchIndex, ReplayError>,
    facts: fn(&Path) -> Result<Value, ReplayError>,
    /// The indexes of the replays that were opened last, newest first.
    kept: Mutex<Vec<(FileVersion, MatchIndex)>>,
}

impl ReplayFolder {
    /// The folder is read again for each listing, so new replays appear. `workers` run the simulations.
    pub fn new<G: RtsGame>(root: &Path, workers: &Workers) -> Self {
        Self {
            root: path::absolute(root).unwrap_or(root.into()),
            workers: workers.clone(),
            index: MatchIndex::from_replay::<G>,
            facts: replay_facts::<G>,
            kept: Mutex::default(),
        }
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
        let row = |(name, path): (String, PathBuf)| match (self.facts)(&path) {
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

    /// Returns the index of a replay. Only a name from the listing is accepted, so no path from a page reaches the
    /// disk.
    pub(crate) fn open(&self, name: &str) -> Result<MatchIndex, String> {
        let found = self.replays().0.into_iter().find(|(listed, _)| listed == name);
        let (_, path) = found.ok_or_else(|| format!("the folder has no replay {name:?}"))?;
        let metadata = path.metadata().map_err(|error| format!("cannot open {name}: {error}"))?;
        let version = (path, metadata.len(), metadata.modified().ok());
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept.extract_if(.., |(known, _)| *known == version).next().map(|(_, index)| index);
        let index = known.map_or_else(|| (self.index)(&version.0, name.into(), None, &self.workers), Ok);
        let index = index.map_err(|error| format!("cannot open {name}: {error}"))?;
        kept.truncate(KEPT_INDEXES - 1);
        kept.insert(0, (version, index.clone()));
        Ok(index)
    }
}

/// The facts that the listing shows about one replay.
fn replay_facts<G: RtsGame>(path: &Path) -> Result<Value, ReplayError> {
    let mut reader = open_replay(path)?;
    reader.setup::<G>()?;
    let result = match reader.skim() {
        Ok(summary) => {
            summary.conclusion.map_or("cut short".into(), |it| describe::result(it, &reader.header().metadata))
        }
        Err(error) => error.to_string(),
    };
    let (header, metadata) = (reader.header(), &reader.header().metadata);
    Ok(json!({
        "date": metadata.date, "map": metadata.map, "result": result,
        "players": Vec::from_iter(header.terms.seats().map(|seat| name_of(metadata, seat))),
        "seconds": reader.summary().turns / header.terms.rate.per_second(),
    }))
}
