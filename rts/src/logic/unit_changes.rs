//! The changes to units that only logic makes: spawning many, moving at once, removing, and changing owners.

use std::collections::{BTreeSet, VecDeque};

use phalanx_engine::{PlayerId, math::Vec2, state::Key};

use super::host::Host;
use crate::{
    events::Event,
    interpreter::spend_on_effects,
    map::{Cell, Footprint},
    orders::UnitId,
    rules::UnitTypeId,
    units::ROOM_SEARCH,
    world::{Post, flag},
};

/// The steps for a unit that comes or goes, and for each cell that is searched for room.
const STEPS_PER_UNIT: usize = 8;
const STEPS_PER_CELL: usize = 4;
/// The steps for a building that comes or goes, which changes the routes around it.
const STEPS_PER_STRUCTURE: usize = 64;

impl Host<'_> {
    /// Call it before reading the terrain, which earlier changes may have outdated.
    pub(super) fn sync_ground(&mut self) -> Result<(), String> {
        spend_on_effects(self.world.structures.len() / 8)?;
        self.context.sync_structures(self.world);
        Ok(())
    }

    pub(super) fn pay_for_coming_or_going(&self, slot: usize) -> Result<(), String> {
        spend_on_effects(if self.world.units.has(slot, flag::BUILDING) { STEPS_PER_STRUCTURE } else { STEPS_PER_UNIT })
    }

    /// Up to `count` places around a point, which units of this type can walk between. There are none if no ground within
    /// 12 cells takes the type, and they repeat if the ground is too small for all.
    fn places_around(&self, kind: UnitTypeId, near: Vec2, count: usize) -> Result<Vec<Vec2>, String> {
        let (terrain, body) = (self.context.terrain(), self.context.stats(kind.0).body);
        let is_free = terrain.admits(Cell::of(terrain.clamp(near)), body.class);
        spend_on_effects(if is_free { 0 } else { usize::from(ROOM_SEARCH).pow(2) })?;
        let Some(first) = self.context.room_near(kind, near, ROOM_SEARCH) else { return Ok(Vec::new()) };
        let (start, width) = (Cell::of(first), body.class.width());
        let (mut places, mut frontier, mut seen) = (Vec::new(), VecDeque::from([start]), BTreeSet::from([start]));
        while let Some(cell) = frontier.pop_front().filter(|_| places.len() < count) {
            spend_on_effects(STEPS_PER_CELL)?;
            if (cell.x - start.x) % width == 0 && (cell.y - start.y) % width == 0 {
                places.push(if cell == start { first } else { terrain.clear_of_walls(cell.centre(), body) });
            }
            frontier.extend(
                cell.sides().into_iter().filter(|next| terrain.admits(*next, body.class) && seen.insert(*next)),
            );
        }
        Ok(places.into_iter().cycle().take(count).collect())
    }

    /// Makes as many of `count` units as there is room for.
    pub(super) fn spawn_units(
        &mut self,
        owner: PlayerId,
        kind: UnitTypeId,
        near: Vec2,
        count: usize,
    ) -> Result<Vec<UnitId>, String> {
        spend_on_effects(count * STEPS_PER_UNIT)?;
        self.sync_ground()?;
        let mut ids = Vec::new();
        for at in self.places_around(kind, near, count)? {
            let Ok(slot) = self.world.add_unit(self.context, owner.0, kind, at) else { break };
            self.events.push(Event::Spawned(self.world.unit_in(slot)));
            ids.push(self.world.units.id(slot));
        }
        Ok(ids)
    }

    /// Makes a finished building or a deposit, if its site is free.
    pub(super) fn spawn_structure(
        &mut self,
        owner: PlayerId,
        kind: UnitTypeId,
        at: Vec2,
    ) -> Result<Option<UnitId>, String> {
        spend_on_effects(16 * STEPS_PER_STRUCTURE + self.world.structures.len() / 2 + self.world.units.slots() / 16)?;
        let at = self.context.terrain().clamp(at);
        Ok(self.world.spawn(self.context, owner, kind, at, self.events).ok())
    }

    /// Puts units down around a point, without their orders. Buildings and passengers stay where they are.
    pub(super) fn place_units(&mut self, ids: impl Iterator<Item = UnitId>, near: Vec2) -> Result<(), String> {
        self.sync_ground()?;
        let units = &self.world.units;
        let mut slots = Vec::from_iter(ids.map(UnitId::slot).filter(|slot| units.has(*slot, flag::BODY)));
        spend_on_effects(slots.len() * STEPS_PER_UNIT)?;
        slots.sort_by_key(|slot| units.kind[*slot]);
        for alike in Vec::from_iter(slots.chunk_by(|a, b| units.kind[*a] == units.kind[*b])) {
            let places = self.places_around(self.world.units.type_of(alike[0]), near, alike.len())?;
            for (&slot, at) in alike.iter().zip(places) {
                self.world.clear_orders(slot);
                let units = &mut self.world.units;
                units.put_at(slot, at);
                units.post[slot] = Post::NONE.0;
                self.world.note_jump(slot);
                self.events.push(Event::Teleported(self.world.unit_in(slot)));
            }
        }
        Ok(())
    }

    /// Takes a living unit out of the match, and lets its passengers out.
    pub(super) fn remove(&mut self, id: UnitId, successor: Option<UnitId>) {
        if let Some(hold) = self.world.holds.get_mut(&id.0) {
            hold.spills = true;
        }
        self.events.push(Event::Removed { unit: id, successor });
        self.world.kill(self.context, id.slot(), self.events);
    }

    /// Replaces a living unit by a copy that belongs to another player. Each player has ids of their own, so it cannot keep
    /// its id. Returns the id that it has afterwards.
    pub(super) fn transfer(&mut self, id: UnitId, owner: PlayerId) -> UnitId {
        let (world, context, from) = (&mut *self.world, &*self.context, id.slot());
        let old = world.unit_in(from);
        if old.player == owner || old.inside().is_some() {
            return id;
        }
        let Ok(slot) = world.add_unit(context, owner.0, old.unit_type, old.position) else { return id };
        world.units.hp[slot] = world.units.hp[slot].min(old.hp);
        if !old.finished {
            world.units.flags[slot] |= flag::UNFINISHED;
            world.units.work[slot] = world.units.work[from];
            world.players[owner.index()].supply_provided -= context.rules()[old.unit_type].provides;
        }
        if !world.facing.is_empty() {
            world.facing[slot] = world.facing[from];
        }
        let (old_key, key, successor) = (from as u32, slot as u32, world.units.id(slot));
        if let Some(statuses) = &mut world.statuses {
            move_entry(&mut statuses.timed, old_key, key);
        }
        if let Some(casting) = &mut world.casting {
            casting.set_energy(slot, casting.energy_of(from));
            move_entry(&mut casting.cooldowns, old_key, key);
            move_entry(&mut casting.summons, old_key, key);
        }
        move_entry(&mut self.state().of_units, Key(id.0), Key(successor.0));
        self.remove(id, Some(successor));
        self.turn.transferred.insert(successor);
        self.turn.successors.insert(id, successor);
        if let Some(size) = self.context.rules()[old.unit_type].size() {
            self.world.note_obstacle(self.context, owner.0, Footprint::around(old.position, size));
        }
        self.events.push(Event::Spawned(self.world.unit_in(slot)));
        successor
    }
}

fn move_entry<K: Ord, V>(map: &mut std::collections::BTreeMap<K, V>, from: K, to: K) {
    let moved = map.remove(&from);
    map.extend(moved.map(|value| (to, value)));
}
