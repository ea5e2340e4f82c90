//! What a turn reports. The simulation never reads it.

use std::fmt;

use super::{Impact, Load, Order, Unit, UnitId, Verdict};
use crate::PlayerId;

/// Something that happened in a turn. Events ignore the fog: a game shows its player only those that it should.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A unit was trained, or a building was begun.
    Spawned(Unit),
    /// A building was finished.
    Built(Unit),
    /// A unit struck, or launched a projectile.
    Fired {
        /// Who did.
        attacker: UnitId,
        /// At whom.
        target: UnitId,
    },
    /// A strike landed on a living target.
    Hit {
        /// Who struck. It may have died since.
        attacker: UnitId,
        /// Who was hit.
        target: UnitId,
        /// The hit points of the strike, after armour.
        damage: u32,
    },
    /// A unit or a building died or was cancelled, or a deposit ran out. This is how it last stood.
    Died(Unit),
    /// A worker brought a load to a depot.
    Delivered {
        /// Whose stock it went to.
        player: PlayerId,
        /// What it was.
        load: Load,
    },
    /// An order was refused, when it was given or when its units came to carry it out.
    Refused {
        /// Who gave it.
        player: PlayerId,
        /// What it was.
        order: Order,
        /// Why.
        reason: Refusal,
        /// The worker who found it impossible, if it was not refused when it was given.
        worker: Option<UnitId>,
    },
    /// A player lost or resigned, and everything of theirs died.
    Defeated(PlayerId),
    /// An aimed shot was judged. If it hit, a [`Hit`](Self::Hit) follows.
    Judged(Box<Verdict>),
    /// A unit jumped to where it now is.
    Teleported(Unit),
    /// A unit changed its stance, or a gate opened or shut. This is what it has become.
    Changed(Unit),
}

impl Event {
    /// Its kind, and the unit or the player. A refusal and a defeat have no key, so they are told only when they are sure.
    pub(super) fn key(&self) -> Option<u64> {
        let (kind, subject): (u64, u32) = match *self {
            // A new unit may get another id when its turn runs again.
            Self::Spawned(unit) => (0, u32::from(unit.unit_type.0) << 8 | u32::from(unit.player.0)),
            Self::Built(unit) => (1, unit.id.0),
            Self::Fired { attacker, .. } => (2, attacker.0),
            Self::Hit { attacker, .. } => (3, attacker.0),
            Self::Died(unit) => (4, unit.id.0),
            Self::Delivered { player, .. } => (5, player.0.into()),
            Self::Teleported(unit) => (6, unit.id.0),
            Self::Changed(unit) => (7, unit.id.0),
            // A hit and a miss must not pass for the same event.
            Self::Judged(ref verdict) => {
                let (player, is_hit) = (u64::from(verdict.shot.player.0), matches!(verdict.impact, Impact::Hit(_)));
                (8 | u64::from(is_hit) << 8 | player << 16, verdict.shot.attack)
            }
            Self::Refused { .. } | Self::Defeated(_) => return None,
        };
        Some(kind << 32 | u64::from(subject))
    }
}

/// Why an order was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// None of the units is alive and the player's.
    NoUnits,
    /// None of the player's units in it can obey such an order.
    Unable,
    /// The target is in the fog, dead or unknown. One reason serves all three, so that it gives nothing away.
    Unseen,
    /// The target is a friend or a deposit.
    NotAnEnemy,
    /// The player has too little of the resource with this index.
    Lacks(u8),
    /// The player has too little supply.
    NoSupply,
    /// The units' or the buildings' queues are full.
    QueueFull,
    /// There is no such entry to cancel.
    NothingToCancel,
    /// A wall, a building, a deposit or an enemy is on the site, or a friend who could not get off it. A unit is in a
    /// gate that was to shut, or a teleport would end in a wall.
    Blocked,
    /// The team has never seen part of the site.
    Unexplored,
    /// The team knows of no deposit there that these workers gather from.
    NoDeposit,
    /// The player has no finished depot.
    NoDepot,
    /// The ground does not lead to the work.
    Unreachable,
    /// The match has as many units or buildings as it can have.
    MatchFull,
    /// A referee kept it out of the turns. Only a bot's view has this.
    Referee,
    /// The units' ability is not ready again yet.
    NotReady,
    /// The units have fired all their aimed shots.
    NoAmmo,
    /// The shot claims a moment that is too long ago, and its weapon refuses such claims.
    StaleClaim,
    /// The shot claims a moment that has not come, and its weapon refuses such claims.
    FutureClaim,
    /// The player has used the shot's attack id before.
    Repeated,
}

impl Refusal {
    /// A name for programs, such as `no-supply`.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NoUnits => ("no-units", "none of the units is alive and the player's"),
            Self::Unable => ("unable", "none of the units can do that"),
            Self::Unseen => ("unseen", "the player cannot see the target"),
            Self::NotAnEnemy => ("not-an-enemy", "the target is not an enemy"),
            Self::Lacks(_) => ("lacks-resource", "the player cannot pay for it"),
            Self::NoSupply => ("no-supply", "the player has too little supply"),
            Self::QueueFull => ("queue-full", "the queue is full"),
            Self::NothingToCancel => ("nothing-to-cancel", "there is nothing to cancel"),
            Self::Blocked => ("blocked", "something is in the way"),
            Self::Unexplored => ("unexplored", "the site is unexplored"),
            Self::NoDeposit => ("no-deposit", "no deposit is known there"),
            Self::NoDepot => ("no-depot", "the player has no finished depot"),
            Self::Unreachable => ("unreachable", "there is no way there"),
            Self::MatchFull => ("match-full", "the match has as many units or buildings as it can have"),
            Self::Referee => ("referee", "the referee refused it"),
            Self::NotReady => ("not-ready", "the units are not ready to do that again"),
            Self::NoAmmo => ("no-ammo", "the units have no shots left"),
            Self::StaleClaim => ("stale-claim", "the moment that was seen is too long ago"),
            Self::FutureClaim => ("future-claim", "the moment that was seen has not come"),
            Self::Repeated => ("repeated", "the attack id has been used"),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words().1)
    }
}

impl std::error::Error for Refusal {}
