//! Chooses whom a unit fights on its own initiative.

use std::cmp::Reverse;

use phalanx_engine::math::{Fx, Vec2};

use crate::{
    movement::{Actor, SweepInput},
    neighbours::{Grid, nearest_enemy, visit_enemies, with_vectors},
    orders::UnitId,
    rules::{HARMLESS_PRIORITY, Stats, WeaponStats, coarse},
    world::{Group, flag, living_owner},
};

/// How far from its post a guard follows an enemy.
pub(super) const LEASH: Fx = Fx::from_int(12);
/// The same for an enemy that it is gaining on, so that the chase is not in vain.
const LONG_LEASH: Fx = Fx::from_int(28);
/// A unit weighs about this many enemies at most, which bounds the cost of a heap.
const MAX_CANDIDATES: usize = 192;
/// Once this many that it would like have proved out of reach, it tries only one in `SHARES` of the rest.
const MAX_FAILURES: u32 = 4;
const SHARES: u32 = 8;
/// The least priority of the enemy that an errand is about. It comes before harmless buildings, and after units.
const SOUGHT_PRIORITY: u8 = HARMLESS_PRIORITY + 1;

/// A living enemy, as the actor sees it.
#[derive(Clone, Copy)]
pub(super) struct Enemy<'a> {
    pub id: UnitId,
    pub position: Vec2,
    pub stats: &'a Stats,
    /// The actor's weapon for it.
    pub weapon: &'a WeaponStats,
    /// As a coarse length, in 256ths of a cell.
    pub distance_squared: i64,
}

impl Enemy<'_> {
    /// Uses the same test as [`nearest_enemy`], so that the two never disagree at the edge of the range.
    #[inline]
    pub fn is_within(self, range: i32) -> bool {
        self.distance_squared <= i64::from(range + self.stats.radius).pow(2)
    }

    #[inline]
    pub fn is_too_near(self) -> bool {
        self.weapon.is_too_near(self.stats, self.distance_squared)
    }
}

/// How much a unit would like a target. The first field that differs decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Appeal {
    /// A unit that cannot get on strikes whatever is in its way.
    frees_the_way: bool,
    priority: u8,
    /// The projectiles in the air will not kill it.
    will_live: bool,
    is_being_struck: bool,
    is_unit: bool,
    nearness: Reverse<(i64, UnitId)>,
}

impl<'a> SweepInput<'a> {
    #[inline(always)]
    fn enemy_in(&self, slot: usize, from: Vec2, own: &'a Stats) -> Enemy<'a> {
        let position = self.position(slot);
        let square = |a: Fx, b: Fx| i64::from(coarse(a) - coarse(b)).pow(2);
        let distance_squared = square(position.x, from.x) + square(position.y, from.y);
        let (stats, weapon) = match self.is_plain {
            true => (&self.stats[usize::from(self.kind[slot])], &own.weapons[0]),
            false => (self.stats_of(slot), &own.weapons[own.choose_weapon(self.stats_of(slot), distance_squared)]),
        };
        Enemy { id: UnitId::new(slot, self.generation[slot]), position, stats, weapon, distance_squared }
    }

    /// Whether a unit still sees a living target, and has a weapon for its layer. A change of stance can end the latter.
    #[inline(always)]
    fn may_fight(&self, slot: usize, own: &Stats, target: usize) -> bool {
        let suits = || own.strikes_layers[usize::from(self.stats_of(target).flies)] || !own.is_armed;
        self.is_plain || self.sees(slot, target) && suits()
    }

    pub(super) fn is_out_of_sight(&self, slot: usize, target: UnitId) -> bool {
        living_owner(self.owner, self.generation, target).is_some() && !self.sees(slot, target.slot())
    }

    /// Whether a unit's target is a living unit in range, and as good as any.
    #[inline(always)]
    pub(crate) fn keeps_target(&self, slot: usize, own: &'a Stats, target: UnitId) -> bool {
        living_owner(self.owner, self.generation, target).is_some_and(|_| {
            if !self.may_fight(slot, own, target.slot()) {
                return false;
            }
            let enemy = self.enemy_in(target.slot(), self.position(slot), own);
            let is_best = enemy.stats.priority == self.top_priority || !self.behaviour.ranks_targets;
            enemy.stats.size == 0 && is_best && enemy.is_within(enemy.weapon.range)
        })
    }
}

impl<'a> Actor<'a> {
    #[inline(always)]
    pub(super) fn look_up_enemy(&self, id: UnitId) -> Option<Enemy<'a>> {
        living_owner(self.input.owner, self.input.generation, id)
            .filter(|_| self.input.may_fight(self.slot, self.stats, id.slot()))?;
        Some(self.enemy_in(id.slot()))
    }

