//! One player's stock of resources, supply and counts of units.

use serde::{Deserialize, Serialize};

use crate::{
    events::Refusal,
    rules::{Rules, UnitType},
};

/// What one player has, and whether they have lost.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
#[non_exhaustive]
pub struct Player {
    /// Their team, as [`MatchSetup::teams`](phalanx_engine::MatchSetup::teams) numbers them.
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
    pub(crate) fn new(rules: &Rules, team: u8) -> Self {
        let stock = rules.resources.iter().map(|resource| resource.start).collect();
        Self { team, stock, ..Self::default() }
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

    pub(crate) fn pay(&mut self, cost: &[u32]) -> Result<(), Refusal> {
        self.can_pay(cost)?;
        for (stock, cost) in self.stock.iter_mut().zip(cost) {
            *stock -= cost;
        }
        Ok(())
    }

    pub(crate) fn receive(&mut self, amounts: &[u32]) {
        for (stock, amount) in self.stock.iter_mut().zip(amounts) {
            *stock = stock.saturating_add(*amount);
        }
    }
}
