//! Refuses rules that contradict themselves. The limits keep every sum and product of a turn inside its integer type.

mod abilities;
mod modifiers;
mod tech;
mod traits;

use std::{fmt::Display, ops::RangeInclusive};

use phalanx_engine::math::Fx;

use super::{
    abilities::AimedWeapon,
    definitions::{BILLION, MAX_ARMOURS, MAX_RESOURCES, Rules, Shape, SkirmishStart, UnitType, UnitTypeId, same_name},
    weapons::{MAX_WEAPONS, Weapon},
};
use crate::map::SizeClass;

/// A unit's type is stored in a byte.
const MAX_TYPES: usize = 256;
const MAX_NAME_BYTES: usize = 64;
const MAX_CUSTOM_BYTES: usize = 1 << 16;
/// The most entries in a list of effects, auras, requirements or abilities.
const MAX_ENTRIES: usize = 64;
/// This bounds the projectiles in the air by the number of units.
const MOST_IN_FLIGHT: i32 = 16;

/// What is wrong with the rules, and where.
#[derive(Debug)]
pub(crate) struct RuleFault {
    /// The tables and the key, as a rules file has them.
    path: Vec<String>,
    cause: String,
}

type Checked = Result<(), RuleFault>;

impl RuleFault {
    pub fn new(key: &str, cause: impl Into<String>) -> Self {
        Self { path: vec![key.into()], cause: cause.into() }
    }

    pub fn inside(mut self, tables: &[&str]) -> Self {
        self.path.splice(..0, tables.iter().map(|table| (*table).into()));
        self
    }

    /// Makes this the fault of an entry, counted from 0, of the list under `key`.
    pub fn in_entry(self, key: &str, index: usize) -> Self {
        Self::new(key, format!("is wrong in entry {}: {self}", index + 1))
    }

    pub fn path(&self) -> &[String] {
        &self.path
    }
}

impl Display for RuleFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some((key, tables)) = self.path.split_last() else { return Ok(()) };
        if !tables.is_empty() {
            write!(f, "[{}]: ", tables.join("."))?;
        }
        write!(f, "`{key}` {}", self.cause)
    }
}

fn demand(holds: bool, key: &str, cause: &str) -> Checked {
    if holds { Ok(()) } else { Err(RuleFault::new(key, cause)) }
}

fn within<T: PartialOrd + Display>(key: &str, value: T, allowed: RangeInclusive<T>) -> Checked {
    if allowed.contains(&value) {
        return Ok(());
    }
    Err(RuleFault::new(key, format!("must be from {} to {}, not {value}", allowed.start(), allowed.end())))
}

fn positive_time(key: &str, value: Fx) -> Checked {
    let is_allowed = (Fx::from_bits(1)..=Fx::from_int(10_000)).contains(&value);
    demand(is_allowed, key, &format!("must be above 0 and at most 10000 seconds, not {value}"))
}

fn each_entry<T>(key: &str, entries: &[T], check: impl Fn(&T) -> Checked) -> Checked {
    demand(entries.len() <= MAX_ENTRIES, key, &format!("can have at most {MAX_ENTRIES} entries"))?;
    entries.iter().enumerate().try_for_each(|(index, entry)| check(entry).map_err(|fault| fault.in_entry(key, index)))
}

/// Checks the name and the contents of each table under `key`. No name may be among those that are `taken`.
fn each_table<'a, T>(
    key: &str,
    tables: &'a [T],
    name_of: fn(&T) -> &String,
    taken: impl Iterator<Item = &'a String> + Clone,
    check: impl Fn(&T) -> Checked,
) -> Checked {
    tables.iter().enumerate().try_for_each(|(index, table)| {
        let earlier = taken.clone().chain(tables[..index].iter().map(name_of));
        check_name(name_of(table), earlier).map_err(|fault| fault.inside(&[key]))?;
        check(table).map_err(|fault| fault.inside(&[key, name_of(table)]))
    })
}

fn zero_or_within(key: &str, value: Fx, allowed: RangeInclusive<Fx>) -> Checked {
    let widen = |fault: RuleFault| RuleFault { cause: fault.cause.replacen("from", "0, or from", 1), ..fault };
    if value == Fx::ZERO { Ok(()) } else { within(key, value, allowed).map_err(widen) }
}

fn each_within(key: &str, values: &[u32], count: usize, most: u32) -> Checked {
    demand(values.len() == count, key, "has the wrong number of entries")?;
    values.iter().try_for_each(|value| within(key, *value, 0..=most))
}

