//! Decides which players have lost, and whether the match is over.

use phalanx_engine::{MAX_PLAYERS, Notice, Outcome, PlayerId};

use crate::{
    context::Context,
    events::Event,
    world::{World, flag},
};

/// How many of a defeated player's buildings fall in a turn. Each one that falls changes the routes around it.
const RUINS_PER_TURN: u32 = 256;

impl World {
    pub(crate) fn check_defeats(&mut self, context: &Context, notices: &[(PlayerId, Notice)], events: &mut Vec<Event>) {
        let (seats, expendable) = (context.seats.seat_count(), self.count_expendable(context));
        let needs_units = self.logic.as_ref().is_none_or(|logic| !logic.replaces_defeat);
        for seat in (0..seats as u8).map(PlayerId) {
            let player = &self.players[seat.index()];
            let left =
                if context.seats.has_base(seat) { player.buildings - expendable[seat.index()] } else { player.units };
            if !player.defeated && (left == 0 && needs_units || notices.contains(&(seat, Notice::Resigned))) {
                self.defeat(context, seat, events);
            } else if player.defeated && player.buildings > 0 && context.behaviour.budgets_work {
                self.remove_army(context, seat, RUINS_PER_TURN, events);
            }
        }
        let mut teams_left = self.players[..seats].iter().filter(|player| !player.defeated).map(|player| player.team);
        let first = teams_left.next();
        // Logic can give units to anybody, and can have every player lose to the creeps.
        let can_end = match self.logic {
            Some(_) => first.is_none() || self.players[..seats].iter().any(|player| Some(player.team) != first),
            None => context.seats.is_contested(),
        };
        if can_end && teams_left.all(|team| Some(team) == first) {
            let winners = (0..).zip(&self.players).filter(|(_, player)| Some(player.team) == first);
            self.outcome = Some(Outcome::won_by(winners.map(|(seat, _)| PlayerId(seat))));
            for seat in (0..self.players.len() as u8).map(PlayerId) {
                if self.players[seat.index()].defeated && context.behaviour.budgets_work {
                    self.remove_army(context, seat, u32::MAX, events);
                }
            }
        }
    }

    /// Takes a player who is still in the match out of it.
    pub(crate) fn defeat(&mut self, context: &Context, seat: PlayerId, events: &mut Vec<Event>) {
        self.players[seat.index()].defeated = true;
        self.remove_army(context, seat, if context.behaviour.budgets_work { RUINS_PER_TURN } else { u32::MAX }, events);
        if let Some(state) = self.seats.get_mut(seat.index()) {
            state.backlog = Default::default();
        }
        events.push(Event::Defeated(seat));
    }

    /// How many of each player's buildings do not keep them in the match.
    fn count_expendable(&self, context: &Context) -> [u32; MAX_PLAYERS as usize] {
        let mut counts = [0; _];
        if context.types.uses().expendable_buildings {
            for slot in self.structure_slots().filter(|slot| context.rules()[self.units.type_of(*slot)].expendable) {
                counts[usize::from(self.units.owner[slot])] += 1;
            }
        }
        counts
    }

    /// Kills all of a player's units, and at most this many of their buildings.
    fn remove_army(&mut self, context: &Context, seat: PlayerId, mut most_ruins: u32, events: &mut Vec<Event>) {
        // From the back, which is where the list of structures is cheapest to shorten.
        for slot in (0..self.units.slots()).rev() {
            let is_building = self.units.has(slot, flag::BUILDING);
            if self.units.owner[slot] == seat.0 && (!is_building || most_ruins > 0) {
                most_ruins -= u32::from(is_building);
                self.kill(context, slot, events);
            }
        }
    }
}
