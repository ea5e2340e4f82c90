//! The straight line of a shot, and its intersections with circles, rectangles and cells.

use super::Outline;
use crate::math::{Fx, Vec2};

/// The length of a direction. Times any difference of two coordinates, it still fits 64 bits.
const UNIT: i64 = 1 << 28;

#[inline]
fn bits(point: Vec2) -> [i64; 2] {
    [point.x, point.y].map(|part| part.to_bits().into())
}

/// The straight way of a shot. To touch something is to meet it.
///
/// ```
/// use phalanx_engine::math::{Fx, Vec2};
/// use phalanx_engine::rewind::{Outline, Ray};
///
/// let ray = Ray::new(Vec2::ZERO, Vec2::from_ints(1, 0), Fx::from_int(20));
/// assert_eq!(ray.meets(Vec2::from_ints(9, 0), Outline::circle(Fx::ONE)), Some(Fx::from_int(8)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ray {
    from: [i64; 2],
    direction: [i64; 2],
    length: i64,
}

impl Ray {
    /// From one point through another, for this far. If the points are the same, it has no length.
    pub fn new(from: Vec2, through: Vec2, length: Fx) -> Self {
        let line = Self::between(from, through);
        Self { length: if from == through { 0 } else { length.to_bits().max(0).into() }, ..line }
    }

    /// From one point to another.
    pub fn between(from: Vec2, to: Vec2) -> Self {
        let (from, to) = (bits(from), bits(to));
        let line = [to[0] - from[0], to[1] - from[1]];
        let longest = line[0].abs().max(line[1].abs());
        if longest == 0 {
            return Self { from, direction: [UNIT, 0], length: 0 };
        }
        // Scaled up first, so that a short line has as exact a direction as a long one.
        let [x, y] = line.map(|part| part * UNIT / longest);
        let norm = (x * x + y * y).isqrt();
        let length = (longest * norm / UNIT).min(i32::MAX.into());
        Self { from, direction: [x, y].map(|part| part * UNIT / norm), length }
    }

    /// How far it goes.
    #[inline]
    pub fn length(&self) -> Fx {
        Fx::saturate(self.length)
    }

    /// The point this far along its line.
    #[inline]
    pub fn point_at(&self, distance: Fx) -> Vec2 {
        let [x, y] = self.bits_at(distance.to_bits().into()).map(Fx::saturate);
        Vec2::new(x, y)
    }

    #[inline]
    fn bits_at(&self, distance: i64) -> [i64; 2] {
        [0, 1].map(|axis| self.from[axis] + self.direction[axis] * distance / UNIT)
    }

    /// The part of it between two distances from its start.
    pub fn part(&self, start: Fx, end: Fx) -> Self {
        let [start, end] = [start, end].map(|distance| i64::from(distance.to_bits()).clamp(0, self.length));
        Self { from: bits(self.point_at(Fx::saturate(start))), length: (end - start).max(0), ..*self }
    }

    /// How far along the line a point is, and how far beside it.
    #[inline]
    fn project(&self, point: Vec2) -> (i64, i64) {
        let ([x, y], [along_x, along_y]) = (bits(point), self.direction);
        let (x, y) = (x - self.from[0], y - self.from[1]);
        ((x * along_x + y * along_y) / UNIT, ((x * along_y - y * along_x) / UNIT).abs())
    }

    /// False only if no point of the ray is within `margin` bits of `point` along both axes.
    #[inline]
    pub(super) fn may_pass(&self, point: Vec2, margin: i64) -> bool {
        let ((along, beside), diagonal) = (self.project(point), margin * 3 / 2 + 4);
        beside <= diagonal && (-diagonal..=self.length + diagonal).contains(&along)
    }

    /// The distance at which it first meets an outline with this centre: 0 if it starts inside.
    pub fn meets(&self, centre: Vec2, outline: Outline) -> Option<Fx> {
        let (enters, leaves) = match outline.radius().map(|radius| i64::from(radius.to_bits())) {
            Some(radius) => {
                let (along, beside) = Some(self.project(centre)).filter(|(_, beside)| *beside <= radius)?;
                let half_chord = (radius * radius - beside * beside).isqrt();
                (along - half_chord, along + half_chord)
            }
            None => {
                let (centre, half_size) = (bits(centre), bits(outline.half_size()));
                let [x, y] = [0, 1].map(|axis| self.within(axis, centre[axis], half_size[axis]));
                x.zip(y).map(|(x, y)| (x.0.max(y.0), x.1.min(y.1)))?
            }
        };
        (enters.max(0) <= leaves.min(self.length)).then(|| Fx::saturate(enters.max(0)))
    }

    /// The distances between which the line is within `reach` of `middle` along one axis.
    fn within(&self, axis: usize, middle: i64, reach: i64) -> Option<(i64, i64)> {
        let (offset, direction) = (middle - self.from[axis], self.direction[axis]);
        if direction == 0 {
            return (offset.abs() <= reach).then_some((i64::MIN, i64::MAX));
        }
        let [a, b] = [offset - reach, offset + reach].map(|edge| edge * UNIT / direction);
        Some((a.min(b), a.max(b)))
    }

    /// The distance at which it first meets a square of the grid of whole numbers for which `is_solid(x, y)` holds. It
    /// suits walls that never change, and so need no history.
    pub fn meets_cell(&self, is_solid: impl Fn(i32, i32) -> bool) -> Option<Fx> {
        let half = Vec2::new(Fx::HALF, Fx::HALF);
        let solid = self.tiles(16, 0).filter(|(x, y)| is_solid(*x, *y));
        solid.filter_map(|(x, y)| self.meets(Vec2::from_ints(x, y) + half, Outline::rectangle(half))).min()
    }

    /// The column and the row of each tile, `1 << shift` bits wide, that it passes within `margin` bits. The margin
    /// must be below `1 << 32`, and `shift` at least 4.
    pub(super) fn tiles(&self, shift: u32, margin: i64) -> impl Iterator<Item = (i32, i32)> {
        // A few bits more make up for rounding.
        let (margin, half_tile) = (margin + 4, 1 << shift >> 1);
        let span = move |a: i64, b: i64| (a.min(b) - margin) >> shift..=(a.max(b) + margin) >> shift;
        span(self.from[1], self.bits_at(self.length)[1]).flat_map(move |row| {
            let inside = self.within(1, (row << shift) + half_tile, half_tile + margin).unwrap_or((0, self.length));
            let [a, b] = [inside.0, inside.1].map(|distance| self.bits_at(distance.clamp(0, self.length))[0]);
            span(a, b).map(move |column| (column as i32, row as i32))
        })
    }

    /// About how many [`tiles`](Self::tiles) there are.
    pub(super) fn tile_count(&self, shift: u32, margin: i64) -> i64 {
        (((self.length + 2 * margin) >> shift) + 1).saturating_mul(((2 * margin) >> shift) + 1)
    }
}
