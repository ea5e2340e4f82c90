//! Which events a player may know of.

use phalanx_engine::{Moment, math::Fx};
use phalanx_rts::{Event, Impact, Target, Unit, UnitId, World};

use crate::Briefing;

/// Returns a function that gives each of these events as the briefing's player may know of it, judged by the state that has followed them.
pub(crate) fn witness<'a, 'e>(
    briefing: &'a Briefing,
    Moment { state: world, context, .. }: Moment<'a, World>,
    events: impl Iterator<Item = &'e Event> + Clone,
) -> impl Fn(&Event) -> Option<Event> {
    let me = briefing.player;
    let unseen_death = |event: &Event| match *event {
        Event::DiedUnseen { unit, by } if by == me => Some(unit),
        _ => None,
    };
    let mut unseen_deaths = Vec::from_iter(events.clone().filter_map(unseen_death));
    unseen_deaths.sort_unstable();
    let is_concealed = move |unit: Unit| {
        let is_cloaked = || world.condition(context.rules(), unit.id).is_some_and(|it| it.cloaked);
        unseen_deaths.binary_search(&unit.id).is_ok()
            || world.has_conditions() && is_cloaked() && !world.can_see(context, me, unit.id)
    };
    let seen = move |unit: Unit| match world.fog(me) {
        _ if briefing.is_friend(unit.player) => Some(unit),
        _ if unit.inside().is_some() || is_concealed(unit) => None,
        fog => fog?.shows(unit.position, context.rules()[unit.unit_type].radius()).then(|| unit.as_seen()),
    };
    let fallen = events.clone().filter_map(|it| if let Event::Died(unit) = it { seen(*unit) } else { None });
    let mut fallen: Vec<UnitId> = fallen.map(|unit| unit.id).collect();
    fallen.sort_unstable();
    move |event: &Event| {
        let is_shown = |id: UnitId| world.can_see(context, me, id) || fallen.binary_search(&id).is_ok();
        let told = |id: UnitId| if is_shown(id) { id } else { UnitId::UNSEEN };
        match *event {
            Event::Spawned(unit) => seen(unit).map(Event::Spawned),
            Event::Built(unit) => seen(unit).map(Event::Built),
            Event::Died(unit) => seen(unit).map(Event::Died),
            Event::Teleported(unit) => seen(unit).map(Event::Teleported),
            Event::Changed(unit) => seen(unit).map(Event::Changed),
            Event::Fired { attacker, target } => {
                is_shown(attacker).then(|| Event::Fired { attacker, target: told(target) })
            }
            Event::Hit { attacker, target, damage } => {
                is_shown(target).then(|| Event::Hit { attacker: told(attacker), target, damage })
            }
            Event::Unloaded(unit) => seen(unit).map(Event::Unloaded),
            Event::Entered { carrier, .. } => {
                world.unit(carrier).filter(|it| briefing.is_friend(it.player)).map(|_| event.clone())
            }
            Event::Affected { target, .. } => is_shown(target).then(|| event.clone()),
            Event::Cast { caster, ability, target } => is_shown(caster).then(|| {
                let is_friends = world.unit(caster).is_some_and(|unit| briefing.is_friend(unit.player));
                let target = match target {
                    Target::Unit(id) => Target::Unit(told(id)),
                    Target::Point(at)
                        if !is_friends && world.fog(me).is_some_and(|fog| !fog.shows(at.position(), Fx::HALF)) =>
                    {
                        Target::None
                    }
                    _ => target,
                };
                Event::Cast { caster, ability, target }
            }),
            Event::Researched { player, .. } => briefing.is_friend(player).then(|| event.clone()),
            Event::Delivered { player, .. }
            | Event::Refused { player, .. }
            | Event::Rewarded { player, .. }
            | Event::Told { player, .. } => (player == me).then(|| event.clone()),
            Event::Judged(ref verdict) if verdict.shot.player == me => {
                let mut told = verdict.clone();
                let is_in_sight = world.fog(me).is_some_and(|fog| fog.shows(told.end, Fx::HALF))
                    || told.sample.is_some_and(|it| is_shown(UnitId(it.hitbox.id)));
                // A shot into the fog must not scout, so there a hit and a miss look the same.
                if !is_in_sight && !matches!(told.impact, Impact::Refused(_)) {
                    (told.impact, told.end, told.sample, told.behind_cover) =
                        (Impact::Unseen, told.shot.aim, None, false);
                }
                Some(Event::Judged(told))
            }
            Event::Removed { unit, successor } => {
                is_shown(unit).then(|| Event::Removed { unit, successor: successor.filter(|id| is_shown(*id)) })
            }
            Event::Defeated(_) => Some(event.clone()),
            _ => None,
        }
    }
}
