//! Turns a button or a right click into a command for the selected units.

use phalanx_bots::protocol::OrderRequest;
use phalanx_engine::{
    math::{Fx, Vec2},
    rewind::{Claim, Time},
};
use phalanx_rts::{Command, Order, Point, Selection, TargetKind};
use serde::Deserialize;

use super::{Pointer, Sight, selection::Selected};
use crate::draw_list::is_ally;

/// An order by the names that a script uses.
#[derive(Deserialize)]
pub struct OrderInput {
    order: String,
    name: Option<String>,
    at: Option<Pointer>,
    entry: Option<u32>,
    #[serde(default)]
    queued: bool,
}

/// The nearest place on the map, since a player can point beside it.
pub(super) fn place(sight: &Sight<'_>, [x, y]: [f32; 2]) -> Vec2 {
    let map = sight.simulation.context().map();
    let [x, y] =
        [(x, map.width()), (y, map.height())].map(|(part, side)| f64::from(part).clamp(0.0, f64::from(side) - 0.25));
    Vec2::new(Fx::from_f64(x), Fx::from_f64(y))
}

pub(super) fn suggest(at: Pointer, queued: bool, sight: &Sight<'_>, selected: &Selected) -> Option<Command> {
    let controls = sight.controls(selected)?;
    let order = controls.suggest(place(sight, [at[0], at[1]]), sight.sprite_at(at).map(|it| it.unit.id))?;
    let units = Selection::new(controls.units().iter().map(|unit| unit.id)).ok()?;
    Some(if queued { Command::queued(units, order) } else { Command::new(units, order) })
}

pub(super) fn command(
    input: OrderInput,
    sight: &Sight<'_>,
    selected: &Selected,
    next_attack: &mut u32,
) -> Result<Command, String> {
    let (controls, seat) = sight.controls(selected).zip(sight.seat).ok_or("a spectator gives no orders")?;
    let (simulation, ids) = (sight.simulation, Vec::from_iter(controls.units().iter().map(|unit| unit.id.0)));
    let (rules, to) = (simulation.context().rules(), input.at.map(|[x, y, _]| place(sight, [x, y])));
    let pointed = input.at.and_then(|at| sight.sprite_at(at)).filter(|it| !it.is_remembered).map(|it| it.unit);
    let pointed = pointed.filter(|unit| rules[unit.unit_type].resource().is_none());
    let is_enemy = pointed.is_some_and(|unit| !is_ally(simulation, seat, unit.player));
    let takes_unit = |name: &str| controls.actions().iter().any(|it| it.name == name && it.target == TargetKind::Unit);
    let mut request = OrderRequest::new(&input.order, &ids);
    (request.type_name, request.entry, request.queued) = (input.name.as_deref(), input.entry, input.queued);
    match (request.order, to) {
        ("aimed-shot", Some(to)) => {
            let attack = simulation.state().ledger().map_or(0, |ledger| ledger.next_attack(seat)).max(*next_attack);
            *next_attack = attack.saturating_add(1);
            let units = Selection::new(controls.units().iter().map(|unit| unit.id)).map_err(|it| it.to_string())?;
            let claim = Claim::new(attack, Time::at(simulation.next_turn()));
            return Ok(Command::new(units, Order::AimedShot(Point::near(to), claim)));
        }
        ("attack-move", _) if is_enemy => (request.order, request.target) = ("attack", pointed.map(|it| it.id.0)),
        (order, _)
            if matches!(order, "repair" | "enter") || order == "cast" && request.type_name.is_some_and(takes_unit) =>
        {
            request.target = Some(pointed.ok_or("that needs a unit or a building to point at")?.id.0);
        }
        ("logic", _) if pointed.is_some() => request.target = pointed.map(|it| it.id.0),
        _ => request.to = to.map(|to| [to.x.into(), to.y.into()]),
    }
    request.command(rules)
}
