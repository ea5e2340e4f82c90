//! Short ways to set up, drive and measure a match.

use std::ops::Range;

use phalanx_engine::{
    Game, MatchSetup, PlayerId, Rng, Simulation, Turn, Workers,
    math::{Fx, Vec2},
    state::StateHash,
};
use phalanx_rts::{
    Army, CREEPS, Cell, Command, Event, Map, Medium, NEUTRAL, Order, Player, Point, Query, Refusal, Rules, Selection,
    Setup, Unit, UnitId, UnitTypeId, World,
};

pub type Place = (f64, f64);

pub fn vec2((x, y): Place) -> Vec2 {
    Vec2::from_bits((x * 65_536.0) as i32, (y * 65_536.0) as i32)
}

pub fn place(point: Vec2) -> Place {
    (point.x.into(), point.y.into())
}

pub fn distance(a: Place, b: Place) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

pub fn point(at: Place) -> Point {
    Point::near(vec2(at))
}

pub fn go(to: Place) -> Order {
    Order::Move(point(to))
}

pub fn charge(to: Place) -> Order {
    Order::AttackMove(point(to))
}

pub fn army(player: u8, unit_type: &str, count: u32, at: Place) -> Army {
    Army::new(PlayerId(player), unit_type, count, vec2(at))
}

pub fn deposit(unit_type: &str, at: Place) -> Army {
    army(NEUTRAL.0, unit_type, 1, at)
}

/// A built-in type.
pub fn kind(name: &str) -> UnitTypeId {
    Rules::built_in().find(name).unwrap()
}

pub fn build(name: &str, at: Place) -> Order {
    Order::Build(kind(name), point(at))
}

pub fn open(width: u32, height: u32) -> Map {
    Map::open(width, height).unwrap()
}

pub fn cells(xs: Range<i32>, ys: Range<i32>) -> impl Iterator<Item = Cell> {
    ys.flat_map(move |y| xs.clone().map(move |x| Cell::new(x, y)))
}

pub fn paint(map: &mut Map, xs: Range<i32>, ys: Range<i32>, walkable: bool) {
    for cell in cells(xs, ys) {
        map.set_walkable(cell, walkable);
    }
}

/// A map cut in two by a wall over the columns `xs`, with a gap at each `(first row, rows)`.
pub fn divided(width: u32, height: u32, xs: Range<i32>, gaps: &[(i32, i32)]) -> Map {
    let mut map = open(width, height);
    paint(&mut map, xs.clone(), 0..height as i32, false);
    for (first, rows) in gaps.iter() {
        paint(&mut map, xs.clone(), *first..first + rows, true);
    }
    map
}

/// A maze of passages one cell wide, with one way between any two of its `rooms` x `rooms` crossings.
pub fn maze(rooms: i32, seed: u64) -> Map {
    let (side, mut rng) = (2 * rooms + 1, Rng::new(seed));
    let mut map = open(side as u32, side as u32);
    paint(&mut map, 0..side, 0..side, false);
    let mut trail = vec![Cell::new(1, 1)];
    while let Some(&here) = trail.last() {
        map.set_walkable(here, true);
        let beyond = [(2, 0), (-2, 0), (0, 2), (0, -2)].map(|(x, y)| Cell::new(here.x + x, here.y + y));
        let fresh: Vec<Cell> = beyond.into_iter().filter(|it| map.contains(*it) && !map.is_walkable(*it)).collect();
        match fresh.get(rng.below(fresh.len() as u32) as usize) {
            Some(&next) => {
                map.set_walkable(Cell::new((here.x + next.x) / 2, (here.y + next.y) / 2), true);
                trail.push(next);
            }
            None => drop(trail.pop()),
        }
    }
    map
}

/// The built-in rules, and `dummy`: a soldier that does no damage and takes long to kill.
pub fn rules() -> Rules {
    rules_with("dummy", "radius = 0.5\nspeed = 4\nhp = 1000000\ndamage = 0\nrange = 0\nreload = 1")
}

