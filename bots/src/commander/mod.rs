//! The built-in `rush` and `boom`: one player with two plans. It learns what each type is for from the rules.

mod army;
mod building;
mod economy;
mod expansion;
mod power;
mod roles;
mod support;
mod tech;
mod veteran;

use std::collections::BTreeSet;

use phalanx_engine::{
    Rng,
    math::{Fx, Vec2},
};
use phalanx_rts::{Cell, Order, Unit, UnitId, UnitTypeId};
use serde::{Deserialize, Serialize};

pub use self::veteran::Veteran;
use self::{expansion::CreepCamps, roles::Roles, tech::Threats};
use super::{
    Bot, Briefing, Orders, View,
    bot::{decode, encode},
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Plan {
    workers: usize,
    /// It wants a building that trains fighters for each this many workers.
    workers_per_school: usize,
    towers: usize,
    /// The depots that it builds by choice. It builds more when its deposits run out.
    depots: usize,
    /// The second at which a worker goes scouting.
    scouts_at: u32,
    /// The fighters that set out together.
    wave: usize,
}

/// A bot that gathers, builds, researches, scouts and attacks, as any faction. Where it has no economy, it attacks with what it has.
#[derive(Clone, Debug)]
pub struct Commander {
    plan: Plan,
    /// Its roles are those of the types that it can get from `first_types`, which it learns from its first view.
    roles: Roles,
    first_types: Vec<UnitTypeId>,
    rng: Rng,
    has_scouted: bool,
    /// The fighters that have set out, ascending.
    away: Vec<UnitId>,
    /// The last turn on which a worker carried a load.
    last_income: u32,
    threats: Threats,
    camps: CreepCamps,
    /// The fighters to train, the best first, and each as often as it should be picked. If it is empty, all are as likely.
    favourites: Vec<UnitTypeId>,
    /// Whether fighters are paid for before workers and buildings.
    is_arming: bool,
    /// Where its towers stand and its army waits. Without one, towers stand anywhere at home.
    post: Option<Vec2>,
    /// It builds more buildings that train fighters only when its stock piles up.
    schools_wanted: usize,
    /// How far from home its workers may be called to fight, in cells.
    militia_range: Option<i32>,
    /// Whether a tower comes before its first building that trains fighters.
    builds_tower_first: bool,
}

impl Commander {
    /// Few workers, and small waves as soon as it can.
    pub fn rush(briefing: &Briefing) -> Self {
        Self::new(briefing, Plan { workers: 9, workers_per_school: 4, towers: 0, depots: 1, scouts_at: 35, wave: 5 })
    }

    /// Many workers, a tower and a second base, and then one large army.
    pub fn boom(briefing: &Briefing) -> Self {
        Self::new(briefing, Plan { workers: 18, workers_per_school: 6, towers: 1, depots: 2, scouts_at: 45, wave: 16 })
    }

    /// The same bot, which trains no other fighter than this. Such narrow opponents show whether a bot can adapt.
    pub fn training_only(self, fighter: UnitTypeId) -> Self {
        Self { favourites: vec![fighter], ..self }
    }

    fn new(briefing: &Briefing, plan: Plan) -> Self {
        let mut rng = briefing.rng();
        let plan = Plan { wave: plan.wave + rng.below(plan.wave as u32 / 2 + 1) as usize, ..plan };
        Self {
            plan,
            roles: Roles::default(),
            first_types: Vec::new(),
            threats: Threats::default(),
            camps: CreepCamps::default(),
            rng,
            has_scouted: false,
            away: Vec::new(),
            last_income: 0,
            favourites: Vec::new(),
            is_arming: false,
            post: None,
            schools_wanted: if plan.towers > 0 { 3 } else { 2 },
            militia_range: None,
            builds_tower_first: false,
        }
    }

    fn learn(&mut self, view: &View) {
        // Logic can give it units of any type, at any time.
        let is_new = |unit: &&Unit| self.first_types.binary_search(&unit.unit_type).is_err();
        let learns = self.first_types.is_empty() || !view.rules().logic.is_empty();
        let new_types =
            BTreeSet::from_iter(view.own.iter().take_while(|_| learns).filter(is_new).map(|it| it.unit_type));
        if !self.roles.is_known || !new_types.is_empty() {
            self.first_types.extend(new_types);
            self.first_types.sort_unstable();
            self.roles = Roles::new(view, &self.first_types);
        }
        if view.own.iter().any(|unit| unit.load.is_some()) {
            self.last_income = view.turn;
        }
        self.threats.update(view);
        self.camps.update(view);
    }

    fn anywhere(&mut self, view: &View) -> Cell {
        let map = &view.briefing.map;
        Cell::new(self.rng.below(map.width()) as i32, self.rng.below(map.height()) as i32)
    }
}

impl Bot for Commander {
    fn save(&mut self) -> Vec<u8> {
        let known = (self.threats, &self.camps);
        encode(&(self.plan, &self.first_types, &self.rng, self.has_scouted, &self.away, self.last_income, known))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), String> {
        let known;
        (self.plan, self.first_types, self.rng, self.has_scouted, self.away, self.last_income, known) = decode(saved)?;
        (self.threats, self.camps) = known;
        self.plan.workers_per_school = self.plan.workers_per_school.max(1);
        self.roles = Roles::default();
        Ok(())
    }

    fn act(&mut self, view: &View, orders: &mut Orders) {
        orders.sleep(view.briefing.terms.rate.per_second() / 2);
        self.learn(view);
        // What it has ordered does not show in the view yet, so it would order the same again.
        if !view.pending.is_empty() {
            return;
        }
        let Some(mut census) = Census::take(view, &self.roles) else { return };
        self.cast(view, &mut census, orders);
        self.repair(view, &mut census, orders);
        self.defend(view, &mut census, orders);
        self.scout(view, &mut census, orders);
        self.spend(view, &mut census, orders);
        self.employ_workers(view, &mut census, orders);
        self.attack(view, &census, orders);
        self.escort(view, &census, orders);
    }
}

/// The bot's forces by their use. A unit leaves its list when it gets an order.
struct Census<'a> {
    home: Vec2,
    workers: Vec<&'a Unit>,
    worker_count: usize,
    fighters: Vec<&'a Unit>,
    /// Unarmed healers, detectors and the like, who follow the fighters.
    helpers: Vec<&'a Unit>,
    buildings: Vec<&'a Unit>,
    /// Buildings that are ordered but not begun, and so not paid for.
    planned: Vec<(UnitTypeId, Vec2)>,
}

