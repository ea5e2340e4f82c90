//! How the veteran's fighters fight: they agree on targets, and a wounded one steps back.

use std::collections::BTreeMap;

use phalanx_engine::{TurnNumber, math::Fx};
use phalanx_rts::{Event, Order, Point, Unit, UnitId, UnitTypeId};
use serde::{Deserialize, Serialize};

use super::{
    super::{distance, is_near},
    intel::harm,
};
use crate::{Orders, View};

/// With more pairs of a fighter and an enemy than this, the units are left to choose for themselves.
const MAX_PAIRS: usize = 40_000;
/// A unit with less than this share of its hit points steps back by so many cells, for so many seconds.
const WOUNDED: f64 = 0.8;
const STEP_BACK: i32 = 3;
const STEP_BACK_SECONDS: f64 = 0.3;
/// A unit walks this far at most for a better target, which must be this many times as good as its present one.
const MAX_APPROACH: Fx = Fx::ratio(3, 2);
const LOYALTY: f64 = 1.2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tactics {
    /// The units that are stepping back, and until which turn.
    dodging: BTreeMap<UnitId, TurnNumber>,
}

impl Tactics {
    pub fn is_dodging(&self, id: UnitId, turn: TurnNumber) -> bool {
        self.dodging.get(&id).is_some_and(|until| turn < *until)
    }

    pub fn fight(&mut self, view: &View, types: &[UnitTypeId], orders: &mut Orders) {
        self.dodging.retain(|_, until| view.turn < *until);
        let is_free = |unit: &&Unit| {
            types.contains(&unit.unit_type) && unit.inside().is_none() && !self.is_dodging(unit.id, view.turn)
        };
        // Those who have just been given another order, or who cast, keep to that.
        let is_ordered = |unit: &&Unit| {
            matches!(unit.order, Some(Order::Cast(..)))
                || orders
                    .commands()
                    .iter()
                    .any(|it| !matches!(it.order, Order::AttackMove(_)) && it.units.iter().any(|id| id == unit.id))
        };
        if view.enemies.is_empty() || view.own.len() * view.enemies.len() > MAX_PAIRS {
            return;
        }
        let mut fighters = Vec::from_iter(view.own.iter().filter(is_free).filter(|unit| !is_ordered(unit)));
        self.dodge(view, &mut fighters, orders);
        focus_fire(view, &fighters, orders);
    }

    /// A wounded unit that is being hit steps back, if a healthier one is there to be hit in its place.
    fn dodge(&mut self, view: &View, fighters: &mut Vec<&Unit>, orders: &mut Orders) {
        let (all, rate) = (fighters.clone(), view.briefing.terms.rate.per_second());
        fighters.retain(|unit| {
            let is_hit =
                view.events.iter().any(|event| matches!(event, Event::Hit { target, .. } if *target == unit.id));
            let is_wounded = f64::from(unit.hp) < WOUNDED * f64::from(view.full_hp(unit));
            let has_cover = || {
                all.iter().any(|other| other.hp > unit.hp + unit.hp / 2 && is_near(other.position, unit.position, 4))
            };
            let enemy = (is_hit && is_wounded && has_cover())
                .then(|| view.enemies.iter().min_by_key(|it| distance(it.position, unit.position)));
            let Some(enemy) = enemy.flatten() else { return true };
            let away = ((unit.position - enemy.position) * 16).limited_to(Fx::from_int(STEP_BACK));
            orders.give([unit.id], Order::Move(Point::near(unit.position + away)));
            self.dodging.insert(unit.id, view.turn + view.delay + (f64::from(rate) * STEP_BACK_SECONDS) as u32);
            false
        });
    }
}

/// Each fighter takes the enemy within its reach that does the most harm for the least effort, unless the others' blows already kill that.
fn focus_fire(view: &View, fighters: &[&Unit], orders: &mut Orders) {
    let rules = view.rules();
    let mut left = Vec::from_iter(view.enemies.iter().map(|enemy| f64::from(enemy.hp)));
    let mut parties: BTreeMap<UnitId, Vec<UnitId>> = BTreeMap::new();
    for unit in fighters {
        let kind = &rules[unit.unit_type];
        let worth = |(index, enemy): (usize, &Unit)| {
            let (theirs, dealt) = (&rules[enemy.unit_type], harm(rules, unit.unit_type, enemy.unit_type));
            let reach = kind.range + kind.radius() + theirs.radius() + MAX_APPROACH;
            let is_open =
                dealt > 0.0 && enemy.finished && left[index] > 0.0 && (enemy.position - unit.position).is_within(reach);
            let loyalty = if unit.target == Some(enemy.id) { LOYALTY } else { 1.0 };
            let worth = is_open
                .then(|| loyalty * harm(rules, enemy.unit_type, unit.unit_type) * dealt / f64::from(enemy.hp.max(1)));
            worth.filter(|worth| *worth > 0.0).map(|worth| (index, worth))
        };
        let best = view.enemies.iter().enumerate().filter_map(worth).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, _)) = best else { continue };
        let enemy = &view.enemies[index];
        left[index] -= f64::from(rules.damage(unit.unit_type, enemy.unit_type));
        if unit.target != Some(enemy.id) {
            parties.entry(enemy.id).or_default().push(unit.id);
        }
    }
    for (enemy, party) in parties {
        orders.give(party, Order::Attack(enemy));
    }
}
