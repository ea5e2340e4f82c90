//! Packs each army around its point, on ground that its units can walk between.

use std::{cmp::Reverse, collections::BinaryHeap};

use phalanx_engine::{Rng, SetupError};

use crate::{
    context::Context,
    map::{Cell, Footprint, MAX_MAP_SIDE, SizeClass},
    routes::Terrain,
    rules::UnitTypeId,
    setup::{Army, StartError},
    world::World,
};

/// An army spreads past those placed before it, so many on one point would take quadratic time. This many cells may
/// be searched in all.
const MAX_SEARCHED_CELLS: usize = 40_000_000;

impl World {
    /// Buildings and deposits get their ground first, though all are numbered in the order of the setup.
    pub(crate) fn place_armies(
        &mut self,
        context: &mut Context,
        armies: &[Army],
        kinds: &[UnitTypeId],
    ) -> Result<(), StartError> {
        let total: u32 = armies.iter().map(|army| army.count).sum();
        self.units.grow_to(total as usize);
        self.begin_slots(context);
        let (width, height) = context.terrain().size();
        let cells = (width * height) as usize;
        let mut ground = FreeGround {
            width,
            taken: vec![false; cells],
            seen: vec![false; cells],
            budget: MAX_SEARCHED_CELLS,
            regions: Default::default(),
        };
        for structures in [true, false] {
            let mut end = 0;
            for (index, (army, &kind)) in armies.iter().zip(kinds).enumerate() {
                let (stats, first) = (*context.stats(kind.0), end);
                end += army.count as usize;
                if (stats.size > 0) != structures {
                    continue;
                }
                let within_cell = army.at - Cell::of(army.at).centre();
                let side = if structures { stats.size } else { stats.body.class.width() as u8 };
                let square = |cell: Cell| Footprint::around(cell.centre() + within_cell, side);
                let claimed = ground.claim(context.terrain(), army, stats.body.class, square, self.rng.next_u64());
                let mut cells = claimed.map_err(|cause| StartError::in_army(index, SetupError::new(cause)))?;
                // Neighbours get near ids, which keeps selections short and a unit's neighbours close in memory.
                cells.sort_by_cached_key(|cell| hilbert_index(*cell));
                for (slot, cell) in (first..).zip(cells) {
                    let at = match structures {
                        true => square(cell).centre(),
                        false => context.terrain().clear_of_walls(cell.centre() + within_cell, stats.body),
                    };
                    self.fill_slot(context, slot, army.player.0, kind, at, Self::draw_phase);
                }
            }
            context.sync_structures(self);
            ground.regions = Default::default();
        }
        Ok(())
    }
}

/// The cell's place along a Hilbert curve over the largest map.
fn hilbert_index(Cell { mut x, mut y }: Cell) -> i32 {
    (0..MAX_MAP_SIDE.ilog2()).rev().fold(0, |index, bit| {
        let (right, low) = (x >> bit & 1, y >> bit & 1);
        if low == 0 {
            (x, y) = if right == 1 { (!y, !x) } else { (y, x) };
        }
        index << 2 | ((3 * right) ^ low)
    })
}

/// Tracks which cells the starting armies have taken.
struct FreeGround {
    width: i32,
    taken: Vec<bool>,
    /// The cells that the search for one army has visited. All are false between armies.
    seen: Vec<bool>,
    budget: usize,
    /// The number of regions for each size class, since the ground last changed.
    regions: [Option<usize>; SizeClass::COUNT],
}

impl FreeGround {
    fn index(&self, cell: Cell) -> usize {
        (cell.y * self.width + cell.x) as usize
    }

    /// The nearest cells to the army's point whose `square` is free. Chance decides between those that are equally
    /// near, so that no side of a mirrored battle starts in a better shape.
    fn claim(
        &mut self,
        terrain: &Terrain,
        army: &Army,
        class: SizeClass,
        square: impl Fn(Cell) -> Footprint,
        salt: u64,
    ) -> Result<Vec<Cell>, String> {
        let wanted = Cell::of(army.at);
        let start = if terrain.fits(wanted, class) {
            Some(wanted)
        } else {
            let layer = terrain.layer(class);
            let regions = *self.regions[class.index()].get_or_insert_with(|| layer.region_count());
            self.spend(regions / 16)?;
            layer.nearest_with_room(army.count, wanted)
        };
        let mut frontier: BinaryHeap<Reverse<(i32, u32, Cell)>> =
            start.map(|cell| Reverse((0, 0, cell))).into_iter().collect();
        let mut seen: Vec<usize> = start.map(|cell| self.index(cell)).into_iter().collect();
        for index in seen.iter() {
            self.seen[*index] = true;
        }
        let mut claimed = Vec::new();
        while claimed.len() < army.count as usize {
            let (Some(Reverse((.., cell))), Some(start)) = (frontier.pop(), start) else {
                let (count, name, at, room) = (army.count, &army.unit_type, army.at, claimed.len());
                return Err(format!(
                    "{count} of {name:?} do not fit around [{}, {}]: there is room for {room}",
                    at.x, at.y
                ));
            };
            self.spend(1)?;
            if self.occupy(terrain, square(cell), class.smallest()) {
                claimed.push(cell);
            }
            for next in cell.sides().into_iter().filter(|next| terrain.fits(*next, class)) {
                let index = self.index(next);
                if !std::mem::replace(&mut self.seen[index], true) {
                    seen.push(index);
                    let tie_break = Rng::stream(salt, index as u64).next_u64() as u32;
                    frontier.push(Reverse((next.distance_squared(start), tie_break, next)));
                }
            }
        }
        for index in seen.iter() {
            self.seen[*index] = false;
        }
        Ok(claimed)
    }

    /// Takes a square, if all of it is free ground.
    fn occupy(&mut self, terrain: &Terrain, square: Footprint, class: SizeClass) -> bool {
        let free = square.cells().all(|cell| terrain.admits(cell, class) && !self.taken[self.index(cell)]);
        for cell in square.cells().filter(|_| free) {
            let index = self.index(cell);
            self.taken[index] = true;
        }
        free
    }

    fn spend(&mut self, cells: usize) -> Result<(), String> {
        self.budget = self.budget.checked_sub(cells).ok_or_else(|| {
            format!("the armies overlap so much that placing them searched {MAX_SEARCHED_CELLS} cells: spread them out")
        })?;
        Ok(())
    }
}
