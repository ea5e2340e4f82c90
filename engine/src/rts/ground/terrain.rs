//! Walls: how far each cell is from one, and how a body moves along them.

use super::{Body, Layer, SizeClass};
use crate::{
    math::{Fx, Vec2},
    rts::{Cell, Map},
};

/// A line that needs more probes than this counts as blocked, which bounds the cost of looking along it.
const MAX_PROBES: usize = 96;

pub(in crate::rts) struct Terrain {
    width: i32,
    height: i32,
    /// Each cell's distance to the nearest wall in king's moves, up to 255. A border of wall surrounds the map.
    clearance: Vec<u8>,
    layers: [Option<Layer>; SizeClass::COUNT],
}

impl Terrain {
    /// Analyses the map for the smallest size class and for those given.
    pub fn new(map: &Map, classes: impl IntoIterator<Item = SizeClass>) -> Self {
        let (width, height) = (map.width() as i32, map.height() as i32);
        let mut terrain = Self { width, height, clearance: clearance(map), layers: Default::default() };
        for class in classes.into_iter().chain([SizeClass::SMALLEST]) {
            if !terrain.has_layer(class) {
                let layer = Layer::new(width, height, |cell| terrain.fits(cell, class));
                terrain.layers[usize::from(class.0)] = Some(layer);
            }
        }
        terrain
    }

    pub fn has_layer(&self, class: SizeClass) -> bool {
        self.layers.get(usize::from(class.0)).is_some_and(Option::is_some)
    }

    pub fn layer(&self, class: SizeClass) -> &Layer {
        self.layers[usize::from(class.0)].as_ref().expect("every class in the match was analysed at the start")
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

    /// `cell` must be on the map or beside it.
    #[inline]
    fn clearance(&self, cell: Cell) -> u8 {
        self.clearance[((cell.y + 1) * (self.width + 2) + cell.x + 1) as usize]
    }

    /// Whether a unit of this class can have its centre in `cell`, which must be on the map or beside it.
    #[inline]
    pub fn fits(&self, cell: Cell, class: SizeClass) -> bool {
        self.clearance(cell) > class.0
    }

    /// Moves a body by less than a cell along each axis, and returns where it ends up.
    #[inline]
    pub fn slide(&self, from: Vec2, by: Vec2, body: Body) -> Vec2 {
        let wanted = from + by;
        if self.clearance(Cell::of(wanted)) > body.class.0 + 1 {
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
            let away = gap + Vec2::new(tilt(gap.x == gap.y || gap.x == Fx::ZERO), tilt(gap.y == Fx::ZERO));
            gap = away.direction_and_length().0 * body.margin;
        }
        cell.centre() + Vec2::new((Fx::HALF - gap.x) * side_x, (Fx::HALF - gap.y) * side_y)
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
            let free_rings = i32::from(self.clearance(cell)) - i32::from(class.0) - 1;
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

/// Two passes, from opposite corners, give exact distances in king's moves.
fn clearance(map: &Map) -> Vec<u8> {
    let (width, height) = (map.width() as usize, map.height() as usize);
    let stride = width + 2;
    let mut distances = vec![0u8; stride * (height + 2)];
    for y in 1..=height {
        let (above, row) = distances[(y - 1) * stride..].split_at_mut(stride);
        for x in 1..=width {
            if map.is_walkable(Cell::new(x as i32 - 1, y as i32 - 1)) {
                row[x] = row[x - 1].min(above[x - 1]).min(above[x]).min(above[x + 1]).saturating_add(1);
            }
        }
    }
    for y in (1..=height).rev() {
        let (row, below) = distances[y * stride..].split_at_mut(stride);
        for x in (1..=width).rev() {
            row[x] = row[x].min(row[x + 1].min(below[x - 1]).min(below[x]).min(below[x + 1]).saturating_add(1));
        }
    }
    distances
}
