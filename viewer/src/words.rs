//! Players, commands and notices in words.

use phalanx_engine::{Notice, PlayerId};
use phalanx_replays::Metadata;
use phalanx_rts::{Command, Order, Rules, UnitTypeId};
use serde_json::{Value, json};

use crate::{Simulation, Tape, Turn, scene::is_ally};

const LOG_LINES: usize = 30;
/// Bounds the search for the commands of a player who gives few.
const LOG_TURNS: usize = 500;

pub fn name_of(metadata: &Metadata, seat: PlayerId) -> String {
    metadata.players.get(seat.index()).filter(|name| !name.is_empty()).cloned().unwrap_or(format!("player {seat}"))
}

pub fn order(order: Order, rules: &Rules) -> String {
    let name = |kind: UnitTypeId| rules.get(kind).map_or(format!("type {}", kind.0), |kind| kind.name.clone());
    let verb = match order {
        Order::Move(_) => "move to".into(),
        Order::AttackMove(_) => "attack-move to".into(),
        Order::Attack(target) => format!("attack unit {target}"),
        Order::Stop => "stop".into(),
        Order::Hold => "hold".into(),
        Order::Patrol(_) => "patrol to".into(),
        Order::Gather(_) => "gather at".into(),
        Order::Build(kind, _) => format!("build {} at", name(kind)),
        Order::Train(kind) => format!("train {}", name(kind)),
        Order::Cancel(_) => "cancel".into(),
        Order::Rally(_) => "rally to".into(),
        Order::AimedShot(..) => "shoot at".into(),
        Order::Teleport(_) => "teleport to".into(),
        Order::Stance(kind) => format!("become {}", name(kind)),
        other => format!("{other:?}"),
    };
    match order.point().map(|point| point.position()) {
        Some(point) => format!("{verb} {:.0}, {:.0}", f64::from(point.x), f64::from(point.y)),
        None => verb,
    }
}

fn command(command: &Command, rules: &Rules) -> String {
    let who = match (command.units.len(), command.units.iter().next()) {
        (1, Some(id)) => format!("unit {id}"),
        (count, _) => format!("{count} units"),
    };
    format!("{}{} · {who}", if command.queued { "then " } else { "" }, order(command.order, rules))
}

pub fn notice(notice: Notice) -> Option<&'static str> {
    match notice {
        Notice::Returned => Some("is back"),
        Notice::Paused => Some("pauses"),
        Notice::Resigned => Some("resigns"),
        Notice::Dropped => Some("is dropped"),
        _ => None,
    }
}

/// The last commands and notices, newest first. Through a player's fog, the commands are their team's.
pub fn log(tape: &Tape, simulation: &Simulation, eye: Option<PlayerId>) -> Vec<Value> {
    let (rules, mut lines) = (simulation.context().rules(), Vec::new());
    let is_shown = |player: PlayerId| eye.is_none_or(|eye| is_ally(simulation, eye, player));
    let turns = tape.reel().busy_turns_before(simulation.next_turn(), LOG_TURNS);
    for Turn { number, commands, notices, .. } in turns {
        let notices = notices.iter().filter_map(|(player, it)| Some((player, notice(*it)?.into())));
        let commands = commands.iter().rev().filter(|(player, _)| is_shown(*player));
        let texts = notices.chain(commands.map(|(player, it)| (player, command(it, rules))));
        let line = |(player, text): (&PlayerId, String)| json!({"turn": number, "player": player, "text": text});
        lines.extend(texts.map(line).take(LOG_LINES - lines.len()));
        if lines.len() == LOG_LINES {
            break;
        }
    }
    lines
}
