//! Which teams have units in each tile of 16 x 16 cells, and whether any of those has not settled. Most units are far from any enemy, and
//! this spares them a search through hundreds of friends. Like the grid, the table wraps round the map.

/// A coarse coordinate has 8 bits below the cell.
const TILE_SHIFT: u32 = 8 + 4;
/// The bit of a tile, above those of the teams, for a unit that has not settled.
const RESTLESS: u32 = 1 << u16::BITS;

/// The layout of a table of tiles.
#[derive(Clone, Copy, Default)]
pub(crate) struct TileShape {
    mask: usize,
    row_length: usize,
}

impl TileShape {
    pub fn for_slots(slots: usize) -> Self {
        let tiles = (slots / 8).max(slots.clamp(16, 256)).next_power_of_two();
        Self { mask: tiles - 1, row_length: tiles.isqrt() | 1 }
    }

    pub fn tiles(self) -> usize {
        self.mask + 1
    }

    /// Combines each tile's value with those of the eight around it.
    pub fn spread<T: Copy>(self, values: &mut Vec<T>, spare: &mut Vec<T>, combine: impl Fn(T, T) -> T) {
        for step in [1, self.row_length] {
            spare.clone_from(values);
            for shift in [step, spare.len() - step] {
                let (head, tail) = spare.split_at(shift);
                let (front, back) = values.split_at_mut(tail.len());
                for (values, others) in [(front, tail), (back, head)] {
                    for (value, other) in values.iter_mut().zip(others) {
                        *value = combine(*value, *other);
                    }
                }
            }
        }
    }

    #[inline]
    fn index(self, column: i32, row: i32) -> usize {
        (row as usize).wrapping_mul(self.row_length).wrapping_add(column as usize) & self.mask
    }

    /// The tile that holds a coarse point.
    #[inline]
    pub fn index_at(self, x: i32, y: i32) -> usize {
        self.index(x >> TILE_SHIFT, y >> TILE_SHIFT)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Presence {
    shape: TileShape,
    /// A bit for each team, and [`RESTLESS`].
    tiles: Vec<u32>,
    /// 1 for each tile that has a restless unit in it or beside it. It may be empty.
    restless: Vec<u8>,
    spare: Vec<u8>,
}

impl Presence {
    pub fn clear(&mut self, slots: usize) {
        self.shape = TileShape::for_slots(slots);
        self.restless.clear();
        self.tiles.clear();
        self.tiles.resize(self.shape.tiles(), 0);
    }

    #[inline]
    pub fn mark(&mut self, x: i32, y: i32, team: u8, is_restless: bool) {
        let (index, bits) = (self.shape.index_at(x, y), 1 << team | (u32::from(is_restless) * RESTLESS));
        // Neighbours mark one tile, and would each wait for the last one's write.
        if self.tiles[index] & bits != bits {
            self.tiles[index] |= bits;
        }
    }

    /// Makes [`is_calm`](Self::is_calm) work, once all units are marked.
    pub fn find_calm(&mut self) {
        self.restless.extend(self.tiles.iter().map(|tile| u8::from(tile & RESTLESS != 0)));
        self.shape.spread(&mut self.restless, &mut self.spare, |a, b| a | b);
    }

    /// True only if no unit is restless within 16 cells of a coarse point.
    #[inline(always)]
    pub fn is_calm(&self, x: i32, y: i32) -> bool {
        self.restless.get(self.shape.index_at(x, y)) == Some(&0)
    }

    pub fn merge(&mut self, other: &Self) {
        for (tile, other) in self.tiles.iter_mut().zip(&other.tiles) {
            *tile |= other;
        }
    }

    /// False only if no other team has a unit within a coarse `reach` of a coarse point.
    #[inline]
    pub fn may_have_enemy(&self, x: i32, y: i32, reach: i32, team: u8) -> bool {
        let tiles = |centre: i32| (centre - reach) >> TILE_SHIFT..((centre + reach) >> TILE_SHIFT) + 1;
        tiles(y)
            .any(|row| tiles(x).any(|column| self.tiles[self.shape.index(column, row)] & !(1 << team | RESTLESS) != 0))
    }
}
