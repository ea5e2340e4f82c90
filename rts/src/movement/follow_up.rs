//! Acts on what units have said of their orders in the sweep.

use phalanx_engine::TurnNumber;

use crate::{
    context::{Context, Effects},
    world::{Errand, Group, GroupOrder, NO_ENTRY, NO_GROUP, Post, QueueEntry, World, flag, status},
};

impl World {
    pub(crate) fn follow_up_orders(&mut self, context: &Context, effects: &mut [Effects], turn: TurnNumber) {
        for index in effects.iter_mut().flat_map(|batch| batch.reroutes.drain(..)) {
            if let Some(group) = self.groups.get_mut(index) {
                group.ask_for_route(turn);
            }
        }
        self.note_blockers(context, effects.iter_mut().flat_map(|batch| batch.held_up.drain(..)), turn);
        for (slot, group) in effects.iter_mut().flat_map(|batch| batch.departures.drain(..)) {
            self.depart(slot as usize, group, turn);
        }
        self.turn_patrols_round(context, effects, turn);
        let first_free_group = &mut 0;
        for slot in effects.iter_mut().flat_map(|batch| batch.strays.drain(..)) {
            let (units, index) = (&self.units, slot as usize);
            let Some(post) = Post(units.post[index]).position() else { continue };
            let (class, post) = (context.stats(units.kind[index]).body.class, context.terrain().clamp(post));
            let group = Group::new(units.owner[index], class, GroupOrder::AttackMove, post);
            self.send_on_errand(&[slot], group.on_errand(Errand::Return, 1, turn), first_free_group);
        }
    }

    /// Starts the next order of a unit that has left this group, which still counts it.
    fn depart(&mut self, slot: usize, group: u32, turn: TurnNumber) {
        let patrols = |index: u32| self.groups.get(index).is_some_and(|group| group.aim == GroupOrder::Patrol);
        // A leg of a patrol goes to the back of the queue, until another kind of order is queued.
        let comes_again =
            patrols(group) && self.units.agenda[slot] != NO_ENTRY && self.queued_groups(slot).all(patrols);
        let leg =
            QueueEntry { group, spot_x: self.units.spot_x[slot], spot_y: self.units.spot_y[slot], next: NO_ENTRY };
        let has_sought = self.groups.get(group).is_some_and(|group| group.errand_target().is_some());
        self.start_next(slot);
        if comes_again {
            self.push_entry(slot, leg)
        } else {
            self.groups.leave(group)
        }
        // Another building may stand behind the one that has fallen.
        if let Some(next) =
            self.groups.get_mut(self.units.group[slot]).filter(|it| has_sought && it.goal != it.aimed_at)
        {
            next.ask_for_route(turn);
        }
    }

    /// Starts the next leg of each patrol whose members have all arrived or are stuck. The groups of one order share their
    /// owner and the points of this leg and the next.
    fn turn_patrols_round(&mut self, context: &Context, effects: &mut [Effects], turn: TurnNumber) {
        let Some((first, later)) = effects.split_first_mut() else { return };
        let patrollers = &mut first.patrollers;
        for batch in later {
            patrollers.append(&mut batch.patrollers);
        }
        let leg_of = |world: &Self, slot: u32| {
            let mut groups = world.ordered_groups(slot as usize).map(|it| (it.owner, it.aimed_at.x, it.aimed_at.y));
            [groups.next(), groups.next()]
        };
        patrollers.sort_by_cached_key(|slot| leg_of(self, *slot));
        let mut rest = &patrollers[..];
        while let Some(leg) = rest.first().map(|slot| leg_of(self, *slot)) {
            let (members, others) = rest.split_at(rest.iter().take_while(|slot| leg_of(self, **slot) == leg).count());
            let has_arrived = |world: &Self, slot: usize| world.units.status[slot] & status::IN_PLACE != 0;
            let slots = members.iter().map(|slot| *slot as usize);
            let is_stuck = |slot: usize| u32::from(self.units.stalled[slot]) >= context.rate().per_second();
            if slots.clone().any(|slot| has_arrived(self, slot))
                && slots.clone().all(|slot| has_arrived(self, slot) || is_stuck(slot))
            {
                for slot in slots {
                    if has_arrived(self, slot) || self.units.has(slot, flag::ARRIVING) {
                        let group = std::mem::replace(&mut self.units.group[slot], NO_GROUP);
                        self.units.status[slot] = 0;
                        self.depart(slot, group, turn);
                    }
                }
            }
            rest = others;
        }
        patrollers.clear();
    }
}
