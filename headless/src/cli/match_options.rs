//! The options that decide what match is played.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum, value_parser};

use super::{
    input::{MAX_SCENARIO_BYTES, located, parse_file, read_map, read_rules},
    output::note,
    saved::Saved,
};
use crate::{
    engine::{
        MatchSetup, PlayerId, Simulation, SimulationError, Terms, Workers,
        math::Fx,
        rts::{FileError, Map, NEUTRAL, Rules, Scenario, Setup, World},
    },
    net::{Late, MAX_TEXT_BYTES, Relay, RelayConfig},
};

const BATTLE: &str = "battle";
const SKIRMISH: &str = "skirmish";
const RANGE: &str = "range";
/// The default length of a match that is meant to be decided.
const LONG_MATCH_SECONDS: u32 = 20 * 60;
const BATTLE_UNITS: u32 = 2000;
pub const DEFAULT_TURNS: u32 = 1200;

#[derive(Args)]
#[command(next_help_heading = "Match")]
pub struct MatchOptions {
    /// `battle` (equal armies on a ring), `skirmish` (bases and economy), `range` (aimed shots at moving
    /// targets) or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = BATTLE)]
    scenario: PathBuf,
    /// A Moving AI .map [default: the scenario's, or a generated one]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Units, buildings and resources in TOML [default: the scenario's, or the built-in ones]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Players, 1 to 16 [default: 2, or as many as --teams or the scenario names]
    #[arg(long, value_name = "N")]
    players: Option<u8>,
    /// Each seat's team, such as 0,0,1,1 [default: the scenario's, or what the players choose]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = |text: &str| text.trim().parse::<u8>())]
    teams: Vec<u8>,
    /// Units in all, for `battle` [default: 2000]
    #[arg(long, value_name = "N")]
    units: Option<u32>,
    /// The most turns in the match [default: 1200, or 20 minutes for `skirmish` and in a tournament]
    #[arg(long, value_name = "N")]
    turns: Option<u32>,
    /// Turns a second, 5 to 120 [default: 20]
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    /// The seed of the match, its bots and the simulated network [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Go on from this replay, with new players
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// The last turn to keep of that replay [default: its last]
    #[arg(long, value_name = "TURN", requires = "resume")]
    at: Option<u32>,
    /// What becomes of a command that arrives late [default: wait, or defer for `serve` without --bot]
    #[arg(long, value_enum, ignore_case = true)]
    late: Option<LateName>,
    /// The relay runs the game too: it vets commands, heals desyncs and declares the result. Implies `--late defer`
    #[arg(long)]
    pub referee: bool,
    /// The most by which an aimed shot is rewound, up to 1000. 0 turns rewind off [default: each weapon's window]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u16).range(0..=1000))]
    rewind_window: Option<u16>,
    /// The relay's cap on a player's rewind allowance, up to 2000 [default: 500, or the longest window if that is more]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(0..=2000))]
    max_allowance: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum LateName {
    /// Its turn waits for it
    Wait,
    /// It runs in the next open turn
    Defer,
}

pub fn check_seat(flag: &str, player: PlayerId, terms: Terms) -> Result<()> {
    ensure!(player.0 < terms.players, "{flag} names player {player}, and the players are 0 to {}", terms.players - 1);
    Ok(())
}

/// A match, and where its parts came from.
pub struct Plan {
    pub setup: MatchSetup<Setup>,
    pub map_name: String,
    pub saved: Option<Saved>,
    /// The scenario file and the line of each army in it.
    source: Option<(PathBuf, Vec<usize>)>,
}

impl MatchOptions {
    pub fn plan(&self, workers: &Workers) -> Result<Plan> {
        ensure!(
            !(self.referee && matches!(self.late, Some(LateName::Wait))),
            "--referee needs --late defer: it may refuse a command, and under `wait` its sender has already run it"
        );
        let Some(path) = &self.resume else { return self.plan_afresh(self.is_named(SKIRMISH)) };
        let rules = self.rules.is_some() || self.rewind_window.is_some();
        let files = self.map.is_some() || rules || self.scenario != Path::new(BATTLE);
        if files || !self.teams.is_empty() || self.players.is_some() || self.units.is_some() || self.rate.is_some() {
            note("warning: with --resume, the replay decides the scenario, map, rules, players, teams, units and rate");
        }
        let (saved, setup, map_name) = Saved::load(path, self.at, self.turns, workers)?;
        Ok(Plan { setup, map_name, saved: Some(saved), source: None })
    }

