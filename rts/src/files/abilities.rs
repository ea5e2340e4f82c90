//! The tables `abilities`, `aimed` and `teleport` of a rules file.

use phalanx_engine::{
    math::Fx,
    rewind::{BadClaims, Policy, Sampling},
};
use serde::Deserialize;

use super::{
    names::{NameLookup, choose, needed, read_entries},
    numbers::{Decimal, Whole},
    statuses::{TimedStatusTable, read_side},
};
use crate::rules::{Ability, AimedWeapon, Effect, RuleFault, Side, TargetKind, Teleport, UnitTypeId};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as [abilities.heal]")]
pub(super) struct AbilityTable {
    target: Option<String>,
    range: Option<Decimal>,
    radius: Decimal,
    affects: Option<String>,
    types: Option<Vec<String>>,
    energy: Whole,
    cooldown: Option<Decimal>,
    autocast: bool,
    requires: Vec<String>,
    effects: Vec<EffectTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { damage = 30 }")]
struct EffectTable {
    damage: Option<Whole>,
    heal: Option<Whole>,
    status: Option<String>,
    spawn: Option<String>,
    reveal: Option<Decimal>,
    count: Option<Whole>,
    time: Option<Decimal>,
}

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

impl AbilityTable {
    pub fn read(&self, name: &str, names: &NameLookup<'_>) -> Result<Ability, RuleFault> {
        let kinds = [TargetKind::None, TargetKind::Point, TargetKind::Unit];
        let target = choose("target", needed("target", self.target.as_deref())?, &kinds, TargetKind::name)?;
        let effects = read_entries("effects", &self.effects, |effect| effect.read(names))?;
        let heals = effects.iter().any(|effect| matches!(effect, Effect::Heal(_)));
        Ok(Ability {
            name: name.into(),
            target,
            range: needed("range", self.range.or((target == TargetKind::None).then(Decimal::default)))?.0,
            radius: self.radius.0,
            affects: read_side(self.affects.as_deref(), if heals { Side::Friends } else { Side::Enemies })?,
            types: names.chosen_types("types", self.types.as_deref())?,
            energy: self.energy.0,
            cooldown: self.cooldown.map_or(Fx::ONE, |time| time.0),
            autocast: self.autocast,
            requires: names.requirements(&self.requires)?,
            effects,
        })
    }
}

impl EffectTable {
    fn read(&self, names: &NameLookup<'_>) -> Result<Effect, RuleFault> {
        if self.count.is_some() && self.spawn.is_none() {
            return Err(RuleFault::new("count", "is only for `spawn`"));
        }
        if self.time.is_some() && self.damage.or(self.heal).is_some() && self.status.is_none() {
            return Err(RuleFault::new("time", "is only for `status`, `spawn` and `reveal`"));
        }
        Ok(match (self.damage, self.heal, &self.status, &self.spawn, self.reveal) {
            (Some(amount), None, None, None, None) => Effect::Damage(amount.0),
            (None, Some(amount), None, None, None) => Effect::Heal(amount.0),
            (None, None, Some(status), None, None) => Effect::Status(
                TimedStatusTable { status: status.clone(), time: needed("time", self.time)? }.read(names)?,
            ),
            (None, None, None, Some(name), None) => Effect::Spawn {
                unit_type: UnitTypeId(names.types.find("spawn", name)?),
                count: self.count.map_or(1, |count| count.0),
                time: self.time.map(|time| time.0),
            },
            (None, None, None, None, Some(radius)) => {
                Effect::Reveal { radius: radius.0, time: needed("time", self.time)?.0 }
            }
            _ => {
                let cause =
                    "or `heal`, `status`, `spawn` or `reveal` must be given, and only one of them in each entry";
                return Err(RuleFault::new("damage", cause));
            }
        })
    }
}

impl AimedTable {
    pub fn read(&self) -> Result<AimedWeapon, RuleFault> {
        let (samplings, answers) =
            ([Sampling::Interpolated, Sampling::WholeTurns], [BadClaims::Clamp, BadClaims::Refuse]);
        let sampling = self.sampling.as_ref().map(|name| choose("sampling", name, &samplings, Sampling::name));
        let bad_claims = self.bad_claims.as_ref().map(|name| choose("bad_claims", name, &answers, BadClaims::name));
        Ok(AimedWeapon {
            damage: self.damage.0,
            range: self.range.0,
            reload: self.reload.0,
            ammo: self.ammo.map(|ammo| ammo.0),
            projectile_speed: self.projectile_speed.0,
            window: self.window.map_or(Policy::DEFAULT_WINDOW, |window| window.0),
            rewind_shooter: self.rewind_shooter,
            sampling: sampling.transpose()?.unwrap_or_default(),
            bad_claims: bad_claims.transpose()?.unwrap_or_default(),
        })
    }
}

impl TeleportTable {
    pub fn read(&self) -> Teleport {
        Teleport { range: self.range.0, reload: self.reload.0 }
    }
}
