//! Packs each army around its point, on ground that its units can walk between.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    stats::Stats,
    units::{Units, flag},
};
use crate::{
    MAX_PLAYERS, SetupError,
    math::Vec2,
    rts::{
        Army, Cell, MAX_MAP_SIDE, Setup,
        ground::{SizeClass, Terrain},
    },
};

/// An army spreads past those placed before it, so many on one point would take quadratic time. This many cells may
/// be searched in all.
const MAX_SEARCHED_CELLS: usize = 40_000_000;

pub(super) fn place(setup: &Setup, kinds: &[u8], stats: &[Stats; 256], terrain: &Terrain) -> Result<Units, SetupError> {
    let mut units = Units::empty_slots(setup.armies.iter().map(|army| army.count as usize).sum());
    let (width, height) = terrain.size();
    let cells = (width * height) as usize;
    let mut ground =
        Ground { terrain, width, taken: vec![false; cells], seen: vec![false; cells], budget: MAX_SEARCHED_CELLS };
    let (mut slot, mut ranks) = (0, [0u8; MAX_PLAYERS as usize]);
    for (index, (army, &kind)) in setup.armies.iter().zip(kinds).enumerate() {
        let body = stats[usize::from(kind)].body;
        let within_cell = army.at - Cell::of(army.at).centre();
        let mut cells = ground.claim(army, body.class).map_err(|cause| SetupError::new(cause).in_entry(index))?;
        // Neighbours get near ids, which keeps selections short and a unit's neighbours close in memory.
        cells.sort_by_cached_key(|cell| hilbert_index(*cell));
        for cell in cells {
            Vec2 { x: units.x[slot], y: units.y[slot] } = terrain.clear_of_walls(cell.centre() + within_cell, body);
            units.hp[slot] = setup.rules.types[usize::from(kind)].hp as i32;
            (units.owner[slot], units.kind[slot]) = (army.player.0, kind);
            let rank = &mut ranks[army.player.index()];
            (units.flags[slot], *rank) = (*rank & flag::PHASE, rank.wrapping_add(1));
            slot += 1;
        }
    }
    Ok(units)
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

struct Ground<'a> {
    terrain: &'a Terrain,
    width: i32,
    taken: Vec<bool>,
    /// All false between armies.
    seen: Vec<bool>,
    budget: usize,
}

impl Ground<'_> {
    fn index(&self, cell: Cell) -> usize {
        (cell.y * self.width + cell.x) as usize
    }

    /// The nearest free cells to the army's point, nearest first.
    fn claim(&mut self, army: &Army, class: SizeClass) -> Result<Vec<Cell>, String> {
        let wanted = Cell::of(army.at);
        let start = if self.terrain.fits(wanted, class) {
            Some(wanted)
        } else {
            let layer = self.terrain.layer(class);
            self.spend(layer.region_count() / 16)?;
            layer.nearest_with_room(army.count, wanted)
        };
        let mut frontier: BinaryHeap<Reverse<(i32, Cell)>> = start.map(|cell| Reverse((0, cell))).into_iter().collect();
        let mut seen: Vec<usize> = start.map(|cell| self.index(cell)).into_iter().collect();
        seen.iter().for_each(|index| self.seen[*index] = true);
        let mut claimed = Vec::new();
        while claimed.len() < army.count as usize {
            let (Some(Reverse((_, cell))), Some(start)) = (frontier.pop(), start) else {
                let (count, name, at, room) = (army.count, &army.unit_type, army.at, claimed.len());
                return Err(format!(
                    "{count} of {name:?} do not fit around [{}, {}]: there is room for {room}",
                    at.x, at.y
                ));
            };
            self.spend(1)?;
            if self.occupy(cell, class) {
                claimed.push(cell);
            }
            for next in cell.sides().into_iter().filter(|next| self.terrain.fits(*next, class)) {
                let index = self.index(next);
                if !std::mem::replace(&mut self.seen[index], true) {
                    seen.push(index);
                    frontier.push(Reverse((next.distance_squared(start), next)));
                }
            }
        }
        seen.iter().for_each(|index| self.seen[*index] = false);
        Ok(claimed)
    }

    /// Takes the square of cells that a unit of this class covers, if all of it is free.
    fn occupy(&mut self, cell: Cell, class: SizeClass) -> bool {
        let (rings, side) = (i32::from(class.0), class.width() as usize);
        let (corner, width) = (self.index(cell.offset(-rings, -rings)), self.width as usize);
        let rows = (0..side).map(|row| corner + row * width..corner + row * width + side);
        let free = !self.taken[self.index(cell)] && rows.clone().all(|row| !self.taken[row].contains(&true));
        if free {
            rows.for_each(|row| self.taken[row].fill(true));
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