    /// A match from its start and without a network, with time to be decided.
    pub fn plan_to_the_end(&self, command: &str) -> Result<Plan> {
        ensure!(self.resume.is_none(), "`{command}` plays from the start, and takes no --resume");
        let flags = [
            ("--late", self.late.is_some()),
            ("--referee", self.referee),
            ("--max-allowance", self.max_allowance.is_some()),
        ];
        for (flag, _) in flags.into_iter().filter(|it| it.1) {
            note(format_args!("warning: {flag} has no effect, because `{command}` has no network"));
        }
        self.plan_afresh(true)
    }

    fn is_named(&self, scenario: &str) -> bool {
        self.scenario.as_os_str().eq_ignore_ascii_case(scenario)
    }

    /// Not even `--force` lets a match overwrite the saved game that it comes from.
    pub fn check_out(&self, out: &Path) -> Result<()> {
        let saved = self.resume.as_ref().and_then(|path| path.canonicalize().ok());
        let is_saved = saved.is_some() && saved == out.join("match.replay").canonicalize().ok();
        ensure!(!is_saved, "--out {} holds the replay that is being resumed: choose another", out.display());
        Ok(())
    }

    fn plan_afresh(&self, is_long: bool) -> Result<Plan> {
        let scenario = self.read_scenario()?;
        let rules = self.part(&self.rules, scenario.as_ref().and_then(|file| file.rules.as_ref()), read_rules)?;
        let built_in = if self.is_named(RANGE) { Rules::range } else { Rules::built_in };
        let rules = self.with_window(rules.map_or_else(built_in, |(rules, _)| rules));
        let units = match &scenario {
            Some(file) => file.armies.iter().fold(0, |sum: u32, army| sum.saturating_add(army.count)),
            None => self.units.unwrap_or(BATTLE_UNITS),
        };
        let teams = scenario.as_ref().filter(|_| self.teams.is_empty()).map_or(&self.teams, |file| &file.teams).clone();
        let named =
            scenario.as_ref().map(Scenario::players).max(u8::try_from(teams.len()).ok().filter(|count| *count > 0));
        let players = self.players.or(named).unwrap_or(2);
        if scenario.is_some() && self.teams.is_empty() && !teams.is_empty() && teams.len() != usize::from(players) {
            bail!(
                "{}: `teams` must have a number for each of {players} players, not {}",
                self.scenario.display(),
                teams.len()
            );
        }
        let named_map = scenario.as_ref().and_then(|file| file.map.as_ref());
        let map = |side: u32| match self.part(&self.map, named_map, read_map)? {
            Some(found) => Ok(found),
            None => anyhow::Ok((Map::generate(side, 0)?, "generated".into())),
        };
        let (game, map_name) = if self.is_named(RANGE) {
            ensure!(self.map.is_none(), "`{RANGE}` has a map of its own, and takes no --map");
            (Setup::range(rules, players)?, RANGE.into())
        } else if self.is_named(SKIRMISH) {
            let (map, name) = map(Setup::skirmish_map_side(players))?;
            (Setup::skirmish(map, rules, players)?, name)
        } else {
            let (map, name) = map(Setup::battle_map_side(units))?;
            match &scenario {
                Some(file) => (Setup::new(map, rules, file.armies.clone()), name),
                None => (Setup::battle(map, rules, players, units)?, name),
            }
        };
        let map_name = format!("{map_name} ({} x {})", game.map.width(), game.map.height());
        let source = scenario.map(|file| (self.scenario.clone(), file.army_lines));
        let mut setup = MatchSetup::new::<World>(players, game);
        setup.game.teams = teams;
        setup.terms.rate = self.rate.map_or(Ok(setup.terms.rate), TryInto::try_into)?;
        let turns = if is_long { LONG_MATCH_SECONDS * setup.terms.rate.per_second() } else { DEFAULT_TURNS };
        (setup.terms.turn_limit, setup.seed) = (self.turns.unwrap_or(turns), self.seed.unwrap_or(0));
        setup.terms.check()?;
        Ok(Plan { setup, map_name, saved: None, source })
    }

    fn with_window(&self, mut rules: Rules) -> Rules {
        let flags =
            [("--rewind-window", self.rewind_window.is_some()), ("--max-allowance", self.max_allowance.is_some())];
        for (flag, _) in flags.into_iter().filter(|it| it.1 && rules.types.iter().all(|unit| unit.aimed.is_none())) {
            note(format_args!("warning: {flag} has no effect, because the rules have no aimed weapon"));
        }
        let Some(window) = self.rewind_window else { return rules };
        let weapons = rules.types.iter_mut().filter_map(|unit| unit.aimed.as_mut());
        weapons.for_each(|weapon| weapon.window = Fx::ratio(window.into(), 1000));
        rules
    }

