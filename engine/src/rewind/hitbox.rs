//! The shapes that shots can hit, and the rows in which the history stores them.

use crate::{
    math::{Fx, Vec2},
    table,
};

/// No outline has a negative size, so this marks the height of a circle and the width of nothing.
const UNSET: Fx = Fx::from_bits(-1);

/// A circle, or a rectangle along the axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    half_width: Fx,
    half_height: Fx,
}

impl Outline {
    /// A circle. A negative radius counts as 0.
    #[inline]
    pub fn circle(radius: Fx) -> Self {
        Self { half_width: radius.max(Fx::ZERO), half_height: UNSET }
    }

    /// A rectangle that reaches this far from its centre along each axis. A negative size counts as 0.
    #[inline]
    pub fn rectangle(half_size: Vec2) -> Self {
        Self { half_width: half_size.x.max(Fx::ZERO), half_height: half_size.y.max(Fx::ZERO) }
    }

    /// The radius, if it is a circle.
    #[inline]
    pub fn radius(self) -> Option<Fx> {
        (self.half_height < Fx::ZERO).then_some(self.half_width)
    }

    /// How far it reaches from its centre along each axis.
    #[inline]
    pub fn half_size(self) -> Vec2 {
        Vec2::new(self.half_width, self.radius().unwrap_or(self.half_height))
    }
}

/// A target or an obstacle, at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hitbox {
    /// Whose it is. Whatever takes over a slot needs another id than the last.
    pub id: u32,
    /// Where it is.
    pub centre: Vec2,
    /// Its shape.
    pub outline: Outline,
    /// The game's own, such as a team, for choosing among things that may since have gone.
    pub tag: u8,
}

impl Hitbox {
    /// A hitbox with tag 0.
    #[inline]
    pub fn new(id: u32, centre: Vec2, outline: Outline) -> Self {
        Self { id, centre, outline, tag: 0 }
    }

    /// The same hitbox with another tag.
    #[inline]
    pub fn tagged(self, tag: u8) -> Self {
        Self { tag, ..self }
    }
}

table! {
    /// Hitboxes as the history stores them.
    pub(super) Rows of Row {
        x: Fx,
        y: Fx,
        id: u32,
        half_width: Fx,
        half_height: Fx,
        tag: u8,
    }
}

impl Row {
    pub const EMPTY: Self = Self { x: Fx::ZERO, y: Fx::ZERO, id: 0, half_width: UNSET, half_height: UNSET, tag: 0 };

    #[inline]
    pub fn of(Hitbox { id, centre, outline, tag }: Hitbox) -> Self {
        Self { x: centre.x, y: centre.y, id, half_width: outline.half_width, half_height: outline.half_height, tag }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.half_width < Fx::ZERO
    }

    #[inline]
    pub fn hitbox(self) -> Option<Hitbox> {
        let outline = Outline { half_width: self.half_width, half_height: self.half_height };
        (!self.is_empty()).then(|| Hitbox::new(self.id, self.centre(), outline).tagged(self.tag))
    }

    #[inline]
    pub fn centre(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    #[inline]
    pub fn moved_to(self, Vec2 { x, y }: Vec2) -> Self {
        Self { x, y, ..self }
    }

    /// How far it reaches from its centre along either axis, in bits.
    #[inline]
    pub fn extent(self) -> i64 {
        self.half_width.max(self.half_height).to_bits().into()
    }
}
