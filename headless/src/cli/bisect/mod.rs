//! `phalanx bisect`

mod findings;
mod inputs;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, value_parser};
use findings::{Findings, Side, Source};
use inputs::{Inputs, Log, open_log};
use phalanx::{
    engine::{TurnNumber, state::Fields},
    replays::{BisectError, Bisection, DesyncReport, Split, bisect},
};
use tempfile::NamedTempFile;

use crate::{
    failure::{Outside, Verdict},
    output::Output,
    replay_file,
    rerun::Rerun,
    tuning::Tuning,
};

const THIS_BUILD: &str = "this build";

#[derive(Args)]
pub struct Bisect {
    /// Hash logs, .desync reports, or folders of them
    #[arg(required = true, value_name = "LOG")]
    files: Vec<PathBuf>,
    /// Play this replay of the match again, to see whom this build agrees with
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// The most fields to show, up to 100000
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(..=100_000))]
    limit: u32,
    #[command(flatten)]
    tuning: Tuning,
}

impl Bisect {
    pub fn run(self, output: Output) -> Result<Verdict> {
        let mut inputs = Inputs::open(&self.files)?;
        let mut findings = self.check(&inputs)?;
        let names: Vec<String> = inputs.log_paths.iter().map(|path| path.display().to_string()).collect();
        let bisection = compare_logs(&mut inputs.logs, &names)?;
        findings.list_files(&inputs, &names, &bisection);
        findings.compared_turns = bisection.compared;
        bisection.split.iter().for_each(|split| findings.adopt(split, &names));

        let mut reports: Vec<_> = fellows(&inputs.reports, &mut findings.notes);
        let own = self.replay.as_ref().map(|path| self.consult(path, &inputs, &reports, &mut findings)).transpose()?;
        let own = own.flatten().map(|report| (THIS_BUILD.to_string(), report));
        if let Some(own) = &own {
            let agreeing = reports.iter().filter(|(_, report)| report.hash == own.1.hash).map(|(name, _)| name.clone());
            findings.this_build_agrees_with.get_or_insert_default().extend(agreeing);
            // Reports that differ speak for themselves. Otherwise this build is the other side.
            reports.extend(reports.iter().all(|(_, report)| report.hash == reports[0].1.hash).then_some(own));
        }
        findings.compare_reports(&reports, self.limit as usize);
        if findings.compared_turns == 0 && findings.turn.is_none() {
            let advice = "For another turn's report, use `replay verify --report-at`";
            bail!("no turn is in two of these logs, or two of these reports. {advice}");
        }
        output.print(&findings, |out| findings.describe(out))?;
        Ok(if findings.turn.is_some() { Verdict::Mismatch } else { Verdict::Fine })
    }

    fn check(&self, inputs: &Inputs) -> Result<Findings> {
        ensure!(
            self.replay.is_some() || inputs.logs.len() > 1 || inputs.reports.len() > 1,
            "`bisect` needs two hash logs, two desync reports, or one of either and --replay"
        );
        let mut matches: Vec<_> = inputs.matches().collect();
        let mut findings = Findings::default();
        if matches.len() < inputs.logs.len() + inputs.reports.len() {
            findings.notes.push("a log has no `# match` line, so it may be of another match".into());
        }
        if let Some(path) = &self.replay {
            let mut files = inputs.log_paths.iter().chain([path]);
            ensure!(
                files.all(|file| file.is_file() || !file.exists()),
                "with --replay the files are read twice, so none can be a pipe"
            );
            matches.push((path.display().to_string(), replay_file::open(path)?.header().id.to_string()));
        }
        match matches.iter().find(|(_, id)| *id != matches[0].1) {
            Some((other, id)) => {
                bail!("{} and {other} are of different matches, {} and {id}", matches[0].0, matches[0].1)
            }
            None => Ok(findings),
        }
    }

