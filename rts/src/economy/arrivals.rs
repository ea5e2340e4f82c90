//! Acts for the units that have come within reach of what they are to enter or repair, or of where they are to unload.

use phalanx_engine::{PlayerId, TurnNumber};

use crate::{
    context::{Budget, Context, Effects},
    events::{Event, Refusal},
    world::{GroupOrder, World, flag},
};

/// The work of letting one passenger out, in steps.
const STEPS_PER_PASSENGER: u32 = 16;

impl World {
    pub(crate) fn serve_arrivals(
        &mut self,
        context: &mut Context,
        effects: &mut [Effects],
        now: TurnNumber,
        events: &mut Vec<Event>,
    ) {
        if effects.iter().all(|batch| batch.arrivals.is_empty()) {
            return;
        }
        context.sync_structures(self);
        let mut budget = Budget::for_work(&self.players);
        for (slot, is_in_reach) in effects.iter_mut().flat_map(|batch| batch.arrivals.drain(..)) {
            let slot = slot as usize;
            // It may have died since the sweep, or been sent on an errand.
            let group = self.groups.get(self.units.group[slot]).filter(|_| !self.units.has(slot, flag::FRESH));
            let Some((aim, order, owner, at)) = group.map(|it| (it.aim, it.order(), it.owner, it.aimed_at)) else {
                continue;
            };
            let goes_on = match aim {
                GroupOrder::Unload if !budget.has_room(owner) => Ok(true),
                GroupOrder::Unload => {
                    budget
                        .spend(owner, STEPS_PER_PASSENGER * (1 + self.passengers(self.units.id(slot)).count() as u32));
                    self.unload(context, now, slot, at, events).map(|()| false)
                }
                GroupOrder::Enter(carrier) if !is_in_reach && self.wait_for_carrier(context, now, slot, carrier) => {
                    Ok(true)
                }
                GroupOrder::Enter(_) | GroupOrder::Repair(_) if !is_in_reach => Err(Refusal::Unreachable),
                GroupOrder::Enter(carrier) => self.embark(context, slot, carrier, events).map(|()| true),
                GroupOrder::Repair(target) => self.repair(context, slot, target),
                _ => Ok(true),
            };
            if let Err(reason) = goes_on {
                events.push(Event::Refused {
                    player: PlayerId(owner),
                    order,
                    reason,
                    worker: Some(self.units.id(slot)),
                });
            }
            if goes_on != Ok(true) {
                self.advance_order(slot);
            }
        }
    }
}
