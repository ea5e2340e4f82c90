//! Reads a rules file, which is TOML, and holds the text of the built-in one.

use std::collections::BTreeMap;

use phalanx_engine::math::Fx;
use serde::Deserialize;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{
    abilities::{AimedTable, TeleportTable},
    error::{FileError, read_toml},
    numbers::{Decimal, Whole},
};
use crate::rules::{Resource, RuleFault, Rules, Shape, SkirmishStart, UnitType, UnitTypeId, look_up};

/// A TOML table by name. Each name keeps its position in the file, because the map loses the file's order.
type Named<T> = BTreeMap<Spanned<String>, T>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesFile {
    units: Named<TypeToml>,
    #[serde(default)]
    buildings: Named<TypeToml>,
    #[serde(default)]
    deposits: Named<DepositTable>,
    #[serde(default)]
    resources: Named<ResourceTable>,
    #[serde(default)]
    armours: Vec<String>,
    max_supply: Option<Whole>,
    fog: Option<bool>,
    skirmish: Option<SkirmishTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as [resources.gold]")]
struct ResourceTable {
    #[serde(default)]
    start: Whole,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as [deposits.mine]")]
struct DepositTable {
    size: Whole,
    resource: String,
    amount: Whole,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "the table [skirmish]")]
struct SkirmishTable {
    base: String,
    #[serde(default)]
    units: Named<Whole>,
    #[serde(default)]
    deposits: Named<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as [units.soldier]")]
struct TypeToml {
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
}

#[derive(Clone, Copy)]
enum TypeEntry<'a> {
    Unit(&'a TypeToml),
    Building(&'a TypeToml),
    Deposit(&'a DepositTable),
}

fn in_file_order<'a, T>(entries: impl IntoIterator<Item = (&'a Spanned<String>, T)>) -> Vec<(&'a str, T)> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    entries.into_iter().map(|(name, value)| (name.get_ref().as_str(), value)).collect()
}

/// The names of one kind of thing, which keys refer to.
struct Names<'a> {
    noun: &'static str,
    names: Vec<&'a str>,
}

impl Names<'_> {
    fn find(&self, key: &str, name: &str) -> Result<u8, RuleFault> {
        look_up(self.noun, self.names.iter().copied(), name)
            .map_err(|cause| RuleFault::new(key, format!("is wrong: {cause}")))
    }

    /// Lists an amount for each name in order, with `otherwise` for the names that `given` leaves out.
    fn amounts(&self, key: &str, given: &Named<Whole>, otherwise: u32) -> Result<Vec<u32>, RuleFault> {
        let mut amounts = vec![None; self.names.len()];
        for (name, amount) in given {
            if amounts[usize::from(self.find(key, name.get_ref())?)].replace(amount.0).is_some() {
                return Err(RuleFault::new(key, format!("names {:?} twice", name.get_ref())));
            }
        }
        Ok(amounts.into_iter().map(|amount| amount.unwrap_or(otherwise)).collect())
    }
}

struct NameLookup<'a> {
    types: Names<'a>,
    resources: Names<'a>,
    armours: Names<'a>,
}

fn needed<T>(key: &str, value: Option<T>) -> Result<T, RuleFault> {
    value.ok_or_else(|| RuleFault::new(key, "is missing"))
}

fn side(size: Whole) -> Result<u8, RuleFault> {
    size.0.try_into().map_err(|_| RuleFault::new("size", format!("must be from 1 to 8, not {}", size.0)))
}

fn priority(given: Whole) -> Result<u8, RuleFault> {
    given.0.try_into().map_err(|_| RuleFault::new("priority", format!("must be from 0 to 100, not {}", given.0)))
}