    /// Plays the replay, and compares it with the logs. Returns this build's state at the reports' turn.
    fn consult(
        &self,
        path: &Path,
        inputs: &Inputs,
        reports: &[&(String, DesyncReport)],
        findings: &mut Findings,
    ) -> Result<Option<DesyncReport>> {
        let (workers, state_turn) = (self.tuning.workers()?, reports.first().map(|(_, report)| report.state_turn));
        let cannot = || Outside("cannot write a temporary file".into());
        let own_log = NamedTempFile::new().with_context(cannot)?;
        let play_to = |last: TurnNumber, findings: &mut Findings, with_log: bool| -> Result<Option<DesyncReport>> {
            let (mut rerun, mut state) = (Rerun::start(path, &workers)?, None);
            if with_log {
                rerun.log_to(own_log.reopen().with_context(cannot)?, own_log.path())?;
            }
            while rerun.playback.simulation().next_turn() <= last
                && let Some(turn) = rerun.step()?
            {
                if findings.turn == Some(turn) {
                    findings.show_commands_of(&rerun.report()?);
                }
                state = if state_turn == Some(turn) { Some(rerun.report()?) } else { state };
            }
            rerun.finish().map(|()| state)
        };
        let last_logged = findings.files.iter().filter_map(|file| file.turns).map(|(_, last)| last).max();
        let state = play_to(findings.turn.or(last_logged).max(state_turn).unwrap_or(0), findings, true)?;
        if state_turn.is_some() && state.is_none() {
            findings.notes.push("the replay ends before the reports' turn".into());
        }
        if inputs.logs.is_empty() {
            return Ok(state);
        }

        let paths = inputs.log_paths.iter().map(PathBuf::as_path).chain([own_log.path()]);
        let mut logs: Vec<Log> = paths.map(open_log).collect::<Result<_>>()?;
        let mut names: Vec<String> = inputs.log_paths.iter().map(|path| path.display().to_string()).collect();
        names.push(path.display().to_string());
        let (bisection, own) = (compare_logs(&mut logs, &names)?, names.len() - 1);
        names[own] = THIS_BUILD.into();
        findings.compared_turns = findings.compared_turns.max(bisection.compared);
        let allies = match &bisection.split {
            Some(split) => split.sides.iter().map(|(side, _)| side.clone()).find(|side| side.contains(&own)),
            None => Some((0..own).collect()).filter(|_| bisection.spans[own].is_some()),
        };
        findings.this_build_agrees_with =
            allies.map(|side| side.iter().filter(|log| **log != own).map(|log| names[*log].clone()).collect());
        match (&bisection.split, findings.turn) {
            _ if findings.this_build_agrees_with.is_none() => {
                findings.notes.push("the replay ends before that turn".into())
            }
            (Some(split), Some(turn)) if split.turn < turn => {
                findings.notes.push(format!("this build parts from all the logs earlier, on turn {}", split.turn));
            }
            (Some(split), None) => {
                findings.adopt(split, &names);
                play_to(split.turn, findings, false)?;
            }
            _ => {}
        }
        Ok(state)
    }
}

fn compare_logs(logs: &mut [Log], names: &[String]) -> Result<Bisection> {
    bisect(logs).map_err(|error| match &error {
        BisectError::Log(log, _) => anyhow!("{}: {error}", names[*log]),
        BisectError::OtherMatch([a, b]) | BisectError::OtherCommands([a, b], _) => {
            anyhow!("{} and {}: {error}", names[*a], names[*b])
        }
        _ => error.into(),
    })
}

