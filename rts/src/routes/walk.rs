//! Finds which of a few places is the shortest walk away.

use std::{cmp::Reverse, collections::BinaryHeap};

use hashbrown::{HashMap, HashSet};

use super::{layer::Layer, search::octile, sector::RegionId};
use crate::map::{Cell, Footprint};

/// A walk of up to this many cells is measured cell by cell.
const SHORT_WALK: i32 = 48;
const WINDOW: i32 = 2 * SHORT_WALK + 1;
/// Visiting this many cells takes about as long as one step of a route search.
const CELLS_PER_STEP: usize = 4;
/// A longer walk is measured by regions, of which this many are visited at most.
const MAX_REGIONS: usize = 2048;

/// In the window, a cell that has been visited. Another value above 0 is the number of the square beside it, from 1.
const VISITED: u8 = u8::MAX;

impl Layer {
    /// Which of at most 254 squares a unit at `from` gets beside first, if that takes at most 48 cells. It adds its work to
    /// `steps`.
    pub fn nearest_by_short_walk(&self, from: Cell, squares: &[Footprint], steps: &mut u32) -> Option<usize> {
        let index_of = |cell: Cell| {
            let (x, y) = (cell.x - from.x + SHORT_WALK, cell.y - from.y + SHORT_WALK);
            ((0..WINDOW).contains(&x) && (0..WINDOW).contains(&y)).then_some((y * WINDOW + x) as usize)
        };
        let mut window = [0u8; (WINDOW * WINDOW) as usize];
        for (number, square) in squares.iter().enumerate().rev() {
            for index in square.adjacent_cells().filter_map(index_of) {
                window[index] = number as u8 + 1;
            }
        }
        let (mut wave, mut next_wave) = (vec![from], Vec::new());
        for distance in 0..SHORT_WALK {
            *steps += 1 + (wave.len() / CELLS_PER_STEP) as u32;
            for cell in wave.drain(..) {
                let Some(index) = index_of(cell) else { continue };
                match std::mem::replace(&mut window[index], VISITED) {
                    0 => {}
                    VISITED => continue,
                    number => return Some(usize::from(number) - 1),
                }
                let [left, right, up, down] = cell.sides().map(|side| self.region_at(side).is_some());
                let sides = [(left, -1, 0), (right, 1, 0), (up, 0, -1), (down, 0, 1)];
                let corners =
                    [(left && up, -1, -1), (right && up, 1, -1), (left && down, -1, 1), (right && down, 1, 1)];
                // With corners in every other round the wave is an octagon, which is near enough to a circle.
                let corners = corners.into_iter().filter(|(is_open, x, y)| {
                    distance % 2 == 1 && *is_open && self.region_at(cell.offset(*x, *y)).is_some()
                });
                let open = sides.into_iter().filter(|side| side.0).chain(corners).map(|(_, x, y)| cell.offset(x, y));
                next_wave.extend(open.filter(|next| index_of(*next).is_some_and(|index| window[index] != VISITED)));
            }
            std::mem::swap(&mut wave, &mut next_wave);
        }
        None
    }

    /// Like [`nearest_by_short_walk`](Self::nearest_by_short_walk), for walks of up to several hundred cells.
    pub fn nearest_by_walk(&self, from: Cell, squares: &[Footprint], steps: &mut u32) -> Option<usize> {
        if let Some(found) = self.nearest_by_short_walk(from, squares, steps) {
            return Some(found);
        }
        let mut square_beside: HashMap<RegionId, usize> = HashMap::new();
        for (number, square) in squares.iter().enumerate().rev() {
            square_beside.extend(square.adjacent_cells().filter_map(|cell| Some((self.region_at(cell)?, number))));
        }
        let (mut open, mut closed) = (BinaryHeap::from([Reverse((0, self.region_at(from)?))]), HashSet::new());
        while let Some(Reverse((cost, region))) = open.pop().filter(|_| closed.len() < MAX_REGIONS) {
            if let Some(found) = square_beside.get(&region) {
                return Some(*found);
            }
            if closed.insert(region) {
                *steps += 2;
                let (here, links) = self.links(region);
                let fresh = links.iter().filter(|link| !closed.contains(&link.region));
                open.extend(fresh.map(|link| Reverse((cost + octile(here, link.centre()), link.region))));
            }
        }
        None
    }
}
