//! `phalanx serve`

use std::{panic::resume_unwind, thread};

use anyhow::Result;
use clap::Args;
use phalanx_bots::{Entrant, Roster};
use phalanx_engine::PlayerId;
use phalanx_net::{
    Late, Succession,
    quic::{Driver, HostedMatch},
};
use phalanx_rts::RtsGame;
use phalanx_session::OnlineMatch;

use super::{
    bot_options::{find_bot, lobby_name},
    client_options::ClientOptions,
    commentary::Commentary,
    house_bots::{HouseBots, HouseOptions},
    live::Live,
    match_options::{MatchOptions, Plan},
};
use crate::tools::{
    failure::Verdict,
    hosting::Hosting,
    match_report::Played,
    output::{Output, note},
    serving::{Announcement, Serving},
};

#[derive(Args)]
pub struct Serve {
    /// Take a seat with this bot, whose hash log goes to --out too: random, idle, rush, boom, veteran, marksman or exec:COMMAND [default: only relay]
    #[arg(long, value_name = "NAME", conflicts_with = "on_fleet")]
    bot: Option<String>,
    /// The bot's name, up to 64 bytes [default: that of --bot]
    #[arg(long, value_name = "TEXT", requires = "bot")]
    name: Option<String>,
    /// The bot's seat [default: 0, or in a resumed match the one that had its name]
    #[arg(long, value_name = "N", requires = "bot")]
    seat: Option<u8>,
    /// End the match when this process ends. By default, with --bot and without --referee, another player takes it over
    #[arg(long, requires = "bot")]
    no_handover: bool,
    #[command(flatten)]
    house: HouseOptions,
    #[command(flatten)]
    hosting: Hosting,
    #[command(flatten)]
    options: MatchOptions,
    #[command(flatten)]
    client: ClientOptions,
}

impl Serve {
    pub fn run<G: RtsGame>(self, roster: &Roster, output: Output) -> Result<Verdict> {
        let bot = self.bot.as_ref().map(|name| find_bot(roster, name)).transpose()?;
        let workers = self.client.tuning.workers()?;
        let (plan, referee) = (self.options.plan::<G>(&workers)?, self.options.referee.then_some(&workers));
        self.check(&plan)?;
        let late = if bot.is_some() { Late::Wait } else { Late::Defer };
        let config = self.hosting.complete(self.options.relay_config(&plan, late)?);
        let ticket_prefixes = ["phalanx join ", "phalanx watch "];
        if self.hosting.on_fleet {
            return self.hosting.place::<G>(plan.wrapped, &config, ticket_prefixes, output);
        }
        let (mut bots, house) = (Vec::<Live<G>>::new(), self.house.prepare(roster, &self.client)?);
        let seat_bot = |driver: &Driver, hosted: &mut HostedMatch, number: u32| {
            bots.extend(bot.clone().map(|bot| self.seat_bot(bot, driver, hosted, number)).transpose()?);
            Ok(bot.is_some())
        };
        let relay_of = |number: u32| {
            let mut relay = plan.relay(number, config.clone(), referee)?;
            if bot.is_some() && referee.is_none() && !self.no_handover {
                relay.allow_handover(Succession::Players)?;
            }
            Ok(relay)
        };
        let announcement = Announcement { ticket_prefixes, description: &plan.describe() };
        let serving = Serving::open(&self.hosting, relay_of, seat_bot, &announcement)?;
        let played = run_with_bots(&serving, bots, house);
        if serving.interrupt.is_raised() && bot.is_some() && referee.is_none() && !self.no_handover {
            note(
                "a match that has started goes on at another player, and `join` with the same --out or --name returns to it",
            );
        }
        serving.conclude(played, output)
    }

    /// Refuses what it can before anything is opened.
    fn check<G: RtsGame>(&self, plan: &Plan<G>) -> Result<()> {
        self.client.check()?;
        plan.try_out(&self.client.tuning.workers()?)?;
        self.hosting.folders().try_for_each(|path| plan.check_out(&path))?;
        self.hosting.check(self.bot.is_some() || self.options.referee || self.house.has_bots())
    }

    fn seat_bot<G: RtsGame>(
        &self,
        bot: Entrant,
        driver: &Driver,
        hosted: &mut HostedMatch,
        number: u32,
    ) -> Result<Live<G>> {
        let mut options = self.client.online(self.name.as_deref().unwrap_or(lobby_name(&bot)))?;
        options.required_seat = self.seat.map(PlayerId);
        (options.folder, options.overwrite) = (self.hosting.folder(number), self.hosting.force);
        let mut live = Live::new(
            OnlineMatch::join_hosted(driver, hosted, options)?,
            self.hosting.folder(number),
            bot,
            &self.client,
        );
        live.commentary = (self.hosting.matches == 1).then(Commentary::beside_relay);
        Ok(live)
    }
}

/// Plays each bot on a thread of its own. A match with a bot is reported as the bot saw it.
fn run_with_bots<G: RtsGame>(serving: &Serving<G>, bots: Vec<Live<G>>, mut house: HouseBots<'_>) -> Vec<Played> {
    thread::scope(|scope| {
        let play = |(number, bot): (usize, Live<G>)| {
            // What a host's link carries is the relay's traffic with everybody else.
            let mut last = Default::default();
            scope.spawn(move || {
                bot.play(&serving.interrupt, |(own_up, own_down)| {
                    last =
                        serving.traffic(number).map_or(last, |(sent, received)| (sent - own_down, received - own_up));
                    last
                })
            })
        };
        let bots: Vec<_> = bots.into_iter().enumerate().map(play).collect();
        let tend = |hosted: &mut HostedMatch| {
            // The relay says what becomes of these.
            house
                .tend::<G>(hosted)
                .into_iter()
                .for_each(|bot| drop(scope.spawn(|| drop(bot.play(&serving.interrupt, |own| own)))));
        };
        let relayed = serving.run(|number| bots.get(number).is_some_and(|bot| !bot.is_finished()), tend);
        let mut bots = bots.into_iter().map(|bot| bot.join().unwrap_or_else(|panic| resume_unwind(panic)));
        let choose = |as_relayed: Played| match bots.next() {
            Some(Ok((as_played, written))) => (as_played.with_desync_of(as_relayed.0), written.and(as_relayed.1)),
            Some(Err(error)) if !serving.interrupt.is_raised() => (as_relayed.0, Err(error)),
            _ => as_relayed,
        };
        relayed.into_iter().map(choose).collect()
    })
}
