//! Decides which players have lost, and whether the match is over.

use phalanx_engine::{Notice, Outcome, PlayerId};

use crate::{context::Context, events::Event, world::World};

impl World {
    pub(crate) fn check_defeats(&mut self, context: &Context, notices: &[(PlayerId, Notice)], events: &mut Vec<Event>) {
        for seat in (0..self.players.len() as u8).map(PlayerId) {
            let player = &mut self.players[seat.index()];
            let left = if context.seats.has_base(seat) { player.buildings } else { player.units };
            if !player.defeated && (left == 0 || notices.contains(&(seat, Notice::Resigned))) {
                player.defeated = true;
                // From the back, which is where the list of structures is cheapest to shorten.
                for slot in (0..self.units.slots()).rev() {
                    if self.units.owner[slot] == seat.0 {
                        self.kill(context, slot, events);
                    }
                }
                if let Some(state) = self.seats.get_mut(seat.index()) {
                    state.backlog = Default::default();
                }
                events.push(Event::Defeated(seat));
            }
        }
        let mut teams_left = self.players.iter().filter(|player| !player.defeated).map(|player| player.team);
        let first = teams_left.next();
        if context.seats.is_contested() && teams_left.all(|team| Some(team) == first) {
            let winners = (0..).zip(&self.players).filter(|(_, player)| Some(player.team) == first);
            self.outcome = Some(Outcome::won_by(winners.map(|(seat, _)| PlayerId(seat))));
        }
    }
}
