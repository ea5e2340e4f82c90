//! What a comparison of hash logs and desync reports has found, as data and in words.

use phalanx_engine::{PlayerId, TurnNumber, state::Difference};
use serde::Serialize;

use crate::DesyncReport;

const SHOWN_COMMANDS: usize = 10;
const SHOWN_SECTIONS: usize = 40;

/// What [`Evidence`](super::Evidence) shows. It serializes to the JSON of `phalanx bisect`.
#[derive(Default, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// The match that the files are of, if any says so.
    #[serde(skip)]
    pub match_id: Option<String>,
    /// The first differing turn, if there is one.
    pub turn: Option<TurnNumber>,
    /// The sections of the state that differ after that turn.
    pub sections: Vec<String>,
    /// The files, grouped by their hash of that turn.
    pub sides: Vec<Side>,
    /// False if the files may have parted before `turn`.
    pub exact: bool,
    /// A later turn on which the logs agree again.
    pub agrees_again: Option<TurnNumber>,
    /// How many turns were in at least two files.
    pub compared_turns: u64,
    /// With a replay, the files that have this build's hash.
    pub this_build_agrees_with: Option<Vec<String>>,
    /// The values that differ between the reports.
    pub fields: Vec<Field>,
    /// The turn after which the fields had those values.
    pub fields_turn: Option<TurnNumber>,
    /// The file of each of a field's values.
    pub fields_from: Vec<String>,
    /// How many fields differ in all.
    pub field_count: u64,
    /// The last commands up to the turn.
    pub commands: Vec<RecentCommand>,
    /// What each file says of itself.
    pub files: Vec<Source>,
    /// Doubts and advice.
    pub notes: Vec<String>,
}

/// The files that agree on a turn.
#[derive(Serialize)]
pub struct Side {
    /// Their hash, in hex.
    pub hash: String,
    /// Their names.
    pub files: Vec<String>,
}

/// A value that differs.
#[derive(Serialize)]
pub struct Field {
    path: String,
    values: Vec<Option<String>>,
    /// The id of the unit, or other thing, that it belongs to.
    pub id: Option<u64>,
    /// Its path and its values, as one line.
    #[serde(skip)]
    pub text: String,
}

/// A command, as a report describes it.
#[derive(Serialize)]
pub struct RecentCommand {
    turn: TurnNumber,
    player: PlayerId,
    command: String,
}

/// Where a file comes from.
#[derive(Serialize)]
pub struct Source {
    pub(super) file: String,
    pub(super) build: Option<String>,
    pub(super) platform: Option<String>,
    pub(super) threads: Option<String>,
    pub(super) simd: Option<String>,
    /// The first and the last turn that it has.
    pub turns: Option<(TurnNumber, TurnNumber)>,
}

impl From<Difference> for Field {
    fn from(difference: Difference) -> Self {
        let text = difference.to_string();
        Self { path: difference.path, values: difference.values, id: difference.owner.map(|(_, id)| id), text }
    }
}

impl Findings {
    /// Takes the last commands from this report.
    pub fn show_commands_of(&mut self, report: &DesyncReport) {
        let last = report.commands.iter().skip(report.commands.len().saturating_sub(SHOWN_COMMANDS)).cloned();
        self.commands = last.map(|(turn, player, command)| RecentCommand { turn, player, command }).collect();
    }

    /// The findings in words. Most of the text comes from the files, so it may be long and have control characters.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![match self.turn {
            Some(turn) if self.exact => format!("first difference: turn {turn}"),
            Some(turn) => format!("first difference: turn {turn} or earlier"),
            None => format!("no difference; turns compared: {}", self.compared_turns),
        }];
        if !self.sections.is_empty() {
            let (shown, more) = self.sections.split_at(self.sections.len().min(SHOWN_SECTIONS));
            lines.push(format!("sections: {}{}", shown.join(", "), if more.is_empty() { "" } else { ", ..." }));
        }
        lines.extend(self.sides.iter().map(|side| format!("  {}  {}", side.hash, side.files.join(", "))));
        lines.extend(self.agrees_again.map(|turn| format!("they agree again on turn {turn}")));
        lines.extend(self.this_build_agrees_with.as_ref().map(|files| match &files[..] {
            [] => "this build agrees with none of them".into(),
            _ => format!("this build agrees with {}", files.join(", ")),
        }));
        if let Some(turn) = self.fields_turn.filter(|_| !self.fields.is_empty()) {
            lines.push(format!("fields after turn {turn}, in {}:", self.fields_from.join(" vs ")));
            lines.extend(self.fields.iter().map(|field| format!("  {}", field.text)));
            let more = self.field_count - self.fields.len() as u64;
            lines.extend((more > 0).then(|| format!("  and {more} more, past the limit")));
        }
        lines.extend((!self.commands.is_empty()).then(|| "the commands just before:".into()));
        lines
            .extend(self.commands.iter().map(|it| format!("  turn {}, player {}: {}", it.turn, it.player, it.command)));
        lines.push("files:".into());
        lines.extend(self.files.iter().map(Source::line));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines
    }
}

impl Source {
    fn line(&self) -> String {
        let turns = match self.turns {
            Some((first, last)) if first == last => format!("turn {first}"),
            Some((first, last)) => format!("turns {first} to {last}"),
            None => "no turns".into(),
        };
        let labelled = [("", &self.build), ("", &self.platform), ("threads ", &self.threads), ("simd ", &self.simd)];
        let facts = labelled.into_iter().filter_map(|(label, fact)| Some(format!(", {label}{}", fact.as_ref()?)));
        format!("  {}: {turns}{}", self.file, facts.collect::<String>())
    }
}
