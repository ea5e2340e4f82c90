//! Reads a scenario file, which is TOML and lists the starting armies.

use std::fmt;

use phalanx_engine::{MAX_PLAYERS, PlayerId, math::Vec2};
use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use super::{
    error::{FileError, read_toml},
    numbers::{Decimal, Whole},
};
use crate::setup::{Army, CREEPS, NEUTRAL};

/// A scenario file: its armies, and the files that it names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scenario {
    /// The map's path, relative to the scenario, and the line that names it.
    pub map: Option<(String, usize)>,
    /// The path of the rules, relative to the scenario, and the line that names it.
    pub rules: Option<(String, usize)>,
    /// The path of the logic, relative to the scenario, and the line that names it.
    pub logic: Option<(String, usize)>,
    /// Each seat's team, or nothing if the file names none.
    pub teams: Vec<u8>,
    /// The factions of the first seats, and the line that names them.
    pub factions: Option<(Vec<String>, usize)>,
    /// The built-in bots that play it unless others are named, by seat.
    pub bots: Vec<String>,
    /// The most seconds that it lasts unless a number of turns is given.
    pub seconds: Option<u32>,
    /// The armies in file order, then the creeps, and then the deposits.
    pub armies: Vec<Army>,
    /// The line on which each army begins. [`StartError::army`](crate::StartError::army) is an index into this.
    pub army_lines: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioFile {
    map: Option<Spanned<String>>,
    rules: Option<Spanned<String>>,
    logic: Option<Spanned<String>>,
    teams: Option<Spanned<Vec<Whole>>>,
    factions: Option<Spanned<Vec<String>>>,
    army: Option<List<Spanned<ArmyTable>>>,
    creep: Option<List<Spanned<CreepTable>>>,
    bots: Option<Vec<String>>,
    seconds: Option<Whole>,
    deposit: Option<List<Spanned<DepositTable>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[deposit]] table")]
struct DepositTable {
    r#type: String,
    count: Option<Whole>,
    at: Spanned<List<Decimal>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[creep]] table")]
struct CreepTable {
    r#type: String,
    count: Option<Whole>,
    at: Spanned<List<Decimal>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[army]] table")]
struct ArmyTable {
    player: Spanned<Whole>,
    faction: Option<String>,
    r#type: String,
    count: Option<Whole>,
    at: Spanned<List<Decimal>>,
}

/// What a list is made of, and how to write one.
trait Item {
    const LIST: &str;
}

impl Item for Spanned<ArmyTable> {
    const LIST: &str = "[[army]] tables, with double brackets";
}

impl Item for Spanned<DepositTable> {
    const LIST: &str = "[[deposit]] tables, with double brackets";
}

impl Item for Spanned<CreepTable> {
    const LIST: &str = "[[creep]] tables, with double brackets";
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
        let point = |at: &Spanned<List<Decimal>>| match at.get_ref().0[..] {
            [x, y] => Ok(Vec2::new(x.0, y.0)),
            _ => Err(FileError::new(line(at.span()), format!("`at` must be {}", Decimal::LIST))),
        };
        let seat = |key: &str, Whole(number): Whole, span: std::ops::Range<usize>| {
            let cause = || format!("`{key}` must be from 0 to {}, not {number}", MAX_PLAYERS - 1);
            (number < u32::from(MAX_PLAYERS)).then_some(number as u8).ok_or_else(|| FileError::new(line(span), cause()))
        };
        if file.army.is_none() && file.map.is_none() && file.logic.is_none() {
            return Err(FileError::new(
                1,
                "missing field `army`: without one, a scenario needs `logic`, or a `map` with starts or armies",
            ));
        }
        let (army_tables, creep_tables) =
            (file.army.map_or_else(Vec::new, |it| it.0), file.creep.map_or_else(Vec::new, |it| it.0));
        let creeps = creep_tables.iter().map(Spanned::get_ref).map(|table| {
            Ok(Army::new(CREEPS, &table.r#type, table.count.map_or(1, |count| count.0), point(&table.at)?))
        });
        let armies = army_tables.iter().map(Spanned::get_ref).map(|table| {
            let player = PlayerId(seat("player", *table.player.get_ref(), table.player.span())?);
            let army = Army::new(player, &table.r#type, table.count.map_or(1, |count| count.0), point(&table.at)?);
            Ok(Army { faction: table.faction.clone(), ..army })
        });
        let deposit_tables = file.deposit.map_or_else(Vec::new, |tables| tables.0);
        let deposits = deposit_tables.iter().map(Spanned::get_ref).map(|table| {
            Ok(Army::new(NEUTRAL, &table.r#type, table.count.map_or(1, |count| count.0), point(&table.at)?))
        });
        let teams =
            file.teams.iter().flat_map(|list| list.get_ref().iter().map(|team| seat("teams", *team, list.span())));
        let spans = army_tables
            .iter()
            .map(Spanned::span)
            .chain(creep_tables.iter().map(Spanned::span))
            .chain(deposit_tables.iter().map(Spanned::span));
        let path = |path: Spanned<String>| (path.get_ref().clone(), line(path.span()));
        Ok(Self {
            teams: teams.collect::<Result<_, _>>()?,
            factions: file.factions.map(|names| (names.get_ref().clone(), line(names.span()))),
            armies: armies.chain(creeps).chain(deposits).collect::<Result<_, _>>()?,
            bots: file.bots.unwrap_or_default(),
            seconds: file.seconds.map(|seconds| seconds.0),
            army_lines: spans.map(line).collect(),
            map: file.map.map(path),
            rules: file.rules.map(path),
            logic: file.logic.map(path),
        })
    }

    /// The fewest seats that hold every army's player.
    pub fn players(&self) -> u8 {
        let players = self.armies.iter().filter(|army| army.player < CREEPS);
        players.map(|army| army.player.0.saturating_add(1)).max().unwrap_or(1)
    }
}
