//! Angles, with a sine and a cosine that use only integers.

use std::ops::{Add, Neg, Sub};

use serde::{Deserialize, Serialize};

use super::{Fx, Vec2};

/// An angle in 65,536ths of a circle, from +x towards +y. It wraps around.
///
/// ```
/// use phalanx_engine::math::{Angle, Fx, Vec2};
///
/// assert_eq!(Angle::QUARTER.sin(), Fx::ONE);
/// assert_eq!(Angle::of(Vec2::from_ints(5, 5)), Angle::fraction(1, 8));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Angle(pub u16);

const QUARTER: i64 = 1 << 14;
/// π/2 with 30 fraction bits.
const HALF_PI: i64 = 1_686_629_713;

/// The sine of 0 to a quarter circle, with 30 fraction bits, by Taylor's series up to the 11th power.
fn quarter_sine(angle: i64) -> i64 {
    let radians = angle * HALF_PI / QUARTER;
    let square = (radians * radians) >> 30;
    let series =
        [110, 72, 42, 20, 6].iter().fold(1 << 30, |rest, divisor| (1 << 30) - ((square * rest) >> 30) / divisor);
    (radians * series) >> 30
}

impl Angle {
    /// A right angle.
    pub const QUARTER: Self = Self(1 << 14);
    /// Half a circle.
    pub const HALF: Self = Self(1 << 15);

    /// `part / whole` of a circle, or 0 if `whole` is 0.
    pub fn fraction(part: u32, whole: u32) -> Self {
        Self((u64::from(part) << 16).checked_div(whole.into()).unwrap_or(0) as u16)
    }

    /// The angle nearest to a vector's direction, or 0 for the zero vector.
    pub fn of(vector: Vec2) -> Self {
        let (x, y) = (i64::from(vector.x.to_bits()), i64::from(vector.y.to_bits()));
        let (low, high) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
        let error = |angle: i64| high * quarter_sine(angle) - low * quarter_sine(QUARTER - angle);
        let bits = (0..=13).rev().map(|bit| 1 << bit);
        let below = bits.fold(0, |angle, bit| if low > 0 && error(angle + bit) <= 0 { angle + bit } else { angle });
        let in_octant = below + i64::from(error(below + 1).abs() < error(below).abs());
        let in_quadrant = if y.abs() > x.abs() { QUARTER - in_octant } else { in_octant };
        let in_half = if x < 0 { 2 * QUARTER - in_quadrant } else { in_quadrant };
        Self((if y < 0 { -in_half } else { in_half }) as u16)
    }

    /// The sine, to the nearest step or the one beside it.
    #[inline]
    pub fn sin(self) -> Fx {
        let in_half = i64::from(self.0 % Self::HALF.0);
        let size = ((quarter_sine(in_half.min(2 * QUARTER - in_half)) + (1 << 13)) >> 14) as i32;
        Fx::from_bits(if self.0 < Self::HALF.0 { size } else { -size })
    }

    /// The cosine, as exact as [`sin`](Self::sin).
    #[inline]
    pub fn cos(self) -> Fx {
        (self + Self::QUARTER).sin()
    }

    /// The vector of length 1 at this angle.
    #[inline]
    pub fn direction(self) -> Vec2 {
        Vec2::new(self.cos(), self.sin())
    }
}

impl Add for Angle {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Angle {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Angle {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

impl Vec2 {
    /// This vector turned by `angle`, from +x towards +y.
    #[inline]
    pub fn rotated(self, angle: Angle) -> Self {
        self * angle.cos() + self.perpendicular() * angle.sin()
    }
}
