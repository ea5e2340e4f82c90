//! `hub`

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use phalanx_net::quic::{Address, Gateway, Hub, HubAddress, HubConfig, HubIdentity, HubStats};
use serde_json::json;

use super::{
    failure::Verdict,
    hub_option::parse_file,
    interrupt::Interrupt,
    listen::{check_advertised, listen_on, start_driver},
    metrics::{Metric, MetricsOption},
    out_file::{start_of, write_secret},
    output::{Output, note},
    web_option::WebOption,
};

#[derive(Args)]
pub struct RunHub {
    /// The address and UDP port to listen on. 0.0.0.0 or [::] lets other machines in
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7300")]
    listen: Address,
    /// An address for the hub's line, where its clients reach it by another. It can be given 8 times [default: --listen]
    #[arg(long, value_name = "HOST:PORT")]
    advertise: Vec<Address>,
    /// Once it listens, write the line that says where it is and who it is into this file
    #[arg(long, value_name = "FILE", default_value = "phalanx.hub")]
    hub_file: PathBuf,
    /// The secret that makes it the same hub after a restart. It is made if it is missing [default: --hub-file with .key added]
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Let relays that have the secret in this file join the fleet: any text of at least 16 bytes
    #[arg(long, value_name = "FILE")]
    fleet_key: Option<PathBuf>,
    /// The most connections, and the most matches: up to 10000000
    #[arg(long, value_name = "N", default_value_t = 200_000, value_parser = value_parser!(u32).range(1..=10_000_000))]
    capacity: u32,
    /// The most of each from one IPv4 address or IPv6 /48. The limits on its requests grow with this
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = value_parser!(u32).range(1..=10_000_000))]
    per_address: u32,
    #[command(flatten)]
    web: WebOption,
    #[command(flatten)]
    metrics: MetricsOption,
}

impl RunHub {
    pub fn run(self, output: Output) -> Result<Verdict> {
        check_advertised(&self.advertise)?;
        let key_file = self.key_file.unwrap_or(self.hub_file.with_added_extension("key"));
        let is_spare = start_of(&self.hub_file)?.trim().is_empty() || parse_file::<HubAddress>(&self.hub_file).is_ok();
        ensure!(
            is_spare && key_file != self.hub_file,
            "{} holds no hub's line, so it is not overwritten",
            self.hub_file.display()
        );
        let mut config = HubConfig::default();
        (config.capacity, config.per_address) = (self.capacity as usize, self.per_address as usize);
        config.fleet_key = self.fleet_key.as_deref().map(parse_file).transpose()?;
        let has_key = key_file.exists();
        let identity = if has_key { parse_file(&key_file)? } else { HubIdentity::random()? };
        let (interrupt, driver) = (Interrupt::catch()?, start_driver()?);
        let hub = Arc::new(listen_on(&self.listen, |address| Hub::bind(&driver, address, &identity, config))?);
        let gateway = self.web.open(|address, mut config| {
            config.per_address = self.per_address as usize;
            Gateway::for_hub(&hub, &self.advertise, address, config)
        })?;
        let gateway = Arc::new(gateway);
        let (watched, watched_gateway, capacity) = (Arc::downgrade(&hub), Arc::downgrade(&gateway), self.capacity);
        let _metrics = self.metrics.serve(move || {
            let (is_healthy, mut figures) =
                watched.upgrade().map(|hub| (hub.is_healthy(), figures(hub.stats(), capacity))).unwrap_or_default();
            figures.extend(watched_gateway.upgrade().and_then(|gateway| gateway.as_ref().as_ref().map(gateway_figure)));
            (is_healthy, figures)
        })?;
        if !has_key {
            write_secret(&key_file, &identity.to_string())?;
        }
        let line = hub.line(&self.advertise);
        write_secret(&self.hub_file, &format!("{line}\n"))?;
        note(format_args!("listening on {}: {line}", hub.address()));
        interrupt.wait();
        let stats = hub.stats();
        drop((hub, gateway));
        driver.goodbyes().wait(Duration::from_secs(1));
        let result = json!({ "forwarded_packets": stats.forwarded_packets, "forwarded_bytes": stats.forwarded_bytes });
        output.print(&result, |out| {
            writeln!(out, "the hub has stopped, after forwarding {} packets", stats.forwarded_packets)
        })?;
        Ok(Verdict::Fine)
    }
}

fn gateway_figure(gateway: &Gateway) -> Metric {
    ("hub_browsers", "Browsers that are connected to the hub's gateway.", gateway.channels() as u64)
}

fn figures(stats: HubStats, capacity: u32) -> Vec<Metric> {
    vec![
        ("hub_clients", "Hosts, guests and relays that are connected.", stats.clients),
        ("hub_matches", "Matches that the hub knows.", stats.matches),
        ("hub_capacity", "The limit on each of those.", capacity.into()),
        ("hub_relays", "Relays of the fleet.", stats.relays),
        ("hub_relay_capacity", "Matches that the fleet can run.", stats.relay_capacity),
        ("hub_relay_matches", "Matches that the fleet runs.", stats.relay_matches),
        ("hub_forwarded_packets_total", "Packets that were forwarded.", stats.forwarded_packets),
        ("hub_forwarded_bytes_total", "Bytes that were forwarded.", stats.forwarded_bytes),
        ("hub_over_quota_total", "Packets that were over a quota.", stats.over_quota),
        ("hub_unknown_codes_total", "Codes that the hub did not know.", stats.unknown_codes),
        ("hub_refusals_total", "Refusals for a limit or for lack of a relay.", stats.refusals),
    ]
}
