//! Opens the hash logs and desync reports that a tester brings, or their folders.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::BufReader,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use phalanx_replays::{
    LogReader,
    evidence::{Evidence, FileKind, MAX_FILES},
};

use crate::tools::output::note;

pub type Log = LogReader<BufReader<File>>;

#[derive(Default)]
pub struct Inputs {
    pub log_paths: Vec<PathBuf>,
    pub evidence: Evidence<BufReader<File>>,
}

impl Inputs {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let paths = paths.iter().map(|path| files_in(path)).collect::<Result<Vec<_>>>()?.concat();
        ensure!(paths.len() <= MAX_FILES, "`bisect` compares at most {MAX_FILES} files, not {}", paths.len());
        let mut seen = BTreeSet::new();
        for path in paths.iter().filter(|path| path.canonicalize().is_ok_and(|real| !seen.insert(real))) {
            note(format_args!("warning: {} is given twice", path.display()));
        }
        let mut inputs = Self::default();
        for path in paths {
            let (name, size) = (path.display().to_string(), path.metadata().map_or(0, |metadata| metadata.len()));
            match inputs.evidence.add(&name, read(&path)?, size)? {
                FileKind::Empty => note(format_args!("warning: {name} is empty, and is left out")),
                FileKind::Replay => bail!("{name} is a replay: pass it as --replay"),
                FileKind::Report => {}
                FileKind::Other => inputs.log_paths.push(path),
            }
        }
        Ok(inputs)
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
    ensure!(
        !files.is_empty(),
        "{0} holds no .hashlog and no .desync file. For its folders, pass {0}/*",
        path.display()
    );
    files.sort();
    Ok(files)
}
