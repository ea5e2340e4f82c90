//! Climbs the tech tree, and picks the units that answer what the enemy has.

use phalanx_engine::math::Fx;
use phalanx_rts::{Medium, Order, Requirement, ResearchId, UnitType, UnitTypeId};
use serde::{Deserialize, Serialize};

use super::{
    Census, Commander,
    economy::Purse,
    roles::{is_for_faction, price},
};
use crate::{Orders, View};

/// It has one helper for this many fighters.
const FIGHTERS_PER_HELPER: usize = 6;
/// It takes a further step up the tech tree for each this many fighters.
const FIGHTERS_PER_STEP: usize = 3;

/// What it has seen of the enemy that needs a special answer.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Threats {
    /// The most armed flying enemies that it has seen at once, since it last saw enemy fighters without one.
    flyers: u32,
    /// Whether an enemy has something that makes cloaked units, or such a unit itself.
    has_cloaks: bool,
}

impl Threats {
    pub fn update(&mut self, view: &View) {
        let rules = view.rules();
        let kinds =
            view.enemies.iter().filter(|it| Some(it.player) != view.briefing.creeps).map(|it| &rules[it.unit_type]);
        let flyers = kinds.clone().filter(|kind| kind.medium == Medium::Air && kind.damage > 0).count() as u32;
        let has_met_army =
            kinds.clone().filter(|kind| kind.is_unit() && kind.damage > 0 && !kind.is_worker()).count() > 8;
        self.flyers = if has_met_army && flyers == 0 { 0 } else { self.flyers.max(flyers) };
        let cloaks = |kind: &UnitType| kind.cloaked || kind.trains.iter().any(|it| rules[*it].cloaked);
        self.has_cloaks = self.has_cloaks || kinds.clone().any(cloaks);
    }

    pub fn is_answered_by(self, kind: &UnitType) -> bool {
        self.flyers > 0 && kind.can_strike(Medium::Air) || self.has_cloaks && kind.detects > Fx::ZERO
    }
}

impl Commander {
    /// The types to train, each as often as it should be picked.
    pub(super) fn wanted_units(&self, view: &View, census: &Census<'_>) -> Vec<UnitTypeId> {
        let rules = view.rules();
        let mut wanted = if self.favourites.is_empty() { &self.roles.fighters } else { &self.favourites }.clone();
        let count = |holds: fn(&UnitType) -> bool| {
            census.fighters.iter().chain(&census.helpers).filter(|it| holds(&rules[it.unit_type])).count()
        };
        let all = || self.roles.fighters.iter().chain(&self.roles.helpers).copied();
        if census.helpers.len() < census.fighters.len() / FIGHTERS_PER_HELPER {
            wanted.extend(&self.roles.helpers);
        }
        if count(|kind| kind.can_strike(Medium::Air)) < 3 * self.threats.flyers as usize {
            wanted.extend(all().filter(|kind| rules[*kind].can_strike(Medium::Air)).flat_map(|kind| [kind; 6]));
        }
        if self.threats.has_cloaks && count(|kind| kind.detects > Fx::ZERO) < 2 {
            wanted.extend(all().filter(|kind| rules[*kind].detects > Fx::ZERO).flat_map(|kind| [kind; 6]));
        }
        wanted
    }

    /// Researches and builds what its units require, cheapest first and as fast as its army grows.
    pub(super) fn climb_tech_tree(
        &mut self,
        view: &View,
        census: &mut Census<'_>,
        purse: &mut Purse,
        orders: &mut Orders,
    ) {
        let rules = view.rules();
        let is_missing =
            |kind: &UnitTypeId| census.count(|other| other == *kind) == 0 && view.tech.allows(&rules[*kind].requires);
        let useful =
            Vec::from_iter(self.roles.buildings.iter().copied().filter(|kind| self.opens_the_way(view, *kind)));
        let building = useful.iter().copied().find(is_missing);
        let labs = census
            .buildings
            .iter()
            .zip(&view.production)
            .filter(|(it, (_, work))| it.finished && work.queue.len() <= 1);
        let offers =
            labs.flat_map(|(lab, _)| rules[lab.unit_type].researches.iter().map(|research| (lab.id, *research)));
        let cost_of = |research: ResearchId| rules[research].cost.iter().copied().map(u64::from).sum::<u64>();
        let research = offers.filter(|(_, it)| view.can_research(*it)).min_by_key(|(_, it)| cost_of(*it));

        let taken = view.tech.upgrades.research.len()
            + view.tech.researching.len()
            + useful.iter().filter(|it| census.count(|other| other == **it) > 0).count();
        // Even a small army goes on researching, as long as the match lasts.
        let minutes = (view.turn / view.briefing.terms.rate.per_second() / 60) as usize;
        let is_due = taken < census.fighters.len() / FIGHTERS_PER_STEP + minutes / 2
            && census.fighters.len() >= FIGHTERS_PER_STEP;
        match (building, research) {
            (Some(kind), _)
                if research.is_none_or(|(_, it)| price(&rules[kind]) <= cost_of(it))
                    && (is_due || purse.overflows(&rules[kind].cost)) =>
            {
                self.build(view, census, purse, kind, orders);
            }
            (_, Some((lab, it))) if (is_due || purse.overflows(&rules[it].cost)) && purse.take(&rules[it].cost) => {
                orders.give([lab], Order::Research(it));
            }
            _ => {}
        }
    }

    /// Whether a building researches for its faction, trains helpers, or is required by something that it can get.
    fn opens_the_way(&self, view: &View, building: UnitTypeId) -> bool {
        let (rules, roles) = (view.rules(), &self.roles);
        let mut own = [&roles.fighters, &roles.helpers, &roles.buildings].into_iter().flatten();
        let is_late_school = roles.schools.contains(&building) && !rules[building].requires.is_empty();
        is_late_school
            || rules[building].researches.iter().any(|it| is_for_faction(view, &rules[*it].requires))
            || rules[building].trains.iter().any(|kind| roles.helpers.contains(kind))
            || own.any(|kind| rules[*kind].requires.contains(&Requirement::Building(building)))
    }
}
