//! How units come into the world and leave it, and the counts that follow them.

use phalanx_engine::math::Vec2;

use crate::{
    context::Context,
    events::{Event, Refusal},
    map::Footprint,
    orders::MAX_UNITS,
    rules::{Shape, UnitTypeId},
    world::{NOBODY, World, flag},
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
        let from = (self.first_free as usize).min(self.units.slots());
        let slot = from + self.units.owner[from..].iter().take_while(|owner| **owner != NOBODY).count();
        if slot >= MAX_UNITS as usize {
            return Err(Refusal::MatchFull);
        }
        self.units.grow_to(slot + 1);
        self.first_free = slot as u32 + 1;
        self.fill_slot(context, slot, owner, kind, at);
        Ok(slot)
    }

    pub(crate) fn fill_slot(&mut self, context: &Context, slot: usize, owner: u8, kind: UnitTypeId, at: Vec2) {
        let (units, unit) = (&mut self.units, &context.rules()[kind]);
        units.clear_slot(slot);
        (units.x[slot], units.y[slot], units.hp[slot]) = (at.x, at.y, unit.hp as i32);
        (units.owner[slot], units.kind[slot]) = (owner, kind.0);
        units.flags[slot] = shape_flag(unit.shape);
        if !unit.is_unit() {
            let index = self.structures.partition_point(|other| (*other as usize) < slot);
            self.structures.insert(index, slot as u32);
        }
        if let Some(player) = self.players.get_mut(usize::from(owner)) {
            // Chance spreads the units' looks over the turns, so that no seat's are better timed. Each player's first
            // looks with every other's, which keeps a duel of equals a draw.
            units.flags[slot] |=
                if player.units == 0 { context.tie_breaks.first_phase() } else { self.rng.next_u64() as u16 }
                    & flag::PHASE;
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
        }
        if let Some(player) = self.players.get_mut(dead.player.index()) {
            player.units -= 1;
            player.buildings -= u32::from(unit.is_building());
            player.supply_used -= unit.supply;
            player.supply_provided -= if dead.finished { unit.provides } else { 0 };
        }
        (self.units.owner[slot], self.units.flags[slot]) = (NOBODY, 0);
        self.units.generation[slot] = self.units.generation[slot].wrapping_add(1);
        self.first_free = self.first_free.min(slot as u32);
    }
}

pub(crate) fn shape_flag(shape: Shape) -> u16 {
    match shape {
        Shape::Unit { .. } => flag::BODY,
        Shape::Building { .. } => flag::BUILDING,
        Shape::Deposit { .. } => 0,
    }
}

impl World {
    /// Tells the history of hitboxes that the unit has moved or changed in a way that must not be interpolated.
    pub(crate) fn note_jump(&mut self, slot: usize) {
        if let Some(aiming) = &mut self.aiming {
            aiming.history.cut(slot);
        }
    }
}

impl World {
    #[inline]
    pub(crate) fn footprint(&self, context: &Context, slot: usize) -> Footprint {
        Footprint::around(self.units.position(slot), context.stats(self.units.kind[slot]).size)
    }
}
