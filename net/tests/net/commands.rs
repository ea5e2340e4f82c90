//! Every accepted command runs once, in order, for everyone.

use phalanx_engine::{PlayerId, Rng};
use phalanx_net::{ClientConfig, Delay, MAX_BACKLOG_BYTES, MAX_TURN_BYTES, MAX_TURN_COMMANDS, SubmitError};

use crate::harness::{Match, Note, Player, terms};

fn numbered(turns: impl Iterator<Item = u32>) -> Vec<Note> {
    turns.map(|turn| turn.to_le_bytes().to_vec()).collect()
}

#[test]
fn commands_survive_loss_and_reordering_with_any_number_of_players() {
    for (seed, players) in (0..).zip([1, 2, 3, 5, 16]) {
        let links: Vec<&str> = ["80ms~70ms,25%", "lan", "awful", "good"].into_iter().cycle().take(players).collect();
        let game = Match::new(&links, 20, 400, seed).chatty(300).complete();
        for seat in 0..players as u8 {
            assert_eq!(game.players[0].notes_from(seat), numbered((0..300).step_by(3)), "{players} players");
        }
    }
}

#[test]
fn changing_the_delay_every_turn_loses_repeats_and_reorders_nothing() {
    let game = (0..2).fold(Match::new(&["host", "poor"], 60, 400, 1), |game, seat| {
        let (mut rng, mut sent) = (Rng::new(seat as u64), 0u32);
        game.habit(seat, move |client, now, turn| {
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
        assert_eq!(game.players[0].notes_from(seat), numbered(0..315));
        assert_eq!((game.stats(seat.into()).commands_sent, game.stats(seat.into()).commands_run), (315, 315));
    }
}

#[test]
fn the_longest_command_crosses_a_lossy_link_in_small_datagrams() {
    let mut rng = Rng::new(3);
    let long: Note = (0..MAX_TURN_BYTES - 7).map(|_| rng.next_u64() as u8).collect();
    let sent = long.clone();
    let game = Match::new(&["poor", "poor"], 20, 60, 2).habit(0, move |client, now, turn| {
        if turn == 5 {
            assert_eq!(client.submit(now, &[&sent[..], &[0]].concat()), Err(SubmitError::TurnFull));
            client.submit(now, &sent).unwrap();
            client.submit(now, &vec![1]).unwrap();
        }
    });
    let game = game.complete();
    assert!(game.players[1].notes_from(0) == [long, vec![1]]);
    let (up, down) = (game.network.traffic(PlayerId(0)).0, game.network.traffic(PlayerId(1)).1);
    assert!((1000..=1200).contains(&up.largest) && (1000..=1200).contains(&down.largest), "{up:?} {down:?}");
}

#[test]
fn a_booked_command_runs_on_exactly_its_turn() {
    let mut game = Match::new(&["host", "awful"], 20, 100, 4);
    for turn in [99, 0, 50] {
        game.players[1].client.submit_for(turn, &vec![turn as u8]).unwrap();
    }
    assert_eq!(game.players[1].client.submit_for(100, &vec![]), Err(SubmitError::MatchClosed));
    game.run_for(1);
    assert_eq!(game.players[1].client.submit_for(3, &vec![]), Err(SubmitError::TurnClosed(3)));
    let expected = [0, 50, 99].map(|turn| (turn, PlayerId(1), vec![turn as u8]));
    assert_eq!(game.complete().players[0].ran, expected);
}

#[test]
fn more_commands_than_a_turn_holds_spill_into_the_next() {
    let game = Match::new(&["host", "good"], 20, 60, 5).habit(1, |client, now, turn| {
        for _ in 0..if turn == 2 { MAX_TURN_COMMANDS + 1 } else { 0 } {
            client.submit(now, &vec![]).unwrap();
        }
    });
    let ran = &game.complete().players[0].ran;
    assert_eq!((ran.len(), ran[MAX_TURN_COMMANDS].0), (MAX_TURN_COMMANDS + 1, ran[MAX_TURN_COMMANDS - 1].0 + 1));
}

#[test]
fn the_backlog_has_a_limit() {
    let mut client = Player::new(terms(2, 20, 100), PlayerId(0)).client;
    let note = vec![0; 1017];
    let results: Vec<_> = (0..5000).map(|_| client.submit(Default::default(), &note)).collect();
    assert_eq!(results.iter().filter(|result| result.is_ok()).count(), MAX_BACKLOG_BYTES / 1023);
    assert_eq!(results.last(), Some(&Err(SubmitError::BacklogFull)));
}
