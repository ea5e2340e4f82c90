//! Reads what research and statuses have made of a player and a unit. It needs only the rules, and no cache.

use phalanx_engine::{PlayerId, math::Angle};

use super::{state::World, statuses::Source, units::flag};
use crate::{
    orders::UnitId,
    rules::{AbilityId, Attributes, Product, Requirement, Rules, StatusSet, Tech, UnitTypeId, Upgrades},
};

static NO_UPGRADES: Upgrades = Upgrades { faction: None, research: Vec::new() };

/// What a unit has besides its hit points.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Condition {
    /// Its full hit points, with its player's research.
    pub full_hp: u32,
    /// Its energy.
    pub energy: u32,
    /// Its statuses, including those from auras.
    pub statuses: StatusSet,
    /// The damage that those can still absorb.
    pub shield: u32,
    /// The abilities that it has cast and cannot cast again yet, and the turns until it can.
    pub cooldowns: Vec<(AbilityId, u32)>,
    /// The way that it faces, if its type has a `turn_rate`.
    pub facing: Option<Angle>,
    /// Whether its type or a status cloaks it.
    pub cloaked: bool,
}

impl Condition {
    /// As an enemy sees it: without its energy and its cooldowns.
    pub fn as_seen(self) -> Self {
        Self { energy: 0, cooldowns: Vec::new(), ..self }
    }

    /// Whether its energy and its cooldowns allow a cast.
    pub fn can_cast(&self, rules: &Rules, ability: AbilityId) -> bool {
        self.energy >= rules[ability].energy && self.cooldowns.iter().all(|(other, _)| *other != ability)
    }
}

impl World {
    /// A player's faction and finished research.
    pub fn upgrades(&self, player: PlayerId) -> &Upgrades {
        self.upgrades.get(player.index()).unwrap_or(&NO_UPGRADES)
    }

    /// How far a player has come in the tech tree. It looks at every building.
    pub fn tech(&self, rules: &Rules, player: PlayerId) -> Tech {
        let units = &self.units;
        let is_own = |slot: usize| units.owner[slot] == player.0 && units.has(slot, flag::BUILDING);
        let mut is_standing = [false; 256];
        for slot in self.structure_slots().filter(|slot| is_own(*slot) && !units.has(*slot, flag::UNFINISHED)) {
            is_standing[usize::from(units.kind[slot])] = true;
        }
        let standing = rules.iter().filter(|(kind, _)| is_standing[usize::from(kind.0)]);
        let is_free = |stance: &UnitTypeId| rules[*stance].requires.is_empty() || rules[*stance].build_time.is_some();
        let mut buildings = Vec::from_iter(
            standing.flat_map(|(kind, unit)| unit.stances.iter().copied().filter(is_free).chain([kind])),
        );
        buildings.sort_unstable();
        buildings.dedup();
        let queues =
            self.workshops.iter().filter(|(slot, _)| is_own(**slot as usize)).flat_map(|(_, it)| it.products());
        let researching =
            queues.filter_map(|product| if let Product::Research(id) = product { Some(id) } else { None });
        Tech { upgrades: self.upgrades(player).clone(), researching: researching.collect(), buildings }
    }

    /// The stats of a living unit, with its faction, its player's research and its statuses applied.
    pub fn attributes(&self, rules: &Rules, id: UnitId) -> Option<Attributes> {
        let (owner, slot) = (self.units.owner_of(id)?, id.slot());
        Some(self.upgrades(PlayerId(owner)).attributes(rules, self.units.type_of(slot), self.statuses_in(slot)))
    }

    /// Whether any unit's [condition](Self::condition) can be other than the full hit points of its type and nothing else.
    pub fn has_conditions(&self) -> bool {
        !self.upgrades.is_empty() || self.casting.is_some() || !self.facing.is_empty() || !self.hidden.is_empty()
    }

    /// The energy, the statuses and the cooldowns of a living unit.
    pub fn condition(&self, rules: &Rules, id: UnitId) -> Option<Condition> {
        let (owner, slot) = (self.units.owner_of(id)?, id.slot());
        Some(Condition {
            full_hp: self.full_hp(rules, owner, self.units.type_of(slot)),
            energy: self.casting.as_ref().map_or(0, |casting| casting.energy_of(slot)),
            statuses: self.statuses_in(slot),
            facing: self
                .facing
                .get(slot)
                .filter(|_| rules[self.units.type_of(slot)].turn_rate.to_bits() > 0)
                .copied()
                .map(Angle),
            cloaked: self.is_cloaked(rules, slot),
            shield: self.statuses.as_ref().map_or(0, |statuses| statuses.shield_of(slot)),
            cooldowns: self.casting.as_ref().map_or(&[][..], |casting| casting.cooldowns_of(slot)).to_vec(),
        })
    }

    #[inline]
    pub(crate) fn full_hp(&self, rules: &Rules, owner: u8, kind: UnitTypeId) -> u32 {
        self.upgrades.get(usize::from(owner)).map_or(rules[kind].hp, |upgrades| upgrades.full_hp(rules, kind))
    }

    pub(crate) fn meets(&self, rules: &Rules, owner: u8, requirements: &[Requirement]) -> bool {
        requirements.is_empty() || self.tech(rules, PlayerId(owner)).allows(requirements)
    }

    #[inline]
    pub(crate) fn source(&self, slot: usize) -> Source {
        Source { id: self.units.id(slot), owner: self.units.owner[slot] }
    }

    pub(crate) fn statuses_in(&self, slot: usize) -> StatusSet {
        self.statuses.as_ref().map(|statuses| statuses.of(slot)).unwrap_or_default()
    }

    pub(crate) fn is_cloaked(&self, rules: &Rules, slot: usize) -> bool {
        let by_status = || self.statuses_in(slot).iter().any(|status| rules[status].cloaks);
        self.units.has(slot, flag::BODY) && (rules[self.units.type_of(slot)].cloaked || by_status())
    }

    /// Hides the unit in a slot from each team that has a bit, and shows it to the others.
    pub(crate) fn hide(&mut self, slot: usize, teams: u16) {
        if self.hidden.len() <= slot && teams != 0 {
            self.hidden.resize(slot + 1, 0);
        }
        if let Some(hidden) = self.hidden.get_mut(slot) {
            *hidden = teams;
        }
    }

    #[inline]
    pub(crate) fn is_hidden_from(&self, slot: usize, team: u8) -> bool {
        self.hidden.get(slot).is_some_and(|teams| teams >> (team % 16) & 1 == 1)
    }

    pub(crate) fn is_stunned(&self, rules: &Rules, slot: usize) -> bool {
        self.statuses.iter().flat_map(|statuses| statuses.timed_of(slot)).any(|active| rules[active.status].stuns)
    }
}
