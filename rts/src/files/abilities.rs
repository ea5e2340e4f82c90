//! The tables `aimed` and `teleport` of a rules file.

use phalanx_engine::rewind::{BadClaims, Policy, Sampling};
use serde::Deserialize;

use super::numbers::{Decimal, Whole};
use crate::rules::{AimedWeapon, RuleFault, Teleport};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as [units.sniper.aimed]")]
pub(crate) struct AimedTable {
    damage: Whole,
    range: Decimal,
    reload: Decimal,
    ammo: Option<Whole>,
    #[serde(default)]
    projectile_speed: Decimal,
    window: Option<Decimal>,
    #[serde(default)]
    rewind_shooter: bool,
    sampling: Option<String>,
    bad_claims: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { range = 4, reload = 2 }")]
pub(crate) struct TeleportTable {
    range: Decimal,
    reload: Decimal,
}

fn choose<T: Copy + Default>(key: &str, given: Option<&str>, choices: [(&str, T); 2]) -> Result<T, RuleFault> {
    let Some(given) = given else { return Ok(T::default()) };
    let [(first, _), (second, _)] = choices;
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given.trim())).map(|(_, choice)| *choice);
    chosen.ok_or_else(|| {
        RuleFault::new(
            key,
            format!("must be {first:?} or {second:?}, not \"{:.40}\"", given.escape_debug().to_string()),
        )
    })
}

impl AimedTable {
    pub fn read(&self) -> Result<AimedWeapon, RuleFault> {
        let samplings = [Sampling::Interpolated, Sampling::WholeTurns].map(|sampling| (sampling.name(), sampling));
        let answers = [BadClaims::Clamp, BadClaims::Refuse].map(|answer| (answer.name(), answer));
        Ok(AimedWeapon {
            damage: self.damage.0,
            range: self.range.0,
            reload: self.reload.0,
            ammo: self.ammo.map(|ammo| ammo.0),
            projectile_speed: self.projectile_speed.0,
            window: self.window.map_or(Policy::DEFAULT_WINDOW, |window| window.0),
            rewind_shooter: self.rewind_shooter,
            sampling: choose("sampling", self.sampling.as_deref(), samplings)?,
            bad_claims: choose("bad_claims", self.bad_claims.as_deref(), answers)?,
        })
    }
}

impl TeleportTable {
    pub fn read(&self) -> Teleport {
        Teleport { range: self.range.0, reload: self.reload.0 }
    }
}
