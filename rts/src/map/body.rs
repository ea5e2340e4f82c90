//! The size of a unit as walls and routes see it.

use phalanx_engine::math::Fx;
use serde::{Deserialize, Serialize};

/// How many rings of free cells a unit needs around the cell that holds its centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct SizeClass(pub u8);

impl SizeClass {
    /// Enough for the largest radius that the rules allow.
    pub const COUNT: usize = 4;
    pub const SMALLEST: Self = Self(0);
    pub const LARGEST: Self = Self(Self::COUNT as u8 - 1);

    pub fn of(radius: Fx) -> Self {
        Self((radius - Fx::HALF).ceil().max(0) as u8)
    }

    /// The narrowest gap, in cells, that such a unit passes.
    pub fn width(self) -> i32 {
        2 * i32::from(self.0) + 1
    }
}

/// A unit's size, as walls see it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Body {
    pub class: SizeClass,
    /// The part of the radius that the class's free rings do not cover: at most half a cell.
    pub margin: Fx,
    /// The least distance along each axis that it keeps from a corner that it touches. One that met a corner dead on
    /// would otherwise balance there for ever.
    pub corner_gap: Fx,
}

impl Body {
    pub fn of(radius: Fx) -> Self {
        let class = SizeClass::of(radius);
        Self { class, margin: (radius - Fx::from_int(class.0.into())).max(Fx::ZERO), corner_gap: Fx::ratio(1, 32) }
    }

    /// Keeps the gap at corners well below the stride, or it would undo each step round one.
    pub fn with_stride(self, stride: Fx) -> Self {
        Self { corner_gap: self.corner_gap.min(stride / 4).max(Fx::from_bits(4)), ..self }
    }
}
