//! Stocks, supply, and who has lost.

use serde::{Deserialize, Serialize};

use super::{Context, World};
use crate::{
    Notice, Outcome, PlayerId,
    rts::{Event, Refusal, Rules, UnitType},
};

/// One seat's standing.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
#[non_exhaustive]
pub struct Player {
    /// Their team, as [`MatchSetup::teams`](crate::MatchSetup::teams) numbers them.
    pub team: u8,
    /// How much they have of each resource.
    pub stock: Vec<u32>,
    /// The supply of their units, with those in queues.
    pub supply_used: u32,
    /// The supply that they are provided, which may be more than the rules' `max_supply`.
    pub supply_provided: u32,
    /// How many units and buildings they have.
    pub units: u32,
    /// How many of those are buildings, finished or not.
    pub buildings: u32,
    /// Whether they have lost or resigned.
    pub defeated: bool,
}

impl Player {
    pub(super) fn new(context: &Context, seat: PlayerId) -> Self {
        let stock = context.rules.resources.iter().map(|resource| resource.start).collect();
        Self { team: context.team_of(seat.0), stock, ..Self::default() }
    }

    /// The most supply that they can use now.
    pub fn supply_limit(&self, rules: &Rules) -> u32 {
        self.supply_provided.min(rules.max_supply)
    }

    /// Whether they have the stock and the supply for one more of a type.
    pub fn can_afford(&self, rules: &Rules, unit: &UnitType) -> Result<(), Refusal> {
        self.can_pay(&unit.cost)?;
        let has_room = unit.supply == 0 || self.supply_used + unit.supply <= self.supply_limit(rules);
        if has_room { Ok(()) } else { Err(Refusal::NoSupply) }
    }

    fn can_pay(&self, cost: &[u32]) -> Result<(), Refusal> {
        let stock = self.stock.iter().chain(std::iter::repeat(&0));
        cost.iter().zip(stock).position(|(cost, stock)| cost > stock).map_or(Ok(()), |it| Err(Refusal::Lacks(it as u8)))
    }

    pub(super) fn pay(&mut self, cost: &[u32]) -> Result<(), Refusal> {
        self.can_pay(cost).map(|()| self.stock.iter_mut().zip(cost).for_each(|(stock, cost)| *stock -= cost))
    }

    pub(super) fn receive(&mut self, amounts: &[u32]) {
        self.stock.iter_mut().zip(amounts).for_each(|(stock, amount)| *stock = stock.saturating_add(*amount));
    }
}

impl World {
    pub(super) fn judge_players(&mut self, context: &Context, notices: &[(PlayerId, Notice)], events: &mut Vec<Event>) {
        for seat in (0..self.players.len() as u8).map(PlayerId) {
            let player = &mut self.players[seat.index()];
            let left = if context.has_base[seat.index()] { player.buildings } else { player.units };
            if !player.defeated && (left == 0 || notices.contains(&(seat, Notice::Resigned))) {
                player.defeated = true;
                // From the back, which is where the list of structures is cheapest to shorten.
                for slot in (0..self.units.slots()).rev() {
                    if self.units.owner[slot] == seat.0 {
                        self.kill(context, slot, events);
                    }
                }
                events.push(Event::Defeated(seat));
            }
        }
        let mut teams_left = self.players.iter().filter(|player| !player.defeated).map(|player| player.team);
        let first = teams_left.next();
        if context.contested && teams_left.all(|team| Some(team) == first) {
            let winners = (0..).zip(&self.players).filter(|(_, player)| Some(player.team) == first);
            self.outcome = Some(Outcome::won_by(winners.map(|(seat, _)| PlayerId(seat))));
        }
    }
}
