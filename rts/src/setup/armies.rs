//! The setup of a match, with its starting armies, and the checks on it.

use phalanx_engine::{GameId, MAX_PLAYERS, MatchSetup, PlayerId, SetupError, TeamSetup, math::Vec2};

use super::error::StartError;
use crate::{
    map::{Cell, Map},
    orders::MAX_UNITS,
    revision::{
        Behaviour, NEWEST_REVISION,
        layout::{List, Plain, Revision},
        revised,
    },
    rules::{Ability, FactionId, Rules, UnitTypeId},
};

/// The most buildings and deposits in a match.
pub const MAX_STRUCTURES: u32 = 32_768;
/// The name of the game in replays, and the revisions that this build plays.
pub(crate) const GAME_ID: GameId = GameId::new("phalanx-rts", 1..=NEWEST_REVISION);
/// The owner of deposits.
pub const NEUTRAL: PlayerId = PlayerId(254);

/// The owner of creeps in a setup. In the match they belong to [one more player](Setup::creeps), who is everybody's enemy.
pub const CREEPS: PlayerId = PlayerId(253);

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
    /// The names of the first seats' factions. The other players pick theirs [in the lobby](Self::faction_of).
    pub factions: Vec<String>,
}

revised!(Setup {
    revision: Revision, map, rules: Nested, armies: List<Nested>, teams: List<Plain, { MAX_PLAYERS as usize }>,
} since 2 { factions: List<Plain, { MAX_PLAYERS as usize }> });

/// Units of one type and player, packed around a point.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Army {
    /// Who owns them: a seat, [`CREEPS`], or [`NEUTRAL`] for deposits.
    pub player: PlayerId,
    /// The name of their type in the rules.
    pub unit_type: String,
    /// How many there are.
    pub count: u32,
    /// Where the first stands, if that spot is free ground.
    pub at: Vec2,
    /// If it names a faction, they are there only when their player has that.
    pub faction: Option<String>,
}

revised!(Army { player, unit_type, count, at } since 2 { faction }, marked PlayerId = PlayerId(255));

impl Army {
    /// `count` units of a type around `at`.
    pub fn new(player: PlayerId, unit_type: &str, count: u32, at: Vec2) -> Self {
        Self { player, unit_type: unit_type.into(), count, at, faction: None }
    }
}

impl Setup {
    /// A setup of the newest revision. Starting a match checks it.
    pub fn new(map: Map, rules: Rules, armies: Vec<Army>) -> Self {
        Self { revision: NEWEST_REVISION, map, rules, armies, teams: Vec::new(), factions: Vec::new() }
    }

    /// A seat's faction, if the rules have any. It is the one that the setup fixes, or else the one whose name is the
    /// player's `choice` in the lobby. Failing both, the seats take the rules' factions in turn.
    pub fn faction_of(setup: &MatchSetup<Self>, seat: PlayerId) -> Option<FactionId> {
        let rules = &setup.game.rules;
        let in_turn = FactionId(seat.index().checked_rem(rules.factions.len())? as u8);
        let chosen = || str::from_utf8(&setup.seats.get(seat.index())?.choice).ok();
        let name = setup.game.factions.get(seat.index()).map(String::as_str).or_else(chosen);
        Some(name.and_then(|name| rules.find_faction(name).ok()).unwrap_or(in_turn))
    }

    /// The player who owns the creeps, if there are any or the logic asks for it. It comes after the last seat, has a team of its own, and neither
    /// wins nor loses.
    pub fn creeps(setup: &MatchSetup<Self>) -> Option<PlayerId> {
        setup.game.has_creeps().then_some(PlayerId(setup.terms.players))
    }

    fn has_creeps(&self) -> bool {
        self.armies.iter().any(|army| army.player == CREEPS) || self.rules.logic.iter().any(|logic| logic.uses_creeps)
    }

    /// The armies that are in a match, each with its index in `armies`: all but those of a faction that their player lacks.
    pub fn starting_armies(setup: &MatchSetup<Self>) -> impl Iterator<Item = (usize, &Army)> + Clone {
        let factions = Vec::from_iter(setup.terms.seats().map(|seat| Self::faction_of(setup, seat)));
        setup.game.armies.iter().enumerate().filter(move |(_, army)| {
            let is_played =
                |name: &String| factions.get(army.player.index()) == Some(&setup.game.rules.find_faction(name).ok());
            army.faction.as_ref().is_none_or(is_played)
        })
    }

    /// Refuses what is outside the limits, and returns each army's type. The armies of all factions count, so that no
    /// choice in the lobby can break a limit.
    pub(crate) fn check(&self, players: u8) -> Result<Vec<UnitTypeId>, StartError> {
        GAME_ID.check(self.revision).map_err(SetupError::from)?;
        self.rules.check().map_err(|fault| SetupError::new(fault.to_string()))?;
        if let Some(key) = self.rules.newer_key().filter(|_| !Behaviour::of(self.revision).knows_newer_keys) {
            return Err(SetupError::new(format!("{key}, which revision {} does not know", self.revision)).into());
        }
        if !self.map.is_plain() && !Behaviour::of(self.revision).knows_newer_keys {
            let cause =
                format!("the map has heights, water, speeds or areas, which revision {} does not know", self.revision);
            return Err(SetupError::new(cause).into());
        }
        if self.factions.len() > usize::from(players) {
            let cause = format!("`factions` has {} names, for only {players} players", self.factions.len());
            return Err(SetupError::new(cause).into());
        }
        for name in &self.factions {
            self.rules.find_faction(name)?;
        }
        if self.armies.is_empty() && self.rules.logic.is_empty() {
            return Err(SetupError::new("there is no army").into());
        }
        if self.has_creeps() && players == MAX_PLAYERS {
            let cause = SetupError::new(format!("a match with creeps can have at most {} players", MAX_PLAYERS - 1));
            return Err(match self.armies.iter().position(|army| army.player == CREEPS) {
                Some(index) => StartError::in_army(index, cause),
                None => cause.into(),
            });
        }
        let is_idle = |ability: &&Ability| ability.effects.is_empty() && self.rules.logic.is_empty();
        if let Some(ability) = self.rules.abilities.iter().find(is_idle) {
            let cause =
                format!("the ability {:?} has no `effects`, and there is no logic to give it any", ability.name);
            return Err(SetupError::new(cause).into());
        }
        if !self.teams.is_empty() && self.teams.len() != usize::from(players) {
            let cause = format!("`teams` must have a number for each of {players} players, not {}", self.teams.len());
            return Err(SetupError::new(cause).into());
        }
        let (mut total, mut structures) = (0u32, 0u32);
        let mut check = |army: &Army| {
            let id = self.rules.find(&army.unit_type)?;
            army.faction.as_ref().map(|name| self.rules.find_faction(name)).transpose()?;
            let (unit, width, height) = (&self.rules[id], self.map.width(), self.map.height());
            total = total.saturating_add(army.count);
            structures = structures.saturating_add(if unit.is_unit() { 0 } else { army.count });
            let cause = if unit.resource().is_some() && army.player != NEUTRAL {
                format!("{:?} is a deposit, which no player owns: list it as a [[deposit]]", unit.name)
            } else if unit.resource().is_none() && army.player == NEUTRAL {
                format!("{:?} is not a deposit, so it needs a player", unit.name)
            } else if army.player == CREEPS && !Behaviour::of(self.revision).knows_newer_keys {
                format!("revision {} has no creeps", self.revision)
            } else if ![NEUTRAL, CREEPS].contains(&army.player) && army.player.0 >= players {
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
