//! `relay`

use std::{path::PathBuf, sync::Arc, thread::sleep, time::Duration};

use anyhow::{Result, bail};
use clap::{Args, value_parser};
use phalanx_engine::Game;
use phalanx_net::quic::{Address, FleetConfig, FleetRelay, FleetStats, Gateway, HubError, HubRefusal, Server};
use serde_json::json;

use super::{
    failure::Verdict,
    hub_option::{HubOption, parse_file},
    interrupt::Interrupt,
    listen::{check_advertised, listen_on, start_driver},
    metrics::{Metric, MetricsOption},
    output::{Output, note},
    web_option::WebOption,
};

#[derive(Args)]
pub struct RunRelay {
    #[command(flatten)]
    hub: HubOption,
    /// The file with the secret that the hub has as its --fleet-key
    #[arg(long, value_name = "FILE")]
    fleet_key: PathBuf,
    /// The address and UDP port to listen on. 0.0.0.0 or [::] lets other machines in
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:0")]
    listen: Address,
    /// An address where players reach the relay by another. It can be given 8 times [default: --listen]
    #[arg(long, value_name = "HOST:PORT")]
    advertise: Vec<Address>,
    /// Relays of one region count as equally near to any player
    #[arg(long, value_name = "NAME", default_value = "")]
    region: String,
    /// The most matches at once: up to 10000
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(1..=10_000))]
    capacity: u32,
    #[command(flatten)]
    web: WebOption,
    #[command(flatten)]
    metrics: MetricsOption,
}

impl RunRelay {
    pub fn run<G: Game>(self, output: Output) -> Result<Verdict> {
        check_advertised(&self.advertise)?;
        let mut config = FleetConfig::new(self.hub.require("a relay")?, parse_file(&self.fleet_key)?);
        (config.region, config.capacity) = (self.region, self.capacity);
        let (interrupt, driver) = (Interrupt::catch()?, start_driver()?);
        let mut server = listen_on(&self.listen, |address| Server::bind(&driver, address))?;
        server.advertise(self.advertise);
        let (address, gateway) =
            (server.address(), self.web.open(|at, config| Gateway::for_server(&server, at, config))?);
        config.gateway = gateway.as_ref().map(|gateway| gateway.line().into());
        let relay = Arc::new(FleetRelay::start::<G>(server, config)?);
        note(format_args!("listening on {address}"));
        let watched = Arc::downgrade(&relay);
        let read = |relay: Arc<FleetRelay>| (matches!(relay.status(), Some(Ok(()))), relay.stats());
        let _metrics = self.metrics.serve(move || {
            let (is_enlisted, stats) = watched.upgrade().map(read).unwrap_or_default();
            (is_enlisted, figures(stats, is_enlisted))
        })?;
        follow_status(&relay, &interrupt)?;
        let stats = relay.stats();
        let lost_lobbies = relay.drain().wait();
        drop((relay, gateway));
        driver.goodbyes().wait(Duration::from_secs(1));
        output.print(
            &json!({ "handed_on": stats.matches - lost_lobbies as u64, "lost_lobbies": lost_lobbies }),
            |out| {
                writeln!(
                    out,
                    "the relay has stopped with {} matches, of which {lost_lobbies} lobbies found no other relay",
                    stats.matches
                )
            },
        )?;
        Ok(Verdict::Fine)
    }
}

/// Says when the hub is reached or lost, until the relay is told to stop. Only a wrong key is an error, and only at the start.
fn follow_status(relay: &FleetRelay, interrupt: &Interrupt) -> Result<()> {
    let mut said = None;
    while !interrupt.is_raised() {
        let line = match relay.status() {
            Some(Err(error @ HubError::Refused(HubRefusal::WrongKey))) if said.is_none() => {
                bail!("--fleet-key: {error}")
            }
            status => status.map(|status| {
                status.map_or_else(|error| format!("warning: {error}"), |()| "enlisted with the hub".into())
            }),
        };
        if line.is_some() && line != said {
            said = line.inspect(|line| note(line));
        }
        sleep(Duration::from_millis(20));
    }
    Ok(())
}

fn figures(stats: FleetStats, is_enlisted: bool) -> Vec<Metric> {
    vec![
        ("relay_enlisted", "Whether the hub knows this relay.", is_enlisted.into()),
        ("relay_matches", "Matches that the relay runs.", stats.matches),
        ("relay_connections", "Their players and spectators.", stats.connections),
        ("relay_opened_total", "Matches that have begun here.", stats.opened),
        ("relay_taken_over_total", "Matches that have come from another relay.", stats.taken_over),
        ("relay_desyncs_total", "Matches that have ended in a desync.", stats.desyncs),
    ]
}
