//! Finds the routes that the simulation would take, for bots and tools that have no match.

use phalanx_engine::math::{Fx, Vec2};

use super::{
    corridor::{CorridorSearch, RouteLimits},
    field::Field,
    terrain::Terrain,
};
use crate::{
    map::{Body, Cell, Footprint, Map, Medium, SizeClass},
    revision::Behaviour,
};

/// Shows the routes that the simulation finds, without a match. They are the newest revision's, so it is for bots and
/// screens, and not for a game's `step`.
///
/// ```
/// use phalanx_engine::math::{Fx, Vec2};
/// use phalanx_rts::{Cell, Map, RouteFinder};
///
/// let mut map = Map::open(16, 16)?;
/// for y in 0..12 {
///     map.set_walkable(Cell::new(8, y), false);
/// }
/// let corners = RouteFinder::new(&map).route(Vec2::from_ints(2, 2), Vec2::from_ints(14, 2), Fx::HALF);
/// assert!(corners.iter().any(|corner| corner.y > Fx::from_int(12)));
/// # Ok::<(), phalanx_engine::SetupError>(())
/// ```
pub struct RouteFinder {
    medium: Medium,
    terrain: Terrain,
    search: CorridorSearch,
}

impl RouteFinder {
    /// Analyses a map.
    pub fn new(map: &Map) -> Self {
        Self::for_medium(map, Medium::Land)
    }

    /// Analyses a map for units that move over this medium.
    pub fn for_medium(map: &Map, medium: Medium) -> Self {
        Self {
            medium,
            terrain: Terrain::for_mediums(map, |it| it == medium).for_behaviour(Behaviour::NEWEST),
            search: CorridorSearch::new(Behaviour::NEWEST),
        }
    }

    /// Blocks these squares, as buildings do, and frees those of an earlier call.
    pub fn set_obstacles(&mut self, squares: impl IntoIterator<Item = Footprint>) {
        self.terrain.set_obstacles(&Vec::from_iter(squares));
    }

    /// The nearest cell of the map's largest stretch of connected ground, if it has any ground.
    pub fn mainland_near(&self, cell: Cell) -> Option<Cell> {
        let layer = self.terrain.layer(SizeClass::SMALLEST.over(self.medium));
        Some(layer.nearest_on(layer.largest_island()?, Cell::of(self.terrain.clamp(cell.centre()))))
    }

    /// Each position of a unit one cell wide that follows the flow field between the middles of two cells, a quarter
    /// of a cell at a time, sliding along walls. `None` if it does not get there.
    pub fn walk(&mut self, from: Cell, to: Cell) -> Option<Vec<Vec2>> {
        self.walk_as(Body::of(Fx::HALF).over(self.medium), from, to)
    }

    /// The corners of the way that a unit of this radius takes, from the middle of the cell that holds `from`.
    ///
    /// As for an order, it ends as near to `to` as the ground allows. If such a unit cannot stand at `from`, the way
    /// starts at the nearest place where it can. It is empty if the map has none.
    pub fn route(&mut self, from: Vec2, to: Vec2, radius: Fx) -> Vec<Vec2> {
        let body = Body::of(radius.clamp(Fx::ZERO, Fx::from_int(3))).over(self.medium);
        let (layer, [from, to]) =
            (self.terrain.layer(body.class), [from, to].map(|it| Cell::of(self.terrain.clamp(it))));
        let start = if self.terrain.fits(from, body.class) { Some(from) } else { layer.nearest_with_room(1, from) };
        let ends = start.and_then(|start| Some((start, layer.nearest_on(layer.island_of(start)?, to))));
        let walk = ends.and_then(|(start, end)| self.walk_as(body, start, end)).unwrap_or_default();
        let mut corners: Vec<Vec2> = walk.first().copied().into_iter().collect();
        for pair in walk.windows(2) {
            let last = corners[corners.len() - 1];
            let cuts_across =
                !self.terrain.line_is_quick(last, pair[1], body.class) && !(pair[1] - last).is_within(Fx::from_int(4));
            if cuts_across || !self.terrain.line_is_clear(last, pair[1], body.class) {
                corners.push(pair[0]);
            }
        }
        corners.extend(walk.last());
        corners.dedup();
        corners
    }

    fn walk_as(&mut self, body: Body, from: Cell, to: Cell) -> Option<Vec<Vec2>> {
        let layer = self.terrain.layer(body.class);
        if layer.island_of(from)? != layer.island_of(to)? {
            return None;
        }
        let mut leg = |from: Cell| {
            self.search.begin(layer, to, [from].into_iter());
            self.search.advance(layer, u32::MAX);
            let route = self.search.finish(layer, RouteLimits { room: 1, in_legs: true, sectors: usize::MAX })?;
            Some(Field::new(layer, &route, Behaviour::NEWEST.always_arrives))
        };
        let (mut field, mut position, mut walk) = (leg(from)?, from.centre(), Vec::new());
        // Far more steps than crossing every cell of the island takes.
        while walk.len() as u64 <= u64::from(layer.island_of(to)?.cells) << 4 {
            walk.push(position);
            let cell = Cell::of(position);
            if field.at(cell).is_none_or(|flow| field.runs_out(&flow)) {
                field = leg(cell)?;
            }
            let Some(direction) = field.at(cell)?.direction else {
                walk.push(to.centre());
                return Some(walk);
            };
            position = self.terrain.slide(position, direction * Fx::ratio(1, 4), body);
        }
        None
    }
}
