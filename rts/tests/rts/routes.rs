//! The quality of routes, and that `RouteFinder` shows what units really do.

use std::{cmp::Reverse, collections::BinaryHeap, env, f64::consts::SQRT_2, fs, path::Path};

use phalanx_engine::{Rng, state};
use phalanx_rts::{Cell, Map, NEWEST_REVISION, RouteFinder};

use super::helpers::*;

fn length(finder: &mut RouteFinder, from: Cell, to: Cell) -> Option<f64> {
    Some(finder.walk(from, to)?.windows(2).map(|pair| distance(place(pair[0]), place(pair[1]))).sum())
}

/// How far a lone soldier walks, as a share of what the finder says.
fn real_share(map: &Map, finder: &mut RouteFinder, from: Cell, to: Cell) -> f64 {
    let mut game = Match::new(map.clone(), vec![army(0, "soldier", 1, place(from.centre()))]);
    game.order(0, [0], go(place(to.centre())));
    let (mut at, mut walked) = (game.at(0), 0.0);
    game.run_until(10_000, |game| {
        walked += distance(std::mem::replace(&mut at, game.at(0)), at);
        game.busy() == 0
    });
    assert!(distance(at, place(to.centre())) < 0.01, "from {from:?} it stops at {at:?}, not {to:?}");
    walked / length(finder, from, to).unwrap()
}

#[test]
fn the_finder_agrees_with_a_real_unit() {
    let (map, mut rng) = (Map::generate(256, 5).unwrap(), Rng::new(1));
    let mut finder = RouteFinder::new(&map);
    for _ in 0..40 {
        let ends = [0, 150].map(|left| Cell::new(left + rng.between(0, 100), rng.between(0, 255)));
        let [from, to] = ends.map(|cell| finder.mainland_near(cell).unwrap());
        let share = real_share(&map, &mut finder, from, to);
        assert!((share - 1.0).abs() < 0.02, "from {from:?} to {to:?} a unit walks {share} of the finder's length");
    }
}

#[test]
fn the_finder_has_no_walk_to_a_wall_an_island_or_off_the_map() {
    let (mut finder, home) = (RouteFinder::new(&divided(40, 20, 30..32, &[])), Cell::new(3, 3));
    for there in [(30, 3), (35, 3), (-1, 3), (3, 20), (i32::MAX, i32::MIN)].map(|(x, y)| Cell::new(x, y)) {
        assert_eq!((finder.walk(home, there), finder.walk(there, home)), (None, None), "{there:?}");
    }
    assert_eq!(length(&mut finder, home, home), Some(0.0));
    assert_eq!(finder.mainland_near(Cell::new(i32::MAX, 3)), Some(Cell::new(29, 3)));
    assert_eq!(RouteFinder::new(&divided(4, 4, 0..4, &[])).mainland_near(home), None);
}

#[test]
fn nobody_squeezes_between_walls_that_meet_at_a_corner() {
    let mut map = open(20, 20);
    for along in 0..20 {
        map.set_walkable(Cell::new(along, 19 - along), false);
    }
    assert_eq!(RouteFinder::new(&map).walk(Cell::new(2, 2), Cell::new(17, 17)), None);

    let rules = rules_with("dart", "radius = 0.25\nspeed = 32\nhp = 1\ndamage = 0\nrange = 0\nreload = 0");
    let mut game = Match::start(&setup(map, rules, vec![army(0, "dart", 100, (2.5, 2.5))], 5));
    for id in 0..100 {
        game.order(0, [id], go((17.0, 17.0)));
    }
    game.run(100);
    assert!(game.places().iter().all(|at| at.0 + at.1 < 20.0));
}

/// Also holds the hash that revision 1 gives.
#[test]
fn a_long_march_goes_in_legs_without_a_halt_and_arrives() {
    assert_eq!(march_in_legs(1).sim.hash().to_string(), "376b12f212f4cd58");
    march_in_legs(NEWEST_REVISION);
}

