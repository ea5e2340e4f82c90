use std::{fmt::Display, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::{SetupError, math::Fx};

/// A unit's type is stored in a byte.
const MAX_TYPES: usize = 256;
const MAX_NAME_BYTES: usize = 64;

/// The kinds of unit in a match. Lengths are in cells and times in seconds, whatever the rate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rules {
    /// From 1 to 256 types, with names that differ in more than letter case.
    pub types: Vec<UnitType>,
}

/// One kind of unit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UnitType {
    /// What scenarios call it: 1 to 64 bytes, without control characters.
    pub name: String,
    /// Half its width: 0.25 to 3 cells.
    pub radius: Fx,
    /// Cells a second: 0 for a unit that never moves, or 0.125 to 32.
    pub speed: Fx,
    /// Hit points: 1 to 1,000,000,000.
    pub hp: u32,
    /// Hit points that one strike takes: 0 to 1,000,000,000.
    pub damage: u32,
    /// The widest gap between two bodies that a strike crosses: 0 to 32 cells.
    pub range: Fx,
    /// Seconds from one strike to the next: 0 to 60, rounded to whole turns, and at least one.
    pub reload: Fx,
    /// The widest gap at which it notices an enemy: from its range to 32 cells.
    pub sight: Fx,
    /// Its weight in the armies of [`Setup::battle`](super::Setup::battle): 0 to 1,000.
    pub share: u32,
}

/// What is wrong with the rules, and where.
pub(super) struct RuleFault {
    pub type_index: Option<usize>,
    pub key: Option<&'static str>,
    pub cause: String,
}

impl Rules {
    /// The text of the built-in rules, as a starting point for others.
    pub const BUILT_IN_TOML: &'static str = include_str!("built_in_rules.toml");

    /// The built-in `soldier` (ranged), `knight` (melee) and `tank` (large).
    pub fn built_in() -> Self {
        Self::from_toml(Self::BUILT_IN_TOML).expect("the built-in rules are valid")
    }

    /// The index of the type with this name, in any letter case.
    pub fn find(&self, name: &str) -> Result<usize, SetupError> {
        let exact = self.types.iter().position(|unit| unit.name == name);
        exact.or_else(|| self.types.iter().position(|unit| same_name(&unit.name, name.trim()))).ok_or_else(|| {
            let known: Vec<&str> = self.types.iter().map(|unit| unit.name.as_str()).collect();
            SetupError::new(format!("the rules have no unit type {name:?}, only {}", known.join(", ")))
        })
    }

    /// The limits keep every sum and product of the simulation inside its integer type.
    pub(super) fn check(&self) -> Result<(), RuleFault> {
        if !(1..=MAX_TYPES).contains(&self.types.len()) {
            let cause = format!("the rules must have from 1 to {MAX_TYPES} unit types, not {}", self.types.len());
            return Err(RuleFault { type_index: None, key: None, cause });
        }
        self.types.iter().enumerate().try_for_each(|(index, unit)| {
            let repeated = self.types[..index].iter().any(|earlier| same_name(&earlier.name, &unit.name));
            let result = if repeated { Err((None, "the name is used twice".into())) } else { unit.check() };
            result.map_err(|(key, cause)| RuleFault {
                type_index: Some(index),
                key,
                cause: format!("unit type {:?}: {cause}", unit.name),
            })
        })
    }
}

fn same_name(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

type Checked = Result<(), (Option<&'static str>, String)>;

impl UnitType {
    fn check(&self) -> Checked {
        if !(1..=MAX_NAME_BYTES).contains(&self.name.len()) || self.name.contains(char::is_control) {
            return Err((None, format!("a name must be 1 to {MAX_NAME_BYTES} bytes, without control characters")));
        }
        let cells = Fx::from_int;
        within("radius", self.radius, Fx::ratio(1, 4)..=cells(3))?;
        if self.speed != Fx::ZERO {
            within("speed", self.speed, Fx::ratio(1, 8)..=cells(32))
                .map_err(|(key, cause)| (key, cause.replacen("from", "0, or from", 1)))?;
        }
        within("hp", self.hp, 1..=1_000_000_000)?;
        within("damage", self.damage, 0..=1_000_000_000)?;
        within("range", self.range, Fx::ZERO..=cells(32))?;
        within("reload", self.reload, Fx::ZERO..=cells(60))?;
        within("sight", self.sight, self.range..=cells(32))?;
        within("share", self.share, 0..=1000)
    }
}

fn within<T: PartialOrd + Display>(key: &'static str, value: T, allowed: RangeInclusive<T>) -> Checked {
    if allowed.contains(&value) {
        return Ok(());
    }
    Err((Some(key), format!("`{key}` must be from {} to {}, not {value}", allowed.start(), allowed.end())))
}
