//! Conversions from floats for input and to floats for drawing. A game's `step` must use neither.

#![allow(clippy::disallowed_types, clippy::float_arithmetic)]

use super::{Fx, Vec2};

const STEPS: f64 = 65_536.0;

impl From<Fx> for f64 {
    #[inline]
    fn from(value: Fx) -> Self {
        f64::from(value.to_bits()) / STEPS
    }
}

impl Fx {
    /// The nearest value, for making a command from input. Not-a-number gives 0.
    pub fn from_f64(value: f64) -> Self {
        Self::from_bits((value * STEPS).round() as i32)
    }
}

impl Vec2 {
    /// The nearest vector, for making a command from input.
    #[allow(clippy::disallowed_methods)]
    pub fn from_f32([x, y]: [f32; 2]) -> Self {
        Self::new(Fx::from_f64(x.into()), Fx::from_f64(y.into()))
    }

    /// For drawing.
    #[inline]
    pub fn to_f32(self) -> [f32; 2] {
        [self.x, self.y].map(|part| f64::from(part) as f32)
    }
}
