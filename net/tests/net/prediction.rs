//! Turns shown ahead of their input.

use std::{collections::BTreeSet, time::Duration};

use phalanx_engine::{EventStatus, Rng};
use phalanx_net::{Access, ClientConfig, Delay, Ending, Late, Waiting, sim::Direction};

use crate::{
    harness::{BOTH_MODELS, Match, link, numbered, seconds, under},
    player::spectator,
};

fn duel(late: Late, links: [&str; 2], turns: u32, (delay, predict): (Delay, u32)) -> Match {
    Match::with(under(late), &links, 20, turns, 3).configure(|it| (it.delay, it.predict) = (delay, predict))
}

fn tune(game: &mut Match, seat: usize, change: impl Fn(&mut ClientConfig)) {
    let mut config = game.client(seat).config();
    change(&mut config);
    game.client(seat).configure(config).unwrap();
}

fn turns(delay: Duration) -> f64 {
    delay.as_secs_f64() * 20.0
}

#[test]
fn a_window_that_covers_the_link_takes_the_delay_away() {
    for (late, delay) in BOTH_MODELS.into_iter().flat_map(|late| [(late, Delay::Auto), (late, Delay::Turns(0))]) {
        let predict = if delay == Delay::Auto { 12 } else { 8 };
        let game = duel(late, ["host", "poor"], 2400, (delay, predict)).chatty(2300).complete();
        for seat in 0..2 {
            let stats = game.stats(seat);
            assert!(stats.mean_delay.is_zero() && stats.stall_share() < 0.01 && stats.speed > 0.999, "{stats:?}");
            assert_eq!(game.players[0].game_loop.notes_from(seat as u8), numbered((0..2300).step_by(3)));
            let forecast = game.players[seat].game_loop.forecast.stats();
            assert!(forecast.rollbacks > 500 && forecast.max_depth <= predict, "{forecast:?}");
        }
    }
}

#[test]
fn each_turn_of_the_window_saves_a_turn_of_delay() {
    for (late, plain) in [(Late::Wait, 5), (Late::Defer, 9)] {
        for predict in [1, 3, 5, 9, 20] {
            let game = duel(late, ["host", "210ms"], 200, (Delay::Auto, predict)).chatty(150).complete();
            let stats = game.stats(1);
            assert_eq!((stats.delay_turns, stats.stalls), (u32::saturating_sub(plain, predict), 0), "{late:?}");
            assert!((turns(stats.mean_delay) - f64::from(stats.delay_turns)).abs() < 0.01, "{stats:?}");
        }
    }
}

#[test]
fn own_commands_that_arrive_in_time_cause_no_rollback() {
    for late in BOTH_MODELS {
        let mut game = duel(late, ["host", "120ms~20ms"], 400, (Delay::Turns(0), 8)).chatty(350);
        game.game_loop(0).script = None;
        let game = game.complete();
        let forecast = game.players[1].game_loop.forecast.stats();
        assert!(forecast.predicted_turns > 390 && forecast.rollbacks == 0, "{late:?} {forecast:?}");
        let ran = game.players[1].game_loop.ran().into_iter().map(|(turn, _, note)| (turn, note));
        assert!(ran.eq((0..350).step_by(3).zip(numbered((0..350).step_by(3)))), "{late:?}");
    }
}

#[test]
fn a_late_command_stays_shown_and_is_one_event() {
    let mut game = duel(Late::Defer, ["host", "60ms"], 200, (Delay::Turns(0), 20)).chatty(150);
    game.game_loop(0).script = None;
    game.run_for(3);
    game.network.cut(1, Direction::Up, seconds(3));
    let game = game.complete();
    let game_loop = &game.players[1].game_loop;
    let new = game_loop.events.iter().filter(|update| update.is_new()).map(|update| update.event.clone());
    assert_eq!(new.collect::<Vec<_>>(), numbered((0..150).step_by(3)));
    assert!(game_loop.events.iter().all(|update| !matches!(update.status, EventStatus::Cancelled(_))));
    assert!(game_loop.forecast.stats().rollbacks > 40 && game.stats(1).mean_delay.is_zero());
}

