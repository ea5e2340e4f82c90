//! From a strike to its hits: projectiles and splash. Every hit of a turn is decided before any lands.

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};

use crate::{
    context::{Blow, Context, Effects, Hit},
    events::Event,
    map::Medium,
    neighbours::Neighbour,
    orders::UnitId,
    rules::{UnitTypeId, coarse},
    world::{ProjectileRow, Source, World},
};

/// A strike on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Projectile {
    /// Who launched it. That unit may have died since.
    pub attacker: UnitId,
    /// The attacker's owner.
    pub player: PlayerId,
    /// The attacker's type.
    pub unit_type: UnitTypeId,
    /// Whom it was launched at, unless it is an aimed shot.
    pub target: Option<UnitId>,
    /// Where it is now.
    pub position: Vec2,
    /// The turns until it lands, at the most.
    pub turns_left: u16,
}

impl World {
    /// The strikes in the air and then the aimed projectiles, oldest first.
    pub fn projectiles(&self, context: &Context) -> impl Iterator<Item = Projectile> {
        let shots = self.projectiles.iter().flat_map(|table| (0..table.len()).map(|index| table.row(index)));
        let strikes = shots.map(|shot| {
            let (from, unit_type, target) =
                (Vec2::new(shot.from_x, shot.from_y), UnitTypeId(shot.kind), UnitId(shot.target));
            let followed =
                self.unit(target).filter(|_| context.types.weapon(unit_type, shot.weapon()).splash == Fx::ZERO);
            let to = followed.map_or(Vec2::new(shot.to_x, shot.to_y), |unit| unit.position);
            Projectile {
                attacker: UnitId(shot.attacker),
                player: PlayerId(shot.source().owner),
                unit_type,
                target: Some(target),
                position: from + (to - from) * Fx::ratio(shot.flown.into(), shot.turns.into()),
                turns_left: shot.turns - shot.flown,
            }
        });
        strikes.chain(self.bolts(context))
    }

    /// Lists this turn's hits in the context. Units must still stand where the grid has them.
    pub(crate) fn collect_hits(&mut self, context: &mut Context, effects: &mut [Effects], events: &mut Vec<Event>) {
        let mut in_the_air = self.projectiles.take().unwrap_or_else(|| context.hits.take_spare_projectiles());
        let mut kept = 0;
        for index in 0..in_the_air.len() {
            let shot = ProjectileRow { flown: in_the_air.flown[index] + 1, ..in_the_air.row(index) };
            if shot.flown < shot.turns {
                in_the_air.put(kept, shot);
                kept += 1;
            } else {
                self.land_projectile(context, shot);
            }
        }
        in_the_air.truncate(kept);
        if context.behaviour.avoids_overkill {
            self.withhold_needless_strikes(context, effects);
        }
        // At once, because growing by doubling would cost an army that fires together half as much again.
        let strikes: usize = effects.iter().map(|batch| batch.strikes.len()).sum();
        events.reserve(2 * strikes);
        context.hits.reserve(strikes);
        for (attacker, target) in effects.iter_mut().flat_map(|batch| batch.strikes.drain(..)) {
            let kind = self.units.type_of(attacker.slot());
            events.push(Event::Fired { attacker, target });
            let index = context.weapon_between(&self.units, attacker.slot(), target.slot());
            let weapon = context.types.weapon(kind, index);
            if weapon.projectile_speed == Fx::ZERO && weapon.splash == Fx::ZERO {
                let attacker = Source { id: attacker, owner: self.units.owner[attacker.slot()] };
                context.hits.push(Hit::new(attacker, target, Blow::Strike(kind, index)));
                continue;
            }
            let (from, to) = (self.units.position(attacker.slot()), self.units.position(target.slot()));
            let is_instant = weapon.projectile_speed == Fx::ZERO;
            let shot = ProjectileRow {
                attacker: attacker.0,
                target: target.0,
                owner: ProjectileRow::pack_owner(self.units.owner[attacker.slot()], index),
                kind: kind.0,
                from_x: from.x,
                from_y: from.y,
                to_x: to.x,
                to_y: to.y,
                turns: if is_instant {
                    0
                } else {
                    context.turns((to - from).length() / weapon.projectile_speed) as u16
                },
                flown: 0,
            };
            if is_instant { self.land_projectile(context, shot) } else { in_the_air.put(in_the_air.len(), shot) }
        }
        if in_the_air.len() > 0 {
            self.projectiles = Some(in_the_air)
        } else {
            context.hits.recycle_projectiles(in_the_air)
        }
    }

    /// A shot with splash lands on the ground that it was aimed at. Any other follows its target.
    fn land_projectile(&self, context: &mut Context, shot: ProjectileRow) {
        let (kind, attacker) = (UnitTypeId(shot.kind), shot.source());
        let hit = |target: UnitId| Hit::new(attacker, target, Blow::Strike(kind, shot.weapon()));
        let weapon = context.types.weapon(kind, shot.weapon());
        if weapon.splash == Fx::ZERO {
            return context.hits.push(hit(UnitId(shot.target)));
        }
        let (x, y, team) = (coarse(shot.to_x), coarse(shot.to_y), context.team_of(attacker.owner));
        let is_hit =
            |it: &Neighbour| it.team != team || weapon.friendly_fire && self.units.id(it.slot as usize) != attacker.id;
        let find = |found: &mut Vec<_>| {
            let grids = [
                (&context.grid, Medium::Land),
                (context.ground.buildings(), Medium::Land),
                (&context.air, Medium::Air),
            ];
            for (grid, _) in grids.into_iter().filter(|(_, medium)| weapon.targets.include(*medium)) {
                found.extend(
                    grid.within(x, y, coarse(weapon.splash)).filter(is_hit).map(|it| (it.distance_squared, it.slot)),
                );
            }
        };
        context.hits.push_splash(find, |slot| hit(self.units.id(slot as usize)));
    }
}