impl<'a> Census<'a> {
    fn take(view: &'a View, roles: &Roles) -> Option<Self> {
        let of_type = |wanted: &dyn Fn(UnitTypeId) -> bool| {
            view.own.iter().filter(|it| wanted(it.unit_type) && it.inside().is_none()).collect()
        };
        let buildings: Vec<&Unit> = of_type(&|kind| view.rules()[kind].is_building());
        let workers: Vec<&Unit> = of_type(&|kind| view.rules()[kind].is_worker());
        let mut planned = Vec::new();
        for worker in &workers {
            if let Some(Order::Build(kind, point)) = worker.order
                && !buildings.iter().any(|building| building.position == point.position())
            {
                planned.push((kind, point.position()));
            }
        }
        let depot = buildings.iter().find(|building| view.rules()[building.unit_type].depot);
        Some(Self {
            home: depot.or(buildings.first()).copied().or(view.own.first())?.position,
            worker_count: workers.len(),
            workers,
            fighters: of_type(&|kind| roles.fighters.contains(&kind)),
            helpers: of_type(&|kind| roles.helpers.contains(&kind)),
            buildings,
            planned,
        })
    }

    /// How many of these types it has, is building or has ordered.
    fn count(&self, wanted: impl Fn(UnitTypeId) -> bool) -> usize {
        let kinds = self.buildings.iter().map(|it| it.unit_type).chain(self.planned.iter().map(|(kind, _)| *kind));
        kinds.filter(|kind| wanted(*kind)).count()
    }

    /// Takes the nearest worker that is idle or gathering.
    fn draft(&mut self, near: Vec2, suits: impl Fn(&Unit) -> bool) -> Option<&'a Unit> {
        let free = self.workers.iter().enumerate().filter(|(_, it)| matches!(it.order, None | Some(Order::Gather(_))));
        let (index, _) = free.filter(|(_, it)| suits(it)).min_by_key(|(_, it)| distance(it.position, near))?;
        Some(self.workers.remove(index))
    }
}

/// It orders distances, but is not one.
fn distance(a: Vec2, b: Vec2) -> u64 {
    (a - b).length_squared_bits()
}

fn is_near(a: Vec2, b: Vec2, cells: i32) -> bool {
    (a - b).is_within(Fx::from_int(cells))
}