fn check_name<'a>(name: &str, mut earlier: impl Iterator<Item = &'a String>) -> Checked {
    let is_plain = name.len() <= MAX_NAME_BYTES && !name.trim().is_empty() && !name.contains(char::is_control);
    if !is_plain {
        let cause = format!("is no name: a name must be 1 to {MAX_NAME_BYTES} bytes, without control characters");
        let cause =
            if name.len() > MAX_NAME_BYTES { format!("{cause}, and this goes on to {}", name.len()) } else { cause };
        return Err(RuleFault::new(&name[..name.floor_char_boundary(MAX_NAME_BYTES)], cause));
    }
    demand(!earlier.any(|other| same_name(other, name)), name, "is taken: the name is used twice")
}

impl Rules {
    /// Checks the lengths of the lists. It must pass before any index into them is stored in a byte.
    pub(crate) fn check_counts(
        [types, resources, armours, research, factions, statuses, abilities]: [usize; 7],
    ) -> Checked {
        let count = |key: &str, noun: &str, count: usize, allowed: RangeInclusive<usize>| {
            let cause = format!("must have from {} to {} {noun}, not {count}", allowed.start(), allowed.end());
            demand(allowed.contains(&count), key, &cause)
        };
        count("units", "unit types, with buildings and deposits", types, 1..=MAX_TYPES)?;
        count("resources", "resources", resources, 0..=MAX_RESOURCES)?;
        count("research", "tables", research, 0..=256)?;
        count("factions", "tables", factions, 0..=256)?;
        count("statuses", "tables", statuses, 0..=super::MAX_STATUSES)?;
        count("abilities", "tables", abilities, 0..=256)?;
        count("armours", "names", armours, 0..=MAX_ARMOURS)
    }

    pub(crate) fn check(&self) -> Checked {
        Self::check_counts([
            self.types.len(),
            self.resources.len(),
            self.armours.len(),
            self.research.len(),
            self.factions.len(),
            self.statuses.len(),
            self.abilities.len(),
        ])?;
        within("repair_cost", self.repair_cost.unwrap_or(0), 0..=1000)?;
        within("max_supply", self.max_supply, 0..=BILLION)?;
        for (index, name) in self.armours.iter().enumerate() {
            check_name(name, self.armours[..index].iter()).map_err(|fault| fault.inside(&["armours"]))?;
        }
        for (index, resource) in self.resources.iter().enumerate() {
            let earlier = self.resources[..index].iter().map(|other| &other.name);
            check_name(&resource.name, earlier).map_err(|fault| fault.inside(&["resources"]))?;
            within("start", resource.start, 0..=BILLION)
                .map_err(|fault| fault.inside(&["resources", &resource.name]))?;
        }
        for (index, unit) in self.types.iter().enumerate() {
            let earlier = self.types[..index].iter().map(|other| &other.name);
            check_name(&unit.name, earlier).map_err(|fault| fault.inside(&[unit.table()]))?;
            let checks = [
                UnitType::check_body,
                UnitType::check_weapons,
                UnitType::check_traits,
                UnitType::check_work,
                UnitType::check_abilities,
                UnitType::check_tech,
                UnitType::check_casting,
            ];
            let checked = checks.iter().try_for_each(|check| check(unit, self));
            checked.map_err(|fault| fault.inside(&[unit.table(), &unit.name]))?;
        }
        self.check_tech_tree()?;
        self.check_statuses_and_abilities()?;
        self.check_stacked_modifiers()?;
        self.skirmish.as_ref().map_or(Ok(()), |start| start.check(self).map_err(|fault| fault.inside(&["skirmish"])))
    }

    fn check_start(&self, base: Option<UnitTypeId>, units: &[(UnitTypeId, u32)]) -> Checked {
        self.check_list("base", base.as_slice(), "a building", UnitType::is_building)?;
        self.check_list("units", &Vec::from_iter(units.iter().map(|(id, _)| *id)), "a unit", UnitType::is_unit)?;
        units.iter().try_for_each(|(_, count)| within("units", *count, 1..=100_000))
    }

    /// Each id must name a type for which `suits` holds.
    fn check_list(&self, key: &str, ids: &[UnitTypeId], noun: &str, suits: fn(&UnitType) -> bool) -> Checked {
        demand(ids.len() <= MAX_TYPES, key, "has more entries than the rules can have types")?;
        ids.iter().try_for_each(|id| match self.get(*id) {
            Some(other) if suits(other) => Ok(()),
            Some(other) => Err(RuleFault::new(key, format!("names {:?}, which is not {noun}", other.name))),
            None => Err(RuleFault::new(key, format!("names type {}, which the rules do not have", id.0))),
        })
    }
}

