//! The terrain and the grid of buildings, kept in step with the buildings and deposits of a world.

use std::sync::Arc;

use phalanx_engine::Workers;

use super::{seats::Seats, type_table::TypeTable};
use crate::{
    map::{Footprint, Map},
    neighbours::Grid,
    routes::Terrain,
    rules::UnitTypeId,
    world::{Units, flag},
};

#[derive(Clone)]
pub(crate) struct GroundCache {
    /// The slot, the owner, the type and the square of each structure that the other fields were computed from.
    structures: Vec<(u32, u8, UnitTypeId, Footprint)>,
    terrain: Arc<Terrain>,
    buildings: Grid,
}

impl GroundCache {
    pub fn new(map: &Map) -> Self {
        Self { structures: Vec::new(), terrain: Arc::new(Terrain::new(map)), buildings: Grid::default() }
    }

    #[inline]
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    #[inline]
    pub fn buildings(&self) -> &Grid {
        &self.buildings
    }

    /// Updates the cache for the structures in `slots`. Returns the squares that were blocked or freed, or `None` if
    /// the cache was up to date.
    pub fn sync(
        &mut self,
        units: &Units,
        slots: &[u32],
        types: &TypeTable,
        seats: &Seats,
        workers: &Workers,
    ) -> Option<Vec<Footprint>> {
        let entry = |slot: &u32| {
            let index = *slot as usize;
            let size = types.stats()[usize::from(units.kind[index])].size;
            (*slot, units.owner[index], units.type_of(index), Footprint::around(units.position(index), size))
        };
        if slots.iter().map(entry).eq(self.structures.iter().copied()) {
            return None;
        }
        self.structures = slots.iter().map(entry).collect();
        self.buildings.rebuild(units, flag::BUILDING, types.stats(), seats.teams(), workers);
        let solid = self.structures.iter().filter(|(_, _, kind, _)| !types.rules()[*kind].open);
        Some(Arc::make_mut(&mut self.terrain).set_obstacles(solid.map(|(.., square)| *square).collect()))
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_building_blocks_the_ground_until_it_is_gone() {
        let rules = crate::rules::Rules::built_in();
        let (kind, _) = rules.iter().find(|(_, unit)| unit.is_building() && !unit.open).unwrap();
        let (types, seats) = (TypeTable::new(&rules, Default::default()), Seats::new(&[0], 1, std::iter::empty()));
        let (mut units, cell) = (Units::default(), crate::map::Cell::new(8, 8));
        units.grow_to(1);
        (units.x[0], units.y[0], units.owner[0], units.kind[0]) = (cell.centre().x, cell.centre().y, 0, kind.0);
        let mut cache = GroundCache::new(&Map::open(16, 16).unwrap());
        let mut sync = |slots: &[u32]| {
            let changed = cache.sync(&units, slots, &types, &seats, &Workers::single());
            (changed.map(|squares| squares.len()), cache.terrain().fits(cell, crate::map::SizeClass::SMALLEST))
        };
        assert_eq!([sync(&[0]), sync(&[0]), sync(&[])], [(Some(1), false), (None, false), (Some(1), true)]);
    }
}
