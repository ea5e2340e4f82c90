//! `serve` for any game: a relay with no player of its own.

use std::{thread, time::Duration};

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};

use super::{
    failure::{Verdict, describe_ending, verdict_on},
    hosting::{Hosting, ROUND},
    interrupt::Interrupt,
    late::{LateName, choose_late},
    listen::start_driver,
    output::{Output, note},
    resume::ResumeOptions,
    served::Relayed,
    terms::TermOptions,
    tuning::Tuning,
};
use crate::{
    conclusion_of,
    engine::{Game, MatchSetup, Outcome, Simulation},
    net::{Ending, Late, Relay, RelayConfig},
    online::as_title,
};

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    hosting: Hosting,
    /// What becomes of a command that arrives late [default: defer]
    #[arg(long, value_enum, ignore_case = true)]
    late: Option<LateName>,
    /// The relay runs the game too: it vets commands, heals desyncs and declares the result. Implies `--late defer`
    #[arg(long)]
    referee: bool,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    terms: TermOptions,
    #[command(flatten)]
    resume: ResumeOptions,
}

impl Serve {
    pub fn run<G>(self, setup: MatchSetup<G::Setup>, output: Output) -> Result<Verdict>
    where
        G: Game<Setup: Clone, Context: Send, Command: Send, Event: Send> + 'static,
    {
        let workers = self.tuning.workers()?;
        ensure!(
            self.resume.resume.is_none() || !self.terms.changes_more_than_turns(),
            "with --resume, the replay decides the setup, the players, the rate and the seed"
        );
        let saved = self.resume.load::<G>(self.terms.turns, &workers)?;
        let setup = saved.as_ref().map_or_else(|| self.terms.apply::<G>(setup), |saved| Ok(saved.setup().clone()))?;
        let mut config = self.hosting.complete(RelayConfig::default());
        config.late = choose_late(self.late, self.referee, Late::Defer)?;
        Simulation::<G>::start(&setup, &workers)?;
        if let Some(saved) = &saved {
            self.hosting.folders().try_for_each(|folder| saved.check_folder(&folder))?;
            config.title = as_title(&saved.metadata().map);
        }
        self.hosting.check(self.referee)?;
        let relay_of = |number: u32| match &saved {
            Some(saved) => saved.relay(config.clone()),
            None => {
                let mut setup = setup.clone();
                setup.seed = setup.seed.wrapping_add(number.into());
                Relay::new::<G>(&setup, config.clone(), Duration::ZERO)
            }
        };

        let (interrupt, driver) = (Interrupt::catch()?, start_driver()?);
        let (mut server, mut matches) = (self.hosting.bind(&driver)?, Vec::new());
        let _lock = self.hosting.lock_parent_folder()?;
        for number in 0..self.hosting.matches {
            let relay = relay_of(number)?;
            let relay = if self.referee { relay.with_referee::<G>(&workers)? } else { relay };
            matches.push(self.hosting.follow::<G>(server.host_relay(relay), number, false)?);
        }
        self.hosting.publish(&matches, &server, ["ticket: ", "for spectators: "])?;
        note(format_args!("listening on {}: {}, players: {}", server.address(), G::ID.name, setup.terms.players));

        let (mut running, mut finished): (Vec<_>, Vec<_>) = (matches.into_iter().enumerate().collect(), Vec::new());
        while !running.is_empty() {
            thread::sleep(ROUND);
            for (_, served) in &mut running {
                served.update();
            }
            let over = running.extract_if(.., |(_, served)| served.hosted.is_finished() || interrupt.is_raised());
            finished.extend(over.map(|(number, served)| (number, served.finish())));
        }
        drop(server);
        finished.sort_by_key(|(number, _)| *number);
        let (relayed, written): (Vec<_>, Vec<_>) = finished.into_iter().map(|(_, finished)| finished).unzip();
        tell(&relayed, output)?;
        written.into_iter().collect::<Result<()>>()?;
        if relayed.iter().any(Relayed::is_mismatch) {
            return Ok(Verdict::Mismatch);
        }
        relayed.iter().try_fold(Verdict::Fine, |_, it| verdict_on(&it.ending))
    }
}

fn result_of(ending: &Ending) -> String {
    if let Ending::Completed(..) = ending { conclusion_of(Some(ending)).to_string() } else { describe_ending(ending) }
}

fn summary(relayed: &Relayed) -> Value {
    let Relayed { ending, turns, final_hash, speed, differences } = relayed;
    let outcome = if let Ending::Completed(_, outcome) = ending { *outcome } else { None };
    let desync_turn = differences.iter().map(|(_, turn, _)| *turn).chain(ending.differing_turn()).min();
    json!({
        "turns": turns, "final_hash": final_hash.map(|hash| hash.to_string()), "speed": speed,
        "winners": Vec::from_iter(outcome.into_iter().flat_map(Outcome::winners)),
        "desync": desync_turn.map(|turn| json!({"turn": turn})), "result": result_of(ending),
        "healed": !differences.is_empty() && !relayed.is_mismatch(),
    })
}

fn tell(matches: &[Relayed], output: Output) -> Result<()> {
    let value = match matches {
        [only] => summary(only),
        _ => json!({"matches": Vec::from_iter(matches.iter().map(summary))}),
    };
    output.print(&value, |out| {
        matches.iter().enumerate().try_for_each(|(number, it)| {
            let label = if matches.len() > 1 { format!("match {number}: ") } else { String::new() };
            writeln!(out, "{label}{} turns: {}", it.turns, result_of(&it.ending))?;
            for (player, turn, _) in it.differences.iter().filter(|(.., is_healed)| !is_healed) {
                let player = player.map(|player| player.to_string()).unwrap_or_default();
                writeln!(out, "{label}player {player} was dropped for a desync at turn {turn}")?;
            }
            Ok(())
        })
    })
}
