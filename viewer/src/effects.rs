//! Shots, deaths and orders, which show for a moment after their turn.

use std::collections::HashMap;

use phalanx_engine::{
    PlayerId, Rate, TurnNumber,
    math::{Fx, Vec2},
};
use phalanx_rts::{Event, Impact, NEUTRAL, UnitId};

use crate::{Simulation, Turn, style::half_width};

/// More would hide the battle.
const MAX_EFFECTS: usize = 200_000;

/// The page's shaders know these by their numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Strike,
    AimedShot,
    /// A leg of the selected unit's orders.
    Route,
    /// It moves from one end to the other between two frames.
    Missile,
    Death,
    Arrival,
    Order,
}

impl Kind {
    pub const ALL: [Self; 7] =
        [Self::Strike, Self::AimedShot, Self::Route, Self::Missile, Self::Death, Self::Arrival, Self::Order];

    /// The turns for which it shows.
    pub fn life(self, rate: Rate) -> TurnNumber {
        let is_brief = matches!(self, Self::Strike | Self::Route | Self::Missile);
        if is_brief { (longest_life(rate) / 4).max(2) } else { longest_life(rate) }
    }
}

/// A picture needs the events of this many turns, so a seek runs at least as many.
pub fn longest_life(rate: Rate) -> TurnNumber {
    rate.per_second() * 3 / 5
}

#[derive(Clone, Copy)]
pub struct Effect {
    pub kind: Kind,
    pub player: PlayerId,
    pub ends: [Vec2; 2],
    pub radius: f32,
    /// The turns played when it first showed.
    pub born: TurnNumber,
}

/// Adds the effects of the turn that `simulation` has just run, and drops those that have faded.
pub fn follow(effects: &mut Vec<Effect>, turn: &Turn, simulation: &Simulation) {
    let (world, rules, born) = (simulation.state(), simulation.context().rules(), simulation.next_turn());
    let lives = Kind::ALL.map(|kind| kind.life(simulation.terms().rate));
    effects.retain(|effect| born - effect.born < lives[effect.kind as usize]);

    let deaths = simulation.events().iter().filter_map(|it| if let Event::Died(unit) = it { Some(unit) } else { None });
    let dead: HashMap<UnitId, _> = deaths.map(|unit| (unit.id, *unit)).collect();
    let find = |id: UnitId| world.unit(id).or_else(|| dead.get(&id).copied());
    let effect =
        |kind: Kind, player: PlayerId, ends: [Vec2; 2], radius: f32| Effect { kind, player, ends, radius, born };
    let of_event = |event: &Event| match event {
        Event::Fired { attacker, target } => {
            let (attacker, target) = (find(*attacker)?, find(*target)?);
            let is_instant = rules[attacker.unit_type].projectile_speed == Fx::ZERO;
            is_instant.then(|| effect(Kind::Strike, attacker.player, [attacker.position, target.position], 0.0))
        }
        Event::Judged(verdict) if !matches!(verdict.impact, Impact::Refused(_)) => {
            Some(effect(Kind::AimedShot, verdict.shot.player, [verdict.shot.from, verdict.end], 0.0))
        }
        Event::Died(unit) if unit.player != NEUTRAL => {
            Some(effect(Kind::Death, unit.player, [unit.position; 2], half_width(&rules[unit.unit_type])))
        }
        Event::Teleported(unit) | Event::Built(unit) => {
            Some(effect(Kind::Arrival, unit.player, [unit.position; 2], half_width(&rules[unit.unit_type])))
        }
        _ => None,
    };
    let orders = turn.commands.iter().filter_map(|(player, command)| {
        Some(effect(Kind::Order, *player, [command.order.point()?.position(); 2], 1.0))
    });
    let room = MAX_EFFECTS - effects.len();
    effects.extend(orders.chain(simulation.events().iter().filter_map(of_event)).take(room));
}
