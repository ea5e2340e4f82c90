//! The match as a whole: time, chance, the store, timers, watches and the end.

use phalanx_engine::{Outcome, PlayerId};
use rhai::{Array, Dynamic};

use super::Table;
use crate::{
    interpreter::{Answer, Arguments, Scope, describe, kind_of, save, spend},
    logic::host::Host,
    setup::NEUTRAL,
    world::{MAX_WATCHES, Timer, Watch, shown},
};

pub(super) const TABLE: Table = &[
    ("game.turn", |host, _| Ok(i64::from(host.turn.number).into())),
    ("game.seconds", |host, _| Ok(i64::from(host.turn.number / host.context.rate().per_second()).into())),
    ("game.rate", |host, _| Ok(i64::from(host.context.rate().per_second()).into())),
    ("game.width", |host, _| Ok(i64::from(host.context.map().width()).into())),
    ("game.height", |host, _| Ok(i64::from(host.context.map().height()).into())),
    ("game.players", players),
    ("game.creeps", |host, _| Ok(Dynamic::from(PlayerId(host.context.seats.player_count() as u8 - 1)))),
    ("game.random(least, most)", random),
    ("game.area(area)", |host, it| Ok(Dynamic::from(host.regions(it.skip())?[0]))),
    ("game.spawn_deposit(type, place)", spawn_deposit),
    ("game.after(seconds, function)", |host, it| set_timer(host, it, false)),
    ("game.after(seconds, function, value)", |host, it| set_timer(host, it, false)),
    ("game.every(seconds, function)", |host, it| set_timer(host, it, true)),
    ("game.every(seconds, function, value)", |host, it| set_timer(host, it, true)),
    ("game.cancel(function)", cancel),
    ("game.watch(area)", watch),
    ("game.watch(name, area)", watch),
    ("game.unwatch(name)", unwatch),
    ("game.usual_defeat(applies)", usual_defeat),
    ("game.win(winners)", win),
    ("game.end()", |host, _| end(host, Outcome::Draw)),
    ("print(value)", print),
    ("game.store", |_, _| Ok(Dynamic::from(Scope::Match))),
    ("player.store", |host, it| Ok(Dynamic::from(Scope::Player(host.player(it)?)))),
    ("unit.store", |_, it| Ok(Dynamic::from(Scope::Unit(it.cast("a unit")?)))),
    ("store.keys()", keys),
    ("store.index$get$(key)", |host, it| host.state().get(it.cast("a store")?, &it.text()?)),
    ("store.index$set$(key, value)", |host, it| {
        host.state().set(it.cast("a store")?, &it.text()?, it.any()).map(Into::into)
    }),
    ("audience.set$store(store)", keep_store),
    ("unit.set$store(store)", keep_store),
];

fn players(host: &mut Host<'_>, _: &mut Arguments<'_, '_>) -> Answer {
    let seats = 0..host.context.seats.seat_count() as u8;
    spend(seats.len())?;
    Ok(seats.map(|seat| Dynamic::from(PlayerId(seat))).collect::<Array>().into())
}

fn random(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (least, most) = (arguments.skip().int()?, arguments.int()?);
    let choices = most.checked_sub(least).and_then(|span| u32::try_from(span).ok()?.checked_add(1));
    let choices = choices.ok_or_else(|| arguments.wrong("from `least` to 4294967294 more", &most.to_string()))?;
    Ok((least + i64::from(host.world.rng.below(choices))).into())
}

fn spawn_deposit(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let kind = host.named(arguments.skip(), |rules, name| rules.find(name))?;
    if host.context.rules()[kind].resource().is_none() {
        return Err(arguments.wrong("a deposit", &host.context.rules()[kind].name));
    }
    let at = host.place(arguments)?;
    Ok(host.spawn_structure(NEUTRAL, kind, at)?.is_some().into())
}

fn set_timer(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>, repeats: bool) -> Answer {
    let (turns, function) = (host.context.turns(host.seconds(arguments.skip())?), arguments.text()?);
    let value = arguments.has_more().then(|| save(arguments.any())).transpose()?;
    let (file, parameters) = (host.turn.file, 1 + usize::from(value.is_some()));
    if !host.context.logic.program.iter().any(|program| program.scripts[file].has(&function, parameters)) {
        return Err(format!("the timer needs a function `{function}({})`", ["game", "value"][..parameters].join(", ")));
    }
    let Some(due) = host.turn.number.checked_add(turns) else { return Ok(Dynamic::UNIT) };
    let period = if repeats { turns } else { 0 };
    host.state().add_timer(Timer { due, period, file: file as u8, function: function.into(), value }).map(Into::into)
}

fn cancel(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let file = host.turn.file;
    host.state().cancel_timers(file, &arguments.skip().text()?).map(Into::into)
}

fn watch(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let name = shown(&arguments.skip().text()?);
    let regions = if arguments.has_more() { host.regions(arguments)? } else { host.regions(arguments.back())? };
    let watches = &mut host.state().watches;
    let others = watches.iter().filter(|watch| watch.name != name).map(|watch| watch.regions.len());
    if others.sum::<usize>() + regions.len() > MAX_WATCHES {
        return Err(format!("logic can watch at most {MAX_WATCHES} areas at once"));
    }
    spend(watches.len())?;
    match watches.iter_mut().find(|watch| watch.name == name) {
        Some(watch) => watch.regions = regions,
        None => watches.push(Watch { name, regions, inside: Default::default() }),
    }
    Ok(Dynamic::UNIT)
}

fn unwatch(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let name = shown(&arguments.skip().text()?);
    host.state().watches.retain(|watch| watch.name != name);
    Ok(Dynamic::UNIT)
}

fn usual_defeat(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    host.state().replaces_defeat = !arguments.skip().cast::<bool>("true or false")?;
    Ok(Dynamic::UNIT)
}

fn win(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let seats = host.context.seats.seat_count();
    let winners = match arguments.skip().take_if::<Array>() {
        None => vec![host.player(arguments)?],
        Some(items) => {
            let player = |item: &Dynamic| {
                let seat =
                    item.as_int().ok().filter(|seat| (0..seats as i64).contains(seat)).map(|it| PlayerId(it as u8));
                seat.or_else(|| item.read_lock().map(|it| *it)).ok_or_else(|| arguments.wrong("players", kind_of(item)))
            };
            items.iter().map(player).collect::<Result<_, _>>()?
        }
    };
    end(host, Outcome::won_by(winners.into_iter().filter(|player| player.index() < seats)))
}

/// The first outcome that the logic gives stands.
fn end(host: &mut Host<'_>, outcome: Outcome) -> Answer {
    if !std::mem::replace(&mut host.state().has_ended, true) {
        host.world.outcome = Some(outcome);
    }
    Ok(Dynamic::UNIT)
}

fn print(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    host.print(&describe(arguments.any())?);
    // Rhai expects text, which it would print itself if it had anywhere to.
    Ok("".into())
}

fn keys(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let keys = host.state().keys(arguments.cast("a store")?);
    keys.map(|key| spend(1 + key.len() / 32).map(|()| key.into())).collect::<Result<Array, _>>().map(Into::into)
}

/// After `game.store.key = value`, Rhai writes the store back to its owner. It has already changed.
fn keep_store(_: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let own = arguments.take_if().map(Scope::Unit).or_else(|| arguments.take_if().map(Scope::Player));
    let own = own.unwrap_or_else(|| {
        arguments.skip();
        Scope::Match
    });
    let is_same = arguments.take_if::<Scope>() == Some(own);
    if is_same { Ok(Dynamic::UNIT) } else { Err("a store cannot be replaced: set its keys".into()) }
}
