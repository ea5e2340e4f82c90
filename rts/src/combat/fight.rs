//! Choosing, chasing and striking a target.

use fearless_simd::Simd;
use phalanx_engine::math::{Fx, Vec2};

use crate::{
    map::Cell,
    movement::{Actor, Intent},
    neighbours::{Grid, nearest_enemy},
    orders::UnitId,
    rules::coarse,
    world::{Group, flag, living_owner},
};

/// A living enemy, as the actor sees it.
#[derive(Clone, Copy)]
struct Enemy {
    position: Vec2,
    /// The squared distance and the enemy's radius are coarse lengths, in 256ths of a cell.
    distance_squared: i64,
    radius: i32,
    is_building: bool,
}

impl Enemy {
    /// Uses the same test as [`nearest_enemy`], so that the two never disagree at the edge of the range.
    #[inline]
    fn is_within(self, range: i32) -> bool {
        self.distance_squared <= i64::from(range + self.radius).pow(2)
    }
}

impl Actor<'_> {
    #[inline(always)]
    fn look_up_enemy(&self, target: UnitId) -> Option<Enemy> {
        let (input, slot) = (self.input, target.slot());
        living_owner(input.owner, input.generation, target)?;
        let position = input.position(slot);
        let square = |a: Fx, b: Fx| i64::from(coarse(a) - coarse(b)).pow(2);
        Some(Enemy {
            position,
            distance_squared: square(position.x, self.position.x) + square(position.y, self.position.y),
            radius: input.stats_of(slot).radius,
            is_building: input.stats_of(slot).size > 0,
        })
    }

    /// Fights on the unit's own initiative. `None` if there is nobody to fight.
    #[inline(always)]
    pub(crate) fn engage<S: Simd>(&mut self, simd: S) -> Option<Intent> {
        let mut enemy = self.look_up_enemy(self.target).filter(|_| self.stats.is_armed);
        let in_range = enemy.filter(|enemy| enemy.is_within(self.stats.range));
        // One that strikes a building keeps an eye out for units.
        if in_range.is_none_or(|enemy| enemy.is_building) {
            // A unit whose fight has just ended looks for the next at once.
            let interrupted =
                in_range.is_none() && self.has(flag::FIGHTING) || (enemy.is_none() && self.target != UnitId::NONE);
            if (interrupted || self.is_check_due(1) || self.input.turn == 0) && self.stats.is_armed {
                enemy = self.choose_target(simd);
            }
        }
        let Some(enemy) = enemy else {
            self.target = UnitId::NONE;
            return None;
        };
        self.set(flag::DIRECT, false);
        Some(if enemy.is_within(self.stats.range) { self.strike() } else { self.close_in(enemy) })
    }

    /// Picks the nearest enemy unit, or the nearest enemy building if no unit can be fought.
    #[inline(always)]
    fn choose_target<S: Simd>(&mut self, simd: S) -> Option<Enemy> {
        for grid in [self.input.grid, self.input.buildings] {
            if let Some(enemy) = self.choose_from(simd, grid) {
                return Some(enemy);
            }
        }
        None
    }

    /// Strikes pass over walls, but a unit chases only what it can walk straight at.
    #[inline(always)]
    fn choose_from<S: Simd>(&mut self, simd: S, grid: &Grid) -> Option<Enemy> {
        let range = if self.has(flag::HOLDING) || !self.stats.can_move() { self.stats.range } else { self.stats.sight };
        let slot = nearest_enemy(simd, grid, self.input.probe(self.slot), range)?;
        self.target = UnitId::new(slot, self.input.generation[slot]);
        self.look_up_enemy(self.target).filter(|enemy| enemy.is_within(self.stats.range) || self.can_charge(*enemy))
    }

    /// Whether the line is clear up to the point from which the unit could strike.
    fn can_charge(&self, enemy: Enemy) -> bool {
        let (direction, gap) = self.approach(enemy);
        self.input.terrain.line_is_clear(self.position, self.position + direction * gap, self.stats.body.class)
    }

    /// The direction of an enemy, and the walk that brings it just inside the unit's range.
    #[inline]
    fn approach(&self, enemy: Enemy) -> (Vec2, Fx) {
        let (direction, distance) = (enemy.position - self.position).direction_and_length();
        (direction, (distance - Fx::from_bits((self.stats.range + enemy.radius - 16) << 8)).max(Fx::ZERO))
    }

    #[inline]
    fn close_in(&self, enemy: Enemy) -> Intent {
        let (direction, gap) = self.approach(enemy);
        Intent::Walk(direction, gap)
    }

    #[inline]
    fn strike(&mut self) -> Intent {
        if self.cooldown == 0 && self.stats.is_armed {
            self.effects.strikes.push((UnitId::new(self.slot, self.input.generation[self.slot]), self.target));
            self.cooldown = self.stats.reload_turns;
        }
        self.stalled = 0;
        Intent::Fight
    }

    /// Carries out an attack order.
    #[inline]
    pub(crate) fn pursue(&mut self, group: &Group, target: UnitId) -> Intent {
        self.target = target;
        let Some(enemy) = self.look_up_enemy(target) else {
            self.finish_order();
            return Intent::Stand;
        };
        if enemy.is_within(self.stats.range) {
            return self.strike();
        }
        if !self.stats.can_move() {
            // A tower cannot follow, and must not wait idly under attack.
            self.finish_order();
            self.target = UnitId::NONE;
            return Intent::Stand;
        }
        if self.is_check_due(1) || self.has(flag::FIGHTING | flag::FRESH) {
            self.set(flag::DIRECT, self.can_charge(enemy));
        }
        if self.has(flag::DIRECT) {
            return self.close_in(enemy);
        }
        let Some(flow) = self.field().at(Cell::of(self.position)) else {
            self.ask_for_route(group);
            return Intent::Stand;
        };
        // The whole group checks on one turn, so a fleeing target costs it at most a route a second.
        let checks = self.input.turn.wrapping_add(self.group).is_multiple_of(self.input.turns_per_second.into());
        if checks && !(enemy.position - group.aimed_at).is_within((flow.distance / 4).max(Fx::HALF)) {
            self.ask_for_route(group);
        }
        match flow.direction {
            Some(direction) if self.stalled < self.input.turns_per_second || flow.distance > Fx::from_int(2) => {
                Intent::Flow(direction)
            }
            _ => Intent::Stand,
        }
    }
}
