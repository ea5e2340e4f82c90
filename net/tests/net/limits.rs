//! Limits at their default values, from both sides.

use std::time::Duration;

use phalanx_net::{
    Access, Client, ClientConfig, Ending, Late, MAX_CHOICE_BYTES, MAX_PREDICT_TURNS, Phase, Refusal, RelayConfig,
};

use crate::{
    harness::{Match, link, seconds, under},
    player::{Notes, seated, spectator},
};

#[test]
fn a_choice_and_a_prediction_may_reach_their_limits() {
    let starts = |choice: usize, predict: u32| {
        let (mut identity, mut config) = (seated(0), ClientConfig::default());
        (identity.profile.setup.choice, config.predict) = (vec![0; choice], predict);
        Client::<Notes>::new(identity, config, Duration::ZERO).is_ok()
    };
    assert!(starts(MAX_CHOICE_BYTES, MAX_PREDICT_TURNS));
    assert!(!starts(MAX_CHOICE_BYTES + 1, 0) && !starts(0, MAX_PREDICT_TURNS + 1));
}

#[test]
fn the_33rd_spectator_is_refused() {
    let mut game = Match::new(&["lan"], 5, 200, 1);
    for _ in 0..32 {
        game.add(link("lan"), Access::Watch, spectator());
        game.pass(seconds(1) / 4);
    }
    let last = game.add(link("lan"), Access::Watch, spectator());
    game.pass(seconds(1));
    assert_eq!(game.ending(last), Some(&Ending::Refused(Refusal::TooManySpectators(32))));
    assert_eq!(game.endings().iter().flatten().count(), 1);
}

#[test]
fn the_33rd_return_is_refused() {
    let mut game = Match::with(under(Late::Defer), &["host", "lan"], 5, 5000, 1);
    for _ in 0..32 {
        game.until_playing(1);
        game.pass(seconds(1));
        game.restart(1);
    }
    game.until_playing(1);
    game.restart(1);
    game.pass(seconds(2));
    assert!(matches!(game.ending(1), Some(Ending::Refused(_))), "{:?}", game.endings());
}

#[test]
fn loading_may_take_two_minutes() {
    for (cost, plays) in [(119, true), (121, false)] {
        let mut game = Match::with(RelayConfig::default(), &["lan", "lan"], 5, 5000, 1);
        game.mind(1).load_cost = seconds(cost);
        game.pass(seconds(125));
        assert_eq!(game.players[1].client.phase() == Phase::Playing, plays, "{:?}", game.endings());
    }
}

#[test]
fn an_outage_may_last_almost_ten_seconds() {
    for (millis, stays) in [(9500, true), (10_500, false)] {
        let mut game = Match::with(under(Late::Defer), &["host", "lan"], 20, 600, 1);
        game.run_for(2);
        game.cut(1, Duration::from_millis(millis));
        assert_eq!(matches!(game.end().ending(1), Some(Ending::Completed(..))), stays, "{millis}");
    }
}
