//! Works out the sprites and effects to draw for one turn. The page and the pictures both draw from this list.

use phalanx_engine::{PlayerId, TurnNumber, math::Vec2};
use phalanx_rts::{Cell, Medium, NEUTRAL, Order, Unit, UnitId, UnitType, Visibility};

use crate::{
    effects::{self, Effect, EffectKind},
    style::half_width,
    types::{Simulation, Turn},
};

/// Remembers what drawing needs from earlier turns: effects that still show, and the units' positions and headings.
#[derive(Default)]
pub struct Animator {
    effects: Vec<Effect>,
    /// The id and the position of the unit in each slot, when `earlier_played` turns had been played.
    earlier: Vec<Option<(UnitId, Vec2)>>,
    earlier_played: Option<TurnNumber>,
    /// The heading of the unit in each slot. An idle unit keeps its last heading.
    headings: Vec<Option<f32>>,
}

/// A unit, a building or a deposit, ready to draw.
pub struct Sprite {
    pub unit: Unit,
    /// The position from which the unit is shown moving.
    pub from: Vec2,
    /// The direction in which it faces, in radians clockwise from the right.
    pub heading: f32,
    /// The share of its hit points that is left, from 0 to 1.
    pub health: f32,
    /// Whether it is in the fog, and so is shown as it was last seen.
    pub is_remembered: bool,
    pub is_cloaked: bool,
}

/// Everything to draw for one turn, in drawing order.
pub struct DrawList {
    /// Deposits and buildings first, so that units are drawn over them, and what flies last.
    pub sprites: Vec<Sprite>,
    pub effects: Vec<Effect>,
    /// The number of turns over which the sprites move.
    pub span: TurnNumber,
}

fn at_slot<T: Clone>(list: &mut Vec<Option<T>>, id: UnitId) -> &mut Option<T> {
    list.resize(list.len().max(id.slot() + 1), None);
    &mut list[id.slot()]
}

impl Animator {
    /// Forgets the effects and the positions, after the simulation has jumped to another turn.
    pub fn reset(&mut self) {
        self.effects.clear();
        self.earlier.clear();
        self.earlier_played = None;
    }

    /// Saves the present positions as those from which the next sprites move.
    pub fn save_positions(&mut self, simulation: &Simulation) {
        self.earlier.clear();
        self.earlier_played = Some(simulation.next_turn());
        for unit in simulation.state().units() {
            *at_slot(&mut self.earlier, unit.id) = Some((unit.id, unit.position));
        }
    }

    /// For a match that is being played, whose last state is gone. It makes the sprites move from the positions that `saved` has,
    /// and then gives that the present ones.
    pub fn trade_positions(&mut self, saved: &mut Self, simulation: &Simulation) {
        std::mem::swap(&mut self.earlier, &mut saved.earlier);
        self.earlier_played = saved.earlier_played;
        if self.earlier_played.map(|played| played + 1) != Some(simulation.next_turn()) {
            self.reset();
        }
        saved.save_positions(simulation);
    }

    /// Adds the effects of the turn that `simulation` has just run.
    pub fn follow(&mut self, turn: &Turn, simulation: &Simulation) {
        effects::follow(&mut self.effects, turn, simulation);
    }

    /// Lists what `eye` can see or remembers, or everything if there is no `eye`.
    pub fn draw_list(&mut self, simulation: &Simulation, eye: Option<PlayerId>) -> DrawList {
        let (world, context) = (simulation.state(), simulation.context());
        let span = self.earlier_played.map_or(0, |earlier| simulation.next_turn() - earlier);
        let is_seen = |unit: &Unit| eye.is_none_or(|eye| world.can_see(context, eye, unit.id));
        let remembered = eye.into_iter().flat_map(|eye| world.remembered(eye)).filter(|unit| !is_seen(unit));
        let present = world.deposits().chain(world.units().filter(|unit| unit.inside().is_none())).filter(is_seen);
        let units = remembered.map(|unit| (unit, true)).chain(present.map(|unit| (unit, false)));
        let mut sprites: Vec<Sprite> =
            units.map(|(unit, is_old)| self.sprite(simulation, unit, is_old, span)).collect();
        let level = |kind: &UnitType| (kind.is_unit(), kind.medium == Medium::Air);
        sprites.sort_by_key(|sprite| level(&context.rules()[sprite.unit.unit_type]));

        let is_shown = |effect: &Effect| {
            let Some((eye, fog)) = eye.and_then(|eye| Some((eye, world.fog(eye)?))) else { return true };
            let is_visible = |end: &Vec2| fog.at(Cell::of(*end)) == Visibility::Visible;
            // The line of a strike would lead to an attacker in the fog.
            let ends = if effect.kind == EffectKind::Strike { &effect.ends[..1] } else { &effect.ends };
            let is_in_sight = ends.iter().any(is_visible);
            is_ally(simulation, eye, effect.player) || effect.kind != EffectKind::Order && is_in_sight
        };
        DrawList {
            sprites,
            effects: self.effects.iter().copied().chain(projectiles(simulation)).filter(is_shown).collect(),
            span,
        }
    }