impl UnitType {
    /// The table of a rules file that holds this type.
    pub(crate) fn table(&self) -> &'static str {
        match self.shape {
            Shape::Unit { .. } => "units",
            Shape::Building { .. } => "buildings",
            Shape::Deposit { .. } => "deposits",
        }
    }

    fn check_body(&self, rules: &Rules) -> Checked {
        match self.shape {
            Shape::Unit { radius } => within("radius", radius, Fx::ratio(1, 4)..=Fx::from_int(3))?,
            Shape::Building { size } | Shape::Deposit { size, .. } => {
                within("size", size, 1..=8)?;
                demand(self.speed == Fx::ZERO, "speed", "is for units: a building never moves")?;
                demand(self.share == 0, "share", "is for units: `battle` has no buildings")?;
            }
        }
        let reason = if self.speed > Fx::ONE { ": the check against walls covers no more" } else { "" };
        zero_or_within("speed", self.speed, Fx::ratio(1, 8)..=Fx::from_int(32))
            .map_err(|fault| RuleFault { cause: fault.cause + reason, ..fault })?;
        within(if self.resource().is_some() { "amount" } else { "hp" }, self.hp, 1..=BILLION)?;
        demand(self.resource().is_none_or(|it| usize::from(it) < rules.resources.len()), "resource", "is unknown")?;
        demand(self.armour.is_none_or(|it| usize::from(it) < rules.armours.len()), "armour", "is unknown")?;
        within("defence", self.defence, 0..=BILLION)?;
        within("regen", self.regen, Fx::ZERO..=Fx::from_int(10_000))?;
        demand(self.regen == Fx::ZERO || self.resource().is_none(), "regen", "is not for deposits")?;
        let custom = format!("can take at most {MAX_CUSTOM_BYTES} bytes as JSON, not {}", self.custom.len());
        demand(self.custom.len() <= MAX_CUSTOM_BYTES, "custom", &custom)?;
        within("share", self.share, 0..=1000)
    }

    fn check_weapons(&self, rules: &Rules) -> Checked {
        demand(
            self.weapons.len() < MAX_WEAPONS,
            "weapons",
            &format!("is too long: a type can have {MAX_WEAPONS} in all"),
        )?;
        demand(self.weapons.is_empty() || self.damage > 0, "damage", "must be above 0 in a type with `weapons`")?;
        self.all_weapons().take(1).try_for_each(|weapon| weapon.check(rules))?;
        each_entry("weapons", &self.weapons, |weapon| {
            within("damage", weapon.damage, 1..=BILLION).and(weapon.check(rules))
        })?;
        let range = self.weapons.iter().map(|weapon| weapon.range).fold(self.range, Fx::max);
        within("sight", self.sight, range..=Fx::from_int(32))?;
        within("priority", self.priority.unwrap_or(0), 0..=100)
    }

    fn check_abilities(&self, rules: &Rules) -> Checked {
        let minute = Fx::ZERO..=Fx::from_int(60);
        if let Some(weapon) = &self.aimed {
            weapon.check().map_err(|fault| fault.inside(&["aimed"]))?;
        }
        if let Some(teleport) = self.teleport {
            demand(self.is_unit(), "teleport", "is for units")?;
            let range = within("range", teleport.range, Fx::ratio(1, 4)..=Fx::from_int(32));
            range
                .and(within("reload", teleport.reload, minute.clone()))
                .map_err(|fault| fault.inside(&["teleport"]))?;
        }
        demand(!self.open || self.is_building(), "open", "is for buildings")?;
        within("stance_time", self.stance_time, minute)?;
        match self.shape {
            Shape::Unit { .. } => rules.check_list("stances", &self.stances, "a unit", Self::is_unit),
            Shape::Building { .. } => rules.check_list("stances", &self.stances, "a building", Self::is_building),
            Shape::Deposit { .. } => demand(self.stances.is_empty(), "stances", "is not for deposits"),
        }?;
        self.stances.iter().try_for_each(|id| self.check_stance(&rules[*id]))
    }

    /// A change of stance leaves routes, queues, work and the player's counts as they are.
    fn check_stance(&self, other: &Self) -> Checked {
        let class = |unit: &Self| SizeClass::of(unit.radius());
        let agreements = [
            ("`size`", self.size() == other.size()),
            ("`radius`, which needs another gap", class(self) == class(other)),
            ("`layer` or `terrain`", self.medium == other.medium),
            ("`carries`", (self.carries, &self.passengers) == (other.carries, &other.passengers)),
            ("`expendable`", self.expendable == other.expendable),
            ("`hp`", self.hp == other.hp),
            ("`supply`", self.supply == other.supply),
            ("`provides`", self.provides == other.provides),
            ("`trains`", self.trains == other.trains),
            ("`researches`", self.researches == other.researches),
            ("`builds`", self.builds == other.builds),
            ("`gathers`", self.gathers == other.gathers),
            ("`depot`", self.depot == other.depot),
        ];
        agreements.iter().try_for_each(|(key, agrees)| {
            demand(*agrees, "stances", &format!("names {:?}, and a stance cannot differ in its {key}", other.name))
        })
    }

    fn check_work(&self, rules: &Rules) -> Checked {
        each_within("cost", &self.cost, rules.resources.len(), BILLION)?;
        if let Some(seconds) = self.build_time {
            positive_time("build_time", seconds)?;
        }
        within("supply", self.supply, 0..=1000)?;
        demand(self.supply <= rules.max_supply, "supply", "is above `max_supply`, so none could be made")?;
        within("provides", self.provides, 0..=1000)?;

        demand(self.trains.is_empty() || self.is_building(), "trains", "is for buildings")?;
        demand(!self.depot || self.is_building(), "depot", "is for buildings")?;
        demand(self.builds.is_empty() || self.speed > Fx::ZERO, "builds", "is for units that move")?;
        rules.check_list("trains", &self.trains, "a unit", Self::is_unit)?;
        rules.check_list("builds", &self.builds, "a building", Self::is_building)?;
        for (key, ids) in [("trains", &self.trains), ("builds", &self.builds)] {
            rules.check_list(key, ids, "given a `build_time`", |other| other.build_time.is_some())?;
        }

        each_within("gathers", &self.gathers, rules.resources.len(), u16::MAX.into())?;
        if !self.is_worker() {
            return demand(self.gather_time == Fx::ZERO, "gather_time", "needs `gathers`, with a load above 0");
        }
        demand(self.speed > Fx::ZERO, "gathers", "is for units that move")?;
        demand(rules.types.iter().any(|other| other.depot), "gathers", "needs a building with `depot = true`")?;
        demand(self.gather_time != Fx::ZERO, "gather_time", "must be above 0, and must be given with `gathers`")?;
        positive_time("gather_time", self.gather_time)
    }
}

