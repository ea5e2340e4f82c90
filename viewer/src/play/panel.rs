//! Describes the players, the selection and what it can do, for the panels of the playing page.

use phalanx_bots::render::{Controls, UnitAction};
use phalanx_engine::PlayerId;
use phalanx_rts::{Footprint, Logic, NEUTRAL, Rules, Unit, UnitType};
use serde_json::{Value, json};

use super::{Sight, orders::place, selection::Selected};
use crate::draw_list::{Sprite, is_ally};

/// As for a bot, a player's stock is hidden even from allies.
pub(super) fn players(sight: &Sight<'_>) -> Vec<Value> {
    let (world, rules) = (sight.simulation.state(), sight.simulation.context().rules());
    let describe = |seat: PlayerId| {
        let player = world.player(seat)?;
        let own = sight.is_own(seat).then(|| {
            let idle = world.units().filter(|it| it.player == seat && rules[it.unit_type].is_worker() && !it.is_busy());
            json!({
                "stock": player.stock, "supply": [player.supply_used, player.supply_limit(rules)],
                "units": player.units, "idle": idle.count(),
            })
        });
        Some(json!({"defeated": player.defeated, "own": own}))
    };
    sight.simulation.terms().seats().filter_map(describe).collect()
}

pub(super) fn selection(sight: &Sight<'_>, selected: &Selected) -> Value {
    let (world, context) = (sight.simulation.state(), sight.simulation.context());
    let sprites = Vec::from_iter(sight.drawn.sprites.iter().filter(|it| selected.contains(it.unit.id)));
    let mut types = vec![(0, 0.0); context.rules().types.len()];
    for sprite in &sprites {
        let (count, health) = &mut types[usize::from(sprite.unit.unit_type.0)];
        (*count, *health) = (*count + 1, *health + sprite.health);
    }
    let types = types.into_iter().enumerate().filter(|(_, (count, _))| *count > 0);
    let types = types.map(|(kind, (count, health))| json!([kind, count, (health / count as f32 * 100.0) as u8]));
    let own = sprites.iter().filter(|it| sight.is_own(it.unit.player));
    let work = own
        .filter_map(|it| Some((it.unit, world.production(context, it.unit.id)?)))
        .find(|(_, it)| it.turns_needed > 0);
    let work = work.map(|(unit, work)| {
        let queue = Vec::from_iter(work.queue.iter().map(|product| product.name(context.rules())));
        let percent = 100 * u64::from(work.turns_done) / u64::from(work.turns_needed);
        json!({"queue": queue, "percent": percent, "finished": unit.finished})
    });
    let only = if let [sprite] = sprites[..] { describe(sight, sprite) } else { Value::Null };
    json!({"types": Vec::from_iter(types), "work": work, "only": only})
}

fn describe(sight: &Sight<'_>, Sprite { unit, is_remembered, .. }: &Sprite) -> Value {
    let (world, rules) = (sight.simulation.state(), sight.simulation.context().rules());
    let (kind, is_friend) =
        (&rules[unit.unit_type], sight.seat.is_none_or(|it| is_ally(sight.simulation, it, unit.player)));
    let condition = world.condition(rules, unit.id).filter(|_| !is_remembered);
    let condition = condition.map(|it| if is_friend { it } else { it.as_seen() }).unwrap_or_default();
    // What research has made of another player's units is not known.
    let own = world.attributes(rules, unit.id).filter(|_| !is_remembered && sight.is_own(unit.player));
    let (damage, range) =
        own.as_ref().map_or((kind.damage, kind.range), |it| (it.weapons[0].damage, it.weapons[0].range));
    let amount = kind.resource().map_or("health", |index| &rules.resources[usize::from(index)].name);
    let facts = [
        Some((amount, format!("{} of {}", unit.hp, if *is_remembered { kind.hp } else { condition.full_hp }))),
        (damage > 0).then(|| ("damage", format!("{damage}, range {:.1}", f64::from(range)))),
        own.filter(|it| it.energy > 0).map(|it| ("energy", format!("{} of {}", condition.energy, it.energy))),
        Some(("status", Vec::from_iter(condition.statuses.iter().map(|it| &*rules[it].name)).join(", "))),
        (is_friend && kind.carries > 0).then(|| ("passengers", world.passengers(unit.id).count().to_string())),
        is_remembered.then(|| ("shown", "as last seen".into())),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten().filter(|(_, text)| !text.is_empty()));
    json!({"player": (unit.player != NEUTRAL).then_some(unit.player), "facts": facts})
}

