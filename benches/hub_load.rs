//! Loads a hub with waiting hosts, or with guests whose packets it must forward.
//!
//! `hub_load HUB_FILE hosts COUNT SECONDS` registers a lobby from each of COUNT sockets. With `guests` in place of `hosts`, each gets
//! three guests who are never ready. The lobbies are public, so the hub forwards for as long as they wait.

use std::{error::Error, fs, thread::sleep, time::Duration};

use phalanx::{
    Recipe,
    engine::rts::World,
    net::{
        ClientConfig, Identity, RelayConfig, Role, SeatToken,
        quic::{Connection, Driver, HubAddress, Route, Server},
    },
};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [file, kind, count, seconds] = &arguments[..] else {
        return Err("usage: hub_load HUB_FILE hosts|guests COUNT SECONDS".into());
    };
    let (hub, driver): (HubAddress, _) = (fs::read_to_string(file)?.parse()?, Driver::start()?);
    let mut recipe = Recipe::new("battle");
    recipe.units = Some(2);
    let (mut setup, _) = recipe.prepare()?;
    setup.terms.players = 3;
    let (mut hosts, mut guests) = (Vec::new(), Vec::new());
    for _ in 0..count.parse()? {
        let mut server = Server::bind(&driver, "127.0.0.1:0".parse()?)?;
        server.use_hub(hub.clone());
        let mut hosted = server.host::<World>(&setup, RelayConfig::default())?;
        hosted.make_public();
        while hosted.code().is_none() {
            sleep(Duration::from_micros(200));
        }
        hosted.code().transpose()?;
        for _ in 0..if kind == "guests" { 3 } else { 0 } {
            let mut identity = Identity::new(Role::Player(SeatToken::random()), "guest");
            identity.profile.is_ready = false;
            guests.push(Connection::<World>::open(&driver, hosted.ticket(), identity, ClientConfig::default())?);
        }
        hosts.push((hosted, server));
    }
    println!("{} hosts are registered", hosts.len());
    sleep(Duration::from_secs(seconds.parse()?));
    let forwarded = guests
        .iter()
        .filter(|it| it.route() == Some(Route::Forwarded) && it.read_client(|client| client.ending().is_none()));
    let trips = Vec::from_iter(forwarded.filter_map(|it| it.read_client(|client| client.stats().round_trip)));
    let mean = trips.iter().sum::<Duration>() / trips.len().max(1) as u32;
    println!("{} of {} guests are forwarded, with a mean round trip of {mean:?}", trips.len(), guests.len());
    Ok(())
}
