//! The rules as a program is told them, with the keys of a rules file.

use phalanx_rts::{
    Ability, Aura, Effect, Faction, Medium, Modifier, Requirement, Research, Rules, Shape, Status, TimedStatus,
    UnitType, UnitTypeId, Weapon,
};
use serde_json::{Map, Value, json};

pub fn amounts(rules: &Rules, amounts: &[u32]) -> Map<String, Value> {
    rules.resources.iter().zip(amounts).map(|(resource, amount)| (resource.name.clone(), (*amount).into())).collect()
}

fn names<'a>(rules: &'a Rules, kinds: &[UnitTypeId]) -> Vec<&'a str> {
    kinds.iter().map(|kind| rules[*kind].name.as_str()).collect()
}

fn requirements<'a>(rules: &'a Rules, requirements: &[Requirement]) -> Vec<&'a str> {
    requirements.iter().map(|requirement| requirement.name(rules)).collect()
}

fn timed_status(rules: &Rules, timed: TimedStatus) -> Value {
    json!({"status": rules[timed.status].name, "time": f64::from(timed.time)})
}

fn modifiers(rules: &Rules, modifiers: &[Modifier]) -> Value {
    let entry = |it: &Modifier| json!({"types": names(rules, &it.types), "stat": it.stat.name(), "add": it.add as f64 / 65_536.0, "percent": it.percent});
    modifiers.iter().map(entry).collect()
}

fn weapon(rules: &Rules, it: &Weapon) -> Value {
    let versus: Map<String, Value> =
        rules.armours.iter().cloned().zip(it.versus.iter().map(|it| (*it).into())).collect();
    json!({
        "damage": it.damage, "versus": versus, "range": f64::from(it.range), "reload": f64::from(it.reload),
        "projectile_speed": f64::from(it.projectile_speed), "splash": f64::from(it.splash), "targets": it.targets.names(),
        "min_range": f64::from(it.min_range), "wind_up": f64::from(it.wind_up), "friendly_fire": it.friendly_fire,
        "on_hit": it.on_hit.map(|status| timed_status(rules, status)),
    })
}

