//! Works out what each type is good for.

use phalanx_engine::math::Fx;
use phalanx_rts::{Effect, Medium, Requirement, Rules, UnitType, UnitTypeId};

use crate::View;

/// What the types that the bot can get are good for.
#[derive(Clone, Debug, Default)]
pub(super) struct Roles {
    pub is_known: bool,
    pub worker: Option<UnitTypeId>,
    pub fighters: Vec<UnitTypeId>,
    pub helpers: Vec<UnitTypeId>,
    /// Every building that it can build, cheapest first.
    pub buildings: Vec<UnitTypeId>,
    pub depot: Option<UnitTypeId>,
    pub house: Option<UnitTypeId>,
    /// Cheapest first.
    pub towers: Vec<UnitTypeId>,
    /// The buildings that train fighters, cheapest first.
    pub schools: Vec<UnitTypeId>,
    /// How much of each resource it expects to spend, relative to the others.
    pub appetite: Vec<u64>,
}

pub(super) fn price(unit: &UnitType) -> u64 {
    unit.cost.iter().copied().map(u64::from).sum()
}

/// Whether its faction lets the bot meet these requirements one day.
pub(super) fn is_for_faction(view: &View, requirements: &[Requirement]) -> bool {
    requirements.iter().all(|it| !matches!(it, Requirement::Faction(_)) || view.tech.meets(*it))
}

/// For each type, whether the bot has it at first or can get it from those.
fn obtainable(view: &View, first: &[UnitTypeId]) -> [bool; 256] {
    let rules = view.rules();
    let (mut is_obtainable, mut open) =
        ([false; 256], Vec::from_iter(first.iter().copied().filter(|it| rules.get(*it).is_some())));
    while let Some(kind) = open.pop() {
        if !std::mem::replace(&mut is_obtainable[usize::from(kind.0)], true) {
            let made = [&rules[kind].trains, &rules[kind].builds, &rules[kind].stances].into_iter().flatten();
            open.extend(made.filter(|it| is_for_faction(view, &rules[**it].requires)));
            let effects = rules[kind].abilities.iter().flat_map(|ability| &rules[*ability].effects);
            open.extend(
                effects.filter_map(|it| if let Effect::Spawn { unit_type, .. } = it { Some(unit_type) } else { None }),
            );
        }
    }
    is_obtainable
}

impl Roles {
    pub fn new(view: &View, first_types: &[UnitTypeId]) -> Self {
        let (rules, is_obtainable): (&Rules, _) = (view.rules(), obtainable(view, first_types));
        let own = || rules.iter().filter(|(id, unit)| is_obtainable[usize::from(id.0)] && unit.medium != Medium::Water);
        let cheapest_first = |suits: &dyn Fn(UnitTypeId, &UnitType) -> bool| {
            let mut kinds: Vec<UnitTypeId> = own().filter(|(id, unit)| suits(*id, unit)).map(|(id, _)| id).collect();
            kinds.sort_by_key(|id| price(&rules[*id]));
            kinds
        };
        let is_trained = |id: UnitTypeId| own().any(|(_, building)| building.trains.contains(&id));
        let worker = cheapest_first(&|id, unit| unit.is_worker() && is_trained(id)).first().copied();
        let fighters = cheapest_first(&|_, unit| unit.damage > 0 && unit.speed > Fx::ZERO && !unit.is_worker());
        let buildings = |suits: &dyn Fn(&UnitType) -> bool| {
            cheapest_first(&|id, unit| suits(unit) && own().any(|(_, it)| it.is_worker() && it.builds.contains(&id)))
        };
        let schools = buildings(&|unit| unit.trains.iter().any(|kind| fighters.contains(kind)));
        let cheapest = fighters.first().copied();
        let mut roles = Self {
            is_known: true,
            worker,
            helpers: cheapest_first(&|_, unit| {
                let helps = !unit.abilities.is_empty() || !unit.auras.is_empty() || unit.detects > Fx::ZERO;
                helps && unit.damage == 0 && unit.speed > Fx::ZERO && !unit.is_worker()
            }),
            buildings: buildings(&|_| true),
            depot: buildings(&|unit| unit.depot).first().copied(),
            house: buildings(&|unit| unit.provides > 0).first().copied(),
            towers: buildings(&|unit| unit.damage > 0),
            appetite: Vec::new(),
            schools,
            fighters,
        };
        roles.budget_for(rules, cheapest);
        roles
    }

    /// Sets the appetite for an army of this type.
    pub fn budget_for(&mut self, rules: &Rules, fighter: Option<UnitTypeId>) {
        let basket = [(self.worker, 4), (fighter, 8), (self.house, 2), (self.schools.first().copied(), 2)];
        let appetite = |resource: usize| -> u64 {
            basket.iter().filter_map(|(kind, count)| Some(u64::from(rules[(*kind)?].cost[resource]) * count)).sum()
        };
        self.appetite = (0..rules.resources.len()).map(|resource| appetite(resource).max(1)).collect();
    }
}