fn check_flight(speed: Fx, range: Fx, reload: Fx) -> Checked {
    zero_or_within("projectile_speed", speed, Fx::ONE..=Fx::from_int(1000))?;
    // At the highest rate, no reload is shorter than this.
    let reloads = reload.max(Fx::ratio(1, 120)) * MOST_IN_FLIGHT;
    demand(
        speed == Fx::ZERO || range <= speed * reloads,
        "projectile_speed",
        &format!("is so low, or `reload` so short, that a shot flies for over {MOST_IN_FLIGHT} reloads"),
    )
}

impl Weapon {
    fn check(&self, rules: &Rules) -> Checked {
        let cells = Fx::from_int;
        within("damage", self.damage, 0..=BILLION)?;
        each_within("versus", &self.versus, rules.armours.len(), 10_000)?;
        within("range", self.range, Fx::ZERO..=cells(32))?;
        within("reload", self.reload, Fx::ZERO..=cells(60))?;
        within("splash", self.splash, Fx::ZERO..=cells(16))?;
        let leaves_room = self.min_range == Fx::ZERO || (Fx::ZERO..=self.range - Fx::HALF).contains(&self.min_range);
        demand(leaves_room, "min_range", "must be from 0 to half a cell less than `range`")?;
        within("wind_up", self.wind_up, Fx::ZERO..=self.reload)?;
        demand(!self.friendly_fire || self.splash > Fx::ZERO, "friendly_fire", "needs a `splash`")?;
        demand(self.on_hit.is_none() || self.damage > 0, "on_hit", "needs a `damage` above 0")?;
        self.on_hit.map_or(Ok(()), |it| rules.check_timed_status(it).map_err(|fault| fault.inside(&["on_hit"])))?;
        check_flight(self.projectile_speed, self.range, self.reload)
    }
}

impl AimedWeapon {
    fn check(&self) -> Checked {
        within("damage", self.damage, 0..=BILLION)?;
        within("range", self.range, Fx::ONE..=Fx::from_int(64))?;
        within("reload", self.reload, Fx::ZERO..=Fx::from_int(60))?;
        if let Some(ammo) = self.ammo {
            within("ammo", ammo, 1..=BILLION)?;
        }
        within("window", self.window, Fx::ZERO..=Fx::ONE)
            .map_err(|fault| RuleFault { cause: fault.cause + ": it is in seconds", ..fault })?;
        check_flight(self.projectile_speed, self.range, self.reload)
    }
}

impl SkirmishStart {
    fn check(&self, rules: &Rules) -> Checked {
        rules.check_start(Some(self.base), &self.units)?;
        let deposits = Vec::from_iter(self.deposits.iter().map(|(id, _)| *id));
        rules.check_list("deposits", &deposits, "a deposit", |unit| unit.resource().is_some())?;
        let deposits: u64 = self.deposits.iter().map(|(_, count)| u64::from(*count)).sum();
        demand(deposits <= 16, "deposits", "can list at most 16 in all")
    }
}
