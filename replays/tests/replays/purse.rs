//! A tiny game for these tests, and helpers that record it.

use phalanx_engine::{Game, GameId, MatchSetup, Notice, PlayerId, Rng, SetupError, Simulation, Turn, Workers};
use phalanx_replays::{Conclusion, Metadata, Recorder};
use serde::{Deserialize, Serialize};

/// Players add to a purse. `BONUS` stands for a build that behaves differently from turn 45 on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Purse<const BONUS: u64 = 0> {
    coins: u64,
    #[serde(rename = "last giver")]
    last_giver: u8,
}

impl<const BONUS: u64> Game for Purse<BONUS> {
    type Setup = u64;
    type Context = ();
    type Command = u16;
    type Event = ();
    const ID: GameId = GameId::new(if BONUS == 9 { "wallet" } else { "purse" }, 1..=1);

    fn start(setup: &MatchSetup<u64>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self { coins: setup.game, last_giver: 0 }, ()))
    }

    fn step(&mut self, _: &mut (), turn: &Turn<u16>, _: &mut Vec<()>) {
        for (player, coins) in &turn.commands {
            *self = Self { coins: self.coins + u64::from(*coins), last_giver: player.0 };
        }
        self.coins += BONUS * u64::from(turn.number >= 45);
    }
}

pub fn setup() -> MatchSetup<u64> {
    MatchSetup::new::<Purse>(16, 100)
}

pub fn busy_turns(count: u32) -> Vec<Turn<u16>> {
    let mut rng = Rng::new(1);
    let mut commands = || (0..rng.below(3)).map(|_| (PlayerId(rng.below(16) as u8), rng.below(999) as u16)).collect();
    let mut turns: Vec<_> = (0..count).map(|number| Turn::new(number, commands())).collect();
    for turn in turns.iter_mut().skip(19).step_by(41) {
        turn.notices.push((PlayerId(15), Notice::Dropped));
    }
    turns
}

pub fn record(setup: &MatchSetup<u64>, turns: &[Turn<u16>]) -> Vec<u8> {
    let mut live = Simulation::<Purse>::start(&self::setup(), &Workers::single()).unwrap();
    let mut recorder = Recorder::<Purse, _>::new(Vec::new(), setup, Metadata::default()).unwrap();
    for turn in turns {
        recorder.record(turn, live.step(turn).unwrap()).unwrap();
    }
    recorder.finish(Conclusion::Abandoned).unwrap()
}
