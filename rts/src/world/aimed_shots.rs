//! The state that aimed shots need: past hitboxes, used attack ids, and aimed projectiles.

use phalanx_engine::{
    math::Fx,
    rewind::{History, Ledger},
};
use serde::{Deserialize, Serialize};

use crate::{events::Shot, rules::UnitTypeId};

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(crate) struct AimedShots {
    pub history: History,
    pub ledger: Ledger,
    /// Aimed projectiles, oldest first.
    pub bolts: Vec<AimedProjectile>,
}

/// An aimed projectile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct AimedProjectile {
    pub shot: Shot,
    pub kind: UnitTypeId,
    pub flown: Fx,
}
