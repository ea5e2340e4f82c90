//! The tables `research` and `factions` of a rules file, and the modifiers in them.

use serde::Deserialize;

use super::{
    names::{NameLookup, Named, choose, read_entries},
    numbers::{Decimal, Signed, Whole},
};
use crate::rules::{Faction, Modifier, Research, RuleFault, Stat, UnitTypeId};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { stat = \"damage\", add = 2 }")]
pub(super) struct ModifierTable {
    types: Option<Vec<String>>,
    stat: String,
    #[serde(default)]
    add: Signed,
    #[serde(default)]
    percent: Signed,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as [research.forging]")]
pub(super) struct ResearchTable {
    #[serde(default)]
    cost: Named<Whole>,
    time: Decimal,
    #[serde(default)]
    requires: Vec<String>,
    #[serde(default)]
    effects: Vec<ModifierTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as [factions.north]")]
pub(super) struct FactionTable {
    base: Option<String>,
    units: Option<Named<Whole>>,
    effects: Vec<ModifierTable>,
}

impl NameLookup<'_> {
    pub(super) fn modifiers(&self, tables: &[ModifierTable]) -> Result<Vec<Modifier>, RuleFault> {
        read_entries("effects", tables, |table| {
            let percent = table.percent.whole().ok_or(RuleFault::new("percent", "must be a whole number"))?;
            let stat = choose("stat", &table.stat, &Stat::ALL, Stat::name)?;
            Ok(Modifier { types: self.chosen_types("types", table.types.as_deref())?, stat, add: table.add.0, percent })
        })
    }

    /// A list that may be left out. In the rules an empty list stands for all types, which nobody who writes `[]` means.
    pub(super) fn chosen_types(&self, key: &str, names: Option<&[String]>) -> Result<Vec<UnitTypeId>, RuleFault> {
        match names {
            Some([]) => Err(RuleFault::new(key, "is empty: name a type, or leave the key out")),
            names => self.types.find_each(key, names.unwrap_or_default(), UnitTypeId),
        }
    }
}

impl ResearchTable {
    pub fn read(&self, name: &str, names: &NameLookup<'_>) -> Result<Research, RuleFault> {
        Ok(Research {
            name: name.into(),
            cost: names.resources.amounts("cost", &self.cost, 0)?,
            time: self.time.0,
            requires: names.requirements(&self.requires)?,
            effects: names.modifiers(&self.effects)?,
        })
    }
}

impl FactionTable {
    pub fn read(&self, name: &str, names: &NameLookup<'_>) -> Result<Faction, RuleFault> {
        Ok(Faction {
            name: name.into(),
            base: self.base.as_ref().map(|base| names.types.find("base", base).map(UnitTypeId)).transpose()?,
            units: self.units.as_ref().map(|units| names.counts("units", units)).transpose()?,
            effects: names.modifiers(&self.effects)?,
        })
    }
}
