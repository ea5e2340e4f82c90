//! Checks an order to cast, picks the caster, and casts once that is in range.

use phalanx_engine::{PlayerId, TurnNumber};

use crate::{
    context::{Budget, Context, Effects},
    events::{Event, Refusal},
    movement::Task,
    orders::{Order, Target},
    rules::AbilityId,
    setup::NEUTRAL,
    world::{GroupOrder, World},
};

impl World {
    /// Narrows `slots` down to those who cast, and gives the walk to the target if there is one. All must have the ability.
    pub(crate) fn cast_task(
        &self,
        context: &mut Context,
        slots: &mut Vec<u32>,
        (id, target): (AbilityId, Target),
        queued: bool,
    ) -> Result<Option<Task>, Refusal> {
        let (owner, range) = (self.units.owner[slots[0] as usize], context.rules()[id].range);
        self.check_target(context, owner, id, target)?;
        if !self.meets(context.rules(), owner, &context.rules()[id].requires) {
            return Err(Refusal::LacksRequirement);
        }
        let is_ready = |slot: &u32| self.check_caster(context, *slot as usize, id);
        if !queued || target == Target::None {
            if !slots.iter().any(|slot| is_ready(slot).is_ok()) {
                is_ready(&slots[0])?;
            }
            slots.retain(|slot| is_ready(slot).is_ok());
        }
        let (place, followed) = match target {
            Target::Point(point) => (point.position(), None),
            Target::Unit(unit) => (self.units.position(unit.slot()), Some(unit)),
            Target::None => {
                context.casts.ordered.extend(slots.iter().map(|slot| (self.units.id(*slot as usize), id)));
                return Ok(None);
            }
        };
        let rank = |slot: &u32| {
            let casts = self.ordered_groups(*slot as usize).filter(|group| matches!(group.aim, GroupOrder::Cast(..)));
            let way = context.terrain().clamp(place) - self.units.position(*slot as usize);
            (is_ready(slot).is_err(), casts.count(), way.length_squared_bits())
        };
        *slots = Vec::from_iter(slots.iter().copied().min_by_key(rank));
        let size = followed.map_or(0, |unit| context.stats(self.units.kind[unit.slot()]).size);
        Ok(Some(Task { radius: range, size, ..Task::to(GroupOrder::Cast(id, followed), place) }))
    }

    fn check_target(&self, context: &Context, owner: u8, id: AbilityId, target: Target) -> Result<(), Refusal> {
        let ability = &context.rules()[id];
        let suits = match target {
            _ if target.kind() != ability.target => false,
            Target::Unit(unit) => {
                let unit = self.target_in_sight(context, PlayerId(owner), unit)?;
                let is_friend = context.team_of(unit.player.0) == context.team_of(owner);
                unit.player != NEUTRAL
                    && unit.inside().is_none()
                    && ability.suits(context.rules(), unit.unit_type, is_friend)
            }
            _ => true,
        };
        if suits { Ok(()) } else { Err(Refusal::WrongTarget) }
    }

    /// Whether the unit in a slot has the ability, and is ready to cast it.
    fn check_caster(&self, context: &Context, slot: usize, id: AbilityId) -> Result<(), Refusal> {
        match self.is_stunned(context.rules(), slot) {
            true => Err(Refusal::NotReady),
            false => self.check_energy_and_cooldown(context, slot, id),
        }
    }

    pub(super) fn check_energy_and_cooldown(
        &self,
        context: &Context,
        slot: usize,
        id: AbilityId,
    ) -> Result<(), Refusal> {
        let has_it = context.rules()[self.units.type_of(slot)].abilities.contains(&id);
        let casting = self.casting.as_ref().filter(|_| has_it).ok_or(Refusal::Unable)?;
        if casting.cooldowns_of(slot).iter().any(|(other, _)| *other == id) {
            return Err(Refusal::NotReady);
        }
        if casting.energy_of(slot) < context.rules()[id].energy { Err(Refusal::NoEnergy) } else { Ok(()) }
    }

    /// The phase of casting. Units must still stand where the grid has them.
    pub(crate) fn cast_abilities(
        &mut self,
        context: &mut Context,
        effects: &mut [Effects],
        turn: TurnNumber,
        events: &mut Vec<Event>,
    ) {
        let Some(casting) = &mut self.casting else { return };
        casting.reveals.retain_mut(|reveal| {
            reveal.turns_left -= 1;
            reveal.turns_left > 0
        });
        let mut ordered = std::mem::take(&mut context.casts.ordered);
        for (caster, id) in ordered.drain(..) {
            let Some(owner) = self.units.owner_of(caster) else { continue };
            match self.check_energy_and_cooldown(context, caster.slot(), id) {
                Ok(()) => drop(self.cast(context, caster.slot(), id, Target::None, events)),
                Err(reason) => {
                    let order = Order::Cast(id, Target::None);
                    events.push(Event::Refused { player: PlayerId(owner), order, reason, worker: Some(caster) });
                }
            }
        }
        context.casts.ordered = ordered;
        let mut budget = Budget::for_work(&self.players);
        for (slot, is_in_range) in effects.iter_mut().flat_map(|batch| batch.casters.drain(..)) {
            self.cast_on_arrival(context, &mut budget, slot as usize, is_in_range, events);
        }
        self.autocast(context, &mut budget, turn, events);
        if let Some(casting) = &mut self.casting {
            casting.cooldowns.retain(|_, cooldowns| {
                cooldowns.retain_mut(|(_, turns_left)| {
                    *turns_left -= 1;
                    *turns_left > 0
                });
                !cooldowns.is_empty()
            });
        }
    }

    /// If its player's budget is used up, the unit reports again in the next turn.
    fn cast_on_arrival(
        &mut self,
        context: &mut Context,
        budget: &mut Budget,
        slot: usize,
        is_in_range: bool,
        events: &mut Vec<Event>,
    ) {
        let Some(group) = self.groups.get(self.units.group[slot]).filter(|it| budget.has_room(it.owner)) else {
            return;
        };
        let (order @ Order::Cast(id, target), owner) = (group.order(), group.owner) else { return };
        let checked =
            if is_in_range { self.check_energy_and_cooldown(context, slot, id) } else { Err(Refusal::Unreachable) };
        match checked {
            Ok(()) => budget.spend(owner, self.cast(context, slot, id, target, events)),
            Err(reason) => events.push(Event::Refused {
                player: PlayerId(owner),
                order,
                reason,
                worker: Some(self.units.id(slot)),
            }),
        }
        self.advance_order(slot);
    }
}
