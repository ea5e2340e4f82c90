//! What a program is told. Types and resources go by their names.

use phalanx_engine::math::Vec2;
use phalanx_rts::{
    Cell, Event, Footprint, Load, NEUTRAL, Refusal, Rules, Shape, Unit, UnitId, UnitType, UnitTypeId, Visibility,
};
use serde_json::{Map, Value, json};

use super::{
    order_line::{OrderLine, pair},
    verdict_line::VerdictLine,
};
use crate::{Briefing, Orders, View};

fn amounts(rules: &Rules, amounts: &[u32]) -> Map<String, Value> {
    rules.resources.iter().zip(amounts).map(|(resource, amount)| (resource.name.clone(), (*amount).into())).collect()
}

fn names<'a>(rules: &'a Rules, kinds: &[UnitTypeId]) -> Vec<&'a str> {
    kinds.iter().map(|kind| rules[*kind].name.as_str()).collect()
}

fn rows(map: &phalanx_rts::Map, symbol: impl Fn(Cell) -> char) -> Vec<String> {
    (0..map.height() as i32).map(|y| (0..map.width() as i32).map(|x| symbol(Cell::new(x, y))).collect()).collect()
}

fn unit_type(rules: &Rules, unit: &UnitType) -> Value {
    let shape = match unit.shape {
        Shape::Building { .. } => "building",
        Shape::Deposit { .. } => "deposit",
        _ => "unit",
    };
    let versus: Map<String, Value> =
        rules.armours.iter().cloned().zip(unit.versus.iter().map(|it| (*it).into())).collect();
    let aimed = unit.aimed.map(|it| {
        json!({
            "damage": it.damage, "range": f64::from(it.range), "reload": f64::from(it.reload), "ammo": it.ammo,
            "projectile_speed": f64::from(it.projectile_speed), "window": f64::from(it.window), "rewind_shooter": it.rewind_shooter,
            "sampling": it.sampling.name(), "bad_claims": it.bad_claims.name(),
        })
    });
    let teleport = unit.teleport.map(|it| json!({"range": f64::from(it.range), "reload": f64::from(it.reload)}));
    json!({
        "shape": shape, "radius": f64::from(unit.radius()), "size": unit.size(), "speed": f64::from(unit.speed),
        "hp": unit.hp, "armour": unit.armour.map(|it| &rules.armours[usize::from(it)]),
        "damage": unit.damage, "versus": versus, "range": f64::from(unit.range), "reload": f64::from(unit.reload),
        "projectile_speed": f64::from(unit.projectile_speed), "splash": f64::from(unit.splash), "sight": f64::from(unit.sight),
        "cost": amounts(rules, &unit.cost), "build_time": unit.build_time.map(f64::from),
        "supply": unit.supply, "provides": unit.provides, "trains": names(rules, &unit.trains), "builds": names(rules, &unit.builds),
        "gathers": amounts(rules, &unit.gathers), "gather_time": f64::from(unit.gather_time), "depot": unit.depot, "share": unit.share,
        "aimed": aimed, "teleport": teleport, "stances": names(rules, &unit.stances), "stance_time": f64::from(unit.stance_time),
        "open": unit.open, "amount": unit.resource().map(|_| unit.hp),
        "resource": unit.resource().map(|it| &rules.resources[usize::from(it)].name),
    })
}

/// The `start` message.
/// The `start` message, which a program gets before its first turn.
pub fn start(briefing: &Briefing) -> Value {
    let Briefing { rules, map, terms, .. } = briefing;
    let types: Map<String, Value> =
        rules.types.iter().map(|unit| (unit.name.clone(), unit_type(rules, unit))).collect();
    json!({
        "message": "start", "player": briefing.player, "teams": briefing.teams,
        "starts": briefing.starts.iter().map(|start| start.map(pair)).collect::<Vec<_>>(),
        "rate": terms.rate.per_second(), "turn_limit": terms.turn_limit,
        // Short enough for any language's numbers to hold exactly.
        "seed": briefing.rng().next_u64() as u32,
        "apm": briefing.apm, "time_limit_ms": briefing.time_limit.as_millis() as u64,
        "fog": rules.fog, "max_supply": rules.max_supply, "types": types,
        "map": {"width": map.width(), "height": map.height(), "rows": rows(map, |it| if map.is_walkable(it) { '.' } else { '@' })},
    })
}

fn load(rules: &Rules, load: Load) -> Value {
    json!({"resource": rules.resources[usize::from(load.resource)].name, "amount": load.amount})
}

