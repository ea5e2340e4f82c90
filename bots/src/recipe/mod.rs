//! From the name of a scenario, and files, to the setup of an RTS match.

mod armies;
pub mod input;
mod tiled;

use std::{
    io,
    path::{Path, PathBuf},
};

use armies::MapFile;
pub use input::FileSource;
use input::{MAX_SCENARIO_BYTES, logic_from, parse_from, read_map_with_objects, rules_from};
use phalanx_engine::{Game, MatchSetup, SetupError, TurnNumber};
use phalanx_rts::{Logic, Rules, Scenario, Setup, World};

/// The name of the built-in scenario of armies without an economy.
pub const BATTLE: &str = "battle";
/// The name of the built-in scenario of bases and an economy.
pub const SKIRMISH: &str = "skirmish";
const RANGE: &str = "range";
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
    /// A Tiled or a Moving AI map. By default the scenario's, or a generated one.
    pub map: Option<PathBuf>,
    /// A rules file. By default the scenario's, or the built-in rules.
    pub rules: Option<PathBuf>,
    /// A file of logic. By default the scenario's. It runs after that which the rules name.
    pub logic: Option<PathBuf>,
    /// By default as many as the teams or the scenario name, or else 2.
    pub players: Option<u8>,
    /// Each seat's team. By default the scenario's, or what the players choose.
    pub teams: Vec<u8>,
    /// The factions of the first seats. By default the scenario's, or what the players choose.
    pub factions: Vec<String>,
    /// Units in all, for `battle`. By default 2,000.
    pub units: Option<u32>,
    /// The most turns. By default the scenario's `seconds`, or else `usual_turns`.
    pub turns: Option<TurnNumber>,
    /// By default 20 minutes of turns.
    pub usual_turns: Option<TurnNumber>,
    /// Turns a second. By default 20.
    pub rate: Option<u32>,
    /// The match's seed.
    pub seed: u64,
    /// The revision of the RTS. By default the newest.
    pub revision: Option<u32>,
    /// Where the files are. By default on the disk.
    pub files: FileSource,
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
    /// The logic has mistakes. The text has a line for each.
    #[error("{0}")]
    Logic(String),
}

/// What a [`Recipe`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// The match.
    pub setup: MatchSetup<Setup>,
    /// The map's name and size.
    pub map_name: String,
    /// The bots that the scenario names: none, one for all seats, or one for each.
    pub bots: Vec<String>,
}

impl RecipeError {
    fn prefixed(mut self, prefix: &str) -> Self {
        let (Self::Unreadable(text, _) | Self::Invalid(text) | Self::Logic(text)) = &mut self;
        text.insert_str(0, prefix);
        self
    }

