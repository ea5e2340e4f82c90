//! `phalanx watch --desync`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use phalanx_rts::{RtsGame, UnitId};
use phalanx_viewer::DesyncInfo;

use crate::tools::{bisect::Bisect, replay_file, tuning::Tuning};

const LISTED_FIELDS: usize = 200;

pub fn replay_beside(evidence: &Path) -> PathBuf {
    if evidence.is_dir() { evidence.join("match.replay") } else { evidence.with_file_name("match.replay") }
}

pub fn find<G: RtsGame>(given: &[PathBuf], replay: &Path, tuning: Tuning) -> Result<DesyncInfo> {
    ensure!(given.len() > 1 || given[0].is_dir(), "--desync needs two hash logs or desync reports, or their folder");
    ensure!(replay.is_file(), "with --desync the replay is read twice, so it cannot be a pipe");
    let mut reader = replay_file::open(replay)?;
    // Only reports know the units, and a player's lies beside their log.
    let reports = given.iter().filter(|path| path.is_file()).map(|path| path.with_extension("desync"));
    let reports = reports.filter(|path| path.is_file() && !given.contains(path));
    let findings =
        Bisect::of(given.iter().cloned().chain(reports).collect(), tuning).find::<G>().context("--desync")?;
    let own = reader.header().id.to_string();
    let other = findings.match_id.as_ref().unwrap_or(&own);
    ensure!(*other == own, "{} is of match {own}, and the files of --desync are of match {other}", replay.display());
    let turn = findings.turn.context("--desync: the files do not differ on any turn that they share")?;

    let mut notes = findings.notes;
    notes.extend((!findings.exact).then(|| "the files may have parted on an earlier turn".into()));
    notes.extend(
        reader.skim().ok().filter(|it| it.turns <= turn).map(|it| format!("the replay has only {} turns", it.turns)),
    );
    notes.extend(
        findings.fields_turn.filter(|at| *at != turn).map(|at| format!("the marked units are those of turn {at}")),
    );
    if findings.fields.is_empty() {
        notes.push(format!("sections that differ: {:.500}", findings.sections.join(", ")));
        notes.push(format!(
            "no unit is marked, because that takes two desync reports. `replay verify --report-at {turn}` writes one"
        ));
    } else {
        notes.push(format!("values in {}", findings.fields_from.join(" vs ")));
    }
    let unlisted = findings.field_count.saturating_sub(LISTED_FIELDS as u64);
    notes.extend((unlisted > 0).then(|| format!("{unlisted} more values differ")));
    let fields = findings.fields.into_iter().map(|it| (it.text, it.id.and_then(|id| id.try_into().ok()).map(UnitId)));
    let mut fields: Vec<_> = fields.collect();
    let units = fields.iter().filter_map(|(_, unit)| *unit).collect();
    fields.truncate(LISTED_FIELDS);
    Ok(DesyncInfo { turn, units, fields, notes })
}
