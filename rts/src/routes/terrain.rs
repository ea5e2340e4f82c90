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
    speeds::Speeds,
};
use crate::{
    map::{Body, Cell, Footprint, Map, Medium, SizeClass},
    revision::Behaviour,
};

/// A line that needs more probes than this counts as blocked, which bounds the cost of looking along it.
const MAX_PROBES: usize = 192;

/// The analysis of the map alone.
struct BareGround {
    map: Arc<Map>,
    speeds: Option<Arc<Speeds>>,
    clearances: [Clearance; 4],
    layers: [OnceLock<Layer>; SizeClass::COUNT],
}

/// The map with its buildings and deposits. It does not depend on the order in which they were added and removed.
/// Clones share all that they have not changed.
#[derive(Clone)]
pub(crate) struct Terrain {
    bare: Arc<BareGround>,
    width: i32,
    height: i32,
    /// One for each medium. That of a medium which was not asked for has no cells.
    clearances: [Clearance; 4],
    has_speeds: bool,
    /// The layer of each size class, made when it is first needed.
    layers: [OnceLock<Layer>; SizeClass::COUNT],
    /// The squares that buildings and deposits block, and how many block each.
    obstacles: BTreeMap<Footprint, u32>,
    widest_obstacle: i32,
    /// How far short of each half cell a line is probed.
    probe_shortfall: Fx,
}

/// Buildings and deposits stand on land, and are no obstacle to what flies.
fn meets_obstacles(medium: Medium) -> bool {
    matches!(medium, Medium::Land | Medium::Amphibious)
}

impl Terrain {
    /// For units on land.
    pub fn new(map: &Map) -> Self {
        Self::for_mediums(map, |medium| medium == Medium::Land)
    }

