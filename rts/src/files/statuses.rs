//! The tables `statuses`, `auras` and `on_hit` of a rules file.

use serde::Deserialize;

use super::{
    names::{NameLookup, choose, needed},
    numbers::{Decimal, Whole},
    tech::ModifierTable,
};
use crate::rules::{Aura, RuleFault, Side, Status, StatusId, TimedStatus};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as [statuses.slowed]")]
pub(super) struct StatusTable {
    effects: Vec<ModifierTable>,
    stuns: bool,
    cloaks: bool,
    damage: Whole,
    shield: Whole,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { status = \"slowed\", time = 2 }")]
pub(super) struct TimedStatusTable {
    pub status: String,
    pub time: Decimal,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { status = \"inspired\", radius = 6 }")]
pub(super) struct AuraTable {
    status: String,
    radius: Option<Decimal>,
    affects: Option<String>,
}

pub(super) fn read_side(given: Option<&str>, otherwise: Side) -> Result<Side, RuleFault> {
    given.map_or(Ok(otherwise), |it| {
        choose("affects", it, &[Side::Enemies, Side::Friends, Side::All, Side::Passengers], Side::name)
    })
}

impl StatusTable {
    pub fn read(&self, name: &str, names: &NameLookup<'_>) -> Result<Status, RuleFault> {
        let effects = names.modifiers(&self.effects)?;
        Ok(Status {
            name: name.into(),
            effects,
            stuns: self.stuns,
            cloaks: self.cloaks,
            damage: self.damage.0,
            shield: self.shield.0,
        })
    }
}

impl TimedStatusTable {
    pub fn read(&self, names: &NameLookup<'_>) -> Result<TimedStatus, RuleFault> {
        Ok(TimedStatus { status: StatusId(names.statuses.find("status", &self.status)?), time: self.time.0 })
    }
}

impl AuraTable {
    pub fn read(&self, names: &NameLookup<'_>) -> Result<Aura, RuleFault> {
        let status = StatusId(names.statuses.find("status", &self.status)?);
        let affects = read_side(self.affects.as_deref(), Side::Friends)?;
        let radius = needed("radius", self.radius.or((affects == Side::Passengers).then(Decimal::default)))?.0;
        Ok(Aura { status, radius, affects })
    }
}
