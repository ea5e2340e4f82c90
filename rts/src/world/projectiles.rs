//! The state of the strikes that are in the air.

use phalanx_engine::{math::Fx, table};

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