impl NameLookup<'_> {
    fn read_entry(&self, name: &str, entry: TypeEntry<'_>) -> Result<UnitType, RuleFault> {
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
            TypeEntry::Deposit(DepositTable { size, resource, amount }) => {
                let shape = Shape::Deposit { size: side(*size)?, resource: self.resources.find("resource", resource)? };
                self.read_type(name, shape, &TypeToml { hp: Some(*amount), ..TypeToml::default() })
            }
        }
    }

    fn read_type(&self, name: &str, shape: Shape, table: &TypeToml) -> Result<UnitType, RuleFault> {
        let of_weapon = |key: &str, value: Option<Decimal>| {
            needed(key, value.or((table.damage.0 == 0).then(Decimal::default))).map(|value| value.0)
        };
        let ids = |key: &str, names: &[String]| -> Result<Vec<UnitTypeId>, RuleFault> {
            names.iter().map(|name| self.types.find(key, name).map(UnitTypeId)).collect()
        };
        let range = of_weapon("range", table.range)?;
        Ok(UnitType {
            name: name.into(),
            shape,
            speed: table.speed.unwrap_or_default().0,
            hp: needed("hp", table.hp)?.0,
            armour: table.armour.as_ref().map(|name| self.armours.find("armour", name)).transpose()?,
            damage: table.damage.0,
            versus: self.armours.amounts("versus", &table.versus, 100)?,
            range,
            reload: of_weapon("reload", table.reload)?,
            projectile_speed: table.projectile_speed.0,
            splash: table.splash.0,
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
        })
    }

    fn read_skirmish(&self, table: &SkirmishTable) -> Result<SkirmishStart, RuleFault> {
        let counts = |key: &str, given: &Named<Whole>| -> Result<Vec<_>, RuleFault> {
            let entry = |(name, count): (&str, &Whole)| Ok((UnitTypeId(self.types.find(key, name)?), count.0));
            in_file_order(given).into_iter().map(entry).collect()
        };
        Ok(SkirmishStart {
            base: UnitTypeId(self.types.find("base", &table.base)?),
            units: counts("units", &table.units)?,
            deposits: counts("deposits", &table.deposits)?,
        })
    }
}

impl RulesFile {
    fn to_rules(&self) -> Result<Rules, RuleFault> {
        let units = self.units.iter().map(|(name, table)| (name, ("units", TypeEntry::Unit(table))));
        let buildings = self.buildings.iter().map(|(name, table)| (name, ("buildings", TypeEntry::Building(table))));
        let deposits = self.deposits.iter().map(|(name, table)| (name, ("deposits", TypeEntry::Deposit(table))));
        let (entries, resources) =
            (in_file_order(units.chain(buildings).chain(deposits)), in_file_order(&self.resources));
        Rules::check_counts(entries.len(), resources.len(), self.armours.len())?;
        let vocabulary = NameLookup {
            types: Names { noun: "unit type", names: entries.iter().map(|(name, _)| *name).collect() },
            resources: Names { noun: "resource", names: resources.iter().map(|(name, _)| *name).collect() },
            armours: Names { noun: "armour", names: self.armours.iter().map(String::as_str).collect() },
        };
        let types = entries.iter().map(|&(name, (table, entry))| {
            vocabulary.read_entry(name, entry).map_err(|fault| fault.inside(&[table, name]))
        });
        let skirmish = self.skirmish.as_ref().map(|table| vocabulary.read_skirmish(table));
        let rules = Rules {
            types: types.collect::<Result<_, _>>()?,
            resources: resources.iter().map(|&(name, it)| Resource { name: name.into(), start: it.start.0 }).collect(),
            armours: self.armours.clone(),
            max_supply: self.max_supply.map_or(200, |most| most.0),
            fog: self.fog.unwrap_or(true),
            skirmish: skirmish.transpose().map_err(|fault| fault.inside(&["skirmish"]))?,
        };
        rules.check().map(|()| rules)
    }
}

/// Where the file has the last key of `path`, or else the nearest table around it.
fn offset_of(text: &str, path: &[String]) -> usize {
    let Ok(root) = DeTable::parse(text) else { return 0 };
    let root = DeValue::Table(root.into_inner());
    let found = path.iter().scan(&root, |table, key| {
        let (key, value) = table.as_table()?.iter().find(|(name, _)| name.get_ref() == key)?;
        *table = value.get_ref();
        Some(key.span().start)
    });
    found.last().unwrap_or(0)
}

impl Rules {
    /// Reads rules in the form of [`BUILT_IN_TOML`](Self::BUILT_IN_TOML). Types and resources keep the order of the
    /// file.
    pub fn from_toml(text: &str) -> Result<Self, FileError> {
        let located =
            |fault: RuleFault| FileError::at_offset(text.as_bytes(), offset_of(text, fault.path()), fault.to_string());
        read_toml::<RulesFile>(text)?.to_rules().map_err(located)
    }
}

impl Rules {
    /// The text of the built-in rules, as a starting point for others.
    pub const BUILT_IN_TOML: &'static str = include_str!("../built_in_rules.toml");

    /// The rules of [`BUILT_IN_TOML`](Self::BUILT_IN_TOML).
    pub fn built_in() -> Self {
        Self::from_toml(Self::BUILT_IN_TOML).expect("the built-in rules are valid")
    }
}
