//! Numbers as people write them: `4` and `4.0` mean the same.

#![expect(
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "a file is read once, and the setup holds what it gave"
)]

use std::fmt;

use phalanx_engine::math::Fx;
use serde::{Deserialize, Deserializer, de};

/// A length or a time, rounded to the nearest [`Fx`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Decimal(pub Fx);

/// A whole number that is not negative.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whole(pub u32);

/// A number of either sign, in 65,536ths. It can be larger than an [`Fx`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Signed(pub i64);

impl Signed {
    pub fn whole(self) -> Option<i32> {
        (self.0 % (1 << 16) == 0).then_some((self.0 >> 16) as i32)
    }
}

/// TOML hands decimals over as floats. Parsing and rounding one is exact on every platform, and no arithmetic is done.
struct Number;

impl de::Visitor<'_> for Number {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_i128<E>(self, value: i128) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }
}

impl<'de> Deserialize<'de> for Decimal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = deserializer.deserialize_f64(Number)?;
        let nearest = (value * f64::from(Fx::ONE.to_bits())).round_ties_even();
        // Zero can have a meaning of its own, such as a unit that never moves, so nothing else is rounded to it.
        let raw = if nearest == 0.0 && value != 0.0 { value.signum() } else { nearest };
        let fixed = (f64::from(raw as i32) == raw).then(|| Self(Fx::from_bits(raw as i32)));
        fixed.ok_or_else(|| de::Error::custom(format_args!("{value:?} is out of range for a length or a time")))
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = deserializer.deserialize_f64(Number)?;
        let whole = Some(Self(value as u32)).filter(|whole| f64::from(whole.0) == value);
        let fault = if value > f64::from(u32::MAX) { "is too large" } else { "is not a whole number of 0 or more" };
        whole.ok_or_else(|| de::Error::custom(format_args!("{value:?} {fault}")))
    }
}

impl<'de> Deserialize<'de> for Signed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = deserializer.deserialize_f64(Number)?;
        let nearest =
            (value.abs() <= 1e9).then(|| Self((value * f64::from(Fx::ONE.to_bits())).round_ties_even() as i64));
        nearest.ok_or_else(|| de::Error::custom(format_args!("{value:?} is not from -1000000000 to 1000000000")))
    }
}
