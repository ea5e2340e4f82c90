//! The armies of [`Scene::battle`](super::Scene::battle), and their orders.

use std::ops::Range;

use phalanx_engine::{
    MAX_PLAYERS, MatchSetup, PlayerId, Rng, SetupError, TurnNumber,
    math::{Fx, Vec2},
};
use phalanx_rts::{Cell, Command, Map, RouteFinder, Rules, Selection, Setup, Unit, UnitId, World};

use crate::random::{choose_order, select};

const UNITS_PER_FIELD: u32 = 10_000;
const SIDES: u8 = 4;
/// That is 600 orders a minute for each side.
const TURNS_BETWEEN_ORDERS: u32 = 2;

/// A square part of the map, in which four sides fight each other.
struct Field {
    corner: Vec2,
    /// Each side's player, its units' ids and its start.
    sides: Vec<(PlayerId, Range<u32>, Vec2)>,
}

pub(super) struct Battle {
    fields: Vec<Field>,
    field_size: [u32; 2],
    rng: Rng,
}

impl Battle {
    /// A larger battle has more fields, so that its armies meet as soon as those of a smaller one.
    pub fn new(units: u32, map: Option<Map>) -> Result<(MatchSetup<Setup>, Self), SetupError> {
        let map = map.map_or_else(|| Map::generate(Setup::battle_map_side(units), 0), Ok)?;
        let across = (4 * units / UNITS_PER_FIELD).isqrt().div_ceil(2).max(1);
        let (count, field_size) = (across * across, [map.width(), map.height()].map(|side| (side / across).max(1)));
        let (finder, players) = (RouteFinder::new(&map), (count * u32::from(SIDES)).min(MAX_PLAYERS.into()));
        let (mut armies, mut fields, mut next_id) = (Vec::new(), Vec::new(), 0);
        for index in 0..count {
            let corner =
                Vec2::from_ints((index % across * field_size[0]) as i32, (index / across * field_size[1]) as i32);
            let open = Map::open(field_size[0], field_size[1])?;
            let mut sides: Vec<(PlayerId, Range<u32>, Vec2)> = Vec::new();
            for mut army in Setup::battle(open, Rules::built_in(), SIDES, (units + index) / count)?.armies {
                let cell = finder.mainland_near(Cell::of(corner + army.at));
                army.at = cell.ok_or_else(|| SetupError::new("the map has no ground"))?.centre();
                army.player = PlayerId(((index * u32::from(SIDES) + u32::from(army.player.0)) % players) as u8);
                let first = sides.pop_if(|side| side.0 == army.player).map_or(next_id, |side| side.1.start);
                next_id += army.count;
                sides.push((army.player, first..next_id, army.at));
                armies.push(army);
            }
            fields.push(Field { corner, sides });
        }
        let mut setup = MatchSetup::new::<World>(players as u8, Setup::new(map, Rules::built_in(), armies));
        setup.terms.turn_limit = phalanx_engine::MAX_TURNS;
        Ok((setup, Self { fields, field_size, rng: Rng::new(0) }))
    }

    pub fn commands(&mut self, number: TurnNumber, world: &World) -> Vec<(PlayerId, Command)> {
        let (Self { fields, field_size, rng }, mut commands) = (self, Vec::new());
        for Field { corner, sides } in &*fields {
            let living = |ids: &Range<u32>| Vec::from_iter(ids.clone().filter_map(|id| world.unit(UnitId(id))));
            let armies = Vec::from_iter(sides.iter().map(|(_, ids, _)| living(ids)));
            for (side, (player, ..)) in sides
                .iter()
                .enumerate()
                .skip((number % TURNS_BETWEEN_ORDERS) as usize)
                .step_by(TURNS_BETWEEN_ORDERS as usize)
            {
                let Some(fog) = world.fog(*player) else { continue };
                let others = armies.iter().flatten().filter(|unit| unit.player != *player);
                let enemies: Vec<Unit> = others.filter(|unit| fog.shows(unit.position, Fx::HALF)).copied().collect();
                let starts =
                    sides.iter().filter(|it| it.0 != *player).map(|it| it.2).filter(|at| !fog.shows(*at, Fx::HALF));
                let anywhere =
                    *corner + Cell::new(rng.below(field_size[0]) as i32, rng.below(field_size[1]) as i32).centre();
                let units = Selection::new(select(rng, &armies[side])).ok().filter(|units| !units.is_empty());
                commands.extend(
                    units.map(|units| (*player, Command::new(units, choose_order(rng, anywhere, &enemies, starts)))),
                );
            }
        }
        commands.sort_by_key(|(player, _)| *player);
        commands
    }
}
