//! How far each cell is from a wall.

use crate::map::Cell;

/// Clearance is counted no farther than this, so a building changes it only nearby.
pub(crate) const MAX_CLEARANCE: u8 = 16;
const STRIP_WIDTH: usize = 8;

/// The distance from each cell to the nearest wall, where a diagonal step counts as one. A border of wall surrounds the
/// map, and any cell on the map or beside it may be asked for.
///
/// The cells lie in upright strips, so a cache line holds a square of them. Row by row, a crowd on a large map would
/// need a line and a page for each of its ranks.
#[derive(Clone, PartialEq)]
pub(crate) struct Clearance {
    width: i32,
    height: i32,
    strip_cells: usize,
    cells: Vec<u8>,
}

impl Clearance {
    /// A map of this size in which every cell is a wall.
    pub fn new(width: i32, height: i32) -> Self {
        let strip_cells = STRIP_WIDTH * (height as usize + 2);
        Self { width, height, strip_cells, cells: vec![0; (width as usize + 2).div_ceil(STRIP_WIDTH) * strip_cells] }
    }

    #[inline(always)]
    fn index(&self, x: i32, y: i32) -> usize {
        let (x, y) = ((x + 1) as usize, (y + 1) as usize);
        x / STRIP_WIDTH * self.strip_cells + y * STRIP_WIDTH + x % STRIP_WIDTH
    }

    #[inline(always)]
    pub fn at(&self, cell: Cell) -> u8 {
        self.cells[self.index(cell.x, cell.y)]
    }

    /// Makes a cell ground or wall. The cells around it must be [measured](Self::measure) afterwards.
    #[inline]
    pub fn set_open(&mut self, cell: Cell, is_open: bool) {
        if (0..self.width).contains(&cell.x) && (0..self.height).contains(&cell.y) {
            let index = self.index(cell.x, cell.y);
            self.cells[index] = is_open.into();
        }
    }

    pub fn measure_all(&mut self) {
        self.measure(Cell::new(0, 0), Cell::new(self.width, self.height));
    }

    /// Two passes, from opposite corners, give exact distances. Cells outside the window must be right.
    pub fn measure(&mut self, first: Cell, last: Cell) {
        let (columns, rows) =
            (first.x.max(0)..=last.x.min(self.width - 1), first.y.max(0)..=last.y.min(self.height - 1));
        if columns.is_empty() {
            return;
        }
        let (left, right, count) = (*columns.start(), *columns.end(), columns.count());
        for y in rows.clone() {
            self.pass(
                Cell::new(left, y),
                1,
                count,
                |old, nearest| if old == 0 { 0 } else { nearest.min(MAX_CLEARANCE) },
            );
        }
        for y in rows.rev() {
            self.pass(Cell::new(right, y), -1, count, u8::min);
        }
    }

    /// Updates each cell of a row from the neighbours that the pass has already visited, in this row and the previous
    /// one.
    #[inline(always)]
    fn pass(&mut self, Cell { mut x, y }: Cell, step: i32, count: usize, update: impl Fn(u8, u8) -> u8) {
        let mut beside = self.at(Cell::new(x - step, y));
        let [mut behind, mut level] = [x - step, x].map(|x| self.at(Cell::new(x, y - step)));
        for _ in 0..count {
            let (index, ahead) = (self.index(x, y), self.at(Cell::new(x + step, y - step)));
            beside = update(self.cells[index], beside.min(behind.min(level).min(ahead)) + 1);
            (self.cells[index], behind, level, x) = (beside, level, ahead, x + step);
        }
    }
}
