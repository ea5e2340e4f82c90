//! Codes, handovers and fleets for a game of one's own, over loopback.

use std::{
    sync::{Arc, Barrier},
    thread::sleep,
    time::Duration,
};

use phalanx::{
    OnlineError, OnlineOptions, Session,
    engine::{PlayerId, Workers},
    net::{
        ClientConfig, Identity, Phase, Role, SeatToken,
        quic::{
            ConnectOptions, Connection, Driver, FleetConfig, FleetKey, FleetRelay, Hub, HubConfig, HubIdentity,
            RelayStore, Server, Ticket,
        },
    },
};

use crate::{
    online::{Online, play_out, play_until, setup_for},
    own_game::TugOfWar,
};

fn start_hub(driver: &Driver, config: HubConfig) -> (Hub, impl Fn(&str) -> OnlineOptions + use<>) {
    let hub = Hub::bind(driver, "127.0.0.1:0".parse().unwrap(), &HubIdentity::random().unwrap(), config).unwrap();
    let line = hub.line(&[]);
    (hub, move |name: &str| {
        let mut options = OnlineOptions::new(name);
        (options.hub, options.token_folder) = (Some(line.clone()), None);
        options
    })
}

fn start_fleet() -> (impl Fn() -> FleetRelay, impl Fn(&str) -> OnlineOptions) {
    let (driver, key) = (Driver::start().unwrap(), "sixteen bytes or more".parse::<FleetKey>().unwrap());
    let mut config = HubConfig::default();
    config.fleet_key = Some(key.clone());
    let (hub, options) = start_hub(&driver, config);
    let start_relay = move || {
        let server = Server::bind(&driver, "127.0.0.1:0".parse().unwrap()).unwrap();
        let relay = FleetRelay::start::<TugOfWar>(server, FleetConfig::new(hub.line(&[]), key.clone())).unwrap();
        std::iter::repeat_with(|| relay.status()).flatten().next().unwrap().unwrap();
        relay
    };
    (start_relay, options)
}

#[test]
fn a_guest_who_came_by_a_code_takes_over_and_lends_the_old_host_s_seat_to_a_bot() {
    let (_hub, options) = start_hub(&Driver::start().unwrap(), HubConfig::default());
    let mut host = Online::host("127.0.0.1:0", &setup_for(2), options("host")).unwrap();
    let code = std::iter::repeat_with(|| host.code()).flatten().next().unwrap().unwrap();
    assert!(matches!(Online::join(&code.to_string(), OnlineOptions::new("guest")), Err(OnlineError::NoHub)));
    let mut guest = Online::join(&code.to_string(), options("guest")).unwrap();
    play_until(&mut [&mut host, &mut guest], |side| side.shown().is_some_and(|it| it.next_turn >= 20)).unwrap();
    assert!(matches!(guest.add_player(options("bot")), Err(OnlineError::NotHost)));
    host.finish().unwrap();

    play_until(&mut [&mut guest], |side| side.stats().relay_changes == 1).unwrap();
    assert_eq!(guest.vacant_seats(), [PlayerId(0)]);
    let bot = guest.stand_in(PlayerId(0), options("bot")).unwrap();
    assert_eq!(std::iter::repeat_with(|| guest.code()).flatten().find_map(Result::ok), Some(code));
    let (guest, bot) = play_out(guest, bot);
    assert_eq!((bot.turns, bot.final_hash), (600, guest.final_hash));
}

#[test]
fn a_game_of_one_s_own_runs_on_a_fleet() {
    let (start_relay, options) = start_fleet();
    let relay = start_relay();
    let mut first = Online::host_on_fleet(&setup_for(2), options("first")).unwrap();
    let mut second = Online::join(&first.code().unwrap().unwrap().to_string(), options("second")).unwrap();
    play_until(&mut [&mut first, &mut second], |side| side.shown().is_some_and(|it| it.next_turn >= 20)).unwrap();
    assert!(second.client().successors().is_empty() && !first.is_host());
    let (first, second) = play_out(first, second);
    assert_eq!((second.turns, second.final_hash, relay.stats().opened), (600, first.final_hash, 1));
}

