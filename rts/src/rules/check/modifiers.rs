//! Checks modifiers, each by itself and all of them together.

use super::{BILLION, Checked, RuleFault, check_flight, demand, within};
use crate::rules::{Modifier, Rules, Stat, UnitType, UnitTypeId, modifiers::Change};

/// The modifiers that could raise each stat of a type, and those that could shorten its reload.
#[derive(Clone, Copy, Default)]
struct Extremes {
    highest: [Change; Stat::ALL.len()],
    shortest_reload: Change,
}

impl Extremes {
    fn include(&mut self, modifier: &Modifier, unit: &UnitType) -> Checked {
        let stat = modifier.stat;
        self.highest[stat as usize].include(modifier.add.max(0), modifier.percent.max(0));
        let (highest, most) = (self.highest[stat as usize].applied_to(stat.base_of(unit)), stat.limits().1);
        if highest > most.into() {
            let (name, highest, most) = (stat.name(), (highest + 0xffff) >> 16, most >> 16);
            let cause = format!(
                "is too high: with the other modifiers, the `{name}` of {:?} could reach {highest}, and its limit is {most}",
                unit.name
            );
            return Err(RuleFault::new(if modifier.add > 0 { "add" } else { "percent" }, cause));
        }
        if stat == Stat::Reload {
            self.shortest_reload.include(modifier.add.min(0), modifier.percent.min(0));
        }
        let flights = unit.weapons.iter().map(|it| (it.projectile_speed, it.range, it.reload));
        let mut flights = flights.chain([(unit.projectile_speed, unit.range, unit.reload)]);
        flights
            .try_for_each(|(speed, range, reload)| {
                let longest = self.highest[Stat::Range as usize].fixed(Stat::Range, range);
                check_flight(speed, longest, self.shortest_reload.fixed(Stat::Reload, reload))
            })
            .map_err(|fault| RuleFault::new("stat", format!("goes too far for {:?}, whose {fault}", unit.name)))
    }
}

impl Rules {
    pub(super) fn check_modifier(&self, modifier: &Modifier) -> Checked {
        let (stat, billion) = (modifier.stat, i64::from(BILLION));
        self.check_list("types", &modifier.types, "a unit or a building", |unit| unit.resource().is_none())?;
        if let Some(unit) = modifier.types.iter().map(|kind| &self[*kind]).find(|unit| !stat.is_of(unit)) {
            return Err(RuleFault::new("types", format!("names {:?}, which has no `{}`", unit.name, stat.name())));
        }
        let mut stances = modifier.types.iter().filter(|_| stat == Stat::Hp).flat_map(|kind| &self[*kind].stances);
        let mut others = self.iter().filter(|(kind, _)| stat == Stat::Hp && !modifier.changes(*kind));
        let left_out = stances.find(|kind| !modifier.changes(**kind)).map(|kind| &self[*kind]);
        let left_out =
            left_out.or_else(|| Some(others.find(|(_, unit)| unit.stances.iter().any(|it| modifier.changes(*it)))?.1));
        if let Some(unit) = left_out {
            return Err(RuleFault::new(
                "types",
                format!("must also name {:?}, because stances share their `hp`", unit.name),
            ));
        }
        within("add", modifier.add / (1 << 16), -billion..=billion)?;
        within("percent", modifier.percent, -100..=10_000)?;
        let is_whole = modifier.add % (1 << 16) == 0 || !stat.is_whole();
        demand(is_whole, "add", &format!("must be a whole number for `{}`", stat.name()))?;
        demand(modifier.add != 0 || modifier.percent != 0, "add", "or `percent` must be given, and not be 0")
    }

    /// A unit can be under all research and all statuses at once, but under only one faction.
    pub(super) fn check_stacked_modifiers(&self) -> Checked {
        let research = self.research.iter().map(|it| ("research", &it.name, &it.effects));
        let statuses = self.statuses.iter().map(|it| ("statuses", &it.name, &it.effects));
        for (kind, _) in self.iter().filter(|_| self.has_modifiers()) {
            let mut shared = Extremes::default();
            for (table, name, effects) in research.clone().chain(statuses.clone()) {
                self.stack(&mut shared, kind, effects).map_err(|fault| fault.inside(&[table, name]))?;
            }
            for faction in &self.factions {
                let checked = self.stack(&mut shared.clone(), kind, &faction.effects);
                checked.map_err(|fault| fault.inside(&["factions", &faction.name]))?;
            }
        }
        Ok(())
    }

    fn stack(&self, extremes: &mut Extremes, kind: UnitTypeId, effects: &[Modifier]) -> Checked {
        let mut relevant = effects.iter().enumerate().filter(|(_, it)| it.changes(kind) && it.stat.is_of(&self[kind]));
        relevant
            .try_for_each(|(index, it)| extremes.include(it, &self[kind]).map_err(|it| it.in_entry("effects", index)))
    }
}
