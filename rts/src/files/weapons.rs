//! The keys of a weapon, and those that say on which layer a unit is.

use serde::Deserialize;

use super::{
    names::{NameLookup, Named, choose, needed},
    numbers::{Decimal, Whole},
    statuses::TimedStatusTable,
};
use crate::{
    map::Medium,
    rules::{Layers, RuleFault, Weapon},
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as [[units.goliath.weapons]]")]
pub(super) struct WeaponTable {
    pub damage: Whole,
    pub versus: Named<Whole>,
    pub range: Option<Decimal>,
    pub reload: Option<Decimal>,
    pub projectile_speed: Decimal,
    pub splash: Decimal,
    pub targets: Option<Vec<String>>,
    pub min_range: Decimal,
    pub wind_up: Decimal,
    pub friendly_fire: bool,
    pub on_hit: Option<TimedStatusTable>,
}

impl WeaponTable {
    pub fn read(&self, names: &NameLookup<'_>) -> Result<Weapon, RuleFault> {
        let if_armed = |key: &str, value: Option<Decimal>| {
            needed(key, value.or((self.damage.0 == 0).then(Decimal::default))).map(|value| value.0)
        };
        let targets =
            match self.targets.as_deref().map(|given| which_of("targets", given, ["ground", "air"])).transpose()? {
                Some([true, true]) => Layers::Both,
                Some([false, true]) => Layers::Air,
                _ => Layers::Ground,
            };
        Ok(Weapon {
            damage: self.damage.0,
            range: if_armed("range", self.range)?,
            versus: names.armours.amounts("versus", &self.versus, 100)?,
            reload: if_armed("reload", self.reload)?,
            projectile_speed: self.projectile_speed.0,
            splash: self.splash.0,
            targets,
            min_range: self.min_range.0,
            wind_up: self.wind_up.0,
            friendly_fire: self.friendly_fire,
            on_hit: self.on_hit.as_ref().map(|it| it.read(names)).transpose().map_err(|it| it.inside(&["on_hit"]))?,
        })
    }
}

/// Which of two words a list has. It must have one at least.
fn which_of(key: &str, given: &[String], words: [&'static str; 2]) -> Result<[bool; 2], RuleFault> {
    let chosen = given.iter().map(|name| choose(key, name, &words, |word| word)).collect::<Result<Vec<_>, _>>()?;
    if chosen.is_empty() {
        return Err(RuleFault::new(key, format!("must have {:?}, {:?} or both", words[0], words[1])));
    }
    Ok(words.map(|word| chosen.contains(&word)))
}

pub(super) fn read_medium(layer: Option<&str>, terrain: Option<&[String]>) -> Result<Medium, RuleFault> {
    let flies = layer.map(|name| choose("layer", name, &["ground", "air"], |word| word)).transpose()? == Some("air");
    match terrain.map(|given| which_of("terrain", given, ["land", "water"])).transpose()? {
        Some(_) if flies => Err(RuleFault::new("terrain", "is for the ground: what flies crosses everything")),
        None if flies => Ok(Medium::Air),
        Some([true, true]) => Ok(Medium::Amphibious),
        Some([false, true]) => Ok(Medium::Water),
        _ => Ok(Medium::Land),
    }
}
