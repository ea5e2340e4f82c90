//! Describes the selected unit for the page's panel.

use phalanx_engine::{PlayerId, SimulationError};
use phalanx_rts::{Condition, NEUTRAL, Order, Unit, UnitId};
use serde_json::{Value, json};

use crate::{describe, types::Simulation};

/// The unit's facts as JSON. `living` is null if the unit is dead, or if `eye` neither sees nor remembers it.
pub fn inspect(
    simulation: &Simulation,
    id: UnitId,
    eye: Option<PlayerId>,
    wants_fields: bool,
) -> Result<Value, SimulationError> {
    let (world, context) = (simulation.state(), simulation.context());
    let seen = world.unit(id).filter(|_| eye.is_none_or(|eye| world.can_see(context, eye, id)));
    let Some(unit) = seen else {
        let remembered = eye.and_then(|eye| world.remembered(eye).find(|unit| unit.id == id));
        return Ok(json!({"id": id, "living": remembered.map(|unit| as_remembered(simulation, &unit))}));
    };
    let (rules, [x, y]) = (context.rules(), unit.position.to_f32());
    let (kind, resource) = (&rules[unit.unit_type], |index: u8| &rules.resources[usize::from(index)].name);

    let condition = world.condition(rules, id).unwrap_or_default();
    let amount = kind.resource().map_or("health", |index| resource(index));
    let mut facts =
        vec![(amount, format!("{} of {}", unit.hp, condition.full_hp)), ("position", format!("{x:.2}, {y:.2}"))];
    facts.extend(unit.target.map(|target| ("target", format!("unit {target}"))));
    facts.extend(unit.load.map(|load| ("carries", format!("{} {}", load.amount, resource(load.resource)))));
    facts.extend(modified_facts(simulation, &unit, &condition));
    let production = world.production(context, id).unwrap_or_default();
    if let Some(percent) = (100 * u64::from(production.turns_done)).checked_div(production.turns_needed.into()) {
        let queue = Vec::from_iter(production.queue.iter().map(|product| product.name(rules))).join(", ");
        facts.push(if unit.finished {
            ("makes", format!("{percent}%: {queue}"))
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
        "remembered": false,
        "facts": facts,
        "orders": orders,
        "fields": if wants_fields { simulation.fields()?.owned_by("unit", id.0.into()) } else { Vec::new() },
    });
    Ok(json!({"id": id, "living": living}))
}

/// Only what the team knew when it last saw a building or a deposit.
fn as_remembered(simulation: &Simulation, unit: &Unit) -> Value {
    let (rules, [x, y]) = (simulation.context().rules(), unit.position.to_f32());
    let kind = &rules[unit.unit_type];
    let amount = kind.resource().map_or("health", |index| &rules.resources[usize::from(index)].name);
    let seen = if unit.finished { "in the fog, as last seen" } else { "in the fog, and unfinished when last seen" };
    json!({
        "type": kind.name,
        "player": (unit.player != NEUTRAL).then_some(unit.player),
        "at": [x, y],
        "facts": [("shown", seen.to_string()), (amount, unit.hp.to_string()), ("position", format!("{x:.2}, {y:.2}"))],
        "remembered": true,
        "orders": [],
        "fields": [],
    })
}

/// What research, statuses and passengers have made of a unit. A stat that is as in its type is left out.
fn modified_facts(simulation: &Simulation, unit: &Unit, condition: &Condition) -> Vec<(&'static str, String)> {
    let (world, rules) = (simulation.state(), simulation.context().rules());
    let (kind, now) = (&rules[unit.unit_type], world.attributes(rules, unit.id).unwrap_or_default());
    let stats = [
        ("damage", now.weapons[0].damage.into(), kind.damage.into()),
        ("range", now.weapons[0].range.into(), kind.range.into()),
        ("reload", now.weapons[0].reload.into(), kind.reload.into()),
        ("defence", now.defence.into(), kind.defence.into()),
        ("speed", now.speed.into(), kind.speed.into()),
        ("sight", now.sight.into(), kind.sight.into()),
    ];
    let round = |value: f64| (value * 100.0).round() / 100.0;
    let changed = stats.into_iter().filter(|(_, now, base): &(_, f64, f64)| now != base);
    let mut facts =
        Vec::from_iter(changed.map(|(name, now, base)| (name, format!("{}, from {}", round(now), round(base)))));
    let upgrades = world.upgrades(unit.player);
    let lists = [
        ("energy", Vec::from_iter((now.energy > 0).then(|| format!("{} of {}", condition.energy, now.energy)))),
        ("shield", Vec::from_iter((condition.shield > 0).then(|| condition.shield.to_string()))),
        (
            "statuses",
            condition
                .statuses
                .iter()
                .map(|it| rules[it].name.clone())
                .chain(kind.cloaked.then(|| "cloaked".into()))
                .collect(),
        ),
        ("inside", Vec::from_iter(unit.inside().map(|id| format!("unit {id}")))),
        (
            "passengers",
            world
                .passengers(unit.id)
                .filter_map(|id| world.unit(id))
                .map(|it| rules[it.unit_type].name.clone())
                .collect(),
        ),
        ("faction", Vec::from_iter(upgrades.faction.map(|it| rules[it].name.clone()))),
        ("research", upgrades.research.iter().map(|it| rules[*it].name.clone()).collect()),
    ];
    facts.extend(lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(name, list)| (name, list.join(", "))));
    facts
}
