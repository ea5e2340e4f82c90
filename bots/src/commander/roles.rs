use phalanx_engine::math::Fx;
use phalanx_rts::{Rules, UnitType, UnitTypeId};

/// What the rules' types are good for.
#[derive(Clone, Debug)]
pub(super) struct Roles {
    pub worker: Option<UnitTypeId>,
    pub fighters: Vec<UnitTypeId>,
    pub depot: Option<UnitTypeId>,
    pub house: Option<UnitTypeId>,
    pub tower: Option<UnitTypeId>,
    /// The buildings that train fighters, cheapest first.
    pub schools: Vec<UnitTypeId>,
    /// How much of each resource it expects to spend, relative to the others.
    pub appetite: Vec<u64>,
}

fn price(unit: &UnitType) -> u64 {
    unit.cost.iter().copied().map(u64::from).sum()
}

impl Roles {
    pub fn new(rules: &Rules) -> Self {
        let cheapest_first = |suits: &dyn Fn(UnitTypeId, &UnitType) -> bool| {
            let mut kinds: Vec<UnitTypeId> =
                rules.iter().filter(|(id, unit)| suits(*id, unit)).map(|(id, _)| id).collect();
            kinds.sort_by_key(|id| price(&rules[*id]));
            kinds
        };
        let is_trained = |id: UnitTypeId| rules.types.iter().any(|building| building.trains.contains(&id));
        let worker = cheapest_first(&|id, unit| unit.is_worker() && is_trained(id)).first().copied();
        let fighters = cheapest_first(&|_, unit| unit.damage > 0 && unit.speed > Fx::ZERO && !unit.is_worker());
        let buildings = |suits: &dyn Fn(&UnitType) -> bool| {
            cheapest_first(&|id, unit| {
                suits(unit) && rules.types.iter().any(|it| it.is_worker() && it.builds.contains(&id))
            })
        };
        let schools = buildings(&|unit| unit.trains.iter().any(|kind| fighters.contains(kind)));
        let (house, school) = (buildings(&|unit| unit.provides > 0).first().copied(), schools.first().copied());
        let basket = [(worker, 4), (fighters.first().copied(), 8), (house, 2), (school, 2)];
        let appetite = |resource: usize| -> u64 {
            basket.iter().filter_map(|(kind, count)| Some(u64::from(rules[(*kind)?].cost[resource]) * count)).sum()
        };
        Self {
            worker,
            depot: buildings(&|unit| unit.depot).first().copied(),
            house,
            tower: buildings(&|unit| unit.damage > 0).first().copied(),
            appetite: (0..rules.resources.len()).map(|resource| appetite(resource).max(1)).collect(),
            schools,
            fighters,
        }
    }
}
