//! Statuses, and the two ways in which a type spreads them by itself: auras and strikes.

use phalanx_engine::math::Fx;
use serde::{Deserialize, Serialize};

use super::modifiers::Modifier;

/// The most statuses in the rules.
pub(crate) const MAX_STATUSES: usize = 64;

/// An index into [`Rules::statuses`](crate::Rules::statuses).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StatusId(pub u8);

/// A state that a unit is in for a while, such as slowed or shielded. A unit has each at most once, so different ones
/// stack and equal ones do not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// What the rules call it.
    pub name: String,
    /// How it changes the unit's stats.
    pub effects: Vec<Modifier>,
    /// Whether the unit neither moves, strikes, works nor uses an ability. It keeps its orders.
    pub stuns: bool,
    /// Whether it cloaks a unit.
    pub cloaks: bool,
    /// The hit points that it takes after each second, whatever the armour.
    pub damage: u32,
    /// The damage that it absorbs. It ends when that is used up.
    pub shield: u32,
}

/// A status, and for how long it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TimedStatus {
    /// What is given.
    pub status: StatusId,
    /// In seconds.
    pub time: Fx,
}

/// A status that units have while they are near one of some type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Aura {
    /// What they have.
    pub status: StatusId,
    /// The widest gap that it crosses.
    pub radius: Fx,
    /// Whose units have it. The source is one of its own friends.
    pub affects: Side,
}

/// Whose units an aura or an ability affects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Side {
    /// Those of other teams.
    Enemies,
    /// Those of its own team.
    Friends,
    /// Everybody's.
    All,
    /// The source's passengers. Only an aura can have this.
    Passengers,
}

impl Side {
    /// Its name in a rules file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Enemies => "enemies",
            Self::Friends => "friends",
            Self::All => "all",
            Self::Passengers => "passengers",
        }
    }

    /// Whether it takes in a friend, or else an enemy.
    pub fn includes(self, is_friend: bool) -> bool {
        self == Self::All || self == if is_friend { Self::Friends } else { Self::Enemies }
    }
}

/// The statuses that a unit has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StatusSet(pub(crate) u64);

impl StatusSet {
    /// Whether it has this one.
    pub fn contains(self, status: StatusId) -> bool {
        self.0.checked_shr(status.0.into()).is_some_and(|bits| bits & 1 == 1)
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The statuses, ascending.
    pub fn iter(self) -> impl Iterator<Item = StatusId> + Clone {
        (0..(u64::BITS - self.0.leading_zeros()) as u8).map(StatusId).filter(move |status| self.contains(*status))
    }
}
