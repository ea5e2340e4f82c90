//! Finds a desync in the hash logs and desync reports that a tester brings, as `phalanx bisect` does.

mod compare;
mod findings;

use std::io::{BufRead, Read};

pub use findings::{Field, Findings, RecentCommand, Side, Source};
use phalanx_engine::state::MAX_FIELDS;

use crate::{BisectError, Bisection, DesyncReport, LogReader, REPLAY_SIGNATURE, REPORT_SIGNATURE, bisect};

/// The most files in one comparison.
pub const MAX_FILES: usize = 128;
/// The reports are all held in memory.
const MAX_REPORT_TOTAL: u64 = 1 << 30;

/// Why files cannot be compared. The message names those at fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct EvidenceError(String);

type Result<T> = std::result::Result<T, EvidenceError>;

fn fail<T>(message: impl Into<String>) -> Result<T> {
    Err(EvidenceError(message.into()))
}

/// A report, after the name of its file.
pub type NamedReport = (String, DesyncReport);

/// What a file is, by its first bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// It has no bytes.
    Empty,
    /// A replay.
    Replay,
    /// A desync report.
    Report,
    /// A hash log, or anything else: a log that was edited by hand need not begin in any special way.
    Other,
}

impl FileKind {
    /// The kind of the file that begins with these bytes.
    pub fn of(start: &[u8]) -> Self {
        match start {
            [] => Self::Empty,
            _ if start.starts_with(REPLAY_SIGNATURE) => Self::Replay,
            _ if start.starts_with(&REPORT_SIGNATURE[..4]) => Self::Report,
            _ => Self::Other,
        }
    }
}

/// The hash logs and desync reports of one match. Add them, then [compare the logs](Self::compare_logs), and then
/// [the reports](Self::compare_reports).
pub struct Evidence<R> {
    log_names: Vec<String>,
    logs: Vec<LogReader<R>>,
    reports: Vec<NamedReport>,
    report_bytes: u64,
}

impl<R> Default for Evidence<R> {
    fn default() -> Self {
        Self { log_names: Vec::new(), logs: Vec::new(), reports: Vec::new(), report_bytes: 0 }
    }
}

impl<R: BufRead> Evidence<R> {
    /// Adds a file of `size` bytes, and returns its kind. An empty file and a replay are left out.
    pub fn add(&mut self, name: &str, mut file: R, size: u64) -> Result<FileKind> {
        if self.logs.len() + self.reports.len() >= MAX_FILES {
            return fail(format!("at most {MAX_FILES} files can be compared"));
        }
        let kind = FileKind::of(file.fill_buf().or_else(|error| fail(format!("cannot read {name}: {error}")))?);
        match kind {
            FileKind::Empty | FileKind::Replay => {}
            FileKind::Report => {
                self.report_bytes += size;
                if self.report_bytes > MAX_REPORT_TOTAL {
                    return fail("the reports can take at most 1 GiB together");
                }
                let report = DesyncReport::read(file).or_else(|error| fail(format!("{name}: {error}")))?;
                self.reports.push((name.into(), report));
                if self.reports.iter().map(|(_, report)| report.fields.count()).sum::<usize>() > MAX_FIELDS {
                    return fail(format!("the reports can hold at most {MAX_FIELDS} values together"));
                }
            }
            FileKind::Other => {
                self.logs.push(LogReader::open(file).or_else(|error| fail(format!("{name}: {error}")))?);
                self.log_names.push(name.into());
            }
        }
        Ok(kind)
    }

    /// The reports that have been added.
    pub fn reports(&self) -> &[NamedReport] {
        &self.reports
    }

    /// Whether there are two files of one kind, which is the least that shows a difference without a replay.
    pub fn has_pair(&self) -> bool {
        self.logs.len() > 1 || self.reports.len() > 1
    }

    /// Checks that all files are of one match, and reads the logs to their first difference. `replay` is the name and the match's
    /// id of a replay that must be of that match too.
    pub fn compare_logs(&mut self, replay: Option<(String, String)>) -> Result<Findings> {
        let (mut findings, mut matches) = (Findings::default(), Vec::new());
        for (name, log) in self.log_names.iter().zip(&self.logs) {
            match log.header("match") {
                Some(id) => matches.push((name.clone(), id.to_lowercase())),
                None => findings.notes.push(format!("{name} has no `# match` line, so it may be of another match")),
            }
        }
        matches.extend(self.reports.iter().map(|(name, report)| (name.clone(), report.id.to_string())).chain(replay));
        if let Some((other, id)) = matches.iter().find(|(_, id)| *id != matches[0].1) {
            return fail(format!("{} and {other} are of different matches, {} and {id}", matches[0].0, matches[0].1));
        }
        findings.match_id = matches.first().map(|(_, id)| id.clone());
        self.reports.iter().try_for_each(|report| check_same_commands(&self.reports[0], report))?;

        let bisection = bisect_named(&mut self.logs, &self.log_names)?;
        findings.list_files(self, &bisection);
        findings.compared_turns = bisection.compared;
        if let Some(split) = &bisection.split {
            findings.adopt(split, &self.log_names);
            findings.notes.extend(compare::blame_snapshot(split, &bisection, &self.log_names));
        }
        Ok(findings)
    }

    /// Completes the findings with up to `limit` values that differ. `own` is this build's state of a turn on which a report
    /// differs from it. It fails if no two files have a turn in common.
    pub fn compare_reports(&self, findings: &mut Findings, own: Option<&NamedReport>, limit: usize) -> Result<()> {
        let reports = compare::choose_reports(&self.reports, own, &mut findings.notes);
        findings.compare_reports(&reports, limit);
        findings.weigh_relays_word(&self.reports, reports.len());
        if findings.compared_turns == 0 && findings.turn.is_none() {
            let advice = "For another turn's report, use `replay verify --report-at`";
            return fail(format!("no turn is in two of these logs, or two of these reports. {advice}"));
        }
        Ok(())
    }
}

/// Like [`bisect`], with the logs' names in any error.
pub fn bisect_named<R: Read>(logs: &mut [LogReader<R>], names: &[String]) -> Result<Bisection> {
    bisect(logs).or_else(|error| match &error {
        BisectError::Log(log, _) => fail(format!("{}: {error}", names[*log])),
        BisectError::OtherMatch([a, b]) | BisectError::OtherCommands([a, b], _) => {
            fail(format!("{} and {}: {error}", names[*a], names[*b]))
        }
    })
}

/// Fails if two reports have different commands for one turn, since their states then differ for no fault of the simulation.
pub fn check_same_commands((name, report): &NamedReport, (other_name, other): &NamedReport) -> Result<()> {
    match report.first_other_command(other) {
        Some(turn) => fail(format!("{name} and {other_name}: {}", BisectError::OtherCommands([0, 1], turn))),
        None => Ok(()),
    }
}
