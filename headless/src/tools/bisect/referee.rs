//! Plays the replay, and sets this build against each log and report.

use std::path::Path;

use anyhow::{Context, Result};
use phalanx_engine::{Game, TurnNumber, Workers};
use phalanx_replays::{
    Split,
    evidence::{Findings, NamedReport, bisect_named, check_same_commands},
};
use tempfile::NamedTempFile;

use super::inputs::{Inputs, open_log};
use crate::tools::{failure::Outside, replay_file::warn_if_cut, rerun::Rerun};

const THIS_BUILD: &str = "this build";

/// Returns this build's state at the first turn on which a report differs from it.
pub fn consult<G: Game>(
    replay: &Path,
    workers: &Workers,
    inputs: &Inputs,
    findings: &mut Findings,
) -> Result<Option<NamedReport>> {
    let cannot = || Outside("cannot write a temporary file".into());
    let own_log = NamedTempFile::new().with_context(cannot)?;
    let mut rerun = Rerun::<G>::start(replay, workers)?;
    rerun.log_to(own_log.reopen().with_context(cannot)?, own_log.path())?;

    let last_of_files = findings.files.iter().filter_map(|file| file.turns).map(|(_, last)| last).max();
    let last_reported = inputs.evidence.reports().iter().map(|(_, report)| report.state_turn).max();
    let last = findings.turn.or(last_of_files).max(last_reported).unwrap_or(0);
    let (mut agreeing, mut opponent, mut damage) = (Vec::new(), None, None);
    while rerun.playback.simulation().next_turn() <= last
        && let Some(turn) = rerun.step().unwrap_or_else(|error| damage.replace(error).and(None))
    {
        if findings.turn == Some(turn) {
            findings.show_commands_of(&rerun.report()?);
        }
        for named in inputs.evidence.reports().iter().filter(|(_, report)| report.state_turn == turn) {
            if named.1.hash == rerun.playback.simulation().hash() {
                agreeing.push(named.0.clone());
            } else if opponent.is_none() {
                let own = (replay.display().to_string(), rerun.report()?);
                check_same_commands(named, &own)?;
                opponent = Some((THIS_BUILD.into(), own.1));
            }
        }
    }
    rerun.finish()?;
    let played = rerun.playback.simulation().next_turn();
    if played <= last && damage.is_none() {
        warn_if_cut(replay, rerun.playback.reader().summary());
    }

    let turn_before = findings.turn;
    let mut allies = judge_logs(replay, own_log.path(), inputs, findings)?;
    if let Some(turn) = findings.turn.filter(|turn| Some(*turn) != turn_before) {
        let mut again = Rerun::<G>::start(replay, workers)?;
        while again.step()?.is_some_and(|played| played < turn) {}
        findings.show_commands_of(&again.report()?);
    }
    allies.append(&mut agreeing);
    let reaches_reports = inputs.evidence.reports().iter().any(|(_, report)| report.state_turn < played);
    let can_judge = reaches_reports || !inputs.log_paths.is_empty() && findings.turn.is_none_or(|turn| turn < played);
    findings.this_build_agrees_with = can_judge.then_some(allies);
    if findings.turn.or(last_of_files).max(last_reported).is_some_and(|turn| played <= turn) {
        findings.notes.push(format!("the replay has only {played} turns, so this build says nothing of later ones"));
    }
    match damage {
        Some(error) if findings.turn.is_none() && inputs.evidence.reports().len() < 2 && opponent.is_none() => {
            return Err(error);
        }
        Some(error) => findings.notes.push(format!("{error:#}")),
        None => {}
    }
    Ok(opponent)
}

/// Returns the logs that agree with this build, as far as the first difference if there is one.
fn judge_logs(replay: &Path, own_log: &Path, inputs: &Inputs, findings: &mut Findings) -> Result<Vec<String>> {
    let mut agreeing: Vec<(String, TurnNumber)> = Vec::new();
    let mut earliest: Option<(TurnNumber, Split, String)> = None;
    for path in &inputs.log_paths {
        let names = [path.as_path(), replay].map(|path| path.display().to_string());
        let found = bisect_named(&mut [open_log(path)?, open_log(own_log)?], &names)?;
        findings.compared_turns = findings.compared_turns.max(found.compared);
        let ([name, _], last_shared) = (names, found.spans.iter().flatten().map(|(_, last)| *last).min());
        match (found.split, last_shared) {
            (None, Some(last)) if found.compared > 0 => agreeing.push((name, last)),
            (Some(split), _) if earliest.as_ref().is_none_or(|(turn, ..)| split.turn < *turn) => {
                earliest = Some((split.turn, split, name))
            }
            _ => {}
        }
    }
    match (earliest, findings.turn) {
        (Some((own, ..)), Some(turn)) if own >= turn => {}
        (Some((own, _, name)), Some(_)) if findings.exact => {
            findings.notes.push(format!("this build parts from {name} earlier, on turn {own}"))
        }
        (Some((_, split, name)), _) => findings.adopt(&split, &[name, THIS_BUILD.into()]),
        (None, _) => {}
    }
    agreeing.retain(|(_, last)| findings.turn.is_none_or(|turn| turn <= *last));
    Ok(agreeing.into_iter().map(|(name, _)| name).collect())
}
