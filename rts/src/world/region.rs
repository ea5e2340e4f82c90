//! The shape of an area that the logic asks about.

use phalanx_engine::math::{Fx, Vec2};
use serde::{Deserialize, Serialize};

/// A rectangle, cut down to a circle around its middle if it has a radius. Its edge is part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Region {
    pub low: Vec2,
    pub high: Vec2,
    pub centre: Vec2,
    pub radius: Option<Fx>,
}

#[cfg(feature = "logic")]
impl Region {
    pub fn circle(centre: Vec2, radius: Fx) -> Self {
        let half = Vec2::new(radius, radius);
        Self { low: centre - half, high: centre + half, centre, radius: Some(radius) }
    }

    pub fn between(a: Vec2, b: Vec2) -> Self {
        let (low, high) = (Vec2::new(a.x.min(b.x), a.y.min(b.y)), Vec2::new(a.x.max(b.x), a.y.max(b.y)));
        Self { low, high, centre: low / 2 + high / 2, radius: None }
    }

    /// It has no branches, so that a loop over many units can use vector instructions.
    #[inline]
    pub fn box_contains(&self, at: Vec2) -> bool {
        (self.low.x <= at.x) & (at.x <= self.high.x) & (self.low.y <= at.y) & (at.y <= self.high.y)
    }

    #[inline]
    pub fn contains(&self, at: Vec2) -> bool {
        self.box_contains(at) && self.radius.is_none_or(|radius| (at - self.centre).is_within(radius))
    }
}
