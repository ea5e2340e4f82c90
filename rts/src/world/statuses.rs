//! The statuses that units have.

use std::collections::BTreeMap;

use phalanx_engine::Column;
use serde::{Deserialize, Serialize};

use crate::{
    orders::UnitId,
    rules::{StatusId, StatusSet},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ActiveStatus {
    pub status: StatusId,
    pub turns_left: u32,
    /// The turns since it began, within the present second.
    pub age: u8,
    /// The damage that it can still absorb.
    pub shield: u32,
    /// Who gave it last. That unit may have died since.
    pub source: Source,
}

/// Who does some damage. It is all that is needed of a unit that may be dead by then.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub id: UnitId,
    pub owner: u8,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Statuses {
    /// For each slot that has any, in the order in which they began.
    pub timed: BTreeMap<u32, Vec<ActiveStatus>>,
    /// For each slot up to the last that has any, a bit for each status that it has from an aura.
    pub auras: Column<u64>,
}

impl Statuses {
    pub fn timed_of(&self, slot: usize) -> &[ActiveStatus] {
        self.timed.get(&(slot as u32)).map_or(&[], Vec::as_slice)
    }

    pub fn of(&self, slot: usize) -> StatusSet {
        StatusSet(self.auras.get(slot).copied().unwrap_or(0) | bits_of(self.timed_of(slot)))
    }

    pub fn shield_of(&self, slot: usize) -> u32 {
        self.timed_of(slot).iter().fold(0, |sum, active| sum.saturating_add(active.shield))
    }

    /// Returns whether the unit did not have it. If it did, it lasts the longer of the two times, with a full shield.
    pub fn give(&mut self, slot: usize, given: ActiveStatus) -> bool {
        let timed = self.timed.entry(slot as u32).or_default();
        let Some(active) = timed.iter_mut().find(|active| active.status == given.status) else {
            timed.push(given);
            return true;
        };
        *active = ActiveStatus { turns_left: active.turns_left.max(given.turns_left), age: active.age, ..given };
        false
    }

    /// Lets the unit's shields absorb what they can, the oldest first, and returns the rest.
    pub fn absorb(&mut self, slot: usize, mut damage: u32) -> u32 {
        let Some(timed) = self.timed.get_mut(&(slot as u32)) else { return damage };
        timed.retain_mut(|active| {
            let absorbed = active.shield.min(damage);
            (active.shield, damage) = (active.shield - absorbed, damage - absorbed);
            absorbed == 0 || active.shield > 0
        });
        if timed.is_empty() {
            self.timed.remove(&(slot as u32));
        }
        damage
    }

    pub fn forget(&mut self, slot: usize) {
        self.timed.remove(&(slot as u32));
        if let Some(bits) = self.auras.get_mut(slot) {
            *bits = 0;
        }
    }
}

pub(crate) fn bits_of(timed: &[ActiveStatus]) -> u64 {
    timed.iter().fold(0, |bits, active| bits | 1 << active.status.0)
}
