//! The map with its buildings: where a body fits, how it slides along walls, and which lines are clear.

#![expect(clippy::disallowed_types, reason = "a `OnceLock` here holds a cache, which any thread fills alike")]

use std::sync::OnceLock;

use phalanx_engine::math::{Fx, Vec2};

use super::{
    clearance::{Clearance, MAX_CLEARANCE},
    layer::Layer,
};
use crate::map::{Body, Cell, Footprint, Map, SizeClass};

/// A line that needs more probes than this counts as blocked, which bounds the cost of looking along it.
const MAX_PROBES: usize = 192;

/// The map with its buildings and deposits. It does not depend on the order in which they were added and removed.
#[derive(Clone)]
pub(crate) struct Terrain {
    map: Map,
    width: i32,
    height: i32,
    clearance: Clearance,
    /// The layer of each size class, made when it is first needed.
    layers: [OnceLock<Layer>; SizeClass::COUNT],
    /// The squares that buildings and deposits block, sorted.
    obstacles: Vec<Footprint>,
}

impl Terrain {
    pub fn new(map: &Map) -> Self {
        let (width, height) = (map.width() as i32, map.height() as i32);
        let mut clearance = Clearance::new(width, height);
        for y in 0..height {
            for cell in (0..width).map(|x| Cell::new(x, y)) {
                clearance.set_open(cell, map.is_walkable(cell));
            }
        }
        clearance.measure_all();
        Self { map: map.clone(), width, height, clearance, layers: Default::default(), obstacles: Vec::new() }
    }

    /// The ground without buildings and deposits.
    pub fn map(&self) -> &Map {
        &self.map
    }

    pub fn layer(&self, class: SizeClass) -> &Layer {
        let fits = |cell: Cell| self.fits(cell, class);
        self.layers[usize::from(class.0)].get_or_init(|| Layer::new(self.width, self.height, fits))
    }

    /// Blocks these squares and no others. Returns those that came or went.
    pub fn set_obstacles(&mut self, mut wanted: Vec<Footprint>) -> Vec<Footprint> {
        wanted.sort_unstable();
        let missing = |from: &[Footprint], of: &[Footprint]| -> Vec<Footprint> {
            of.iter().copied().filter(|square| from.binary_search(square).is_err()).collect()
        };
        let (gone, new) = (missing(&wanted, &self.obstacles), missing(&self.obstacles, &wanted));
        let changed = [&gone[..], &new].concat();
        for cell in gone.iter().flat_map(|square| square.cells()) {
            self.clearance.set_open(cell, self.map.is_walkable(cell));
        }
        // A square that has gone may have shared cells with one that stays.
        let to_block = if gone.is_empty() { &new } else { &wanted };
        for cell in to_block.iter().flat_map(|square| square.cells()) {
            self.clearance.set_open(cell, false);
        }
        self.obstacles = wanted;

        if changed.len() * (2 * usize::from(MAX_CLEARANCE)).pow(2) > (self.width * self.height) as usize {
            self.clearance.measure_all();
        } else {
            let windows = changed.iter().map(|square| square.grown(MAX_CLEARANCE));
            for window in windows {
                self.clearance.measure(window.corner(), window.last());
            }
        }
        let mut layers = std::mem::take(&mut self.layers);
        for (class, layer) in (0..).map(SizeClass).zip(&mut layers) {
            if let Some(layer) = layer.get_mut().filter(|_| !changed.is_empty()) {
                layer.update(changed.iter().map(|square| square.grown(class.0)), |cell| self.fits(cell, class));
            }
        }
        self.layers = layers;
        changed
    }

    pub fn size(&self) -> (i32, i32) {
        (self.width, self.height)
    }

    pub fn contains(&self, cell: Cell) -> bool {
        (0..self.width).contains(&cell.x) && (0..self.height).contains(&cell.y)
    }

    /// The point itself, or the nearest one on the map.
    pub fn clamp(&self, point: Vec2) -> Vec2 {
        let inside = |part: Fx, side: i32| part.clamp(Fx::ZERO, Fx::from_int(side) - Fx::from_bits(1));
        Vec2::new(inside(point.x, self.width), inside(point.y, self.height))
    }

    /// Whether a unit of this class can have its centre in `cell`, which must be on the map or beside it.
    #[inline]
    pub fn fits(&self, cell: Cell, class: SizeClass) -> bool {
        self.clearance.at(cell) > class.0
    }

    /// Like [`fits`](Self::fits), for any cell.
    #[inline]
    pub fn admits(&self, cell: Cell, class: SizeClass) -> bool {
        self.contains(cell) && self.fits(cell, class)
    }

    /// Moves a body by less than a cell along each axis, and returns where it ends up.
    #[inline(always)]
    pub fn slide(&self, from: Vec2, by: Vec2, body: Body) -> Vec2 {
        let wanted = from + by;
        if self.clearance.at(Cell::of(wanted)) > body.class.0 + 1 {
            return wanted;
        }
        self.slide_near_walls(from, wanted, body)
    }

