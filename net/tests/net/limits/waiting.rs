//! How long each side waits.

use std::time::Duration;

use phalanx_engine::PlayerId;
use phalanx_net::{Access, Client, ClientConfig, DropReason, Ending, Late, Phase, RelayConfig, RelayEvent};

use super::{INSTANT, deliver, empty_lobby, greet, welcomed};
use crate::{
    harness::{BOTH_MODELS, Match, seconds, under},
    player::{Notes, seated},
    rig::{Rig, STEP, TURNS},
};

#[test]
fn the_relay_waits_ten_seconds_for_a_greeting_or_an_answer() {
    for (now, stays) in [(seconds(10) - INSTANT, true), (seconds(10), false)] {
        let mut relay = empty_lobby();
        let unadmitted = relay.connect(Duration::ZERO, Access::Play).unwrap();
        let (id, mut client) = greet(&mut relay, seated(0));
        while relay.poll_transmit(now).is_some() {}
        deliver(&mut relay, id, &mut client);
        assert_eq!(client.ending(), (!stays).then_some(&Ending::Dropped(DropReason::Outage)));
        assert_eq!(relay.is_connected(unadmitted), stays);
    }
}

#[test]
fn a_client_waits_30_seconds_to_be_let_in_and_then_12_for_any_word() {
    let unadmitted = Client::<Notes>::new(seated(0), ClientConfig::default(), Duration::ZERO).unwrap();
    for (mut client, patience) in [(unadmitted, 30), (welcomed(seated(0)), 12)] {
        client.poll_transmit(seconds(patience) - INSTANT);
        assert_eq!(client.ending(), None);
        client.poll_transmit(seconds(patience));
        assert_eq!(client.ending(), Some(&Ending::RelaySilent(patience as u32)));
    }
}

#[test]
fn an_outage_may_last_almost_ten_seconds() {
    for (millis, ending) in [(9500, Ending::Completed(600, None)), (10_500, Ending::Dropped(DropReason::Outage))] {
        let mut game = Match::with(under(Late::Defer), &["host", "lan"], 20, 600, 1);
        game.run_for(2);
        game.cut(1, Duration::from_millis(millis));
        assert_eq!(game.complete_for([0]).ending(1), Some(&ending));
    }
}

#[test]
fn loading_may_take_two_minutes() {
    let mut game = Match::with(RelayConfig::default(), &["lan", "lan"], 5, 20, 1);
    game.game_loop(1).load_cost = Duration::from_millis(119_990);
    game.complete();

    let mut rig = Rig::new(Late::Wait, TURNS);
    rig.game_loop(2).load_cost = seconds(600);
    // The order to load leaves in the first step.
    rig.pass(STEP + seconds(120));
    assert_eq!(rig.drops(), []);
    rig.pass(INSTANT);
    assert_eq!(rig.drops(), [DropReason::TooSlow]);
    rig.run(1);
    assert_eq!(rig.players[0].1.client.phase(), Phase::Lobby);
}

#[test]
fn a_pause_ends_after_a_minute() {
    for late in BOTH_MODELS {
        let mut rig = Rig::started(late, TURNS);
        rig.players[0].1.client.pause(rig.now).unwrap();
        rig.pass(STEP);
        assert_eq!(std::iter::from_fn(|| rig.relay.poll_event()).last(), Some(RelayEvent::Paused(PlayerId(0))));
        rig.pass(seconds(60) - INSTANT);
        assert_eq!(rig.relay.poll_event(), None);
        rig.pass(INSTANT);
        assert_eq!(rig.relay.poll_event(), Some(RelayEvent::Resumed));
    }
}

#[test]
fn a_match_without_players_waits_ten_seconds_for_one_to_return() {
    for late in BOTH_MODELS {
        let mut rig = Rig::started(late, TURNS);
        for (id, _) in rig.players.drain(..) {
            rig.relay.disconnect(rig.now, id);
        }
        // The relay finds the match deserted in the next step.
        rig.pass(STEP + seconds(10) - INSTANT);
        assert_eq!(rig.relay.ending(), None);
        rig.pass(INSTANT);
        assert_eq!(rig.relay.ending(), Some(&Ending::Abandoned));
    }
}

#[test]
fn a_spectator_has_a_minute_after_the_end_to_run_the_last_turns() {
    let mut rig = Rig::new(Late::Defer, 100);
    let watcher = rig.add_spectator();
    rig.run(3);
    rig.game_loop(watcher).busy_until = seconds(600);
    rig.run_until(|rig| rig.relay.ending().is_some());
    rig.pass(seconds(60));
    assert!(!rig.relay.is_finished());
    rig.pass(INSTANT);
    assert!(rig.relay.is_finished());
    rig.pass(STEP);
    assert_eq!(rig.players[watcher].1.client.ending(), Some(&Ending::Dropped(DropReason::TooSlow)));
}
