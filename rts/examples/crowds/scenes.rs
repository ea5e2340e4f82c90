//! Each scene draws its places, its sizes and its mix of units from a seed.

use std::ops::Range;

use phalanx_engine::{
    MatchSetup, PlayerId, Rng,
    math::{Fx, Vec2},
};
use phalanx_rts::{Army, Cell, Command, Map, Order, Point, Rules, Selection, Setup, UnitId, World};

type Arrange = fn(u64) -> Arrangement;

pub const ALL: [(&str, Arrange); 9] = [
    ("gap", gap),
    ("mixed-gap", mixed_gap),
    ("close-gap", close_gap),
    ("open", open),
    ("corner", corner),
    ("parked", parked),
    ("head-on", head_on),
    ("crossing", crossing),
    ("guards", guards),
];

pub struct Arrangement {
    pub setup: MatchSetup<Setup>,
    pub commands: Vec<(PlayerId, Command)>,
    /// The area within which an ordered unit has arrived, as a multiple of what its group's bodies would fill.
    leeway: u32,
}

impl Arrangement {
    fn new(seed: u64, map: Map, armies: Vec<Army>, moves: &[(Range<u32>, Vec2)]) -> Self {
        let mut rules = Rules::built_in();
        for unit in rules.types.iter_mut() {
            unit.damage = 0;
        }
        let mut setup = MatchSetup::new::<World>(2, Setup::new(map, rules, armies));
        setup.seed = seed;
        let commands = moves.iter().map(|(ids, to)| command(0, ids.clone(), Order::Move(Point::near(*to)))).collect();
        Self { setup, commands, leeway: 2 }
    }

    pub fn share_arrived(&self, world: &World) -> f64 {
        let (mut arrived, mut ordered) = (0, 0);
        for (_, command) in &self.commands {
            let Order::Move(goal) = command.order else { continue };
            let units = || command.units.iter().filter_map(|id| world.unit(id));
            let area: f64 =
                units().map(|it| 4.0 * f64::from(self.setup.game.rules[it.unit_type].radius()).powi(2)).sum();
            let radius = (area * f64::from(self.leeway) / std::f64::consts::PI).sqrt() + 2.0;
            arrived += units().filter(|unit| f64::from((unit.position - goal.position()).length()) <= radius).count();
            ordered += command.units.len();
        }
        arrived as f64 / ordered as f64
    }
}

pub fn command(player: u8, ids: Range<u32>, order: Order) -> (PlayerId, Command) {
    (PlayerId(player), Command::new(Selection::new(ids.map(UnitId)).expect("few enough"), order))
}

/// A map cut in two by a wall over `columns`, with a gap at `rows`.
pub fn divided(width: u32, height: u32, columns: Range<i32>, rows: Range<i32>) -> Map {
    let mut map = Map::open(width, height).expect("a small map");
    for (x, y) in columns.flat_map(|x| (0..height as i32).map(move |y| (x, y))) {
        map.set_walkable(Cell::new(x, y), rows.contains(&y));
    }
    map
}

fn somewhere(rng: &mut Rng, xs: Range<i32>, ys: Range<i32>) -> Vec2 {
    let [x, y] = [xs, ys].map(|span| Fx::ratio(rng.between(4 * span.start, 4 * span.end), 4));
    Vec2::new(x, y)
}

fn soldiers(count: u32, at: Vec2) -> Army {
    Army::new(PlayerId(0), "soldier", count, at)
}

pub fn mixed(player: u8, count: u32, at: Vec2) -> Vec<Army> {
    [("tank", 1), ("soldier", 12), ("knight", 7)]
        .map(|(name, share)| Army::new(PlayerId(player), name, count * share / 20, at))
        .into()
}

fn through_a_gap(seed: u64, count: u32, army: fn(u32, Vec2) -> Vec<Army>) -> Arrangement {
    let mut rng = Rng::new(seed);
    let (first, thickness) = (rng.between(10, 58), rng.between(1, 8));
    let (start, goal) = (somewhere(&mut rng, 15..45, 15..57), somewhere(&mut rng, 88..106, 24..48));
    Arrangement::new(
        seed,
        divided(128, 72, 58..58 + thickness, first..first + 4),
        army(count, start),
        &[(0..count, goal)],
    )
}

