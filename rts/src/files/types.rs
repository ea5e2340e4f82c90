//! The tables `units`, `buildings` and `deposits` of a rules file.

use phalanx_engine::math::Fx;
use serde::Deserialize;

use super::{
    abilities::{AimedTable, TeleportTable},
    custom::custom_json,
    names::{NameLookup, Named, needed, read_entries},
    numbers::{Decimal, Whole},
    statuses::{AuraTable, TimedStatusTable},
    weapons::{WeaponTable, read_medium},
};
use crate::rules::{AbilityId, ResearchId, RuleFault, Shape, UnitType, UnitTypeId};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as [deposits.mine]")]
pub(super) struct DepositTable {
    size: Whole,
    resource: String,
    amount: Whole,
    #[serde(default)]
    workers: Whole,
    custom: Option<toml::Table>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as [units.soldier]")]
pub(super) struct TypeToml {
    radius: Option<Decimal>,
    size: Option<Whole>,
    speed: Option<Decimal>,
    hp: Option<Whole>,
    armour: Option<String>,
    damage: Whole,
    versus: Named<Whole>,
    range: Option<Decimal>,
    reload: Option<Decimal>,
    projectile_speed: Decimal,
    splash: Decimal,
    sight: Option<Decimal>,
    share: Option<Whole>,
    cost: Named<Whole>,
    build_time: Option<Decimal>,
    supply: Whole,
    provides: Whole,
    trains: Vec<String>,
    builds: Vec<String>,
    gathers: Named<Whole>,
    gather_time: Decimal,
    depot: bool,
    aimed: Option<AimedTable>,
    teleport: Option<TeleportTable>,
    stances: Vec<String>,
    stance_time: Option<Decimal>,
    open: bool,
    priority: Option<Whole>,
    defence: Whole,
    regen: Decimal,
    energy: Whole,
    energy_start: Option<Whole>,
    energy_regen: Decimal,
    requires: Vec<String>,
    researches: Vec<String>,
    abilities: Vec<String>,
    auras: Vec<AuraTable>,
    on_hit: Option<TimedStatusTable>,
    layer: Option<String>,
    terrain: Option<Vec<String>>,
    targets: Option<Vec<String>>,
    min_range: Decimal,
    wind_up: Decimal,
    friendly_fire: bool,
    weapons: Vec<WeaponTable>,
    turn_rate: Decimal,
    cloaked: bool,
    detects: Decimal,
    carries: Whole,
    passengers: Option<Vec<String>>,
    cargo_size: Option<Whole>,
    passengers_fire: bool,
    passengers_survive: Option<bool>,
    repairs: bool,
    repairable: Option<bool>,
    bounty: Named<Whole>,
    expendable: bool,
    custom: Option<toml::Table>,
}

#[derive(Clone, Copy)]
pub(super) enum TypeEntry<'a> {
    Unit(&'a TypeToml),
    Building(&'a TypeToml),
    Deposit(&'a DepositTable),
}

impl TypeToml {
    /// The weapon whose keys stand in the type's own table.
    fn own_weapon(&self) -> WeaponTable {
        let Self { damage, range, reload, projectile_speed, splash, min_range, wind_up, friendly_fire, .. } = *self;
        let (versus, targets, on_hit) = (self.versus.clone(), self.targets.clone(), self.on_hit.clone());
        WeaponTable {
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
        }
    }
}

fn side(size: Whole) -> Result<u8, RuleFault> {
    size.0.try_into().map_err(|_| RuleFault::new("size", format!("must be from 1 to 8, not {}", size.0)))
}

fn priority(given: Whole) -> Result<u8, RuleFault> {
    given.0.try_into().map_err(|_| RuleFault::new("priority", format!("must be from 0 to 100, not {}", given.0)))
}

impl NameLookup<'_> {
    pub(super) fn read_entry(&self, name: &str, entry: TypeEntry<'_>) -> Result<UnitType, RuleFault> {
        match entry {
            TypeEntry::Unit(TypeToml { size: Some(_), .. }) => {
                Err(RuleFault::new("size", "is for buildings: a unit has a `radius`"))
            }
            TypeEntry::Building(TypeToml { radius: Some(_), .. }) => {
                Err(RuleFault::new("radius", "is for units: a building has a `size`"))
            }
            TypeEntry::Unit(table) => {
                let shape = Shape::Unit { radius: needed("radius", table.radius)?.0 };
                needed("speed", table.speed).and_then(|_| self.read_type(name, shape, table))
            }
            TypeEntry::Building(table) => {
                self.read_type(name, Shape::Building { size: side(needed("size", table.size)?)? }, table)
            }
            TypeEntry::Deposit(DepositTable { size, resource, amount, workers, custom }) => {
                let shape = Shape::Deposit { size: side(*size)?, resource: self.resources.find("resource", resource)? };
                let table = TypeToml { hp: Some(*amount), custom: custom.clone(), ..TypeToml::default() };
                Ok(UnitType { workers: workers.0, ..self.read_type(name, shape, &table)? })
            }
        }
    }

    fn read_type(&self, name: &str, shape: Shape, table: &TypeToml) -> Result<UnitType, RuleFault> {
        let ids = |key: &str, names: &[String]| self.types.find_each(key, names, UnitTypeId);
        let (mut first, mut weapons) =
            (table.own_weapon().read(self)?, read_entries("weapons", &table.weapons, |it| it.read(self))?);
        if first.damage == 0 && !weapons.is_empty() {
            first = weapons.remove(0);
        }
        let range = weapons.iter().map(|weapon| weapon.range).fold(first.range, Fx::max);
        Ok(UnitType {
            name: name.into(),
            shape,
            speed: table.speed.unwrap_or_default().0,
            hp: needed("hp", table.hp)?.0,
            armour: table.armour.as_ref().map(|name| self.armours.find("armour", name)).transpose()?,
            damage: first.damage,
            versus: first.versus,
            range: first.range,
            reload: first.reload,
            projectile_speed: first.projectile_speed,
            splash: first.splash,
            targets: first.targets,
            min_range: first.min_range,
            wind_up: first.wind_up,
            friendly_fire: first.friendly_fire,
            on_hit: first.on_hit,
            weapons,
            sight: table.sight.map_or(range.max(Fx::from_int(7)), |sight| sight.0),
            share: table.share.map_or(matches!(shape, Shape::Unit { .. }).into(), |share| share.0),
            cost: self.resources.amounts("cost", &table.cost, 0)?,
            build_time: table.build_time.map(|time| time.0),
            supply: table.supply.0,
            provides: table.provides.0,
            trains: ids("trains", &table.trains)?,
            builds: ids("builds", &table.builds)?,
            gathers: self.resources.amounts("gathers", &table.gathers, 0)?,
            gather_time: table.gather_time.0,
            depot: table.depot,
            aimed: table.aimed.as_ref().map(AimedTable::read).transpose().map_err(|fault| fault.inside(&["aimed"]))?,
            teleport: table.teleport.as_ref().map(TeleportTable::read),
            stances: ids("stances", &table.stances)?,
            stance_time: table.stance_time.map_or(Fx::HALF, |time| time.0),
            open: table.open,
            priority: table.priority.map(priority).transpose()?,
            defence: table.defence.0,
            regen: table.regen.0,
            energy: table.energy.0,
            energy_start: table.energy_start.map(|energy| energy.0),
            energy_regen: table.energy_regen.0,
            requires: self.requirements(&table.requires)?,
            researches: self.research.find_each("researches", &table.researches, ResearchId)?,
            abilities: self.abilities.find_each("abilities", &table.abilities, AbilityId)?,
            auras: read_entries("auras", &table.auras, |aura| aura.read(self))?,
            medium: read_medium(table.layer.as_deref(), table.terrain.as_deref())?,
            turn_rate: table.turn_rate.0,
            cloaked: table.cloaked,
            detects: table.detects.0,
            carries: table.carries.0,
            passengers: self.chosen_types("passengers", table.passengers.as_deref())?,
            cargo_size: table.cargo_size.map(|size| size.0),
            passengers_fire: table.passengers_fire,
            passengers_survive: table.passengers_survive,
            repairs: table.repairs,
            repairable: table.repairable,
            bounty: if table.bounty.is_empty() {
                Vec::new()
            } else {
                self.resources.amounts("bounty", &table.bounty, 0)?
            },
            expendable: table.expendable,
            workers: 0,
            custom: table.custom.as_ref().map(custom_json).unwrap_or_default(),
        })
    }
}
