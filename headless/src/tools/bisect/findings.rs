//! What `bisect` has found, as JSON and in words.

use std::io::{self, Write};

use phalanx_engine::{PlayerId, TurnNumber, state::Difference};
use phalanx_replays::DesyncReport;
use serde::Serialize;

use crate::tools::output::plain;

const SHOWN_COMMANDS: usize = 10;
const SHOWN_SECTIONS: usize = 40;

#[derive(Default, Serialize)]
pub struct Findings {
    #[serde(skip)]
    pub match_id: Option<String>,
    pub turn: Option<TurnNumber>,
    pub sections: Vec<String>,
    pub sides: Vec<Side>,
    /// False if the files may have parted before `turn`.
    pub exact: bool,
    pub agrees_again: Option<TurnNumber>,
    pub compared_turns: u64,
    /// With a replay, the files that have this build's hash.
    pub this_build_agrees_with: Option<Vec<String>>,
    pub fields: Vec<Field>,
    /// The turn of the fields, the file of each of their values, and how many differ in all.
    pub fields_turn: Option<TurnNumber>,
    pub fields_from: Vec<String>,
    pub field_count: u64,
    pub commands: Vec<RecentCommand>,
    pub files: Vec<Source>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Side {
    pub hash: String,
    pub files: Vec<String>,
}

#[derive(Serialize)]
pub struct Field {
    path: String,
    values: Vec<Option<String>>,
    pub id: Option<u64>,
    #[serde(skip)]
    pub text: String,
}

#[derive(Serialize)]
pub struct RecentCommand {
    turn: TurnNumber,
    player: PlayerId,
    command: String,
}

#[derive(Serialize)]
pub struct Source {
    pub file: String,
    pub build: Option<String>,
    pub platform: Option<String>,
    pub threads: Option<String>,
    pub simd: Option<String>,
    /// The first and the last.
    pub turns: Option<(TurnNumber, TurnNumber)>,
}

impl From<Difference> for Field {
    fn from(difference: Difference) -> Self {
        let text = difference.to_string();
        Self { path: difference.path, values: difference.values, id: difference.owner.map(|(_, id)| id), text }
    }
}

impl Findings {
    pub fn show_commands_of(&mut self, report: &DesyncReport) {
        let last = report.commands.iter().skip(report.commands.len().saturating_sub(SHOWN_COMMANDS)).cloned();
        self.commands = last.map(|(turn, player, command)| RecentCommand { turn, player, command }).collect();
    }

    /// Most of it comes from users' files, so every line is made plain and cut to a length.
    pub fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        self.lines().iter().try_for_each(|line| writeln!(out, "{:.1000}", plain(line)))
    }

    fn lines(&self) -> Vec<String> {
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
            lines.extend((more > 0).then(|| format!("  and {more} more: raise --limit to see them")));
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
