//! The stats of each unit under its modifiers. Units with the same owner, type and statuses share an entry.

use hashbrown::HashMap;

use super::type_table::TypeTable;
use crate::{
    revision::Behaviour,
    rules::{Attributes, Stats, StatusSet, UnitTypeId, Upgrades},
    world::{World, bits_of},
};

/// Past this many entries for units with statuses, those are made anew, which drops the ones that are no longer used.
const MAX_KEPT: usize = 1 << 14;

/// It is empty if the rules have no modifiers.
#[derive(Clone, Default)]
pub(crate) struct ModifiedTypes {
    /// What each player had when their entries were made.
    upgrades: Vec<Upgrades>,
    /// First each type for each player and for nobody, and then the entries with statuses.
    stats: Vec<Stats>,
    attributes: Vec<Attributes>,
    /// The entry for each of the first ones with a set of statuses.
    with_statuses: HashMap<(u32, u64), u32>,
    by_slot: Vec<u32>,
    /// Scratch space, for the statuses in each slot.
    statuses: Vec<u64>,
}

impl ModifiedTypes {
    /// The entries, and the index of each slot's. Both are empty if the rules have no modifiers.
    #[inline]
    pub fn stats(&self) -> (&[Stats], &[u32]) {
        (&self.stats, &self.by_slot)
    }

    #[inline]
    pub fn stats_in(&self, slot: usize) -> Option<&Stats> {
        self.by_slot.get(slot).map(|entry| &self.stats[*entry as usize])
    }

    #[inline]
    pub fn attributes_in(&self, slot: usize) -> Option<&Attributes> {
        self.by_slot.get(slot).map(|entry| &self.attributes[*entry as usize])
    }

    /// Those of a player's unit without a status.
    pub fn attributes_of(&self, types: &TypeTable, owner: u8, kind: u8) -> Option<&Attributes> {
        self.attributes.get(self.plain_entry(types, owner, kind) as usize)
    }

    #[inline]
    fn plain_entry(&self, types: &TypeTable, owner: u8, kind: u8) -> u32 {
        (usize::from(owner).min(self.upgrades.len()) * types.rules().types.len() + usize::from(kind)) as u32
    }

    /// Finds each unit's entry. The world may be another than on the last call.
    pub fn refresh(&mut self, world: &World, types: &TypeTable, behaviour: Behaviour) {
        if world.upgrades.is_empty() {
            return;
        }
        if self.upgrades != world.upgrades || self.with_statuses.len() > MAX_KEPT {
            self.renew(world, types, behaviour);
        }
        let (units, mut by_slot) = (&world.units, std::mem::take(&mut self.by_slot));
        by_slot.clear();
        by_slot.extend(
            units.owner.iter().zip(units.kind.iter()).map(|(owner, kind)| self.plain_entry(types, *owner, *kind)),
        );
        let mut bits = std::mem::take(&mut self.statuses);
        if let Some(statuses) = &world.statuses {
            bits.clear();
            bits.extend_from_slice(&statuses.auras);
            bits.resize(units.slots(), 0);
            for (slot, timed) in &statuses.timed {
                bits[*slot as usize] |= bits_of(timed);
            }
        }
        for (slot, bits) in bits.iter().enumerate().filter(|(_, bits)| **bits != 0) {
            let (key, next) = ((by_slot[slot], *bits), self.stats.len() as u32);
            by_slot[slot] = *self.with_statuses.entry(key).or_insert(next);
            if by_slot[slot] == next {
                let upgrades = world.upgrades(phalanx_engine::PlayerId(units.owner[slot]));
                let (stats, attributes) = make_entry(types, behaviour, upgrades, units.type_of(slot), StatusSet(*bits));
                self.stats.push(stats);
                self.attributes.push(attributes);
            }
        }
        (self.by_slot, self.statuses) = (by_slot, bits);
    }

    /// Drops the entries with statuses, and makes those of each player anew whose upgrades have changed.
    fn renew(&mut self, world: &World, types: &TypeTable, behaviour: Behaviour) {
        let (count, is_first) = (types.rules().types.len(), self.stats.is_empty());
        self.with_statuses.clear();
        self.stats.resize((world.upgrades.len() + 1) * count, Stats::default());
        self.attributes.resize(self.stats.len(), Attributes::default());
        for (row, upgrades) in world.upgrades.iter().chain([&Upgrades::default()]).enumerate() {
            if is_first || self.upgrades.get(row).is_some_and(|before| before != upgrades) {
                for (entry, (kind, _)) in (row * count..).zip(types.rules().iter()) {
                    (self.stats[entry], self.attributes[entry]) =
                        make_entry(types, behaviour, upgrades, kind, StatusSet::default());
                }
            }
        }
        self.upgrades.clone_from(&world.upgrades);
    }
}

fn make_entry(
    types: &TypeTable,
    behaviour: Behaviour,
    upgrades: &Upgrades,
    kind: UnitTypeId,
    statuses: StatusSet,
) -> (Stats, Attributes) {
    let rules = types.rules();
    let attributes = upgrades.attributes(rules, kind, statuses);
    let mut stats = Stats::new(&rules[kind], &attributes, types.rate(), behaviour);
    stats.is_stunned = statuses.iter().any(|status| rules[status].stuns);
    (stats, attributes)
}
