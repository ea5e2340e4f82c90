//! What some units can be told to do.

use std::collections::BTreeSet;

use godot::prelude::*;
use phalanx::engine::{
    PlayerId,
    math::Vec2,
    rts::{Footprint, Order, Point, Requirement, Unit, UnitId, UnitTypeId},
};

use super::{Sight, amounts};
use crate::{
    failure::{Failure, Result},
    strings,
};

impl Sight<'_> {
    fn owned(&self, player: PlayerId, units: &[UnitId]) -> Vec<Unit> {
        units.iter().filter_map(|id| self.in_sight(*id)).filter(|unit| unit.player == player).collect()
    }

    /// What the units can build, train, research, cast and turn into.
    pub fn actions(&self, player: PlayerId, units: &[UnitId]) -> Array<VarDictionary> {
        let (rules, own) = (self.rules(), self.owned(player, units));
        let kinds = BTreeSet::from_iter(own.iter().filter(|unit| unit.finished).map(|unit| unit.unit_type));
        let (tech, mut actions, mut listed) = (self.world.tech(rules, player), Array::new(), BTreeSet::new());
        let mut add =
            |kind: &'static str, name: &str, target: &str, cost: &[u32], energy: u32, needs: &[Requirement]| {
                if listed.insert((kind, name.to_owned())) {
                    actions.push(&record! {
                        "kind": kind,
                        "name": name,
                        "target": target,
                        "cost": amounts(rules, cost, 1),
                        "energy": energy,
                        "missing": strings(needs.iter().filter(|it| !tech.meets(**it)).map(|it| it.name(rules))),
                    });
                }
            };
        for kind in kinds.into_iter().map(|kind| &rules[kind]) {
            for made in kind.builds.iter().map(|id| &rules[*id]) {
                add("build", &made.name, "point", &made.cost, 0, &made.requires);
            }
            for made in kind.trains.iter().map(|id| &rules[*id]) {
                add("train", &made.name, "none", &made.cost, 0, &made.requires);
            }
            for research in kind.researches.iter().filter(|id| !tech.has_begun(**id)).map(|id| &rules[*id]) {
                add("research", &research.name, "none", &research.cost, 0, &research.requires);
            }
            for ability in kind.abilities.iter().map(|id| &rules[*id]) {
                add("cast", &ability.name, ability.target.name(), &[], ability.energy, &ability.requires);
            }
            for stance in kind.stances.iter().map(|id| &rules[*id]) {
                add("stance", &stance.name, "none", &[], 0, &[]);
            }
        }
        actions
    }

    /// The order that a right click on a place, and on what is there, usually gives.
    pub fn suggest(&self, player: PlayerId, units: &[UnitId], at: Vec2, target: Option<UnitId>) -> Option<Order> {
        let (rules, own) = (self.rules(), self.owned(player, units));
        let kinds = || own.iter().map(|unit| &rules[unit.unit_type]);
        let has_workers = kinds().any(|kind| kind.is_worker());
        let can_repair = |it: &Unit| {
            let is_damaged = self.world.condition(rules, it.id).is_some_and(|state| (it.hp as u32) < state.full_hp);
            is_damaged && rules[it.unit_type].is_repairable() && kinds().any(|kind| kind.repairs)
        };
        let can_enter = |it: &Unit| own.iter().any(|unit| rules.can_carry(it.unit_type, unit.unit_type));
        let target = target.and_then(|id| self.unit(id));
        let place = Point::near(target.map_or(at, |it| it.position));
        Some(match target {
            _ if own.is_empty() => return None,
            _ if kinds().all(|kind| kind.is_building()) => Order::Rally(place),
            Some(it) if rules[it.unit_type].resource().is_some() => {
                if has_workers {
                    Order::Gather(place)
                } else {
                    Order::Move(place)
                }
            }
            Some(it) if !self.is_friend(it.player) => {
                if self.in_sight(it.id).is_some() {
                    Order::Attack(it.id)
                } else {
                    Order::AttackMove(place)
                }
            }
            Some(it) if it.player == player && !it.finished && has_workers => Order::Build(it.unit_type, place),
            Some(it) if can_repair(&it) => Order::Repair(it.id),
            Some(it) if it.player == player && can_enter(&it) => Order::Enter(it.id),
            _ => Order::Move(Point::near(at)),
        })
    }

    /// The square that a building would take if it were ordered there.
    pub fn site(&self, building: UnitTypeId, at: Vec2) -> Result<Rect2> {
        let kind = &self.rules()[building];
        let size = kind.size().filter(|_| kind.is_building());
        let size = size.ok_or_else(|| Failure::invalid(format!("{:?} is not a building", kind.name)))?;
        let corner = Footprint::around(at, size).corner();
        Ok(Rect2::from_components(corner.x as f32, corner.y as f32, size.into(), size.into()))
    }
}