    #[inline(never)]
    fn slide_near_walls(&self, from: Vec2, wanted: Vec2, body: Body) -> Vec2 {
        let fits = |point: Vec2| self.fits(Cell::of(point), body.class);
        let (along_x, along_y) = (Vec2::new(wanted.x, from.y), Vec2::new(from.x, wanted.y));
        let centre = match (fits(along_x), fits(along_y)) {
            (false, false) => from,
            _ if fits(wanted) => wanted,
            (true, true) if (wanted.y - from.y).abs() > (wanted.x - from.x).abs() => along_y,
            (true, _) => along_x,
            (false, true) => along_y,
        };
        self.clear_of_walls(centre, body)
    }

    /// The nearest point in the same cell where the body overlaps no wall.
    pub fn clear_of_walls(&self, centre: Vec2, body: Body) -> Vec2 {
        let cell = Cell::of(centre);
        let from_middle = centre - cell.centre();
        let [side_x, side_y] = [from_middle.x, from_middle.y].map(|part| if part < Fx::ZERO { -1 } else { 1 });
        // How far the centre is from the nearer edge on each axis. Only the three cells at that corner can be touched.
        let mut gap = Vec2::new(Fx::HALF - from_middle.x.abs(), Fx::HALF - from_middle.y.abs());
        let blocked = |x: i32, y: i32| !self.fits(cell.offset(x, y), body.class);
        let (blocked_x, blocked_y) = (blocked(side_x, 0), blocked(0, side_y));
        if blocked_x || blocked_y {
            gap.x = if blocked_x { gap.x.max(body.margin) } else { gap.x };
            gap.y = if blocked_y { gap.y.max(body.margin) } else { gap.y };
        } else if blocked(side_x, side_y) && body.margin > Fx::ZERO && gap.is_within(body.margin) {
            // A body that meets a corner dead on would balance there for ever.
            let tilt = |lean: bool| Fx::from_bits(if lean { 1 << 11 } else { 0 });
            let away = Vec2::new((gap.x + tilt(gap.x == gap.y)).max(tilt(true)), gap.y.max(tilt(true)));
            gap = away.direction_and_length().0 * body.margin;
        }
        cell.centre() + Vec2::new((Fx::HALF - gap.x) * side_x, (Fx::HALF - gap.y) * side_y)
    }

    /// Along each axis: 1 away from a wall that the body touches, fading to 0 a quarter of a cell off.
    #[inline]
    pub fn away_from_walls(&self, centre: Vec2, body: Body) -> Vec2 {
        let cell = Cell::of(centre);
        if self.clearance.at(cell) > body.class.0 + 1 {
            return Vec2::ZERO;
        }
        let inset = centre - cell.centre();
        let from = |x: i32, y: i32| {
            let gap = Fx::HALF - body.margin - inset.dot(Vec2::from_ints(x, y));
            if self.fits(cell.offset(x, y), body.class) { Fx::ZERO } else { (Fx::ONE - gap * 4).max(Fx::ZERO) }
        };
        Vec2::new(from(-1, 0) - from(1, 0), from(0, -1) - from(0, 1))
    }

    /// Whether a unit of this class can walk straight between two points. `from` must be a place where it fits.
    pub fn line_is_clear(&self, from: Vec2, to: Vec2, class: SizeClass) -> bool {
        let line = to - from;
        let length = line.x.abs().max(line.y.abs());
        if !self.contains(Cell::of(to)) || length == Fx::ZERO {
            return length == Fx::ZERO;
        }
        let slope = line / length;
        let (mut cell, mut covered) = (Cell::of(from), Fx::ZERO);
        for _ in 0..MAX_PROBES {
            let free_rings = i32::from(self.clearance.at(cell)) - i32::from(class.0) - 1;
            covered += Fx::from_int(free_rings).max(Fx::HALF);
            let next = Cell::of(if covered >= length { to } else { from + slope * covered });
            let corners = [next, Cell::new(cell.x, next.y), Cell::new(next.x, cell.y)];
            if free_rings < 1 && !corners.iter().all(|corner| self.fits(*corner, class)) {
                return false;
            }
            if covered >= length {
                return true;
            }
            cell = next;
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::Rng;

    use super::*;

    #[test]
    fn the_order_in_which_obstacles_came_and_went_leaves_no_trace() {
        for (seed, side) in [(1, 37), (2, 150), (3, 200)] {
            let (map, mut rng) = (Map::generate(side, seed).unwrap(), Rng::new(seed));
            let (mut changing, mut squares) = (Terrain::new(&map), Vec::new());
            let classes = [0, 1, 3].map(SizeClass);
            for _ in 0..60 {
                squares.retain(|_| rng.below(12) > 0);
                for _ in 0..rng.below(5) {
                    let [x, y] = [(); 2].map(|()| rng.between(-4, side as i32 + 4));
                    squares.push(Footprint::around(Vec2::from_ints(x, y), rng.between(1, 8) as u8));
                }
                let mut fresh = Terrain::new(&map);
                fresh.set_obstacles(squares.clone());
                fresh.clearance.measure_all();
                changing.set_obstacles(squares.clone());
                assert!(changing.clearance == fresh.clearance, "{squares:?}");
                assert!(classes.iter().all(|class| changing.layer(*class) == fresh.layer(*class)), "{squares:?}");
            }
        }
    }
}