    #[inline(always)]
    fn enemy_in(&self, slot: usize) -> Enemy<'a> {
        self.input.enemy_in(slot, self.position, self.stats)
    }

    #[inline]
    pub(super) fn sees(&self, enemy: Enemy<'_>) -> bool {
        self.input.sees(self.slot, enemy.id.slot())
    }

    /// The grids of the units that it can strike.
    #[inline]
    fn grids_of_targets(&self) -> impl Iterator<Item = &'a Grid> {
        let ([ground, air], input) = (self.stats.strikes_layers, self.input);
        [ground.then_some(input.grid), air.then_some(input.air)].into_iter().flatten()
    }

    /// The nearest enemy unit on a layer that it can strike, whether seen or not.
    #[inline]
    pub(super) fn nearest_unit(&self, range: i32) -> Option<Enemy<'a>> {
        let nearest = self.grids_of_targets().filter_map(|grid| self.nearest_in(grid, range));
        nearest.min_by_key(|enemy| enemy.distance_squared)
    }

    /// Whether a unit that has this enemy in range should still keep an eye out for a better one.
    #[inline]
    pub(super) fn may_do_better(&self, enemy: Enemy<'_>) -> bool {
        match self.input.behaviour.ranks_targets {
            true => self.priority_of(enemy) < self.input.top_priority,
            false => enemy.stats.size > 0,
        }
    }

    #[inline]
    fn priority_of(&self, enemy: Enemy<'_>) -> u8 {
        let is_unfinished =
            enemy.stats.size > 0 && self.input.unfinished.binary_search(&(enemy.id.slot() as u32)).is_ok();
        if is_unfinished { enemy.stats.priority.min(HARMLESS_PRIORITY) } else { enemy.stats.priority }
    }

    /// The enemy whose centre is nearest, of those whose edge is within a coarse `range`.
    #[inline(never)]
    pub(super) fn nearest_in(&self, grid: &Grid, range: i32) -> Option<Enemy<'a>> {
        let probe = self.input.probe(self.slot);
        grid.may_have_enemy(probe, range).then_some(())?;
        with_vectors!(self.input.vectors, simd => nearest_enemy(simd, grid, probe, range))
            .map(|slot| self.enemy_in(slot))
    }

    /// Picks an enemy that the unit can strike now, or can walk straight at.
    #[inline(never)]
    pub(super) fn choose_target(&self, group: Option<&Group>) -> Option<Enemy<'a>> {
        let is_rooted = self.has(flag::HOLDING) || !self.stats.can_move();
        let range = if is_rooted { self.stats.range } else { self.stats.sight };
        let (input, probe) = (self.input, self.input.probe(self.slot));
        // Most units are far from every enemy.
        [input.grid, input.air, input.buildings].iter().any(|grid| grid.may_have_enemy(probe, range)).then_some(())?;
        let may_walk = !is_rooted || !self.input.behaviour.ranks_targets;
        let can_get_at = |enemy: &Enemy<'_>| {
            self.sees(*enemy)
                && (self.can_strike(*enemy)
                    || may_walk && self.may_chase(*enemy, group) && self.can_charge(*enemy, None))
        };
        let nearest = self.nearest_unit(range);
        if !input.behaviour.ranks_targets {
            return nearest.filter(can_get_at).or_else(|| self.nearest_in(input.buildings, range).filter(can_get_at));
        }
        // Nearly always the nearest is as good as any.
        let is_ideal =
            |it: Appeal| it.priority == input.top_priority && it.will_live && (it.frees_the_way || !self.is_held_up());
        if let Some(enemy) = nearest.filter(|it| self.appeal_of(*it, group).is_some_and(is_ideal)).filter(can_get_at) {
            return Some(enemy);
        }
        let (mut best, mut failures): (Option<(Appeal, Enemy<'a>)>, u32) = (None, 0);
        let mut weigh = |slot: usize| {
            // Lines are costly. Where many are blocked, each look tries another share of the enemies.
            let is_tried = (slot as u32).wrapping_add(input.turn / (input.look_mask + 1)).is_multiple_of(SHARES);
            if failures >= MAX_FAILURES && !is_tried {
                return;
            }
            let enemy = self.enemy_in(slot);
            if let Some(appeal) = self.appeal_of(enemy, group).filter(|it| best.is_none_or(|(best, _)| *it > best)) {
                if can_get_at(&enemy) { best = Some((appeal, enemy)) } else { failures += 1 }
            }
        };
        let present = self.look_up_enemy(self.target).filter(|it| it.is_within(range));
        for enemy in [present, nearest].into_iter().flatten() {
            weigh(enemy.id.slot());
        }
        for grid in [input.buildings].into_iter().chain(self.grids_of_targets().filter(|_| nearest.is_some())) {
            if grid.may_have_enemy(probe, range) {
                with_vectors!(input.vectors, simd => visit_enemies(simd, grid, probe, range, MAX_CANDIDATES, &mut weigh));
            }
        }
        best.map(|(_, enemy)| enemy)
    }

    /// There is none for an enemy that the unit leaves alone.
    fn appeal_of(&self, enemy: Enemy<'_>, group: Option<&Group>) -> Option<Appeal> {
        let is_sought = group.is_some_and(|group| group.errand_target() == Some(enemy.id));
        let priority = self.priority_of(enemy).max(if is_sought { SOUGHT_PRIORITY } else { 0 });
        let (slot, is_in_range) = (enemy.id.slot(), enemy.is_within(enemy.weapon.range));
        (priority > 0 && enemy.weapon.can_hurt(enemy.stats) && !enemy.is_too_near()).then(|| Appeal {
            frees_the_way: is_in_range && self.is_held_up(),
            priority,
            will_live: !enemy.weapon.has_projectile || self.input.in_flight.at(slot) < self.input.hp[slot] as u32,
            is_being_struck: is_in_range && enemy.id == self.target,
            is_unit: enemy.stats.size == 0,
            nearness: Reverse((enemy.distance_squared, enemy.id)),
        })
    }

    /// Whether it has made little headway for half a second.
    #[inline]
    pub(super) fn is_held_up(&self) -> bool {
        self.stalled >= self.input.turns_per_second / 2
    }

    /// Whether the place from which the unit would strike is within its leash. One that answers fire may also fight around
    /// where that came from.
    fn may_chase(&self, enemy: Enemy<'_>, group: Option<&Group>) -> bool {
        let Some(post) = self.post.position() else { return true };
        let (direction, gap) = self.approach(enemy);
        let (place, sight) = (self.position + direction * gap, Fx::from_bits(self.stats.sight << 8));
        let is_gaining = enemy.stats.can_move() && self.stats.step() > enemy.stats.step();
        let is_answer = |group: &Group| group.errand_target().is_some() && (place - group.aimed_at).is_within(LEASH);
        (place - post).is_within(sight.max(if is_gaining { LONG_LEASH } else { LEASH })) || group.is_some_and(is_answer)
    }
}