fn march_in_legs(revision: u32) -> Match {
    let mut map = divided(900, 48, 300..302, &[(2, 9)]);
    paint(&mut map, 600..602, 0..38, false);
    let mut game =
        Match::start(&in_revision(revision, setup(map, rules(), vec![army(0, "soldier", 20, (8.0, 24.0))], 20)));
    game.order(0, 0..20, go((880.0, 24.0)));
    game.run(1);
    assert!(value(&game, "route.is_leg") == "true" && value(&game, "route.goal.x").parse::<i32>().unwrap() < 300);
    let turns = game.finish_orders(6000);
    assert!(f64::from(turns) < 1.05 * 872.0 * 5.0, "{turns}");
    assert!(game.places().iter().all(|at| distance(*at, (880.0, 24.0)) < 5.0));
    game
}

/// The first value of the state whose path ends so.
fn value(game: &Match, ending: &str) -> String {
    let all = state::diff(&Some(game.world()), &None, usize::MAX).unwrap();
    all.into_iter().find(|it| it.path.ends_with(ending)).unwrap().values[0].clone().unwrap()
}

fn all_over_the_map(revision: u32) -> Match {
    let places = cells(0..12, 0..12).map(|at| (f64::from(at.x) * 42.0 + 20.0, f64::from(at.y) * 42.0 + 20.0));
    let armies = places.map(|at| army(0, "soldier", 1, at)).collect();
    Match::start(&in_revision(revision, setup(Map::generate(512, 0).unwrap(), rules(), armies, 20)))
}

#[test]
fn an_order_that_is_repeated_does_not_keep_an_army_mustering() {
    let mut game = all_over_the_map(NEWEST_REVISION);
    let start = game.at(0);
    for turn in 0..11 {
        game.order(0, 0..144, go((256.0, f64::from(250 + turn))));
        game.step();
    }
    assert!(distance(start, game.at(0)) > 1.9);
}

/// Also holds the hash that revision 1 gives.
#[test]
fn an_army_from_all_over_the_map_musters_alike_in_a_warm_context_and_a_cold_one() {
    assert_eq!(muster(1).sim.hash().to_string(), "0cbb850c8bf95c45");
    muster(NEWEST_REVISION);
}

fn muster(revision: u32) -> Match {
    let mut warm = all_over_the_map(revision);
    let before = warm.places();
    warm.order(0, 0..144, go((256.0, 256.0)));
    warm.step();
    assert_eq!(value(&warm, "musters_for"), "3");
    let mut restored = Vec::new();
    for turn in 1..8 {
        assert_eq!(warm.places() == before, turn <= 3, "before turn {turn}");
        if turn <= 3 {
            restored.push(Match::start(&warm.setup));
            restored.last_mut().unwrap().sim.restore(&warm.sim.snapshot().unwrap()).unwrap();
        }
        let hash = warm.step();
        for cold in restored.iter_mut() {
            assert_eq!(cold.step(), hash);
        }
    }
    warm
}

/// A start, a goal, and the length of the best route in eight directions.
type Problem = (Cell, Cell, f64);

/// The best lengths from `start` to all that it can reach, nearest first. As in Moving AI's files, no step cuts a corner.
fn problems_from(map: &Map, start: Cell) -> Vec<Problem> {
    let (mut unreached, mut problems) = (map.clone(), Vec::new());
    // Floats that are not negative have the order of their bits.
    let mut frontier = BinaryHeap::from([Reverse((0, start.x, start.y))]);
    while let Some(Reverse((bits, x, y))) = frontier.pop() {
        let (here, length) = (Cell::new(x, y), f64::from_bits(bits));
        if !unreached.is_walkable(here) {
            continue;
        }
        unreached.set_walkable(here, false);
        problems.push((start, here, length));
        for next in cells(x - 1..x + 2, y - 1..y + 2).filter(|next| unreached.is_walkable(*next)) {
            if map.is_walkable(Cell::new(x, next.y)) && map.is_walkable(Cell::new(next.x, y)) {
                let step = if next.x == x || next.y == y { 1.0 } else { SQRT_2 };
                frontier.push(Reverse(((length + step).to_bits(), next.x, next.y)));
            }
        }
    }
    problems
}

