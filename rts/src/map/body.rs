//! The size of a unit as walls and routes see it.

use phalanx_engine::math::Fx;
use serde::{Deserialize, Serialize};

/// What a unit moves over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Medium {
    /// Ground without a wall or a building.
    #[default]
    Land,
    /// Water alone.
    Water,
    /// Both of those.
    Amphibious,
    /// Every cell of the map.
    Air,
}

impl Medium {
    pub(crate) const ALL: [Self; 4] = [Self::Land, Self::Water, Self::Amphibious, Self::Air];
}

/// Which cells a unit can have its centre in. The low two bits are the rings of free cells that it needs around that
/// cell, and the next two are its [`Medium`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct SizeClass(u8);

impl SizeClass {
    pub const COUNT: usize = 16;
    /// Enough for the largest radius that the rules allow.
    pub const MOST_RINGS: u8 = 3;
    /// The smallest on land.
    pub const SMALLEST: Self = Self(0);

    /// The class of a unit on land.
    pub fn of(radius: Fx) -> Self {
        Self((radius - Fx::HALF).ceil().clamp(0, Self::MOST_RINGS.into()) as u8)
    }

    /// Nothing is too narrow in the air.
    pub fn over(self, medium: Medium) -> Self {
        Self((medium as u8) << 2 | if medium == Medium::Air { 0 } else { self.rings() })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    #[inline]
    pub fn rings(self) -> u8 {
        self.0 & 3
    }

    #[inline]
    pub fn medium(self) -> Medium {
        Medium::ALL[usize::from(self.0 >> 2 & 3)]
    }

    #[inline]
    pub fn flies(self) -> bool {
        self.medium() == Medium::Air
    }

    /// The smallest class of the same medium.
    pub fn smallest(self) -> Self {
        Self(self.0 & !3)
    }

    /// The narrowest gap, in cells, that such a unit passes.
    pub fn width(self) -> i32 {
        2 * i32::from(self.rings()) + 1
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
        Self {
            class,
            margin: (radius - Fx::from_int(class.rings().into())).max(Fx::ZERO),
            corner_gap: Fx::ratio(1, 32),
        }
    }

    pub fn over(self, medium: Medium) -> Self {
        Self { class: self.class.over(medium), ..self }
    }

    /// Keeps the gap at corners well below the stride, or it would undo each step round one.
    pub fn with_stride(self, stride: Fx) -> Self {
        Self { corner_gap: self.corner_gap.min(stride / 4).max(Fx::from_bits(4)), ..self }
    }
}
