//! Times blocks of soldiers that cross each other in the open, in Phalanx and with the ORCA of `dodgy_2d`.

use std::{
    borrow::Cow,
    time::{Duration, Instant},
};

use dodgy_2d::{Agent, AvoidanceOptions, Vec2 as Point2};
use phalanx::engine::{
    MatchSetup, PlayerId, Simulation, Turn, Workers,
    math::Vec2,
    rts::{Army, Command, Map, Order, Point, Rules, Selection, Setup, UnitId, World},
};

use crate::common::{Failure, RUNS};

const SIDE: usize = 512;
const GROUPS: u32 = 50;
const GROUP_SIZE: u32 = 200;
const TURNS: u32 = 400;
/// The radius and the speed are those of the built-in soldier. The rate is in turns a second.
const RADIUS: f32 = 0.5;
const SPEED: f32 = 4.0;
const RATE: f32 = 20.0;
/// ORCA avoids the nearest few agents within this distance. `dodgy_2d` leaves finding them to its user.
const NEIGHBOUR_RANGE: f32 = 2.0;
const MOST_NEIGHBOURS: usize = 10;

/// The blocks of one column walk along x and those of the next along y, so they meet at right angles.
fn start_and_offset(group: u32) -> (Vec2, Vec2) {
    let (column, row) = (group as i32 % 7, group as i32 / 7);
    let way = if column % 2 == 0 { Vec2::from_ints(200, 0) } else { Vec2::from_ints(0, 200) };
    (Vec2::from_ints(30 + 35 * column, 30 + 35 * row), way)
}

fn places(world: &World) -> Vec<Point2> {
    world.units().map(|unit| unit.position.to_f32().into()).collect()
}

fn walk_in_phalanx(mut simulation: Simulation<World>) -> Result<(Duration, Vec<Point2>), Failure> {
    let order = |group: u32| {
        let (units, (start, way)) = (group * GROUP_SIZE..(group + 1) * GROUP_SIZE, start_and_offset(group));
        Ok((PlayerId(0), Command::new(Selection::new(units.map(UnitId))?, Order::Move(Point::near(start + way)))))
    };
    let mut commands = (0..GROUPS).map(order).collect::<Result<_, Failure>>()?;
    let began = Instant::now();
    for number in 0..TURNS {
        simulation.step(&Turn::new(number, std::mem::take(&mut commands)))?;
    }
    Ok((began.elapsed(), places(simulation.state())))
}

/// Points in square buckets of the side `NEIGHBOUR_RANGE`, each a linked list.
struct Grid {
    first: Vec<Option<u32>>,
    next: Vec<Option<u32>>,
}

impl Grid {
    const ACROSS: usize = SIDE / NEIGHBOUR_RANGE as usize;

    fn bucket(at: Point2) -> usize {
        let [x, y] = (at / NEIGHBOUR_RANGE).to_array().map(|part| (part as usize).clamp(1, Self::ACROSS - 2));
        y * Self::ACROSS + x
    }

    fn of(points: impl Iterator<Item = Point2>) -> Self {
        let mut first = vec![None; Self::ACROSS.pow(2)];
        let next = points.zip(0..).map(|(at, index)| first[Self::bucket(at)].replace(index)).collect();
        Self { first, next }
    }

    fn around(&self, at: Point2, mut visit: impl FnMut(usize)) {
        for row in [0, 1, 2].map(|row| Self::bucket(at) + row * Self::ACROSS - Self::ACROSS - 1) {
            for mut entry in self.first[row..row + 3].iter().copied() {
                while let Some(index) = entry {
                    visit(index as usize);
                    entry = self.next[index as usize];
                }
            }
        }
    }
}

