//! Finding units by area, owner and type. Nothing here changes a world.

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};

use crate::{events::Unit, rules::UnitTypeId};

/// Which units are wanted. Each method narrows it, and an area tests a unit's centre.
///
/// Give it to [`World::find`](crate::World::find), or to an [`AreaIndex`] when there are many to answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    low: Vec2,
    high: Vec2,
    disc: Option<(Vec2, Fx)>,
    owner: Option<PlayerId>,
    unit_type: Option<UnitTypeId>,
}

impl Query {
    /// A query that every unit matches.
    pub fn all() -> Self {
        let (low, high) = (Vec2::new(Fx::MIN, Fx::MIN), Vec2::new(Fx::MAX, Fx::MAX));
        Self { low, high, disc: None, owner: None, unit_type: None }
    }

    /// The units at most `radius` from a point.
    pub fn near(centre: Vec2, radius: Fx) -> Self {
        let half = Vec2::new(radius, radius);
        Self { disc: Some((centre, radius)), low: centre - half, high: centre + half, ..Self::all() }
    }

    /// The units in or on the box with these two opposite corners.
    pub fn between(a: Vec2, b: Vec2) -> Self {
        Self { low: Vec2::new(a.x.min(b.x), a.y.min(b.y)), high: Vec2::new(a.x.max(b.x), a.y.max(b.y)), ..Self::all() }
    }

    /// Keeps only this player's units.
    pub fn owned_by(self, player: PlayerId) -> Self {
        Self { owner: Some(player), ..self }
    }

    /// Keeps only the units of this type.
    pub fn of_type(self, unit_type: UnitTypeId) -> Self {
        Self { unit_type: Some(unit_type), ..self }
    }

    /// Whether it wants this unit.
    pub fn matches(&self, unit: &Unit) -> bool {
        self.admits(unit.player, unit.unit_type, unit.position)
    }

    #[inline]
    pub(crate) fn admits(&self, owner: PlayerId, unit_type: UnitTypeId, at: Vec2) -> bool {
        (self.low.x..=self.high.x).contains(&at.x)
            && (self.low.y..=self.high.y).contains(&at.y)
            && self.disc.is_none_or(|(centre, radius)| (at - centre).is_within(radius))
            && self.owner.is_none_or(|wanted| wanted == owner)
            && self.unit_type.is_none_or(|wanted| wanted == unit_type)
    }
}

/// A copy of some units, sorted by place. Making it costs one sort, and a query then costs what its area holds.
#[derive(Clone, Debug)]
pub struct AreaIndex {
    units: Vec<Unit>,
}

/// Units are sorted into strips of four rows, and from left to right within each.
fn strip(y: Fx) -> i32 {
    y.floor() >> 2
}

impl AreaIndex {
    /// An index of these units, such as [`World::units`](crate::World::units).
    pub fn new(units: impl IntoIterator<Item = Unit>) -> Self {
        let mut units: Vec<Unit> = units.into_iter().collect();
        #[expect(clippy::disallowed_methods, reason = "no two units have one id")]
        units.sort_unstable_by_key(|unit| (strip(unit.position.y), unit.position.x, unit.id));
        Self { units }
    }

    /// The units that the query wants, in an order that is the same on every machine.
    pub fn find(&self, query: Query) -> impl Iterator<Item = &Unit> {
        let place = |unit: &Unit| (strip(unit.position.y), unit.position.x);
        let ends = self.units.first().zip(self.units.last());
        let (first, last) = ends.map_or((0, -1), |(first, last)| (place(first).0, place(last).0));
        let strips = strip(query.low.y).max(first)..=strip(query.high.y).min(last);
        let within = move |strip: i32| {
            let rest = &self.units[self.units.partition_point(|unit| place(unit) < (strip, query.low.x))..];
            rest.iter().take_while(move |unit| place(unit) <= (strip, query.high.x))
        };
        strips.flat_map(within).filter(move |unit| query.matches(unit))
    }
}
