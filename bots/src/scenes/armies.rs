//! The scenes with large armies.

use phalanx_engine::{MatchSetup, PlayerId, Rng, SetupError, Turn, TurnNumber, math::Vec2};
use phalanx_rts::{
    Army, Cell, Command, MAX_MAP_SIDE, MAX_UNITS, Map, Order, Point, RouteFinder, Rules, Selection, Setup, UnitId,
    World,
};

use super::battle::Battle;

const WARM_UP_TURNS: TurnNumber = 12;
const GROUP_SIZE: u32 = 200;
const TURNS_BETWEEN_ORDERS: u32 = 200;
/// A march draws this many places, and sends each group to the first of them that is far away.
const PLACES: usize = 256;

/// A match and its commands, for measuring one simulation.
pub struct Scene {
    setup: MatchSetup<Setup>,
    orders: Orders,
}

enum Orders {
    Once { turn: TurnNumber, commands: Vec<(PlayerId, Command)> },
    March { groups: Vec<Selection>, places: Vec<Cell>, far: i32, rng: Rng },
    Battle(Battle),
}

impl Scene {
    /// Two teams of soldiers in alternating ranks a cell apart, all on attack-move. Each has an enemy in range, and
    /// none has time to die.
    pub fn melee(units: u32) -> Result<Self, SetupError> {
        check_count(units, 2)?;
        let rank_length = units.isqrt();
        let side = rank_length + 34;
        let mut rules = Rules::built_in();
        let soldier = rules.find("soldier")?;
        rules.types[usize::from(soldier.0)].hp = 1_000_000_000;
        let team_of = |unit: u32| PlayerId((unit / rank_length % 2) as u8);
        let place = |unit: u32| Cell::new((16 + unit / rank_length) as i32, (16 + unit % rank_length) as i32).centre();
        let armies = (0..units).map(|unit| Army::new(team_of(unit), "soldier", 1, place(unit))).collect();
        let charges = [(PlayerId(0), side), (PlayerId(1), 0)].map(|(team, x)| {
            let order = Order::AttackMove(Point::near(Vec2::from_ints(x as i32, side as i32 / 2)));
            (team, Command::new(select((0..units).filter(|unit| team_of(*unit) == team)), order))
        });
        let setup = MatchSetup::new::<World>(2, Setup::new(Map::open(side, side)?, rules, armies));
        Ok(Self { setup, orders: Orders::Once { turn: 0, commands: charges.into() } })
    }

    /// One player's soldiers in groups of 200, all over a map. Every 200 turns, each group in its turn is sent to a
    /// place at least half the map's side away. Without a map, one is generated with 26 cells or more for each unit.
    pub fn march(units: u32, map: Option<Map>) -> Result<Self, SetupError> {
        check_count(units, 1)?;
        let side = (units * 26).isqrt().next_power_of_two().clamp(128, MAX_MAP_SIDE);
        let map = map.map_or_else(|| Map::generate(side, 0), Ok)?;
        let (finder, mut rng) = (RouteFinder::new(&map), Rng::new(0));
        let mut place = || {
            let cell = Cell::new(rng.below(map.width()) as i32, rng.below(map.height()) as i32);
            finder.mainland_near(cell).ok_or_else(|| SetupError::new("the map has no ground"))
        };
        let ranges = (0..units).step_by(GROUP_SIZE as usize).map(|first| first..units.min(first + GROUP_SIZE));
        let army =
            |ids: std::ops::Range<u32>| Ok(Army::new(PlayerId(0), "soldier", ids.len() as u32, place()?.centre()));
        let armies = ranges.clone().map(army).collect::<Result<_, SetupError>>()?;
        let places = (0..PLACES).map(|_| place()).collect::<Result<_, _>>()?;
        let far = map.width().max(map.height()) as i32 / 2;
        let orders = Orders::March { groups: ranges.map(select).collect(), places, far, rng };
        Ok(Self { setup: MatchSetup::new::<World>(1, Setup::new(map, Rules::built_in(), armies)), orders })
    }

