//! What the veteran has seen of the enemy's forces, and what it makes of that.
//!
//! It uses only those operations on floats that give the same result on every platform.

use std::collections::BTreeMap;

use phalanx_engine::{TurnNumber, math::Fx};
use phalanx_rts::{Event, Rules, Unit, UnitId, UnitType, UnitTypeId};
use serde::{Deserialize, Serialize};

use super::super::{
    power::{power, power_of},
    roles::price,
};
use crate::View;

/// A unit that has not been seen for this many seconds may have died unseen.
const REMEMBERED_SECONDS: u32 = 600;
/// When it chooses what to train, each cell by which a type outranges the enemy adds this, and a cell of splash counts as four.
const REACH_BONUS: f64 = 0.06;
/// What a type loses against splash, for a radius of one cell. Smaller bodies stand closer, and lose more.
const BUNCHING_LOSS: f64 = 0.2;
/// The best type is trained this many times as often as one that has `NEARLY` its worth.
const BEST_SHARE: usize = 3;
const NEARLY: f64 = 0.75;

/// The power of the enemies' towers that it knows of.
pub fn tower_power(view: &View) -> f64 {
    power(view, view.enemy_buildings.iter().filter(|it| Some(it.player) != view.briefing.creeps))
}

/// The damage in a second.
pub fn harm(rules: &Rules, attacker: UnitTypeId, target: UnitTypeId) -> f64 {
    let (kind, medium) = (&rules[attacker], rules[target].medium);
    let damage = if kind.damage > 0 && kind.can_strike(medium) { rules.damage(attacker, target) } else { 0 };
    f64::from(damage) / f64::from(kind.reload).max(0.05)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Intel {
    /// The enemy's fighters, each with the turn on which it was last seen.
    fighters: BTreeMap<UnitId, (UnitTypeId, TurnNumber)>,
}

impl Intel {
    pub fn update(&mut self, view: &View) {
        let (rules, memory) = (view.rules(), REMEMBERED_SECONDS * view.briefing.terms.rate.per_second());
        let is_fighter = |it: &&Unit| {
            let kind = &rules[it.unit_type];
            kind.is_unit() && kind.damage > 0 && !kind.is_worker() && Some(it.player) != view.briefing.creeps
        };
        self.fighters.extend(view.enemies.iter().filter(is_fighter).map(|it| (it.id, (it.unit_type, view.turn))));
        for event in &view.events {
            if let Event::Died(unit) = event {
                self.fighters.remove(&unit.id);
            }
        }
        self.fighters.retain(|_, (kind, seen)| rules.get(*kind).is_some() && view.turn.saturating_sub(*seen) < memory);
    }

    fn types(&self) -> impl Iterator<Item = UnitTypeId> {
        self.fighters.values().map(|(kind, _)| *kind)
    }

    pub fn army_power(&self, view: &View) -> f64 {
        self.types().map(|kind| power_of(view.rules(), kind, view.rules()[kind].hp.into())).sum()
    }

    /// Those of its own fighters that do best for their price against what it has seen, the best first, and each as often as it should be trained.
    pub fn counters(&self, view: &View, own: &[UnitTypeId]) -> Vec<UnitTypeId> {
        let rules = view.rules();
        // Until it has seen any, it expects the enemy to have what it could have itself.
        let seen = if self.fighters.is_empty() { own.to_vec() } else { self.types().collect() };
        let share_of = |holds: &dyn Fn(&UnitType) -> bool| {
            seen.iter().filter(|it| holds(&rules[**it])).count() as f64 / seen.len().max(1) as f64
        };
        let worth = |id: UnitTypeId| {
            let (dealt, taken) = seen
                .iter()
                .fold((0.0, 1.0), |(dealt, taken), it| (dealt + harm(rules, id, *it), taken + harm(rules, *it, id)));
            let kind = &rules[id];
            // Range counts only if the enemy has no more, and a unit that must close in is bunched for the enemy's splash.
            let outranges = share_of(&|enemy| enemy.range <= kind.range);
            let is_splashed = share_of(&|enemy| enemy.splash > Fx::ZERO && enemy.range > kind.range);
            let reach = (1.0 + REACH_BONUS * (outranges * f64::from(kind.range) + 4.0 * f64::from(kind.splash)))
                / (1.0 + BUNCHING_LOSS * is_splashed / f64::from(kind.radius() * kind.radius()).max(0.01));
            (dealt * f64::from(rules[id].hp) / taken).sqrt() * reach / price(&rules[id]).max(1) as f64
        };
        let open = own.iter().filter(|id| view.tech.allows(&rules[**id].requires) && rules[**id].build_time.is_some());
        let mut rated = Vec::from_iter(open.map(|id| (*id, worth(*id))));
        rated.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = rated.first().map_or(0.0, |(_, worth)| *worth);
        let share = |worth: f64| if worth >= best { BEST_SHARE } else { usize::from(worth > NEARLY * best) };
        rated.into_iter().flat_map(|(id, worth)| std::iter::repeat_n(id, share(worth))).collect()
    }
}
