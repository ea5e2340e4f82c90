//! Which teams have units in each tile of 16 x 16 cells. Most units are far from any enemy, and this spares them a
//! search through hundreds of friends. Like the grid, the table wraps round the map.

/// A coarse coordinate has 8 bits below the cell.
const TILE_SHIFT: u32 = 8 + 4;

/// The layout of a table of tiles.
#[derive(Clone, Copy, Default)]
pub(crate) struct TileShape {
    mask: usize,
    row_length: usize,
}

impl TileShape {
    pub fn for_slots(slots: usize) -> Self {
        let tiles = (slots / 8).next_power_of_two().max(256);
        Self { mask: tiles - 1, row_length: tiles.isqrt() | 1 }
    }

    pub fn tiles(self) -> usize {
        self.mask + 1
    }

    pub fn row_length(self) -> usize {
        self.row_length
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
    /// A bit for each team.
    tiles: Vec<u16>,
}

impl Presence {
    pub fn clear(&mut self, slots: usize) {
        self.shape = TileShape::for_slots(slots);
        self.tiles.clear();
        self.tiles.resize(self.shape.tiles(), 0);
    }

    #[inline]
    pub fn mark(&mut self, x: i32, y: i32, team: u8) {
        let index = self.shape.index_at(x, y);
        // Neighbours mark one tile, and would each wait for the last one's write.
        if self.tiles[index] & 1 << team == 0 {
            self.tiles[index] |= 1 << team;
        }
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
        tiles(y).any(|row| tiles(x).any(|column| self.tiles[self.shape.index(column, row)] & !(1 << team) != 0))
    }
}
