//! A copy of one unit's values, as events and queries give it to a game.

use phalanx_engine::{PlayerId, math::Vec2};

use crate::{
    map::Footprint,
    orders::{Order, UnitId},
    rules::{Rules, UnitTypeId},
};

/// A living unit, a building or a deposit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unit {
    /// Its id.
    pub id: UnitId,
    /// Its owner, or [`NEUTRAL`](crate::NEUTRAL) for a deposit.
    pub player: PlayerId,
    /// Its type.
    pub unit_type: UnitTypeId,
    /// Its centre, in cells.
    pub position: Vec2,
    /// Its hit points, or the amount left in a deposit.
    pub hp: i32,
    /// False while a building is under construction.
    pub finished: bool,
    /// The enemy that it strikes or chases.
    pub target: Option<UnitId>,
    /// The order that it is carrying out, if it is not idle.
    pub order: Option<Order>,
    /// What a worker carries.
    pub load: Option<Load>,
    /// Whether it has carried out its `Enter`. A field for the carrier would make every event larger.
    pub(crate) is_inside: bool,
}

/// An amount of one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// Its index in [`Rules::resources`].
    pub resource: u8,
    /// The amount of the resource.
    pub amount: u16,
}

impl Unit {
    /// The transport or building that it is in. Its position is then that one's, and its order stays `Enter`.
    pub fn inside(&self) -> Option<UnitId> {
        self.order.filter(|_| self.is_inside)?.target()
    }

    /// Whether it has an order other than to hold.
    pub fn is_busy(&self) -> bool {
        !self.is_inside && self.order.is_some_and(|order| order != Order::Hold)
    }

    /// The square that a building or a deposit blocks.
    pub fn footprint(&self, rules: &Rules) -> Option<Footprint> {
        Some(Footprint::around(self.position, rules.get(self.unit_type)?.size()?))
    }

    /// The unit as an enemy sees it: without its order and its target.
    pub fn as_seen(self) -> Self {
        Self { target: None, order: None, ..self }
    }
}
