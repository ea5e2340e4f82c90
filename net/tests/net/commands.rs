//! Every accepted command runs once, in order, for everyone.

use phalanx_engine::{PlayerId, Rng};
use phalanx_net::{ClientConfig, Delay, MAX_BACKLOG_BYTES, MAX_TURN_BYTES, MAX_TURN_COMMANDS, SubmitError};

use crate::{
    harness::{BOTH_MODELS, Match, numbered, under},
    player::{Note, noise},
};

#[test]
fn commands_survive_loss_and_reordering_with_any_number_of_players() {
    for (late, players) in BOTH_MODELS.into_iter().flat_map(|late| [1, 2, 3, 5, 16].map(|players| (late, players))) {
        let links: Vec<&str> = ["80ms~70ms,25%", "lan", "awful", "good"].into_iter().cycle().take(players).collect();
        let game = Match::with(under(late), &links, 20, 400, players as u64).chatty(300).complete();
        for seat in 0..players as u8 {
            assert_eq!(game.players[0].game_loop.notes_from(seat), numbered((0..300).step_by(3)), "{players} players");
        }
    }
}

#[test]
fn changing_the_delay_every_turn_loses_repeats_and_reorders_nothing() {
    for late in BOTH_MODELS {
        let game = (0..2).fold(Match::with(under(late), &["host", "poor"], 60, 400, 1), |game, seat| {
            let (mut rng, mut sent) = (Rng::new(seat as u64), 0u32);
            game.script(seat, move |client, now, turn| {
                let mut config = ClientConfig::default();
                config.delay = Delay::Turns(rng.below(20));
                client.configure(config).unwrap();
                while sent <= turn.min(314) {
                    client.submit(now, &sent.to_le_bytes().to_vec()).unwrap();
                    sent += 1;
                }
            })
        });
        let game = game.complete();
        for seat in 0..2 {
            assert_eq!(game.players[0].game_loop.notes_from(seat), numbered(0..315));
            assert_eq!((game.stats(seat.into()).commands_sent, game.stats(seat.into()).commands_run), (315, 315));
        }
    }
}

#[test]
fn the_longest_command_crosses_a_lossy_link_in_small_datagrams() {
    for (late, turns) in BOTH_MODELS.into_iter().zip([60, 1200]) {
        let long: Note = noise(MAX_TURN_BYTES - 7);
        let sent = long.clone();
        let game = Match::with(under(late), &["poor", "poor"], 20, turns, 2).script(0, move |client, now, turn| {
            if turn == 5 {
                assert_eq!(client.submit(now, &[&sent[..], &[0]].concat()), Err(SubmitError::TurnFull));
                client.submit(now, &sent).unwrap();
                client.submit(now, &vec![1]).unwrap();
            }
        });
        let game = game.complete();
        assert!(game.players[1].game_loop.notes_from(0) == [long, vec![1]]);
        assert!((1000..=1200).contains(&game.network.largest_packet()), "{}", game.network.largest_packet());
    }
}

#[test]
fn a_booked_command_runs_on_exactly_its_turn() {
    for late in BOTH_MODELS {
        let mut game = Match::with(under(late), &["host", "awful"], 20, 100, 4);
        assert_eq!(game.client(1).submit_for(0, &vec![]), Err(SubmitError::NoSeat));
        game.run_until(|game| game.players[1].client.player().is_some());
        for turn in [99, 0, 50] {
            game.client(1).submit_for(turn, &vec![turn as u8]).unwrap();
        }
        assert_eq!(game.client(1).submit_for(100, &vec![]), Err(SubmitError::MatchClosed));
        game.run_for(1);
        assert_eq!(game.client(1).submit_for(3, &vec![]), Err(SubmitError::TurnClosed(3)));
        let expected = [0, 50, 99].map(|turn| (turn, PlayerId(1), vec![turn as u8]));
        assert_eq!(game.complete().players[0].game_loop.ran(), expected);
    }
}

#[test]
fn more_commands_than_a_turn_holds_spill_into_the_next() {
    let game = Match::new(&["host", "good"], 20, 60, 5).script(1, |client, now, turn| {
        for _ in 0..if turn == 2 { MAX_TURN_COMMANDS + 1 } else { 0 } {
            client.submit(now, &vec![]).unwrap();
        }
    });
    let ran = game.complete().players[0].game_loop.ran();
    assert_eq!((ran.len(), ran[MAX_TURN_COMMANDS].0), (MAX_TURN_COMMANDS + 1, ran[MAX_TURN_COMMANDS - 1].0 + 1));
}

#[test]
fn the_backlog_has_a_limit() {
    let mut game = Match::new(&["host", "host"], 20, 100, 0);
    game.run_until(|game| game.players[0].client.player().is_some());
    let client = game.client(0);
    let note = vec![0; 1017];
    let results: Vec<_> = (0..5000).map(|_| client.submit(Default::default(), &note)).collect();
    assert_eq!(results.iter().filter(|result| result.is_ok()).count(), MAX_BACKLOG_BYTES / 1023);
    assert_eq!(results.last(), Some(&Err(SubmitError::BacklogFull)));
}
