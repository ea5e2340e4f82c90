//! Who gathers what, and what the stock is spent on.

use phalanx_rts::{Order, Point, Production, Unit, UnitTypeId};

use super::{Census, Commander, distance, is_near};
use crate::{MAX_ORDERS, Orders, View};

/// A deposit this near to a depot is worth the walk.
pub(super) const SHORT_HAUL: i32 = 14;

/// The most workers that it sends to gather at one time. Each takes an order.
const MOST_HIRED: usize = 256;

/// The stock that is not spoken for. What it cannot afford yet is set aside too, so that cheaper wishes do not starve it.
pub(super) struct Purse {
    stock: Vec<u32>,
    supply: u32,
}

impl Purse {
    pub fn take(&mut self, cost: &[u32]) -> bool {
        let is_enough = self.stock.iter().zip(cost).all(|(stock, cost)| stock >= cost);
        for (stock, cost) in self.stock.iter_mut().zip(cost) {
            *stock = stock.saturating_sub(*cost);
        }
        is_enough
    }

    /// Whether it could pay a cost several times over.
    pub fn overflows(&self, cost: &[u32]) -> bool {
        self.stock.iter().zip(cost).all(|(stock, cost)| stock / 3 >= *cost)
    }
}

impl Commander {
    pub(super) fn spend(&mut self, view: &View, census: &mut Census<'_>, orders: &mut Orders) {
        let (rules, player) = (view.rules(), &view.player);
        let supply = player.supply_limit(rules).saturating_sub(player.supply_used);
        let mut purse = Purse { stock: player.stock.clone(), supply };
        for (kind, _) in &census.planned {
            purse.take(&rules[*kind].cost);
        }
        self.resume_building(census, orders);
        self.build_essentials(view, census, &mut purse, supply, orders);
        let wanted = self.wanted_units(view, census);
        if self.is_arming {
            self.train(view, census, &mut purse, &wanted, orders);
        }
        if let Some(worker) = self.roles.worker.filter(|_| census.worker_count < self.plan.workers) {
            self.train(view, census, &mut purse, &[worker], orders);
        }
        self.build_by_plan(view, census, &mut purse, orders);
        self.climb_tech_tree(view, census, &mut purse, orders);
        if !self.is_arming {
            self.train(view, census, &mut purse, &wanted, orders);
        }
    }

    /// Keeps every building that trains one of these types busy. A type that is listed twice is twice as likely.
    fn train(
        &mut self,
        view: &View,
        census: &Census<'_>,
        purse: &mut Purse,
        kinds: &[UnitTypeId],
        orders: &mut Orders,
    ) {
        let (rules, soon) = (view.rules(), view.briefing.terms.rate.per_second() + view.delay);
        let runs_dry =
            |it: &Production| it.queue.len() <= 1 && it.turns_needed - it.turns_done.min(it.turns_needed) <= soon;
        for (building, (_, production)) in census.buildings.iter().zip(&view.production) {
            if !building.finished || !runs_dry(production) || orders.commands().len() >= MAX_ORDERS / 2 {
                continue;
            }
            let trains = |kind: &UnitTypeId| {
                rules[building.unit_type].trains.contains(kind) && view.tech.allows(&rules[*kind].requires)
            };
            let choice =
                Vec::from_iter(kinds.iter().copied().filter(|it| trains(it) && rules[*it].supply <= purse.supply));
            let Some(&kind) = choice.get(self.rng.below(choice.len() as u32) as usize) else { continue };
            if purse.take(&rules[kind].cost) {
                purse.supply -= rules[kind].supply;
                orders.give([building.id], Order::Train(kind));
            }
        }
    }

    /// Sends idle workers to the resource that is shortest of gatherers, and now and then moves one off a glut.
    pub(super) fn employ_workers(&mut self, view: &View, census: &mut Census<'_>, orders: &mut Orders) {
        let (rules, stock) = (view.rules(), &view.player.stock);
        let resource_of = |deposit: &Unit| rules[deposit.unit_type].resource().map(usize::from);
        let worked = |worker: &Unit| match worker.order {
            Some(Order::Gather(point)) => {
                view.deposits.iter().find(|it| it.position == point.position()).and_then(resource_of)
            }
            _ => None,
        };
        let mut spare: Vec<&Unit> =
            census.workers.extract_if(.., |it| it.order.is_none() && it.target.is_none()).collect();
        let lack = |resource: usize| self.roles.appetite[resource] * 1000 / (100 + u64::from(stock[resource]));
        if self.rng.below(8) == 0
            && let Some(glut) = (0..stock.len()).min_by_key(|resource| lack(*resource))
            && stock.iter().any(|amount| *amount < stock[glut] / 3 && stock[glut] > 150)
        {
            spare.extend(census.draft(census.home, |worker| worked(worker) == Some(glut) && worker.load.is_none()));
        }
        if spare.is_empty() {
            return;
        }
        let mut gatherers = vec![1; stock.len()];
        for resource in census.workers.iter().filter_map(|worker| worked(worker)) {
            gatherers[resource] += 1;
        }
        let depots = census.buildings.iter().filter(|it| it.finished && rules[it.unit_type].depot);
        // Workers who are sent to the enemy's own deposits die there.
        let is_safe = |deposit: &&Unit| {
            let home = distance(census.home, deposit.position);
            !view.enemy_starts().any(|it| is_near(it, deposit.position, 7) && distance(it, deposit.position) < home)
        };
        for worker in spare.into_iter().take(MOST_HIRED) {
            let rated = view.deposits.iter().filter(is_safe).filter_map(|deposit| {
                let resource = resource_of(deposit).filter(|it| rules[worker.unit_type].gathers[*it] > 0)?;
                let depot = depots.clone().map(|it| it.position).min_by_key(|it| distance(*it, deposit.position))?;
                let haul =
                    if is_near(depot, deposit.position, SHORT_HAUL) { 0 } else { distance(depot, deposit.position) };
                Some((lack(resource) / gatherers[resource], u64::MAX - haul, self.rng.next_u64(), resource, deposit))
            });
            if let Some((.., resource, deposit)) =
                rated.max_by_key(|(need, nearness, lot, ..)| (*need, *nearness, *lot))
            {
                gatherers[resource] += 1;
                orders.give([worker.id], Order::Gather(Point::near(deposit.position)));
            } else {
                census.workers.push(worker);
            }
        }
        // Those with nothing to gather look for more.
        if let Some(idle) = census.draft(census.home, |worker| worker.order.is_none()).filter(|_| !stock.is_empty()) {
            orders.give([idle.id], Order::Move(Point::near(self.unseen_place(view))));
        }
    }
}
