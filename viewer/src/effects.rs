//! Turns shots, deaths and orders into visual effects, which stay visible for a few turns.

use std::collections::HashMap;

use phalanx_engine::{
    PlayerId, Rate, TurnNumber,
    math::{Fx, Vec2},
};
use phalanx_rts::{Event, Impact, NEUTRAL, Target, UnitId};

use crate::{
    style::half_width,
    types::{Input, Simulation, Turn},
};

/// Effects past this limit are not shown, since they would only hide the battle.
const MAX_EFFECTS: usize = 200_000;

/// What an effect shows. `page/shaders.js` refers to these by their numbers, so their order matters.
#[derive(Clone, Copy, PartialEq)]
pub enum EffectKind {
    Strike,
    AimedShot,
    /// A leg of the selected unit's orders.
    Route,
    /// A projectile, which moves from one end to the other between two frames.
    Projectile,
    Death,
    Arrival,
    Order,
}

impl EffectKind {
    pub const ALL: [Self; 7] =
        [Self::Strike, Self::AimedShot, Self::Route, Self::Projectile, Self::Death, Self::Arrival, Self::Order];

    /// The turns for which it shows.
    pub fn lifetime(self, rate: Rate) -> TurnNumber {
        let is_brief = matches!(self, Self::Strike | Self::Route | Self::Projectile);
        if is_brief { (longest_lifetime(rate) / 4).max(2) } else { longest_lifetime(rate) }
    }
}

/// The most turns for which any effect shows. A picture needs the events of that many turns, so a seek simulates at
/// least as many.
pub fn longest_lifetime(rate: Rate) -> TurnNumber {
    rate.per_second() * 3 / 5
}

/// A line between two points, or a ring around one.
#[derive(Clone, Copy)]
pub struct Effect {
    pub kind: EffectKind,
    pub player: PlayerId,
    pub ends: [Vec2; 2],
    pub radius: f32,
    /// The number of turns that had been played when the effect appeared.
    pub start_turn: TurnNumber,
}

/// Adds the effects of the turn that `simulation` has just run, and drops those that have faded.
pub fn follow(effects: &mut Vec<Effect>, turn: &Turn, simulation: &Simulation) {
    let (world, rules, start_turn) = (simulation.state(), simulation.context().rules(), simulation.next_turn());
    let lifetimes = EffectKind::ALL.map(|kind| kind.lifetime(simulation.terms().rate));
    effects.retain(|effect| start_turn - effect.start_turn < lifetimes[effect.kind as usize]);

    let deaths = simulation.events().filter_map(|it| if let Event::Died(unit) = it { Some(unit) } else { None });
    let dead: HashMap<UnitId, _> = deaths.map(|unit| (unit.id, *unit)).collect();
    let find = |id: UnitId| world.unit(id).or_else(|| dead.get(&id).copied());
    let effect = |kind: EffectKind, player: PlayerId, ends: [Vec2; 2], radius: f32| Effect {
        kind,
        player,
        ends,
        radius,
        start_turn,
    };
    let of_event = |event: &Event| match event {
        Event::Fired { attacker, target } => {
            let (attacker, target) = (find(*attacker)?, find(*target)?);
            let (kind, medium) = (&rules[attacker.unit_type], rules[target.unit_type].medium);
            let further =
                kind.weapons.iter().find(|it| it.targets.include(medium)).filter(|_| !kind.targets.include(medium));
            let is_instant = further.map_or(kind.projectile_speed, |weapon| weapon.projectile_speed) == Fx::ZERO;
            is_instant.then(|| effect(EffectKind::Strike, attacker.player, [attacker.position, target.position], 0.0))
        }
        Event::Judged(verdict) if !matches!(verdict.impact, Impact::Refused(_)) => {
            Some(effect(EffectKind::AimedShot, verdict.shot.player, [verdict.shot.from, verdict.end], 0.0))
        }
        Event::Died(unit) if unit.player != NEUTRAL => {
            Some(effect(EffectKind::Death, unit.player, [unit.position; 2], half_width(&rules[unit.unit_type])))
        }
        Event::Cast { caster, ability, target } => {
            let caster = find(*caster)?;
            let at = match *target {
                Target::Point(point) => point.position(),
                Target::Unit(id) => find(id)?.position,
                _ => caster.position,
            };
            Some(effect(
                EffectKind::Arrival,
                caster.player,
                [at; 2],
                (f64::from(rules[*ability].radius) as f32).max(0.7),
            ))
        }
        Event::Teleported(unit) | Event::Built(unit) | Event::Unloaded(unit) => {
            Some(effect(EffectKind::Arrival, unit.player, [unit.position; 2], half_width(&rules[unit.unit_type])))
        }
        _ => None,
    };
    let orders = turn.commands.iter().filter_map(|(player, input)| {
        let Input::Order(command) = input else { return None };
        Some(effect(EffectKind::Order, *player, [command.order.point()?.position(); 2], 1.0))
    });
    let room = MAX_EFFECTS - effects.len();
    effects.extend(orders.chain(simulation.events().filter_map(of_event)).take(room));
}
