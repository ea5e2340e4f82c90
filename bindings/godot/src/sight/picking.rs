//! Finds units where they are drawn.

use godot::prelude::*;
use phalanx::{bots::render::RtsMatch, engine::rts::UnitTypeId};

use crate::{drawing::looks::width_of, seat_number, vector};

/// A unit, a building or a deposit that is drawn.
#[derive(Clone, Copy)]
pub struct Drawn {
    pub id: i64,
    pub player: i64,
    pub kind: UnitTypeId,
    pub position: Vector2,
    width: f32,
    is_unit: bool,
}

pub fn drawn(game: &mut RtsMatch) -> impl Iterator<Item = Drawn> {
    let kinds = game.briefing().into_iter().flat_map(|briefing| &briefing.rules.types);
    let shapes = Vec::from_iter(kinds.map(|kind| (width_of(kind), kind.is_unit())));
    let units = game.units();
    (0..units.ids.len()).map(move |row| {
        let (kind, owner) = (units.types[row], phalanx::engine::PlayerId(units.owners[row]));
        let ((width, is_unit), position) = (shapes[usize::from(kind)], vector(units.positions[row]));
        let (id, player) = (units.ids[row].into(), seat_number(Some(owner)));
        Drawn { id, player, kind: UnitTypeId(kind), position, width, is_unit }
    })
}

/// Of what covers a place, the nearest unit, or else the building or the deposit.
pub fn at(game: &mut RtsMatch, place: Vector2) -> Option<i64> {
    let offset = |it: &Drawn| (it.position.x - place.x).abs().max((it.position.y - place.y).abs());
    let covering = drawn(game).filter(|it| offset(it) <= it.width / 2.0);
    covering.min_by(|a, b| b.is_unit.cmp(&a.is_unit).then(offset(a).total_cmp(&offset(b)))).map(|it| it.id)
}

/// The units whose centres are in a polygon, or if there are none, the buildings and deposits. With -1 they are anybody's.
pub fn within(game: &mut RtsMatch, polygon: &[Vector2], player: i64) -> PackedInt64Array {
    let edges = || polygon.iter().zip(polygon.iter().cycle().skip(1));
    let is_inside = |Vector2 { x, y }: Vector2| {
        let crossed =
            edges().filter(|(a, b)| (a.y > y) != (b.y > y) && x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x));
        crossed.count() % 2 == 1
    };
    let inside = drawn(game).filter(|it| (player == -1 || it.player == player) && is_inside(it.position));
    let (units, others): (Vec<_>, _) = inside.partition(|it| it.is_unit);
    if units.is_empty() { others } else { units }.iter().map(|it| it.id).collect()
}