/// [`rules`], with this much of each resource at the start.
pub fn rich(start: u32) -> Rules {
    let mut rules = rules();
    for resource in rules.resources.iter_mut() {
        resource.start = start;
    }
    rules
}

pub fn without_fog(mut rules: Rules) -> Rules {
    rules.fog = false;
    rules
}

pub fn rules_with(name: &str, keys: &str) -> Rules {
    Rules::from_toml(&format!("{}\n[units.{name}]\n{keys}", Rules::BUILT_IN_TOML)).unwrap()
}

pub fn setup(map: Map, rules: Rules, armies: Vec<Army>, rate: u32) -> MatchSetup<Setup> {
    let players = armies.iter().filter(|army| army.player < CREEPS).map(|army| army.player.0 + 1).max().unwrap();
    let mut setup = MatchSetup::new::<World>(players, Setup::new(map, rules, armies));
    setup.terms.rate = rate.try_into().unwrap();
    setup
}

/// The same match in another revision.
pub fn in_revision(revision: u32, mut setup: MatchSetup<Setup>) -> MatchSetup<Setup> {
    (setup.revision, setup.game.revision) = (revision, revision);
    setup
}

pub fn command(player: u8, ids: impl IntoIterator<Item = u32>, order: Order) -> (PlayerId, Command) {
    (PlayerId(player), Command::new(Selection::new(ids.into_iter().map(UnitId)).unwrap(), order))
}

pub struct Match {
    pub sim: Simulation<World>,
    pub setup: MatchSetup<Setup>,
    pub queued: Vec<(PlayerId, Command)>,
    /// Every event so far, apart from strikes.
    pub log: Vec<Event>,
}

impl Match {
    /// At 20 turns a second, with [`rules`].
    pub fn new(map: Map, armies: Vec<Army>) -> Self {
        Self::start(&setup(map, rules(), armies, 20))
    }

    pub fn start(setup: &MatchSetup<Setup>) -> Self {
        Self::with_workers(setup, &Workers::single())
    }

    pub fn with_workers(setup: &MatchSetup<Setup>, workers: &Workers) -> Self {
        Self {
            sim: Simulation::start(setup, workers).unwrap(),
            setup: setup.clone(),
            queued: Vec::new(),
            log: Vec::new(),
        }
    }

    pub fn world(&self) -> &World {
        self.sim.state()
    }

    pub fn unit(&self, id: u32) -> Unit {
        self.world().unit(UnitId(id)).expect("the unit is alive")
    }

    pub fn at(&self, id: u32) -> Place {
        place(self.unit(id).position)
    }

    /// Never empty, since anything would hold for all of none.
    pub fn places(&self) -> Vec<Place> {
        assert!(self.world().units().next().is_some(), "no unit is left");
        self.world().units().map(|unit| place(unit.position)).collect()
    }

    pub fn busy(&self) -> usize {
        self.world().units().filter(|unit| unit.is_busy()).count()
    }

    /// Gives an order in the next turn.
    pub fn order(&mut self, player: u8, ids: impl IntoIterator<Item = u32>, order: Order) {
        self.queued.push(command(player, ids, order));
    }

    /// Queues an order behind the units' others.
    pub fn then(&mut self, player: u8, ids: impl IntoIterator<Item = u32>, order: Order) {
        let (player, Command { units, .. }) = command(player, ids, order);
        self.queued.push((player, Command::queued(units, order)));
    }

    /// Gives an order and runs a turn. Returns why it was refused, if it was.
    pub fn attempt(&mut self, player: u8, ids: impl IntoIterator<Item = u32>, order: Order) -> Result<(), Refusal> {
        self.order(player, ids, order);
        self.log.clear();
        self.run(1);
        self.refusals().first().map_or(Ok(()), |reason| Err(*reason))
    }

    pub fn refusals(&self) -> Vec<Refusal> {
        self.log
            .iter()
            .filter_map(|it| if let Event::Refused { reason, .. } = it { Some(*reason) } else { None })
            .collect()
    }

