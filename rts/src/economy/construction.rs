//! Places new buildings, moves units off their sites, and adds the builders' work.

use std::cmp::Reverse;

use phalanx_engine::{PlayerId, math::Vec2};

use crate::{
    context::Context,
    events::{Event, Refusal},
    map::{Cell, Footprint, Medium, SizeClass},
    movement::Task,
    orders::UnitId,
    rules::UnitTypeId,
    setup::MAX_STRUCTURES,
    world::{Job, World, flag},
};

/// A unit that a new building shuts in with fewer cells than this is put outside.
const ROOM_TO_MOVE: u32 = 64;

/// A building starts with a tenth of its hit points, and gains the rest as it is built.
fn hp_after(work: u32, needed: u32, full: u32) -> i32 {
    let first = full.div_ceil(10);
    (u64::from(first) + u64::from(full - first) * u64::from(work.min(needed)) / u64::from(needed)) as i32
}

impl World {
    /// Checks a `build` order against what the player knows, so that a refusal reveals nothing in the fog. The builders
    /// find out the rest.
    pub(crate) fn build_task(
        &self,
        context: &Context,
        player: PlayerId,
        kind: UnitTypeId,
        point: Vec2,
        queued: bool,
    ) -> Result<Task, Refusal> {
        let (rules, team) = (context.rules(), context.team_of(player.0));
        let site = Footprint::around(point, context.stats(kind.0).size);
        if self
            .own_building_on(context, player.0, kind, site)
            .is_none_or(|slot| !self.units.has(slot, flag::UNFINISHED))
        {
            let friendly = self.structure_slots().filter(|slot| context.team_of(self.units.owner[*slot]) == team);
            let foreign = self.remembered(player).filter_map(|unit| unit.footprint(rules));
            let known = friendly.map(|slot| self.footprint(context, slot)).chain(foreign);
            self.teams[usize::from(team)].fog.check_site(context.map(), known, site).or_else(|reason| {
                // The orders before a queued one may explore the site, and earn its price.
                if queued && reason == Refusal::Unexplored { Ok(()) } else { Err(reason) }
            })?;
            if !queued {
                self.check_can_make(rules, player.0, kind)?;
            }
        }
        Ok(Task::of_work(Job::Build(kind), site.centre(), &rules[kind]))
    }

    fn own_building_on(&self, context: &Context, owner: u8, kind: UnitTypeId, site: Footprint) -> Option<usize> {
        let mut own =
            self.structure_slots().filter(|slot| (self.units.owner[*slot], self.units.kind[*slot]) == (owner, kind.0));
        own.find(|slot| self.footprint(context, *slot) == site)
    }

    /// Returns the building that the builders are to work on, which another group may have begun.
    pub(crate) fn begin_building(
        &mut self,
        context: &mut Context,
        owner: u8,
        kind: UnitTypeId,
        at: Vec2,
        events: &mut Vec<Event>,
    ) -> Result<UnitId, Refusal> {
        let site = Footprint::around(at, context.stats(kind.0).size);
        if let Some(slot) = self.own_building_on(context, owner, kind, site) {
            return Ok(self.units.id(slot));
        }
        self.check_can_make(context.rules(), owner, kind)?;
        context.sync_structures(self);
        let slot = self.place_structure(context, owner, kind, site, false)?;
        self.players[usize::from(owner)].pay(&context.rules()[kind].cost)?;
        events.push(Event::Spawned(self.unit_in(slot)));
        Ok(self.units.id(slot))
    }

    /// Adds one builder's turn of work. Returns whether there is more to do.
    pub(crate) fn construct(&mut self, context: &Context, site: UnitId, events: &mut Vec<Event>) -> bool {
        let slot = site.slot();
        let Some(owner) = self.units.owner_of(site).filter(|_| self.units.has(slot, flag::UNFINISHED)) else {
            return false;
        };
        let (unit, needed) =
            (&context.rules()[self.units.type_of(slot)], context.build_turns(self.units.type_of(slot)));
        let done = self.units.work[slot].saturating_add(1);
        let full = self.full_hp(context.rules(), owner, self.units.type_of(slot));
        let gained = hp_after(done, needed, full) - hp_after(done - 1, needed, full);
        self.units.hp[slot] = self.units.hp[slot].saturating_add(gained).min(full as i32);
        self.units.work[slot] = if done < needed { done } else { 0 };
        if done >= needed {
            self.units.flags[slot] &= !flag::UNFINISHED;
            self.players[usize::from(owner)].supply_provided += unit.provides;
            events.push(Event::Built(self.unit_in(slot)));
        }
        done < needed
    }

