//! Where `serve` listens, whom it tells, and where its replays go.

use std::{fs, net::SocketAddr, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use phalanx_engine::{Game, MatchSetup};
use phalanx_net::{
    RelayConfig,
    quic::{Address, Driver, HostedMatch, PortMapping, Server},
};
use phalanx_session::folder::{FolderLock, OutDir, cannot_create};
use serde_json::json;

use super::{
    arrival_log::ArrivalLog,
    failure::{Outside, Verdict},
    hub_option::HubOption,
    listen::{check_advertised, listen_on, start_driver},
    metrics::MetricsOption,
    out_file::LOCK_PATIENCE,
    output::{Output, note},
    publishing::{Entrances, Publishing},
    served::Served,
    web_option::WebOption,
};

const MAX_MATCHES: i64 = 10_000;
/// With a bot or a referee, each has a thread and a simulation.
const MAX_SIMULATED_MATCHES: u32 = 64;

#[derive(Args)]
pub struct Hosting {
    /// The address and UDP port to listen on. Port 0 picks a free one; 0.0.0.0 or [::] lets other machines in [default:
    /// 127.0.0.1:7100, or 0.0.0.0:0 and [::]:0 with --visible, --map-port or a hub on another machine]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<Address>,
    /// An address for the tickets, where players reach the relay by another. It can be given 8 times [default: --listen]
    #[arg(long, value_name = "HOST:PORT")]
    advertise: Vec<Address>,
    #[command(flatten)]
    hub: HubOption,
    /// Let anybody find the match until it starts, on the LAN and on the hub
    #[arg(long)]
    pub visible: bool,
    /// Ask the router to forward the port, with UPnP
    #[arg(long)]
    map_port: bool,
    /// Have a relay of the hub's fleet run the match, and exit once it has
    #[arg(long, conflicts_with_all = ["listen", "advertise", "map_port", "out", "metrics", "referee", "resume", "web"])]
    pub on_fleet: bool,
    #[command(flatten)]
    pub web: WebOption,
    #[command(flatten)]
    pub publishing: Publishing,
    #[command(flatten)]
    pub metrics: MetricsOption,
    /// Matches to carry at once, up to 10000. Match K has the seed --seed + K
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=MAX_MATCHES))]
    pub matches: u32,
    /// Drop a player who is silent, or holds the match up, for this long: 1 to 600
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u64).range(1..=600))]
    drop_after: u64,
    /// Hold spectators this far behind the players: up to 3600
    #[arg(long, value_name = "SECONDS", default_value_t = 0, value_parser = value_parser!(u64).range(0..=3600))]
    spectator_delay: u64,
    /// Write match.replay into this folder, or with several matches into DIR/match-K
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Overwrite the files of an earlier match in --out
    #[arg(long, requires = "out")]
    pub force: bool,
}

impl Hosting {
    /// Refuses what it can before anything is opened.
    pub fn check(&self, is_simulated: bool) -> Result<()> {
        ensure!(
            !is_simulated || self.matches <= MAX_SIMULATED_MATCHES,
            "with a bot or a referee there can be at most {MAX_SIMULATED_MATCHES} matches"
        );
        check_advertised(&self.advertise)?;
        self.publishing.check()?;
        self.hub.get()?;
        if self.publishing.site.is_some() && self.web.web.is_none() {
            self.hub.require("without --web, --site")?;
        }
        self.publishing.code_file.iter().try_for_each(|_| self.hub.require("--code-file").map(drop))?;
        Ok(self.folders().try_for_each(|path| OutDir::claim(&path, self.force).map(drop))?)
    }