    pub fn relay_config(&self, plan: &Plan, late_by_default: Late) -> RelayConfig {
        let mut config = RelayConfig::default();
        config.title = plan.map_name[..plan.map_name.floor_char_boundary(MAX_TEXT_BYTES)].into();
        config.late = self.late.map_or(if self.referee { Late::Defer } else { late_by_default }, |late| match late {
            LateName::Wait => Late::Wait,
            LateName::Defer => Late::Defer,
        });
        let windows = plan.setup.game.rules.types.iter().filter_map(|unit| unit.aimed);
        let windows = windows.map(|weapon| Duration::from_secs_f64(weapon.window.into()));
        config.max_allowance =
            self.max_allowance.map_or_else(|| windows.fold(config.max_allowance, Duration::max), Duration::from_millis);
        config
    }

    fn read_scenario(&self) -> Result<Option<Scenario>> {
        let is_built_in = [BATTLE, SKIRMISH, RANGE].iter().any(|name| self.is_named(name));
        if !is_built_in && self.scenario.extension().is_none() && !self.scenario.exists() {
            bail!("the scenario {} is neither `{BATTLE}`, `{SKIRMISH}`, `{RANGE}` nor a file", self.scenario.display());
        }
        if self.units.is_some() && !self.is_named(BATTLE) {
            note("warning: --units has no effect, because the scenario lists the armies");
        }
        if is_built_in {
            return Ok(None);
        }
        parse_file(&self.scenario, MAX_SCENARIO_BYTES, Scenario::from_toml).map(Some)
    }

    /// Reads the file that a flag names, or else the one that the scenario names. Returns its name too.
    fn part<T>(
        &self,
        flag: &Option<PathBuf>,
        named: Option<&(String, usize)>,
        read: fn(&Path) -> Result<T>,
    ) -> Result<Option<(T, String)>> {
        let load = |path: &Path| Ok(Some((read(path)?, path.file_name().unwrap_or_default().display().to_string())));
        match (flag, named) {
            (Some(path), _) => load(path),
            (None, Some((path, line))) => load(&self.scenario.with_file_name("").join(path))
                .with_context(|| format!("{}: line {line}", self.scenario.display())),
            (None, None) => Ok(None),
        }
    }
}

impl Plan {
    /// Starts the match once, so that a fault in it is found before any player has to.
    pub fn try_out(&self, workers: &Workers) -> Result<Simulation<World>> {
        Simulation::start(&self.setup, workers).map_err(|error| self.locate(error))
    }

    pub fn first_turn(&self) -> u32 {
        self.saved.as_ref().map_or(0, |saved| saved.simulation.next_turn())
    }

    /// The setup of one of several matches. Each has a seed of its own, unless they are resumed.
    pub fn setup_of(&self, number: u32) -> MatchSetup<Setup> {
        let mut setup = self.setup.clone();
        setup.seed = setup.seed.wrapping_add(if self.saved.is_some() { 0 } else { number.into() });
        setup
    }

    /// With workers, it has a referee that uses them.
    pub fn relay(&self, number: u32, config: RelayConfig, referee: Option<&Workers>) -> Result<Relay> {
        let setup = self.setup_of(number);
        let relay = match &self.saved {
            Some(saved) => Relay::resume(&setup, &saved.simulation, &saved.past, config, Duration::ZERO),
            None => Relay::new::<World>(&setup, config, Duration::ZERO),
        }?;
        Ok(match referee {
            Some(workers) => relay.with_referee::<World>(workers)?,
            None => relay,
        })
    }

    pub fn describe(&self) -> String {
        let units = self.saved.as_ref().map_or(self.units(), |saved| saved.simulation.state().units_alive().into());
        let start = self.saved.as_ref().map(|_| format!(", from turn {}", self.first_turn())).unwrap_or_default();
        format!("{units} units, players: {}, map: {}{start}", self.setup.terms.players, self.map_name)
    }

    /// Adds the file and the line, if the error is about an army from a scenario file.
    fn locate(&self, error: SimulationError) -> anyhow::Error {
        if let (SimulationError::Setup(cause), Some((path, lines))) = (&error, &self.source)
            && let Some(line) = cause.entry().or(lines.is_empty().then_some(0))
        {
            return located(path, FileError::new(lines.get(line).copied().unwrap_or(1), cause.to_string()));
        }
        error.into()
    }

    pub fn units(&self) -> u64 {
        self.setup.game.armies.iter().filter(|army| army.player != NEUTRAL).map(|army| u64::from(army.count)).sum()
    }
}
