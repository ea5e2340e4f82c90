//! The options that decide what match is played.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use phalanx_bots::recipe::{BATTLE, Prepared, Recipe, RecipeError, SKIRMISH};
use phalanx_engine::{MatchSetup, PlayerId, Simulation, Terms, Workers, math::Fx};
use phalanx_net::{Late, MAX_TEXT_BYTES, Relay, RelayConfig};
use phalanx_rts::{NEUTRAL, RtsGame, Rules, Setup};

use super::bot_options::default_bot;
use crate::{
    SavedMatch,
    tools::{
        failure::Lines,
        late::{LateName, choose_late},
        output::note,
        resume::ResumeOptions,
    },
};

const DEFAULT_TURNS: u32 = 1200;

#[derive(Args)]
#[command(next_help_heading = "Match")]
pub struct MatchOptions {
    /// `battle` (equal armies on a ring), `skirmish` (bases and economy), `range` (aimed shots at moving
    /// targets) or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = BATTLE)]
    scenario: PathBuf,
    /// A Tiled .tmx or a Moving AI .map [default: the scenario's, or a generated one]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Units, buildings and resources in TOML [default: the scenario's, or the built-in ones]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// The game's logic in Rhai, which runs after any that the rules name [default: the scenario's]
    #[arg(long, value_name = "FILE")]
    logic: Option<PathBuf>,
    /// Players, 1 to 16 [default: 2, or as many as --teams or the scenario names]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(phalanx_engine::MAX_PLAYERS)))]
    players: Option<u8>,
    /// Each seat's team, such as 0,0,1,1 [default: the scenario's, or what the players choose]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = |text: &str| text.trim().parse::<u8>())]
    teams: Vec<u8>,
    /// The factions of the first seats, such as north,south [default: the scenario's, or what the players choose]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    factions: Vec<String>,
    /// Units in all, for `battle` [default: 2000]
    #[arg(long, value_name = "N")]
    units: Option<u32>,
    /// The most turns in the match [default: the scenario's, or 1200, or 20 minutes for `skirmish` and in a tournament]
    #[arg(long, value_name = "N")]
    turns: Option<u32>,
    /// Turns a second, 5 to 120 [default: 20]
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    /// The seed of the match, its bots and the simulated network [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The revision of the RTS. A script plays as before only in the revision that it was made for [default: the newest]
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    #[command(flatten)]
    resume: ResumeOptions,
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

/// For the help of a command that always plays from the start.
pub fn without_resume(argument: clap::Arg) -> clap::Arg {
    if ["resume", "at"].contains(&argument.get_id().as_str()) { argument.hide(true) } else { argument }
}

pub fn prepare(recipe: &Recipe) -> Result<Prepared> {
    recipe.prepare_with_bots().map_err(|error| match error {
        RecipeError::Logic(lines) => Lines(lines.replace('\n', "\nerror: ")).into(),
        error => error.into(),
    })
}

pub fn check_seat(flag: &str, player: PlayerId, terms: Terms) -> Result<()> {
    ensure!(player.0 < terms.players, "{flag} names player {player}, and the players are 0 to {}", terms.players - 1);
    Ok(())
}

/// A match, and where its parts came from.
pub struct Plan<G: RtsGame> {
    /// The match as the RTS has it, and as the game that is played does.
    pub setup: MatchSetup<Setup>,
    pub wrapped: MatchSetup<G::Setup>,
    /// The scenario's own.
    bots: Vec<String>,
    pub map_name: String,
    pub saved: Option<SavedMatch<G>>,
}

impl MatchOptions {
    pub fn plan<G: RtsGame>(&self, workers: &Workers) -> Result<Plan<G>> {
        choose_late(self.late, self.referee, Late::Defer)?;
        let Some(saved) = self.resume.load::<G>(self.turns, workers)? else { return self.plan_afresh(false) };
        let rules =
            self.rules.is_some() || self.logic.is_some() || self.rewind_window.is_some() || self.revision.is_some();
        let files = self.map.is_some() || rules || self.scenario != Path::new(BATTLE);
        if files
            || !self.teams.is_empty()
            || !self.factions.is_empty()
            || self.players.is_some()
            || self.units.is_some()
            || self.rate.is_some()
        {
            note(
                "warning: with --resume, the replay decides the revision, scenario, map, rules, logic, players, teams, factions, units and rate",
            );
        }
        Ok(Plan {
            setup: G::world_setup(saved.setup()),
            wrapped: saved.setup().clone(),
            bots: Vec::new(),
            map_name: saved.metadata().map.clone(),
            saved: Some(saved),
        })
    }

