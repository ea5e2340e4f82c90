//! What a running hook can reach, and the reading of arguments that name things in the world.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::{
    PlayerId, SetupError, TurnNumber,
    math::{Fx, Vec2},
};
use rhai::ImmutableString;

use crate::{
    context::Context,
    events::{Event, Unit},
    interpreter::{Arguments, Group, spend},
    orders::UnitId,
    rules::Rules,
    world::{LogicState, Region, World, shown},
};

/// A turn prints no more lines, so that a stranger's logic cannot fill a disk quickly.
const MAX_PRINTED_LINES: u32 = 100;

// Rhai's functions outlive any borrow, so they cannot be given a reference. This is set only while a call runs.
scoped_tls_hkt::scoped_thread_local!(
    pub(super) static mut HOST: for<'a> (&'a mut World, &'a mut Context, &'a mut Vec<Event>, &'a mut LogicTurn)
);

/// What the logic's calls in one turn share. None of it outlives the turn.
pub(crate) struct LogicTurn {
    pub(super) number: TurnNumber,
    pub(super) steps_left: i64,
    /// The index of the file whose function is running.
    pub(super) file: usize,
    /// The index of the first event that no hook has heard of.
    pub(super) unheard: usize,
    /// Those who have died in this turn, as the events before `searched` have them.
    pub(super) dead: BTreeMap<UnitId, Unit>,
    pub(super) searched: usize,
    pub(super) printed_lines: u32,
    /// The new ids of the units that have changed owners.
    pub(super) transferred: BTreeSet<UnitId>,
    /// Those units' old and new ids, until the watches know them.
    pub(super) successors: BTreeMap<UnitId, UnitId>,
}

pub(super) struct Host<'a> {
    pub world: &'a mut World,
    pub context: &'a mut Context,
    pub events: &'a mut Vec<Event>,
    pub turn: &'a mut LogicTurn,
}

impl Host<'_> {
    pub fn state(&mut self) -> &mut LogicState {
        self.world.logic.get_or_insert_default()
    }

    /// Writes a line to the log.
    pub fn print(&mut self, text: &str) {
        self.turn.printed_lines += 1;
        self.events.extend(match self.turn.printed_lines.checked_sub(MAX_PRINTED_LINES + 1) {
            None => Some(Event::Printed(shown(text).into())),
            Some(0) => Some(Event::Printed(format!("(a turn prints {MAX_PRINTED_LINES} lines, and no more)").into())),
            Some(_) => None,
        });
    }

    pub fn is_alive(&self, id: UnitId) -> bool {
        self.world.units.owner_of(id).is_some()
    }

    /// A living unit, or how one that has died in this turn last stood.
    pub fn unit_or_corpse(&mut self, id: UnitId) -> Option<Unit> {
        self.world.unit(id).or_else(|| {
            let deaths = self.events[self.turn.searched..].iter().filter_map(|event| match event {
                Event::Died(unit) => Some((unit.id, *unit)),
                _ => None,
            });
            self.turn.dead.extend(deaths);
            self.turn.searched = self.events.len();
            self.turn.dead.get(&id).copied()
        })
    }

    pub fn unit(&mut self, arguments: &mut Arguments<'_, '_>) -> Result<Unit, String> {
        let id = arguments.cast("a unit")?;
        self.unit_or_corpse(id).ok_or_else(|| format!("unit {id} died in an earlier turn: ask `alive` first"))
    }

    /// A unit or a group.
    pub fn units(&self, arguments: &mut Arguments<'_, '_>) -> Result<Group, String> {
        arguments.take_if().map_or_else(|| arguments.cast("a unit or a group"), |id| Ok(Group::of([id])))
    }

    /// A player, or the number of a seat.
    pub fn player(&self, arguments: &mut Arguments<'_, '_>) -> Result<PlayerId, String> {
        match arguments.peek().is_int() {
            true => Ok(PlayerId(arguments.int_within(0, self.context.seats.seat_count() as u32 - 1)? as u8)),
            false => arguments.cast("a player"),
        }
    }

    /// A point, or where a unit is, or the middle of an area.
    pub fn place(&mut self, arguments: &mut Arguments<'_, '_>) -> Result<Vec2, String> {
        if arguments.peek().is::<UnitId>() {
            return Ok(self.unit(arguments)?.position);
        }
        arguments.take_if::<Region>().map_or_else(|| arguments.cast("a point, a unit or an area"), |it| Ok(it.centre))
    }

    /// An area, or all those on the map that have a name.
    pub fn regions(&self, arguments: &mut Arguments<'_, '_>) -> Result<Vec<Region>, String> {
        match arguments.take_if::<ImmutableString>() {
            Some(name) => {
                spend(self.context.map().areas().len() / 4)?;
                regions_named(self.context.map(), &name)
            }
            None => Ok(vec![arguments.cast("an area or the name of one")?]),
        }
    }

    /// Something in the rules, by its name.
    pub fn named<T>(
        &self,
        arguments: &mut Arguments<'_, '_>,
        find: impl FnOnce(&Rules, &str) -> Result<T, SetupError>,
    ) -> Result<T, String> {
        // A name in another letter case is compared with all the others twice.
        spend(self.context.rules().types.len() / 8)?;
        find(self.context.rules(), &arguments.text()?).map_err(|error| error.to_string())
    }

    pub fn seconds(&self, arguments: &mut Arguments<'_, '_>) -> Result<Fx, String> {
        arguments.number_within(Fx::ZERO, Fx::from_int(i16::MAX.into()))
    }

    /// Whether the player can be given units.
    pub fn is_playing(&self, player: PlayerId) -> bool {
        self.world.player(player).is_some_and(|player| !player.defeated)
    }
}

pub(super) fn regions_named(map: &crate::map::Map, name: &str) -> Result<Vec<Region>, String> {
    let areas = map.areas().iter().filter(|area| crate::rules::same_name(&area.name, name));
    let regions = Vec::from_iter(areas.map(|area| Region::between(area.from, area.to)));
    if regions.is_empty() { Err(format!("the map has no area \"{name}\"")) } else { Ok(regions) }
}

pub(super) fn find_resource(rules: &Rules, name: &str) -> Result<usize, SetupError> {
    let names = rules.resources.iter().map(|resource| resource.name.as_str());
    crate::rules::look_up("resource", names, name).map(usize::from).map_err(SetupError::new)
}
