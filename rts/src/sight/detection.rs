//! Works out which teams see each cloaked unit.

use phalanx_engine::math::Fx;

use crate::{
    context::Context,
    map::PlaceIndex,
    rules::UnitType,
    world::{World, flag},
};

impl World {
    /// A team detects around its finished detectors, and on the ground that an ability has revealed to it.
    pub(super) fn refresh_cloaks(&mut self, context: &Context) {
        let (rules, units) = (context.rules(), &self.units);
        let detects = |slot: usize| rules[units.type_of(slot)].detects;
        let is_detector = |slot: &usize| {
            units.has(*slot, flag::BODY | flag::BUILDING)
                && !units.has(*slot, flag::UNFINISHED)
                && detects(*slot) > Fx::ZERO
        };
        let detectors = (0..units.slots()).filter(is_detector);
        let mut sources =
            Vec::from_iter(detectors.map(|it| (units.position(it), context.team_of(units.owner[it]), detects(it))));
        let reveals = self.casting.iter().flat_map(|casting| &casting.reveals);
        // A disc of the fog is a cell wider than its radius.
        sources.extend(reveals.map(|it| (it.at, it.team, Fx::from_int(i32::from(it.fog_disc.isqrt()) - 1))));
        let index_of = |team: u8| {
            let own = (0..).zip(&sources).filter(move |(_, source)| source.1 == team);
            let widest = own.clone().map(|(_, source)| source.2).max()?;
            Some((team, widest, PlaceIndex::new(own.map(|(number, source)| (source.0, number)))))
        };
        let indices = Vec::from_iter((0..self.teams.len() as u8).filter_map(index_of));

        let may_be_cloaked = |unit: &UnitType| unit.cloaked || rules.statuses.iter().any(|status| status.cloaks);
        let may_be_cloaked = Vec::from_iter(rules.types.iter().map(may_be_cloaked));
        for slot in 0..self.units.slots() {
            if !self.units.has(slot, flag::BODY) {
                continue;
            }
            if !may_be_cloaked[usize::from(self.units.kind[slot])] || !self.is_cloaked(rules, slot) {
                self.hide(slot, 0);
                continue;
            }
            let (at, own_team) = (self.units.position(slot), context.team_of(self.units.owner[slot]));
            let finds = |(team, widest, index): &&(u8, Fx, PlaceIndex)| {
                let reaches =
                    |(_, number): (u64, u32)| (sources[number as usize].0 - at).is_within(sources[number as usize].2);
                *team != own_team && index.within(at, *widest).any(reaches)
            };
            let seen_by = indices.iter().filter(finds).fold(1 << own_team, |teams: u16, (team, ..)| teams | 1 << team);
            self.hide(slot, !seen_by);
        }
    }
}
