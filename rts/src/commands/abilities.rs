//! Teleports and changes of stance, of which a gate's opening and shutting is one.

use hashbrown::{HashMap, HashSet};
use phalanx_engine::{
    PlayerId, TurnNumber,
    math::{Fx, Vec2},
};

use crate::{
    context::Context,
    events::{Event, Refusal},
    map::{Cell, Footprint, SizeClass},
    orders::Order,
    rules::UnitTypeId,
    world::{Post, World, flag},
};

/// The gates that a turn's commands have changed.
#[derive(Default)]
pub(crate) struct GateChanges {
    /// A bit for each team that has opened one.
    opened_by: u16,
    /// The slot of each that is to shut, and the type that it will then have.
    shutting: Vec<(usize, UnitTypeId)>,
}

impl World {
    /// Teleports each unit that is ready. It keeps its orders, and finds its way from where it lands.
    pub(crate) fn teleport(
        &mut self,
        context: &Context,
        now: TurnNumber,
        slots: &[u32],
        towards: Vec2,
        events: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        let mut result = Err(Refusal::NotReady);
        for slot in slots.iter().map(|slot| *slot as usize) {
            let ready = context.rules()[self.units.type_of(slot)]
                .teleport
                .filter(|_| self.gear_row(slot).teleports_from <= now && !self.is_stunned(context.rules(), slot));
            let Some(ability) = ready else { continue };
            let (from, body) = (self.units.position(slot), context.stats(self.units.kind[slot]).body);
            let landing = from + (context.terrain().clamp(towards) - from).limited_to(ability.range);
            if !context.terrain_of(self.units.owner[slot]).admits(Cell::of(landing), body.class) {
                result = result.or(Err(Refusal::Blocked));
                continue;
            }
            // Refusing a jump onto an unseen building would reveal that. The unit lands in front of it instead.
            let (back, length) = (from - landing).direction_and_length();
            let mut way_back =
                (0..(length * 2).floor().max(1)).map(|half_cells| landing + back * Fx::ratio(half_cells, 2));
            let landing = way_back.find(|at| context.terrain().admits(Cell::of(*at), body.class)).unwrap_or(from);
            self.units.put_at(slot, context.terrain().clear_of_walls(landing, body));
            // Several may land on one point, and must be able to part.
            self.units.flags[slot] = self.units.flags[slot] & !(flag::HOLDING | flag::DIRECT) | flag::FRESH;
            (self.units.stalled[slot], self.units.status[slot], self.units.post[slot]) = (0, 0, Post::NONE.0);
            self.gear_table_with(slot).teleports_from[slot] = now + context.turns(ability.reload);
            self.note_jump(slot);
            events.push(Event::Teleported(self.unit_in(slot)));
            result = Ok(());
        }
        result
    }

    /// Changes the stance of each unit that is ready. The effects of a gate on the terrain are left for
    /// [`move_gates`](Self::move_gates).
    pub(crate) fn take_stance(
        &mut self,
        context: &Context,
        now: TurnNumber,
        slots: &[u32],
        kind: UnitTypeId,
        gates: &mut GateChanges,
        events: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        // A type that is trained or built has met its requirements by then.
        let (rules, mut result) = (context.rules(), Err(Refusal::NotReady));
        if rules[kind].build_time.is_none()
            && !self.meets(rules, self.units.owner[slots[0] as usize], &rules[kind].requires)
        {
            return Err(Refusal::LacksRequirement);
        }
        for slot in slots.iter().map(|slot| *slot as usize) {
            if self.gear_row(slot).changes_from > now || self.is_stunned(rules, slot) {
                continue;
            }
            let (was_open, is_open) = (context.rules()[self.units.type_of(slot)].open, context.rules()[kind].open);
            if was_open && !is_open {
                self.gear_table_with(slot).changes_from[slot] = now + 1;
                gates.shutting.push((slot, kind));
            } else {
                gates.opened_by |= u16::from(is_open && !was_open) << context.team_of(self.units.owner[slot]);
                if is_open && !was_open {
                    self.note_ground_change(context, self.units.owner[slot], self.footprint(context, slot), true);
                }
                self.change_type(context, now, slot, kind, events);
            }
            result = Ok(());
        }
        result
    }

