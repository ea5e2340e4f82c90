//! Chasing and striking a target.

use phalanx_engine::math::{Fx, Vec2};

use super::targets::Enemy;
use crate::{
    movement::{Actor, Intent},
    orders::UnitId,
    rules::coarse,
    world::{Group, GroupOrder, Post, flag, status},
};

impl<'a> Actor<'a> {
    /// Fights on the unit's own initiative. `None` if there is nobody to fight.
    #[inline(always)]
    pub(crate) fn engage(&mut self, group: Option<&Group>) -> Option<Intent> {
        let mut enemy = self.look_up_enemy(self.target).filter(|_| self.stats.is_armed);
        if let Some(enemy) = enemy.filter(|enemy| self.is_winding_up_at(*enemy)) {
            return Some(self.fight(enemy));
        }
        let in_range = enemy.filter(|enemy| self.can_strike(*enemy));
        if let Some(enemy) = in_range.filter(|enemy| !self.may_do_better(*enemy)) {
            self.set(flag::DIRECT, false);
            return Some(self.fight(enemy));
        }
        // A unit whose fight has just ended looks for the next at once.
        let interrupted =
            in_range.is_none() && self.has(flag::FIGHTING) || (enemy.is_none() && self.target != UnitId::NONE);
        if (interrupted || self.is_check_due(1) || self.input.turn == 0) && self.stats.is_armed {
            enemy = self.choose_target(group);
            if let Some(patrol) =
                group.filter(|it| it.aim == GroupOrder::Patrol && enemy.is_none() && self.post != Post::NONE)
            {
                self.move_post_on(patrol);
            }
        }
        self.target = enemy.map_or(UnitId::NONE, |enemy| enemy.id);
        let enemy = enemy?;
        self.set(flag::DIRECT, false);
        if self.can_strike(enemy) {
            return Some(self.fight(enemy));
        }
        if self.input.behaviour.keeps_to_post && group.is_none_or(|group| group.aim == GroupOrder::Patrol) {
            self.post = self.post.or_at(self.position);
        }
        Some(self.close_in(enemy))
    }

    /// A patrol that has given up a chase forgets it once no enemy is in sight. Until then its post goes on along the beat,
    /// so the unit is not drawn off any farther, but still fights what it meets there.
    #[inline(never)]
    fn move_post_on(&mut self, patrol: &Group) {
        let post = self.post.position().filter(|_| self.nearest_unit(self.stats.sight).is_some_and(|it| self.sees(it)));
        let walk = self.stats.step() * (self.input.look_mask + 1) as i32;
        self.post = post.map_or(Post::NONE, |post| Post::NONE.or_at(post + (patrol.goal - post).limited_to(walk)));
    }

    /// Whether an enemy is in range, with no wall between if that matters.
    #[inline(always)]
    pub(super) fn can_strike(&self, enemy: Enemy<'_>) -> bool {
        let is_in_range = enemy.is_within(enemy.weapon.range) || self.has_caught_up(enemy);
        is_in_range
            && !enemy.is_too_near()
            && (!enemy.weapon.is_melee || self.is_reloading_at(enemy) || self.can_touch(self.position, enemy))
    }

    /// Units decide on the positions from before the turn. So one that runs away is always a step beyond where its pursuer
    /// has just walked, and that step must not count.
    #[inline]
    fn has_caught_up(&self, enemy: Enemy<'_>) -> bool {
        self.status & status::CAUGHT_UP != 0
            && (enemy.id, self.cooldown, self.stalled) == (self.target, 0, 0)
            && enemy.is_within(enemy.weapon.range + coarse(enemy.stats.step()))
    }

    /// A strike that has been begun lands even if its target has walked on meanwhile.
    #[inline]
    fn is_winding_up_at(&self, enemy: Enemy<'_>) -> bool {
        self.status & status::WINDING_UP != 0
            && enemy.id == self.target
            && enemy.is_within(
                self.stats.range + coarse(enemy.stats.step()) * (i32::from(self.stats.longest_wind_up()) + 2),
            )
    }

    /// Between two blows at one target, the check for a wall can wait.
    #[inline]
    fn is_reloading_at(&self, enemy: Enemy<'_>) -> bool {
        self.cooldown > 0 && self.has(flag::FIGHTING) && enemy.id == self.target
    }

    #[inline(never)]
    fn can_touch(&self, from: Vec2, enemy: Enemy<'_>) -> bool {
        self.stats.flies || enemy.stats.flies || self.terrain().can_touch(from, enemy.position, enemy.stats.size)
    }

    /// Whether the line is clear up to the point from which the unit could strike.
    pub(super) fn can_charge(&self, enemy: Enemy<'_>, group: Option<&Group>) -> bool {
        let (direction, gap) = self.approach(enemy);
        let end = self.position + direction * gap;
        self.can_walk_to(end, group) && (!enemy.weapon.is_melee || self.can_touch(end, enemy))
    }

