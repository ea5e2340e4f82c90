use phalanx::engine::math::{Fx, Vec2};
use phalanx::engine::{Game, GameId, MatchSetup, Outcome, PlayerId, Rng, SetupError, Turn, Workers};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Runner {
    place: Vec2,
    goal: Vec2,
    coins: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Coins {
    rng: Rng,
    coin: Vec2,
    runners: Vec<Runner>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    Run(Vec2),
}

impl Game for Coins {
    type Setup = (); // a map or rules, fixed for the match
    type Context = (); // caches
    type Command = Order; // an enum, so that it can grow
    type Event = PlayerId; // "this player took the coin"
    const ID: GameId = GameId::new("coins", 1..=1);

    fn start(setup: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> {
        let runners = vec![Runner::default(); setup.terms.players.into()];
        Ok((Self { rng: Rng::new(setup.seed), coin: Vec2::from_ints(5, 5), runners }, ()))
    }

    fn step(&mut self, _: &mut (), turn: &Turn<Order>, events: &mut Vec<PlayerId>) {
        for (player, Order::Run(goal)) in &turn.commands {
            self.runners[player.index()].goal = *goal;
        }
        for (seat, runner) in (0..).zip(&mut self.runners) {
            runner.place += (runner.goal - runner.place).limited_to(Fx::ONE);
            if (runner.place - self.coin).is_within(Fx::HALF) {
                runner.coins += 1;
                self.coin = Vec2::from_ints(self.rng.between(0, 9), self.rng.between(0, 9));
                events.push(PlayerId(seat));
            }
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        self.runners.iter().position(|runner| runner.coins >= 3).map(|seat| Outcome::Winner(PlayerId(seat as u8)))
    }
}

/// Stands in for the players, each of whom now and then runs for the coin.
pub fn clicks(game: &Coins, rng: &mut Rng) -> Vec<(PlayerId, Order)> {
    (0..game.runners.len() as u8).filter(|_| rng.below(8) == 0).map(|n| (PlayerId(n), Order::Run(game.coin))).collect()
}
