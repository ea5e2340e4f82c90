//! Keeps units from striking at a target that is already sure to die.

use std::cmp::Reverse;

use crate::{
    context::{Context, Effects, HitBuffers},
    orders::UnitId,
    rules::UnitTypeId,
    world::World,
};

impl World {
    /// Adds up what the projectiles in the air will do to each of their targets.
    pub(crate) fn count_projectiles(&self, context: &mut Context) {
        if !context.behaviour.avoids_overkill {
            return;
        }
        let mut in_flight = std::mem::take(&mut context.hits.in_flight);
        in_flight.reset(self.units.slots());
        for shot in self.projectiles.iter().flat_map(|table| (0..table.len()).map(|index| table.row(index))) {
            if self.units.owner_of(UnitId(shot.target)).is_some() {
                let (weapon, slot) = ((UnitTypeId(shot.kind), shot.weapon()), UnitId(shot.target).slot());
                in_flight.add(slot, context.strike_damage(&self.units, shot.source(), weapon, slot));
            }
        }
        context.hits.in_flight = in_flight;
    }

    /// Takes out of this turn's strikes those that their target's death does not need. Such a unit keeps its shot, and
    /// looks for another target in the next turn.
    pub(super) fn withhold_needless_strikes(&mut self, context: &mut Context, effects: &mut [Effects]) {
        let mut hits = std::mem::take(&mut context.hits);
        self.withhold(context, &mut hits, effects);
        context.hits = hits;
    }

    fn withhold(&mut self, context: &Context, hits: &mut HitBuffers, effects: &mut [Effects]) {
        let strikes = effects.iter().flat_map(|batch| &batch.strikes).map(|(a, b)| (a.slot(), b.slot()));
        hits.this_turn.reset(self.units.slots());
        for (attacker, target) in strikes.clone() {
            hits.this_turn.add(target, self.damage_between(context, attacker, target));
        }
        hits.deadly.clear();
        for (attacker, target) in strikes {
            if hits.this_turn.at(target).saturating_add(hits.in_flight.at(target)) > self.damage_to_kill(target) {
                // The farthest strike first. The nearer have more to choose from, and ids would favour a side of the map.
                let distance = (self.units.position(attacker) - self.units.position(target)).length_squared_bits();
                let index = context.weapon_between(&self.units, attacker, target);
                let has_projectile =
                    context.stats(self.units.kind[attacker]).weapons[usize::from(index)].has_projectile;
                hits.deadly.push((target as u32, has_projectile, Reverse(distance), attacker as u32));
            }
        }
        if hits.deadly.is_empty() {
            return;
        }
        hits.deadly.sort_unstable();
        for strikes in hits.deadly.chunk_by(|a, b| a.0 == b.0) {
            let (target, mut dealt) = (strikes[0].0 as usize, 0u32);
            for (has_projectile, attacker) in strikes.iter().map(|strike| (strike.1, strike.3 as usize)) {
                // A strike that lands at once does not wait for projectiles, since the target fights on until they arrive.
                let in_flight = if has_projectile { hits.in_flight.at(target) } else { 0 };
                if dealt.saturating_add(in_flight) < self.damage_to_kill(target) {
                    dealt = dealt.saturating_add(self.damage_between(context, attacker, target));
                } else {
                    (self.units.cooldown[attacker], self.units.target[attacker]) = (0, UnitId::NONE.0);
                }
            }
        }
        for batch in effects {
            batch.strikes.retain(|(attacker, _)| self.units.cooldown[attacker.slot()] > 0);
        }
    }

    #[inline]
    fn damage_between(&self, context: &Context, attacker: usize, target: usize) -> u32 {
        let weapon = (self.units.type_of(attacker), context.weapon_between(&self.units, attacker, target));
        context.strike_damage(&self.units, self.source(attacker), weapon, target)
    }

    #[inline]
    fn damage_to_kill(&self, slot: usize) -> u32 {
        (self.units.hp[slot] as u32).saturating_add(self.statuses.as_ref().map_or(0, |it| it.shield_of(slot)))
    }
}
