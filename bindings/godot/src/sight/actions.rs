//! What some units can be told to do.

use godot::prelude::*;
use phalanx::{
    bots::render::{Controls, UnitAction},
    engine::{
        Moment, PlayerId,
        math::Vec2,
        rts::{Footprint, UnitId, UnitTypeId},
    },
};

use super::{Sight, amounts};
use crate::{
    failure::{Failure, Result},
    strings,
};

impl<'a> Sight<'a> {
    pub fn controls(&self, player: PlayerId, units: Vec<UnitId>) -> Controls<'a> {
        // Controls do not depend on the turn.
        Controls::new(Moment::new(self.world, self.context, 0), player, units)
    }

    /// What the units can build, train, research, cast and turn into.
    pub fn actions(&self, player: PlayerId, units: Vec<UnitId>) -> Array<VarDictionary> {
        let describe = |action: UnitAction<'_>| {
            record! {
                "kind": action.order,
                "name": action.name,
                "target": action.target.name(),
                "cost": amounts(self.rules(), action.cost, 1),
                "energy": action.energy,
                "missing": strings(action.missing),
            }
        };
        self.controls(player, units).actions().into_iter().filter(|action| !action.is_begun).map(describe).collect()
    }

    /// The square that a building would take if it were ordered there.
    pub fn site(&self, building: UnitTypeId, at: Vec2) -> Result<Rect2> {
        let kind = &self.rules()[building];
        let size = kind.size().filter(|_| kind.is_building());
        let size = size.ok_or_else(|| Failure::invalid(format!("{:?} is not a building", kind.name)))?;
        let corner = Footprint::around(at, size).corner();
        Ok(Rect2::from_components(corner.x as f32, corner.y as f32, size.into(), size.into()))
    }
}
