//! A lone unit gets to every place that it can walk to, whatever the map, its size, its speed and the rate.

use phalanx_engine::{Rng, math::Fx};
use phalanx_rts::{Cell, Map, RouteFinder};
use proptest::{prelude::*, sample::select};

use super::helpers::*;

/// Rooms of 7 x 7 cells, with a door in three of four walls.
fn rooms(side: i32, rng: &mut Rng) -> Map {
    let mut map = open(side as u32, side as u32);
    for corner in cells(0..side / 8 + 1, 0..side / 8 + 1).map(|room| Cell::new(8 * room.x, 8 * room.y)) {
        for (x, y) in [(1, 0), (0, 1)] {
            let door = if rng.below(4) == 0 { -1 } else { rng.between(1, 7) };
            for along in (0..8).filter(|along| *along != door) {
                map.set_walkable(Cell::new(corner.x + x * along, corner.y + y * along), false);
            }
        }
    }
    map
}

fn scatter(side: i32, percent: u32, rng: &mut Rng) -> Map {
    let mut map = open(side as u32, side as u32);
    for cell in cells(0..side, 0..side) {
        map.set_walkable(cell, rng.below(100) >= percent);
    }
    map
}

fn cluttered(style: u32, side: i32, rng: &mut Rng) -> Map {
    match style {
        0 => maze(side / 4, rng.next_u64()),
        1 => rooms(side, rng),
        _ => scatter(side, 10 * style - 10, rng),
    }
}

/// Each cell becomes a square of `scale` cells, so a unit of that width finds the same gaps.
fn enlarged(small: &Map, scale: i32) -> Map {
    let mut map = open(small.width() * scale as u32, small.height() * scale as u32);
    for cell in cells(0..map.width() as i32, 0..map.height() as i32) {
        map.set_walkable(cell, small.is_walkable(Cell::new(cell.x / scale, cell.y / scale)));
    }
    map
}

fn ends(map: &Map, finder: &RouteFinder, rng: &mut Rng) -> [Cell; 2] {
    [(); 2].map(|()| {
        finder.mainland_near(Cell::new(rng.below(map.width()) as i32, rng.below(map.height()) as i32)).unwrap()
    })
}

#[test]
fn every_flow_field_leads_to_its_goal() {
    let mut rng = Rng::new(7);
    for style in 0..5 {
        let map = cluttered(style, 280, &mut rng);
        let mut finder = RouteFinder::new(&map);
        for _ in 0..150 {
            let [from, to] = ends(&map, &finder, &mut rng);
            assert!(finder.walk(from, to).is_some(), "from {from:?} to {to:?} in style {style}");
        }
    }
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn a_lone_unit_of_any_size_arrives(
        (style, seed) in (0..5u32, any::<u64>()),
        radius in select(&[0.25, 0.4, 0.5, 0.75, 1.0, 1.5, 2.0, 2.5, 3.0][..]),
        (speed, rate) in select(&[(4, 5), (4, 20), (32, 5), (32, 20), (9, 33), (1, 60), (4, 120)][..]),
    ) {
        let (mut rng, scale) = (Rng::new(seed), 2 * f64::ceil(radius - 0.5) as i32 + 1);
        let small = cluttered(style, if rate > 33 { 28 } else { 64 } / if scale > 1 { 2 } else { 1 }, &mut rng);
        let [from, to] = ends(&small, &RouteFinder::new(&small), &mut rng).map(|cell| cell.centre() * scale);
        let (map, rules) = (enlarged(&small, scale), rules_with("walker", &format!("radius = {radius}\nspeed = {speed}\nhp = 1")));
        let corners = RouteFinder::new(&map).route(from, to, vec2((radius, 0.0)).x);
        let length: f64 = corners.windows(2).map(|pair| distance(place(pair[0]), place(pair[1]))).sum();
        prop_assert!(corners.last().is_some_and(|end| (*end - to).is_within(Fx::ONE)), "the finder does not arrive");

        let mut game = Match::start(&setup(map, rules, vec![army(0, "walker", 1, place(from))], rate));
        game.order(0, [0], go(place(to)));
        for _ in 0..((2.0 * length / f64::from(speed) + 6.0) * f64::from(rate)) as u32 {
            game.step();
            if game.busy() == 0 {
                break;
            }
        }
        prop_assert!(distance(game.at(0), place(to)) < 0.6, "from {from:?} it gets to {:?}, not {to:?}", game.at(0));
    }
}
