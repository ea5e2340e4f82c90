//! Casting, repairing, and keeping the unarmed with the army.

use phalanx_engine::math::Fx;
use phalanx_rts::{Ability, Effect, Order, Point, Side, Target, TargetKind, Unit};

use super::{Census, Commander, distance, is_near};
use crate::{Orders, View};

/// The most units that it tells to cast at one time. Each looks at everybody in sight.
const MOST_CASTERS: usize = 32;
/// A caster walks this many cells at most to get into range.
const STROLL: Fx = Fx::from_int(3);
const MOST_REPAIRERS: usize = 2;

/// What a unit would do well to cast an ability at now.
fn target_for(view: &View, caster: &Unit, ability: &Ability) -> Option<Target> {
    let rules = view.rules();
    let reach =
        if ability.target == TargetKind::None { ability.radius } else { ability.range.min(Fx::from_int(16)) + STROLL };
    let heals = ability.heals();
    let is_new = |unit: &Unit| {
        let has = |effect: &Effect| matches!(effect, Effect::Status(it) if view.condition(unit.id).is_some_and(|has| has.statuses.contains(it.status)));
        !ability.effects.iter().any(has)
    };
    let is_in_need =
        |unit: &Unit| if heals { (unit.hp as u32) < view.full_hp(unit) / 3 * 2 } else { unit.target.is_some() };
    if ability.is_for_caster() {
        return (is_in_need(caster) && is_new(caster)).then_some(Target::None);
    }
    let is_for_friends = heals || ability.affects == Side::Friends;
    let units = if is_for_friends { &view.own } else { &view.enemies };
    let suits = |unit: &&Unit| {
        (unit.position - caster.position).is_within(reach)
            && unit.inside().is_none()
            && ability.suits(rules, unit.unit_type, is_for_friends)
            && is_new(unit)
            && (!is_for_friends || is_in_need(unit))
    };
    let spares_friends = |unit: &&Unit| {
        let is_caught = |own: &Unit| (own.position - unit.position).is_within(ability.radius + Fx::ONE);
        is_for_friends || ability.affects != Side::All || !view.own.iter().any(is_caught)
    };
    let best = units.iter().filter(suits).max_by_key(|unit| unit.hp).filter(spares_friends)?;
    Some(match ability.target {
        TargetKind::Unit => Target::Unit(best.id),
        TargetKind::Point => Target::Point(Point::near(best.position)),
        _ => Target::None,
    })
}

impl Commander {
    /// Casts the abilities that units do not cast by themselves.
    pub(super) fn cast(&self, view: &View, census: &mut Census<'_>, orders: &mut Orders) {
        let rules = view.rules();
        let is_casting = |unit: &&Unit| matches!(unit.order, Some(Order::Cast(..)));
        let free = view.own.iter().filter(|unit| !rules[unit.unit_type].abilities.is_empty() && !is_casting(unit));
        let ready = free.filter_map(|unit| {
            let mut abilities = rules[unit.unit_type]
                .abilities
                .iter()
                .filter(|it| !rules[**it].autocast && view.can_cast(unit, **it))
                .peekable();
            abilities.peek().is_some().then_some((unit, abilities))
        });
        let mut sent = Vec::new();
        for (unit, mut abilities) in ready.take(MOST_CASTERS) {
            // Those who chose in the same moment would all pick one target.
            let choice = abilities.find_map(|id| Some((*id, target_for(view, unit, &rules[*id])?)));
            if let Some(choice @ (id, target)) =
                choice.filter(|it| it.1 == Target::None || sent.iter().all(|(_, other)| other != it))
            {
                orders.give([unit.id], Order::Cast(id, target));
                sent.extend((target != Target::None).then_some((unit.id, choice)));
            }
        }
        for list in [&mut census.fighters, &mut census.helpers] {
            list.retain(|unit| !is_casting(unit) && sent.iter().all(|(id, _)| *id != unit.id));
        }
    }

    /// Sends a worker to the most damaged building that no enemy is near.
    pub(super) fn repair(&self, view: &View, census: &mut Census<'_>, orders: &mut Orders) {
        let rules = view.rules();
        let busy = census.workers.iter().filter(|worker| matches!(worker.order, Some(Order::Repair(_)))).count();
        if busy >= MOST_REPAIRERS
            || view.player.stock.contains(&0)
            || !census.workers.iter().any(|it| rules[it.unit_type].repairs)
        {
            return;
        }
        let is_damaged = |it: &&&Unit| {
            it.finished && rules[it.unit_type].is_repairable() && (it.hp as u32) < view.full_hp(it) / 4 * 3
        };
        let worst = census.buildings.iter().filter(is_damaged).min_by_key(|building| building.hp).copied();
        if let Some(building) =
            worst.filter(|it| !view.enemies.iter().any(|enemy| is_near(enemy.position, it.position, 10)))
        {
            let worker = census.draft(building.position, |worker| rules[worker.unit_type].repairs);
            orders.give(worker.map(|worker| worker.id), Order::Repair(building.id));
        }
    }

    /// Keeps each helper beside a fighter: one that has set out, if any has.
    pub(super) fn escort(&self, view: &View, census: &Census<'_>, orders: &mut Orders) {
        let fighters = view.own.iter().filter(|unit| self.roles.fighters.contains(&unit.unit_type));
        let rank = |helper: &Unit, fighter: &Unit| {
            (self.away.binary_search(&fighter.id).is_err(), distance(fighter.position, helper.position))
        };
        for helper in census.helpers.iter().take(MOST_CASTERS) {
            let leader = fighters.clone().min_by_key(|fighter| rank(helper, fighter));
            if let Some(leader) = leader.filter(|leader| !is_near(leader.position, helper.position, 3)) {
                orders.give([helper.id], Order::AttackMove(Point::near(leader.position)));
            }
        }
    }
}
