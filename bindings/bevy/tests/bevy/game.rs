//! A small game whose guess at a late player's command is always wrong.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_phalanx::{Follow, Pose};
use phalanx::engine::{Game, GameId, MatchSetup, Moment, PlayerId, SetupError, Turn, Workers};
use serde::{Deserialize, Serialize};

/// Walkers, each with an id and a place, go one step a turn.
#[derive(Clone, Serialize, Deserialize)]
pub struct March {
    pub walkers: Vec<(u8, i32)>,
    turns: u32,
    is_halted: bool,
}

/// At the end of this turn walker 1 dies and walker 2 is born, unless the march has been halted.
pub const FATEFUL_TURN: u32 = 30;

pub const GUESSED_LEAD: i32 = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Halt,
    Jump(i32),
    /// Nobody gives it. It does at once what the fateful turn would, and puts walker 0 ahead by `GUESSED_LEAD`.
    Guess,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Born(pub u8);

impl Game for March {
    type Setup = ();
    type Context = ();
    type Command = Order;
    type Event = Born;
    const ID: GameId = GameId::new("march", 1..=1);

    fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self { walkers: vec![(0, 0), (1, 100)], turns: 0, is_halted: false }, ()))
    }

    fn step(&mut self, _: &mut (), turn: &Turn<Order>, events: &mut Vec<Born>) {
        for (_, order) in &turn.commands {
            match order {
                Order::Halt => self.is_halted = true,
                Order::Jump(length) => self.walkers[0].1 += length,
                Order::Guess if self.walkers[1].0 == 1 => {
                    self.walkers = vec![(0, self.walkers[0].1 + GUESSED_LEAD), (2, 200)];
                    events.push(Born(2));
                }
                Order::Guess => {}
            }
        }
        self.turns += 1;
        if self.is_halted {
            return;
        }
        for (_, place) in &mut self.walkers {
            *place += 1;
        }
        if turn.number == FATEFUL_TURN {
            self.walkers[1] = (2, 200);
            events.push(Born(2));
        }
    }

    fn predict(_: Option<&Order>) -> Option<Order> {
        Some(Order::Guess)
    }

    fn event_key(event: &Born) -> Option<u64> {
        Some(event.0.into())
    }
}

#[derive(Component, PartialEq)]
pub struct Walker {
    pub is_halted: bool,
}

impl Follow for Walker {
    type Game = March;
    type Id = u8;
    const SNAP_DISTANCE: f32 = 20.0;

    fn list(shown: Moment<'_, March>, _: Option<PlayerId>) -> impl Iterator<Item = (u8, Self, Pose)> {
        let is_halted = shown.state.is_halted;
        let rotation = Some(Quat::from_rotation_z(if is_halted { 1.0 } else { 0.0 }));
        let pose = move |place: i32| Pose { translation: Vec3::X * place as f32, rotation };
        shown.state.walkers.iter().map(move |&(id, place)| (id, Self { is_halted }, pose(place)))
    }
}

/// It has 20 turns a second.
pub fn setup(turns: u32) -> MatchSetup<()> {
    let mut setup = MatchSetup::new::<March>(2, ());
    setup.terms.turn_limit = turns;
    setup
}
