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

    /// `units` gives each one's coarse `x`, `y` and radius, but may leave out those whose radius is at most `smallest`.
    pub fn rebuild(&mut self, slots: usize, smallest: i32, units: impl Iterator<Item = (i32, i32, i32)>) {
        self.shape = TileShape::for_slots(slots);
        self.largest.clear();
        self.largest.resize(self.shape.tiles(), smallest as i16);
        for (x, y, radius) in units.filter(|(.., radius)| *radius > smallest) {
            let largest = &mut self.largest[self.shape.index_at(x, y)];
            *largest = (radius as i16).max(*largest);
        }
        self.shape.spread(&mut self.largest, &mut self.spare, i16::max);
    }

    /// At least the coarse radius of any unit within 16 cells of a coarse point, if the table is in use.
    #[inline]
    pub fn largest_near(&self, x: i32, y: i32) -> Option<i32> {
        (!self.largest.is_empty()).then(|| self.largest[self.shape.index_at(x, y)].into())
    }
}