#[test]
fn past_the_window_a_client_waits() {
    let mut game = duel(Late::Wait, ["host", "lan"], 300, (Delay::Turns(0), 6));
    game.run_for(3);
    game.network.cut(1, Direction::Up, seconds(3));
    game.run_for(2);
    let now = game.network.now();
    assert_eq!(game.client(0).predicted_turns(), 6);
    assert!(matches!(game.client(0).waiting(now), Some(Waiting::Players(_))));
    assert!(game.complete().stats(0).stalls > 0);
}

#[test]
fn an_outage_within_the_window_is_not_felt() {
    let mut game = duel(Late::Wait, ["host", "lan"], 200, (Delay::Turns(0), 20)).chatty(150);
    game.run_for(3);
    game.cut(1, Duration::from_millis(800));
    let game = game.complete();
    assert!([0, 1].map(|seat| game.stats(seat)).iter().all(|stats| stats.stalls == 0 && stats.speed > 0.999));
}

#[test]
fn players_need_not_agree_on_a_window() {
    for (delay, predict) in [(Delay::Auto, 8), (Delay::Turns(0), 8), (Delay::Auto, 2)] {
        let mut game = duel(Late::Wait, ["host", "210ms"], 600, (Delay::Auto, 0)).chatty(550);
        game.add(link("lan"), Access::Watch, spectator());
        tune(&mut game, 1, |it| (it.delay, it.predict) = (delay, predict));
        let game = game.complete();
        let [plain, predicting, watching] = [0, 1, 2].map(|seat| game.stats(seat));
        assert_eq!([plain.delay_turns, predicting.delay_turns], [5, 5u32.saturating_sub(predict)]);
        assert_eq!([plain.stalls, predicting.stalls, watching.stalls], [0; 3]);
        assert!(plain.speed > 0.999 && game.players[0].game_loop.forecast.stats().predicted_turns == 0, "{plain:?}");
    }
}

#[test]
fn when_the_one_who_predicts_leaves_the_others_play_on_undisturbed() {
    for delay in [Delay::Turns(2), Delay::Auto] {
        let mut game = Match::with(under(Late::Wait), &["host", "lan", "1200ms"], 20, 1200, 1);
        game = game.configure(|it| it.delay = delay);
        tune(&mut game, 2, |it| (it.delay, it.predict) = (Delay::Turns(0), 60));
        game.run_for(10);
        game.client(2).leave();
        game.run_for(5);
        let stalls = game.stats(0).stalls;
        let stats = game.complete_for([0, 1]).stats(0);
        assert!(stats.stalls == stalls && stats.speed > 0.99 && stats.delay_turns <= 2, "{stats:?}");
    }
}

#[test]
fn a_long_playout_buffer_is_not_taken_for_falling_behind() {
    let game = Match::refereed(&["host", "2000ms~2000ms"], 600, 1).configure(|it| it.predict = 8).complete();
    assert_eq!(game.stats(1).turns_skipped, 0);
}

#[test]
fn a_slow_machine_takes_more_delay_and_the_other_does_not() {
    for (late, plain) in [(Late::Wait, 5), (Late::Defer, 9)] {
        // Half a turn pays for the new turn and two more.
        let mut game = duel(late, ["host", "210ms"], 900, (Delay::Auto, 12)).chatty(850);
        game.game_loop(1).turn_cost = Duration::from_millis(8);
        game.run_for(20);
        assert_eq!([0, 1].map(|seat| game.stats(seat).delay_turns), [0, plain - 2], "{late:?}");
        game.game_loop(1).turn_cost = Duration::ZERO;
        let stats = game.complete().stats(1);
        assert!(stats.delay_turns == 0 && stats.affordable_turns == 2 && stats.stall_share() < 0.01, "{stats:?}");
    }
}

#[test]
fn a_machine_that_cannot_afford_its_fixed_window_still_keeps_up() {
    for late in BOTH_MODELS {
        let mut game = duel(late, ["host", "400ms"], 600, (Delay::Turns(0), 30)).chatty(550);
        game.game_loop(1).turn_cost = Duration::from_millis(30);
        let game = game.complete();
        assert!(game.stats(0).speed > 0.97 && game.stats(1).speed > 0.97, "{late:?} {:?}", game.stats(1));
    }
}

