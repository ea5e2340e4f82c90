//! How units come into the world and leave it, and the counts that follow them.

use phalanx_engine::{
    PlayerId,
    math::{Angle, Vec2},
};

use crate::{
    context::Context,
    events::{Event, Refusal},
    map::{Cell, Footprint},
    rules::{Shape, StatusSet, UnitTypeId},
    world::{World, flag},
};

/// How far from a point room for a unit is looked for, in cells.
pub(crate) const ROOM_SEARCH: u8 = 12;

impl Context {
    /// The nearest place to a point where a unit of this type can stand, within so many cells.
    pub(crate) fn room_near(&self, kind: UnitTypeId, near: Vec2, cells: u8) -> Option<Vec2> {
        let (terrain, body) = (self.terrain(), self.stats(kind.0).body);
        let near = terrain.clamp(near);
        let nearest = || {
            let free = Footprint::around(near, 1).grown(cells).cells().filter(|it| terrain.admits(*it, body.class));
            free.map(Cell::centre).min_by_key(|at| (*at - near).length_squared_bits())
        };
        let at = terrain.admits(Cell::of(near), body.class).then_some(near).or_else(nearest)?;
        Some(terrain.clear_of_walls(at, body))
    }
}

impl World {
    /// Adds a unit in the lowest empty slot, and returns that. The caller must have checked that it can stand at `at`.
    pub(crate) fn add_unit(
        &mut self,
        context: &Context,
        owner: u8,
        kind: UnitTypeId,
        at: Vec2,
    ) -> Result<usize, Refusal> {
        let slot = self.take_slot(context, owner).ok_or(Refusal::MatchFull)?;
        let phase = if context.behaviour.separates_players { Self::derive_phase } else { Self::draw_phase };
        self.fill_slot(context, slot, owner, kind, at, phase);
        Ok(slot)
    }

    pub(crate) fn draw_phase(&mut self, _: &Context, _: usize) -> u16 {
        self.rng.next_u64() as u16
    }

    fn derive_phase(&mut self, context: &Context, slot: usize) -> u16 {
        context.tie_breaks.phase_of(self.units.id(slot))
    }

    /// `phase` picks the turns on which the unit in a slot looks around.
    pub(crate) fn fill_slot(
        &mut self,
        context: &Context,
        slot: usize,
        owner: u8,
        kind: UnitTypeId,
        at: Vec2,
        phase: fn(&mut Self, &Context, usize) -> u16,
    ) {
        let hp = self.full_hp(context.rules(), owner, kind);
        let (units, unit) = (&mut self.units, &context.rules()[kind]);
        units.clear_slot(slot);
        (units.x[slot], units.y[slot], units.hp[slot]) = (at.x, at.y, hp as i32);
        (units.owner[slot], units.kind[slot]) = (owner, kind.0);
        units.flags[slot] = shape_flag(unit.shape);
        if unit.cloaked {
            self.hide(slot, !(1 << context.team_of(owner)));
        }
        if context.types.uses().facing {
            let (width, height) = context.terrain().size();
            self.facing.resize(self.units.slots(), 0);
            self.facing[slot] = Angle::of(Vec2::from_ints(width, height) / 2 - at).0;
        }
        if unit.energy > 0 {
            let most = self.upgrades(PlayerId(owner)).attributes(context.rules(), kind, StatusSet::default()).energy;
            self.casting.get_or_insert_default().set_energy(slot, unit.energy_start.unwrap_or(most).min(most));
        }
        if !unit.is_unit() {
            let index = self.structures.partition_point(|other| (*other as usize) < slot);
            self.structures.insert(index, slot as u32);
        }
        if let Some(is_first) = self.players.get(usize::from(owner)).map(|player| player.units == 0) {
            // Chance spreads the units' looks over the turns, so that no seat's are better timed. Each player's first
            // looks with every other's, which keeps a duel of equals a draw.
            let phase = if is_first { context.tie_breaks.first_phase() } else { phase(self, context, slot) };
            self.units.flags[slot] |= phase & flag::PHASE;
            let player = &mut self.players[usize::from(owner)];
            player.units += 1;
            player.buildings += u32::from(unit.is_building());
            player.supply_used += unit.supply;
            player.supply_provided += unit.provides;
        }
    }