fn unit(rules: &Rules, unit: &Unit) -> Value {
    let (kind, [x, y]) = (&rules[unit.unit_type], pair(unit.position));
    if unit.player == NEUTRAL {
        let resource = kind.resource().map(|it| &rules.resources[usize::from(it)].name);
        return json!({"id": unit.id, "type": kind.name, "x": x, "y": y, "resource": resource, "amount": unit.hp});
    }
    json!({
        "id": unit.id, "player": unit.player, "type": kind.name, "x": x, "y": y, "hp": unit.hp, "finished": unit.finished,
        "order": unit.order.map(|order| OrderLine::of_order(order, rules)), "target": unit.target,
        "load": unit.load.map(|it| load(rules, it)),
    })
}

fn event(rules: &Rules, event: &Event) -> Option<Value> {
    let seen = |id: UnitId| (id != UnitId::UNSEEN).then_some(id);
    Some(match *event {
        Event::Spawned(it) => json!({"event": "spawned", "unit": unit(rules, &it)}),
        Event::Built(it) => json!({"event": "built", "unit": unit(rules, &it)}),
        Event::Died(it) => json!({"event": "died", "unit": unit(rules, &it)}),
        Event::Teleported(it) => json!({"event": "teleported", "unit": unit(rules, &it)}),
        Event::Changed(it) => json!({"event": "changed", "unit": unit(rules, &it)}),
        Event::Judged(ref verdict) => json!({"event": "judged", "verdict": VerdictLine::of(verdict)}),
        Event::Fired { attacker, target } => json!({"event": "fired", "attacker": attacker, "target": seen(target)}),
        Event::Hit { attacker, target, damage } => {
            json!({"event": "hit", "attacker": seen(attacker), "target": target, "damage": damage})
        }
        Event::Delivered { load: it, .. } => json!({"event": "delivered", "load": load(rules, it)}),
        Event::Refused { order, reason, worker, .. } => {
            json!({"event": "refused", "order": OrderLine::of_order(order, rules), "reason": reason.name(), "worker": worker})
        }
        Event::Defeated(player) => json!({"event": "defeated", "player": player}),
        _ => return None,
    })
}

/// The `turn` message.
pub fn turn(view: &View) -> Value {
    let rules = view.rules();
    let list = |units: &[Unit]| units.iter().map(|it| unit(rules, it)).collect::<Vec<_>>();
    let production = view.production.iter().map(|(id, it)| {
        let (queue, rally) = (names(rules, &it.queue), it.rally.map(|point| pair(point.position())));
        json!({"id": id, "queue": queue, "turns_done": it.turns_done, "turns_needed": it.turns_needed, "rally": rally})
    });
    let projectiles = view.projectiles.iter().map(|it| {
        let [x, y] = pair(it.position);
        json!({"player": it.player, "type": rules[it.unit_type].name, "target": it.target, "x": x, "y": y, "turns_left": it.turns_left})
    });
    let gear = view.gear.iter().map(|(id, it)| {
        json!({"id": id, "ammo_used": it.ammo_used, "shoots_from": it.shoots_from, "teleports_from": it.teleports_from, "changes_from": it.changes_from})
    });
    json!({
        "message": "turn", "turn": view.turn, "delay": view.delay,
        "pending": view.pending.iter().map(|command| OrderLine::of(command, rules)).collect::<Vec<_>>(),
        "stock": amounts(rules, &view.player.stock),
        "supply_used": view.player.supply_used, "supply_limit": view.player.supply_limit(rules), "defeated": view.defeated,
        "own": list(&view.own), "production": production.collect::<Vec<_>>(), "allies": list(&view.allies),
        "enemies": list(&view.enemies), "enemy_buildings": list(&view.enemy_buildings), "deposits": list(&view.deposits),
        "projectiles": projectiles.collect::<Vec<_>>(), "gear": gear.collect::<Vec<_>>(),
        "allowance": view.allowance, "next_attack": view.claim(&Orders::default()).attack,
        "events": view.events.iter().filter_map(|it| event(rules, it)).collect::<Vec<_>>(),
    })
}

pub fn route(corners: &[Vec2]) -> Value {
    let length: f64 = corners.windows(2).map(|leg| f64::from((leg[1] - leg[0]).length())).sum();
    json!({"message": "route", "points": corners.iter().copied().map(pair).collect::<Vec<_>>(), "length": length})
}

pub fn place(site: Result<Footprint, Refusal>) -> Value {
    let (at, reason) = (site.ok().map(|site| pair(site.centre())), site.err().map(Refusal::name));
    json!({"message": "place", "ok": site.is_ok(), "at": at, "reason": reason})
}

pub fn fog(view: &View) -> Value {
    let symbol = |cell: Cell| match view.fog.at(cell) {
        Visibility::Hidden => '0',
        Visibility::Explored => '1',
        Visibility::Visible => '2',
    };
    json!({"message": "fog", "rows": rows(&view.briefing.map, symbol)})
}
