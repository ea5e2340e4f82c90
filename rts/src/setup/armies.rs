//! The setup of a match, with its starting armies, and the checks on it.

use phalanx_engine::{GameId, MAX_PLAYERS, PlayerId, SetupError, TeamSetup, math::Vec2};
use serde::{Deserialize, Serialize};

use super::error::StartError;
use crate::{
    map::{Cell, Map},
    orders::MAX_UNITS,
    revision::{
        Behaviour, NEWEST_REVISION,
        layout::{List, Plain, Revision},
        revised,
    },
    rules::{Rules, UnitTypeId},
};

/// The most buildings and deposits in a match.
pub const MAX_STRUCTURES: u32 = 32_768;
/// The name of the game in replays, and the revisions that this build plays.
pub(crate) const GAME_ID: GameId = GameId::new("phalanx-rts", 1..=NEWEST_REVISION);
/// The owner of deposits.
pub const NEUTRAL: PlayerId = PlayerId(254);

/// What is fixed for an RTS match. A replay carries all of it, so later changes to files cannot affect one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// The revision of the RTS's behaviour. It is apart from the match's, which in a game that wraps a
    /// [`World`](crate::World) is that game's.
    pub revision: u32,
    /// The ground.
    pub map: Map,
    /// The unit types.
    pub rules: Rules,
    /// The starting units, buildings and deposits. They are numbered from 0 in this order.
    pub armies: Vec<Army>,
    /// A team number for each seat. If it is empty, the players' choices in the lobby decide.
    pub teams: Vec<u8>,
}

revised!(Setup { revision: Revision, map, rules: Nested, armies, teams: List<Plain, { MAX_PLAYERS as usize }> });

/// Units of one type and player, packed around a point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Army {
    /// Who owns them: [`NEUTRAL`] for deposits.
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
    /// A setup of the newest revision. Starting a match checks it.
    pub fn new(map: Map, rules: Rules, armies: Vec<Army>) -> Self {
        Self { revision: NEWEST_REVISION, map, rules, armies, teams: Vec::new() }
    }

    /// Refuses what is outside the limits, and returns each army's type.
    pub(crate) fn check(&self, players: u8) -> Result<Vec<UnitTypeId>, StartError> {
        GAME_ID.check(self.revision).map_err(SetupError::from)?;
        self.rules.check().map_err(|fault| SetupError::new(fault.to_string()))?;
        if let Some(unit) = self.rules.types.iter().find(|unit| unit.priority.is_some())
            && !Behaviour::of(self.revision).ranks_targets
        {
            let cause = format!("{:?} has a `priority`, which revision {} does not know", unit.name, self.revision);
            return Err(SetupError::new(cause).into());
        }
        if self.armies.is_empty() {
            return Err(SetupError::new("there is no army").into());
        }
        if !self.teams.is_empty() && self.teams.len() != usize::from(players) {
            let cause = format!("`teams` must have a number for each of {players} players, not {}", self.teams.len());
            return Err(SetupError::new(cause).into());
        }
        let (mut total, mut structures) = (0u32, 0u32);
        let mut check = |army: &Army| {
            let id = self.rules.find(&army.unit_type)?;
            let (unit, width, height) = (&self.rules[id], self.map.width(), self.map.height());
            total = total.saturating_add(army.count);
            structures = structures.saturating_add(if unit.is_unit() { 0 } else { army.count });
            let cause = if unit.resource().is_some() && army.player != NEUTRAL {
                format!("{:?} is a deposit, which no player owns: list it as a [[deposit]]", unit.name)
            } else if unit.resource().is_none() && army.player == NEUTRAL {
                format!("{:?} is not a deposit, so it needs a player", unit.name)
            } else if army.player != NEUTRAL && army.player.0 >= players {
                format!("player {} is not in this match, whose players are 0 to {}", army.player, players - 1)
            } else if army.count == 0 {
                "an army needs at least 1 unit".into()
            } else if total > MAX_UNITS {
                format!("a match can have at most {MAX_UNITS} units")
            } else if structures > MAX_STRUCTURES {
                format!("a match can have at most {MAX_STRUCTURES} buildings and deposits")
            } else if !self.map.contains(Cell::of(army.at)) {
                format!("[{}, {}] is off the map, which is {width} x {height}", army.at.x, army.at.y)
            } else {
                return Ok(id);
            };
            Err(SetupError::new(cause))
        };
        self.armies
            .iter()
            .enumerate()
            .map(|(index, army)| check(army).map_err(|error| StartError::in_army(index, error)))
            .collect()
    }
}

impl TeamSetup for Setup {
    fn fixed_teams(&self) -> &[u8] {
        &self.teams
    }
}
