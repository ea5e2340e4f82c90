//! Checks what a player may make, and applies finished research to their units.

use phalanx_engine::PlayerId;

use crate::{
    context::Context,
    events::{Event, Refusal},
    rules::{ResearchId, Rules, Stat, UnitTypeId},
    world::World,
};

impl World {
    /// Whether a player meets the requirements of a type, and has the stock and the supply for one.
    pub(crate) fn check_can_make(&self, rules: &Rules, owner: u8, kind: UnitTypeId) -> Result<(), Refusal> {
        if !self.meets(rules, owner, &rules[kind].requires) {
            return Err(Refusal::LacksRequirement);
        }
        self.players[usize::from(owner)].can_afford(rules, &rules[kind])
    }

    pub(super) fn check_can_research(&self, rules: &Rules, owner: u8, research: ResearchId) -> Result<(), Refusal> {
        match self.tech(rules, PlayerId(owner)) {
            tech if tech.has_begun(research) => Err(Refusal::Researched),
            tech if !tech.allows(&rules[research].requires) => Err(Refusal::LacksRequirement),
            _ => Ok(()),
        }
    }

    /// Units gain or lose as many hit points as their type does, but none dies of it.
    pub(crate) fn finish_research(
        &mut self,
        context: &Context,
        owner: u8,
        research: ResearchId,
        events: &mut Vec<Event>,
    ) {
        let rules = context.rules();
        let Some(upgrades) = self.upgrades.get_mut(usize::from(owner)).filter(|it| !it.research.contains(&research))
        else {
            return;
        };
        let before = upgrades.clone();
        upgrades.research.push(research);
        events.push(Event::Researched { player: PlayerId(owner), research });
        if rules[research].effects.iter().any(|modifier| modifier.stat == Stat::Hp) {
            let full = Vec::from_iter(
                rules.iter().map(|(kind, _)| [&before, &*upgrades].map(|it| it.full_hp(rules, kind) as i32)),
            );
            let units = &mut self.units;
            for slot in (0..units.slots()).filter(|slot| units.owner[*slot] == owner) {
                let [before, after] = full[usize::from(units.kind[slot])];
                units.hp[slot] = units.hp[slot].saturating_add(after - before).clamp(1, after);
            }
        }
    }
}
