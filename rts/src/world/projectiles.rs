//! The state of the strikes that are in the air.

use phalanx_engine::{math::Fx, table};

use super::statuses::Source;
use crate::orders::UnitId;

table! {
    /// Strikes on their way, in the order of their launch.
    pub(crate) Projectiles of ProjectileRow {
        attacker: u32,
        target: u32,
        owner: u8,
        kind: u8,
        from_x: Fx,
        from_y: Fx,
        /// Where the target stood at the launch.
        to_x: Fx,
        to_y: Fx,
        turns: u16,
        flown: u16,
    }
}

impl ProjectileRow {
    /// The column `owner` holds the player, and in its top two bits the index of the weapon.
    const WEAPON_SHIFT: u32 = 6;

    pub fn pack_owner(player: u8, weapon: u8) -> u8 {
        player | weapon << Self::WEAPON_SHIFT
    }

    pub fn source(&self) -> Source {
        Source { id: UnitId(self.attacker), owner: self.owner % (1 << Self::WEAPON_SHIFT) }
    }

    pub fn weapon(&self) -> u8 {
        self.owner >> Self::WEAPON_SHIFT
    }
}
