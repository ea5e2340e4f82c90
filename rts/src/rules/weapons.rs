//! The weapons that units use by themselves.

use phalanx_engine::math::Fx;
use serde::{Deserialize, Serialize};

use super::{definitions::UnitType, statuses::TimedStatus};
use crate::map::Medium;

/// The most weapons of one type, apart from an aimed one.
pub const MAX_WEAPONS: usize = 4;

/// What a weapon can strike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Layers {
    /// Buildings, and units on land or water.
    #[default]
    Ground,
    /// Units that fly.
    Air,
    /// Everything.
    Both,
}

impl Layers {
    /// Whether it takes in a unit that moves over this medium. A building's is [`Medium::Land`].
    #[inline]
    pub fn include(self, medium: Medium) -> bool {
        self == Self::Both || (medium == Medium::Air) == (self == Self::Air)
    }

    /// Their names in a rules file.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::Ground => &["ground"],
            Self::Air => &["air"],
            Self::Both => &["ground", "air"],
        }
    }
}

/// One weapon. Each field means what that of [`UnitType`] with its name means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`UnitType` explains them")]
pub struct Weapon {
    pub damage: u32,
    pub versus: Vec<u32>,
    pub range: Fx,
    pub reload: Fx,
    pub projectile_speed: Fx,
    pub splash: Fx,
    pub targets: Layers,
    pub min_range: Fx,
    pub wind_up: Fx,
    pub friendly_fire: bool,
    pub on_hit: Option<TimedStatus>,
}

impl Weapon {
    /// The hit points that a strike of this `damage` takes from a type with this `defence`.
    #[inline]
    pub(crate) fn after_armour(&self, damage: u32, target: &UnitType, defence: u32) -> u32 {
        after_armour(&self.versus, damage, target, defence)
    }
}

#[inline]
pub(super) fn after_armour(versus: &[u32], damage: u32, target: &UnitType, defence: u32) -> u32 {
    let scaled = target.armour.map_or(damage, |armour| {
        (u64::from(damage) * u64::from(versus[usize::from(armour)])).div_ceil(100).min(i32::MAX as u64) as u32
    });
    scaled.saturating_sub(defence).max(scaled.min(1))
}

impl UnitType {
    /// The weapon in its own fields, whose `damage` is 0 if it is unarmed, and then its `weapons`.
    pub fn all_weapons(&self) -> impl Iterator<Item = Weapon> {
        let Self {
            damage,
            range,
            reload,
            projectile_speed,
            splash,
            targets,
            min_range,
            wind_up,
            friendly_fire,
            on_hit,
            ..
        } = *self;
        let versus = self.versus.clone();
        let first = Weapon {
            damage,
            versus,
            range,
            reload,
            projectile_speed,
            splash,
            targets,
            min_range,
            wind_up,
            friendly_fire,
            on_hit,
        };
        [first].into_iter().chain(self.weapons.iter().cloned())
    }

    /// Whether any of its weapons can strike a unit that moves over this medium.
    pub fn can_strike(&self, medium: Medium) -> bool {
        self.damage > 0 && (self.targets.include(medium) || self.weapons.iter().any(|it| it.targets.include(medium)))
    }
}
