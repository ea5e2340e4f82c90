//! The events that a turn reports. The simulation never reads them.

use phalanx_engine::PlayerId;

use super::{
    refusal::Refusal,
    shots::{Impact, Verdict},
    unit::{Load, Unit},
};
use crate::orders::{Order, UnitId};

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
        /// The unit that struck.
        attacker: UnitId,
        /// The unit that it struck at.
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
}

impl Event {
    /// Identifies the event across a rollback, by its kind and its unit or player. A refusal and a defeat have no key,
    /// so they are reported only when their turn is confirmed.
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
