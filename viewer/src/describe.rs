//! Describes players, commands and notices in words.

use phalanx_engine::{Notice, PlayerId};
use phalanx_replays::{Conclusion, Metadata};
use phalanx_rts::{Command, Order, Rules, Target, UnitTypeId};

pub fn name_of(metadata: &Metadata, seat: PlayerId) -> String {
    metadata.players.get(seat.index()).filter(|name| !name.is_empty()).cloned().unwrap_or(format!("player {seat}"))
}

/// Bots often share a name, so each winner's seat is given too.
pub fn result(conclusion: Conclusion, metadata: &Metadata) -> String {
    let Conclusion::Decided(outcome) = conclusion else { return conclusion.to_string() };
    let winner = |seat: PlayerId| match metadata.players.get(seat.index()).filter(|name| !name.is_empty()) {
        Some(name) => format!("{name} ({seat})"),
        None => name_of(metadata, seat),
    };
    let winners = Vec::from_iter(outcome.winners().map(winner));
    if winners.is_empty() { conclusion.to_string() } else { format!("won by {}", winners.join(", ")) }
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
        Order::Research(id) => {
            format!("research {}", rules.research.get(usize::from(id.0)).map_or("something unknown", |it| &it.name))
        }
        Order::Cast(id, target) => {
            let name = rules.abilities.get(usize::from(id.0)).map_or("something unknown", |it| &it.name);
            match target {
                Target::Point(_) => format!("cast {name} at"),
                Target::Unit(target) => format!("cast {name} at unit {target}"),
                _ => format!("cast {name}"),
            }
        }
        Order::Enter(target) => format!("enter unit {target}"),
        Order::Unload(_) => "unload at".into(),
        Order::Repair(target) => format!("repair unit {target}"),
        Order::Logic(id, target, value) => {
            let name = rules.logic_commands().nth(id.0.into()).unwrap_or("an unknown command");
            let value = if value == 0 { String::new() } else { format!(" {value}") };
            match target {
                Target::Point(_) => format!("{name}{value} at"),
                Target::Unit(target) => format!("{name}{value} at unit {target}"),
                _ => format!("{name}{value}"),
            }
        }
        other => format!("{other:?}"),
    };
    match order.point().map(|point| point.position()) {
        Some(point) => format!("{verb} {:.0}, {:.0}", f64::from(point.x), f64::from(point.y)),
        None => verb,
    }
}

pub fn command(command: &Command, rules: &Rules) -> String {
    let who = match (command.units.len(), command.units.iter().next()) {
        (0, _) if matches!(command.order, Order::Logic(..)) => return order(command.order, rules),
        (1, Some(id)) => format!("unit {id}"),
        (count, _) => format!("{count} units"),
    };
    let (before, after) =
        (if command.queued { "then " } else { "" }, if command.formation { " in formation" } else { "" });
    format!("{before}{}{after} · {who}", order(command.order, rules))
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
