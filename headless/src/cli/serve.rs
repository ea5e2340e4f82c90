//! `phalanx serve`

use std::{
    sync::{Mutex, PoisonError},
    thread,
};

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::{
    bot_options::{find_bot, lobby_name},
    client_options::ClientOptions,
    commentary::Commentary,
    live::{Live, Played},
    match_options::{MatchOptions, Plan},
    report::MatchReport,
};
use crate::{
    OnlineMatch,
    bots::{Entrant, Roster},
    engine::{PlayerId, rts::World},
    net::{
        Late,
        quic::{Driver, HostedMatch},
    },
    tools::{
        failure::Verdict,
        hosting::{Hosting, ROUND},
        interrupt::Interrupt,
        listen::start_driver,
        output::{Output, note},
        served::Served,
    },
};

#[derive(Args)]
pub struct Serve {
    /// Take a seat with this bot, whose hash log goes to --out too: random, idle, rush, boom, marksman or exec:COMMAND [default: only relay]
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// The bot's name, up to 64 bytes [default: that of --bot]
    #[arg(long, value_name = "TEXT", requires = "bot")]
    name: Option<String>,
    /// The bot's seat [default: 0, or in a resumed match the one that had its name]
    #[arg(long, value_name = "N", requires = "bot")]
    seat: Option<u8>,
    #[command(flatten)]
    hosting: Hosting,
    #[command(flatten)]
    options: MatchOptions,
    #[command(flatten)]
    client: ClientOptions,
}

impl Serve {
    pub fn run(self, roster: &Roster, output: Output) -> Result<Verdict> {
        let bot = self.bot.as_ref().map(|name| find_bot(roster, name)).transpose()?;
        let workers = self.client.tuning.workers()?;
        let (plan, referee) = (self.options.plan(&workers)?, self.options.referee.then_some(&workers));
        self.check(&plan)?;
        let (interrupt, driver) = (Interrupt::catch()?, start_driver()?);
        let mut server = self.hosting.bind(&driver)?;
        let _lock = self.hosting.lock_parent_folder()?;
        let late = if bot.is_some() { Late::Wait } else { Late::Defer };
        let config = self.hosting.complete(self.options.relay_config(&plan, late)?);
        let (mut matches, mut bots) = (Vec::new(), Vec::new());
        for number in 0..self.hosting.matches {
            let hosted = server.host_relay(plan.relay(number, config.clone(), referee)?);
            bots.extend(bot.clone().map(|bot| self.seat_bot(bot, &driver, &hosted, number)).transpose()?);
            matches.push(self.hosting.follow(hosted, number, bot.is_some())?);
        }
        self.hosting.publish(&matches, &server, ["phalanx join ", "phalanx watch "])?;
        note(format_args!("listening on {}: {}", server.address(), plan.describe()));
        let played = carry(matches, bots, &interrupt);
        drop(server);
        conclude(played, output)
    }

    /// Refuses what it can before anything is opened.
    fn check(&self, plan: &Plan) -> Result<()> {
        self.client.check()?;
        plan.try_out(&self.client.tuning.workers()?)?;
        self.hosting.folders().try_for_each(|path| plan.check_out(&path))?;
        self.hosting.check(self.bot.is_some() || self.options.referee)
    }

    /// It has its seat before anybody else can have the ticket.
    fn seat_bot(&self, bot: Entrant, driver: &Driver, hosted: &HostedMatch, number: u32) -> Result<Live> {
        let mut options = self.client.online(self.name.as_deref().unwrap_or(lobby_name(&bot)))?;
        options.required_seat = self.seat.map(PlayerId);
        (options.folder, options.overwrite) = (self.hosting.folder(number), self.hosting.force);
        let mut live = Live::new(OnlineMatch::join_own(driver, hosted, options)?, bot, &self.client);
        live.commentary = (self.hosting.matches == 1).then(Commentary::beside_relay);
        Ok(live)
    }
}

/// Runs until every match is over. A match with a bot is reported as the bot saw it.
fn carry(matches: Vec<Served<World>>, bots: Vec<Live>, interrupt: &Interrupt) -> Vec<Played> {
    let matches: Vec<_> = matches.into_iter().map(|served| Mutex::new(Some(served))).collect();
    let lock = |number: usize| matches[number].lock().unwrap_or_else(PoisonError::into_inner);
    thread::scope(|scope| {
        let play = |(number, bot): (usize, Live)| {
            // What a host's link carries is the relay's traffic with everybody else.
            let mut last = Default::default();
            scope.spawn(move || {
                bot.play(interrupt, |(own_up, own_down)| {
                    let total = lock(number).as_mut().map(|served| served.hosted.traffic());
                    last = total.map_or(last, |(sent, received)| (sent - own_down, received - own_up));
                    last
                })
            })
        };
        let bots: Vec<_> = bots.into_iter().enumerate().map(play).collect();
        let mut played: Vec<Option<Played>> = matches.iter().map(|_| None).collect();
        while played.iter().any(Option::is_none) {
            thread::sleep(ROUND);
            for (number, result) in played.iter_mut().enumerate().filter(|(_, result)| result.is_none()) {
                let is_over = |served: &mut Served<World>| {
                    served.update();
                    let is_bot_done = bots.get(number).is_none_or(|bot| bot.is_finished());
                    is_bot_done && (served.hosted.is_finished() || interrupt.is_raised())
                };
                let finished = lock(number).take_if(is_over).map(|served| served.finish());
                *result = finished.map(|(relayed, written)| (relayed.into(), written));
            }
        }
        let mut bots = bots.into_iter().map(|bot| bot.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        let choose = |as_relayed: Played| match bots.next() {
            Some(Ok((as_played, written))) => (as_played.with_desync_of(as_relayed.0), written.and(as_relayed.1)),
            Some(Err(error)) if !interrupt.is_raised() => (as_relayed.0, Err(error)),
            _ => as_relayed,
        };
        played.into_iter().flatten().map(choose).collect()
    })
}

fn conclude(played: Vec<Played>, output: Output) -> Result<Verdict> {
    let (reports, written): (Vec<_>, Vec<_>) = played.into_iter().unzip();
    match &reports[..] {
        [report] => output.print(report, |out| report.describe(out))?,
        _ => output.print(&json!({ "matches": reports }), |out| {
            (0..)
                .zip(&reports)
                .try_for_each(|(number, report)| write!(out, "match {number}: ").and(report.describe(out)))
        })?,
    }
    written.into_iter().collect::<Result<()>>()?;
    if reports.iter().any(MatchReport::is_mismatch) {
        return Ok(Verdict::Mismatch);
    }
    reports.iter().try_fold(Verdict::Fine, |_, report| report.verdict())
}
