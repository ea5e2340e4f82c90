//! Times sending a group across a map, in Phalanx and with one search of the A* of `pathfinding`.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use pathfinding::prelude::astar;
use phalanx::engine::{
    MatchSetup, PlayerId, Rng, Simulation, Turn, Workers,
    rts::{Army, Cell, Command, Map, Order, Point, RouteFinder, Rules, Selection, Setup, World},
};

use crate::common::{Failure, RUNS};

const TRIPS: usize = 40;
const GROUP_SIZE: u32 = 200;
const STRAIGHT: u32 = 100;
const DIAGONAL: u32 = 141;

/// The cost of the shortest path by A*, in 8 directions and without cutting corners.
fn search(map: &Map, from: Cell, to: Cell) -> Option<u32> {
    let is_open = |x: i32, y: i32| map.is_walkable(Cell::new(x, y));
    let steps = |&(x, y): &(i32, i32)| {
        let ways = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)].into_iter();
        ways.filter(move |(dx, dy)| is_open(x + dx, y + dy) && is_open(x + dx, y) && is_open(x, y + dy))
            .map(move |(dx, dy)| ((x + dx, y + dy), if dx * dy == 0 { STRAIGHT } else { DIAGONAL }))
    };
    let octile = |(x, y): &(i32, i32)| {
        let (dx, dy) = (x.abs_diff(to.x), y.abs_diff(to.y));
        STRAIGHT * dx.max(dy) + (DIAGONAL - STRAIGHT) * dx.min(dy)
    };
    astar(&(from.x, from.y), steps, octile, |at| *at == (to.x, to.y)).map(|(_, cost)| cost)
}

/// The best times of the whole turn that carries the order out, and of the search.
fn time_trip(map: &Map, from: Cell, to: Cell) -> Result<[Duration; 2], Failure> {
    let army = Army::new(PlayerId(0), "soldier", GROUP_SIZE, from.centre());
    let setup = MatchSetup::new::<World>(1, Setup::new(map.clone(), Rules::built_in(), vec![army]));
    let start = Simulation::<World>::start(&setup, &Workers::single())?;
    let units = Selection::new(start.state().units().map(|unit| unit.id))?;
    let turn = Turn::new(0, vec![(PlayerId(0), Command::new(units, Order::Move(Point::near(to.centre()))))]);
    let mut best = [Duration::MAX; 2];
    for _ in 0..RUNS {
        let mut simulation = start.clone();
        let began = Instant::now();
        simulation.step(&turn)?;
        let ordered = Instant::now();
        black_box(search(map, from, to)).ok_or("A* found no way")?;
        best = [best[0].min(ordered - began), best[1].min(ordered.elapsed())];
        if simulation.state().routes_pending() > 0 {
            return Err("the route took more than one turn".into());
        }
    }
    Ok(best)
}

pub fn compare(name: &str, map: &Map) -> Result<(), Failure> {
    let began = Instant::now();
    let finder = RouteFinder::new(map);
    let (analysis, mut rng) = (began.elapsed(), Rng::new(0));
    let mut place = || finder.mainland_near(Cell::new(rng.below(map.width()) as i32, rng.below(map.height()) as i32));
    let far = map.width().max(map.height()) as i32 / 2;
    let is_far = |(from, to): &(Cell, Cell)| (to.x - from.x).pow(2) + (to.y - from.y).pow(2) >= far.pow(2);
    let trips = (0..100 * TRIPS).filter_map(|_| place().zip(place())).filter(is_far).take(TRIPS);
    let times = trips.map(|(from, to)| time_trip(map, from, to)).collect::<Result<Vec<_>, _>>()?;
    let mean = |side: usize| times.iter().map(|it| it[side].as_secs_f64() * 1e3).sum::<f64>() / times.len() as f64;
    println!("{name}: {} trips, after {analysis:.1?} to analyse the map", times.len());
    println!("  phalanx {:.2} ms for {GROUP_SIZE} units, pathfinding {:.2} ms for one", mean(0), mean(1));
    Ok(())
}
