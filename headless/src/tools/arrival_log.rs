//! The file in which a relay notes when each aimed shot reached it.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use phalanx_net::ShotArrival;
use phalanx_session::folder::{ARRIVAL_LOG, FileFailures};
use serde_json::json;

/// A match without such shots leaves no file.
pub struct ArrivalLog {
    /// There is none without a folder, or once the file has failed.
    path: Option<PathBuf>,
    file: Option<File>,
}

impl ArrivalLog {
    pub fn new(folder: Option<&Path>) -> Self {
        Self { path: folder.map(|folder| folder.join(ARRIVAL_LOG)), file: None }
    }

    pub fn write(&mut self, arrivals: impl IntoIterator<Item = ShotArrival>, failures: &mut FileFailures) {
        let Some(path) = &self.path else { return };
        let line = |ShotArrival { player, claim, arrived, turn, .. }: ShotArrival| {
            let (claimed, arrived) = (f64::from(claim.seen), f64::from(arrived));
            let line =
                json!({"player": player, "attack": claim.attack, "claimed": claimed, "arrived": arrived, "turn": turn});
            format!("{line}\n")
        };
        let lines: String = arrivals.into_iter().map(line).collect();
        if !lines.is_empty() {
            let file = self.file.take().map_or_else(|| File::create_new(path), Ok);
            self.file = failures.check(path, file.and_then(|mut file| file.write_all(lines.as_bytes()).map(|()| file)));
            self.path.take_if(|_| self.file.is_none());
        }
    }
}
