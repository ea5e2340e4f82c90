//! Turns that take long on every machine, and players who are slow by themselves.

use std::time::Duration;

use phalanx_net::{DropReason, Ending, Late};

use crate::harness::{BOTH_MODELS, Match, seconds, under};

/// Turn 100 takes each player this many seconds.
fn with_slow_turn(mut game: Match, costs: &[u64]) -> Match {
    for (seat, cost) in costs.iter().enumerate() {
        game.game_loop(seat).slow_turns = (100..101, seconds(*cost));
    }
    game
}

fn duels(links: [&str; 2], predict: u32) -> impl Iterator<Item = Match> {
    let plain = BOTH_MODELS.map(|late| Match::with(under(late), &links, 20, 4000, 1));
    plain.into_iter().chain([Match::refereed(&links, 4000, 1)]).map(move |it| it.configure(|it| it.predict = predict))
}

#[test]
fn a_turn_that_is_slow_for_all_drops_nobody() {
    for (links, predict) in [(["host", "lan"], 0), (["good", "awful"], 0), (["poor", "good"], 8)] {
        for costs in [[12, 12], [45, 50], [200, 180], [20, 95], [95, 20]] {
            for game in duels(links, predict) {
                let game = with_slow_turn(game.chatty(3000), &costs).complete();
                assert_eq!(game.players[0].game_loop.notices(), [], "{links:?} {costs:?}");
            }
        }
    }
}

#[test]
fn a_machine_that_takes_far_over_five_times_as_long_is_still_dropped() {
    for game in duels(["good", "good"], 0) {
        let game = with_slow_turn(game, &[12, 120]).complete_for([0]);
        assert_eq!(game.ending(1), Some(&Ending::Dropped(DropReason::TooSlow)));
    }
}

#[test]
fn a_match_that_every_machine_is_too_slow_for_slows_down() {
    for link in ["lan", "poor"] {
        for late in BOTH_MODELS {
            let mut game = Match::with(under(late), &[link; 3], 20, 600, 1);
            for (seat, cost) in [400, 500, 900].into_iter().enumerate() {
                game.game_loop(seat).slow_turns = (0..590, Duration::from_millis(cost));
            }
            let game = game.end();
            assert_eq!(game.endings(), [Some(&Ending::Completed(600, None)); 3], "{link} {late:?}");
        }
    }
}

#[test]
fn a_slow_turn_buys_no_time_for_later() {
    for (late, frozen, stays) in
        [(Late::Wait, 9, true), (Late::Wait, 12, false), (Late::Defer, 29, true), (Late::Defer, 32, false)]
    {
        let mut game = with_slow_turn(Match::with(under(late), &["good", "good"], 20, 4000, 1), &[60, 60]);
        game.run_for(100);
        game.game_loop(1).busy_until = game.network.now() + seconds(frozen);
        let game = game.complete_for([0]);
        assert_eq!(matches!(game.ending(1), Some(Ending::Completed(..))), stays, "{late:?} {frozen}");
    }
}

#[test]
fn another_players_long_round_trip_excuses_no_slow_machine() {
    let mut game = Match::new(&["400ms", "lan"], 20, 2000, 1);
    game.game_loop(1).turn_cost = Duration::from_millis(400);
    assert_eq!(game.complete_for([0]).ending(1), Some(&Ending::Dropped(DropReason::TooSlow)));
}

#[test]
fn a_turn_may_take_ten_minutes() {
    for late in BOTH_MODELS {
        for (cost, stays) in [(599, true), (1300, false)] {
            let game = with_slow_turn(Match::with(under(late), &["lan", "lan"], 5, 200, 1), &[cost, cost]).end();
            assert_eq!(matches!(game.network.relay().ending(), Some(Ending::Completed(..))), stays, "{late:?} {cost}");
        }
    }
}
