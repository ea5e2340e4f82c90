//! The events that a turn reports. Only the logic reads them, in the turn itself.

use phalanx_engine::PlayerId;

use super::{
    refusal::Refusal,
    shots::{Impact, Verdict},
    unit::{Load, Unit},
};
use crate::{
    orders::{Order, Target, UnitId},
    rules::{AbilityId, ResearchId, StatusId, UnitTypeId},
};

/// Something that happened in a turn. Events ignore the fog: a game shows its player only those that it should.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A unit was trained or summoned, or a building was begun.
    Spawned(Unit),
    /// A building was finished.
    Built(Unit),
    /// A unit struck, or launched a projectile.
    Fired {
        /// The unit that struck.
        attacker: UnitId,
        /// The unit that it struck at.
        target: UnitId,
    },
    /// A strike, an ability or a status did damage to a living target.
    Hit {
        /// Who struck. It may have died since.
        attacker: UnitId,
        /// Who was hit.
        target: UnitId,
        /// The hit points of the strike, after armour and before any shield.
        damage: u32,
    },
    /// A unit or a building died or was cancelled, or a deposit ran out. This is how it last stood.
    Died(Unit),
    /// A worker brought a load to a depot.
    Delivered {
        /// Whose stock it went to.
        player: PlayerId,
        /// The resource and the amount.
        load: Load,
    },
    /// An order was refused, when it was given or when its units came to carry it out.
    Refused {
        /// Who gave it.
        player: PlayerId,
        /// The order that was refused.
        order: Order,
        /// Why it was refused.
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
    /// A player finished some research.
    Researched {
        /// Whose it is.
        player: PlayerId,
        /// What it is.
        research: ResearchId,
    },
    /// A unit cast an ability.
    Cast {
        /// Who cast it.
        caster: UnitId,
        /// What it cast.
        ability: AbilityId,
        /// What it cast it at.
        target: Target,
    },
    /// A unit got into a transport or a building.
    Entered {
        /// Who got in.
        passenger: UnitId,
        /// What it got into.
        carrier: UnitId,
    },
    /// A passenger got out, where it now is.
    Unloaded(Unit),
    /// A player was paid the `bounty` for a kill.
    Rewarded {
        /// Who was paid.
        player: PlayerId,
        /// The type that was killed.
        unit_type: UnitTypeId,
    },
    /// A unit got a timed status that it did not have. Auras come and go without an event.
    Affected {
        /// Who has it.
        target: UnitId,
        /// What it has.
        status: StatusId,
    },
    /// The unit whose death comes next was cloaked, and this player did not detect it.
    DiedUnseen {
        /// Who dies.
        unit: UnitId,
        /// Who must not be told.
        by: PlayerId,
    },
    /// The logic took the unit whose death comes next out of the match. It was not killed.
    Removed {
        /// Who goes.
        unit: UnitId,
        /// The unit that takes its place, if it only changes its owner.
        successor: Option<UnitId>,
    },
    /// The logic gave a player a message, which is now on their [`Board`](crate::Board).
    Told {
        /// The only player who may be shown it.
        player: PlayerId,
        /// The message.
        text: Box<str>,
    },
    /// The logic called `print`. This is for a log, and not for players.
    Printed(Box<str>),
}

impl Event {
    /// Identifies the event across a rollback, by its kind and its unit or player. A refusal, a defeat and text have
    /// no key, so they are reported only when their turn is confirmed.
    pub(crate) fn key(&self) -> Option<u64> {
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
            Self::Researched { player, research } => (9, u32::from(research.0) << 8 | u32::from(player.0)),
            Self::Cast { caster, ability, .. } => (10 | u64::from(ability.0) << 8, caster.0),
            Self::Affected { target, status } => (11 | u64::from(status.0) << 8, target.0),
            Self::Entered { passenger, .. } => (12, passenger.0),
            Self::Unloaded(unit) => (13, unit.id.0),
            Self::Rewarded { player, unit_type } => (14, u32::from(unit_type.0) << 8 | u32::from(player.0)),
            Self::DiedUnseen { unit, by } => (15 | u64::from(by.0) << 8, unit.0),
            Self::Removed { unit, .. } => (16, unit.0),
            // A hit and a miss must not pass for the same event.
            Self::Judged(ref verdict) => {
                let (player, is_hit) = (u64::from(verdict.shot.player.0), matches!(verdict.impact, Impact::Hit(_)));
                (8 | u64::from(is_hit) << 8 | player << 16, verdict.shot.attack)
            }
            Self::Refused { .. } | Self::Defeated(_) | Self::Told { .. } | Self::Printed(_) => return None,
        };
        Some(kind << 32 | u64::from(subject))
    }
}
