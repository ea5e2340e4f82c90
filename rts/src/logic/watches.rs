//! Finds the units in an area, and tells the logic who has come into or gone out of those that it watches.

use std::collections::BTreeSet;

use phalanx_engine::math::Vec2;
use rhai::Dynamic;

use super::{
    hooks,
    phase::{Ended, Phase},
};
use crate::{
    orders::UnitId,
    setup::NEUTRAL,
    world::{Region, Units},
};

/// Testing so many slots against one region takes a step.
const SLOTS_PER_STEP: usize = 32;

pub(super) fn cost_of_search(units: &Units, regions: &[Region]) -> usize {
    regions.len() * (1 + units.slots() / SLOTS_PER_STEP)
}

/// The players' units and buildings whose centres are in any of the regions, in slot order.
pub(super) fn units_in(units: &Units, regions: &[Region]) -> Vec<UnitId> {
    let mut found = Vec::new();
    for (chunk, (xs, ys)) in units.x.chunks(SLOTS_PER_STEP).zip(units.y.chunks(SLOTS_PER_STEP)).enumerate() {
        let points = xs.iter().zip(ys).map(|(x, y)| Vec2::new(*x, *y));
        // Neighbours have near slots, so most chunks have nobody in the area.
        if regions.iter().any(|region| points.clone().fold(false, |any, at| any | region.box_contains(at))) {
            let inside = points.zip(chunk * SLOTS_PER_STEP..).filter(|(at, slot)| {
                units.owner[*slot] < NEUTRAL.0 && regions.iter().any(|region| region.contains(*at))
            });
            found.extend(inside.map(|(_, slot)| units.id(slot)));
        }
    }
    found
}

/// The ids in `these` that are not in `those`. Both are in slot order.
fn missing_from(those: &[u32], these: &[u32]) -> Vec<UnitId> {
    let mut rest = those.iter().map(|id| UnitId(*id)).peekable();
    let is_missing = |id: &UnitId| {
        while rest.next_if(|other| other.slot() < id.slot()).is_some() {}
        // A successor may have taken the slot of a unit that is still listed.
        !rest.clone().take_while(|other| other.slot() == id.slot()).any(|other| other == *id)
    };
    these.iter().map(|id| UnitId(*id)).filter(is_missing).collect()
}

impl Phase<'_> {
    /// A unit that has changed owners has a new id, but has crossed no edge.
    pub(super) fn follow_transfers(&mut self) {
        let mut successors = std::mem::take(&mut self.host.turn.successors);
        if successors.is_empty() {
            return;
        }
        let newer = BTreeSet::from_iter(successors.values().copied());
        for first in Vec::from_iter(successors.keys().copied().filter(|id| !newer.contains(id))) {
            let mut last = first;
            while let Some(next) = successors.remove(&last) {
                last = next;
            }
            successors.insert(first, last);
        }
        for watch in self.host.world.logic.iter_mut().flat_map(|state| &mut state.watches) {
            self.host.turn.steps_left -= watch.inside.len() as i64 / 2;
            let mut inside =
                Vec::from_iter(watch.inside.iter().map(|id| successors.get(&UnitId(*id)).map_or(*id, |it| it.0)));
            inside.sort_by_key(|id| UnitId(*id).slot());
            watch.inside = inside.into();
        }
    }

    pub(super) fn report_watches(&mut self) -> Result<(), Ended> {
        self.follow_transfers();
        let (world, mut crossings) = (&mut *self.host.world, Vec::new());
        for watch in world.logic.iter_mut().flat_map(|state| &mut state.watches) {
            let inside = Vec::from_iter(units_in(&world.units, &watch.regions).into_iter().map(|id| id.0));
            self.host.turn.steps_left -= (cost_of_search(&world.units, &watch.regions) + inside.len() / 16) as i64;
            if inside[..] != watch.inside[..] {
                let crossed = [missing_from(&inside, &watch.inside), missing_from(&watch.inside, &inside)];
                crossings.push((watch.name.clone(), crossed));
                watch.inside = inside.into();
            }
        }
        for (name, crossed) in crossings {
            for (hook, ids) in [hooks::EXITED, hooks::ENTERED].into_iter().zip(crossed) {
                for id in if self.has(hook) { ids } else { Vec::new() } {
                    // An earlier call may have killed the unit, or ended the watch.
                    if self.host.is_alive(id) && self.host.state().watches.iter().any(|watch| watch.name == name) {
                        self.call_all(hook, || vec![Dynamic::from(id), (&name).into()])?;
                    }
                }
            }
        }
        Ok(())
    }
}
