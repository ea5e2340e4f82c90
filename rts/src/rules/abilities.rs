//! The rules for abilities that a player triggers: those that are cast, aimed weapons and teleports.

use phalanx_engine::{
    Rate,
    math::Fx,
    rewind::{BadClaims, Policy, Sampling},
};
use serde::{Deserialize, Serialize};

use super::{
    definitions::{Rules, UnitTypeId},
    statuses::{Side, TimedStatus},
    tech::Requirement,
};

/// An index into [`Rules::abilities`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AbilityId(pub u8);

/// Something that a unit casts, on [`Order::Cast`](crate::Order::Cast) or by itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ability {
    /// What orders call it.
    pub name: String,
    /// What it is cast at.
    pub target: TargetKind,
    /// The widest gap between the caster and the target.
    pub range: Fx,
    /// It affects the units whose edges are this near to the target. With 0 it affects the target alone.
    pub radius: Fx,
    /// Whose units it can be cast at, and affects.
    pub affects: Side,
    /// The types that it can be cast at, and affects. If there are none, that is every unit and no building.
    pub types: Vec<UnitTypeId>,
    /// The energy that it takes.
    pub energy: u32,
    /// Seconds from one cast to the same unit's next.
    pub cooldown: Fx,
    /// Whether units cast it unasked, at a target in range on which it has an effect.
    pub autocast: bool,
    /// What the player must have.
    pub requires: Vec<Requirement>,
    /// What it does.
    pub effects: Vec<Effect>,
}

/// What an ability is cast at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TargetKind {
    /// Nothing. It takes effect at the caster.
    None,
    /// A point on the map.
    Point,
    /// A unit or a building in sight.
    Unit,
}

/// One thing that an ability does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Effect {
    /// Takes hit points from each unit that it affects, whatever the armour.
    Damage(u32),
    /// Gives hit points back to each.
    Heal(u32),
    /// Gives each a status.
    Status(TimedStatus),
    /// Makes units for the caster's player, as near to the target as the ground allows. They may exceed the supply.
    Spawn {
        /// Their type.
        unit_type: UnitTypeId,
        /// How many.
        count: u32,
        /// The seconds after which they die, if they do.
        time: Option<Fx>,
    },
    /// Lifts the fog around the target for the caster's team.
    Reveal {
        /// In cells.
        radius: Fx,
        /// In seconds.
        time: Fx,
    },
}

impl TargetKind {
    /// Its name in a rules file.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Point => "point",
            Self::Unit => "unit",
        }
    }
}

impl Ability {
    /// Whether it affects a friend, or else an enemy, of this type.
    pub fn suits(&self, rules: &Rules, kind: UnitTypeId, is_friend: bool) -> bool {
        self.affects.includes(is_friend)
            && if self.types.is_empty() { rules[kind].is_unit() } else { self.types.contains(&kind) }
    }

    /// The damage of all its effects together.
    pub fn damage(&self) -> u32 {
        let damage = |effect: &Effect| if let Effect::Damage(damage) = *effect { damage } else { 0 };
        self.effects.iter().map(damage).fold(0, u32::saturating_add)
    }

    /// Whether any of its effects gives hit points back.
    pub fn heals(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::Heal(_)))
    }

    /// Whether it affects the caster and nobody else.
    pub fn is_for_caster(&self) -> bool {
        self.target == TargetKind::None && self.radius == Fx::ZERO
    }
}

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
