//! Checks research, factions and requirements.

use super::{BILLION, Checked, RuleFault, demand, each_entry, each_table, each_within, positive_time};
use crate::rules::{Faction, Requirement, Research, ResearchId, Rules, UnitType};

impl UnitType {
    pub(super) fn check_tech(&self, rules: &Rules) -> Checked {
        rules.check_requirements(&self.requires)?;
        demand(self.researches.is_empty() || self.is_building(), "researches", "is for buildings")?;
        let is_known = |id: &ResearchId| usize::from(id.0) < rules.research.len();
        demand(self.researches.len() <= 256 && self.researches.iter().all(is_known), "researches", "is unknown")
    }
}

impl Rules {
    pub(super) fn check_requirements(&self, requirements: &[Requirement]) -> Checked {
        each_entry("requires", requirements, |_| Ok(()))?;
        requirements.iter().try_for_each(|requirement| match *requirement {
            Requirement::Building(kind) => self.check_list("requires", &[kind], "a building", UnitType::is_building),
            Requirement::Research(id) => demand(usize::from(id.0) < self.research.len(), "requires", "is unknown"),
            Requirement::Faction(id) => demand(usize::from(id.0) < self.factions.len(), "requires", "is unknown"),
        })
    }

    /// `requires` names buildings, research and factions alike, so no two of those can share a name.
    pub(super) fn check_tech_tree(&self) -> Checked {
        let types = self.types.iter().map(|unit| &unit.name);
        each_table("research", &self.research, |it| &it.name, types.clone(), |it| self.check_research(it))?;
        let taken = types.chain(self.research.iter().map(|it| &it.name));
        each_table("factions", &self.factions, |it| &it.name, taken, |it| self.check_faction(it))?;
        self.check_for_cycles()
    }

    fn check_research(&self, research: &Research) -> Checked {
        each_within("cost", &research.cost, self.resources.len(), BILLION)?;
        positive_time("time", research.time)?;
        self.check_requirements(&research.requires)?;
        each_entry("effects", &research.effects, |modifier| self.check_modifier(modifier))
    }

    fn check_faction(&self, faction: &Faction) -> Checked {
        self.check_start(faction.base, faction.units.as_deref().unwrap_or_default())?;
        each_entry("effects", &faction.effects, |modifier| self.check_modifier(modifier))
    }

    fn requirements_of(&self, requirement: Requirement) -> &[Requirement] {
        match requirement {
            Requirement::Building(kind) => &self[kind].requires,
            Requirement::Research(research) => &self[research].requires,
            Requirement::Faction(_) => &[],
        }
    }

    fn check_for_cycles(&self) -> Checked {
        let buildings =
            self.iter().filter(|(_, unit)| !unit.requires.is_empty()).map(|(id, _)| Requirement::Building(id));
        let research = (0..self.research.len()).map(|index| Requirement::Research(ResearchId(index as u8)));
        let mut cleared = Vec::new();
        buildings.chain(research).try_for_each(|start| self.follow_requirements(&mut vec![start], &mut cleared))
    }

    /// Searches depth first from the last of `chain`, in which each requires the next.
    fn follow_requirements(&self, chain: &mut Vec<Requirement>, cleared: &mut Vec<Requirement>) -> Checked {
        let Some(&last) = chain.last().filter(|last| !cleared.contains(last)) else { return Ok(()) };
        for &next in self.requirements_of(last) {
            if let Some(first) = chain.iter().position(|earlier| *earlier == next) {
                let names =
                    Vec::from_iter(chain[first..].iter().chain([&next]).map(|it| format!("{:?}", it.name(self))));
                let cause = format!("goes round in a cycle, so none can be made: {}", names.join(" needs "));
                let table = if matches!(last, Requirement::Research(_)) { "research" } else { "buildings" };
                return Err(RuleFault::new("requires", cause).inside(&[table, last.name(self)]));
            }
            chain.push(next);
            self.follow_requirements(chain, cleared)?;
            chain.pop();
        }
        cleared.push(last);
        Ok(())
    }
}