    /// An error inside a file has a line of its own.
    fn if_unreadable(self, prefix: &str) -> Self {
        if matches!(self, Self::Unreadable(..)) { self.prefixed(prefix) } else { self }
    }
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
        self.prepare_with_bots().map(|prepared| (prepared.setup, prepared.map_name))
    }

    /// Like [`prepare`](Self::prepare), with the scenario's own bots.
    pub fn prepare_with_bots(&self) -> Result<Prepared, RecipeError> {
        let scenario = self.read_scenario()?;
        let rules = self.part(&self.rules, scenario.as_ref().and_then(|file| file.rules.as_ref()), rules_from)?;
        let mut rules =
            rules.map_or_else(if self.is_named(RANGE) { Rules::range } else { Rules::built_in }, |(rules, _)| rules);
        let logic = self.read_logic(scenario.as_ref())?.filter(|logic| !rules.logic.contains(logic));
        rules.logic.extend(logic);
        let map = self.part(&self.map, scenario.as_ref().and_then(|file| file.map.as_ref()), read_map_with_objects)?;
        let map = map.map(|((ground, objects), path)| MapFile { ground, objects, path });
        let (players, teams) = self.seats(scenario.as_ref(), map.as_ref().and_then(|map| map.objects.players()))?;
        let name = map.as_ref().map(|map| map.path.file_name().unwrap_or_default().display().to_string());
        let name = name.unwrap_or(if self.is_named(RANGE) { RANGE } else { "generated" }.into());
        let (mut game, origins) = self.game(scenario.as_ref(), map, rules, players)?;
        game.factions = self.factions(scenario.as_ref(), &game.rules)?;
        let map_name = format!("{name} ({} x {})", game.map.width(), game.map.height());
        let mut setup = MatchSetup::new::<World>(players, game);
        if let Some(revision) = self.revision {
            World::ID.check(revision).map_err(SetupError::from)?;
            (setup.revision, setup.game.revision) = (revision, revision);
        }
        (setup.game.teams, setup.seed) = (teams, self.seed);
        setup.terms.rate = self.rate.map_or(Ok(setup.terms.rate), TryInto::try_into)?;
        let turns_in = |seconds: u32| seconds.saturating_mul(setup.terms.rate.per_second());
        let own_turns = scenario.as_ref().and_then(|file| file.seconds).map(turns_in);
        setup.terms.turn_limit = self.turns.or(own_turns).or(self.usual_turns).unwrap_or(turns_in(MATCH_SECONDS));
        setup.terms.check()?;
        let faults = Vec::from_iter(setup.game.check_logic().iter().map(ToString::to_string));
        if !faults.is_empty() {
            return Err(RecipeError::Logic(faults.join("\n")));
        }
        // Only here is it known where each army comes from.
        if (scenario.is_some() || origins.iter().any(Option::is_some))
            && let Err(cause) = World::check_setup(&setup)
        {
            let first_line = origins.is_empty().then(|| format!("{}: line 1: ", self.scenario.display()));
            let origin = cause.army().and_then(|army| origins.get(army)?.clone()).or(first_line);
            return Err(RecipeError::from(SetupError::from(cause)).prefixed(&origin.unwrap_or_default()));
        }
        Ok(Prepared { setup, map_name, bots: scenario.map(|file| file.bots).unwrap_or_default() })
    }

    fn read_logic(&self, scenario: Option<&Scenario>) -> Result<Option<Logic>, RecipeError> {
        match (&self.logic, scenario.and_then(|file| file.logic.as_ref())) {
            (Some(path), _) => logic_from(&self.files, path).map(Some),
            (None, Some((path, line))) => logic_from(&self.files, &self.scenario.with_file_name("").join(path))
                .map(Some)
                .map_err(|error| error.if_unreadable(&format!("{}: line {line}: ", self.scenario.display()))),
            (None, None) => Ok(None),
        }
    }

    fn factions(&self, scenario: Option<&Scenario>, rules: &Rules) -> Result<Vec<String>, RecipeError> {
        let check = |names: &[String]| names.iter().try_for_each(|name| rules.find_faction(name).map(drop));
        let Some((names, line)) = scenario.and_then(|file| file.factions.as_ref()).filter(|_| self.factions.is_empty())
        else {
            check(&self.factions)?;
            return Ok(self.factions.clone());
        };
        check(names).map_err(|error| {
            RecipeError::from(error).prefixed(&format!("{}: line {line}: ", self.scenario.display()))
        })?;
        Ok(names.clone())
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
        parse_from(&self.files, &self.scenario, MAX_SCENARIO_BYTES, Scenario::from_toml).map(Some)
    }

    fn seats(&self, scenario: Option<&Scenario>, on_map: Option<u8>) -> Result<(u8, Vec<u8>), RecipeError> {
        let teams = scenario.filter(|_| self.teams.is_empty()).map_or(&self.teams, |file| &file.teams).clone();
        let count = |length: usize| u8::try_from(length).ok().filter(|count| *count > 0);
        let on_map = on_map.filter(|_| teams.is_empty() && self.units.is_none());
        let named = scenario.map(Scenario::players).max(count(teams.len())).max(on_map);
        let named = named.max(count(self.factions.len()).filter(|count| *count > 2));
        let players = self.players.or(named).unwrap_or(2);
        if self.teams.is_empty() && !teams.is_empty() && teams.len() != usize::from(players) {
            let (file, count) = (self.scenario.display(), teams.len());
            let cause = format!("{file}: `teams` must have a number for each of {players} players, not {count}");
            return Err(RecipeError::Invalid(cause));
        }
        Ok((players, teams))
    }

    /// Reads the file that the recipe names, or else the one that the scenario names. Returns its path too.
    fn part<T>(
        &self,
        own: &Option<PathBuf>,
        named: Option<&(String, usize)>,
        read: fn(&FileSource, &Path) -> Result<T, RecipeError>,
    ) -> Result<Option<(T, PathBuf)>, RecipeError> {
        let load = |path: PathBuf| Ok(Some((read(&self.files, &path)?, path)));
        match (own, named) {
            (Some(path), _) => load(path.clone()),
            (None, Some((path, line))) => load(self.scenario.with_file_name("").join(path))
                .map_err(|error: RecipeError| error.prefixed(&format!("{}: line {line}: ", self.scenario.display()))),
            (None, None) => Ok(None),
        }
    }
}
