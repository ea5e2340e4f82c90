//! Answers fire: the unit that was hit and its idle neighbours go for the attacker, by a route if they must.

use phalanx_engine::{PlayerId, Rng, TurnNumber, math::Fx};

use super::targets::LEASH;
use crate::{
    context::{Alarm, Budget, Context},
    events::Unit,
    map::{Cell, Footprint},
    orders::UnitId,
    rules::{Stats, coarse},
    world::{Errand, Group, GroupOrder, Post, World, flag},
};

/// Neighbours hear of a hit within this distance of the victim's edge.
const EARSHOT: Fx = Fx::from_int(6);
/// Of a turn's hits on one player in a square of this many cells, only the first raises an alarm.
const ALARM_SQUARE: i32 = 4;
const STEPS_PER_ALARM: u32 = 16;

impl World {
    /// Whether the unit in a slot is fighting somebody who matters as much as an attacker with these stats. A target that has
    /// died in this turn still counts, or the side whose hits land first would be treated otherwise.
    #[inline]
    fn is_engaged(&self, context: &Context, slot: usize, attacker: &Stats) -> bool {
        let target = self.units.kind.get(UnitId(self.units.target[slot]).slot());
        target.map_or(self.units.has(slot, flag::FIGHTING), |kind| context.stats(*kind).priority >= attacker.priority)
    }

    /// The alarm that a hit on the unit in this slot raises. One whose player has sent it past the enemy or at another raises
    /// none, and nor does an army that is already fighting.
    #[inline]
    pub(super) fn alarm_for(&self, context: &Context, slot: usize, attacker: UnitId, stats: &Stats) -> Option<Alarm> {
        let (units, group) = (&self.units, self.units.group[slot]);
        let is_raised = self.groups.get(group).is_none_or(|group| match group.aim {
            GroupOrder::Move
            | GroupOrder::Attack(_)
            | GroupOrder::Cast(..)
            | GroupOrder::Enter(_)
            | GroupOrder::Unload => false,
            GroupOrder::AttackMove | GroupOrder::Patrol => !self.is_engaged(context, slot, stats),
            GroupOrder::Halt { .. } | GroupOrder::Work(_) | GroupOrder::Repair(_) => true,
        });
        (is_raised && usize::from(units.owner[slot]) < self.players.len()).then(|| Alarm {
            victim: units.id(slot),
            owner: units.owner[slot],
            group,
            at: units.position(slot),
            attacker,
        })
    }

    #[expect(clippy::disallowed_methods, reason = "alarms with equal keys are equal, and a stable sort would allocate")]
    pub(crate) fn answer_alarms(&mut self, context: &mut Context, now: TurnNumber) {
        if context.hits.alarms.is_empty() {
            return;
        }
        let mut alarms = std::mem::take(&mut context.hits.alarms);
        let square = |it: &Alarm| (it.owner, it.at.y.floor() / ALARM_SQUARE, it.at.x.floor() / ALARM_SQUARE);
        // Chance picks among the victims, because their ids would favour a side of the map.
        let salt = context.tie_breaks.salt() ^ u64::from(now);
        let lot = |it: &Alarm| (Rng::stream(salt, it.victim.0.into()).next_u64(), it.victim, it.attacker);
        alarms.sort_unstable_by_key(|it| (square(it), lot(it)));
        alarms.dedup_by_key(|it| square(it));
        // It also decides which are heard first, so a budget that is too small leaves no part of the map deaf.
        alarms.sort_unstable_by_key(lot);
        let (mut budget, first_free_group) = (Budget::for_looking_round(&self.players), &mut 0);
        for alarm in alarms.drain(..) {
            // A passenger's fire is answered at its carrier, and that of a cloaked unit not at all.
            let attacker =
                self.unit(alarm.attacker).and_then(|unit| unit.inside().map_or(Some(unit), |id| self.unit(id)));
            let attacker = attacker.filter(|unit| !self.is_hidden_from(unit.id.slot(), context.team_of(alarm.owner)));
            if let Some(attacker) = attacker.filter(|_| budget.has_room(alarm.owner)) {
                budget.spend(alarm.owner, self.answer(context, &alarm, &attacker, now, first_free_group));
            }
        }
        context.hits.alarms = alarms;
    }

