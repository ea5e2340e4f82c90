//! `phalanx check`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use phalanx_bots::{
    Roster,
    recipe::{BATTLE, Prepared, Recipe},
};
use phalanx_engine::{Simulation, Workers};
use phalanx_rts::RtsGame;
use serde::Serialize;

use super::{bot_options::find_bot, match_options::prepare};
use crate::tools::{
    failure::Verdict,
    output::{Output, plain},
};

#[derive(Args)]
pub struct Check {
    /// A scenario, or a .rhai file of logic or a .tmx or .map file for `battle`
    file: PathBuf,
    /// A rules file to use in place of the scenario's
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
}

#[derive(Default, Serialize)]
struct Report<'a> {
    faults: Vec<String>,
    players: u8,
    map: &'a str,
    logic: Vec<&'a str>,
    commands: Vec<&'a str>,
}

impl Check {
    pub fn run<G: RtsGame>(self, roster: &Roster, output: Output) -> Result<Verdict> {
        let Prepared { setup, map_name, .. } = match self.load::<G>(roster) {
            Ok(prepared) => prepared,
            Err(error) => {
                let faults = format!("{error:#}").split("\nerror: ").map(Into::into).collect();
                return output.print(&Report { faults, ..Report::default() }, |_| Ok(())).and(Err(error));
            }
        };
        let rules = &setup.game.rules;
        let (logic, commands) = (rules.logic.iter().map(|it| it.file()).collect(), rules.logic_commands().collect());
        let report = Report { faults: Vec::new(), players: setup.terms.players, map: &map_name, logic, commands };
        output.print(&report, |out| {
            let lists =
                [("logic", &report.logic), ("commands", &report.commands)].into_iter().filter(|it| !it.1.is_empty());
            let lists: String = lists.map(|(name, list)| format!("; {name}: {}", list.join(", "))).collect();
            writeln!(out, "nothing is wrong. Players: {}; map: {}{lists}", report.players, plain(report.map))
        })?;
        Ok(Verdict::Fine)
    }

    fn load<G: RtsGame>(&self, roster: &Roster) -> Result<Prepared> {
        let mut recipe = Recipe::new(&self.file);
        recipe.rules.clone_from(&self.rules);
        match self.file.extension().map(|extension| extension.to_string_lossy().to_ascii_lowercase()).as_deref() {
            Some("rhai") => (recipe.scenario, recipe.logic) = (BATTLE.into(), Some(self.file.clone())),
            Some("tmx" | "tmj" | "map") => (recipe.scenario, recipe.map) = (BATTLE.into(), Some(self.file.clone())),
            _ => {}
        }
        let prepared = prepare(&recipe)?;
        for name in &prepared.bots {
            find_bot(roster, name).with_context(|| format!("{}: `bots`", self.file.display()))?;
        }
        Simulation::<G>::start(&G::wrap_setup(&prepared.setup), &Workers::single())?;
        Ok(prepared)
    }
}
