//! A vector of two fixed-point numbers.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use serde::{Deserialize, Serialize};

use super::Fx;

/// A point or an offset.
///
/// ```
/// use phalanx_engine::math::{Fx, Vec2};
///
/// assert_eq!(Vec2::from_ints(3, -4).length(), Fx::from_int(5));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Vec2 {
    /// To the right.
    pub x: Fx,
    /// Downwards.
    pub y: Fx,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::new(Fx::ZERO, Fx::ZERO);

    /// A vector from its parts.
    #[inline]
    pub const fn new(x: Fx, y: Fx) -> Self {
        Self { x, y }
    }

    /// A vector from whole numbers.
    #[inline]
    pub const fn from_ints(x: i32, y: i32) -> Self {
        Self::new(Fx::from_int(x), Fx::from_int(y))
    }

    /// A vector from the [bits](Fx::from_bits) of its parts.
    #[inline]
    pub const fn from_bits(x: i32, y: i32) -> Self {
        Self::new(Fx::from_bits(x), Fx::from_bits(y))
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> Fx {
        let product = |a: Fx, b: Fx| i64::from(a.to_bits()) * i64::from(b.to_bits());
        Fx::saturate(product(self.x, other.x).saturating_add(product(self.y, other.y)) / 65_536)
    }

    /// The exact square of the length, with 32 fraction bits. It orders distances without a square root.
    #[inline]
    pub fn length_squared_bits(self) -> u64 {
        let square = |part: Fx| u64::from(part.to_bits().unsigned_abs()).pow(2);
        square(self.x) + square(self.y)
    }

    /// Whether the length is at most `limit`, without a square root.
    #[inline]
    pub fn is_within(self, limit: Fx) -> bool {
        limit >= Fx::ZERO && self.length_squared_bits() <= (limit.to_bits() as u64).pow(2)
    }

    /// The length, rounded down.
    #[inline]
    pub fn length(self) -> Fx {
        Fx::saturate(self.length_squared_bits().isqrt() as i64)
    }

    /// The direction as a vector of length 1, and the length, both to about 1 part in 10,000. Zero gives zeros.
    #[inline]
    pub fn direction_and_length(self) -> (Self, Fx) {
        let (x, y) = (self.x.to_bits(), self.y.to_bits());
        let longest = x.unsigned_abs().max(y.unsigned_abs());
        if longest == 0 {
            return (Self::ZERO, Fx::ZERO);
        }
        // Scaled to 15 bits, the root and the divisions are 32-bit ones, which cost half as much.
        let shift = longest.leading_zeros();
        let (short_x, short_y) = (x.unsigned_abs() << shift >> 17, y.unsigned_abs() << shift >> 17);
        let length = root_of_scaled(short_x * short_x + short_y * short_y);
        let part = |short: u32, sign: i32| ((short << 16) / length) as i32 * sign.signum();
        (Self::from_bits(part(short_x, x), part(short_y, y)), Fx::saturate(i64::from(length) << 17 >> shift))
    }

    /// This vector, shortened to about `limit` if it is longer. A negative limit counts as 0.
    #[inline]
    pub fn limited_to(self, limit: Fx) -> Self {
        if self.is_within(limit) { self } else { self.direction_and_length().0 * limit.max(Fx::ZERO) }
    }

    /// This vector turned a quarter, from +x towards +y.
    #[inline]
    pub fn perpendicular(self) -> Self {
        Self::new(-self.y, self.x)
    }
}

/// The square roots of the multiples of 2^22, in 16ths.
const ROOTS: [u32; 513] = {
    let (mut table, mut index) = ([0; 513], 0);
    while index < table.len() {
        table[index] = ((index as u64) << 30).isqrt() as u32;
        index += 1;
    }
    table
};

/// What `isqrt` gives for a number from 2^28 to below 2^31, without its divisions.
#[inline]
fn root_of_scaled(square: u32) -> u32 {
    let (index, fraction) = (square as usize >> 22 & 511, square >> 6 & 0xffff);
    // A chord lies below the curve, here by less than 1.
    let root = (ROOTS[index] + (((ROOTS[index + 1] - ROOTS[index]) * fraction) >> 16)) >> 4;
    root + u32::from((root + 1).pow(2) <= square)
}

impl Add for Vec2 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign for Vec2 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec2 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Neg for Vec2 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl<T: Copy> Mul<T> for Vec2
where
    Fx: Mul<T, Output = Fx>,
{
    type Output = Self;

    #[inline]
    fn mul(self, factor: T) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl<T: Copy> Div<T> for Vec2
where
    Fx: Div<T, Output = Fx>,
{
    type Output = Self;

    #[inline]
    fn div(self, divisor: T) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_quick_root_is_exact_on_both_sides_of_every_square() {
        let squares = (1u32 << 14..46_341).flat_map(|root| [root * root, root * root + root, root * root + 2 * root]);
        for square in squares.filter(|square| *square < 1 << 31) {
            assert_eq!(super::root_of_scaled(square), square.isqrt());
        }
    }
}
