//! What to build, and where.

use phalanx_engine::math::{Angle, Fx, Vec2};
use phalanx_rts::{Cell, Footprint, Order, Point, Unit, UnitTypeId};

use super::{
    Census, Commander,
    economy::{Purse, SHORT_HAUL},
    is_near,
};
use crate::{Orders, View};

const MOST_SCHOOLS: usize = 8;
const TRIES: i32 = 40;

impl Commander {
    pub(super) fn resume_building(&self, census: &mut Census<'_>, orders: &mut Orders) {
        let job = |site: &Unit| Order::Build(site.unit_type, Point::near(site.position));
        let is_tended = |site: &Unit| census.workers.iter().any(|worker| worker.order == Some(job(site)));
        if let Some(&site) = census.buildings.iter().find(|site| !site.finished && !is_tended(site)) {
            orders.give(census.draft(site.position, |_| true).map(|worker| worker.id), job(site));
        }
    }

    /// A depot if it has none, and a house before it runs out of supply.
    pub(super) fn build_essentials(
        &mut self,
        view: &View,
        census: &mut Census<'_>,
        purse: &mut Purse,
        free_supply: u32,
        orders: &mut Orders,
    ) {
        let rules = view.rules();
        if let Some(depot) = self.roles.depot.filter(|_| census.count(|kind| rules[kind].depot) == 0) {
            self.build(view, census, purse, depot, orders);
        }
        let trainers = census.count(|kind| !rules[kind].trains.is_empty()) as u32;
        let sites = census.buildings.iter().filter(|it| !it.finished).map(|it| it.unit_type);
        let coming =
            sites.chain(census.planned.iter().map(|(kind, _)| *kind)).filter(|it| Some(*it) == self.roles.house);
        let is_tight = free_supply + coming.map(|kind| rules[kind].provides).sum::<u32>() <= 2 * trainers;
        if let Some(house) = self.roles.house.filter(|_| is_tight && view.player.supply_provided < rules.max_supply) {
            self.build(view, census, purse, house, orders);
        }
    }

    pub(super) fn build_by_plan(
        &mut self,
        view: &View,
        census: &mut Census<'_>,
        purse: &mut Purse,
        orders: &mut Orders,
    ) {
        let (rules, roles, plan) = (view.rules(), &self.roles, self.plan);
        let schools = census.count(|kind| roles.schools.contains(&kind));
        // Every third is of the next kind.
        let school =
            roles.schools.get(if schools % 3 == 2 { (schools / 3 + 1) % roles.schools.len().max(1) } else { 0 });
        let teaches =
            |school: &&UnitTypeId| self.favourites.first().is_some_and(|it| rules[**school].trains.contains(it));
        let school = school.filter(teaches).or(roles.schools.iter().find(teaches)).or(school);
        let school = school.copied().filter(|kind| {
            let due = (census.worker_count / plan.workers_per_school).min(self.schools_wanted);
            schools < due || schools < MOST_SCHOOLS && purse.overflows(&rules[*kind].cost)
        });
        let is_allowed = |kind: &UnitTypeId| view.tech.allows(&rules[*kind].requires);
        let school = school.and_then(|school| Some(school).filter(is_allowed).or(roles.schools.first().copied()));
        let answers = |kind: &UnitTypeId| self.threats.is_answered_by(&rules[*kind]);
        let mut towers = roles.towers.iter().copied().filter(is_allowed);
        let answer = towers.clone().find(answers).filter(|_| census.count(|kind| answers(&kind)) == 0);
        let tower = towers.next().filter(|tower| {
            (schools > 0 || self.builds_tower_first) && census.count(|kind| kind == *tower) < plan.towers
        });
        let tower = answer.or(tower);
        let depots = census.buildings.iter().filter(|it| rules[it.unit_type].depot);
        let in_reach = view
            .deposits
            .iter()
            .filter(|it| depots.clone().any(|depot| is_near(depot.position, it.position, SHORT_HAUL)));
        let left = |resource: u8| -> u64 {
            in_reach.clone().filter(|it| rules[it.unit_type].resource() == Some(resource)).map(|it| it.hp as u64).sum()
        };
        let runs_low =
            (0..rules.resources.len() as u8).any(|resource| left(resource) < 100 * census.worker_count as u64);
        let can_spare = census.count(|kind| rules[kind].depot) < plan.depots && census.fighters.len() >= plan.wave / 2;
        let depot =
            roles.depot.filter(|depot| (runs_low || can_spare) && !census.planned.iter().any(|it| it.0 == *depot));
        if let Some(kind) = tower.or(school) {
            self.build(view, census, purse, kind, orders);
        } else if let Some(kind) = depot {
            match self.free_deposit(view, census) {
                Some(_) => self.build(view, census, purse, kind, orders),
                None => self.clear_camp(view, census, orders),
            }
        }
    }

