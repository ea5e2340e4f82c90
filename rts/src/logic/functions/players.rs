//! A player: what they have, and what logic can give or do to them.

use phalanx_engine::{PlayerId, math::Fx};
use rhai::{Array, Dynamic};

use super::Table;
use crate::{
    interpreter::{Answer, Arguments, Group, spend, spend_on_effects},
    logic::host::{Host, find_resource},
    rules::{Rules, fog_disc},
    world::{MAX_REVEALS, Player, Reveal},
};

const MAX_SPAWNED: u32 = 10_000;
/// Lifting the fog around a point takes about as long as this many steps.
const STEPS_PER_REVEAL: usize = 64;

pub(super) const TABLE: Table = &[
    ("player.seat", |host, it| Ok(i64::from(host.player(it)?.0).into())),
    ("player.team", |host, it| Ok(i64::from(record(host, it)?.team).into())),
    ("player.allies", allies),
    ("player.faction", faction),
    ("player.defeated", |host, it| Ok(record(host, it)?.defeated.into())),
    ("player.supply", |host, it| Ok(i64::from(record(host, it)?.supply_used).into())),
    ("player.stock(resource)", stock),
    ("player.grant(resource, amount)", grant),
    ("player.spend(resource, amount)", spend_stock),
    ("player.has_researched(research)", has_researched),
    ("player.grant_research(research)", grant_research),
    ("player.spawn(type, place)", spawn),
    ("player.spawn(type, place, count)", spawn),
    ("player.can_see(unit)", |host, it| {
        Ok(host.world.can_see(host.context, host.player(it)?, it.cast("a unit")?).into())
    }),
    ("player.reveal(place, radius, seconds)", reveal),
    ("player.defeat()", defeat),
];

fn record<'a>(host: &'a mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Result<&'a mut Player, String> {
    let player = host.player(arguments)?;
    Ok(&mut host.world.players[player.index()])
}

fn allies(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let team = record(host, arguments)?.team;
    spend(host.world.players.len())?;
    let seats = (0..).zip(&host.world.players).filter(|(_, player)| player.team == team);
    Ok(seats.map(|(seat, _)| Dynamic::from(PlayerId(seat))).collect::<Array>().into())
}

fn faction(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let faction = host.world.upgrades(host.player(arguments)?).faction;
    Ok(faction.map_or(Dynamic::UNIT, |faction| (&host.context.rules()[faction].name).into()))
}

fn amount_of<'a>(host: &'a mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Result<&'a mut u32, String> {
    let (player, resource) = (host.player(arguments)?, host.named(arguments, find_resource)?);
    Ok(&mut host.world.players[player.index()].stock[resource])
}

fn stock(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    Ok(i64::from(*amount_of(host, arguments)?).into())
}

fn grant(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let stock = amount_of(host, arguments)?;
    *stock = stock.saturating_add(arguments.int_within(0, u32::MAX)?);
    Ok(Dynamic::UNIT)
}

/// Any amount is allowed, because it may be what a player has typed.
fn spend_stock(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let stock = amount_of(host, arguments)?;
    let left = u32::try_from(arguments.int()?).ok().and_then(|amount| stock.checked_sub(amount));
    *stock = left.unwrap_or(*stock);
    Ok(left.is_some().into())
}

fn has_researched(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (player, research) = (host.player(arguments)?, host.named(arguments, Rules::find_research)?);
    Ok(host.world.upgrades(player).research.contains(&research).into())
}

fn grant_research(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (player, research) = (host.player(arguments)?, host.named(arguments, Rules::find_research)?);
    spend_on_effects(host.context.rules().types.len() + host.world.units.slots() / 32)?;
    host.world.grant_research(host.context, player, research, host.events);
    Ok(Dynamic::UNIT)
}

fn spawn(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (player, kind) = (host.player(arguments)?, host.named(arguments, Rules::find)?);
    let unit = &host.context.rules()[kind];
    let is_unit = unit.is_unit();
    if unit.resource().is_some() {
        return Err(arguments.wrong("a unit or a building", "a deposit: use `game.spawn_deposit`"));
    }
    let at = host.place(arguments)?;
    let count =
        arguments.has_more().then(|| arguments.int_within(0, if is_unit { MAX_SPAWNED } else { 1 })).transpose()?;
    let ids = match count.unwrap_or(1) {
        count if count == 0 || !host.is_playing(player) => Vec::new(),
        count if is_unit => host.spawn_units(player, kind, at, count as usize)?,
        _ => Vec::from_iter(host.spawn_structure(player, kind, at)?),
    };
    Ok(match count {
        Some(_) => Dynamic::from(Group::of(ids)),
        None => ids.first().map_or(Dynamic::UNIT, |id| Dynamic::from(*id)),
    })
}

fn reveal(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (team, at) = (record(host, arguments)?.team, host.place(arguments)?);
    let (radius, seconds) = (arguments.number_within(Fx::ZERO, Fx::from_int(32))?, host.seconds(arguments)?);
    // It lasts until the fog has been updated at least once.
    let turns_left = host.context.turns(seconds).max(host.context.rate().per_second() / 5) + 1;
    let casting = host.world.casting.get_or_insert_default();
    spend_on_effects(STEPS_PER_REVEAL + casting.reveals.len().min(MAX_REVEALS) / 4)?;
    casting.reveal(Reveal { team, at: host.context.terrain().clamp(at), fog_disc: fog_disc(radius), turns_left });
    Ok(Dynamic::UNIT)
}

fn defeat(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let player = host.player(arguments)?;
    if host.is_playing(player) && player.index() < host.context.seats.seat_count() {
        host.world.defeat(host.context, player, host.events);
    }
    Ok(Dynamic::UNIT)
}
