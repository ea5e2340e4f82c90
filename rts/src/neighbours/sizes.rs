//! The largest unit near each tile of 16 x 16 cells, so that one giant does not widen everybody's search for
//! neighbours. Like the grid, the table wraps round the map.

use super::presence::TileShape;

#[derive(Clone, Default)]
pub(crate) struct Sizes {
    shape: TileShape,
    /// The largest coarse radius in each tile and the eight around it. It is empty while it is not in use.
    largest: Vec<i16>,
    spare: Vec<i16>,
}

impl Sizes {
    pub fn clear(&mut self) {
        self.largest.clear();
    }

    /// `units` gives each one's coarse `x`, `y` and radius, and `smallest` is the least of those radii.
    pub fn rebuild(&mut self, slots: usize, smallest: i32, units: impl Iterator<Item = (i32, i32, i32)>) {
        self.shape = TileShape::for_slots(slots);
        self.largest.clear();
        self.largest.resize(self.shape.tiles(), smallest as i16);
        for (x, y, radius) in units.filter(|(.., radius)| *radius > smallest) {
            let largest = &mut self.largest[self.shape.index_at(x, y)];
            *largest = (radius as i16).max(*largest);
        }
        for step in [1, self.shape.row_length()] {
            self.spare.clone_from(&self.largest);
            for shift in [step, self.spare.len() - step] {
                let (head, tail) = self.spare.split_at(shift);
                let (front, back) = self.largest.split_at_mut(tail.len());
                for (largest, others) in [(front, tail), (back, head)] {
                    for (largest, other) in largest.iter_mut().zip(others) {
                        *largest = (*other).max(*largest);
                    }
                }
            }
        }
    }

    /// At least the coarse radius of any unit within 16 cells of a coarse point, if the table is in use.
    #[inline]
    pub fn largest_near(&self, x: i32, y: i32) -> Option<i32> {
        (!self.largest.is_empty()).then(|| self.largest[self.shape.index_at(x, y)].into())
    }
}