    /// The [march](Self::march), in which only one group in ten gets orders. The others rest.
    pub fn rest(units: u32, map: Option<Map>) -> Result<Self, SetupError> {
        let mut scene = Self::march(units, map)?;
        if let Orders::March { groups, .. } = &mut scene.orders {
            *groups = std::mem::take(groups).into_iter().step_by(10).collect();
        }
        Ok(scene)
    }

    /// The soldiers of the [march](Self::march), who are all sent to the middle of the map in the first measured turn.
    pub fn converge(units: u32, map: Option<Map>) -> Result<Self, SetupError> {
        let setup = Self::march(units, map)?.setup;
        let map = &setup.game.map;
        let middle = Cell::new(map.width() as i32 / 2, map.height() as i32 / 2);
        let goal = RouteFinder::new(map).mainland_near(middle).unwrap_or(middle);
        let command = Command::new(select(0..units), Order::Move(Point::near(goal.centre())));
        Ok(Self { setup, orders: Orders::Once { turn: WARM_UP_TURNS, commands: vec![(PlayerId(0), command)] } })
    }

    /// Four armies of soldiers, knights and tanks on a map of rooms and chokes, which march, collide and die. Each gets 600 orders a
    /// minute, of the kind that the bot `random` gives. The map has one such battle for about each 10,000 units, among up to 16 players.
    pub fn battle(units: u32, map: Option<Map>) -> Result<Self, SetupError> {
        check_count(units, 4)?;
        Battle::new(units, map).map(|(setup, battle)| Self { setup, orders: Orders::Battle(battle) })
    }

    /// The match to start.
    pub fn setup(&self) -> &MatchSetup<Setup> {
        &self.setup
    }

    /// The turns to run before measuring.
    pub fn warm_up_turns(&self) -> TurnNumber {
        match self.orders {
            Orders::Once { .. } => WARM_UP_TURNS,
            Orders::March { .. } => TURNS_BETWEEN_ORDERS,
            Orders::Battle(_) => 0,
        }
    }

    /// The commands of the next turn, given the state before it.
    pub fn turn(&mut self, number: TurnNumber, world: &World) -> Turn<Command> {
        let commands = match &mut self.orders {
            Orders::Once { turn, commands } if *turn == number => std::mem::take(commands),
            Orders::Once { .. } => Vec::new(),
            Orders::Battle(battle) => battle.commands(number, world),
            Orders::March { groups, places, far, rng } => {
                let first_due = |turn: u32| (turn * groups.len() as u32).div_ceil(TURNS_BETWEEN_ORDERS) as usize;
                let turn = number % TURNS_BETWEEN_ORDERS;
                let send = |group: &Selection| {
                    let from = Cell::of(world.unit(group.iter().next()?)?.position);
                    let shortfall = |to: &&Cell| (far.pow(2) - (to.x - from.x).pow(2) - (to.y - from.y).pow(2)).max(0);
                    let drawn = places.iter().cycle().skip(rng.below(PLACES as u32) as usize).take(PLACES);
                    let to = Point::near(drawn.min_by_key(shortfall)?.centre());
                    Some((PlayerId(0), Command::new(group.clone(), Order::Move(to))))
                };
                groups[first_due(turn)..first_due(turn + 1)].iter().filter_map(send).collect()
            }
        };
        Turn::new(number, commands)
    }
}

fn check_count(units: u32, least: u32) -> Result<(), SetupError> {
    if (least..=MAX_UNITS).contains(&units) {
        return Ok(());
    }
    Err(SetupError::new(format!("this scene needs from {least} to {MAX_UNITS} units, not {units}")))
}

pub(super) fn select(ids: impl Iterator<Item = u32>) -> Selection {
    Selection::new(ids.map(UnitId)).expect("the number of units was checked")
}
