//! The tech tree: research, factions, and what must be there before something can be made.

use phalanx_engine::math::Fx;
use serde::{Deserialize, Serialize};

use super::{
    definitions::{Rules, UnitTypeId},
    modifiers::{Attributes, Change, Modifier, Stat},
    statuses::StatusSet,
};

/// An index into [`Rules::research`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ResearchId(pub u8);

/// An index into [`Rules::factions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FactionId(pub u8);

/// Something that a player researches once, in a building's queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Research {
    /// What orders call it.
    pub name: String,
    /// Its price in each resource.
    pub cost: Vec<u32>,
    /// The seconds that it takes.
    pub time: Fx,
    /// What the player must have before it is ordered.
    pub requires: Vec<Requirement>,
    /// What it changes for all of the player's units, present and future.
    pub effects: Vec<Modifier>,
}

/// One of the sides that a player can pick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Faction {
    /// What the lobby and scenarios call it.
    pub name: String,
    /// Its first building in a skirmish, in the place of the usual one.
    pub base: Option<UnitTypeId>,
    /// The units beside that, in the place of the usual ones.
    pub units: Option<Vec<(UnitTypeId, u32)>>,
    /// What it changes for all of the player's units.
    pub effects: Vec<Modifier>,
}

/// Something that a player must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Requirement {
    /// A finished building of this type, or of one that can turn into it.
    Building(UnitTypeId),
    /// This research, finished.
    Research(ResearchId),
    /// This faction.
    Faction(FactionId),
}

/// An entry of a building's queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Product {
    /// A unit of this type.
    Unit(UnitTypeId),
    /// This research.
    Research(ResearchId),
}

impl Requirement {
    /// Its name in the rules.
    pub fn name(self, rules: &Rules) -> &str {
        match self {
            Self::Building(kind) => &rules[kind].name,
            Self::Research(research) => &rules[research].name,
            Self::Faction(faction) => &rules[faction].name,
        }
    }
}

impl Product {
    /// Its name in the rules.
    pub fn name(self, rules: &Rules) -> &str {
        match self {
            Self::Unit(kind) => &rules[kind].name,
            Self::Research(research) => &rules[research].name,
        }
    }

    /// Its price in each resource.
    pub fn cost(self, rules: &Rules) -> &[u32] {
        match self {
            Self::Unit(kind) => &rules[kind].cost,
            Self::Research(research) => &rules[research].cost,
        }
    }

    pub(crate) fn supply(self, rules: &Rules) -> u32 {
        if let Self::Unit(kind) = self { rules[kind].supply } else { 0 }
    }

    pub(crate) fn seconds(self, rules: &Rules) -> Fx {
        match self {
            Self::Unit(kind) => rules[kind].build_time.unwrap_or_default(),
            Self::Research(research) => rules[research].time,
        }
    }
}

/// A player's faction and finished research, which change all of their units.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
#[non_exhaustive]
pub struct Upgrades {
    /// There is one if the rules have any.
    pub faction: Option<FactionId>,
    /// In the order in which it was finished.
    pub research: Vec<ResearchId>,
}

impl Upgrades {
    /// The stats of one of the player's units that has these statuses.
    pub fn attributes(&self, rules: &Rules, kind: UnitTypeId, statuses: StatusSet) -> Attributes {
        let modifiers = self.modifiers(rules).chain(statuses.iter().flat_map(|status| &rules[status].effects));
        Attributes::new(&rules[kind], modifiers.filter(|modifier| modifier.changes(kind)))
    }

    /// The full hit points of the player's units of a type. No status changes those.
    pub fn full_hp(&self, rules: &Rules, kind: UnitTypeId) -> u32 {
        let mut change = Change::default();
        for modifier in self.modifiers(rules).filter(|it| it.stat == Stat::Hp && it.changes(kind)) {
            change.include(modifier.add, modifier.percent);
        }
        change.whole(Stat::Hp, rules[kind].hp)
    }

    fn modifiers<'a>(&self, rules: &'a Rules) -> impl Iterator<Item = &'a Modifier> {
        let of_faction = self.faction.into_iter().flat_map(|faction| &rules[faction].effects);
        of_faction.chain(self.research.iter().flat_map(|research| &rules[*research].effects))
    }
}

/// How far a player has come in the tech tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tech {
    /// Their faction and their finished research.
    pub upgrades: Upgrades,
    /// The research in their buildings' queues.
    pub researching: Vec<ResearchId>,
    /// The types of their finished buildings, and the stances of those that require nothing, ascending.
    pub buildings: Vec<UnitTypeId>,
}

impl Tech {
    /// Whether the player meets a requirement.
    pub fn meets(&self, requirement: Requirement) -> bool {
        match requirement {
            Requirement::Building(kind) => self.buildings.contains(&kind),
            Requirement::Research(research) => self.upgrades.research.contains(&research),
            Requirement::Faction(faction) => self.upgrades.faction == Some(faction),
        }
    }

    /// Whether the player meets all of these.
    pub fn allows(&self, requirements: &[Requirement]) -> bool {
        requirements.iter().all(|requirement| self.meets(*requirement))
    }

    /// Whether this research is finished or in a queue.
    pub fn has_begun(&self, research: ResearchId) -> bool {
        self.upgrades.research.contains(&research) || self.researching.contains(&research)
    }
}
