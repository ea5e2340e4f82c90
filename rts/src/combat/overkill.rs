//! Keeps units from striking at a target that is already sure to die.

use std::cmp::Reverse;

use crate::{
    context::{Context, Effects},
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
        context.hits.in_flight.reset(self.units.slots());
        for (kind, target) in self.projectiles.iter().flat_map(|table| table.kind.iter().zip(table.target.iter())) {
            if self.units.owner_of(UnitId(*target)).is_some() {
                let slot = UnitId(*target).slot();
                let damage = context.rules().damage(UnitTypeId(*kind), self.units.type_of(slot));
                context.hits.in_flight.add(slot, damage);
            }
        }
    }

    /// Takes out of this turn's strikes those that their target's death does not need. Such a unit keeps its shot, and
    /// looks for another target in the next turn.
    pub(super) fn withhold_needless_strikes(&mut self, context: &mut Context, effects: &mut [Effects]) {
        let (units, hits, types) = (&mut self.units, &mut context.hits, &context.types);
        let strikes = effects.iter().flat_map(|batch| &batch.strikes).map(|(a, b)| (a.slot(), b.slot()));
        hits.this_turn.reset(units.slots());
        for (attacker, target) in strikes.clone() {
            hits.this_turn.add(target, types.rules().damage(units.type_of(attacker), units.type_of(target)));
        }
        hits.deadly.clear();
        for (attacker, target) in strikes {
            if hits.this_turn.at(target).saturating_add(hits.in_flight.at(target)) > units.hp[target] as u32 {
                // The farthest strike first. The nearer have more to choose from, and ids would favour a side of the map.
                let distance = (units.position(attacker) - units.position(target)).length_squared_bits();
                let has_projectile = types.stats()[usize::from(units.kind[attacker])].has_projectile;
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
                if dealt.saturating_add(in_flight) < units.hp[target] as u32 {
                    dealt = dealt.saturating_add(types.rules().damage(units.type_of(attacker), units.type_of(target)));
                } else {
                    (units.cooldown[attacker], units.target[attacker]) = (0, UnitId::NONE.0);
                }
            }
        }
        for batch in effects {
            batch.strikes.retain(|(attacker, _)| units.cooldown[attacker.slot()] > 0);
        }
    }
}
