//! Which teams have units in each tile of 16 x 16 cells. Most units are far from any enemy, and this spares them a
//! search through hundreds of friends. Like the grid, the table wraps round the map.

/// A coarse coordinate has 8 bits below the cell.
const TILE_SHIFT: u32 = 8 + 4;

#[derive(Clone, Default)]
pub(crate) struct Presence {
    /// A bit for each team. The length is a power of two.
    tiles: Vec<u16>,
    row_length: usize,
}

impl Presence {
    pub fn clear(&mut self, slots: usize) {
        let tiles = (slots / 8).next_power_of_two().max(256);
        self.row_length = tiles.isqrt() | 1;
        self.tiles.clear();
        self.tiles.resize(tiles, 0);
    }

    #[inline]
    fn index(&self, column: i32, row: i32) -> usize {
        (row as usize).wrapping_mul(self.row_length).wrapping_add(column as usize) & (self.tiles.len() - 1)
    }

    #[inline]
    pub fn mark(&mut self, x: i32, y: i32, team: u8) {
        let index = self.index(x >> TILE_SHIFT, y >> TILE_SHIFT);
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
        tiles(y).any(|row| tiles(x).any(|column| self.tiles[self.index(column, row)] & !(1 << team) != 0))
    }
}
