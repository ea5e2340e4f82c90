//! Finding units, narrowing groups down, and reading one unit.

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};
use rhai::{Dynamic, ImmutableString};

use super::Table;
use crate::{
    interpreter::{Answer, Arguments, Group, spend},
    logic::{
        host::Host,
        watches::{cost_of_search, units_in},
    },
    orders::UnitId,
    rules::Rules,
    setup::NEUTRAL,
    world::{Region, World, flag},
};

pub(super) const TABLE: Table = &[
    ("audience.units()", all_units),
    ("audience.units_in(area)", all_units),
    ("group.len", |_, it| Ok((group(it)?.ids.len() as i64).into())),
    ("group.len()", |_, it| Ok((group(it)?.ids.len() as i64).into())),
    ("group.is_empty()", |_, it| Ok(group(it)?.ids.is_empty().into())),
    ("group.contains(unit)", |_, it| Ok(group(it)?.scan()?.any(same_as(it.take_if())).into())),
    ("group.index$get$(index)", index),
    ("group.alive()", |host, it| narrow(host, group(it)?, |_, _| true)),
    ("group.owned_by(player)", owned_by),
    ("group.allies_of(player)", |host, it| by_side(host, it, true)),
    ("group.enemies_of(player)", |host, it| by_side(host, it, false)),
    ("group.of_type(type)", of_type),
    ("group.inside(area)", inside),
    ("group.buildings()", |host, it| narrow(host, group(it)?, |world, slot| world.units.has(slot, flag::BUILDING))),
    ("group.troops()", |host, it| narrow(host, group(it)?, |world, slot| !world.units.has(slot, flag::BUILDING))),
    ("group.idle()", |host, it| narrow(host, group(it)?, is_idle)),
    ("group.first(count)", first),
    ("group.nearest(place)", nearest),
    ("group.centre", centre),
    ("unit.id", |_, it| Ok(i64::from(it.cast::<UnitId>("a unit")?.0).into())),
    ("unit.alive", |host, it| Ok(host.is_alive(it.cast("a unit")?).into())),
    ("unit.owner", |host, it| Ok(Dynamic::from(host.unit(it)?.player))),
    ("unit.type", |host, it| host.unit(it).map(|unit| (&host.context.rules()[unit.unit_type].name).into())),
    ("unit.position", |host, it| Ok(Dynamic::from(host.unit(it)?.position))),
    ("unit.hp", |host, it| Ok(i64::from(host.world.unit(it.cast("a unit")?).map_or(0, |unit| unit.hp)).into())),
    ("unit.max_hp", max_hp),
    ("unit.energy", energy),
    ("unit.is_building", |host, it| {
        host.unit(it).map(|unit| host.context.rules()[unit.unit_type].is_building().into())
    }),
    ("unit.finished", |host, it| Ok(host.unit(it)?.finished.into())),
    ("unit.is_idle", |host, it| {
        it.cast("a unit").map(|id| (host.is_alive(id) && is_idle(host.world, id.slot())).into())
    }),
    ("unit.has_status(status)", has_status),
    ("distance(place, other)", |host, it| Ok(Dynamic::from((host.place(it)? - host.place(it)?).length()))),
    ("area.contains(place)", |host, it| Ok(it.cast::<Region>("an area")?.contains(host.place(it)?).into())),
];

fn group(arguments: &mut Arguments<'_, '_>) -> Result<Group, String> {
    arguments.cast("a group")
}

fn same_as(wanted: Option<UnitId>) -> impl Fn(UnitId) -> bool {
    move |id| Some(id) == wanted
}

fn is_idle(world: &World, slot: usize) -> bool {
    !world.unit_in(slot).is_busy()
}

fn all_units(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (player, units) = (arguments.any().read_lock::<PlayerId>().map(|it| it.0), &host.world.units);
    let is_wanted = |owner: u8| player.map_or(owner < NEUTRAL.0, |player| player == owner);
    if !arguments.has_more() {
        spend(units.slots() / Group::UNITS_PER_STEP)?;
        let slots = (0..units.slots()).filter(|slot| is_wanted(units.owner[*slot]));
        return Ok(Dynamic::from(Group::of(slots.map(|slot| units.id(slot)))));
    }
    let regions = host.regions(arguments)?;
    spend(cost_of_search(units, &regions))?;
    let found = units_in(units, &regions);
    spend(regions.len() * (found.len() / Group::UNITS_PER_STEP))?;
    Ok(Dynamic::from(Group::of(found.into_iter().filter(|id| is_wanted(units.owner[id.slot()])))))
}