    /// A match from its start and without a network, with time to be decided.
    pub fn plan_to_the_end<G: RtsGame>(&self, command: &str) -> Result<Plan<G>> {
        ensure!(self.resume.resume.is_none(), "`{command}` plays from the start, and takes no --resume");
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

    fn plan_afresh<G: RtsGame>(&self, is_long: bool) -> Result<Plan<G>> {
        let (units, mut recipe) = (self.units, Recipe::new(&self.scenario));
        (recipe.map, recipe.rules, recipe.teams) = (self.map.clone(), self.rules.clone(), self.teams.clone());
        (recipe.players, recipe.units, recipe.turns) = (self.players, units, self.turns);
        (recipe.rate, recipe.seed, recipe.revision) = (self.rate, self.seed.unwrap_or(0), self.revision);
        if !is_long && !recipe.is_named(SKIRMISH) {
            recipe.usual_turns = Some(DEFAULT_TURNS);
        }
        (recipe.factions, recipe.logic) = (self.factions.clone(), self.logic.clone());
        let Prepared { mut setup, map_name, bots, .. } = prepare(&recipe)?;
        if units.is_some() && !recipe.is_named(BATTLE) {
            note("warning: --units has no effect, because the scenario lists the armies");
        }
        self.set_window(&mut setup.game.rules);
        Ok(Plan { wrapped: G::wrap_setup(&setup), setup, bots, map_name, saved: None })
    }

    fn set_window(&self, rules: &mut Rules) {
        let flags =
            [("--rewind-window", self.rewind_window.is_some()), ("--max-allowance", self.max_allowance.is_some())];
        for (flag, _) in flags.into_iter().filter(|it| it.1 && rules.types.iter().all(|unit| unit.aimed.is_none())) {
            note(format_args!("warning: {flag} has no effect, because the rules have no aimed weapon"));
        }
        let Some(window) = self.rewind_window else { return };
        let weapons = rules.types.iter_mut().filter_map(|unit| unit.aimed.as_mut());
        for weapon in weapons {
            weapon.window = Fx::ratio(window.into(), 1000);
        }
    }

    pub fn relay_config<G: RtsGame>(&self, plan: &Plan<G>, late_by_default: Late) -> Result<RelayConfig> {
        let mut config = RelayConfig::default();
        config.title = plan.map_name[..plan.map_name.floor_char_boundary(MAX_TEXT_BYTES)].into();
        config.late = choose_late(self.late, self.referee, late_by_default)?;
        let windows = plan.setup.game.rules.types.iter().filter_map(|unit| unit.aimed);
        let windows = windows.map(|weapon| Duration::from_secs_f64(weapon.window.into()));
        config.max_allowance =
            self.max_allowance.map_or_else(|| windows.fold(config.max_allowance, Duration::max), Duration::from_millis);
        Ok(config)
    }
}

impl<G: RtsGame> Plan<G> {
    /// One for all seats, or one for each.
    pub fn default_bots(&self) -> Vec<String> {
        let own = self.bots.iter().cloned().cycle().take(self.setup.terms.players.into());
        if self.bots.is_empty() { vec![default_bot(&self.setup.game.rules).into()] } else { own.collect() }
    }

    /// Starts the match once, so that a fault in it is found before any player has to.
    pub fn try_out(&self, workers: &Workers) -> Result<Simulation<G>> {
        Ok(Simulation::start(&self.wrapped, workers)?)
    }

    pub fn first_turn(&self) -> u32 {
        self.saved.as_ref().map_or(0, |saved| saved.simulation().next_turn())
    }

    /// Not even `--force` lets a match overwrite the saved game that it comes from.
    pub fn check_out(&self, out: &Path) -> Result<()> {
        Ok(self.saved.iter().try_for_each(|saved| saved.check_folder(out))?)
    }

    /// For one of several matches, each of which has a seed of its own unless they are resumed. With workers, it has a referee
    /// that uses them.
    pub fn relay(&self, number: u32, config: RelayConfig, referee: Option<&Workers>) -> Result<Relay> {
        let relay = match &self.saved {
            Some(saved) => saved.relay(config),
            None => {
                let mut setup = self.wrapped.clone();
                setup.seed = setup.seed.wrapping_add(number.into());
                Relay::new::<G>(&setup, config, Duration::ZERO)
            }
        }?;
        Ok(match referee {
            Some(workers) => relay.with_referee::<G>(workers)?,
            None => relay,
        })
    }

    pub fn describe(&self) -> String {
        let units =
            self.saved.as_ref().map_or(self.units(), |saved| saved.simulation().state().world().units_alive().into());
        let start = self.saved.as_ref().map(|_| format!(", from turn {}", self.first_turn())).unwrap_or_default();
        format!("{units} units, players: {}, map: {}{start}", self.setup.terms.players, self.map_name)
    }

    pub fn units(&self) -> u64 {
        Setup::starting_armies(&self.setup)
            .map(|(_, army)| army)
            .filter(|army| army.player != NEUTRAL)
            .map(|army| u64::from(army.count))
            .sum()
    }
}