/// First the plain orders that any of the units takes, and then what they can make and cast.
pub(super) fn actions(sight: &Sight<'_>, controls: &Controls<'_>) -> Vec<Value> {
    let rules = sight.simulation.context().rules();
    let any =
        |test: &dyn Fn(&Unit, &UnitType) -> bool| controls.units().iter().any(|it| test(it, &rules[it.unit_type]));
    let moves = any(&|_, kind| kind.is_unit());
    let plain = [
        ("attack-move", "point", moves),
        ("move", "point", moves),
        ("stop", "none", moves),
        ("hold", "none", moves),
        ("patrol", "point", moves),
        ("gather", "point", any(&|_, kind| kind.is_worker())),
        ("repair", "unit", any(&|_, kind| kind.repairs)),
        ("unload", "point", any(&|unit, kind| unit.finished && kind.carries > 0)),
        ("aimed-shot", "point", any(&|_, kind| kind.aimed.is_some())),
        ("teleport", "point", any(&|_, kind| kind.teleport.is_some())),
        ("rally", "point", any(&|_, kind| kind.is_building() && !kind.trains.is_empty())),
        ("cancel", "none", any(&|unit, _| !unit.finished)),
    ];
    let plain = plain
        .into_iter()
        .filter(|(.., is_so)| *is_so)
        .map(|(order, target, _)| json!({"order": order, "target": target}));
    let can_cast = |name: &str| {
        let can = |unit: &Unit, id| {
            rules[unit.unit_type].abilities.contains(&id)
                && sight.simulation.state().condition(rules, unit.id).is_some_and(|it| it.can_cast(rules, id))
        };
        rules.find_ability(name).is_ok_and(|id| controls.units().iter().any(|unit| can(unit, id)))
    };
    let named = controls.actions().into_iter().map(|UnitAction { order, name, target, cost, energy, missing, is_begun, .. }| {
        let hindrance = match () {
            () if is_begun => Some("taken".into()),
            () if !missing.is_empty() => Some(format!("needs {}", missing.join(", "))),
            () => (order == "cast" && !can_cast(name)).then(|| "not ready".into()),
        };
        json!({"order": order, "name": name, "target": target.name(), "cost": cost, "energy": energy, "hindrance": hindrance})
    });
    plain.chain(named).collect()
}

/// The square that a building would take, and why the player's team knows that it cannot stand there.
pub(super) fn site(sight: &Sight<'_>, name: &str, at: [f32; 2]) -> Option<Value> {
    let (context, fog) = (sight.simulation.context(), sight.simulation.state().fog(sight.seat?)?);
    let size = context.rules()[context.rules().find(name).ok()?].size()?;
    let site = Footprint::around(place(sight, at), size);
    let known = sight.drawn.sprites.iter().filter_map(|sprite| sprite.unit.footprint(context.rules()));
    let refusal = fog.check_site(context.map(), known, site).err().map(|refusal| refusal.to_string());
    Some(json!({"corner": [site.corner().x, site.corner().y], "size": size, "refusal": refusal}))
}

/// A button for each command of the logic.
pub fn logic_commands(rules: &Rules) -> Vec<Value> {
    let button = |name: &str| {
        let points = rules.logic.iter().filter_map(Logic::source).any(|source| may_read_target(source, name));
        json!({"order": "logic", "name": name, "target": if points { "point" } else { "none" }})
    };
    rules.logic_commands().map(button).collect()
}

/// Logic does not declare what a command takes. So the player is asked to point unless its hook plainly reads no place and no unit.
fn may_read_target(source: &str, name: &str) -> bool {
    let Some((_, hook)) = source.split_once(&format!("fn on_command_{name}(")) else { return false };
    let Some((parameters, rest)) = hook.split_once(')') else { return true };
    let (parameter, body) = (parameters.rsplit(',').next().unwrap_or_default().trim(), rest.split("\nfn ").next());
    let is_harmless = |after: &str| [".player", ".units", ".value"].iter().any(|key| after.starts_with(key));
    !body.unwrap_or_default().split(parameter).skip(1).all(is_harmless)
}

#[test]
fn only_a_hook_that_may_read_a_target_asks_for_one() {
    let source = "fn on_command_hire(game, c1) { c1.player.say(c1.value) }\nfn on_command_jump(game, c1) { jump(c1) }
fn on_command_drop(game, order) { order.player.spawn(`crate`, order.to) }";
    assert_eq!(["hire", "jump", "drop"].map(|name| may_read_target(source, name)), [false, true, true]);
}
