//! `serve` for any game: a relay with no player of its own.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use phalanx_engine::{Game, MatchSetup, Simulation};
use phalanx_net::{Late, Relay, RelayConfig};

use super::{
    failure::Verdict,
    hosting::Hosting,
    late::{LateName, choose_late},
    output::Output,
    resume::ResumeOptions,
    serving::{Announcement, Serving},
    terms::TermOptions,
    tuning::Tuning,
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
        }
        self.hosting.check(self.referee)?;
        let ticket_prefixes = ["ticket: ", "for spectators: "];
        if self.hosting.on_fleet {
            return self.hosting.place::<G>(setup, &config, ticket_prefixes, output);
        }
        let relay_of = |number: u32| {
            let relay = match &saved {
                Some(saved) => saved.relay(config.clone())?,
                None => {
                    let mut setup = setup.clone();
                    setup.seed = setup.seed.wrapping_add(number.into());
                    Relay::new::<G>(&setup, config.clone(), Duration::ZERO)?
                }
            };
            Ok(if self.referee { relay.with_referee::<G>(&workers)? } else { relay })
        };
        let description = format!("{}, players: {}", G::game_id().name, setup.terms.players);
        let announcement = Announcement { ticket_prefixes, description: &description };
        let serving = Serving::<G>::open(&self.hosting, relay_of, |_, _, _| Ok(false), &announcement)?;
        let played = serving.run(|_| false, |_| {});
        serving.conclude(played, output)
    }
}