fn walk_with_orca(starts: &[Point2], goals: &[Point2]) -> (Duration, Vec<Point2>) {
    let agent = |&position| Agent { position, velocity: Point2::ZERO, radius: RADIUS, avoidance_responsibility: 1.0 };
    let mut agents = Vec::from_iter(starts.iter().map(agent));
    let options = AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 0.5, obstacle_time_horizon: 0.5 };
    let began = Instant::now();
    for _ in 0..TURNS {
        let grid = Grid::of(agents.iter().map(|agent| agent.position));
        let mut near = Vec::new();
        let velocities = Vec::from_iter(agents.iter().zip(goals).enumerate().map(|(index, (agent, goal))| {
            let distance = |other: &Agent| other.position.distance_squared(agent.position);
            near.clear();
            grid.around(agent.position, |other| {
                if other != index && distance(&agents[other]) < NEIGHBOUR_RANGE * NEIGHBOUR_RANGE {
                    near.push(Cow::Borrowed(&agents[other]));
                }
            });
            if near.len() > MOST_NEIGHBOURS {
                near.select_nth_unstable_by(MOST_NEIGHBOURS, |a, b| distance(a).total_cmp(&distance(b)));
                near.truncate(MOST_NEIGHBOURS);
            }
            let preferred = (*goal - agent.position).normalize_or_zero() * SPEED;
            agent.compute_avoiding_velocity(&near, &[], preferred, SPEED, 1.0 / RATE, &options)
        }));
        for (agent, velocity) in agents.iter_mut().zip(velocities) {
            (agent.position, agent.velocity) = (agent.position + velocity / RATE, velocity);
        }
    }
    (began.elapsed(), agents.iter().map(|agent| agent.position).collect())
}

/// The distance from each unit to its nearest neighbour, up to `NEIGHBOUR_RANGE`, in ascending order.
fn spacings(places: &[Point2]) -> Vec<f32> {
    let grid = Grid::of(places.iter().copied());
    let mut spacings = vec![NEIGHBOUR_RANGE; places.len()];
    for (index, (at, least)) in places.iter().zip(&mut spacings).enumerate() {
        grid.around(*at, |other| *least = if other == index { *least } else { least.min(at.distance(places[other])) });
    }
    spacings.sort_by(f32::total_cmp);
    spacings
}

pub fn compare() -> Result<(), Failure> {
    let armies = (0..GROUPS).map(|group| Army::new(PlayerId(0), "soldier", GROUP_SIZE, start_and_offset(group).0));
    let setup = Setup::new(Map::open(SIDE as u32, SIDE as u32)?, Rules::built_in(), armies.collect());
    let simulation = Simulation::<World>::start(&MatchSetup::new::<World>(1, setup), &Workers::single())?;
    let starts = places(simulation.state());
    let way = |unit: u32| Point2::from(start_and_offset(unit / GROUP_SIZE).1.to_f32());
    let goals = Vec::from_iter(starts.iter().zip(0..).map(|(start, unit)| *start + way(unit)));

    let mut runs = [("phalanx", Vec::new()), ("dodgy_2d", Vec::new())];
    for _ in 0..RUNS {
        runs[0].1.push(walk_in_phalanx(simulation.clone())?);
        runs[1].1.push(walk_with_orca(&starts, &goals));
    }
    println!("{} units cross for {TURNS} turns", starts.len());
    for (name, runs) in runs {
        let (time, ends) = runs.into_iter().min_by_key(|(time, _)| *time).ok_or("there was no run")?;
        let (count, spacings) = (ends.len(), spacings(&ends));
        let cost = time.as_nanos() as f32 / (count as u32 * TURNS) as f32;
        let gained = (0..count).map(|unit| (ends[unit] - starts[unit]).dot(way(unit as u32).normalize()));
        let pace = 100.0 * gained.sum::<f32>() / count as f32 / (SPEED * TURNS as f32 / RATE);
        let (median, low) = (spacings[count / 2], spacings[count / 100]);
        println!(
            "  {name:9} {cost:5.0} ns a unit a turn, {pace:.0}% of full speed, spacing {median:.2} (1%: {low:.2})"
        );
    }
    Ok(())
}
