//! How units come into the world and leave it, and the counts that follow them.

use phalanx_engine::math::Vec2;

use crate::{
    context::Context,
    events::{Event, Refusal},
    map::Footprint,
    rules::{Shape, UnitTypeId},
    world::{World, flag},
};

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
        let (units, unit) = (&mut self.units, &context.rules()[kind]);
        units.clear_slot(slot);
        (units.x[slot], units.y[slot], units.hp[slot]) = (at.x, at.y, unit.hp as i32);
        (units.owner[slot], units.kind[slot]) = (owner, kind.0);
        units.flags[slot] = shape_flag(unit.shape);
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

    pub(crate) fn kill(&mut self, context: &Context, slot: usize, events: &mut Vec<Event>) {
        let dead = self.unit_in(slot);
        let unit = &context.rules()[dead.unit_type];
        events.push(Event::Died(dead));
        self.clear_orders(slot);
        self.discard_gear(slot);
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
