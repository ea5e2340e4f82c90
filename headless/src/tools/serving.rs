//! A running `serve`: its socket and its matches, from the first ticket to the last report.

use std::{
    fmt::Display,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use anyhow::Result;
use phalanx_engine::Game;
use phalanx_net::{
    Relay, Traffic,
    quic::{Driver, HostedMatch, Server},
};
use phalanx_session::folder::FolderLock;
use serde_json::json;

use super::{
    failure::Verdict,
    hosting::Hosting,
    interrupt::Interrupt,
    listen::start_driver,
    match_report::{MatchReport, Played},
    output::{Output, note},
    served::Served,
};

/// How often the matches' events and turns are collected.
const ROUND: Duration = Duration::from_millis(50);
/// How long the process stays after its last match, so that those who are still connected hear that it has closed.
const LONGEST_GOODBYE: Duration = Duration::from_millis(250);

pub struct Serving<G> {
    pub interrupt: Interrupt,
    /// A match is taken out when it is over.
    matches: Vec<Mutex<Option<Served<G>>>>,
    server: Server,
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
        let mut server = hosting.bind(&driver)?;
        let (lock, mut matches) = (hosting.lock_parent_folder()?, Vec::new());
        for number in 0..hosting.matches {
            let mut hosted = server.host_relay(relay_of(number)?);
            let has_player = seat_player(&driver, &mut hosted, number)?;
            matches.push(hosting.follow(hosted, number, has_player)?);
        }
        hosting.publish(&matches, &server, announcement.ticket_prefixes)?;
        note(format_args!("listening on {}: {}", server.address(), announcement.description));
        let matches = matches.into_iter().map(|served| Mutex::new(Some(served))).collect();
        Ok(Self { interrupt, matches, server, driver, _lock: lock })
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
    /// its player in this process needs it.
    pub fn run(&self, is_playing: impl Fn(usize) -> bool) -> Vec<Played> {
        let mut played: Vec<Option<Played>> = self.matches.iter().map(|_| None).collect();
        while played.iter().any(Option::is_none) {
            thread::sleep(ROUND);
            for (number, result) in played.iter_mut().enumerate().filter(|(_, result)| result.is_none()) {
                let is_over = |served: &mut Served<G>| {
                    served.update();
                    !is_playing(number) && (served.hosted.is_finished() || self.interrupt.is_raised())
                };
                *result = self.lock(number).take_if(is_over).map(Served::finish);
            }
        }
        played.into_iter().flatten().collect()
    }

    /// Closes the socket, and prints the reports.
    pub fn conclude(self, played: Vec<Played>, output: Output) -> Result<Verdict> {
        drop(self.server);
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
