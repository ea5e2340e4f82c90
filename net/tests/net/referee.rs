//! A relay that runs the game.

use std::time::Duration;

use phalanx_engine::{EventStatus, Notice, Workers};
use phalanx_net::{Access, Delay, DropReason, Ending, Late, Relay, sim::Direction};

use crate::{
    harness::{Match, link, seconds, setup, under},
    player::{Notes, spectator},
};

fn refusals(game: &Match, seat: usize) -> Vec<&str> {
    game.players[seat].game_loop.refused.iter().map(|refused| &*refused.reason).collect()
}

fn saying(game: Match, on_turn: u32, notes: &'static [&str]) -> Match {
    game.script(1, move |client, now, turn| {
        for note in notes.iter().filter(|_| turn == on_turn) {
            client.submit(now, &note.as_bytes().into()).unwrap();
        }
    })
}

#[test]
fn a_referee_needs_defer() {
    let relay = Relay::new::<Notes>(&setup(2, 20, 10), under(Late::Wait), Duration::ZERO).unwrap();
    assert!(relay.with_referee::<Notes>(&Workers::single()).err().unwrap().to_string().contains("needs `defer`"));
}

#[test]
fn only_the_sender_hears_of_a_refusal_and_its_predicted_event_is_cancelled() {
    let game = Match::refereed(&["lan", "good"], 100, 1).configure(|it| it.predict = 8);
    let game = saying(game, 20, &["hello", "rude", "bye"]).complete();
    assert_eq!(game.players[0].game_loop.notes_from(1), [&b"hello"[..], b"bye"]);
    assert_eq!((refusals(&game, 0), refusals(&game, 1)), (vec![], vec!["rude"]));
    let (refused, stats) = (&game.players[1].game_loop.refused[0], game.stats(1));
    assert_eq!(
        (refused.turn, &refused.command[..], stats.commands_run, stats.commands_refused),
        (20, &b"rude"[..], 2, 1)
    );
    let fate =
        game.players[1].game_loop.events.iter().filter(|update| update.event == b"rude").map(|update| update.status);
    assert!(matches!(fate.collect::<Vec<_>>()[..], [EventStatus::Predicted(a), EventStatus::Cancelled(b)] if a == b));
}

#[test]
fn the_game_is_told_how_late_and_how_frequent_a_command_is() {
    let start =
        || Match::refereed(&["lan", "50ms"], 200, 1).configure(|it| (it.delay, it.predict) = (Delay::Turns(0), 8));
    assert_eq!(refusals(&saying(start(), 20, &["once a turn"; 3]).complete(), 1), ["twice", "twice"]);
    assert!(refusals(&saying(start(), 20, &["prompt"]).complete(), 1).is_empty());

    let mut game = saying(start(), 30, &["prompt"]);
    game.run_for(1);
    game.network.cut(1, Direction::Up, seconds(1));
    assert_eq!(refusals(&game.complete(), 1), ["late"]);

    let game = start().script(1, |client, now, turn| {
        (turn < 5 || (40..100).contains(&turn) && turn % 7 == 0)
            .then(|| client.submit(now, &b"thrice a second".into()).unwrap());
    });
    let turns: Vec<u32> = game.complete().players[0].game_loop.ran().iter().map(|(turn, ..)| *turn).collect();
    assert_eq!(turns, Vec::from_iter((0..3).chain((42..100).step_by(7))));
}

#[test]
fn one_who_diverges_is_healed_and_the_others_never_notice() {
    // The last turn too, when the match has ended by the time that it is found.
    for (predict, turn) in [(0, 70), (8, 70), (8, 0), (0, 299), (8, 299)] {
        let start =
            || Match::refereed(&["50ms", "poor", "50ms"], 300, 1).configure(|it| it.predict = predict).chatty(280);
        let mut game = start();
        let watcher = game.add(link("good"), Access::Watch, spectator());
        (game.game_loop(1).corrupt_at, game.game_loop(watcher).corrupt_at) = (Some(turn), Some(100));
        let game = game.complete();
        assert_eq!([1, watcher].map(|peer| game.players[peer].game_loop.heals.clone()), [[Some(turn)], [Some(100)]]);
        assert_eq!(game.players[1].game_loop.turns, game.players[0].game_loop.turns);
        assert_eq!(game.stats(1).commands_run, 94);
        let bystander = &game.players[0].game_loop;
        assert!(bystander.news.is_empty() && bystander.notices().is_empty() && game.stats(0).stalls == 0);
    }
}

#[test]
fn the_referee_is_right_against_a_majority() {
    let mut game = Match::refereed(&["lan"; 3], 100, 1);
    for seat in 0..3 {
        game.game_loop(seat).corrupt_at = Some(40);
    }
    assert!(game.complete().players.iter().all(|player| player.game_loop.heals == [Some(40)]));
}

#[test]
fn repeated_healing_ends_in_a_drop() {
    let mut game = Match::refereed(&["lan", "good"], 400, 1);
    for turn in [40, 80, 120, 160] {
        game.game_loop(1).corrupt_at = Some(turn);
        game.run_until(|game| game.stats(0).turns > turn + 30);
    }
    let game = game.complete_for([0]);
    assert_eq!(game.ending(1), Some(&Ending::Dropped(DropReason::KeptDiverging(160))));
    assert_eq!(
        (game.players[1].game_loop.heals.len(), game.players[0].game_loop.notices()),
        (3, vec![(1, Notice::Dropped)])
    );
}

#[test]
fn the_referee_serves_a_rejoin_whatever_the_players_would_supply() {
    let mut game = Match::refereed(&["lan", "good"], 400, 1).chatty(300);
    game.game_loop(0).lies = true;
    game.run_for(8);
    game.restart(1);
    let game = game.complete();
    assert!(game.players[1].game_loop.false_snapshots == 0 && game.players[1].game_loop.backfill.len() > 150);
}

#[test]
fn the_referee_declares_the_result_whatever_a_player_says() {
    let mut game = Match::refereed(&["lan", "good"], 200, 1);
    game.game_loop(1).last_turn = Some(50);
    let game = game.complete_for([0]);
    assert_eq!(game.players[1].game_loop.heals, [Some(51)]);
}

#[test]
fn a_player_who_stops_running_turns_is_dropped() {
    let mut game = Match::refereed(&["lan", "good"], 1000, 1);
    game.run_for(2);
    game.game_loop(1).busy_until = seconds(45);
    let game = game.complete_for([0]);
    assert_eq!((game.ending(1), game.stats(0).stalls), (Some(&Ending::Dropped(DropReason::TooSlow)), 0));
}

#[test]
fn a_game_that_panics_in_the_referee_ends_its_match_with_a_reason() {
    let mut game = saying(Match::refereed(&["lan", "lan"], 100, 1), 20, &["panic"]);
    game.run_until(|game| game.stats(1).commands_sent > 0);
    for seat in 0..2 {
        game.game_loop(seat).busy_until = seconds(20);
    }
    game.run_for(2);
    assert_eq!(game.endings(), [Some(&Ending::RefereeFailed("the game panicked".into())); 2]);
}
