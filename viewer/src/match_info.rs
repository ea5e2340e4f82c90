//! The facts about a match that the page shows beside its turns.

use std::collections::BTreeSet;

use phalanx_engine::TurnNumber;
use phalanx_replays::{Metadata, evidence::Findings};
use phalanx_rts::UnitId;
use serde::Serialize;

const LISTED_FIELDS: usize = 200;

/// What the page says about a match.
#[derive(Clone, Default)]
pub struct MatchInfo {
    /// The page's title, such as the name of a replay's file.
    pub title: String,
    /// The names of the map and the players.
    pub metadata: Metadata,
    /// How many turns there will be, if that is known.
    pub length: Option<TurnNumber>,
    /// Whether the match is being played now.
    pub is_live: bool,
    /// The desync on which the page opens, if there is one.
    pub desync: Option<DesyncInfo>,
}

/// Where and how the players' states differed, as bisecting has found.
#[derive(Clone, Default, Serialize)]
pub struct DesyncInfo {
    /// The first differing turn.
    pub turn: TurnNumber,
    /// The units whose values differ. The page marks them on the map.
    pub units: BTreeSet<UnitId>,
    /// A description of each differing value, with the unit that it belongs to.
    pub fields: Vec<(String, Option<UnitId>)>,
    /// Further remarks, which the page lists below the values.
    pub notes: Vec<String>,
}

impl DesyncInfo {
    /// What the page shows of these findings, beside a replay of so many `turns`. There is nothing if the files do not differ.
    pub fn of(findings: Findings, turns: Option<TurnNumber>) -> Option<Self> {
        let turn = findings.turn?;
        let mut notes = findings.notes;
        notes.extend((!findings.exact).then(|| "the files may have parted on an earlier turn".into()));
        notes.extend(turns.filter(|turns| *turns <= turn).map(|turns| format!("the replay has only {turns} turns")));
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
        let fields =
            findings.fields.into_iter().map(|it| (it.text, it.id.and_then(|id| id.try_into().ok()).map(UnitId)));
        let mut fields: Vec<_> = fields.collect();
        let units = fields.iter().filter_map(|(_, unit)| *unit).collect();
        fields.truncate(LISTED_FIELDS);
        Some(Self { turn, units, fields, notes })
    }
}