fn gap(seed: u64) -> Arrangement {
    through_a_gap(seed, 1000, |count, at| vec![soldiers(count, at)])
}

fn mixed_gap(seed: u64) -> Arrangement {
    through_a_gap(seed, 1000, |count, at| mixed(0, count, at))
}

/// The formation reaches back to the wall.
fn close_gap(seed: u64) -> Arrangement {
    let mut rng = Rng::new(seed);
    let (start, goal) = (somewhere(&mut rng, 15..40, 15..57), somewhere(&mut rng, 76..86, 28..44));
    Arrangement {
        leeway: 3,
        ..Arrangement::new(seed, divided(128, 72, 58..62, 34..38), vec![soldiers(1000, start)], &[(0..1000, goal)])
    }
}

fn open(seed: u64) -> Arrangement {
    let mut rng = Rng::new(seed);
    let count = 20 * (1 + rng.below(30));
    let (start, goal) = (somewhere(&mut rng, 5..40, 5..59), somewhere(&mut rng, 45..76, 20..44));
    Arrangement::new(seed, divided(96, 64, 0..0, 0..0), mixed(0, count, start), &[(0..count, goal)])
}

fn corner(seed: u64) -> Arrangement {
    let mut rng = Rng::new(seed);
    let count = 20 * (1 + rng.below(20));
    let (start, goal) = (somewhere(&mut rng, 5..40, 5..40), somewhere(&mut rng, 68..76, 44..52));
    Arrangement {
        leeway: 7,
        ..Arrangement::new(
            seed,
            divided(72, 48, 0..0, 0..0),
            mixed(0, count, start),
            &[(0..count, Vec2::new(goal.x.min(Fx::from_int(72)), goal.y.min(Fx::from_int(48))))],
        )
    }
}

/// Friends stand idle in the corridor.
fn parked(seed: u64) -> Arrangement {
    let mut rng = Rng::new(seed);
    let (width, count) = (rng.between(1, 4), 1 + rng.below(60));
    let idle = soldiers(width as u32 * (2 + rng.below(12)), Cell::new(40, 16).centre());
    let armies = vec![soldiers(count, somewhere(&mut rng, 4..14, 6..26)), idle];
    Arrangement {
        leeway: 3,
        ..Arrangement::new(
            seed,
            divided(88, 32, 22..58, 16..16 + width),
            armies,
            &[(0..count, Vec2::from_ints(76, 16))],
        )
    }
}

fn head_on(seed: u64) -> Arrangement {
    let mut rng = Rng::new(seed);
    let (width, count) = (rng.between(1, 5), 10 + rng.below(110));
    let (left, right) = (somewhere(&mut rng, 9..15, 10..22), somewhere(&mut rng, 73..79, 10..22));
    let (map, armies) = (divided(88, 32, 30..58, 14..14 + width), vec![soldiers(count, left), soldiers(count, right)]);
    Arrangement::new(seed, map, armies, &[(0..count, right), (count..2 * count, left)])
}

/// Two friendly crowds walk through each other in the open.
fn crossing(seed: u64) -> Arrangement {
    let mut rng = Rng::new(seed);
    let count = 20 * (2 + rng.below(14));
    let (left, right) = (somewhere(&mut rng, 15..22, 15..33), somewhere(&mut rng, 66..73, 15..33));
    let armies = [mixed(0, count, left), mixed(0, count, right)].concat();
    Arrangement::new(seed, divided(88, 48, 0..0, 0..0), armies, &[(0..count, right), (count..2 * count, left)])
}

/// Enemies hold their ground across the straight way.
fn guards(seed: u64) -> Arrangement {
    let mut rng = Rng::new(seed);
    let (count, enemies) = (1 + rng.below(150), 1 + rng.below(80));
    let held = Army::new(PlayerId(1), "soldier", enemies, somewhere(&mut rng, 38..46, 21..27));
    let armies = vec![soldiers(count, somewhere(&mut rng, 10..18, 20..28)), held];
    let mut arrangement =
        Arrangement::new(seed, divided(88, 48, 0..0, 0..0), armies, &[(0..count, Vec2::from_ints(74, 24))]);
    arrangement.commands.push(command(1, count..count + enemies, Order::Hold));
    arrangement
}
