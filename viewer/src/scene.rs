//! What there is to draw of one turn, through one player's fog or none.

use phalanx_engine::{PlayerId, TurnNumber, math::Vec2};
use phalanx_rts::{Cell, NEUTRAL, Order, Unit, UnitId, Visibility};

use crate::{
    Simulation, Turn,
    effects::{self, Effect, Kind},
    style::half_width,
};

/// What a picture needs beyond the present state.
#[derive(Default)]
pub struct Stage {
    effects: Vec<Effect>,
    /// By slot: who was there and where, when `earlier_played` turns had been played.
    earlier: Vec<Option<(UnitId, Vec2)>>,
    earlier_played: Option<TurnNumber>,
    /// By slot. A unit that stands idle keeps its last.
    headings: Vec<Option<f32>>,
}

pub struct Sprite {
    pub unit: Unit,
    /// Where it moves from.
    pub from: Vec2,
    /// In radians, clockwise from the right.
    pub heading: f32,
    /// From 0 to 1.
    pub health: f32,
    /// It is in the fog, and is shown as it was last seen.
    pub is_remembered: bool,
}

pub struct Scene {
    /// Deposits and buildings first, so that units are drawn over them.
    pub sprites: Vec<Sprite>,
    pub effects: Vec<Effect>,
    /// The turns over which sprites move.
    pub span: TurnNumber,
}

fn at_slot<T: Clone>(list: &mut Vec<Option<T>>, id: UnitId) -> &mut Option<T> {
    list.resize(list.len().max(id.slot() + 1), None);
    &mut list[id.slot()]
}

impl Stage {
    /// The simulation has jumped.
    pub fn cut(&mut self) {
        self.effects.clear();
        self.earlier.clear();
        self.earlier_played = None;
    }

    pub fn note_positions(&mut self, simulation: &Simulation) {
        self.earlier.clear();
        self.earlier_played = Some(simulation.next_turn());
        simulation
            .state()
            .units()
            .for_each(|unit| *at_slot(&mut self.earlier, unit.id) = Some((unit.id, unit.position)));
    }

    pub fn follow(&mut self, turn: &Turn, simulation: &Simulation) {
        effects::follow(&mut self.effects, turn, simulation);
    }

    pub fn scene(&mut self, simulation: &Simulation, eye: Option<PlayerId>) -> Scene {
        let (world, context) = (simulation.state(), simulation.context());
        let span = self.earlier_played.map_or(0, |earlier| simulation.next_turn() - earlier);
        let is_seen = |unit: &Unit| eye.is_none_or(|eye| world.can_see(context, eye, unit.id));
        let remembered = eye.into_iter().flat_map(|eye| world.remembered(eye)).filter(|unit| !is_seen(unit));
        let present = world.deposits().chain(world.units()).filter(is_seen);
        let units = remembered.map(|unit| (unit, true)).chain(present.map(|unit| (unit, false)));
        let mut sprites: Vec<Sprite> =
            units.map(|(unit, is_old)| self.sprite(simulation, unit, is_old, span)).collect();
        sprites.sort_by_key(|sprite| context.rules()[sprite.unit.unit_type].is_unit());

        let is_shown = |effect: &Effect| {
            let Some((eye, fog)) = eye.and_then(|eye| Some((eye, world.fog(eye)?))) else { return true };
            let is_in_sight = effect.ends.iter().any(|end| fog.at(Cell::of(*end)) == Visibility::Visible);
            is_ally(simulation, eye, effect.player) || effect.kind != Kind::Order && is_in_sight
        };
        Scene {
            sprites,
            effects: self.effects.iter().copied().chain(missiles(simulation)).filter(is_shown).collect(),
            span,
        }
    }

