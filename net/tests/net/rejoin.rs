//! Returning players and spectators.

use std::time::Duration;

use phalanx_engine::{Notice, PlayerId};
use phalanx_net::{Access, DropReason, Ending, Late, MAX_CATCH_UP_SPEED, Phase, Waiting};

use crate::{
    harness::{BOTH_MODELS, Match, link, seconds, send_turn_numbers, under},
    player::{seated, spectator},
};

#[test]
fn a_crashed_player_returns_as_quickly_to_an_old_match_and_gets_its_whole_history() {
    for late in BOTH_MODELS {
        let waits = [10, 600].map(|age| {
            let turns = 20 * (age + 20);
            let mut game = Match::with(under(late), &["host", "good"], 20, turns, 1).chatty(turns - 40);
            game.game_loop(0).snapshot_padding = 200_000;
            game.run_for(age.into());
            game.restart(1);
            game.game_loop(1).script = send_turn_numbers(turns - 40);
            let wait = game.until_playing(1);
            let game = game.complete();
            assert_eq!(game.players[1].game_loop.notices(), [(1, Notice::Dropped), (1, Notice::Returned)]);
            assert!(game.stats(1).commands_run > 50 && game.players[1].game_loop.backfill.len() as u32 >= 20 * age - 5);
            wait
        });
        assert!(waits[0] < seconds(3) && waits[1] < waits[0] + seconds(1) / 2, "{waits:?}");
    }
}

#[test]
fn a_second_connection_with_the_token_takes_the_seat() {
    let mut game = Match::new(&["good", "good"], 20, 400, 1);
    game.run_for(6);
    let twin = game.add(link("good"), Access::Play, seated(1));
    assert_eq!(game.complete_for([0, twin]).ending(1), Some(&Ending::Dropped(DropReason::Replaced)));
}

#[test]
fn a_false_snapshot_is_refused_and_another_player_is_asked() {
    let mut game = Match::new(&["host", "good", "good"], 20, 400, 1);
    game.game_loop(0).lies = true;
    game.run_for(6);
    game.restart(2);
    assert_eq!(game.complete().players[2].game_loop.false_snapshots, 1);
}

#[test]
fn without_a_true_snapshot_of_a_fair_size_the_joiner_plays_the_match_from_its_start() {
    for (lies, snapshot_padding) in [(true, 0), (false, 100_001)] {
        let mut config = under(Late::Wait);
        config.max_snapshot_bytes = 100_000;
        let mut game = Match::with(config, &["host", "good"], 20, 400, 1);
        (game.game_loop(0).lies, game.game_loop(0).snapshot_padding) = (lies, snapshot_padding);
        game.run_for(6);
        game.restart(1);
        let game_loop = &game.complete().players[1].game_loop;
        assert_eq!((game_loop.turns.len(), game_loop.notices().last()), (400, Some(&(1, Notice::Returned))));
    }
}

#[test]
fn catching_up_has_a_speed_limit() {
    let mut game = Match::with(under(Late::Defer), &["good", "good"], 20, 600, 1);
    game.run_for(2);
    game.cut(1, seconds(8));
    let game = game.complete();
    let times = &game.players[1].game_loop.began_at;
    let busiest =
        times.iter().map(|start| times.iter().filter(|time| (*start..*start + seconds(1)).contains(*time)).count());
    let (busiest, most) = (busiest.max().unwrap() as u32, 20 * MAX_CATCH_UP_SPEED);
    assert!((most..=most + 5).contains(&busiest), "{busiest}");
}

#[test]
fn a_spectator_who_freezes_or_leaves_in_mid_transfer_holds_nobody_up() {
    for late in BOTH_MODELS {
        let mut game = Match::with(under(late), &["20ms", "20ms"], 20, 1200, 1).chatty(1100);
        for player in &mut game.players {
            player.game_loop.snapshot_padding = 300_000;
        }
        let frozen = game.add(link("good"), Access::Watch, spectator());
        game.run_for(10);
        game.game_loop(frozen).busy_until = seconds(200);
        let leaver = game.add(link("good").with_line_rate(100_000), Access::Watch, spectator());
        let latecomer = game.add(link("poor"), Access::Watch, spectator());
        game.run_for(3);
        assert_eq!(game.client(leaver).phase(), Phase::Loading);
        game.network.unplug(leaver);
        let game = game.complete_for([0, 1, latecomer]);
        assert_eq!([0, 1].map(|seat| (game.stats(seat).stalls, game.stats(seat).speed > 0.999)), [(0, true); 2]);
        assert_eq!(game.ending(frozen), Some(&Ending::Dropped(DropReason::TooSlow)));
    }
}

#[test]
fn a_spectator_who_diverges_is_dropped_and_is_no_desync() {
    let mut game = Match::new(&["good", "good"], 20, 200, 1);
    let watcher = game.add(link("good"), Access::Watch, spectator());
    game.game_loop(watcher).corrupt_at = Some(50);
    assert_eq!(game.complete_for([0, 1]).ending(watcher), Some(&Ending::Dropped(DropReason::Diverged(50))));
}

#[test]
fn spectators_are_held_behind_however_late_they_come() {
    for late in BOTH_MODELS {
        let mut config = under(late);
        config.spectator_delay = seconds(15);
        let mut game = Match::with(config, &["good", "good"], 20, 1600, 1).chatty(1500);
        for wait in [0, 10, 30] {
            game.run_for(wait);
            game.add(link("good"), Access::Watch, spectator());
        }
        let game = game.complete();
        for watcher in &game.players[2..] {
            let lag = |(turn, seen_at): (u32, &Duration)| *seen_at - game.players[0].game_loop.began_at[turn as usize];
            let lags: Vec<_> = watcher
                .game_loop
                .turns
                .iter()
                .map(|(turn, _)| turn.number)
                .zip(&watcher.game_loop.began_at)
                .map(lag)
                .collect();
            assert!(lags.iter().all(|lag| lag.as_millis() > 14_800) && lags[lags.len() - 1] < seconds(16));
        }
    }
}

#[test]
fn a_match_waits_for_players_who_have_all_crashed() {
    for (late, age) in BOTH_MODELS.into_iter().flat_map(|late| [(late, 2), (late, 30), (late, 39)]) {
        let mut game = Match::with(under(late), &["good", "good"], 20, 800, 1).chatty(700);
        game.run_for(age);
        game.client(0).leave();
        game.client(1).leave();
        game.add(link("100ms,100%"), Access::Watch, spectator());
        game.pass(seconds(5));
        for seat in 0..2 {
            game.restart(seat);
        }
        game.complete_for(0..2);
    }
}

#[test]
fn a_player_who_returns_during_a_pause_can_end_it() {
    for late in BOTH_MODELS {
        let mut game = Match::with(under(late), &["good", "good"], 20, 400, 1);
        game.run_for(6);
        let now = game.network.now();
        game.client(1).pause(now).unwrap();
        game.pass(seconds(1));
        game.restart(1);
        game.pass(seconds(5));
        let now = game.network.now();
        assert_eq!(game.client(1).waiting(now), Some(Waiting::Paused(PlayerId(1))));
        game.client(1).resume(now).unwrap();
        assert!(game.until_playing(1) < seconds(3));
        game.complete();
    }
}