/// The living units of a group that pass a test.
fn narrow(host: &Host<'_>, group: Group, test: impl Fn(&World, usize) -> bool) -> Answer {
    Ok(Dynamic::from(Group::of(group.scan()?.filter(|id| host.is_alive(*id) && test(host.world, id.slot())))))
}

fn index(_: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let ids = group(arguments)?.ids;
    // Rhai tries an unknown property as an index.
    if let Some(name) = arguments.take_if::<ImmutableString>() {
        return Err(format!("a group has no property `{name}`: take one of its units"));
    }
    let index = arguments.int()?;
    let id = usize::try_from(index).ok().and_then(|index| ids.get(index));
    id.map(|id| Dynamic::from(*id)).ok_or_else(|| format!("there is no index {index} in a length of {}", ids.len()))
}

fn owned_by(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (group, player) = (group(arguments)?, host.player(arguments)?);
    narrow(host, group, |world, slot| world.units.owner[slot] == player.0)
}

fn by_side(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>, wants_allies: bool) -> Answer {
    let (group, team) = (group(arguments)?, host.context.team_of(host.player(arguments)?.0));
    narrow(host, group, |world, slot| (host.context.team_of(world.units.owner[slot]) == team) == wants_allies)
}

fn of_type(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (group, kind) = (group(arguments)?, host.named(arguments, Rules::find)?);
    narrow(host, group, |world, slot| world.units.kind[slot] == kind.0)
}

fn inside(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (group, regions) = (group(arguments)?, host.regions(arguments)?);
    spend((regions.len() - 1) * (group.ids.len() / Group::UNITS_PER_STEP))?;
    narrow(host, group, |world, slot| regions.iter().any(|region| region.contains(world.units.position(slot))))
}

fn first(_: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    Ok(Dynamic::from(Group::of(group(arguments)?.scan()?.take(arguments.int_within(0, u32::MAX)? as usize))))
}

fn nearest(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (group, to) = (group(arguments)?, host.place(arguments)?);
    let living = group.scan()?.filter(|id| host.is_alive(*id));
    let nearest = living.min_by_key(|id| (host.world.units.position(id.slot()) - to).length_squared_bits());
    Ok(nearest.map_or(Dynamic::UNIT, Dynamic::from))
}

fn centre(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (group, mut sum, mut count) = (group(arguments)?, [0i64; 2], 0);
    for at in group.scan()?.filter(|id| host.is_alive(*id)).map(|id| host.world.units.position(id.slot())) {
        (sum, count) = ([sum[0] + i64::from(at.x.to_bits()), sum[1] + i64::from(at.y.to_bits())], count + 1);
    }
    let mean = |part: i64| part.checked_div(count).map(Fx::saturate);
    Ok(mean(sum[0]).zip(mean(sum[1])).map_or(Dynamic::UNIT, |(x, y)| Dynamic::from(Vec2::new(x, y))))
}

fn max_hp(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let unit = host.unit(arguments)?;
    spend(host.world.upgrades(unit.player).research.len())?;
    Ok(i64::from(host.world.full_hp(host.context.rules(), unit.player.0, unit.unit_type)).into())
}

fn energy(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let id: UnitId = arguments.cast("a unit")?;
    let casting = host.world.casting.as_ref().filter(|_| host.is_alive(id));
    Ok(i64::from(casting.map_or(0, |casting| casting.energy_of(id.slot()))).into())
}

fn has_status(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (id, status) = (arguments.cast::<UnitId>("a unit")?, host.named(arguments, Rules::find_status)?);
    let statuses = host.world.statuses.as_ref().filter(|_| host.is_alive(id));
    Ok(statuses.is_some_and(|statuses| statuses.of(id.slot()).contains(status)).into())
}
