//! The rules for abilities that a player triggers: aimed weapons and teleports.

use phalanx_engine::{
    Rate,
    math::Fx,
    rewind::{BadClaims, Policy, Sampling},
};
use serde::{Deserialize, Serialize};

/// A weapon that the player aims, with [`Order::AimedShot`](crate::Order::AimedShot).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AimedWeapon {
    /// Hit points that one shot takes. The type's `versus` applies.
    pub damage: u32,
    /// How far a shot goes from the shooter's centre.
    pub range: Fx,
    /// Seconds from one shot to the next.
    pub reload: Fx,
    /// The shots that each unit has, unless they are endless.
    pub ammo: Option<u32>,
    /// Cells a second, or 0 if a shot is instant. Only an instant one is rewound.
    pub projectile_speed: Fx,
    /// The most seconds by which a shot is rewound.
    pub window: Fx,
    /// Whether the shot starts where the shooter stood then, and not where it stands now.
    pub rewind_shooter: bool,
    /// How the past is read between two turns.
    pub sampling: Sampling,
    /// What becomes of a claim that is too old or in the future.
    pub bad_claims: BadClaims,
}

impl AimedWeapon {
    /// An instant weapon with endless shots, and the defaults of a rules file.
    pub fn new(damage: u32, range: Fx, reload: Fx) -> Self {
        Self {
            damage,
            range,
            reload,
            ammo: None,
            projectile_speed: Fx::ZERO,
            window: Policy::DEFAULT_WINDOW,
            rewind_shooter: false,
            sampling: Sampling::default(),
            bad_claims: BadClaims::default(),
        }
    }

    pub(crate) fn rewound_by(&self) -> Fx {
        if self.projectile_speed == Fx::ZERO { self.window } else { Fx::ZERO }
    }

    /// How it is rewound at this rate.
    pub fn policy(&self, rate: Rate) -> Policy {
        let mut policy = Policy::new(self.rewound_by(), rate);
        (policy.sampling, policy.bad_claims) = (self.sampling, self.bad_claims);
        policy
    }
}

/// A jump, with [`Order::Teleport`](crate::Order::Teleport).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Teleport {
    /// The longest jump.
    pub range: Fx,
    /// Seconds from one jump to the next.
    pub reload: Fx,
}