    pub(super) fn build(
        &mut self,
        view: &View,
        census: &mut Census<'_>,
        purse: &mut Purse,
        kind: UnitTypeId,
        orders: &mut Orders,
    ) {
        let rules = view.rules();
        if census.worker_count == 0 || !view.tech.allows(&rules[kind].requires) || !purse.take(&rules[kind].cost) {
            return;
        }
        let is_expansion =
            rules[kind].depot && Some(kind) != self.roles.house && census.count(|it| rules[it].depot) > 0;
        let beside_deposits = rules[kind].depot.then(|| self.site_for_depot(view, census, kind)).flatten();
        let Some(at) = beside_deposits.or_else(|| self.site_at_home(view, census, kind).filter(|_| !is_expansion))
        else {
            return;
        };
        if let Some(builder) = census.draft(at, |worker| rules[worker.unit_type].builds.contains(&kind)) {
            orders.give([builder.id], Order::Build(kind, Point::near(at)));
            census.planned.push((kind, at));
        }
    }

    /// Out of the workers' way, with room to walk all round, and with no wall between it and home.
    fn site_at_home(&mut self, view: &View, census: &Census<'_>, kind: UnitTypeId) -> Option<Vec2> {
        let (rules, map) = (view.rules(), &view.briefing.map);
        let widest = rules[kind].trains.iter().map(|unit| rules[*unit].radius()).max();
        let lane = if widest.is_some_and(|radius| radius > Fx::HALF) { 3 } else { 1 };
        let post = self.post.filter(|_| rules[kind].damage > 0);
        // A small map has no site that is far from every deposit.
        let mut tries = [6, 3].into_iter().flat_map(|clearance| (0..TRIES).map(move |tried| (clearance, tried)));
        tries.find_map(|(clearance, tried)| {
            let (origin, reach) = post.map_or((census.home, 5 + tried / 2), |post| (post, tried / 4));
            let direction = Angle(self.rng.next_u64() as u16).direction();
            let site = Footprint::around(origin + direction * reach, rules[kind].size()?);
            let is_open = view.deposits.iter().all(|deposit| !is_near(deposit.position, site.centre(), clearance))
                && (0..reach).all(|step| map.is_walkable(Cell::of(origin + direction * step)))
                && has_room(view, census, site, lane);
            is_open.then(|| site.centre())
        })
    }
}

/// Whether the site is explored and free, and the lane around it is free.
pub(super) fn has_room(view: &View, census: &Census<'_>, site: Footprint, lane: u8) -> bool {
    let (map, around) = (&view.briefing.map, site.grown(lane));
    let planned =
        census.planned.iter().filter_map(|(kind, at)| Some(Footprint::around(*at, view.rules()[*kind].size()?)));
    !view.obstacles().chain(planned).any(|other| other.overlaps(around))
        && around.cells().all(|cell| map.is_walkable(cell))
        && view.fog.check_site(map, [], site).is_ok()
}
