//! A game with a `HashMap` in its setup and a `HashSet` in its commands. Neither's order affects its state.

use std::collections::{HashMap, HashSet};

use phalanx_engine::{Game, GameId, MatchSetup, SetupError, Turn, Workers};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Market {
    pub spent: u64,
}

impl Game for Market {
    type Setup = HashMap<u8, u64>;
    type Context = HashMap<u8, u64>;
    type Command = HashSet<u8>;
    type Event = ();
    const ID: GameId = GameId::new("market", 1..=1);

    fn start(setup: &MatchSetup<Self::Setup>, _: &Workers) -> Result<(Self, Self::Context), SetupError> {
        Ok((Self { spent: 0 }, setup.game.clone()))
    }

    fn step(&mut self, prices: &mut Self::Context, turn: &Turn<HashSet<u8>>, _: &mut Vec<()>) {
        self.spent += turn.commands.iter().flat_map(|(_, basket)| basket).filter_map(|it| prices.get(it)).sum::<u64>();
    }
}
