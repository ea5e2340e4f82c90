//! Reads a rules file, which is TOML, and holds the text of the built-in one.

use serde::Deserialize;
use toml::de::{DeTable, DeValue};

use super::{
    abilities::AbilityTable,
    error::{FileError, read_toml},
    names::{NameLookup, Named, Names, in_file_order, read_tables},
    numbers::Whole,
    statuses::StatusTable,
    tech::{FactionTable, ResearchTable},
    types::{DepositTable, TypeEntry, TypeToml},
};
use crate::rules::{Logic, Resource, RuleFault, Rules, SkirmishStart, UnitTypeId};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesFile {
    units: Named<TypeToml>,
    #[serde(default)]
    buildings: Named<TypeToml>,
    #[serde(default)]
    deposits: Named<DepositTable>,
    #[serde(default)]
    resources: Named<ResourceTable>,
    #[serde(default)]
    armours: Vec<String>,
    max_supply: Option<Whole>,
    fog: Option<bool>,
    repair_cost: Option<Whole>,
    logic: Option<String>,
    skirmish: Option<SkirmishTable>,
    #[serde(default)]
    research: Named<ResearchTable>,
    #[serde(default)]
    factions: Named<FactionTable>,
    #[serde(default)]
    statuses: Named<StatusTable>,
    #[serde(default)]
    abilities: Named<AbilityTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as [resources.gold]")]
struct ResourceTable {
    #[serde(default)]
    start: Whole,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "the table [skirmish]")]
struct SkirmishTable {
    base: String,
    #[serde(default)]
    units: Named<Whole>,
    #[serde(default)]
    deposits: Named<Whole>,
}

impl NameLookup<'_> {
    fn read_skirmish(&self, table: &SkirmishTable) -> Result<SkirmishStart, RuleFault> {
        Ok(SkirmishStart {
            base: UnitTypeId(self.types.find("base", &table.base)?),
            units: self.counts("units", &table.units)?,
            deposits: self.counts("deposits", &table.deposits)?,
        })
    }
}

impl RulesFile {
    fn to_rules(&self) -> Result<Rules, RuleFault> {
        let units = self.units.iter().map(|(name, table)| (name, ("units", TypeEntry::Unit(table))));
        let buildings = self.buildings.iter().map(|(name, table)| (name, ("buildings", TypeEntry::Building(table))));
        let deposits = self.deposits.iter().map(|(name, table)| (name, ("deposits", TypeEntry::Deposit(table))));
        let (entries, resources) =
            (in_file_order(units.chain(buildings).chain(deposits)), in_file_order(&self.resources));
        Rules::check_counts([
            entries.len(),
            resources.len(),
            self.armours.len(),
            self.research.len(),
            self.factions.len(),
            self.statuses.len(),
            self.abilities.len(),
        ])?;
        let vocabulary = NameLookup {
            types: Names { noun: "unit type", names: entries.iter().map(|(name, _)| *name).collect() },
            resources: Names::of("resource", &self.resources),
            research: Names::of("research", &self.research),
            factions: Names::of("faction", &self.factions),
            statuses: Names::of("status", &self.statuses),
            abilities: Names::of("ability", &self.abilities),
            armours: Names { noun: "armour", names: self.armours.iter().map(String::as_str).collect() },
        };
        let types = entries.iter().map(|&(name, (table, entry))| {
            vocabulary.read_entry(name, entry).map_err(|fault| fault.inside(&[table, name]))
        });
        let skirmish = self.skirmish.as_ref().map(|table| vocabulary.read_skirmish(table));
        let rules = Rules {
            types: types.collect::<Result<_, _>>()?,
            resources: resources.iter().map(|&(name, it)| Resource { name: name.into(), start: it.start.0 }).collect(),
            armours: self.armours.clone(),
            max_supply: self.max_supply.map_or(200, |most| most.0),
            fog: self.fog.unwrap_or(true),
            repair_cost: self.repair_cost.map(|percent| percent.0),
            skirmish: skirmish.transpose().map_err(|fault| fault.inside(&["skirmish"]))?,
            research: read_tables("research", &self.research, |name, table| table.read(name, &vocabulary))?,
            factions: read_tables("factions", &self.factions, |name, table| table.read(name, &vocabulary))?,
            statuses: read_tables("statuses", &self.statuses, |name, table| table.read(name, &vocabulary))?,
            abilities: read_tables("abilities", &self.abilities, |name, table| table.read(name, &vocabulary))?,
            logic: self.logic.iter().cloned().map(Logic::unread).collect(),
        };
        rules.check().map(|()| rules)
    }
}

/// Where the file has the last key of `path`, or else the nearest table around it.
fn offset_of(text: &str, path: &[String]) -> usize {
    let Ok(root) = DeTable::parse(text) else { return 0 };
    let root = DeValue::Table(root.into_inner());
    let found = path.iter().scan(&root, |table, key| {
        let (key, value) = table.as_table()?.iter().find(|(name, _)| name.get_ref() == key)?;
        *table = value.get_ref();
        Some(key.span().start)
    });
    found.last().unwrap_or(0)
}

impl Rules {
    /// Reads rules in the form of [`BUILT_IN_TOML`](Self::BUILT_IN_TOML). Types and resources keep the order of the
    /// file. [`Logic`] that they name is left for the caller to read.
    pub fn from_toml(text: &str) -> Result<Self, FileError> {
        let located =
            |fault: RuleFault| FileError::at_offset(text.as_bytes(), offset_of(text, fault.path()), fault.to_string());
        read_toml::<RulesFile>(text)?.to_rules().map_err(located)
    }
}

impl Rules {
    /// The text of the built-in rules, as a starting point for others.
    pub const BUILT_IN_TOML: &'static str = include_str!("../built_in_rules.toml");

    /// The rules of [`BUILT_IN_TOML`](Self::BUILT_IN_TOML).
    pub fn built_in() -> Self {
        Self::from_toml(Self::BUILT_IN_TOML).expect("the built-in rules are valid")
    }
}
