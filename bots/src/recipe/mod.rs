//! From the name of a scenario, and files, to the setup of an RTS match.

pub mod input;

use std::{
    io,
    path::{Path, PathBuf},
};

use input::{MAX_SCENARIO_BYTES, located, parse_file, read_map, read_rules};
use phalanx_engine::{Game, MatchSetup, SetupError, TurnNumber};
use phalanx_rts::{FileError, Map, Rules, Scenario, Setup, World};

/// The name of the built-in scenario of armies without an economy.
pub const BATTLE: &str = "battle";
/// The name of the built-in scenario of bases and an economy.
pub const SKIRMISH: &str = "skirmish";
const RANGE: &str = "range";
const BATTLE_UNITS: u32 = 2000;
const MATCH_SECONDS: u32 = 20 * 60;

/// An RTS match as a user asks for it. These are the match options of the `phalanx` command.
///
/// ```
/// let mut recipe = phalanx_bots::Recipe::new("skirmish");
/// recipe.teams = vec![0, 0, 1, 1];
/// let (setup, map_name) = recipe.prepare()?;
/// assert_eq!((setup.terms.players, &*map_name), (4, "generated (128 x 128)"));
/// # Ok::<(), phalanx_bots::RecipeError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recipe {
    /// `battle`, `skirmish`, `range` or a TOML file.
    pub scenario: PathBuf,
    /// A Moving AI map. By default the scenario's, or a generated one.
    pub map: Option<PathBuf>,
    /// A rules file. By default the scenario's, or the built-in rules.
    pub rules: Option<PathBuf>,
    /// By default as many as the teams or the scenario name, or else 2.
    pub players: Option<u8>,
    /// Each seat's team. By default the scenario's, or what the players choose.
    pub teams: Vec<u8>,
    /// Units in all, for `battle`. By default 2,000.
    pub units: Option<u32>,
    /// The most turns. By default 20 minutes of them.
    pub turns: Option<TurnNumber>,
    /// Turns a second. By default 20.
    pub rate: Option<u32>,
    /// The match's seed.
    pub seed: u64,
    /// The revision of the RTS. By default the newest.
    pub revision: Option<u32>,
}

/// Why a [`Recipe`] gives no match.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecipeError {
    /// A file cannot be read. The text says which.
    #[error("{0}")]
    Unreadable(String, #[source] io::Error),
    /// Something is wrong with a value or in a file. The text has the file and the line.
    #[error("{0}")]
    Invalid(String),
}