    fn change_type(
        &mut self,
        context: &Context,
        now: TurnNumber,
        slot: usize,
        kind: UnitTypeId,
        events: &mut Vec<Event>,
    ) {
        let new = &context.rules()[kind];
        self.gear_table_with(slot).changes_from[slot] = now + context.turns(new.stance_time);
        self.units.kind[slot] = kind.0;
        if new.is_unit() {
            self.keep_off_walls(context, slot);
        }
        self.note_jump(slot);
        events.push(Event::Changed(self.unit_in(slot)));
    }

    fn keep_off_walls(&mut self, context: &Context, slot: usize) {
        let (position, body) = (self.units.position(slot), context.stats(self.units.kind[slot]).body);
        self.units.put_at(slot, context.terrain().clear_of_walls(position, body));
    }

    pub(crate) fn move_gates(
        &mut self,
        context: &mut Context,
        now: TurnNumber,
        gates: &GateChanges,
        events: &mut Vec<Event>,
    ) {
        if gates.opened_by != 0 {
            context.sync_structures(self);
            // A gate can open over and over for nothing, so it must not make every other team search again.
            if !context.behaviour.hides_unseen_ground {
                self.groups.note_opening(|owner| gates.opened_by >> context.team_of(owner) & 1 == 1);
            }
        }
        if !gates.shutting.is_empty() {
            self.shut_gates(context, now, &gates.shutting, events);
        }
    }

    /// Shuts the gates that have no unit in them. One look through the units serves all of a turn's gates.
    fn shut_gates(
        &mut self,
        context: &mut Context,
        now: TurnNumber,
        gates: &[(usize, UnitTypeId)],
        events: &mut Vec<Event>,
    ) {
        let squares: Vec<Footprint> = gates.iter().map(|(slot, _)| self.footprint(context, *slot)).collect();
        let gate_at: HashMap<(i32, i32), usize> = (squares.iter().enumerate())
            .flat_map(|(index, square)| square.cells().map(move |cell| ((cell.x, cell.y), index)))
            .collect();
        let around = squares.iter().flat_map(|square| square.grown(SizeClass::MOST_RINGS + 1).cells());
        let around: HashSet<(i32, i32)> = around.map(|cell| (cell.x, cell.y)).collect();
        let is_near = |slot: &usize| around.contains(&(self.units.x[*slot].floor(), self.units.y[*slot].floor()));
        let near: Vec<usize> = (0..self.units.slots())
            .filter(|slot| self.units.has(*slot, flag::BODY))
            .filter(is_near)
            .filter(|slot| !context.stats(self.units.kind[*slot]).flies)
            .collect();
        let mut is_clear = vec![true; gates.len()];
        for slot in &near {
            let class = context.stats(self.units.kind[*slot]).body.class;
            let covered = Footprint::around(self.units.position(*slot), 1).grown(class.rings()).cells();
            for index in covered.filter_map(|cell| gate_at.get(&(cell.x, cell.y))) {
                is_clear[*index] = false;
            }
        }
        for (&(slot, kind), is_clear) in gates.iter().zip(&is_clear) {
            if *is_clear {
                self.change_type(context, now, slot, kind, events);
            } else {
                let (player, order) = (PlayerId(self.units.owner[slot]), Order::Stance(kind));
                events.push(Event::Refused { player, order, reason: Refusal::Blocked, worker: None });
            }
        }
        context.sync_structures(self);
        for slot in near {
            self.keep_off_walls(context, slot);
        }
        for ((slot, _), _) in gates.iter().zip(is_clear).filter(|(_, is_clear)| *is_clear) {
            self.note_obstacle(context, self.units.owner[*slot], self.footprint(context, *slot));
        }
    }
}
