//! Describes the selected unit for the page's panel.

use phalanx_engine::{PlayerId, SimulationError};
use phalanx_rts::{NEUTRAL, Order, UnitId};
use serde_json::{Value, json};

use crate::{describe, types::Simulation};

/// The unit's facts as JSON. `living` is null if the unit is dead, or if the fog hides it from `eye`.
pub fn inspect(
    simulation: &Simulation,
    id: UnitId,
    eye: Option<PlayerId>,
    wants_fields: bool,
) -> Result<Value, SimulationError> {
    let (world, context) = (simulation.state(), simulation.context());
    let seen = world.unit(id).filter(|_| eye.is_none_or(|eye| world.can_see(context, eye, id)));
    let Some(unit) = seen else { return Ok(json!({"id": id, "living": null})) };
    let (rules, [x, y]) = (context.rules(), unit.position.to_f32());
    let (kind, resource) = (&rules[unit.unit_type], |index: u8| &rules.resources[usize::from(index)].name);

    let amount = kind.resource().map_or("health", |index| resource(index));
    let mut facts = vec![(amount, format!("{} of {}", unit.hp, kind.hp)), ("position", format!("{x:.2}, {y:.2}"))];
    facts.extend(unit.target.map(|target| ("target", format!("unit {target}"))));
    facts.extend(unit.load.map(|load| ("carries", format!("{} {}", load.amount, resource(load.resource)))));
    let production = world.production(context, id).unwrap_or_default();
    if let Some(percent) = (100 * u64::from(production.turns_done)).checked_div(production.turns_needed.into()) {
        let queue = Vec::from_iter(production.queue.iter().map(|kind| &*rules[*kind].name)).join(", ");
        facts.push(if unit.finished {
            ("trains", format!("{percent}%: {queue}"))
        } else {
            ("built", format!("{percent}%"))
        });
    }
    let orders = unit.order.into_iter().chain(world.queued_orders(id)).chain(production.rally.map(Order::Rally));
    let orders = Vec::from_iter(orders.map(|order| describe::order(order, rules)));
    facts.extend((orders.is_empty() && kind.is_unit()).then(|| ("orders", "none".into())));
    let living = json!({
        "type": kind.name,
        "player": (unit.player != NEUTRAL).then_some(unit.player),
        "at": [x, y],
        "facts": facts,
        "orders": orders,
        "fields": if wants_fields { simulation.fields()?.owned_by("unit", id.0.into()) } else { Vec::new() },
    });
    Ok(json!({"id": id, "living": living}))
}