    pub fn player(&self, player: u8) -> &Player {
        self.world().player(PlayerId(player)).unwrap()
    }

    /// The living units of a built-in type.
    pub fn all(&self, name: &str) -> Vec<Unit> {
        self.world().find(Query::all().of_type(self.setup.game.rules.find(name).unwrap())).collect()
    }

    pub fn step(&mut self) -> StateHash {
        let hash = self.sim.step(&Turn::new(self.sim.next_turn(), std::mem::take(&mut self.queued))).unwrap();
        self.log.extend(
            self.sim.events().iter().filter(|it| !matches!(it, Event::Fired { .. } | Event::Hit { .. })).cloned(),
        );
        hash
    }

    /// Steps, and checks the state.
    pub fn run(&mut self, turns: u32) {
        for _ in 0..turns {
            self.step();
            self.assert_sound();
        }
    }

    /// Runs at least one turn, and returns how many it took.
    #[track_caller]
    pub fn run_until(&mut self, limit: u32, mut done: impl FnMut(&Self) -> bool) -> u32 {
        for turns in 1..=limit {
            self.run(1);
            if done(self) {
                return turns;
            }
        }
        let busy: Vec<Unit> = self.world().units().filter(|unit| unit.is_busy()).take(4).collect();
        panic!("not done after {limit} turns; {} units have orders, such as {busy:?}", self.busy());
    }

    #[track_caller]
    pub fn finish_orders(&mut self, limit: u32) -> u32 {
        self.run_until(limit, |game| game.busy() == 0)
    }

    /// Runs until a turn moves nobody.
    #[track_caller]
    pub fn settle(&mut self, limit: u32) -> u32 {
        let mut before = self.places();
        self.run_until(limit, |game| std::mem::replace(&mut before, game.places()) == before)
    }

    /// The least distance between two centres, as a share of the two radii.
    pub fn tightest(&self) -> f64 {
        let bodies: Vec<_> = self.world().units().map(|it| (place(it.position), f64::from(self.radius(it)))).collect();
        let pairs = bodies.iter().enumerate().flat_map(|(index, a)| bodies[..index].iter().map(move |b| (a, b)));
        pairs.map(|(a, b)| distance(a.0, b.0) / (a.1 + b.1)).fold(f64::MAX, f64::min)
    }

    fn radius(&self, unit: Unit) -> Fx {
        self.setup.game.rules[unit.unit_type].radius()
    }

    /// The game's own check holds, and no body overlaps a wall by more than a hundredth of a cell.
    pub fn assert_sound(&self) {
        assert_eq!(self.world().check(self.sim.context()), Ok(()));
        let rules = &self.setup.game.rules;
        let solid = self.world().units().chain(self.world().deposits()).filter(|it| !rules[it.unit_type].open);
        let squares: Vec<_> = solid.filter_map(|it| it.footprint(rules)).collect();
        for unit in self.world().units().filter(|unit| rules[unit.unit_type].is_unit() && unit.inside().is_none()) {
            let medium = rules[unit.unit_type].medium;
            let is_wall = |cell: &Cell| {
                !self.setup.game.map.is_open_to(medium, *cell)
                    || medium != Medium::Air && squares.iter().any(|it| it.contains(*cell))
            };
            // Only a flyer's centre must be on the map.
            let radius = if medium == Medium::Air { Fx::ratio(1, 100) } else { self.radius(unit) };
            let (centre, radius) = (unit.position, radius - Fx::ratio(1, 100));
            let span = |middle: Fx| (middle - radius).floor()..(middle + radius).floor() + 1;
            for wall in cells(span(centre.x), span(centre.y)).filter(is_wall) {
                let nearest = |part: Fx, low: i32| part.clamp(Fx::from_int(low), Fx::from_int(low + 1));
                let gap = Vec2::new(nearest(centre.x, wall.x), nearest(centre.y, wall.y)) - centre;
                assert!(!gap.is_within(radius), "{unit:?} is in {wall:?} before turn {}", self.sim.next_turn());
            }
        }
    }
}
