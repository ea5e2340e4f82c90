//! Refuses rules that contradict themselves. The limits keep every sum and product of a turn inside its integer type.

use std::{fmt::Display, ops::RangeInclusive};

use phalanx_engine::math::Fx;

use super::{
    abilities::AimedWeapon,
    definitions::{MAX_ARMOURS, MAX_RESOURCES, Rules, Shape, SkirmishStart, UnitType, UnitTypeId, same_name},
};
use crate::map::SizeClass;

/// A unit's type is stored in a byte.
const MAX_TYPES: usize = 256;
const MAX_NAME_BYTES: usize = 64;
const BILLION: u32 = 1_000_000_000;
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
    pub(crate) fn check_counts(types: usize, resources: usize, armours: usize) -> Checked {
        let count = |key: &str, noun: &str, count: usize, allowed: RangeInclusive<usize>| {
            let cause = format!("must have from {} to {} {noun}, not {count}", allowed.start(), allowed.end());
            demand(allowed.contains(&count), key, &cause)
        };
        count("units", "unit types, with buildings and deposits", types, 1..=MAX_TYPES)?;
        count("resources", "resources", resources, 0..=MAX_RESOURCES)?;
        count("armours", "names", armours, 0..=MAX_ARMOURS)
    }

    pub(crate) fn check(&self) -> Checked {
        Self::check_counts(self.types.len(), self.resources.len(), self.armours.len())?;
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
            let checks =
                [UnitType::check_body, UnitType::check_weapon, UnitType::check_work, UnitType::check_abilities];
            let checked = checks.iter().try_for_each(|check| check(unit, self));
            checked.map_err(|fault| fault.inside(&[unit.table(), &unit.name]))?;
        }
        self.skirmish.as_ref().map_or(Ok(()), |start| start.check(self).map_err(|fault| fault.inside(&["skirmish"])))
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
        within("share", self.share, 0..=1000)
    }

    fn check_weapon(&self, rules: &Rules) -> Checked {
        let cells = Fx::from_int;
        within("damage", self.damage, 0..=BILLION)?;
        each_within("versus", &self.versus, rules.armours.len(), 10_000)?;
        within("range", self.range, Fx::ZERO..=cells(32))?;
        within("reload", self.reload, Fx::ZERO..=cells(60))?;
        within("sight", self.sight, self.range..=cells(32))?;
        within("priority", self.priority.unwrap_or(0), 0..=100)?;
        within("splash", self.splash, Fx::ZERO..=cells(16))?;
        check_flight(self.projectile_speed, self.range, self.reload)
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
            ("`hp`", self.hp == other.hp),
            ("`supply`", self.supply == other.supply),
            ("`provides`", self.provides == other.provides),
            ("`trains`", self.trains == other.trains),
            ("`builds`", self.builds == other.builds),
            ("`gathers`", self.gathers == other.gathers),
            ("`depot`", self.depot == other.depot),
        ];
        agreements.iter().try_for_each(|(key, agrees)| {
            demand(*agrees, "stances", &format!("names {:?}, and a stance cannot differ in its {key}", other.name))
        })
    }

    fn check_work(&self, rules: &Rules) -> Checked {
        let seconds = Fx::from_bits(1)..=Fx::from_int(10_000);
        let time = |key: &str, value: Fx| {
            demand(seconds.contains(&value), key, &format!("must be above 0 and at most 10000 seconds, not {value}"))
        };
        each_within("cost", &self.cost, rules.resources.len(), BILLION)?;
        if let Some(seconds) = self.build_time {
            time("build_time", seconds)?;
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
        time("gather_time", self.gather_time)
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
        let ids = |list: &[(UnitTypeId, u32)]| list.iter().map(|(id, _)| *id).collect::<Vec<_>>();
        rules.check_list("base", &[self.base], "a building", UnitType::is_building)?;
        rules.check_list("units", &ids(&self.units), "a unit", UnitType::is_unit)?;
        rules.check_list("deposits", &ids(&self.deposits), "a deposit", |unit| unit.resource().is_some())?;
        self.units.iter().try_for_each(|(_, count)| within("units", *count, 1..=100_000))?;
        let deposits: u64 = self.deposits.iter().map(|(_, count)| u64::from(*count)).sum();
        demand(deposits <= 16, "deposits", "can list at most 16 in all")
    }
}
