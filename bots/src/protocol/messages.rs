//! What a program is told. Types and resources go by their names.

use phalanx_engine::math::Vec2;
use phalanx_rts::{
    Board, Cell, Condition, Event, Footprint, Load, NEUTRAL, Order, Refusal, ResearchId, Rules, Target, Unit, UnitId,
    Visibility,
};
use serde_json::{Value, json};

use super::{
    order_line::{OrderLine, pair},
    rules::{self as keys, amounts, by_name},
    verdict_line::VerdictLine,
};
use crate::{Briefing, Orders, View};

fn rows(map: &phalanx_rts::Map, symbol: impl Fn(Cell) -> char) -> Vec<String> {
    (0..map.height() as i32).map(|y| (0..map.width() as i32).map(|x| symbol(Cell::new(x, y))).collect()).collect()
}

/// The `start` message, which a program gets before its first turn.
pub fn start(briefing: &Briefing) -> Value {
    let Briefing { rules, map, terms, .. } = briefing;
    let ground = |cell: Cell| match map.ground(cell) {
        ground if ground.blocked => '@',
        ground if ground.water => '~',
        _ => '.',
    };
    let mut terrain = json!({"width": map.width(), "height": map.height(), "rows": rows(map, ground)});
    if !map.is_plain() {
        let speeds = |y: u32| Vec::from_iter((0..map.width()).map(|x| map.ground(Cell::new(x as i32, y as i32)).speed));
        terrain["heights"] = rows(map, |it| char::from_digit(map.ground(it).height.into(), 16).unwrap_or('0')).into();
        terrain["blocks_sight"] = rows(map, |it| if map.ground(it).blocks_sight { '1' } else { '0' }).into();
        terrain["speeds"] = (0..map.height()).map(speeds).collect();
        terrain["areas"] =
            map.areas().iter().map(|it| json!({"name": it.name, "from": pair(it.from), "to": pair(it.to)})).collect();
    }
    json!({
        "message": "start", "player": briefing.player, "teams": briefing.teams,
        "starts": briefing.starts.iter().map(|start| start.map(pair)).collect::<Vec<_>>(),
        "rate": terms.rate.per_second(), "turn_limit": terms.turn_limit,
        // Short enough for any language's numbers to hold exactly.
        "seed": briefing.rng().next_u64() as u32,
        "apm": briefing.apm, "time_limit_ms": briefing.time_limit.as_millis() as u64,
        "fog": rules.fog, "max_supply": rules.max_supply, "types": by_name(rules, &rules.types, |it| &it.name, keys::unit_type),
        "research": by_name(rules, &rules.research, |it| &it.name, keys::research),
        "factions": by_name(rules, &rules.factions, |it| &it.name, keys::faction),
        "statuses": by_name(rules, &rules.statuses, |it| &it.name, keys::status),
        "abilities": by_name(rules, &rules.abilities, |it| &it.name, keys::ability),
        "seat_factions": Vec::from_iter(briefing.factions.iter().map(|faction| faction.map(|id| &rules[id].name))),
        "logic_commands": Vec::from_iter(rules.logic_commands()), "creeps": briefing.creeps, "map": terrain,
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
        "load": unit.load.map(|it| load(rules, it)), "inside": unit.inside(),
    })
}

fn condition(rules: &Rules, (id, it): &(UnitId, Condition)) -> Value {
    let cooldowns: Value = it.cooldowns.iter().map(|(ability, turns)| (rules[*ability].name.clone(), *turns)).collect();
    json!({
        "id": id, "full_hp": it.full_hp, "energy": it.energy, "shield": it.shield, "cloaked": it.cloaked, "cooldowns": cooldowns,
        "statuses": Vec::from_iter(it.statuses.iter().map(|status| &rules[status].name)),
        "facing": it.facing.map(|angle| f64::from(angle.0) * 360.0 / 65_536.0),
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
        Event::Unloaded(it) => json!({"event": "unloaded", "unit": unit(rules, &it)}),
        Event::Entered { passenger, carrier } => {
            json!({"event": "entered", "passenger": passenger, "carrier": carrier})
        }
        Event::Researched { player, research } => {
            json!({"event": "researched", "player": player, "type": rules[research].name})
        }
        Event::Affected { target, status } => {
            json!({"event": "affected", "target": target, "status": rules[status].name})
        }
        Event::Rewarded { unit_type, .. } => json!({"event": "rewarded", "type": rules[unit_type].name}),
        Event::Cast { caster, ability, target } => {
            let (order, to) = (
                Order::Cast(ability, target),
                if let Target::Point(to) = target { Some(pair(to.position())) } else { None },
            );
            json!({"event": "cast", "caster": caster, "type": rules[ability].name, "target": order.target().and_then(seen), "to": to})
        }
        Event::Defeated(player) => json!({"event": "defeated", "player": player}),
        Event::Removed { unit, successor } => json!({"event": "removed", "unit": unit, "successor": successor}),
        Event::Told { ref text, .. } => json!({"event": "told", "text": text}),
        _ => return None,
    })
}

fn board(Board { messages, objectives, counters, markers, .. }: &Board) -> Value {
    json!({
        "messages": messages,
        "objectives": Vec::from_iter(objectives.iter().map(|it| json!({"text": it.text, "state": it.state.name()}))),
        "counters": counters,
        "markers": Vec::from_iter(markers.iter().map(|it| json!({"label": it.label, "at": pair(it.at)}))),
    })
}

/// The `turn` message.
pub fn turn(view: &View) -> Value {
    let rules = view.rules();
    let list = |units: &[Unit]| units.iter().map(|it| unit(rules, it)).collect::<Vec<_>>();
    let production = view.production.iter().map(|(id, it)| {
        let (queue, rally) = (
            Vec::from_iter(it.queue.iter().map(|product| product.name(rules))),
            it.rally.map(|point| pair(point.position())),
        );
        json!({"id": id, "queue": queue, "turns_done": it.turns_done, "turns_needed": it.turns_needed, "rally": rally})
    });
    let projectiles = view.projectiles.iter().map(|it| {
        let [x, y] = pair(it.position);
        json!({"player": it.player, "type": rules[it.unit_type].name, "target": it.target, "x": x, "y": y, "turns_left": it.turns_left})
    });
    let gear = view.gear.iter().map(|(id, it)| {
        json!({"id": id, "ammo_used": it.ammo_used, "shoots_from": it.shoots_from, "teleports_from": it.teleports_from, "changes_from": it.changes_from})
    });
    let names = |list: &[ResearchId]| Vec::from_iter(list.iter().map(|id| &rules[*id].name));
    json!({
        "message": "turn", "turn": view.turn, "delay": view.delay,
        "pending": view.pending.iter().map(|command| OrderLine::of(command, rules)).collect::<Vec<_>>(),
        "stock": amounts(rules, &view.player.stock),
        "supply_used": view.player.supply_used, "supply_limit": view.player.supply_limit(rules), "defeated": view.defeated,
        "own": list(&view.own), "production": production.collect::<Vec<_>>(), "allies": list(&view.allies),
        "enemies": list(&view.enemies), "enemy_buildings": list(&view.enemy_buildings), "deposits": list(&view.deposits),
        "projectiles": projectiles.collect::<Vec<_>>(), "gear": gear.collect::<Vec<_>>(),
        "researched": names(&view.tech.upgrades.research), "researching": names(&view.tech.researching),
        "conditions": Vec::from_iter(view.conditions.iter().map(|it| condition(rules, it))),
        "board": board(&view.board), "allowance": view.allowance, "next_attack": view.claim(&Orders::default()).attack,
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