    /// The direction of an enemy, and the walk that brings it just inside the unit's range.
    #[inline]
    pub(super) fn approach(&self, enemy: Enemy<'_>) -> (Vec2, Fx) {
        let (direction, distance) = (enemy.position - self.position).direction_and_length();
        (direction, (distance - Fx::from_bits((enemy.weapon.range + enemy.stats.radius - 16) << 8)).max(Fx::ZERO))
    }

    #[inline]
    fn close_in(&mut self, enemy: Enemy<'_>) -> Intent {
        let (direction, gap) = self.approach(enemy);
        if enemy.is_too_near() {
            return Intent::Walk(-direction, self.stats.step());
        }
        self.has_caught_up = self.input.behaviour.strikes_runners && gap <= self.stats.step();
        Intent::Walk(direction, gap)
    }

    /// Strikes an enemy that is in range, once the unit faces it and the weapon is ready and wound up.
    #[inline(always)]
    fn fight(&mut self, enemy: Enemy<'_>) -> Intent {
        self.stalled = 0;
        let is_aimed = self.stats.turn_step == 0 || self.turn_towards(enemy.position - self.position) == 0;
        let has_wound_up = self.is_winding_up_at(enemy);
        if has_wound_up && self.cooldown > 0 {
            self.is_winding_up = true;
        } else if self.cooldown == 0 && self.stats.is_armed && (is_aimed || has_wound_up) {
            self.is_winding_up = enemy.weapon.wind_up_turns > 0 && !has_wound_up;
            if self.is_winding_up {
                self.cooldown = enemy.weapon.wind_up_turns;
            } else {
                self.effects.strikes.push((UnitId::new(self.slot, self.input.generation[self.slot]), enemy.id));
                self.cooldown = enemy.weapon.reload_turns;
            }
        } else if self.status & status::PRESSED != 0 && is_aimed {
            return self.make_room(enemy);
        }
        Intent::Fight
    }

    /// Steps forward for the friends who press from behind, but not past the middle of the weapon's range.
    #[inline(never)]
    fn make_room(&self, enemy: Enemy<'_>) -> Intent {
        let (direction, distance) = (enemy.position - self.position).direction_and_length();
        let middle = (enemy.weapon.range + enemy.weapon.min_range.max(self.stats.radius)) / 2;
        let room = distance - Fx::from_bits((middle + enemy.stats.radius) << 8);
        let has_room = room > Fx::ratio(1, 8) && !enemy.weapon.is_melee;
        if has_room && self.can_walk_to(self.position + direction * room.min(Fx::ONE), None) {
            Intent::Walk(direction, room)
        } else {
            Intent::Fight
        }
    }

    /// Carries out an attack order.
    #[inline]
    pub(crate) fn pursue(&mut self, group: &Group, target: UnitId) -> Intent {
        let Some(enemy) = self.look_up_enemy(target) else {
            // At the next update of the fog, an attack on what has slipped out of sight becomes an attack-move.
            if self.input.is_out_of_sight(self.slot, target) {
                self.target = UnitId::NONE;
            } else {
                self.target = target;
                self.finish_order();
            }
            return Intent::Stand;
        };
        if self.can_strike(enemy) || self.is_winding_up_at(enemy) {
            self.status &= if self.target == target { u8::MAX } else { !status::WINDING_UP };
            self.target = target;
            return self.fight(enemy);
        }
        if !self.stats.can_move() {
            // A tower cannot follow, and must not wait idly under attack.
            self.finish_order();
            self.target = UnitId::NONE;
            return Intent::Stand;
        }
        if let Some(blocker) = self.blocker(target) {
            self.target = blocker.id;
            return self.fight(blocker);
        }
        self.target = target;
        if self.is_check_due(1) || self.has(flag::FIGHTING | flag::FRESH) {
            self.set(flag::DIRECT, self.can_charge(enemy, Some(group)));
        }
        if self.has(flag::DIRECT) || enemy.is_too_near() {
            return self.close_in(enemy);
        }
        let flow = match self.flow(group) {
            Ok(flow) => flow,
            Err(meanwhile) => return meanwhile,
        };
        self.keep_route_on(group, enemy.position, flow.distance);
        match flow.direction {
            Some(direction) if self.stalled < self.input.turns_per_second || flow.distance > Fx::from_int(2) => {
                Intent::Flow(direction)
            }
            _ => Intent::Stand,
        }
    }

    /// The enemy to fight for now, if the way to the `target` of an order is barred.
    #[inline]
    fn blocker(&self, target: UnitId) -> Option<Enemy<'a>> {
        if !self.input.behaviour.clears_the_way {
            return None;
        }
        let can_fight = |enemy: &Enemy<'_>| {
            enemy.id != target && enemy.weapon.can_hurt(enemy.stats) && self.can_strike(*enemy) && self.sees(*enemy)
        };
        let nearest = || {
            (self.is_held_up() && self.is_check_due(1))
                .then(|| self.nearest_in(self.input.grid_of(self.stats), self.stats.range))?
        };
        self.look_up_enemy(self.target).filter(can_fight).or_else(|| nearest().filter(can_fight))
    }
}