    pub fn for_mediums(map: &Map, is_wanted: impl Fn(Medium) -> bool) -> Self {
        let (width, height) = (map.width() as i32, map.height() as i32);
        // Swords and tools reach from the shore to a ship, and the other way.
        let is_wanted = |it: Medium| is_wanted(it) || it == Medium::Land || it == Medium::Amphibious && map.has_water();
        let clearances = Medium::ALL.map(|medium| match medium {
            _ if !is_wanted(medium) => Clearance::default(),
            Medium::Land => Clearance::new(width, height, |cell| map.is_walkable(cell)),
            _ => Clearance::new(width, height, |cell| map.is_open_to(medium, cell)),
        });
        let (map, has_speeds) = (Arc::new(map.clone()), map.has_speeds());
        let speeds = has_speeds.then(|| Arc::new(Speeds::new(map.clone())));
        Self {
            bare: Arc::new(BareGround { map, speeds, clearances: clearances.clone(), layers: Default::default() }),
            width,
            height,
            clearances,
            has_speeds,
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

    pub fn shared_map(&self) -> Arc<Map> {
        self.bare.map.clone()
    }

    /// The layer as it would be without buildings and deposits.
    pub fn bare_layer(&self, class: SizeClass) -> &Layer {
        let fits = |cell: Cell| self.bare.clearances[class.medium() as usize].at(cell) > class.rings();
        let speeds = || self.bare.speeds.clone().filter(|_| !class.flies());
        self.bare.layers[class.index()].get_or_init(|| Layer::new(self.width, self.height, fits).with_speeds(speeds()))
    }

    pub fn layer(&self, class: SizeClass) -> &Layer {
        self.layers[class.index()].get_or_init(|| {
            let mut layer = self.bare_layer(class).clone();
            let squares = self.obstacles.keys().filter(|_| meets_obstacles(class.medium()));
            layer.update(squares.map(|square| square.grown(class.rings())), |cell| self.fits(cell, class));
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
        for medium in Medium::ALL.into_iter().filter(|medium| meets_obstacles(*medium) && !changed.is_empty()) {
            if !self.clearances[medium as usize].is_empty() {
                self.follow_change(medium, &changed, added);
            }
        }
        changed
    }

    /// The first `added` of the squares have come, and the others have gone.
    fn follow_change(&mut self, medium: Medium, changed: &[Footprint], added: usize) {
        let clearance = &mut self.clearances[medium as usize];
        for square in &changed[..added] {
            clearance.set_open(*square, |_| false);
        }
        for square in &changed[added..] {
            // A square that has gone may have shared cells with one that stays.
            let near =
                self.obstacles.range(Footprint::columns(square.corner().x - self.widest_obstacle, square.last().x));
            let staying: Vec<Footprint> =
                near.map(|(other, _)| *other).filter(|other| other.overlaps(*square)).collect();
            let is_open =
                |cell: Cell| self.bare.map.is_open_to(medium, cell) && !staying.iter().any(|it| it.contains(cell));
            clearance.set_open(*square, is_open);
        }
        if changed.len() * (2 * usize::from(MAX_CLEARANCE)).pow(2) > (self.width * self.height) as usize {
            clearance.measure_all();
        } else {
            for window in changed.iter().map(|square| square.grown(MAX_CLEARANCE)) {
                clearance.measure(window.corner(), window.last());
            }
        }
        for (class, layer) in SizeClass::all().zip(&mut self.layers).filter(|(class, _)| class.medium() == medium) {
            if let Some(layer) = layer.get_mut() {
                layer.update(changed.iter().map(|it| it.grown(class.rings())), |cell| {
                    clearance.at(cell) > class.rings()
                });
            }
        }
    }

    #[inline(always)]
    fn clearance_at(&self, cell: Cell, class: SizeClass) -> u8 {
        self.clearances[class.medium() as usize].at(cell)
    }

    /// The percentage of its speed that a unit of this class has at a point, unless that is 100.
    #[inline(always)]
    pub fn speed_at(&self, point: Vec2, class: SizeClass) -> Option<i32> {
        (self.has_speeds && !class.flies())
            .then(|| self.bare.map.speed_at(Cell::of(point)).into())
            .filter(|it| *it != 100)
    }

    /// Whether a straight line crosses no slow ground. It need not be clear.
    #[inline]
    pub fn line_is_quick(&self, from: Vec2, to: Vec2, class: SizeClass) -> bool {
        self.bare.speeds.as_ref().is_none_or(|speeds| class.flies() || speeds.line_is_quick(from, to))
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
        self.clearance_at(cell, class) > class.rings()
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
        if self.clearance_at(Cell::of(wanted), body.class) > body.class.rings() + 1 {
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
        if self.clearance_at(cell, body.class) > body.class.rings() + 1 {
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
        let medium =
            if self.clearances[Medium::Amphibious as usize].is_empty() { Medium::Land } else { Medium::Amphibious };
        self.contains(Cell::of(from)) && self.line_is_clear(from, to, SizeClass::SMALLEST.over(medium))
    }

    /// Whether a unit of this class can walk straight between two points. `from` must be a place where it fits.
    pub fn line_is_clear(&self, from: Vec2, to: Vec2, class: SizeClass) -> bool {
        let line = to - from;
        let length = line.x.abs().max(line.y.abs());
        if !self.contains(Cell::of(to)) || length == Fx::ZERO {
            return length == Fx::ZERO;
        }
        if class.flies() {
            return true;
        }
        let slope = line / length;
        let (mut cell, mut covered) = (Cell::of(from), -self.probe_shortfall);
        for _ in 0..MAX_PROBES {
            let free_rings = i32::from(self.clearance_at(cell, class)) - i32::from(class.rings()) - 1;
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
            let classes = [0, 1, 3].map(|radius| SizeClass::of(Fx::from_int(radius)));
            for _ in 0..60 {
                squares.retain(|_| rng.below(12) > 0);
                for _ in 0..rng.below(5) {
                    let [x, y] = [(); 2].map(|()| rng.between(-4, side as i32 + 4));
                    squares.push(Footprint::around(Vec2::from_ints(x, y), rng.between(1, 8) as u8));
                }
                let mut fresh = Terrain::new(&map);
                fresh.set_obstacles(&squares);
                fresh.clearances[0].measure_all();
                changing.set_obstacles(&squares);
                assert!(changing.clearances == fresh.clearances, "{squares:?}");
                for class in classes {
                    let anew = Layer::new(side as i32, side as i32, |cell| fresh.fits(cell, class));
                    assert!(*changing.layer(class) == anew, "{squares:?}");
                }
            }
        }
    }
}