impl From<SetupError> for RecipeError {
    fn from(error: SetupError) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl Recipe {
    /// This scenario, with every default.
    pub fn new(scenario: impl Into<PathBuf>) -> Self {
        Self { scenario: scenario.into(), ..Self::default() }
    }

    /// Reads the files. Returns the setup, and the map's name and size.
    pub fn prepare(&self) -> Result<(MatchSetup<Setup>, String), RecipeError> {
        let scenario = self.read_scenario()?;
        let (players, teams) = self.seats(scenario.as_ref())?;
        let (game, map_name) = self.game(scenario.as_ref(), players)?;
        let map_name = format!("{map_name} ({} x {})", game.map.width(), game.map.height());
        let mut setup = MatchSetup::new::<World>(players, game);
        if let Some(revision) = self.revision {
            World::ID.check(revision).map_err(SetupError::from)?;
            (setup.revision, setup.game.revision) = (revision, revision);
        }
        (setup.game.teams, setup.seed) = (teams, self.seed);
        setup.terms.rate = self.rate.map_or(Ok(setup.terms.rate), TryInto::try_into)?;
        setup.terms.turn_limit = self.turns.unwrap_or(MATCH_SECONDS * setup.terms.rate.per_second());
        setup.terms.check()?;
        // Only here are the armies' lines known.
        if let Some(Scenario { army_lines, .. }) = &scenario
            && let Err(cause) = World::check_setup(&setup)
        {
            let line = cause.army().and_then(|army| army_lines.get(army)).or(army_lines.is_empty().then_some(&1));
            let on_line = |line: &usize| located(&self.scenario, FileError::new(*line, cause.to_string()));
            return Err(line.map(on_line).unwrap_or_else(|| SetupError::from(cause).into()));
        }
        Ok((setup, map_name))
    }

    /// Whether its scenario is the built-in one of this name.
    pub fn is_named(&self, scenario: &str) -> bool {
        self.scenario.as_os_str().eq_ignore_ascii_case(scenario)
    }

    fn read_scenario(&self) -> Result<Option<Scenario>, RecipeError> {
        if [BATTLE, SKIRMISH, RANGE].iter().any(|name| self.is_named(name)) {
            return Ok(None);
        }
        if self.scenario.extension().is_none() && !self.scenario.exists() {
            let name = self.scenario.display();
            let cause = format!("the scenario {name} is neither `{BATTLE}`, `{SKIRMISH}`, `{RANGE}` nor a file");
            return Err(RecipeError::Invalid(cause));
        }
        parse_file(&self.scenario, MAX_SCENARIO_BYTES, Scenario::from_toml).map(Some)
    }

    fn seats(&self, scenario: Option<&Scenario>) -> Result<(u8, Vec<u8>), RecipeError> {
        let teams = scenario.filter(|_| self.teams.is_empty()).map_or(&self.teams, |file| &file.teams).clone();
        let named = scenario.map(Scenario::players).max(u8::try_from(teams.len()).ok().filter(|count| *count > 0));
        let players = self.players.or(named).unwrap_or(2);
        if self.teams.is_empty() && !teams.is_empty() && teams.len() != usize::from(players) {
            let (file, count) = (self.scenario.display(), teams.len());
            let cause = format!("{file}: `teams` must have a number for each of {players} players, not {count}");
            return Err(RecipeError::Invalid(cause));
        }
        Ok((players, teams))
    }

    fn game(&self, scenario: Option<&Scenario>, players: u8) -> Result<(Setup, String), RecipeError> {
        let rules = self.part(&self.rules, scenario.and_then(|file| file.rules.as_ref()), read_rules)?;
        let built_in = if self.is_named(RANGE) { Rules::range } else { Rules::built_in };
        let rules = rules.map_or_else(built_in, |(rules, _)| rules);
        if self.is_named(RANGE) {
            return match self.map {
                None => Ok((Setup::range(rules, players)?, RANGE.into())),
                Some(_) => Err(RecipeError::Invalid(format!("`{RANGE}` has a map of its own, and takes no other"))),
            };
        }
        let units = match scenario {
            Some(file) => file.armies.iter().fold(0, |sum: u32, army| sum.saturating_add(army.count)),
            None => self.units.unwrap_or(BATTLE_UNITS),
        };
        let side =
            if self.is_named(SKIRMISH) { Setup::skirmish_map_side(players) } else { Setup::battle_map_side(units) };
        let (map, name) = match self.part(&self.map, scenario.and_then(|file| file.map.as_ref()), read_map)? {
            Some(found) => found,
            None => (Map::generate(side, 0)?, "generated".into()),
        };
        let game = match scenario {
            Some(file) => Setup::new(map, rules, file.armies.clone()),
            None if self.is_named(SKIRMISH) => Setup::skirmish(map, rules, players)?,
            None => Setup::battle(map, rules, players, units)?,
        };
        Ok((game, name))
    }

    /// Reads the file that the recipe names, or else the one that the scenario names. Returns its name too.
    fn part<T>(
        &self,
        own: &Option<PathBuf>,
        named: Option<&(String, usize)>,
        read: fn(&Path) -> Result<T, RecipeError>,
    ) -> Result<Option<(T, String)>, RecipeError> {
        let load = |path: &Path| Ok(Some((read(path)?, path.file_name().unwrap_or_default().display().to_string())));
        match (own, named) {
            (Some(path), _) => load(path),
            (None, Some((path, line))) => load(&self.scenario.with_file_name("").join(path)).map_err(|mut error| {
                let (RecipeError::Unreadable(text, _) | RecipeError::Invalid(text)) = &mut error;
                text.insert_str(0, &format!("{}: line {line}: ", self.scenario.display()));
                error
            }),
            (None, None) => Ok(None),
        }
    }
}
