//! Passengers get into transports and buildings, travel with them, and get out.

use phalanx_engine::{
    PlayerId, TurnNumber,
    math::{Fx, Vec2},
};

use crate::{
    context::Context,
    events::{Event, Refusal},
    movement::Task,
    orders::{Order, Point, UnitId},
    world::{GroupOrder, Hold, World, flag},
};

/// The widest gap across which a unit gets in, so that it can board a ship from the shore.
const BOARDING_GAP: Fx = Fx::ONE;
/// Passengers get out within this many cells of a transport's edge.
const UNLOADING_GAP: u8 = 2;

impl World {
    /// Narrows `slots` down to those whom the carrier takes.
    pub(crate) fn enter_task(
        &self,
        context: &Context,
        player: PlayerId,
        slots: &mut Vec<u32>,
        target: UnitId,
    ) -> Result<Task, Refusal> {
        let carrier = self.target_in_sight(context, player, target)?;
        slots.retain(|slot| context.rules().can_carry(carrier.unit_type, self.units.type_of(*slot as usize)));
        if carrier.player != player || !carrier.finished || slots.is_empty() {
            return Err(Refusal::WrongTarget);
        }
        let size = context.stats(carrier.unit_type.0).size;
        Ok(Task { radius: BOARDING_GAP, size, ..Task::to(GroupOrder::Enter(target), carrier.position) })
    }

    /// Calls an idle transport to a unit that can get no nearer, as a ship to the shore. Returns false once that has been in vain.
    pub(super) fn wait_for_carrier(&mut self, context: &Context, now: TurnNumber, slot: usize, id: UnitId) -> bool {
        let Some(carrier) = self.unit(id).filter(|it| context.stats(it.unit_type.0).can_move()) else { return false };
        if carrier.order.is_some() {
            return matches!(carrier.order, Some(Order::Move(_)));
        }
        // `work` notes that it has called.
        self.units.work[slot] ^= 1;
        if self.units.work[slot] == 1 {
            self.assign(
                context,
                now,
                &[id.slot() as u32],
                Task::to(GroupOrder::Move, self.units.position(slot)),
                &mut 0,
            );
        }
        self.units.work[slot] == 1
    }

    /// Puts the unit in a slot into a carrier that is in its reach. That ends all of its orders.
    pub(super) fn embark(
        &mut self,
        context: &Context,
        slot: usize,
        id: UnitId,
        events: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        let (rules, carrier) = (context.rules(), self.unit(id).ok_or(Refusal::Unseen)?);
        if !rules.can_carry(carrier.unit_type, self.units.type_of(slot)) {
            return Err(Refusal::WrongTarget);
        }
        if self.free_room(rules, id) < rules[self.units.type_of(slot)].room_as_passenger() {
            return Err(Refusal::NoRoom);
        }
        self.clear_orders(slot);
        let (passenger, units) = (self.units.id(slot), &mut self.units);
        units.flags[slot] &= !flag::BODY;
        (units.work[slot], units.heading_x[slot], units.heading_y[slot]) = (id.0, 0, 0);
        let hold = self.holds.entry(id.0).or_default();
        hold.passengers.push(passenger.0);
        hold.spills = rules[carrier.unit_type].spills();
        self.hide(slot, u16::MAX);
        events.push(Event::Entered { passenger, carrier: id });
        Ok(())
    }

    /// Lets out each passenger that finds room. They then walk to `to`.
    pub(super) fn unload(
        &mut self,
        context: &Context,
        now: TurnNumber,
        carrier: usize,
        to: Vec2,
        events: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        let (stats, at) = (context.stats(self.units.kind[carrier]), self.units.position(carrier));
        let (mut out, mut result) = (Vec::new(), Ok(()));
        for slot in Vec::from_iter(self.passengers(self.units.id(carrier)).map(UnitId::slot)) {
            let kind = self.units.type_of(slot);
            let gap = UNLOADING_GAP + (stats.radius + context.stats(kind.0).radius).unsigned_abs().div_ceil(256) as u8;
            let place = match stats.size {
                0 => context.room_near(kind, at + (to - at).limited_to(Fx::from_bits(stats.radius << 8)), gap),
                _ => self.exit_point(context, carrier, kind, Some(Point::near(to))),
            };
            match place {
                Some(place) => out.push(self.disembark(context, slot, place, events)),
                None => result = Err(Refusal::Blocked),
            }
        }
        out.retain(|slot| context.stats(self.units.kind[*slot as usize]).can_move());
        out.sort_unstable();
        self.assign(context, now, &out, Task::to(GroupOrder::Move, to), &mut 0);
        result
    }

    /// Returns the slot.
    fn disembark(&mut self, context: &Context, slot: usize, at: Vec2, events: &mut Vec<Event>) -> u32 {
        self.leave_hold(slot);
        self.units.flags[slot] |= flag::BODY;
        self.clear_orders(slot);
        self.units.put_at(slot, at);
        let is_cloaked = self.is_cloaked(context.rules(), slot);
        self.hide(slot, if is_cloaked { !(1 << context.team_of(self.units.owner[slot])) } else { 0 });
        self.note_jump(slot);
        events.push(Event::Unloaded(self.unit_in(slot)));
        slot as u32
    }

    /// Takes passengers to where their carriers now are. Those of one that has died get out, or die too.
    pub(crate) fn carry_passengers(&mut self, context: &mut Context, events: &mut Vec<Event>) {
        let mut wrecks = Vec::new();
        for (id, hold) in &mut self.holds {
            let (carrier, units) = (UnitId(*id).slot(), &mut self.units);
            if units.owner_of(UnitId(*id)).is_none() {
                wrecks.push(hold.clone());
                continue;
            }
            let kind = &context.rules()[units.type_of(carrier)];
            hold.spills = kind.spills();
            for slot in hold.passengers.iter().map(|id| UnitId(*id).slot()) {
                (units.x[slot], units.y[slot]) = (units.x[carrier], units.y[carrier]);
                units.flags[slot] =
                    units.flags[slot] & !flag::HOLDING | if kind.passengers_fire { flag::HOLDING } else { 0 };
            }
        }
        if !wrecks.is_empty() {
            context.sync_structures(self);
        }
        for Hold { passengers, spills } in wrecks {
            for slot in passengers.iter().map(|id| UnitId(*id).slot()) {
                let place = context.room_near(self.units.type_of(slot), self.units.position(slot), 2 * UNLOADING_GAP);
                match place.filter(|_| spills) {
                    Some(place) => drop(self.disembark(context, slot, place, events)),
                    None => self.kill(context, slot, events),
                }
            }
        }
    }
}