    #[inline]
    pub(crate) fn apply_damage(&mut self, context: &Context, slot: usize, damage: u32, events: &mut Vec<Event>) {
        self.units.hp[slot] = self.units.hp[slot].saturating_sub_unsigned(damage).max(0);
        if self.units.hp[slot] == 0 {
            self.kill(context, slot, events);
        }
    }

    /// Gives hit points back, and returns how many.
    pub(crate) fn restore_hp(&mut self, context: &Context, slot: usize, amount: u32) -> u32 {
        let full = self.full_hp(context.rules(), self.units.owner[slot], self.units.type_of(slot));
        let given = amount.min(full.saturating_sub(self.units.hp[slot] as u32));
        self.units.hp[slot] += given as i32;
        given
    }

    /// Makes a unit on the free ground that is nearest to a point, within [`ROOM_SEARCH`] cells.
    pub(crate) fn add_unit_near(
        &mut self,
        context: &Context,
        owner: u8,
        kind: UnitTypeId,
        near: Vec2,
    ) -> Result<usize, Refusal> {
        let at = context.room_near(kind, near, ROOM_SEARCH).ok_or(Refusal::Blocked)?;
        self.add_unit(context, owner, kind, at)
    }

    pub(crate) fn kill(&mut self, context: &Context, slot: usize, events: &mut Vec<Event>) {
        let dead = self.unit_in(slot);
        let unit = &context.rules()[dead.unit_type];
        if dead.inside().is_none() {
            let seats = (0..self.players.len() as u8).filter(|seat| self.is_hidden_from(slot, context.team_of(*seat)));
            events.extend(seats.map(|seat| Event::DiedUnseen { unit: dead.id, by: PlayerId(seat) }));
        }
        events.push(Event::Died(dead));
        self.clear_orders(slot);
        self.discard_gear(slot);
        self.leave_hold(slot);
        self.hide(slot, 0);
        if let Some(statuses) = &mut self.statuses {
            statuses.forget(slot);
        }
        if let Some(casting) = &mut self.casting {
            casting.forget(slot);
        }
        if !unit.is_unit() {
            self.clear_production(context, slot);
            let index = self.structures.partition_point(|other| (*other as usize) < slot);
            self.structures.remove(index);
            self.fallen = self.fallen.saturating_add(1);
            self.note_ground_change(context, dead.player.0, self.footprint(context, slot), true);
        }
        if let Some(player) = self.players.get_mut(dead.player.index()) {
            player.units -= 1;
            player.buildings -= u32::from(unit.is_building());
            player.supply_used -= unit.supply;
            player.supply_provided -= if dead.finished { unit.provides } else { 0 };
        }
        self.free_slot(context, slot);
    }

    /// Tells the teams who know of it at once that an owner's building or deposit has blocked or freed a square. The others
    /// learn of it when they see it.
    pub(crate) fn note_ground_change(&mut self, context: &Context, owner: u8, square: Footprint, is_opening: bool) {
        for (team, news) in (0..).zip(&mut self.ground_news) {
            if !context.rules().fog || team == context.team_of(owner) {
                news.note(context.terrain().sectors(), square, is_opening);
            }
        }
    }

    /// Makes the routes follow a square that has just been blocked.
    pub(crate) fn note_obstacle(&mut self, context: &Context, owner: u8, square: Footprint) {
        if context.behaviour.hides_unseen_ground {
            self.note_ground_change(context, owner, square, false);
        } else {
            self.groups.note_obstacle(context.terrain().sectors(), square);
        }
    }

    /// Tells the history of hitboxes that the unit has moved or changed in a way that must not be interpolated.
    pub(crate) fn note_jump(&mut self, slot: usize) {
        if let Some(aiming) = &mut self.aiming {
            aiming.history.cut(slot);
        }
    }

    #[inline]
    pub(crate) fn footprint(&self, context: &Context, slot: usize) -> Footprint {
        Footprint::around(self.units.position(slot), context.stats(self.units.kind[slot]).size)
    }
}

pub(crate) fn shape_flag(shape: Shape) -> u16 {
    match shape {
        Shape::Unit { .. } => flag::BODY,
        Shape::Building { .. } => flag::BUILDING,
        Shape::Deposit { .. } => 0,
    }
}
