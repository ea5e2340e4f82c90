//! Finds the building that an army must break to get somewhere.

use std::collections::BTreeMap;

use phalanx_engine::math::{Fx, Vec2};

use super::{islands::Island, layer::Layer};
use crate::map::{Cell, Footprint, PlaceIndex};

/// The centres of two squares that touch are at most this far apart, even when both are grown for the largest unit.
const TOUCHING: Fx = Fx::from_int(22);
/// The work of looking round one square, in steps of a route search.
const STEPS_PER_SQUARE: u32 = 8;

impl Layer {
    /// The first of `squares` on the way from `from` to `to` that passes through the fewest of them. There is none if
    /// no square is in the way, or if breaking them would not help. The squares are as this size class sees them.
    ///
    /// It adds its work to `steps`.
    pub fn square_to_break(&self, squares: &[Footprint], from: Vec2, to: Vec2, steps: &mut u32) -> Option<usize> {
        let (home, beyond) = (self.island_of(Cell::of(from))?, self.island_of(Cell::of(to)));
        let islands_beside = |square: Footprint| square.adjacent_cells().filter_map(|cell| self.island_of(cell));
        let is_at_hand = |index: &usize| islands_beside(squares[*index]).any(|island| island == home);
        let mut front: Vec<usize> = (0..squares.len()).filter(|index| squares[*index].contains(Cell::of(to))).collect();
        *steps += squares.len() as u32 / 16;
        if beyond == Some(home) || front.iter().any(is_at_hand) {
            return None;
        }

        *steps += STEPS_PER_SQUARE * squares.len() as u32;
        let mut squares_beside: BTreeMap<Island, Vec<usize>> = BTreeMap::new();
        for (index, square) in squares.iter().enumerate() {
            for island in islands_beside(*square) {
                let list = squares_beside.entry(island).or_default();
                list.extend(Some(index).filter(|index| list.last() != Some(index)));
            }
        }
        let places = PlaceIndex::new((0..).zip(squares).map(|(index, square)| (square.centre(), index)));
        // It goes back from the goal, one layer of buildings at a time.
        front.extend(beyond.and_then(|island| squares_beside.remove(&island)).unwrap_or_default());
        let mut is_seen = vec![false; squares.len()];
        while !front.is_empty() {
            front.retain(|index| !std::mem::replace(&mut is_seen[*index], true));
            let way_through =
                |index: &usize| [from, to].map(|end| i64::from((squares[*index].centre() - end).length().to_bits()));
            if let Some(first) =
                front.iter().copied().filter(is_at_hand).min_by_key(|it| (way_through(it).iter().sum::<i64>(), *it))
            {
                return Some(first);
            }
            for square in std::mem::take(&mut front).into_iter().map(|index| squares[index]) {
                *steps += STEPS_PER_SQUARE;
                front.extend(islands_beside(square).filter_map(|island| squares_beside.remove(&island)).flatten());
                let near = places.within(square.centre(), TOUCHING).map(|(_, index)| index as usize);
                let touches = |other: Footprint| {
                    square.grown(1).overlaps(other) && square.adjacent_cells().any(|it| other.contains(it))
                };
                front.extend(near.filter(|index| !is_seen[*index] && touches(squares[*index])));
            }
        }
        None
    }
}