    fn sprite(&mut self, simulation: &Simulation, unit: Unit, is_remembered: bool, span: TurnNumber) -> Sprite {
        let (kind, map) = (&simulation.context().rules()[unit.unit_type], simulation.context().map());
        let earlier = self.earlier.get(unit.id.slot()).copied().flatten().filter(|(id, _)| *id == unit.id);
        let moved = earlier.map_or(Vec2::ZERO, |(_, from)| unit.position - from);
        let ([x, y], seconds) = (moved.to_f32(), span as f32 / simulation.terms().rate.per_second() as f32);
        let (distance, walk) = ((x * x + y * y).sqrt(), f64::from(kind.speed) as f32 * seconds);
        // Pushes add less than a walk, so a longer way is a teleport. And a short one is a push, which turns nobody.
        let moved = if distance > 2.0 * walk { Vec2::ZERO } else { moved };
        let target = unit.target.and_then(|id| simulation.state().unit(id)).map(|it| it.position - unit.position);
        let facing = target.or((moved != Vec2::ZERO && distance > 0.4 * walk).then_some(moved));
        let angle = |way: Vec2| way.to_f32()[1].atan2(way.to_f32()[0]);
        let heading = at_slot(&mut self.headings, unit.id);
        *heading = facing.map(angle).or(*heading);
        let middle = Vec2::from_ints(map.width() as i32 / 2, map.height() as i32 / 2);
        Sprite {
            unit,
            from: unit.position - moved,
            heading: *heading.get_or_insert_with(|| angle(middle - unit.position)),
            health: (unit.hp as f32 / kind.hp as f32).clamp(0.0, 1.0),
            is_remembered,
        }
    }
}

pub fn is_ally(simulation: &Simulation, eye: PlayerId, player: PlayerId) -> bool {
    let team = |player: PlayerId| simulation.state().player(player).map(|it| it.team);
    player != NEUTRAL && team(eye) == team(player)
}

fn missiles(simulation: &Simulation) -> impl Iterator<Item = Effect> {
    simulation.state().projectiles(simulation.context()).map(|missile| {
        let goal = missile.target.and_then(|id| simulation.state().unit(id)).map_or(missile.position, |it| it.position);
        let step = (goal - missile.position) / i32::from(missile.turns_left.max(1));
        let (ends, born) = ([missile.position - step, missile.position], simulation.next_turn());
        Effect { kind: Kind::Missile, player: missile.player, ends, radius: 0.2, born }
    })
}

impl Scene {
    /// The nearest sprite whose edge is within `reach` of a point.
    pub fn pick(&self, simulation: &Simulation, [x, y, reach]: [f32; 3]) -> Option<UnitId> {
        let gap = |Sprite { unit, .. }: &Sprite| {
            let (kind, [its_x, its_y]) = (&simulation.context().rules()[unit.unit_type], unit.position.to_f32());
            let (across, down) = ((its_x - x).abs(), (its_y - y).abs());
            // A square's middle must not win over a unit that stands in it.
            let gap = if kind.is_unit() { across.hypot(down) } else { across.max(down).max(half_width(kind)) };
            (gap - half_width(kind), unit.id)
        };
        self.sprites.iter().map(gap).filter(|(gap, _)| *gap <= reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    }

    /// Adds the way that a unit's orders, or a building's rally point, lay out.
    pub fn show_route(&mut self, simulation: &Simulation, id: UnitId) {
        let world = simulation.state();
        let Some(unit) = world.unit(id).filter(|_| self.sprites.iter().any(|it| it.unit.id == id && !it.is_remembered))
        else {
            return;
        };
        let rally = world.production(simulation.context(), id).and_then(|it| it.rally).map(Order::Rally);
        let goal = |order: Order| match order {
            Order::Attack(target) => world.unit(target).map(|it| it.position),
            _ => order.point().map(|point| point.position()),
        };
        let (mut from, born) = (unit.position, simulation.next_turn());
        for to in unit.order.into_iter().chain(world.queued_orders(id)).chain(rally).filter_map(goal) {
            let ends = [std::mem::replace(&mut from, to), to];
            self.effects.push(Effect { kind: Kind::Route, player: unit.player, ends, radius: 0.0, born });
        }
    }
}
