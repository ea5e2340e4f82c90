//! Sorts the files that a tester brings into hash logs and desync reports.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use phalanx_engine::state::MAX_FIELDS;
use phalanx_replays::{BisectError, Bisection, DesyncReport, LogReader, REPLAY_SIGNATURE, REPORT_SIGNATURE, bisect};

use crate::tools::output::note;

const MAX_FILES: usize = 128;
/// The reports are all held in memory.
const MAX_REPORT_TOTAL: u64 = 1 << 30;

pub type Log = LogReader<BufReader<File>>;

/// A report and its file.
pub type Named = (String, DesyncReport);

#[derive(Default)]
pub struct Inputs {
    pub log_paths: Vec<PathBuf>,
    pub logs: Vec<Log>,
    pub reports: Vec<Named>,
}

impl Inputs {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let paths = paths.iter().map(|path| files_in(path)).collect::<Result<Vec<_>>>()?.concat();
        ensure!(paths.len() <= MAX_FILES, "`bisect` compares at most {MAX_FILES} files, not {}", paths.len());
        let mut seen = BTreeSet::new();
        for path in paths.iter().filter(|path| path.canonicalize().is_ok_and(|real| !seen.insert(real))) {
            note(format_args!("warning: {} is given twice", path.display()));
        }
        let (mut inputs, mut report_bytes) = (Self::default(), 0);
        for path in paths {
            let (name, mut file) = (path.display().to_string(), read(&path)?);
            let start = file.fill_buf().with_context(|| format!("cannot read {name}"))?;
            if start.is_empty() {
                note(format_args!("warning: {name} is empty, and is left out"));
            } else if start.starts_with(REPLAY_SIGNATURE) {
                bail!("{name} is a replay: pass it as --replay");
            } else if start.starts_with(&REPORT_SIGNATURE[..4]) {
                report_bytes += path.metadata().map_or(0, |metadata| metadata.len());
                ensure!(report_bytes <= MAX_REPORT_TOTAL, "the reports can take at most 1 GiB together");
                inputs.reports.push((name.clone(), DesyncReport::read(file).context(name)?));
                let values: usize = inputs.reports.iter().map(|(_, report)| report.fields.count()).sum();
                ensure!(values <= MAX_FIELDS, "the reports can hold at most {MAX_FIELDS} values together");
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

pub fn compare_logs(logs: &mut [Log], names: &[String]) -> Result<Bisection> {
    bisect(logs).map_err(|error| match &error {
        BisectError::Log(log, _) => anyhow!("{}: {error}", names[*log]),
        BisectError::OtherMatch([a, b]) | BisectError::OtherCommands([a, b], _) => {
            anyhow!("{} and {}: {error}", names[*a], names[*b])
        }
        _ => error.into(),
    })
}

pub fn check_same_commands((name, report): &Named, (other_name, other): &Named) -> Result<()> {
    match report.first_other_command(other) {
        Some(turn) => bail!("{name} and {other_name}: {}", BisectError::OtherCommands([0, 1], turn)),
        None => Ok(()),
    }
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
