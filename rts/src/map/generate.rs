//! The built-in map: rooms with rocks, joined by chokes.

use phalanx_engine::{Rng, SetupError};

use super::{cell::Cell, walls::Map};

const ROOM: i32 = 64;
const WALL_HALF_WIDTH: i32 = 2;

impl Map {
    /// A square map of rooms about 64 cells wide, with rocks in them and gaps of 4 to 12 cells in their walls.
    ///
    /// It looks the same when turned half round, and all its ground is connected.
    pub fn generate(side: u32, seed: u64) -> Result<Self, SetupError> {
        let mut builder = Builder { map: Self::open(side, side)?, rng: Rng::new(seed), side: side as i32 };
        let rooms = (builder.side + ROOM / 2) / ROOM;
        let edges: Vec<i32> = (0..=rooms).map(|room| builder.side * room / rooms.max(1)).collect();
        let spans = || edges.windows(2).map(|pair| (pair[0], pair[1]));
        let walls = || edges.iter().take(rooms as usize).skip(1).flat_map(|at| [(*at, false), (*at, true)]);
        for (across, down) in spans().flat_map(|across| spans().map(move |down| (across, down))) {
            builder.rock(across, down);
        }
        for (at, upright) in walls() {
            builder.paint_wall(at, (0, side as i32), upright, WALL_HALF_WIDTH, false);
        }
        for ((at, upright), span) in walls().flat_map(|wall| spans().map(move |span| (wall, span))) {
            builder.gap(at, span, upright);
        }
        builder.fill_pockets();
        Ok(builder.map)
    }
}

struct Builder {
    map: Map,
    rng: Rng,
    side: i32,
}

impl Builder {
    fn paint(&mut self, cell: Cell, walkable: bool) {
        self.map.set_walkable(cell, walkable);
        self.map.set_walkable(Cell::new(self.side - 1 - cell.x, self.side - 1 - cell.y), walkable);
    }

    fn paint_wall(&mut self, at: i32, (from, to): (i32, i32), upright: bool, half_width: i32, walkable: bool) {
        for (along, across) in (from..to).flat_map(|along| (at - half_width..at + half_width).map(move |a| (along, a)))
        {
            self.paint(if upright { Cell::new(across, along) } else { Cell::new(along, across) }, walkable);
        }
    }

    /// Places one rock in a room. It keeps 6 cells from the walls, so that it never narrows a gap.
    fn rock(&mut self, across: (i32, i32), down: (i32, i32)) {
        let radius = self.rng.between(2, 6);
        let margin = radius + WALL_HALF_WIDTH + 6;
        let [x, y] = [across, down].map(|(from, to)| self.rng.between(from + margin, to - margin));
        for cell in (-radius..=radius).flat_map(|dy| (-radius..=radius).map(move |dx| Cell::new(x + dx, y + dy))) {
            if cell.distance_squared(Cell::new(x, y)) < radius * (radius + 1) {
                self.paint(cell, false);
            }
        }
    }

    fn gap(&mut self, at: i32, (from, to): (i32, i32), upright: bool) {
        let width = self.rng.between(4, 12);
        let start = self.rng.between(from + 6, to - 6 - width);
        // One cell deeper than the wall, which its mirror image may have thickened.
        self.paint_wall(at, (start, start + width), upright, WALL_HALF_WIDTH + 1, true);
    }

    /// Turns each single cell that rocks have enclosed into wall, so that all ground is connected.
    fn fill_pockets(&mut self) {
        let side = self.side;
        for cell in (0..side).flat_map(|y| (0..side).map(move |x| Cell::new(x, y))) {
            if side > 1 && self.map.is_walkable(cell) && !cell.sides().iter().any(|next| self.map.is_walkable(*next)) {
                self.paint(cell, false);
            }
        }
    }
}
