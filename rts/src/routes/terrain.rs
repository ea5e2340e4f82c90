//! The map with its buildings: where a body fits, how it slides along walls, and which lines are clear.

#![expect(clippy::disallowed_types, reason = "a `OnceLock` here holds a cache, which any thread fills alike")]

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use phalanx_engine::math::{Fx, Vec2};

use super::{
    clearance::{Clearance, MAX_CLEARANCE},
    layer::Layer,
    sector::SectorGrid,
};
use crate::{
    map::{Body, Cell, Footprint, Map, SizeClass},
    revision::Behaviour,
};

/// A line that needs more probes than this counts as blocked, which bounds the cost of looking along it.
const MAX_PROBES: usize = 192;

/// The analysis of the map alone.
struct BareGround {
    map: Map,
    clearance: Clearance,
    layers: [OnceLock<Layer>; SizeClass::COUNT],
}

/// The map with its buildings and deposits. It does not depend on the order in which they were added and removed.
/// Clones share all that they have not changed.
#[derive(Clone)]
pub(crate) struct Terrain {
    bare: Arc<BareGround>,
    width: i32,
    height: i32,
    clearance: Clearance,
    /// The layer of each size class, made when it is first needed.
    layers: [OnceLock<Layer>; SizeClass::COUNT],
    /// The squares that buildings and deposits block, and how many block each.
    obstacles: BTreeMap<Footprint, u32>,
    widest_obstacle: i32,
    /// How far short of each half cell a line is probed.
    probe_shortfall: Fx,
}

impl Terrain {
    pub fn new(map: &Map) -> Self {
        let (width, height) = (map.width() as i32, map.height() as i32);
        let clearance = Clearance::new(width, height, |cell| map.is_walkable(cell));
        let bare = Arc::new(BareGround { map: map.clone(), clearance: clearance.clone(), layers: Default::default() });
        Self {
            bare,
            width,
            height,
            clearance,
            layers: Default::default(),
            obstacles: BTreeMap::new(),
            widest_obstacle: 0,
            probe_shortfall: Fx::ZERO,
        }
    }

    /// A body that touches a wall is often exactly in the middle of its cell. Probes from there would fall on the borders of
    /// cells, which belong to the right and lower one.
    pub fn for_behaviour(self, behaviour: Behaviour) -> Self {
        Self { probe_shortfall: if behaviour.probes_evenly { Fx::ratio(1, 256) } else { Fx::ZERO }, ..self }
    }

    /// The ground without buildings and deposits.
    pub fn map(&self) -> &Map {
        &self.bare.map
    }

    /// The layer as it would be without buildings and deposits.
    pub fn bare_layer(&self, class: SizeClass) -> &Layer {
        let fits = |cell: Cell| self.bare.clearance.at(cell) > class.0;
        self.bare.layers[usize::from(class.0)].get_or_init(|| Layer::new(self.width, self.height, fits))
    }

    pub fn layer(&self, class: SizeClass) -> &Layer {
        self.layers[usize::from(class.0)].get_or_init(|| {
            let mut layer = self.bare_layer(class).clone();
            layer.update(self.obstacles.keys().map(|square| square.grown(class.0)), |cell| self.fits(cell, class));
            layer
        })
    }

    pub fn sectors(&self) -> SectorGrid {
        SectorGrid::new(self.width, self.height)
    }

    /// Blocks these squares and no others.
    pub fn set_obstacles(&mut self, wanted: &[Footprint]) {
        let present = self.obstacles.iter().flat_map(|(square, count)| std::iter::repeat_n(*square, *count as usize));
        self.change(&Vec::from_iter(present), wanted);
    }

    /// Takes some obstacles away and adds others. Returns the squares that came or went as a result.
    pub fn change(&mut self, gone: &[Footprint], new: &[Footprint]) -> Vec<Footprint> {
        let mut changed = Vec::new();
        for square in new {
            let count = self.obstacles.entry(*square).or_default();
            changed.extend((*count == 0).then_some(*square));
            *count += 1;
            self.widest_obstacle = self.widest_obstacle.max(square.side());
        }
        let added = changed.len();
        for square in gone {
            match self.obstacles.get_mut(square) {
                Some(count) if *count > 1 => *count -= 1,
                _ => changed.extend(self.obstacles.remove(square).map(|_| *square)),
            }
        }
        for square in &changed[..added] {
            self.clearance.set_open(*square, |_| false);
        }
        for square in &changed[added..] {
            // A square that has gone may have shared cells with one that stays.
            let near =
                self.obstacles.range(Footprint::columns(square.corner().x - self.widest_obstacle, square.last().x));
            let staying: Vec<Footprint> =
                near.map(|(other, _)| *other).filter(|other| other.overlaps(*square)).collect();
            let is_open = |cell: Cell| self.bare.map.is_walkable(cell) && !staying.iter().any(|it| it.contains(cell));
            self.clearance.set_open(*square, is_open);
        }
        if !changed.is_empty() {
            self.measure_around(&changed);
        }
        changed
    }

    fn measure_around(&mut self, changed: &[Footprint]) {
        if changed.len() * (2 * usize::from(MAX_CLEARANCE)).pow(2) > (self.width * self.height) as usize {
            self.clearance.measure_all();
        } else {
            for window in changed.iter().map(|square| square.grown(MAX_CLEARANCE)) {
                self.clearance.measure(window.corner(), window.last());
            }
        }
        for (class, layer) in (0..).map(SizeClass).zip(&mut self.layers) {
            if let Some(layer) = layer.get_mut() {
                layer.update(changed.iter().map(|it| it.grown(class.0)), |cell| self.clearance.at(cell) > class.0);
            }
        }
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
            let tilt = |lean: bool| if lean { body.corner_gap } else { Fx::ZERO };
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

    /// Whether no wall is between a unit at `from` and a thing at `to` that it has in reach. That is a square of side `size`,
    /// or a unit if that is 0.
    pub fn can_touch(&self, from: Vec2, to: Vec2, size: u8) -> bool {
        let to = if size == 0 { to } else { Footprint::around(to, size).edge_towards(from) };
        self.contains(Cell::of(from)) && self.line_is_clear(from, to, SizeClass::SMALLEST)
    }

    /// Whether a unit of this class can walk straight between two points. `from` must be a place where it fits.
    pub fn line_is_clear(&self, from: Vec2, to: Vec2, class: SizeClass) -> bool {
        let line = to - from;
        let length = line.x.abs().max(line.y.abs());
        if !self.contains(Cell::of(to)) || length == Fx::ZERO {
            return length == Fx::ZERO;
        }
        let slope = line / length;
        let (mut cell, mut covered) = (Cell::of(from), -self.probe_shortfall);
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
        for (seed, side) in [(1, 37), (2, 150), (3, 300)] {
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
                fresh.set_obstacles(&squares);
                fresh.clearance.measure_all();
                changing.set_obstacles(&squares);
                assert!(changing.clearance == fresh.clearance, "{squares:?}");
                for class in classes {
                    let anew = Layer::new(side as i32, side as i32, |cell| fresh.fits(cell, class));
                    assert!(*changing.layer(class) == anew, "{squares:?}");
                }
            }
        }
    }
}
