//! How a match ends, and whom it blames.

use phalanx_net::{Ending, Phase};

use crate::harness::{BOTH_MODELS, Match, seconds, under};

fn desync(game: Match) -> (u32, Vec<u8>) {
    let game = game.end();
    let ending = game.network.relay().ending();
    assert!(game.players.iter().all(|player| player.client.ending() == ending));
    let Some(Ending::Desync(desync)) = ending else { panic!("{ending:?}") };
    (desync.turn, desync.players.iter().map(|player| player.0).collect())
}

#[test]
fn a_desync_names_its_first_turn_and_the_minority() {
    for (late, turn) in BOTH_MODELS.into_iter().flat_map(|late| [0, 137, 199].map(|turn| (late, turn))) {
        let mut game = Match::with(under(late), &["host", "awful", "poor", "good"], 20, 200, 1).chatty(150);
        game.players[2].game_loop.corrupt_at = Some(turn);
        assert_eq!(desync(game), (turn, vec![2]));
    }
}

#[test]
fn a_duel_cannot_tell_who_is_right() {
    let mut game = Match::new(&["host", "good"], 20, 200, 1);
    game.players[1].game_loop.corrupt_at = Some(40);
    let game = game.end();
    assert!(game.ending(0).unwrap().to_string().contains("cannot tell who is right"));
    assert_eq!(desync(game), (40, vec![0, 1]));
}

#[test]
fn disagreeing_on_the_end_is_a_desync() {
    let mut game = Match::new(&["good", "good", "good"], 20, 200, 1);
    game.players[0].game_loop.last_turn = Some(49);
    assert_eq!(desync(game), (50, vec![0]));
}

#[test]
fn a_game_decided_early_completes() {
    let mut game = Match::new(&["host", "awful"], 20, 1000, 1).chatty(50);
    for player in &mut game.players {
        player.game_loop.last_turn = Some(49);
    }
    for player in game.end().players {
        assert_eq!((player.client.ending(), player.client.confirmed_turns()), (Some(&Ending::Completed(50, None)), 50));
    }
}

#[test]
fn a_dead_link_never_gets_into_the_lobby() {
    let mut game = Match::new(&["host", "10ms,100%"], 20, 200, 1);
    game.pass(seconds(31));
    assert_eq!((game.client(0).phase(), game.ending(1)), (Phase::Lobby, Some(&Ending::RelaySilent(30))));
}

#[test]
fn the_worst_links_still_finish() {
    for link in ["5000ms~5000ms", "100ms,70%", "0ms"] {
        for (late, rate) in BOTH_MODELS.into_iter().flat_map(|late| [(late, 5), (late, 120)]) {
            let mut config = under(late);
            (config.drop_after, config.max_hold) = (seconds(30), seconds(600));
            let game = Match::with(config, &[link, link], rate, 100, 1).end();
            assert_eq!(game.network.relay().ending(), Some(&Ending::Completed(100, None)), "{link} at {rate} Hz");
        }
    }
}
