//! What casting needs and leaves behind: energy, cooldowns, summoned units and revealed ground.

use std::collections::BTreeMap;

use phalanx_engine::{Column, math::Vec2};
use serde::{Deserialize, Serialize};

use crate::rules::AbilityId;

/// One team has at most this many places revealed. A further one ends the oldest.
pub(crate) const MAX_REVEALS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reveal {
    pub team: u8,
    pub at: Vec2,
    /// See [`fog_disc`](crate::rules::fog_disc).
    pub fog_disc: u16,
    pub turns_left: u32,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Casting {
    /// For each slot up to the last that has had any.
    pub energy: Column<u32>,
    /// For each slot that has any, the abilities that are not ready and the turns until they are.
    pub cooldowns: BTreeMap<u32, Vec<(AbilityId, u32)>>,
    /// The turns that the summoned unit in each of these slots has to live.
    pub summons: BTreeMap<u32, u32>,
    pub reveals: Vec<Reveal>,
}

impl Casting {
    pub fn energy_of(&self, slot: usize) -> u32 {
        self.energy.get(slot).copied().unwrap_or(0)
    }

    pub fn set_energy(&mut self, slot: usize, energy: u32) {
        if energy != self.energy_of(slot) {
            let slots = self.energy.len().max(slot + 1);
            self.energy.resize(slots, 0);
            self.energy[slot] = energy;
        }
    }

    pub fn cooldowns_of(&self, slot: usize) -> &[(AbilityId, u32)] {
        self.cooldowns.get(&(slot as u32)).map_or(&[], Vec::as_slice)
    }

    pub fn reveal(&mut self, reveal: Reveal) {
        let mut own = (0..self.reveals.len()).filter(|index| self.reveals[*index].team == reveal.team);
        if let Some(oldest) = own.next().filter(|_| own.count() + 1 >= MAX_REVEALS) {
            self.reveals.remove(oldest);
        }
        self.reveals.push(reveal);
    }

    pub fn forget(&mut self, slot: usize) {
        self.set_energy(slot, 0);
        self.cooldowns.remove(&(slot as u32));
        self.summons.remove(&(slot as u32));
    }
}
