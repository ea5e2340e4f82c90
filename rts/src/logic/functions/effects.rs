//! What logic does to units at once. Each passes over those that are dead.

use rhai::Dynamic;

use super::Table;
use crate::{
    interpreter::{Answer, Arguments, Group, spend_on_effects},
    logic::host::Host,
    orders::UnitId,
    rules::{Rules, TimedStatus},
    world::{Source, flag},
};

/// The steps for each unit that an effect reaches.
const STEPS_PER_UNIT: usize = 2;

pub(super) const TABLE: Table = &[
    ("units.damage(amount)", damage),
    ("units.damage(amount, attacker)", damage),
    ("units.heal(amount)", heal),
    ("units.apply_status(status, seconds)", apply_status),
    ("units.clear_status(status)", clear_status),
    ("units.put_at(place)", put_at),
    ("units.give_to(player)", give_to),
    ("units.kill()", |host, it| take_out(host, it, |host, id| host.world.kill(host.context, id.slot(), host.events))),
    ("units.remove()", |host, it| take_out(host, it, |host, id| host.remove(id, None))),
];

/// Applies an effect to each unit of a group that lives when its turn comes.
fn for_each(
    host: &mut Host<'_>,
    group: &Group,
    mut effect: impl FnMut(&mut Host<'_>, UnitId) -> Result<(), String>,
) -> Answer {
    spend_on_effects(group.ids.len() * STEPS_PER_UNIT)?;
    group.ids.iter().try_for_each(|id| if host.is_alive(*id) { effect(host, *id) } else { Ok(()) }).map(Into::into)
}

fn damage(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (group, amount) = (host.units(arguments)?, arguments.int_within(0, u32::MAX)?);
    let attacker = arguments.has_more().then(|| host.unit(arguments)).transpose()?;
    for_each(host, &group, |host, id| {
        if amount >= host.world.units.hp[id.slot()].cast_unsigned() {
            host.pay_for_coming_or_going(id.slot())?;
        }
        match &attacker {
            Some(attacker) => host.world.hit(host.context, attacker, id, amount, host.events),
            None => host.world.damage(host.context, id, amount, host.events),
        }
        Ok(())
    })
}

fn heal(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (group, amount) = (host.units(arguments)?, arguments.int_within(0, u32::MAX)?);
    let research = host.world.upgrades.iter().map(|upgrades| upgrades.research.len()).max().unwrap_or(0);
    spend_on_effects(group.ids.len() * (research / 8))?;
    for_each(host, &group, |host, id| {
        // A site gains its hit points only by being built.
        host.world.heal(host.context, id, if host.world.units.has(id.slot(), flag::UNFINISHED) { 0 } else { amount });
        Ok(())
    })
}

fn apply_status(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (group, status) = (host.units(arguments)?, host.named(arguments, Rules::find_status)?);
    let timed = TimedStatus { status, time: host.seconds(arguments)? };
    for_each(host, &group, |host, id| {
        let own = Source { id, owner: host.world.units.owner[id.slot()] };
        host.world.give_status(host.context, id.slot(), timed, own, host.events);
        spend_on_effects(STEPS_PER_UNIT)
    })
}

fn clear_status(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (group, status) = (host.units(arguments)?, host.named(arguments, Rules::find_status)?);
    for_each(host, &group, |host, id| {
        let (timed, slot) = (&mut host.world.statuses.get_or_insert_default().timed, id.slot() as u32);
        let is_empty = timed.get_mut(&slot).is_some_and(|statuses| {
            statuses.retain(|active| active.status != status);
            statuses.is_empty()
        });
        if is_empty {
            timed.remove(&slot);
        }
        Ok(())
    })
}

fn put_at(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (group, at) = (host.units(arguments)?, host.place(arguments)?);
    let living = Vec::from_iter(group.scan()?.filter(|id| host.is_alive(*id)));
    host.place_units(living.into_iter(), at).map(Into::into)
}

fn give_to(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let is_one = arguments.peek().is::<UnitId>();
    let (group, owner, mut ids) = (host.units(arguments)?, host.player(arguments)?, Vec::new());
    _ = for_each(host, &group, |host, id| {
        host.pay_for_coming_or_going(id.slot()).and(host.pay_for_coming_or_going(id.slot()))?;
        ids.push(if host.is_playing(owner) { host.transfer(id, owner) } else { id });
        Ok(())
    })?;
    Ok(if is_one { Dynamic::from(*ids.first().unwrap_or(&group.ids[0])) } else { Dynamic::from(Group::of(ids)) })
}

fn take_out(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>, take: fn(&mut Host<'_>, UnitId)) -> Answer {
    let group = host.units(arguments)?;
    for_each(host, &group, |host, id| host.pay_for_coming_or_going(id.slot()).map(|()| take(host, id)))
}
