use std::fmt;

use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use super::{
    FileError,
    numbers::{Decimal, Whole},
    read_toml,
};
use crate::{MAX_PLAYERS, PlayerId, math::Vec2, rts::Army};

/// A scenario file: its armies, and the files that it names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scenario {
    /// The map's path, relative to the scenario, and the line that names it.
    pub map: Option<(String, usize)>,
    /// The rules' path and line, likewise.
    pub rules: Option<(String, usize)>,
    /// The armies in file order.
    pub armies: Vec<Army>,
    /// The line on which each army begins. [`SetupError::entry`](crate::SetupError::entry) is an index into this.
    pub army_lines: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioFile {
    map: Option<Spanned<String>>,
    rules: Option<Spanned<String>>,
    army: List<Spanned<ArmyTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[army]] table")]
struct ArmyTable {
    player: Spanned<Whole>,
    r#type: String,
    count: Whole,
    at: Spanned<List<Decimal>>,
}

/// What a list is made of, and how to write one.
trait Item {
    const LIST: &str;
}

impl Item for Spanned<ArmyTable> {
    const LIST: &str = "[[army]] tables, with double brackets";
}

impl Item for Decimal {
    const LIST: &str = "two numbers, such as [20.5, 30.5]";
}

/// A `Vec` whose error says what to write, where serde's asks for "a sequence".
struct List<T>(Vec<T>);

impl<'de, T: Item + Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de, T: Item + Deserialize<'de>> de::Visitor<'de> for List<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::LIST)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            self.0.push(item);
        }
        Ok(self)
    }
}

impl Scenario {
    /// Reads a scenario. Starting the match checks its armies against the map and the rules.
    pub fn from_toml(text: &str) -> Result<Self, FileError> {
        let file: ScenarioFile = read_toml(text)?;
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line = |span: std::ops::Range<usize>| 1 + line_ends.partition_point(|end| *end < span.start);
        let army = |table: &ArmyTable| {
            let seat = table.player.get_ref().0;
            if seat >= u32::from(MAX_PLAYERS) {
                let cause = format!("`player` must be from 0 to {}, not {seat}", MAX_PLAYERS - 1);
                return Err(FileError::new(line(table.player.span()), cause));
            }
            let [x, y] = table.at.get_ref().0[..] else {
                return Err(FileError::new(line(table.at.span()), format!("`at` must be {}", Decimal::LIST)));
            };
            Ok(Army::new(PlayerId(seat as u8), &table.r#type, table.count.0, Vec2::new(x.0, y.0)))
        };
        let path = |path: Spanned<String>| (path.get_ref().clone(), line(path.span()));
        Ok(Self {
            armies: file.army.0.iter().map(|table| army(table.get_ref())).collect::<Result<_, _>>()?,
            army_lines: file.army.0.iter().map(|table| line(table.span())).collect(),
            map: file.map.map(path),
            rules: file.rules.map(path),
        })
    }

    /// The fewest seats that hold every army's player.
    pub fn players(&self) -> u8 {
        self.armies.iter().map(|army| army.player.0.saturating_add(1)).max().unwrap_or(1)
    }
}
