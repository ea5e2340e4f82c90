//! Collects the hits of a turn, so that all are decided before any lands.

use std::cmp::Reverse;

use phalanx_engine::math::Vec2;

use crate::{
    orders::UnitId,
    rules::{AbilityId, StatusId, UnitTypeId},
    world::{Projectiles, Source},
};

#[derive(Clone, Copy)]
pub(crate) struct Hit {
    /// The parts of a [`Source`], which would take more room whole.
    attacker: UnitId,
    owner: u8,
    pub target: UnitId,
    pub blow: Blow,
}

impl Hit {
    #[inline]
    pub fn new(attacker: Source, target: UnitId, blow: Blow) -> Self {
        Self { attacker: attacker.id, owner: attacker.owner, target, blow }
    }

    #[inline]
    pub fn attacker(&self) -> Source {
        Source { id: self.attacker, owner: self.owner }
    }
}

// A large fight holds one of each for every unit.
const _: () = assert!(size_of::<Hit>() <= 12 && size_of::<crate::Event>() <= 64);

/// What a hit is of, which decides its damage.
#[derive(Clone, Copy)]
pub(crate) enum Blow {
    /// The weapon of this type with this index.
    Strike(UnitTypeId, u8),
    /// The aimed weapon of this type.
    Aimed(UnitTypeId),
    /// An ability that a unit of this type has cast, with all of its damage.
    Cast(UnitTypeId, AbilityId),
    /// A status.
    Status(StatusId),
}

/// A unit or a building has been hit by an enemy that it was not fighting.
#[derive(Clone, Copy)]
pub(crate) struct Alarm {
    pub victim: UnitId,
    pub owner: u8,
    /// The victim's group and place. It may have died of the hit.
    pub group: u32,
    pub at: Vec2,
    pub attacker: UnitId,
}

/// For each slot, the damage that it is about to take.
#[derive(Clone, Default)]
pub(crate) struct ComingDamage {
    by_slot: Vec<u32>,
    /// The slots for which that is not 0.
    slots: Vec<u32>,
}

impl ComingDamage {
    pub fn reset(&mut self, slots: usize) {
        for slot in self.slots.drain(..) {
            self.by_slot[slot as usize] = 0;
        }
        self.by_slot.resize(slots, 0);
        self.slots.reserve(slots);
    }

    #[inline]
    pub fn at(&self, slot: usize) -> u32 {
        self.by_slot.get(slot).copied().unwrap_or(0)
    }

    #[inline]
    pub fn add(&mut self, slot: usize, damage: u32) {
        if self.by_slot[slot] == 0 && damage > 0 {
            self.slots.push(slot as u32);
        }
        self.by_slot[slot] = self.by_slot[slot].saturating_add(damage);
    }
}

/// One splash or cast affects at most this many, the nearest first.
pub(crate) const MAX_SPLASHED: usize = 128;

#[derive(Clone, Default)]
pub(crate) struct HitBuffers {
    /// What the projectiles in the air will do.
    pub in_flight: ComingDamage,
    /// What this turn's strikes would do.
    pub this_turn: ComingDamage,
    /// The strikes at targets that those would kill: the target, whether it is a projectile, the squared distance and the attacker.
    pub deadly: Vec<(u32, bool, Reverse<u64>, u32)>,
    pub alarms: Vec<Alarm>,
    hits: Vec<Hit>,
    /// The squared distance and the slot of each unit that one splash reaches.
    splashed: Vec<(i64, u32)>,
    /// An empty table, which keeps its allocations while nothing is in the air.
    spare_projectiles: Projectiles,
}

impl HitBuffers {
    pub fn reserve(&mut self, hits: usize) {
        self.hits.reserve(hits);
    }

    #[inline]
    pub fn push(&mut self, hit: Hit) {
        self.hits.push(hit);
    }

    /// Adds a hit for each of the nearest slots that `find` lists with their squared distances. A slot may be listed
    /// twice.
    pub fn push_splash(&mut self, find: impl FnOnce(&mut Vec<(i64, u32)>), hit: impl Fn(u32) -> Hit) {
        self.splashed.clear();
        find(&mut self.splashed);
        self.splashed.sort_unstable();
        self.splashed.dedup();
        self.hits.extend(self.splashed.iter().take(MAX_SPLASHED).map(|(_, slot)| hit(*slot)));
    }

    /// The hits so far, in the order in which they land.
    pub fn pending(&self) -> &[Hit] {
        &self.hits
    }

    pub fn clear(&mut self) {
        self.hits.clear();
    }

    pub fn take_spare_projectiles(&mut self) -> Projectiles {
        std::mem::take(&mut self.spare_projectiles)
    }

    pub fn recycle_projectiles(&mut self, empty: Projectiles) {
        self.spare_projectiles = empty;
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_splash_hits_the_nearest_once_each() {
        let mut buffers = HitBuffers::default();
        let hit = |slot| Hit::new(Source { id: UnitId(0), owner: 0 }, UnitId(slot), Blow::Status(StatusId(0)));
        buffers
            .push_splash(|found| found.extend((0..200).chain(0..200).map(|slot| (i64::from(200 - slot), slot))), hit);
        assert!(buffers.pending().iter().map(|hit| hit.target.0).eq((0..200).rev().take(MAX_SPLASHED)));
    }
}