/// The reports of the turn that most of them hold.
fn fellows<'a>(reports: &'a [(String, DesyncReport)], notes: &mut Vec<String>) -> Vec<&'a (String, DesyncReport)> {
    let of_turn = |turn: TurnNumber| reports.iter().filter(move |(_, report)| report.state_turn == turn);
    let turns = reports.iter().map(|(_, report)| report.state_turn);
    let Some(turn) = turns.min_by_key(|turn| (std::cmp::Reverse(of_turn(*turn).count()), *turn)) else {
        return Vec::new();
    };
    for (name, DesyncReport { desync_turn, state_turn, .. }) in reports {
        if let Some(wanted) = desync_turn.filter(|wanted| wanted != state_turn) {
            notes.push(format!("{name} no longer held the state of turn {wanted}, and has that of turn {state_turn}"));
        }
        if *state_turn != turn {
            notes.push(format!("{name} is left out, because its state is of turn {state_turn} and not {turn}"));
        }
    }
    of_turn(turn).collect()
}

impl Findings {
    fn list_files(&mut self, inputs: &Inputs, names: &[String], bisection: &Bisection) {
        for ((log, name), turns) in inputs.logs.iter().zip(names).zip(&bisection.spans) {
            let [build, platform, threads, simd] =
                ["build", "platform", "threads", "simd"].map(|key| log.header(key).map(String::from));
            self.files.push(Source { file: name.clone(), build, platform, threads, simd, turns: *turns });
        }
        self.files.extend(inputs.reports.iter().map(|(name, report)| Source {
            file: name.clone(),
            build: Some(report.build.clone()),
            platform: Some(report.platform.clone()),
            threads: Some(report.threads.to_string()),
            simd: Some(if report.has_vectors { "auto" } else { "off" }.into()),
            turns: Some((report.state_turn, report.state_turn)),
        }));
    }

    fn adopt(&mut self, split: &Split, names: &[String]) {
        (self.turn, self.exact, self.agrees_again) = (Some(split.turn), split.is_exact, split.agrees_again);
        self.sections.clone_from(&split.sections);
        let side = |(logs, hash): &(Vec<usize>, u64)| Side {
            hash: format!("{hash:016x}"),
            files: logs.iter().map(|log| names[*log].clone()).collect(),
        };
        self.sides = split.sides.iter().map(side).collect();
    }

    fn compare_reports(&mut self, reports: &[&(String, DesyncReport)], limit: usize) {
        let Some((_, first)) = reports.first() else { return };
        let named_turn = reports.iter().filter_map(|(_, report)| report.desync_turn).min();
        self.compared_turns = self.compared_turns.max((reports.len() > 1).into());
        if reports.iter().all(|(_, report)| report.hash == first.hash) {
            match named_turn {
                Some(turn) if reports.len() > 1 => {
                    self.notes.push(format!("the relay saw a desync on turn {turn}, but these states agree"))
                }
                Some(turn) if self.turn.is_none() => (self.turn, self.exact) = (Some(turn), true),
                _ => {}
            }
            return;
        }
        let (fields, count) = Fields::compare(&Vec::from_iter(reports.iter().map(|(_, report)| &report.fields)), limit);
        (self.fields, self.field_count) = (fields.into_iter().map(Into::into).collect(), count);
        (self.fields_turn, self.fields_from) =
            (Some(first.state_turn), reports.iter().map(|(name, _)| name.clone()).collect());
        if self.commands.is_empty() {
            self.show_commands_of(first);
        }
        if self.turn.is_some() {
            return;
        }
        (self.turn, self.exact) =
            (named_turn.or(Some(first.state_turn)), named_turn.is_some() || first.state_turn == 0);
        let differs =
            |index: &usize| reports.iter().any(|(_, other)| other.sections.get(*index) != first.sections.get(*index));
        self.sections =
            (0..first.sections.len()).filter(differs).map(|index| first.sections[index].0.clone()).collect();
        for (name, report) in reports {
            match self.sides.iter_mut().find(|side| side.hash == report.hash.to_string()) {
                Some(side) => side.files.push(name.clone()),
                None => self.sides.push(Side { hash: report.hash.to_string(), files: vec![name.clone()] }),
            }
        }
        self.sides.sort_by_key(|side| std::cmp::Reverse(side.files.len()));
    }
}
