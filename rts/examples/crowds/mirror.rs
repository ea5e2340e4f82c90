//! Equal armies that charge each other from mirrored places.

use std::{error::Error, path::Path};

use phalanx_engine::{
    Game, MatchSetup, Outcome, PlayerId, Simulation, Turn, Workers,
    math::{Fx, Vec2},
};
use phalanx_rts::{Army, Map, Order, Point, Rules, Setup, Unit, World};

use crate::{
    picture::Sheet,
    scenes::{command, divided, mixed},
};

const SEEDS: u64 = 400;

type Frames = Vec<Vec<Unit>>;

struct Battle {
    name: &'static str,
    map: Map,
    /// A type, or the mix of `battle`.
    unit: Option<&'static str>,
    count: u32,
    /// In half cells.
    places: [(i32, i32); 2],
}

impl Battle {
    /// Returns the place that won, and every tenth turn. `first` is the place of seat 0, whose units have the lower ids.
    fn fight(&self, seed: u64, first: usize) -> Result<(Option<usize>, Setup, Frames), Box<dyn Error>> {
        let place = |seat: u8| self.places[usize::from(seat) ^ first];
        let at = |seat: u8| Vec2::new(Fx::ratio(place(seat).0, 2), Fx::ratio(place(seat).1, 2));
        let army = |seat: u8| match self.unit {
            Some(name) => vec![Army::new(PlayerId(seat), name, self.count, at(seat))],
            None => mixed(seat, self.count, at(seat)),
        };
        let mut setup =
            MatchSetup::new::<World>(2, Setup::new(self.map.clone(), Rules::built_in(), [army(0), army(1)].concat()));
        (setup.seed, setup.terms.turn_limit) = (seed, 2400);
        let (mut game, mut frames) = (Simulation::<World>::start(&setup, &Workers::single())?, Vec::new());
        while !game.is_over() {
            let mut turn = Turn::empty(game.next_turn());
            // Survivors who have missed each other meet in the middle.
            for seat in (0..2).filter(|_| turn.number % 800 == 0) {
                let goal = if turn.number == 0 { at(1 - seat) } else { (at(0) + at(1)) / 2 };
                turn.commands.push(command(seat, 0..2 * self.count, Order::AttackMove(Point::near(goal))));
            }
            game.step(&turn)?;
            frames.extend((seed == 0 && turn.number % 10 == 0).then(|| game.state().units().collect()));
        }
        Ok((game.state().outcome().and_then(Outcome::winner).map(|seat| seat.index() ^ first), setup.game, frames))
    }
}

pub fn report(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<(), Box<dyn Error>> {
    let (open, gap) = (|| divided(80, 48, 0..0, 0..0), || divided(80, 48, 38..42, 21..27));
    let battle = |name, map, unit, count, places| Battle { name, map, unit, count, places };
    let battles = [
        battle("50 soldiers", open(), Some("soldier"), 50, [(41, 49), (119, 49)]),
        battle("200 soldiers", open(), Some("soldier"), 200, [(40, 48), (120, 48)]),
        battle("10 soldiers, off centre", open(), Some("soldier"), 10, [(21, 21), (81, 21)]),
        battle("60 knights", open(), Some("knight"), 60, [(41, 49), (119, 49)]),
        battle("100 mixed", open(), None, 100, [(41, 49), (119, 49)]),
        battle("100 mixed, top and bottom", open(), None, 100, [(81, 19), (81, 77)]),
        battle("100 mixed, diagonal", open(), None, 100, [(31, 25), (129, 71)]),
        battle("100 soldiers, at a gap", gap(), Some("soldier"), 100, [(41, 29), (119, 29)]),
    ];
    let battles = Vec::from_iter(battles.into_iter().filter(|battle| is_wanted(battle.name)));
    if battles.is_empty() {
        return Ok(());
    }
    println!(
        "\nmirrored battles, {SEEDS} seeds each: the first place's share of the decided ones, with seat 0 and with seat 1"
    );
    let mut sheet = Sheet::default();
    for battle in battles {
        print!("{:28}", battle.name);
        for first in [0, 1] {
            let mut wins = [0, 0];
            for seed in 0..SEEDS {
                let (winner, setup, frames) = battle.fight(seed, first)?;
                if let Some(place) = winner {
                    wins[place] += 1;
                }
                if (seed, first) == (0, 0) {
                    sheet.add_row(&setup, &frames);
                }
            }
            print!(" {:>5.1}% of {}", 100.0 * f64::from(wins[0]) / f64::from(wins[0] + wins[1]), wins[0] + wins[1]);
        }
        println!();
    }
    sheet.save(&folder.join("mirror.png"))
}
