//! Lists what the selection can do with the number keys.

use phalanx::{
    bots::View,
    engine::rts::{AbilityId, ResearchId, Rules, Unit, UnitTypeId},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    Cast(AbilityId),
    /// Train a unit, or build a building.
    Make(UnitTypeId),
    Research(ResearchId),
    Stance(UnitTypeId),
}

/// What these units offer, of that for which the player meets the requirements.
pub fn entries<'a>(view: &View, units: impl Iterator<Item = &'a Unit>) -> Vec<Entry> {
    let (rules, mut entries) = (view.rules(), Vec::new());
    for kind in units.filter(|unit| unit.finished).map(|unit| &rules[unit.unit_type]) {
        entries.extend(kind.abilities.iter().copied().map(Entry::Cast));
        entries.extend(kind.builds.iter().chain(&kind.trains).copied().map(Entry::Make));
        entries.extend(kind.researches.iter().copied().map(Entry::Research));
        entries.extend(kind.stances.iter().copied().map(Entry::Stance));
    }
    entries.sort_unstable();
    entries.dedup();
    entries.retain(|entry| match *entry {
        Entry::Cast(ability) => view.tech.allows(&rules[ability].requires),
        Entry::Make(kind) => view.tech.allows(&rules[kind].requires),
        Entry::Research(research) => view.can_research(research),
        Entry::Stance(_) => true,
    });
    entries
}

/// The resources of which there is at least `least`, such as "50 gold 10 wood".
pub fn amounts(rules: &Rules, amounts: &[u32], least: u32) -> String {
    let pairs = rules.resources.iter().zip(amounts).filter(|(_, amount)| **amount >= least);
    Vec::from_iter(pairs.map(|(resource, amount)| format!("{amount} {}", resource.name))).join(" ")
}

impl Entry {
    pub fn label(self, rules: &Rules) -> String {
        let priced = |name: &str, cost: &[u32]| format!("{name} ({})", amounts(rules, cost, 1));
        match self {
            Self::Cast(ability) if rules[ability].energy == 0 => rules[ability].name.clone(),
            Self::Cast(ability) => format!("{} ({} energy)", rules[ability].name, rules[ability].energy),
            Self::Make(kind) => priced(&rules[kind].name, &rules[kind].cost),
            Self::Research(research) => priced(&rules[research].name, &rules[research].cost),
            Self::Stance(kind) => format!("turn into {}", rules[kind].name),
        }
    }
}