#[test]
fn those_who_wait_in_a_fleet_s_lobby_follow_it_to_another_relay() {
    let (start_relay, options) = start_fleet();
    let (old, mut unready) = (start_relay(), options("first"));
    (unready.is_ready, unready.required_seat) = (false, Some(PlayerId(1)));
    let mut first = Online::host_on_fleet(&setup_for(2), unready).unwrap();
    play_until(&mut [&mut first], |side| side.player().is_some()).unwrap();
    let (now, profile) = (first.now(), Identity::new(Role::Spectator, "renamed").profile);
    first.client().set_profile(now, profile).unwrap();

    let new = start_relay();
    assert_eq!(old.drain().wait(), 0);
    let mut second = Online::join(&first.code().unwrap().unwrap().to_string(), options("second")).unwrap();
    play_until(&mut [&mut first, &mut second], |side| side.shown().is_some_and(|it| it.next_turn >= 20)).unwrap();
    assert_eq!(second.client().lobby()[1].as_ref().unwrap().profile.name, "renamed");
    let (first, second) = play_out(first, second);
    assert_eq!((second.turns, second.final_hash, new.stats().opened), (600, first.final_hash, 1));
}

#[test]
fn a_guest_goes_to_a_successor_only_once_it_has_saved_that_it_left() {
    #[derive(Debug)]
    struct SlowDisk(Barrier);

    impl RelayStore for SlowDisk {
        fn save(&self, _: Vec<Ticket>, left_term: Option<u32>) {
            if left_term.is_some() {
                self.0.wait();
            }
        }
    }

    let mut options = OnlineOptions::new("host");
    options.token_folder = None;
    let mut host = Online::host("127.0.0.1:0", &setup_for(2), options).unwrap();
    let (disk, mut how) = (Arc::new(SlowDisk(Barrier::new(2))), ConnectOptions::default());
    how.relay_store = Some(disk.clone());
    let (driver, identity) = (Driver::start().unwrap(), Identity::new(Role::Player(SeatToken::random()), "guest"));
    let line = Connection::open_with(&driver, host.ticket(), identity, ClientConfig::default(), how).unwrap();
    let mut guest = Session::<TugOfWar, _>::new(line, &Workers::single());
    let mut step_guest = || {
        let now = guest.line().now();
        while guest.step(now).unwrap() {}
        let client = guest.client();
        assert_eq!(client.ending(), None);
        (client.can_move(), client.left_term(), client.stats().relay_changes)
    };
    while !step_guest().0 || host.shown().is_none_or(|it| it.next_turn < 20) {
        host.step().unwrap();
    }
    host.finish().unwrap();
    while step_guest().1.is_none() {}
    sleep(Duration::from_millis(500));
    assert_eq!(step_guest().2, 0);
    disk.0.wait();
    while step_guest().2 == 0 {}
}

#[test]
fn a_duel_goes_on_if_its_host_leaves_just_as_the_guest_is_back() {
    let tokens = tempfile::tempdir().unwrap();
    let options = |name: &str| {
        let mut options = OnlineOptions::new(name);
        options.token_folder = Some(tokens.path().into());
        options
    };
    let turn_of = |side: &Online| side.shown().map_or(0, |it| it.next_turn);
    let mut setup = setup_for(2);
    // At this rate the guest's first turn is still far off when it may give commands.
    (setup.terms.turn_limit, setup.terms.rate) = (100_000, 10.try_into().unwrap());
    let mut host = Online::host("127.0.0.1:0", &setup, options("host")).unwrap();
    let ticket = host.ticket().to_string();
    let mut guest = Online::join(&ticket, options("guest")).unwrap();
    play_until(&mut [&mut host, &mut guest], |side| turn_of(side) >= 3).unwrap();
    guest.finish().unwrap();
    let mut guest = Online::join(&ticket, options("guest")).unwrap();
    let is_playing = |side: &Online| side.session().line_ref().read_client(|client| client.phase()) == Phase::Playing;
    play_until(&mut [&mut host, &mut guest], is_playing).unwrap();
    host.leave();
    play_until(&mut [&mut host, &mut guest], |side| side.is_over() || is_playing(side)).unwrap();
    let left_on = turn_of(&guest);
    play_until(&mut [&mut guest], |side| side.is_over() || turn_of(side) > left_on + 10).unwrap();
    assert!(!guest.is_over() && guest.is_host());
}
