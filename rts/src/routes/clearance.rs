//! How far each cell is from a wall.

use std::sync::Arc;

use crate::map::{Cell, Footprint};

/// Clearance is counted no farther than this, so a building changes it only nearby.
pub(crate) const MAX_CLEARANCE: u8 = 16;
const STRIP_WIDTH: usize = 8;

/// The distance from each cell to the nearest wall, where a diagonal step counts as one. A border of wall surrounds the
/// map, and any cell on the map or beside it may be asked for.
///
/// The cells lie in upright strips, so a cache line holds a square of them. Row by row, a crowd on a large map would
/// need a line and a page for each of its ranks. Copies share a strip until one of them changes it.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Clearance {
    last: Cell,
    strips: Vec<Arc<[u8]>>,
}

/// A cell's strip, and its index in that.
#[inline(always)]
fn locate(cell: Cell) -> (usize, usize) {
    let (x, y) = ((cell.x + 1) as usize, (cell.y + 1) as usize);
    (x / STRIP_WIDTH, y * STRIP_WIDTH + x % STRIP_WIDTH)
}

impl Clearance {
    pub fn new(width: i32, height: i32, is_open: impl Fn(Cell) -> bool) -> Self {
        let strip = |number: usize| {
            let cell = |index: usize| {
                Cell::new((number * STRIP_WIDTH + index % STRIP_WIDTH) as i32 - 1, (index / STRIP_WIDTH) as i32 - 1)
            };
            (0..STRIP_WIDTH * (height as usize + 2)).map(|index| is_open(cell(index)).into()).collect()
        };
        let strips = (0..(width as usize + 2).div_ceil(STRIP_WIDTH)).map(strip).collect();
        let mut clearance = Self { last: Cell::new(width - 1, height - 1), strips };
        clearance.measure_all();
        clearance
    }

    pub fn is_empty(&self) -> bool {
        self.strips.is_empty()
    }

    #[inline(always)]
    pub fn at(&self, cell: Cell) -> u8 {
        let (strip, index) = locate(cell);
        self.strips[strip][index]
    }

    /// Makes each cell of a square ground or wall. The cells around it must be [measured](Self::measure) afterwards.
    pub fn set_open(&mut self, square: Footprint, is_open: impl Fn(Cell) -> bool) {
        for cell in square.cells().filter(|cell| *cell == cell.clamped(Cell::default(), self.last)) {
            let (strip, index) = locate(cell);
            Arc::make_mut(&mut self.strips[strip])[index] = is_open(cell).into();
        }
    }

    pub fn measure_all(&mut self) {
        self.measure(Cell::default(), self.last);
    }

    /// Two passes, from opposite corners, give exact distances. Cells outside the window must be right.
    pub fn measure(&mut self, first: Cell, last: Cell) {
        let (first, last) = (first.most(Cell::default()), last.least(self.last));
        if first.x > last.x {
            return;
        }
        let (first_strip, last_strip) = (locate(first.offset(-1, 0)).0, locate(last.offset(1, 0)).0);
        let strips = self.strips[first_strip..=last_strip].iter_mut().map(Arc::make_mut).collect();
        let (mut window, count) = (Window { first_strip, strips }, (last.x - first.x + 1) as usize);
        for y in first.y..=last.y {
            window.pass(
                Cell::new(first.x, y),
                1,
                count,
                |old, nearest| if old == 0 { 0 } else { nearest.min(MAX_CLEARANCE) },
            );
        }
        for y in (first.y..=last.y).rev() {
            window.pass(Cell::new(last.x, y), -1, count, u8::min);
        }
    }
}

/// The strips that are being measured.
struct Window<'a> {
    first_strip: usize,
    strips: Vec<&'a mut [u8]>,
}

impl Window<'_> {
    #[inline(always)]
    fn cell(&mut self, x: i32, y: i32) -> &mut u8 {
        let (strip, index) = locate(Cell::new(x, y));
        &mut self.strips[strip - self.first_strip][index]
    }

    /// Updates each cell of a row from the neighbours that the pass has already visited, in this row and the previous
    /// one.
    #[inline(always)]
    fn pass(&mut self, Cell { mut x, y }: Cell, step: i32, count: usize, update: impl Fn(u8, u8) -> u8) {
        let (mut beside, mut behind, mut level) =
            (*self.cell(x - step, y), *self.cell(x - step, y - step), *self.cell(x, y - step));
        for _ in 0..count {
            let ahead = *self.cell(x + step, y - step);
            let cell = self.cell(x, y);
            beside = update(*cell, beside.min(behind.min(level).min(ahead)) + 1);
            (*cell, behind, level, x) = (beside, level, ahead, x + step);
        }
    }
}