pub fn unit_type(rules: &Rules, unit: &UnitType) -> Value {
    let shape = match unit.shape {
        Shape::Building { .. } => "building",
        Shape::Deposit { .. } => "deposit",
        _ => "unit",
    };
    let aimed = unit.aimed.map(|it| {
        json!({
            "damage": it.damage, "range": f64::from(it.range), "reload": f64::from(it.reload), "ammo": it.ammo,
            "projectile_speed": f64::from(it.projectile_speed), "window": f64::from(it.window), "rewind_shooter": it.rewind_shooter,
            "sampling": it.sampling.name(), "bad_claims": it.bad_claims.name(),
        })
    });
    let teleport = unit.teleport.map(|it| json!({"range": f64::from(it.range), "reload": f64::from(it.reload)}));
    let mut keys = json!({
        "shape": shape, "radius": f64::from(unit.radius()), "size": unit.size(), "speed": f64::from(unit.speed),
        "hp": unit.hp, "armour": unit.armour.map(|it| &rules.armours[usize::from(it)]),
        "sight": f64::from(unit.sight),
        "cost": amounts(rules, &unit.cost), "build_time": unit.build_time.map(f64::from),
        "supply": unit.supply, "provides": unit.provides, "trains": names(rules, &unit.trains), "builds": names(rules, &unit.builds),
        "gathers": amounts(rules, &unit.gathers), "gather_time": f64::from(unit.gather_time), "depot": unit.depot, "share": unit.share,
        "aimed": aimed, "teleport": teleport, "stances": names(rules, &unit.stances), "stance_time": f64::from(unit.stance_time),
        "open": unit.open, "amount": unit.resource().map(|_| unit.hp),
        "resource": unit.resource().map(|it| &rules.resources[usize::from(it)].name),
    });
    let terrain = [("land", Medium::Land), ("water", Medium::Water)].into_iter();
    let terrain =
        terrain.filter(|(_, medium)| [*medium, Medium::Amphibious].contains(&unit.medium)).map(|(name, _)| name);
    let aura = |it: &Aura| json!({"status": rules[it.status].name, "radius": f64::from(it.radius), "affects": it.affects.name()});
    let mut weapons = unit.all_weapons().map(|it| weapon(rules, &it));
    let first_weapon = weapons.next().unwrap_or_default();
    let further = json!({
        "priority": unit.target_priority(), "defence": unit.defence, "regen": f64::from(unit.regen), "energy": unit.energy,
        "energy_start": unit.energy_start, "energy_regen": f64::from(unit.energy_regen), "requires": requirements(rules, &unit.requires),
        "researches": Vec::from_iter(unit.researches.iter().map(|id| &rules[*id].name)),
        "abilities": Vec::from_iter(unit.abilities.iter().map(|id| &rules[*id].name)), "auras": Vec::from_iter(unit.auras.iter().map(aura)),
        "layer": if unit.medium == Medium::Air { "air" } else { "ground" }, "terrain": Vec::from_iter(terrain),
        "weapons": Vec::from_iter(weapons), "turn_rate": f64::from(unit.turn_rate), "cloaked": unit.cloaked, "detects": f64::from(unit.detects),
        "carries": unit.carries, "passengers": names(rules, &unit.passengers), "cargo_size": unit.room_as_passenger(),
        "passengers_fire": unit.passengers_fire, "passengers_survive": unit.spills(), "repairs": unit.repairs,
        "repairable": unit.is_repairable(), "bounty": amounts(rules, &unit.bounty), "expendable": unit.expendable, "workers": unit.workers,
        "custom": serde_json::from_str::<Value>(&unit.custom).ok(),
    });
    for (key, value) in [first_weapon, further].iter().filter_map(Value::as_object).flatten() {
        keys[key] = value.clone();
    }
    keys
}

pub fn research(rules: &Rules, it: &Research) -> Value {
    json!({
        "cost": amounts(rules, &it.cost), "time": f64::from(it.time), "requires": requirements(rules, &it.requires),
        "effects": modifiers(rules, &it.effects),
    })
}

pub fn faction(rules: &Rules, it: &Faction) -> Value {
    json!({"effects": modifiers(rules, &it.effects)})
}

pub fn status(rules: &Rules, it: &Status) -> Value {
    json!({"effects": modifiers(rules, &it.effects), "stuns": it.stuns, "cloaks": it.cloaks, "damage": it.damage, "shield": it.shield})
}

pub fn ability(rules: &Rules, it: &Ability) -> Value {
    let effect = |effect: &Effect| match *effect {
        Effect::Damage(amount) => json!({"damage": amount}),
        Effect::Heal(amount) => json!({"heal": amount}),
        Effect::Status(status) => timed_status(rules, status),
        Effect::Spawn { unit_type, count, time } => {
            json!({"spawn": rules[unit_type].name, "count": count, "time": time.map(f64::from)})
        }
        Effect::Reveal { radius, time } => json!({"reveal": f64::from(radius), "time": f64::from(time)}),
        _ => json!({}),
    };
    json!({
        "target": it.target.name(), "range": f64::from(it.range), "radius": f64::from(it.radius), "affects": it.affects.name(),
        "types": names(rules, &it.types), "energy": it.energy, "cooldown": f64::from(it.cooldown), "autocast": it.autocast,
        "requires": requirements(rules, &it.requires), "effects": Vec::from_iter(it.effects.iter().map(effect)),
    })
}

/// An object with an entry for each table, by its name.
pub fn by_name<T>(rules: &Rules, tables: &[T], name_of: fn(&T) -> &String, describe: fn(&Rules, &T) -> Value) -> Value {
    tables.iter().map(|table| (name_of(table).clone(), describe(rules, table))).collect()
}
