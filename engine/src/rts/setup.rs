use serde::{Deserialize, Serialize};

use super::{Cell, Map, Rules};
use crate::{PlayerId, SetupError, math::Vec2};

/// The most units in a match.
pub const MAX_UNITS: u32 = 2_000_000;

/// What is fixed for an RTS match. A replay carries all of it, so later changes to files cannot affect one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// The ground.
    pub map: Map,
    /// The unit types.
    pub rules: Rules,
    /// The starting units. They are numbered from 0 in this order.
    pub armies: Vec<Army>,
}

/// Units of one type and player, packed around a point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Army {
    /// Who owns them.
    pub player: PlayerId,
    /// The name of their type in the rules.
    pub unit_type: String,
    /// How many there are.
    pub count: u32,
    /// Where the first stands, if that spot is free ground.
    pub at: Vec2,
}

impl Army {
    /// `count` units of a type around `at`.
    pub fn new(player: PlayerId, unit_type: &str, count: u32, at: Vec2) -> Self {
        Self { player, unit_type: unit_type.into(), count, at }
    }
}

impl Setup {
    /// A setup from its parts. Starting a match checks it.
    pub fn new(map: Map, rules: Rules, armies: Vec<Army>) -> Self {
        Self { map, rules, armies }
    }

    /// Refuses what is outside the limits, and returns each army's index into the unit types.
    pub(super) fn check(&self, players: u8) -> Result<Vec<u8>, SetupError> {
        self.rules.check().map_err(|fault| SetupError::new(fault.cause))?;
        if self.armies.is_empty() {
            return Err(SetupError::new("there is no army"));
        }
        let mut total = 0u32;
        let mut check = |army: &Army| {
            total = total.saturating_add(army.count);
            let (width, height) = (self.map.width(), self.map.height());
            let cause = if army.player.0 >= players {
                format!("player {} is not in this match, whose players are 0 to {}", army.player, players - 1)
            } else if army.count == 0 {
                "an army needs at least 1 unit".into()
            } else if total > MAX_UNITS {
                format!("a match can have at most {MAX_UNITS} units")
            } else if !self.map.contains(Cell::of(army.at)) {
                format!("[{}, {}] is off the map, which is {width} x {height}", army.at.x, army.at.y)
            } else {
                return self.rules.find(&army.unit_type).map(|index| index as u8);
            };
            Err(SetupError::new(cause))
        };
        self.armies.iter().enumerate().map(|(index, army)| check(army).map_err(|error| error.in_entry(index))).collect()
    }
}
