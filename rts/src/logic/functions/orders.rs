//! Orders. They join their owners' waiting commands, and so run in the next turn, as if those players had given them.

use rhai::Dynamic;

use super::Table;
use crate::{
    commands::can_obey,
    interpreter::{Answer, Arguments, Group, spend_on_effects},
    logic::host::Host,
    orders::{Command, Order, Point, Selection, Target, UnitId},
    rules::{Rules, TargetKind},
};

/// Packing a command takes about as long as this many steps, and one more for each of its units.
const STEPS_PER_COMMAND: usize = 8;

pub(super) const TABLE: Table = &[
    ("units.then()", |host, it| Ok(Dynamic::from(Group { queues: true, ..host.units(it)? }))),
    ("units.move_to(place)", |host, it| order(host, it, |host, it| Ok(Order::Move(point(host, it)?)))),
    ("units.attack_move(place)", |host, it| order(host, it, |host, it| Ok(Order::AttackMove(point(host, it)?)))),
    ("units.patrol(place)", |host, it| order(host, it, |host, it| Ok(Order::Patrol(point(host, it)?)))),
    ("units.attack(unit)", |host, it| order(host, it, |_, it| Ok(Order::Attack(it.cast("a unit")?)))),
    ("units.stop()", |host, it| order(host, it, |_, _| Ok(Order::Stop))),
    ("units.hold()", |host, it| order(host, it, |_, _| Ok(Order::Hold))),
    ("units.gather(place)", |host, it| order(host, it, |host, it| Ok(Order::Gather(point(host, it)?)))),
    ("units.build(type, place)", |host, it| order(host, it, build)),
    ("units.train(type)", |host, it| order(host, it, |host, it| host.named(it, Rules::find).map(Order::Train))),
    ("units.research(research)", |host, it| order(host, it, research)),
    ("units.rally(place)", |host, it| order(host, it, |host, it| Ok(Order::Rally(point(host, it)?)))),
    ("units.stance(type)", |host, it| order(host, it, |host, it| host.named(it, Rules::find).map(Order::Stance))),
    ("units.cast(ability)", |host, it| order(host, it, cast)),
    ("units.cast(ability, target)", |host, it| order(host, it, cast)),
    ("units.enter(unit)", |host, it| order(host, it, |_, it| Ok(Order::Enter(it.cast("a unit")?)))),
    ("units.unload(place)", |host, it| order(host, it, |host, it| Ok(Order::Unload(point(host, it)?)))),
    ("units.repair(unit)", |host, it| order(host, it, |_, it| Ok(Order::Repair(it.cast("a unit")?)))),
];

type ReadOrder = fn(&mut Host<'_>, &mut Arguments<'_, '_>) -> Result<Order, String>;

fn point(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Result<Point, String> {
    host.place(arguments).map(Point::near)
}

fn build(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Result<Order, String> {
    Ok(Order::Build(host.named(arguments, Rules::find)?, point(host, arguments)?))
}

fn research(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Result<Order, String> {
    host.named(arguments, Rules::find_research).map(Order::Research)
}

fn cast(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Result<Order, String> {
    let ability = host.named(arguments, Rules::find_ability)?;
    let target = match host.context.rules()[ability].target {
        _ if !arguments.has_more() => Target::None,
        TargetKind::Unit => Target::Unit(arguments.cast("a unit")?),
        _ => Target::Point(point(host, arguments)?),
    };
    Ok(Order::Cast(ability, target))
}

fn order(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>, read: ReadOrder) -> Answer {
    let (group, order) = (host.units(arguments)?, read(host, arguments)?);
    spend_on_effects(group.ids.len())?;
    let mut owned: Vec<(u8, UnitId)> =
        group.ids.iter().filter_map(|id| Some((host.world.units.owner_of(*id)?, *id))).collect();
    let (rules, units) = (host.context.rules(), &host.world.units);
    let has_target = !matches!(order, Order::Cast(ability, Target::None) if rules[ability].target != TargetKind::None);
    let is_able = owned.iter().any(|(_, id)| can_obey(&rules[units.type_of(id.slot())], true, order));
    if !(owned.is_empty() || is_able && has_target) {
        let cause = if is_able { "the ability needs a target" } else { "none of the units can do that" };
        host.print(&format!("warning: `{}` will be refused: {cause}", arguments.name()));
    }
    owned.sort_by_key(|(owner, _)| *owner);
    for army in owned.chunk_by(|a, b| a.0 == b.0) {
        spend_on_effects(STEPS_PER_COMMAND)?;
        let units = Selection::new(army.iter().map(|(_, id)| *id)).unwrap_or_default();
        let (player, command) =
            (phalanx_engine::PlayerId(army[0].0), Command { queued: group.queues, ..Command::new(units, order) });
        // A player can fill their own backlog, and that must not end the match.
        if let Err(reason) = host.world.seats[player.index()].backlog.push(&command) {
            host.events.push(crate::events::Event::Refused { player, order, reason, worker: None });
        }
    }
    Ok(Dynamic::UNIT)
}