    /// Puts a building or a deposit on the ground. Call [`Context::sync_structures`] first.
    pub(crate) fn place_structure(
        &mut self,
        context: &mut Context,
        owner: u8,
        kind: UnitTypeId,
        site: Footprint,
        finished: bool,
    ) -> Result<usize, Refusal> {
        if self.structures.len() >= MAX_STRUCTURES as usize {
            return Err(Refusal::MatchFull);
        }
        // The terrain knows nothing of an open gate.
        let is_taken = self.structure_slots().any(|slot| self.footprint(context, slot).overlaps(site));
        if is_taken || !site.cells().all(|cell| context.terrain().admits(cell, SizeClass::SMALLEST)) {
            return Err(Refusal::Blocked);
        }
        let units_on_site = self.units_on_site(context, owner, site)?;
        let slot = self.add_unit(context, owner, kind, site.centre())?;
        if !finished {
            let unit = &context.rules()[kind];
            self.units.flags[slot] |= flag::UNFINISHED;
            self.units.hp[slot] = hp_after(0, 1, self.units.hp[slot] as u32);
            self.players[usize::from(owner)].supply_provided -= unit.provides;
        }
        context.sync_structures(self);
        for slot in units_on_site {
            self.step_aside(context, slot, owner, site);
        }
        self.note_obstacle(context, owner, site);
        Ok(slot)
    }

    /// The units on a site or against it. Only friends are moved off one, and only if there is somewhere to go.
    fn units_on_site(&self, context: &Context, owner: u8, site: Footprint) -> Result<Vec<usize>, Refusal> {
        let (mut found, widest) = (Vec::new(), site.grown(SizeClass::MOST_RINGS + 1));
        let cell_of = |slot: usize| Cell::of(self.units.position(slot));
        for slot in
            (0..self.units.slots()).filter(|slot| widest.contains(cell_of(*slot)) && self.units.has(*slot, flag::BODY))
        {
            let class = context.stats(self.units.kind[slot]).body.class;
            if class.flies() || class.medium() == Medium::Water {
                continue;
            }
            let (covered, is_friend) =
                (site.grown(class.rings()), context.team_of(self.units.owner[slot]) == context.team_of(owner));
            let can_leave = || covered.adjacent_cells().any(|cell| context.terrain().admits(cell, class));
            if covered.contains(cell_of(slot)) && !(is_friend && can_leave()) {
                return Err(Refusal::Blocked);
            }
            found.extend(covered.grown(1).contains(cell_of(slot)).then_some(slot));
        }
        Ok(found)
    }

    fn step_aside(&mut self, context: &Context, slot: usize, builder: u8, site: Footprint) {
        let (position, body) = (self.units.position(slot), context.stats(self.units.kind[slot]).body);
        let (layer, here) = (context.terrain_of(builder).layer(body.class), Cell::of(position));
        let rated = |cell: Cell| {
            let room = layer.island_of(cell).map_or(0, |island| island.cells).min(ROOM_TO_MOVE);
            let nearness = Reverse((cell.centre() - position).length_squared_bits());
            context.terrain().admits(cell, body.class).then_some((room, cell == here, nearness, cell))
        };
        let best = site
            .grown(body.class.rings())
            .adjacent_cells()
            .chain([here])
            .filter_map(rated)
            .max()
            .filter(|_| context.team_of(self.units.owner[slot]) == context.team_of(builder));
        if best.is_some_and(|(.., cell)| cell != here) {
            // Several may land on one point, and must be able to part.
            self.units.flags[slot] &= !flag::HOLDING;
            self.note_jump(slot);
        }
        let moved = position + best.map_or(Vec2::ZERO, |(.., cell)| cell.centre() - here.centre());
        self.units.put_at(slot, context.terrain().clear_of_walls(moved, body));
    }
}
