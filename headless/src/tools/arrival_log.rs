//! The file in which a relay notes when each aimed shot reached it.

use std::{fs::File, io::Write, path::Path, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::failure::Outside;
use crate::{folder::ARRIVAL_LOG, net::ShotArrival};

/// A match without such shots leaves no file. A failure does not stop the match, and is told at its end.
pub struct ArrivalLog {
    path: Option<PathBuf>,
    file: Option<std::io::Result<File>>,
}

impl ArrivalLog {
    pub fn new(folder: Option<&Path>) -> Self {
        Self { path: folder.map(|folder| folder.join(ARRIVAL_LOG)), file: None }
    }

    pub fn write(&mut self, arrivals: impl IntoIterator<Item = ShotArrival>) {
        let Some(path) = &self.path else { return };
        let line = |ShotArrival { player, claim, arrived, turn, .. }: ShotArrival| {
            let (claimed, arrived) = (f64::from(claim.seen), f64::from(arrived));
            let line =
                json!({"player": player, "attack": claim.attack, "claimed": claimed, "arrived": arrived, "turn": turn});
            format!("{line}\n")
        };
        let lines: String = arrivals.into_iter().map(line).collect();
        if !lines.is_empty() {
            let file = self.file.take().unwrap_or_else(|| File::create_new(path));
            self.file = Some(file.and_then(|mut file| file.write_all(lines.as_bytes()).map(|()| file)));
        }
    }

    pub fn finish(self) -> Result<()> {
        let path = self.path.unwrap_or_default();
        self.file.transpose().map(drop).with_context(|| Outside(format!("cannot write {}", path.display())))
    }
}
