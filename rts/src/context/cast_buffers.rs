//! Collects what is cast in a turn, between the phases that take part in that.

use phalanx_engine::math::{Fx, Vec2};

use crate::{
    orders::UnitId,
    rules::{AbilityId, UnitTypeId},
};

/// Units that an ability makes. They appear after the turn's hits, so that none takes the slot of a unit that those name.
#[derive(Clone, Copy)]
pub(crate) struct Summon {
    pub owner: u8,
    pub unit_type: UnitTypeId,
    pub count: u32,
    pub at: Vec2,
    pub time: Option<Fx>,
}

#[derive(Clone, Default)]
pub(crate) struct CastBuffers {
    /// The units that this turn's commands have told to cast an ability without a target.
    pub ordered: Vec<(UnitId, AbilityId)>,
    pub summons: Vec<Summon>,
    /// The squared distance and the slot of each unit that one cast affects.
    pub affected: Vec<(i64, u32)>,
}
