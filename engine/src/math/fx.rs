//! The fixed-point number that a simulation uses in place of a float.

use std::{
    fmt,
    ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign},
};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A number with 16 integer and 16 fraction bits: from -32,768 to just under 32,768, in steps of 1/65,536.
///
/// ```
/// use phalanx_engine::math::Fx;
///
/// let third = Fx::ratio(1, 3);
/// assert_eq!(-third * third, -(third * third));
/// assert_eq!(Fx::from_int(9).sqrt().to_string(), "3");
/// assert_eq!(Fx::MAX + Fx::ONE, Fx::MAX);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[serde(rename = "fixed:i32.16")]
#[repr(transparent)]
pub struct Fx(i32);

impl Fx {
    /// 0.
    pub const ZERO: Self = Self(0);
    /// 0.5.
    pub const HALF: Self = Self(1 << 15);
    /// 1.
    pub const ONE: Self = Self(1 << 16);
    /// The lowest value.
    pub const MIN: Self = Self(i32::MIN);
    /// The highest value.
    pub const MAX: Self = Self(i32::MAX);

    /// The number `bits / 65,536`.
    #[inline]
    pub const fn from_bits(bits: i32) -> Self {
        Self(bits)
    }

    /// The number times 65,536.
    #[inline]
    pub const fn to_bits(self) -> i32 {
        self.0
    }

    /// A whole number.
    #[inline]
    pub const fn from_int(value: i32) -> Self {
        Self::saturate((value as i64) << 16)
    }

    /// `numerator / denominator`. Dividing by zero gives [`MAX`](Self::MAX), [`MIN`](Self::MIN) or 0, by the sign.
    #[inline]
    pub const fn ratio(numerator: i32, denominator: i32) -> Self {
        match denominator {
            0 => Self::saturate((numerator as i64) << 32),
            _ => Self::saturate(((numerator as i64) << 16) / denominator as i64),
        }
    }

    /// The highest whole number that is not above this one.
    #[inline]
    pub const fn floor(self) -> i32 {
        self.0 >> 16
    }

    /// The lowest whole number that is not below this one.
    #[inline]
    pub const fn ceil(self) -> i32 {
        ((self.0 as i64 + 0xffff) >> 16) as i32
    }

    /// The distance from zero.
    #[inline]
    pub const fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    /// The square root, rounded down, or 0 for a negative number.
    #[inline]
    pub const fn sqrt(self) -> Self {
        if self.0 <= 0 { Self::ZERO } else { Self(((self.0 as u64) << 16).isqrt() as i32) }
    }

    /// The number `bits / 65,536`, or the nearest one that an `Fx` can hold.
    #[inline]
    pub const fn saturate(bits: i64) -> Self {
        if bits > i32::MAX as i64 {
            Self::MAX
        } else if bits < i32::MIN as i64 {
            Self::MIN
        } else {
            Self(bits as i32)
        }
    }
}

macro_rules! operators {
    ($($trait:ident<$other:ty> $method:ident: |$a:ident, $b:ident| $result:expr;)*) => {$(
        impl $trait<$other> for Fx {
            type Output = Self;

            #[inline]
            fn $method(self, $b: $other) -> Self {
                let $a = self;
                $result
            }
        }
    )*};
}

operators! {
    Add<Fx> add: |a, b| Fx(a.0.saturating_add(b.0));
    Sub<Fx> sub: |a, b| Fx(a.0.saturating_sub(b.0));
    Mul<Fx> mul: |a, b| Fx::saturate(i64::from(a.0) * i64::from(b.0) / 65_536);
    Div<Fx> div: |a, b| Fx::ratio(a.0, b.0);
    Mul<i32> mul: |a, b| Fx(a.0.saturating_mul(b));
    Div<i32> div: |a, b| if b == 0 { Fx::ratio(a.0, 0) } else { Fx(a.0.saturating_div(b)) };
}

impl Neg for Fx {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl AddAssign for Fx {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Fx {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

#[cfg(feature = "fixed")]
impl From<fixed::types::I16F16> for Fx {
    fn from(value: fixed::types::I16F16) -> Self {
        Self(value.to_bits())
    }
}

#[cfg(feature = "fixed")]
impl From<Fx> for fixed::types::I16F16 {
    fn from(value: Fx) -> Self {
        Self::from_bits(value.0)
    }
}

/// The shortest decimal that parses back to the same value, unless a precision is given.
#[expect(clippy::disallowed_types, reason = "it only prints")]
impl fmt::Display for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A float holds the value exactly.
        let exact = f64::from(*self);
        if f.precision().is_some() {
            return exact.fmt(f);
        }
        let size = u64::from(self.0.unsigned_abs());
        let reads_back = |scale: u64| ((((size * scale + (1 << 15)) >> 16) << 16) + scale / 2) / scale == size;
        let digits = (0..5).find(|digits| reads_back(10u64.pow(*digits))).unwrap_or(5) as usize;
        f.pad_integral(self.0 >= 0, "", &format!("{:.digits$}", exact.abs()))
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