/// Units walk at any angle, so a route can be up to 8% shorter than the best in eight directions.
fn assert_routes_are_short(name: &str, map: &Map, problems: &[Problem], most: f64) {
    assert!(!problems.is_empty(), "{name} has no route to check");
    let mut finder = RouteFinder::new(map);
    let ratios = problems.iter().map(|(from, to, optimal)| match length(&mut finder, *from, *to) {
        Some(length) => length / optimal,
        None => panic!("{name}: no route from {from:?} to {to:?}"),
    });
    let mean = ratios.sum::<f64>() / problems.len() as f64;
    assert!((0.92..=most).contains(&mean), "{name}: routes are {mean} of optimal");

    // Setting off and stopping would weigh too much in a short walk.
    let long = problems.iter().map(|problem| problem.2 / 2.0).fold(0.0, f64::max).min(100.0);
    let walked: Vec<_> = problems.iter().filter(|problem| problem.2 > long).step_by(150).collect();
    let shares = walked.iter().map(|(from, to, _)| real_share(map, &mut finder, *from, *to));
    let share = shares.sum::<f64>() / walked.len() as f64;
    println!("{name}: {} routes are {mean:.4} of optimal, and units walk {share:.4} of them", problems.len());
    assert!((share - 1.0).abs() < 0.02, "{name}: units walk {share} of the routes");
}

/// Open ground with blocks strewn over it.
fn rubble(side: i32, blocks: u32, rng: &mut Rng) -> Map {
    let mut map = open(side as u32, side as u32);
    for _ in 0..blocks {
        let [x, y] = [(); 2].map(|()| rng.between(0, side - 8));
        paint(&mut map, x..x + rng.between(1, 8), y..y + rng.between(1, 8), false);
    }
    map
}

#[test]
fn routes_on_generated_maps_and_on_any_real_ones_are_found_and_short() {
    let mut rng = Rng::new(1);
    for (name, map) in [
        ("the small map", Map::generate(128, 1).unwrap()),
        ("the large map", Map::generate(384, 2).unwrap()),
        ("the maze", maze(24, 3)),
        ("the rubble", rubble(192, 400, &mut rng)),
    ] {
        let (finder, mut problems) = (RouteFinder::new(&map), Vec::new());
        for _ in 0..6 {
            let [x, y] = [map.width(), map.height()].map(|side| rng.below(side) as i32);
            let all = problems_from(&map, finder.mainland_near(Cell::new(x, y)).unwrap());
            problems.extend((1..=50).map(|rank| all[rank * (all.len() - 1) / 50]));
        }
        assert_routes_are_short(name, &map, &problems, 0.98);
    }

    if let Some(folder) = env::var_os("PHALANX_MAPS") {
        assert_routes_are_short_in(Path::new(&folder), 1.03);
        // Single cells of wall make a body of any width sway, which the best route in eight directions ignores.
        if let Some(cluttered) = Some(Path::new(&folder).join("cluttered")).filter(|it| it.exists()) {
            assert_routes_are_short_in(&cluttered, 1.10);
        }
    }
}

/// The folder has Moving AI `.map` and `.map.scen` files.
fn assert_routes_are_short_in(folder: &Path, most: f64) {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let scenarios: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "scen")).collect();
    assert!(!scenarios.is_empty(), "PHALANX_MAPS holds no .scen file");
    let problem = |line: &str| {
        let numbers: Vec<f64> = line.split_whitespace().skip(4).map(|word| word.parse().unwrap()).collect();
        let [from_x, from_y, to_x, to_y, optimal] = numbers[..] else { return None };
        Some((Cell::new(from_x as i32, from_y as i32), Cell::new(to_x as i32, to_y as i32), optimal))
    };
    for path in scenarios {
        let map = Map::from_moving_ai(&fs::read_to_string(path.with_extension("")).unwrap()).unwrap();
        let mut problems: Vec<Problem> = fs::read_to_string(&path).unwrap().lines().filter_map(problem).collect();
        problems.retain(|(from, to, optimal)| map.is_walkable(*from) && map.is_walkable(*to) && *optimal > 0.0);
        assert_routes_are_short(&path.display().to_string(), &map, &problems, most);
    }
}
