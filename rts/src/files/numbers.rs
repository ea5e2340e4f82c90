//! Numbers as people write them: `4` and `4.0` mean the same.

#![expect(clippy::disallowed_types, reason = "a file is read once, and the setup holds what it gave")]

use std::fmt;

use fixed::types::I16F16;
use phalanx_engine::math::Fx;
use serde::{Deserialize, Deserializer, de};

/// A length or a time, rounded to the nearest [`Fx`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Decimal(pub Fx);

/// A whole number that is not negative.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whole(pub u32);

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
        // Zero can have a meaning of its own, such as a unit that never moves, so nothing else is rounded to it.
        let apart_from_zero = |fixed: I16F16| match fixed == 0 && value != 0.0 {
            true => I16F16::from_bits(if value > 0.0 { 1 } else { -1 }),
            false => fixed,
        };
        let fixed = I16F16::checked_from_num(value).map(|fixed| Self(apart_from_zero(fixed).into()));
        fixed.ok_or_else(|| de::Error::custom(format_args!("{value:?} is out of range for a length or a time")))
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = deserializer.deserialize_f64(Number)?;
        let whole = Some(Self(value as u32)).filter(|whole| f64::from(whole.0) == value);
        whole.ok_or_else(|| de::Error::custom(format_args!("{value:?} is not a whole number from 0 to {}", u32::MAX)))
    }
}
