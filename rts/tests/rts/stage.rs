//! Plays one situation in every direction, at slow and fast rates, and with several seeds.

use std::ops::Range;

use phalanx_engine::PlayerId;
use phalanx_rts::{Army, Cell, Event, Map, Rules, Unit, UnitId};

use super::helpers::*;

/// A square map, turned or mirrored. Tests give and read places as if it were not.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    side: i32,
    /// A bit each for mirroring `x`, mirroring `y`, and swapping them.
    symmetry: u8,
    pub rate: u32,
    seed: u64,
}

/// Each of the 8 directions at three of six rates.
pub fn stages(side: i32) -> impl Iterator<Item = Stage> {
    (0..24).map(move |nth| Stage {
        side,
        symmetry: nth / 3,
        rate: [5, 20, 60, 7, 33, 120][usize::from(nth % 6)],
        seed: nth.into(),
    })
}

impl Stage {
    pub fn at(self, (x, y): Place) -> Place {
        let mirrored = |part: f64, bit: u8| if self.symmetry & bit == 0 { part } else { f64::from(self.side) - part };
        let (x, y) = (mirrored(x, 1), mirrored(y, 2));
        if self.symmetry & 4 == 0 { (x, y) } else { (y, x) }
    }

    /// Where a unit is, as the test has laid things out.
    pub fn place_of(self, game: &Match, id: u32) -> Place {
        let (x, y) = game.at(id);
        Self { symmetry: self.symmetry & 3, ..self }.at(if self.symmetry & 4 == 0 { (x, y) } else { (y, x) })
    }

    /// A map with a wall over each of these rectangles.
    pub fn map(self, walls: &[(Range<i32>, Range<i32>)]) -> Map {
        let mut map = open(self.side as u32, self.side as u32);
        for cell in walls.iter().flat_map(|(xs, ys)| cells(xs.clone(), ys.clone())) {
            map.set_walkable(Cell::of(vec2(self.at(place(cell.centre())))), false);
        }
        map
    }

    pub fn start(self, walls: &[(Range<i32>, Range<i32>)], rules: Rules, mut armies: Vec<Army>) -> Match {
        for army in &mut armies {
            army.at = vec2(self.at(place(army.at)));
        }
        let mut setup = setup(self.map(walls), rules, armies, self.rate);
        setup.seed = self.seed;
        Match::start(&setup)
    }
}

impl Match {
    /// Plays this long or to the end of the match, and checks the state once a second. Returns every event.
    pub fn play_seconds(&mut self, seconds: f64) -> Vec<Event> {
        let (rate, mut events) = (self.setup.terms.rate.per_second(), Vec::new());
        for turn in 0..(seconds * f64::from(rate)) as u32 {
            if self.sim.is_over() {
                break;
            }
            self.step();
            events.extend_from_slice(self.sim.events());
            if turn % rate == 0 {
                self.assert_sound();
            }
        }
        events
    }

    /// A unit's hit points, or 0 if it is dead.
    pub fn hp(&self, id: u32) -> i32 {
        self.world().unit(UnitId(id)).map_or(0, |unit| unit.hp)
    }

    pub fn army(&self, player: u8) -> Vec<Unit> {
        self.world().units().filter(|unit| unit.player == PlayerId(player)).collect()
    }
}

/// The built-in rules with `dummy`, and these further tables.
pub fn rules_and(tables: &str) -> Rules {
    rules_with("dummy", &format!("radius = 0.5\nspeed = 4\nhp = 1000000\n{tables}"))
}