#[test]
fn held_input_that_changes_on_a_tenth_of_the_turns_spoils_27_percent_of_three_turn_predictions() {
    let (mut rng, mut button) = (Rng::new(1), 0);
    // Input that takes 2.5 turns is missing from the turn that begins, and from the two before.
    let game = duel(Late::Wait, ["host", "125ms"], 20_000, (Delay::Turns(0), 8)).script(1, move |client, now, _| {
        button ^= u8::from(rng.below(10) == 0);
        client.submit(now, &vec![button]).unwrap();
    });
    let stats = game.complete().players[0].game_loop.forecast.stats();
    let wrong = stats.wrong_turns as f64 / stats.predicted_turns as f64;
    assert!((wrong - 0.271).abs() < 0.015 && stats.max_depth == 3, "{wrong} {stats:?}");
}

#[test]
fn a_pause_neither_goes_back_nor_tells_an_event_again() {
    for late in BOTH_MODELS {
        let mut game = duel(late, ["host", "200ms"], 200, (Delay::Turns(0), 12)).chatty(150);
        game.run_for(3);
        let (now, mut shown) = (game.network.now(), 0);
        game.client(0).pause(now).unwrap();
        for second in 0..6 {
            for _ in 0..100 {
                game.pass(Duration::from_millis(10));
                let game_loop = &game.players[1].game_loop;
                let turn = game_loop.forecast.shown(game_loop.simulation.as_ref().unwrap()).next_turn;
                assert!(turn >= std::mem::replace(&mut shown, turn));
            }
            if second == 2 {
                let now = game.network.now();
                assert!(matches!(game.client(1).waiting(now), Some(Waiting::Paused(_))));
                game.client(0).resume(now).unwrap();
            }
        }
        let game = game.complete();
        let told = game.players[1].game_loop.events.iter().filter(|update| update.is_new());
        assert_eq!([told.count(), game.players[1].game_loop.ran().len()], [100; 2]);
    }
}

#[test]
fn a_fault_is_caught_on_its_turn_under_every_setting() {
    for (late, predict) in BOTH_MODELS.into_iter().flat_map(|late| [(late, 1), (late, 128)]) {
        let mut game = duel(late, ["host", "awful"], 200, (Delay::Turns(0), predict)).chatty(150);
        game.game_loop(1).corrupt_at = Some(70);
        let game = game.end();
        assert!(matches!(game.ending(0), Some(Ending::Desync(desync)) if desync.turn == 70), "{:?}", game.endings());
    }
}

#[test]
fn a_client_far_behind_skips_to_a_snapshot_and_loses_no_command() {
    // Without a referee, a duel has nobody else to check the skipped turns.
    for (players, has_referee, lies) in [(2, true, false), (3, false, false), (3, false, true), (2, false, false)] {
        let (links, skips) = (&["host", "good", "50ms"][..players], has_referee || players > 2 && !lies);
        let game = if has_referee {
            Match::refereed(links, 500, 1)
        } else {
            Match::with(under(Late::Defer), links, 20, 500, 1)
        };
        let mut game = game.configure(|it| it.predict = 8).chatty(450);
        game.game_loop(0).lies = lies;
        game.run_for(5);
        game.network.cut(1, Direction::Down, seconds(8));
        let game = game.complete();
        let game_loop = &game.players[1].game_loop;
        assert_eq!((&game_loop.heals[..], game_loop.false_snapshots), (&[None][..usize::from(skips)], lies.into()));
        assert!(skips == (game.stats(1).turns_skipped > 100) && game.stats(1).speed > 0.97, "{:?}", game.stats(1));
        let (stats, ran) = (game.stats(1), game_loop.notes_from(1));
        assert!(ran.len() > 80, "{stats:?}");
        assert!(
            stats.commands_sent == stats.commands_run && BTreeSet::from_iter(&ran).len() as u64 == stats.commands_run
        );
        assert_eq!(game.stats(0).stalls, 0);
    }
}

#[test]
fn with_a_frame_allowed_for_input_joins_the_turn_that_is_due() {
    for (frame, wanted) in [(0, 1), (17, 0)] {
        let mut game = duel(Late::Wait, ["host", "lan"], 100, (Delay::Turns(0), 8));
        tune(&mut game, 1, |it| it.frame = Duration::from_millis(frame));
        game.run_until(|game| game.stats(1).turns == 40);
        game.game_loop(1).busy_until = game.players[1].game_loop.began_at[38] + Duration::from_millis(110);
        let game = game.script(1, |client, now, turn| client.submit(now, &turn.to_le_bytes().to_vec()).unwrap_or(()));
        assert_eq!(game.complete().players[1].game_loop.ran()[0].0, 40 + wanted);
    }
}
