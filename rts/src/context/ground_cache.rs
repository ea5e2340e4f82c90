//! The terrain, as it is and as each team knows it, kept in step with the buildings and deposits of a world.

use std::sync::Arc;

use phalanx_engine::{Workers, math::Vec2};

use super::{seats::Seats, type_table::TypeTable};
use crate::{
    map::{Footprint, PlaceIndex},
    neighbours::Grid,
    routes::Terrain,
    rules::UnitTypeId,
    world::{KnownStructures, Units, World, flag},
};

/// A building or a deposit.
#[derive(Clone, Copy, PartialEq)]
struct Placed {
    /// Its slot, or its id if it is only remembered. Lists of them ascend by this.
    key: u32,
    owner: u8,
    kind: UnitTypeId,
    is_finished: bool,
    at: Vec2,
}

/// The entries that only the first list has, and those that only the second has.
fn differences(old: &[Placed], new: &[Placed]) -> [Vec<Placed>; 2] {
    let (mut gone, mut added, mut old) = (Vec::new(), Vec::new(), old.iter().peekable());
    for placed in new {
        gone.extend(std::iter::from_fn(|| old.next_if(|other| other.key <= placed.key && *other != placed)));
        added.extend(old.next_if_eq(&placed).is_none().then_some(*placed));
    }
    gone.extend(old);
    [gone, added]
}

fn remembered(memory: &KnownStructures) -> Vec<Placed> {
    let rows = (0..memory.len()).map(|index| memory.row(index));
    rows.map(|it| Placed {
        key: it.id,
        owner: it.owner,
        kind: UnitTypeId(it.kind),
        is_finished: true,
        at: Vec2::new(it.x, it.y),
    })
    .collect()
}

#[derive(Clone)]
struct TeamGround {
    /// What the other fields were computed from, besides the team's own buildings.
    memory: KnownStructures,
    /// There is none if the team knows the true terrain.
    terrain: Option<Arc<Terrain>>,
    /// The rows of its memory that are deposits.
    deposits: PlaceIndex,
}

#[derive(Clone)]
pub(crate) struct GroundCache {
    /// What the terrain, the buildings and the depots were computed from.
    structures: Vec<Placed>,
    terrain: Arc<Terrain>,
    buildings: Grid,
    is_grid_stale: bool,
    /// The slots of each player's depots.
    depots: Vec<PlaceIndex>,
    /// The slots of the unfinished buildings, ascending.
    unfinished: Vec<u32>,
    teams: Vec<TeamGround>,
}

impl GroundCache {
    /// With `is_hidden`, each team gets a terrain of its own.
    pub fn new(terrain: Terrain, seats: &Seats, is_hidden: bool) -> Self {
        let terrain = Arc::new(terrain);
        let team = TeamGround {
            memory: KnownStructures::default(),
            terrain: is_hidden.then(|| terrain.clone()),
            deposits: PlaceIndex::default(),
        };
        Self {
            structures: Vec::new(),
            terrain,
            buildings: Grid::default(),
            is_grid_stale: false,
            depots: vec![PlaceIndex::default(); seats.player_count()],
            unfinished: Vec::new(),
            teams: vec![team; seats.team_count()],
        }
    }

    /// The ground that bodies move on.
    #[inline]
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The ground that a team plans on. Whoever has no team gets the true one.
    #[inline]
    pub fn known_to(&self, team: u8) -> &Arc<Terrain> {
        self.teams.get(usize::from(team)).and_then(|team| team.terrain.as_ref()).unwrap_or(&self.terrain)
    }

    /// The buildings as of the last [`refresh_grid`](Self::refresh_grid).
    #[inline]
    pub fn buildings(&self) -> &Grid {
        &self.buildings
    }

    pub fn depots_of(&self, owner: u8) -> &PlaceIndex {
        &self.depots[usize::from(owner)]
    }

    pub fn deposits_known_to(&self, team: u8) -> &PlaceIndex {
        &self.teams[usize::from(team)].deposits
    }

    pub fn unfinished(&self) -> &[u32] {
        &self.unfinished
    }

    /// It reads every slot, so it is done once a turn and not for each change.
    pub fn refresh_grid(&mut self, units: &Units, types: &TypeTable, seats: &Seats, workers: &Workers) {
        // A search that stops early depends on the layout, which must therefore not depend on when it was made.
        if std::mem::take(&mut self.is_grid_stale)
            || !self.structures.is_empty() && !self.buildings.suits(units.slots())
        {
            self.buildings.rebuild(units, (&units.flags, flag::BUILDING), types.stats(), seats.teams(), workers);
        }
    }

