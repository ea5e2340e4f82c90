use super::{Body, CorridorSearch, Field, SizeClass, Terrain};
use crate::{
    math::{Fx, Vec2},
    rts::{Cell, Map},
};

/// Shows the routes that the simulation finds, without a match.
///
/// ```
/// use phalanx_engine::rts::{Cell, Map, RouteFinder};
///
/// let mut finder = RouteFinder::new(&Map::generate(128, 1)?);
/// let walk = finder.walk(Cell::new(1, 1), Cell::new(126, 126)).expect("all the ground is connected");
/// assert_eq!(walk.last(), Some(&Cell::new(126, 126).centre()));
/// # Ok::<(), phalanx_engine::SetupError>(())
/// ```
pub struct RouteFinder {
    terrain: Terrain,
    search: CorridorSearch,
}

impl RouteFinder {
    /// Analyses a map.
    pub fn new(map: &Map) -> Self {
        Self { terrain: Terrain::new(map, []), search: CorridorSearch::default() }
    }

    /// The nearest cell of the map's largest stretch of connected ground, if it has any ground.
    pub fn mainland_near(&self, cell: Cell) -> Option<Cell> {
        let layer = self.terrain.layer(SizeClass::SMALLEST);
        Some(layer.nearest_on(layer.largest_island()?, Cell::of(self.terrain.clamp(cell.centre()))))
    }

    /// Each position of a unit one cell wide that follows the flow field between the middles of two cells, a quarter
    /// of a cell at a time, sliding along walls. `None` if it does not get there.
    pub fn walk(&mut self, from: Cell, to: Cell) -> Option<Vec<Vec2>> {
        let (body, stride) = (Body::of(Fx::HALF), Fx::ratio(1, 4));
        let layer = self.terrain.layer(body.class);
        let island = |cell: Cell| layer.island_of(Some(cell).filter(|cell| self.terrain.contains(*cell))?);
        if island(from)? != island(to)? {
            return None;
        }
        let (route, _) = self.search.find(layer, to, 1, [from].into_iter());
        let field = Field::new(layer, &route);
        let (mut position, mut walk) = (from.centre(), Vec::new());
        // Far more steps than crossing every cell of the corridor takes.
        while walk.len() < route.sectors.len() << 12 {
            walk.push(position);
            let Some(direction) = field.at(Cell::of(position))?.direction else {
                walk.push(to.centre());
                return Some(walk);
            };
            position = self.terrain.slide(position, direction * stride, body);
        }
        None
    }
}
