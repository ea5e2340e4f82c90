//! `RelayConfig`, `ClientConfig` and simulated links.

use std::time::Duration;

use phalanx_net::{
    Access, Client, ClientConfig, Delay, Late, Path, Relay, RelayConfig,
    sim::{Direction, Link, LinkError},
};

use super::{INSTANT, MIB};
use crate::{
    harness::{BOTH_MODELS, Match, link, numbered, seconds, setup, under},
    player::{Notes, seated, spectator},
};

fn relay_refusal(change: impl Fn(&mut RelayConfig)) -> Option<String> {
    let mut config = RelayConfig::default();
    change(&mut config);
    Relay::new::<Notes>(&setup(2, 20, 20), config, Duration::ZERO).err().map(|error| error.to_string())
}

/// A new client and a running one must give the same answer.
fn client_refusal(change: impl Fn(&mut ClientConfig)) -> Option<String> {
    let start = |config| Client::<Notes>::new(seated(0), config, Duration::ZERO);
    let (mut running, mut config) = (start(ClientConfig::default()).unwrap(), ClientConfig::default());
    change(&mut config);
    let refusal = running.configure(config).err();
    assert_eq!(start(config).err(), refusal);
    assert_eq!(running.config(), if refusal.is_some() { ClientConfig::default() } else { config });
    refusal.map(|error| error.to_string())
}

#[track_caller]
fn assert_edge<T>([last, past]: [T; 2], refusal: impl Fn(&T) -> Option<String>, words: &str) {
    assert_eq!((refusal(&last), refusal(&past).as_deref()), (None, Some(words)));
}

#[test]
fn a_relays_settings_may_reach_their_limits_and_are_refused_by_name_past_them() {
    let up_to = |most: Duration| [most, most + INSTANT];
    for edge in [[seconds(1), seconds(1) - INSTANT], up_to(seconds(600))] {
        let words = "the time before a drop must be from 1 to 600 s";
        assert_edge(edge, |span| relay_refusal(|it| it.drop_after = *span), words);
    }
    let words = "the spectators' delay must be from 0 to 3600 s";
    assert_edge(up_to(seconds(3600)), |span| relay_refusal(|it| it.spectator_delay = *span), words);
    let words = "the cap on allowances must be from 0 to 2000 ms";
    assert_edge(up_to(seconds(2)), |span| relay_refusal(|it| it.max_allowance = *span), words);
    let words = "a title can have at most 512 bytes";
    assert_edge([512, 513], |bytes| relay_refusal(|it| it.title = "x".repeat(*bytes)), words);
    let words = "a snapshot can have at most 268435456 bytes";
    assert_edge([256 * MIB, 256 * MIB + 1], |bytes| relay_refusal(|it| it.max_snapshot_bytes = *bytes), words);
    assert_eq!(RelayConfig::default().max_snapshot_bytes, 64 * MIB);
}

#[test]
fn a_clients_settings_may_reach_their_limits_and_are_refused_by_name_past_them() {
    let words = "the delay must be from 0 to 600 turns, not 601";
    assert_edge([600, 601], |turns| client_refusal(|it| it.delay = Delay::Turns(*turns)), words);
    let words = "the prediction must be from 0 to 128 turns, not 129";
    assert_edge([128, 129], |turns| client_refusal(|it| it.predict = *turns), words);
    for edge in [[1, 0], [8, 9]] {
        let words = format!("the copies must be from 1 to 8, not {}", edge[1]);
        assert_edge(edge, |copies| client_refusal(|it| it.copies = *copies), &words);
    }
    let (frame, words) = (Duration::from_millis(100), "a frame can take at most 100ms, not 100.001ms");
    assert_edge([frame, frame + INSTANT], |frame| client_refusal(|it| it.frame = *frame), words);
}

#[test]
fn a_match_is_played_with_a_clients_every_setting_at_its_greatest() {
    for late in BOTH_MODELS {
        let mut game = Match::with(under(late), &["good", "good"], 120, 2400, 1).chatty(900).configure(|it| {
            (it.delay, it.predict, it.copies, it.frame) = (Delay::Turns(600), 128, 8, Duration::from_millis(100))
        });
        // An outage makes it predict all that it may, which puts its commands as far ahead as they can be.
        game.run_for(3);
        game.network.cut(1, Direction::Down, seconds(7));
        game.run_for(6);
        assert_eq!(game.client(1).predicted_turns(), 128, "{late:?}");
        let game = game.complete();
        assert_eq!(game.players[1].game_loop.notes_from(0), numbered((0..900).step_by(3)), "{late:?}");
        assert_eq!(
            (game.players[0].game_loop.ran()[0].0, game.players[0].game_loop.notices()),
            (600, vec![]),
            "{late:?}"
        );
    }
}

#[test]
fn a_measured_delay_stops_at_600_turns() {
    let delay = |ms| Path::new(Duration::from_millis(ms), Duration::ZERO, 0.0).delay_turns(20.try_into().unwrap(), 2);
    assert_eq!([29_950, 30_000, 30_050].map(delay), [599, 600, 600]);
}

#[test]
fn a_spectator_can_be_held_an_hour_behind() {
    let mut config = under(Late::Defer);
    config.spectator_delay = seconds(3600);
    let mut game = Match::with(config, &["host"], 5, 20, 1);
    let watcher = game.add(link("host"), Access::Watch, spectator());
    let game = game.complete();
    let lag = game.players[watcher].game_loop.began_at[0] - game.players[0].game_loop.began_at[0];
    assert!(lag.abs_diff(seconds(3600)) < Duration::from_millis(100), "{lag:?}");
}

#[test]
fn a_simulated_link_may_take_five_seconds_and_lose_everything() {
    for (last, past) in [("5000ms", "5000.001ms"), ("0ms~5000ms", "0ms~5000.001ms"), ("0ms,100%", "0ms,100.01%")] {
        assert_eq!([last, past].map(|text| text.parse::<Link>().err()), [None, Some(LinkError::Range)]);
    }
}
