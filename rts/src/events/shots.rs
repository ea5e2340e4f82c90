//! What became of an aimed shot.

use phalanx_engine::{
    PlayerId,
    math::Vec2,
    rewind::{Ruling, Sample},
};
use serde::{Deserialize, Serialize};

use super::refusal::Refusal;
use crate::orders::UnitId;

/// An aimed shot, as it was fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shot {
    /// The player who fired it.
    pub player: PlayerId,
    /// Its attack id.
    pub attack: u32,
    /// The unit that fired, or would have. There is none if no unit in the order is the player's and has such a weapon.
    pub shooter: Option<UnitId>,
    /// Where it started.
    pub from: Vec2,
    /// The point that it was aimed through.
    pub aim: Vec2,
    /// The claimed time, the time it ran, the allowance, the time used and the policy's version.
    pub ruling: Ruling,
}

/// The judgement on an aimed shot. Each attack id of a player gets one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The shot. For a projectile, the time used is when it ended.
    pub shot: Shot,
    /// What came of it.
    pub impact: Impact,
    /// Where it ended.
    pub end: Vec2,
    /// The unit or the building that it met, as the history has it. The id is a [`UnitId`], and the tag its owner.
    pub sample: Option<Sample>,
    /// For a hit: whether by now a wall or a building stands between the shooter and the target's centre.
    pub behind_cover: bool,
}

/// What came of an aimed shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Impact {
    /// It met this enemy, who takes its damage.
    Hit(UnitId),
    /// It met an enemy who has died since.
    Gone,
    /// It met a wall, a building or a deposit.
    Blocked,
    /// It met nothing within its range.
    Missed,
    /// It was not fired.
    Refused(Refusal),
    /// It is a projectile, and has yet to end. No event has this.
    Flying,
    /// It ended in the fog. Only a bot's view has this.
    Unseen,
}

impl Impact {
    /// A name for programs, such as `blocked`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hit(_) => "hit",
            Self::Gone => "gone",
            Self::Blocked => "blocked",
            Self::Missed => "missed",
            Self::Refused(_) => "refused",
            Self::Flying => "flying",
            Self::Unseen => "unseen",
        }
    }
}

impl Verdict {
    pub(crate) fn without_contact(shot: Shot, impact: Impact) -> Self {
        Self { shot, impact, end: shot.from, sample: None, behind_cover: false }
    }
}
