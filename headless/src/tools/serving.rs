//! A running `serve`: its socket and its matches, from the first ticket to the last report.

use std::{
    fmt::Display,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use phalanx_engine::Game;
use phalanx_net::{
    Relay, Traffic,
    quic::{Announcer, Driver, Gateway, HostedMatch, PortMapping, Server},
};
use phalanx_session::folder::FolderLock;
use serde_json::json;

use super::{
    failure::{Outside, Verdict},
    hosting::Hosting,
    interrupt::Interrupt,
    listen::start_driver,
    match_report::{MatchReport, Played},
    metrics::Metrics,
    output::{Output, note},
    publishing::Entrances,
    served::Served,
};

/// How often the matches' events and turns are collected.
const ROUND: Duration = Duration::from_millis(50);
/// How long the process stays after its last match, so that those who are still connected hear that it has closed.
const LONGEST_GOODBYE: Duration = Duration::from_millis(500);

pub struct Serving<G> {
    pub interrupt: Interrupt,
    /// A match is taken out when it is over.
    matches: Vec<Mutex<Option<Served<G>>>>,
    /// How many matches and connections there were in the last round.
    load: Arc<Mutex<(u64, u64)>>,
    _metrics: Option<Metrics>,
    server: Server,
    gateway: Option<Gateway>,
    mapping: Option<PortMapping>,
    driver: Driver,
    _lock: Option<FolderLock>,
}

/// What `serve` prints as it begins.
pub struct Announcement<'a> {
    /// Without a file, each ticket is printed after one of these: the first for players, and the second for spectators.
    pub ticket_prefixes: [&'a str; 2],
    pub description: &'a dyn Display,
}

impl<G: Game> Serving<G> {
    /// Opens each match and publishes the tickets. `seat_player` runs before anybody else can have a ticket, and says whether a
    /// player in this process has joined.
    pub fn open(
        hosting: &Hosting,
        relay_of: impl Fn(u32) -> Result<Relay>,
        mut seat_player: impl FnMut(&Driver, &mut HostedMatch, u32) -> Result<bool>,
        announcement: &Announcement<'_>,
    ) -> Result<Self> {
        let (interrupt, driver) = (Interrupt::catch()?, start_driver()?);
        let ((mut server, mapping), load) = (hosting.bind(&driver)?, Arc::<Mutex<(u64, u64)>>::default());
        let gateway = hosting.web.open(|address, config| Gateway::for_server(&server, address, config))?;
        let announcer = hosting
            .visible
            .then(Announcer::start)
            .transpose()
            .context(Outside("cannot show the match on the LAN".into()))?;
        let watched = load.clone();
        let _metrics = hosting.metrics.serve(move || {
            let (matches, connections) = *watched.lock().unwrap_or_else(PoisonError::into_inner);
            (
                true,
                vec![
                    ("relay_matches", "Matches that the relay runs.", matches),
                    ("relay_connections", "Their players and spectators.", connections),
                ],
            )
        })?;
        let (lock, mut matches) = (hosting.lock_parent_folder()?, Vec::new());
        for number in 0..hosting.matches {
            let mut hosted = server.host_relay(relay_of(number)?);
            let has_player = seat_player(&driver, &mut hosted, number)?;
            announcer.iter().for_each(|announcer| announcer.show(&mut hosted));
            matches.push(hosting.follow(hosted, number, has_player)?);
        }
        if let Some(warning) = server.small_buffer() {
            note(format_args!("warning: {warning}"));
        }
        let has_hub = hosting.has_hub()?;
        let entrances = matches.iter().map(|served| entrances_of(&served.hosted, has_hub, &interrupt));
        let entrances = entrances.collect::<Result<Vec<_>>>()?;
        hosting.publishing.publish(&entrances, announcement.ticket_prefixes, gateway.as_ref().map(Gateway::line))?;
        note(format_args!("listening on {}: {}", server.address(), announcement.description));
        let matches = matches.into_iter().map(|served| Mutex::new(Some(served))).collect();
        Ok(Self { interrupt, matches, load, _metrics, server, gateway, mapping, driver, _lock: lock })
    }

    fn lock(&self, number: usize) -> MutexGuard<'_, Option<Served<G>>> {
        self.matches[number].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the relay of a match has sent and received, unless the match is over.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub fn traffic(&self, number: usize) -> Option<(Traffic, Traffic)> {
        self.lock(number).as_mut().map(|served| served.hosted.traffic())
    }

    /// Runs until every match is over, and returns them as their relays saw them. A match stays open while `is_playing` says that
    /// its player in this process needs it. `tend` is called for each in every round.
    pub fn run(&self, is_playing: impl Fn(usize) -> bool, mut tend: impl FnMut(&mut HostedMatch)) -> Vec<Played> {
        let mut played: Vec<Option<Played>> = self.matches.iter().map(|_| None).collect();
        while played.iter().any(Option::is_none) {
            thread::sleep(ROUND);
            let mut load = (0, 0);
            for (number, result) in played.iter_mut().enumerate().filter(|(_, result)| result.is_none()) {
                let is_over = |served: &mut Served<G>| {
                    served.update();
                    tend(&mut served.hosted);
                    load = (load.0 + 1, load.1 + served.hosted.connections() as u64);
                    !is_playing(number) && (served.hosted.is_finished() || self.interrupt.is_raised())
                };
                *result = self.lock(number).take_if(is_over).map(Served::finish);
            }
            *self.load.lock().unwrap_or_else(PoisonError::into_inner) = load;
        }
        played.into_iter().flatten().collect()
    }

    /// Closes the socket, and prints the reports.
    pub fn conclude(self, played: Vec<Played>, output: Output) -> Result<Verdict> {
        drop((self.server, self.gateway, self.mapping));
        self.driver.goodbyes().wait(LONGEST_GOODBYE);
        let (reports, written): (Vec<_>, Vec<_>) = played.into_iter().unzip();
        match &reports[..] {
            [report] => output.print(report, |out| report.describe(out))?,
            _ => output.print(&json!({ "matches": reports }), |out| {
                for (number, report) in reports.iter().enumerate() {
                    write!(out, "match {number}: ")?;
                    report.describe(out)?;
                }
                Ok(())
            })?,
        }
        written.into_iter().collect::<Result<()>>()?;
        if reports.iter().any(MatchReport::is_mismatch) {
            return Ok(Verdict::Mismatch);
        }
        reports.iter().try_fold(Verdict::Fine, |_, report| report.verdict())
    }
}

/// With a hub, it waits for the code.
fn entrances_of(hosted: &HostedMatch, has_hub: bool, interrupt: &Interrupt) -> Result<Entrances> {
    while has_hub && hosted.code().is_none() {
        if interrupt.is_raised() {
            bail!(Outside("stopped before the hub answered".into()));
        }
        thread::sleep(Duration::from_millis(2));
    }
    Ok(Entrances {
        ticket: hosted.ticket(),
        spectator_ticket: hosted.spectator_ticket(),
        code: hosted.code().transpose()?,
    })
}