    /// Updates the cache for this world. It tells `changed` of each team whose terrain has changed, and the squares that
    /// were blocked or freed there.
    pub fn sync(&mut self, world: &World, types: &TypeTable, seats: &Seats, mut changed: impl FnMut(u8, &[Footprint])) {
        let rules = types.rules();
        let square = |placed: &Placed| Footprint::around(placed.at, types.stats()[usize::from(placed.kind.0)].size);
        let change = |terrain: &mut Arc<Terrain>, lists: &[Vec<Placed>; 2]| {
            let [gone, new] =
                lists.each_ref().map(|list| Vec::from_iter(list.iter().filter(|it| !rules[it.kind].open).map(square)));
            if gone == new { Vec::new() } else { Arc::make_mut(terrain).change(&gone, &new) }
        };
        let built = self.sync_structures(world, types);
        let truly_changed = built.as_ref().map(|lists| change(&mut self.terrain, lists));
        for ((number, ground), team) in (0..).zip(&mut self.teams).zip(&world.teams) {
            let learnt = ground.sync_memory(&team.memory, types);
            let squares = match &mut ground.terrain {
                None => truly_changed.clone().unwrap_or_default(),
                Some(_) if built.is_none() && learnt.is_none() => continue,
                Some(terrain) => {
                    let mut lists = learnt.unwrap_or_default();
                    for (list, built) in lists.iter_mut().zip(built.iter().flatten()) {
                        list.extend(built.iter().filter(|it| seats.teams()[usize::from(it.owner)] == number));
                    }
                    change(terrain, &lists)
                }
            };
            if !squares.is_empty() {
                changed(number, &squares);
            }
        }
    }

    /// Returns the structures that have gone and those that have come, if there are any.
    fn sync_structures(&mut self, world: &World, types: &TypeTable) -> Option<[Vec<Placed>; 2]> {
        let units = &world.units;
        let present = world.structure_slots().map(|slot| Placed {
            key: slot as u32,
            owner: units.owner[slot],
            kind: units.type_of(slot),
            is_finished: !units.has(slot, flag::UNFINISHED),
            at: units.position(slot),
        });
        if present.clone().eq(self.structures.iter().copied()) {
            return None;
        }
        let old = std::mem::replace(&mut self.structures, present.collect());
        let (lists, is_depot) = (differences(&old, &self.structures), |it: &&Placed| types.rules()[it.kind].depot);
        for (owner, depots) in (0..).zip(&mut self.depots) {
            if lists.iter().flatten().filter(is_depot).any(|it| it.owner == owner) {
                let own = self.structures.iter().filter(|it| it.owner == owner).filter(is_depot);
                *depots = PlaceIndex::new(own.map(|it| (it.at, it.key)));
            }
        }
        self.unfinished = self.structures.iter().filter(|it| !it.is_finished).map(|it| it.key).collect();
        self.is_grid_stale = true;
        Some(lists)
    }
}

impl TeamGround {
    /// Returns the structures that the team has forgotten and those that it has learnt of, if there are any.
    fn sync_memory(&mut self, memory: &KnownStructures, types: &TypeTable) -> Option<[Vec<Placed>; 2]> {
        let old = &self.memory;
        if (&old.id, &old.kind, &old.x, &old.y) == (&memory.id, &memory.kind, &memory.x, &memory.y) {
            return None;
        }
        let (old, new) = (remembered(old), remembered(memory));
        let deposits = (0..).zip(&new).filter(|(_, it)| types.rules()[it.kind].resource().is_some());
        self.deposits = PlaceIndex::new(deposits.map(|(row, it)| (it.at, row)));
        self.memory.clone_from(memory);
        Some(differences(&old, &new))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_entry_goes_and_comes() {
        let placed = |(key, kind): (u32, u8)| Placed {
            key,
            owner: 0,
            kind: UnitTypeId(kind),
            is_finished: true,
            at: Vec2::ZERO,
        };
        let (old, new) = ([(1, 0), (2, 0), (4, 0), (9, 0)].map(placed), [(2, 0), (3, 0), (4, 1)].map(placed));
        let keys = differences(&old, &new).map(|list| Vec::from_iter(list.iter().map(|it| it.key)));
        assert_eq!(keys, [vec![1, 4, 9], vec![3, 4]]);
    }
}