    /// Returns the work in steps.
    fn answer(
        &mut self,
        context: &Context,
        alarm: &Alarm,
        attacker: &Unit,
        now: TurnNumber,
        first_free_group: &mut usize,
    ) -> u32 {
        let (enemy, terrain, mut steps) =
            (context.stats(attacker.unit_type.0), context.terrain_of(alarm.owner), STEPS_PER_ALARM);
        let earshot = coarse(EARSHOT) + context.stats(self.units.kind[alarm.victim.slot()]).radius;
        let near = context.units_within(alarm.at, earshot).map(|it| it.slot);
        let own = near.filter(|slot| self.units.owner[*slot as usize] == alarm.owner).inspect(|_| steps += 1);
        let class_of = |slot: u32| context.stats(self.units.kind[slot as usize]).body.class;
        let mut called: Vec<_> =
            own.filter(|it| self.heeds(context, *it as usize, alarm, attacker)).map(|it| (class_of(it), it)).collect();
        called.sort_unstable();
        called.dedup();
        for called in called.chunk_by(|a, b| a.0 == b.0) {
            let (class, mut slots) = (called[0].0, Vec::from_iter(called.iter().map(|(_, slot)| *slot)));
            let square = Footprint::around(attacker.position, enemy.size.max(1)).grown(class.rings());
            let places = slots.iter().map(|slot| self.units.position(*slot as usize));
            let from = Cell::of(places.min_by_key(|at| (*at - alarm.at).length_squared_bits()).unwrap_or(alarm.at));
            let mut group = Group::new(alarm.owner, class, GroupOrder::AttackMove, attacker.position);
            if terrain.layer(class).nearest_by_short_walk(from, &[square], &mut steps).is_some() {
                group.target_size = enemy.size;
            } else {
                // There is no way over, so only those come who can shoot back from where the victim stands.
                let gap = coarse((attacker.position - alarm.at).length()) - enemy.radius;
                let stats_of = |slot: &u32| context.stats_in(&self.units, *slot as usize);
                slots.retain(|slot| stats_of(slot).shoots_over(enemy, gap));
                (group.aimed_at, group.goal) = (alarm.at, alarm.at);
            }
            for slot in slots.iter().map(|slot| *slot as usize) {
                if self.is_idle(slot) {
                    self.units.post[slot] = Post(self.units.post[slot]).or_at(self.units.position(slot)).0;
                }
            }
            self.send_on_errand(
                &slots,
                group.on_errand(Errand::Answer(attacker.id), slots.len(), now),
                first_free_group,
            );
        }
        steps
    }

    /// Whether the unit in a slot leaves what it is doing for an alarm.
    fn heeds(&self, context: &Context, slot: usize, alarm: &Alarm, attacker: &Unit) -> bool {
        let (units, enemy) = (&self.units, context.stats_in(&self.units, attacker.id.slot()));
        let (stats, position) = (context.stats_in(units, slot), units.position(slot));
        let is_free = self.groups.get(units.group[slot]).is_none_or(|group| match group.errand {
            Some(Errand::Return) => true,
            Some(Errand::Answer(_)) => false,
            _ => units.group[slot] == alarm.group && matches!(group.aim, GroupOrder::AttackMove | GroupOrder::Patrol),
        });
        let is_able = stats.can_move() && stats.can_hurt(enemy) && !units.has(slot, flag::HOLDING);
        if !is_free
            || !is_able
            || stats.is_worker && slot != alarm.victim.slot()
            || self.is_engaged(context, slot, enemy)
        {
            return false;
        }
        // An enemy who shoots and retreats over and over must not draw a guard across the map.
        let leash = LEASH + Fx::from_bits((enemy.range + stats.radius) << 8);
        let is_within_leash =
            Post(units.post[slot]).position().is_none_or(|post| (attacker.position - post).is_within(leash));
        let goes_by_itself = || {
            enemy.priority > 0
                && (!context.fog_updater.has_occlusion() || self.can_see(context, PlayerId(alarm.owner), attacker.id))
                && (attacker.position - position).is_within(Fx::from_bits((stats.sight + enemy.radius) << 8))
                && context.terrain_of(alarm.owner).line_is_clear(position, attacker.position, stats.body.class)
        };
        is_within_leash && !goes_by_itself()
    }
}
