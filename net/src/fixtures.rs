//! What the unit tests of several components share.

use phalanx_engine::{Game, GameId, MatchSetup, SetupError, Terms, Turn, Workers};
use serde::{Deserialize, Serialize};

/// The terms of a match at 60 turns a second.
pub fn terms(players: u8) -> Terms {
    let mut terms = Terms::new(players);
    terms.rate = 60.try_into().unwrap();
    terms
}

/// A game in which nothing happens.
#[derive(Clone, Serialize, Deserialize)]
pub struct EmptyGame {
    unused: u8,
}

impl Game for EmptyGame {
    type Setup = ();
    type Context = ();
    type Command = u8;
    type Event = ();
    const ID: GameId = GameId::new("empty", 1..=1);

    fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self { unused: 0 }, ()))
    }

    fn step(&mut self, _: &mut (), _: &Turn<u8>, _: &mut Vec<()>) {}
}