    /// Thousands of waiting matches cannot each keep a folder open. So this locks the one that holds theirs, and each locks its
    /// own as it starts.
    pub fn lock_parent_folder(&self) -> Result<Option<FolderLock>> {
        let Some(out) = self.out.as_ref().filter(|_| self.matches > 1) else { return Ok(None) };
        fs::create_dir_all(out).map_err(cannot_create(out))?;
        Ok(Some(FolderLock::take(out, LOCK_PATIENCE)?))
    }

    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        (0..self.matches).filter_map(|number| self.folder(number))
    }

    pub fn folder(&self, number: u32) -> Option<PathBuf> {
        self.out.as_ref().map(|out| if self.matches > 1 { out.join(format!("match-{number}")) } else { out.clone() })
    }

    /// The mapping lasts until it is dropped.
    pub fn bind(&self, driver: &Driver) -> Result<(Server, Option<PortMapping>)> {
        let hub = self.hub.get()?;
        let is_local = |address: &Address| address.as_str().parse::<SocketAddr>().is_ok_and(|it| it.ip().is_loopback());
        let local_hub = hub
            .as_ref()
            .map(|hub| hub.addresses().iter().all(is_local).then(|| hub.addresses()[0].as_str().starts_with('[')));
        let bind = |place: &Address| listen_on(place, |address| Server::bind(driver, address));
        let mut server = match (&self.listen, local_hub) {
            (Some(place), _) => bind(place),
            _ if self.visible || self.map_port || local_hub == Some(None) => {
                bind(&"[::]:0".parse()?).or_else(|_| bind(&"0.0.0.0:0".parse()?))
            }
            (None, Some(Some(is_ipv6))) => bind(&if is_ipv6 { "[::1]:0" } else { "127.0.0.1:0" }.parse()?),
            _ => bind(&"127.0.0.1:7100".parse()?),
        }?;
        let name = self.listen.iter().filter(|place| place.as_str().parse::<SocketAddr>().is_err());
        let named = name.filter_map(|place| {
            format!("{}:{}", place.as_str().rsplit_once(':')?.0, server.address().port()).parse().ok()
        });
        server.advertise(Vec::from_iter(named));
        server.advertise(self.advertise.clone());
        let mapping = self.map_port.then(|| PortMapping::open(&mut server)).transpose();
        let mapping = mapping.context(Outside("cannot have the router forward the port".into()))?;
        mapping.iter().for_each(|mapping| note(format_args!("the router forwards {}", mapping.address())));
        hub.into_iter().for_each(|hub| server.use_hub(hub));
        Ok((server, mapping))
    }

    pub fn has_hub(&self) -> Result<bool> {
        Ok(self.hub.get()?.is_some())
    }

    /// Opens each match on the hub's fleet. Match K has the setup's seed plus K.
    pub fn place<G: Game>(
        &self,
        mut setup: MatchSetup<G::Setup>,
        config: &RelayConfig,
        prefixes: [&str; 2],
        output: Output,
    ) -> Result<Verdict> {
        let (hub, driver, mut placed) = (self.hub.require("--on-fleet")?, start_driver()?, Vec::new());
        for _ in 0..self.matches {
            let lobby = hub.place::<G>(&driver, &setup, config.clone(), self.visible)?.wait()?;
            placed.push(Entrances {
                ticket: lobby.ticket,
                spectator_ticket: lobby.spectator_ticket,
                code: Some(lobby.code),
            });
            setup.seed = setup.seed.wrapping_add(1);
        }
        self.publishing.publish(&placed, prefixes, None)?;
        output.print(&json!({ "placed": placed.len() }), |out| {
            writeln!(out, "matches opened on the fleet: {}", placed.len())
        })?;
        Ok(Verdict::Fine)
    }

    pub fn complete(&self, mut config: RelayConfig) -> RelayConfig {
        config.drop_after = Duration::from_secs(self.drop_after);
        (config.max_hold, config.spectator_delay) = (config.drop_after, Duration::from_secs(self.spectator_delay));
        config
    }

    /// The relay writes the replay, unless a player in this process does.
    pub fn follow<G: Game>(&self, hosted: HostedMatch, number: u32, has_player: bool) -> Result<Served<G>> {
        let folder = self.folder(number);
        let arrivals = ArrivalLog::new(folder.as_deref());
        let mut dir = folder.filter(|_| !has_player).map(|path| OutDir::claim(&path, self.force)).transpose()?;
        dir.iter().try_for_each(OutDir::prepare)?;
        dir.iter_mut().filter(|_| self.matches == 1).try_for_each(|dir| dir.lock(LOCK_PATIENCE))?;
        let label = if self.matches > 1 { format!("match {number}: ") } else { String::new() };
        Ok(Served::new(hosted, label, dir, arrivals))
    }
}
