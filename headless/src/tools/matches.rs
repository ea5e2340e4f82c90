//! `matches`

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use phalanx_engine::Game;
use phalanx_net::quic::{Listing, find_on_lan};
use serde::Serialize;
use serde_json::json;

use super::{
    failure::Verdict,
    hub_option::HubOption,
    listen::start_driver,
    output::{Output, note, plain},
};

const LAN_WAIT: Duration = Duration::from_millis(1200);

#[derive(Args)]
pub struct Matches {
    #[command(flatten)]
    hub: HubOption,
    /// Ask only the hub, and not the LAN
    #[arg(long)]
    no_lan: bool,
}

#[derive(Serialize)]
struct Found {
    /// `lan` or `hub`.
    place: &'static str,
    title: String,
    seats: u8,
    free_seats: u8,
    code: Option<String>,
    ticket: Option<String>,
}

impl Found {
    fn new(place: &'static str, Listing { title, seats, free_seats, .. }: Listing) -> Self {
        Self { place, title, seats, free_seats, code: None, ticket: None }
    }
}

impl Matches {
    pub fn run<G: Game>(self, output: Output) -> Result<Verdict> {
        let hub = if self.no_lan { Some(self.hub.require("--no-lan")?) } else { self.hub.get()? };
        let listed = hub.map(|hub| start_driver().map(|driver| hub.list(&driver, G::game_id().name))).transpose()?;
        let on_lan = if self.no_lan { Ok(Vec::new()) } else { find_on_lan(G::game_id().name, LAN_WAIT) };
        let on_lan =
            on_lan.inspect_err(|error| note(format_args!("warning: cannot ask the LAN: {error}"))).unwrap_or_default();
        let mut found = Vec::from_iter(
            on_lan.into_iter().map(|(ticket, it)| Found { ticket: Some(ticket.to_string()), ..Found::new("lan", it) }),
        );
        let on_hub = listed.map_or(Ok(Vec::new()), |listed| listed.wait());
        found.extend(
            on_hub
                .iter()
                .flatten()
                .map(|(code, it)| Found { code: Some(code.to_string()), ..Found::new("hub", it.clone()) }),
        );
        output.print(&json!({ "matches": found }), |out| {
            for Found { place, title, seats, free_seats, code, ticket } in &found {
                let way_in = code.as_ref().or(ticket.as_ref()).map_or("", String::as_str);
                writeln!(out, "{place}: {}, {free_seats} of {seats} seats free: {way_in}", plain(title))?;
            }
            if found.is_empty() { writeln!(out, "no match is visible") } else { Ok(()) }
        })?;
        Ok(on_hub.map(|_| Verdict::Fine)?)
    }
}
