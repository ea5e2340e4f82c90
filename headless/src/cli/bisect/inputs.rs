//! Sorts the files that a tester brings into hash logs and desync reports.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use phalanx::replays::{DesyncReport, LogReader, REPLAY_SIGNATURE, REPORT_SIGNATURE};

const MAX_FILES: usize = 128;
/// The reports are all held in memory.
const MAX_REPORT_TOTAL: u64 = 1 << 30;

pub type Log = LogReader<BufReader<File>>;

#[derive(Default)]
pub struct Inputs {
    pub log_paths: Vec<PathBuf>,
    pub logs: Vec<Log>,
    pub reports: Vec<(String, DesyncReport)>,
}

impl Inputs {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let paths = paths.iter().map(|path| files_in(path)).collect::<Result<Vec<_>>>()?.concat();
        ensure!(paths.len() <= MAX_FILES, "`bisect` compares at most {MAX_FILES} files, not {}", paths.len());
        let (mut inputs, mut report_bytes) = (Self::default(), 0);
        for path in paths {
            let (name, mut file) = (path.display().to_string(), read(&path)?);
            let start = file.fill_buf().with_context(|| format!("cannot read {name}"))?;
            if start.starts_with(REPLAY_SIGNATURE) {
                bail!("{name} is a replay: pass it as --replay");
            } else if start.starts_with(&REPORT_SIGNATURE[..4]) {
                report_bytes += path.metadata().map_or(0, |metadata| metadata.len());
                ensure!(report_bytes <= MAX_REPORT_TOTAL, "the reports can take at most 1 GiB together");
                inputs.reports.push((name.clone(), DesyncReport::read(file).context(name)?));
            } else {
                inputs.logs.push(LogReader::open(file).context(name)?);
                inputs.log_paths.push(path);
            }
        }
        Ok(inputs)
    }

    /// The name and the match of each file that gives one.
    pub fn matches(&self) -> impl Iterator<Item = (String, String)> {
        let logs = self.log_paths.iter().zip(&self.logs);
        let logs =
            logs.filter_map(|(path, log)| Some((path.display().to_string(), log.header("match")?.to_lowercase())));
        logs.chain(self.reports.iter().map(|(name, report)| (name.clone(), report.id.to_string())))
    }
}

fn read(path: &Path) -> Result<BufReader<File>> {
    File::open(path).map(BufReader::new).with_context(|| format!("cannot read {}", path.display()))
}

pub fn open_log(path: &Path) -> Result<Log> {
    LogReader::open(read(path)?).with_context(|| path.display().to_string())
}

/// A folder stands for its logs and reports.
fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.with_context(|| format!("cannot read {}", path.display()))?;
    let is_evidence = |name: &str| name.split('.').skip(1).any(|part| part == "hashlog" || part == "desync");
    files.retain(|file| file.file_name().is_some_and(|name| is_evidence(&name.to_string_lossy().to_lowercase())));
    ensure!(!files.is_empty(), "{} holds no .hashlog and no .desync file", path.display());
    files.sort();
    Ok(files)
}
