//! Turns that take long on every machine, and players who are slow by themselves.

use std::time::Duration;

use phalanx_net::{DropReason, Ending, Late, sim::Direction};

use crate::{
    harness::{BOTH_MODELS, Match, link, seconds, under},
    player::noise,
};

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

/// Seat 0 needs about 15 s to upload its part of turn 100, and runs the turn meanwhile.
fn staggered(costs: &[u64]) -> Match {
    let mut game = Match::new(&vec!["good"; costs.len()], 20, 400, 1).script(0, |client, _, turn| {
        if turn == 90 {
            (0..30).for_each(|_| client.submit_for(100, &noise(20_000)).unwrap());
        }
    });
    game.network.set_link(0, Direction::Up, link("good").with_line_rate(400_000));
    with_slow_turn(game, costs)
}

#[test]
fn a_slow_turn_that_its_sender_begins_sooner_drops_nobody() {
    for costs in [&[14, 14][..], &[12, 50], &[40, 40], &[50, 12], &[14, 14, 30]] {
        let game = staggered(costs).complete();
        assert_eq!(game.players[0].game_loop.notices(), [], "{costs:?}");
        let began_at = |seat: usize| game.players[seat].game_loop.began_at[100];
        assert!(began_at(1) > began_at(0) + seconds(11), "{:?}", [0, 1].map(began_at));
    }
}

#[test]
fn a_later_start_excuses_no_machine_that_is_far_too_slow() {
    assert_eq!(staggered(&[14, 200]).complete_for([0]).ending(1), Some(&Ending::Dropped(DropReason::TooSlow)));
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
fn late_hashes_save_no_credit_for_later() {
    for (late, frozen, stays) in
        [(Late::Wait, 8, true), (Late::Wait, 15, false), (Late::Defer, 25, true), (Late::Defer, 40, false)]
    {
        let mut game = with_slow_turn(Match::with(under(late), &["good", "good"], 20, 4000, 1), &[60, 60]);
        game.game_loop(1).hash_lag = 40;
        game.run_until(|game| game.players[1].game_loop.turns.len() > 400);
        (game.game_loop(1).busy_until, game.game_loop(1).hash_lag) = (game.network.now() + seconds(frozen), 0);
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
