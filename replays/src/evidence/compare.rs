//! Turns the place where logs part, and the states in reports, into findings.

use std::io::Read;

use phalanx_engine::{TurnNumber, state::Fields};

use super::{Evidence, Findings, NamedReport, Side, Source};
use crate::{Bisection, DesyncReport, Split};

/// A log that begins later than another's is of a peer who joined by a snapshot. If only such logs differ, that is the suspect.
pub fn blame_snapshot(split: &Split, bisection: &Bisection, names: &[String]) -> Option<String> {
    let first_turn = |log: &usize| bisection.spans[*log].map(|(first, _)| first);
    let earliest = split.sides.iter().flat_map(|(logs, _)| logs).filter_map(first_turn).min()?;
    let (late, early): (Vec<_>, Vec<_>) =
        split.sides.iter().partition(|(logs, _)| logs.iter().all(|log| first_turn(log) > Some(earliest)));
    let log = late.first().filter(|_| early.len() == 1)?.0.first()?;
    Some(format!(
        "{} begins late, as after a rejoin, so look for state that serde does not carry, such as a `#[serde(skip)]` field \
         or the free list of a slab or a slotmap",
        names[*log]
    ))
}

/// The states to compare, which must be of one turn: the first on which reports differ from each other, or else from this
/// build, or else the first that two of them hold.
pub fn choose_reports<'a>(
    reports: &'a [NamedReport],
    own: Option<&'a NamedReport>,
    notes: &mut Vec<String>,
) -> Vec<&'a NamedReport> {
    let of_turn = |turn: TurnNumber| reports.iter().filter(move |(_, report)| report.state_turn == turn);
    let first_turn = |is_fit: &dyn Fn(&DesyncReport) -> bool| {
        reports.iter().filter(|it| is_fit(&it.1)).map(|it| it.1.state_turn).min()
    };
    let disputed = first_turn(&|report| of_turn(report.state_turn).any(|(_, other)| other.hash != report.hash));
    let own = own.filter(|_| disputed.is_none());
    let turn = disputed
        .or(own.map(|(_, own)| own.state_turn))
        .or(first_turn(&|report| of_turn(report.state_turn).count() > 1));
    for (name, DesyncReport { desync_turn, state_turn, .. }) in reports {
        if let Some(wanted) = desync_turn.filter(|wanted| wanted != state_turn) {
            notes.push(format!("{name} no longer held the state of turn {wanted}, and has that of turn {state_turn}"));
        }
        if let Some(turn) = turn.filter(|turn| turn != state_turn) {
            notes.push(format!("{name} is left out, because its state is of turn {state_turn} and not {turn}"));
        }
    }
    turn.into_iter().flat_map(of_turn).chain(own).collect()
}

impl Findings {
    pub(super) fn list_files<R: Read>(&mut self, evidence: &Evidence<R>, bisection: &Bisection) {
        for ((log, name), turns) in evidence.logs.iter().zip(&evidence.log_names).zip(&bisection.spans) {
            let [build, platform, threads, simd] =
                ["build", "platform", "threads", "simd"].map(|key| log.header(key).map(String::from));
            self.files.push(Source { file: name.clone(), build, platform, threads, simd, turns: *turns });
        }
        for (name, report) in &evidence.reports {
            // A referee's report is made by the player, who does not know its machine.
            let known = |fact: String| (report.threads > 0).then_some(fact);
            self.files.push(Source {
                file: name.clone(),
                build: Some(report.build.clone()),
                platform: known(report.platform.clone()),
                threads: known(report.threads.to_string()),
                simd: known(if report.has_vectors { "auto" } else { "off" }.into()),
                turns: Some((report.state_turn, report.state_turn)),
            });
        }
    }

    /// Takes the turn and the sides from the place where the logs of these names part.
    pub fn adopt(&mut self, split: &Split, names: &[String]) {
        (self.turn, self.exact, self.agrees_again) = (Some(split.turn), split.is_exact, split.agrees_again);
        self.sections.clone_from(&split.sections);
        let side = |(logs, hash): &(Vec<usize>, u64)| Side {
            hash: format!("{hash:016x}"),
            files: logs.iter().map(|log| names[*log].clone()).collect(),
        };
        self.sides = split.sides.iter().map(side).collect();
    }

    /// Where the files show no difference, a report that could not be compared still says that there was one.
    pub(super) fn weigh_relays_word(&mut self, reports: &[NamedReport], compared: usize) {
        let agreeing = self.this_build_agrees_with.as_deref().unwrap_or_default();
        let are_cleared = compared == reports.len() || reports.iter().all(|(name, _)| agreeing.contains(name));
        self.compared_turns = self.compared_turns.max((are_cleared && !reports.is_empty()).into());
        if let Some(turn) =
            reports.iter().filter_map(|(_, report)| report.desync_turn).min().filter(|_| self.turn.is_none())
        {
            if are_cleared {
                self.notes.push(format!("the relay saw a desync on turn {turn}, but these states agree"));
            } else {
                (self.turn, self.exact) = (Some(turn), true);
                self.notes.push(
                    "the relay named that turn. For its fields, bring another peer's report of the same turn".into(),
                );
            }
        }
    }

    pub(super) fn compare_reports(&mut self, reports: &[&NamedReport], limit: usize) {
        let Some((_, first)) = reports.first() else { return };
        let named_turn = reports.iter().filter_map(|(_, report)| report.desync_turn).min();
        self.compared_turns = self.compared_turns.max(1);
        if reports.iter().all(|(_, report)| report.hash == first.hash) {
            return;
        }
        let (fields, count) = Fields::compare(&Vec::from_iter(reports.iter().map(|(_, report)| &report.fields)), limit);
        (self.fields, self.field_count) = (fields.into_iter().map(Into::into).collect(), count);
        (self.fields_turn, self.fields_from) =
            (Some(first.state_turn), reports.iter().map(|(name, _)| name.clone()).collect());
        if self.commands.is_empty() {
            self.show_commands_of(first);
        }
        // Logs can agree with each other on a turn on which all differ from a referee.
        if self.turn.is_some_and(|turn| turn <= named_turn.unwrap_or(first.state_turn)) {
            return;
        }
        (self.sides, self.agrees_again) = (Vec::new(), None);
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