    fn sprite(&mut self, simulation: &Simulation, unit: Unit, is_remembered: bool, span: TurnNumber) -> Sprite {
        let (kind, map) = (&simulation.context().rules()[unit.unit_type], simulation.context().map());
        let earlier = self.earlier.get(unit.id.slot()).copied().flatten().filter(|(id, _)| *id == unit.id);
        let moved = earlier.map_or(Vec2::ZERO, |(_, from)| unit.position - from);
        let ([x, y], seconds) = (moved.to_f32(), span as f32 / simulation.terms().rate.per_second() as f32);
        let (distance, walk) = ((x * x + y * y).sqrt(), f64::from(kind.speed) as f32 * seconds);
        // A unit that moved far more than its walking distance has teleported, and is not shown sliding.
        let walk_limit = if simulation.state().has_conditions() { 4.0 } else { 2.0 } * walk;
        let moved = if distance > walk_limit { Vec2::ZERO } else { moved };
        let target = unit.target.and_then(|id| simulation.state().unit(id)).map(|it| it.position - unit.position);
        // A unit that moved only a little was pushed, and does not turn.
        let facing = target.or((moved != Vec2::ZERO && distance > 0.4 * walk).then_some(moved));
        let (world, rules) = (simulation.state(), simulation.context().rules());
        let condition = (world.has_conditions() && !is_remembered).then(|| world.condition(rules, unit.id)).flatten();
        let facing = condition.as_ref().and_then(|it| it.facing).map(|angle| angle.direction()).or(facing);
        let full_hp = condition.as_ref().map_or(kind.hp, |it| it.full_hp);
        let angle = |way: Vec2| way.to_f32()[1].atan2(way.to_f32()[0]);
        let heading = at_slot(&mut self.headings, unit.id);
        *heading = facing.map(angle).or(*heading);
        let middle = Vec2::from_ints(map.width() as i32 / 2, map.height() as i32 / 2);
        Sprite {
            unit,
            from: unit.position - moved,
            heading: *heading.get_or_insert_with(|| angle(middle - unit.position)),
            health: (unit.hp as f32 / full_hp as f32).clamp(0.0, 1.0),
            is_remembered,
            is_cloaked: condition.is_some_and(|it| it.cloaked),
        }
    }
}

pub fn is_ally(simulation: &Simulation, eye: PlayerId, player: PlayerId) -> bool {
    let team = |player: PlayerId| simulation.state().player(player).map(|it| it.team);
    player != NEUTRAL && team(eye) == team(player)
}

fn projectiles(simulation: &Simulation) -> impl Iterator<Item = Effect> {
    simulation.state().projectiles(simulation.context()).map(|projectile| {
        let goal =
            projectile.target.and_then(|id| simulation.state().unit(id)).map_or(projectile.position, |it| it.position);
        let step = (goal - projectile.position) / i32::from(projectile.turns_left.max(1));
        let (ends, start_turn) = ([projectile.position - step, projectile.position], simulation.next_turn());
        Effect { kind: EffectKind::Projectile, player: projectile.player, ends, radius: 0.2, start_turn }
    })
}

impl DrawList {
    /// The nearest sprite whose edge is within `reach` of a point.
    pub fn pick(&self, simulation: &Simulation, [x, y, reach]: [f32; 3]) -> Option<UnitId> {
        let gap = |Sprite { unit, .. }: &Sprite| {
            let (kind, [its_x, its_y]) = (&simulation.context().rules()[unit.unit_type], unit.position.to_f32());
            let (across, down) = ((its_x - x).abs(), (its_y - y).abs());
            // The distance to a building is never below 0, so that a unit that stands on it is picked first.
            let gap = if kind.is_unit() { across.hypot(down) } else { across.max(down).max(half_width(kind)) };
            (gap - half_width(kind), unit.id)
        };
        self.sprites.iter().map(gap).filter(|(gap, _)| *gap <= reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    }

    /// Adds lines along a unit's orders, or to a building's rally point.
    pub fn show_route(&mut self, simulation: &Simulation, id: UnitId) {
        let world = simulation.state();
        let Some(unit) = world.unit(id).filter(|_| self.sprites.iter().any(|it| it.unit.id == id && !it.is_remembered))
        else {
            return;
        };
        let rally = world.production(simulation.context(), id).and_then(|it| it.rally).map(Order::Rally);
        let goal = |order: Order| match order.target() {
            Some(target) => world.unit(target).map(|it| it.position),
            None => order.point().map(|point| point.position()),
        };
        let (mut from, start_turn) = (unit.position, simulation.next_turn());
        for to in unit.order.into_iter().chain(world.queued_orders(id)).chain(rally).filter_map(goal) {
            let ends = [std::mem::replace(&mut from, to), to];
            self.effects.push(Effect { kind: EffectKind::Route, player: unit.player, ends, radius: 0.0, start_turn });
        }
    }
}
