//! How a match ends, and whom it blames.

use phalanx_engine::PlayerId;
use phalanx_net::Ending;

use crate::harness::Match;

fn desync(game: Match) -> (u32, Vec<u8>) {
    let game = game.end();
    let ending = game.network.relay().ending();
    assert!(game.players.iter().all(|player| player.client.ending() == ending));
    let Some(Ending::Desync(desync)) = ending else { panic!("{ending:?}") };
    (desync.turn, desync.players.iter().map(|player| player.0).collect())
}

#[test]
fn a_desync_names_its_first_turn_and_the_minority() {
    for turn in [0, 137, 199] {
        let mut game = Match::new(&["host", "awful", "poor", "good"], 20, 200, 1).chatty(150);
        game.players[2].corrupt_at = Some(turn);
        assert_eq!(desync(game), (turn, vec![2]));
    }
}

#[test]
fn a_duel_cannot_tell_who_is_right() {
    let mut game = Match::new(&["host", "good"], 20, 200, 1);
    game.players[1].corrupt_at = Some(40);
    assert_eq!(desync(game), (40, vec![0, 1]));
}

#[test]
fn disagreeing_on_the_end_is_a_desync() {
    let mut game = Match::new(&["good", "good", "good"], 20, 200, 1);
    game.players[0].last_turn = 49;
    assert_eq!(desync(game), (50, vec![0]));
}

#[test]
fn a_game_decided_early_completes() {
    let mut game = Match::new(&["host", "awful"], 20, 1000, 1).chatty(50);
    game.players.iter_mut().for_each(|player| player.last_turn = 49);
    for player in game.end().players {
        assert_eq!((player.client.ending(), player.client.confirmed_turns()), (Some(&Ending::Completed(50)), 50));
    }
}

#[test]
fn a_dead_link_ends_the_match_as_silence() {
    let game = Match::new(&["host", "10ms,100%"], 20, 200, 1).end();
    assert_eq!(game.players[0].client.ending(), Some(&Ending::PlayerSilent(PlayerId(1))));
    assert_eq!(game.players[1].client.ending(), Some(&Ending::RelaySilent));
}

#[test]
fn the_worst_links_still_finish() {
    for link in ["5000ms~5000ms", "100ms,70%", "0ms"] {
        for rate in [5, 120] {
            let game = Match::new(&[link, link], rate, 100, 1).end();
            assert_eq!(game.network.relay().ending(), Some(&Ending::Completed(100)), "{link} at {rate} Hz");
        }
    }
}
