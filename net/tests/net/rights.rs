//! Nobody sees or does what is not theirs.

use phalanx_engine::{Notice, PlayerId};
use phalanx_net::{Access, Ending, JoinRefusal, Late, News, RequestError, Waiting};

use crate::{
    harness::{Match, link, seconds, under},
    notes::GIVES_UP,
    player::spectator,
};

#[test]
fn a_players_connection_cannot_watch() {
    let mut game = Match::new(&["lan", "lan"], 20, 100, 1);
    let [player, watcher] = [Access::Play, Access::Watch].map(|access| game.add(link("lan"), access, spectator()));
    let game = game.complete_for([0, 1, watcher]);
    assert_eq!(game.ending(player), Some(&Ending::Refused(JoinRefusal::PlayersOnly)));
    assert!(game.players[player].game_loop.setup.is_none());
}

/// Player 2 is defeated.
fn after_a_defeat(mut game: Match, owns_up: bool) -> Match {
    game.game_loop(2).hides_defeats = !owns_up;
    game.run_for(1);
    let now = game.network.now();
    game.client(2).submit(now, &GIVES_UP.to_vec()).unwrap();
    game.pass(seconds(2));
    game
}

#[test]
fn a_defeated_player_is_told_that_they_cannot_pause() {
    let mut game = after_a_defeat(Match::new(&["good"; 3], 20, 200, 1), true);
    let now = game.network.now();
    assert_eq!([game.client(2).pause(now), game.client(2).resume(now)], [const { Err(RequestError::Defeated) }; 2]);
    assert_eq!(game.complete().players[0].game_loop.notices(), []);
}

#[test]
fn a_changed_client_can_neither_pause_nor_resume_after_its_defeat() {
    let links = ["good"; 3];
    let games = [Late::Wait, Late::Defer].map(|late| Match::with(under(late), &links, 20, 200, 1));
    for game in games.into_iter().chain([Match::refereed(&links, 200, 1)]) {
        let mut game = after_a_defeat(game, false);
        let mut ask = |seat: usize, to_pause: bool| {
            let now = game.network.now();
            if to_pause { game.client(seat).pause(now) } else { game.client(seat).resume(now) }.unwrap();
            game.pass(seconds(2));
            game.players[0].client.waiting(game.network.now()) == Some(Waiting::Paused(PlayerId(1)))
        };
        assert_eq!([ask(2, true), ask(1, true), ask(2, false), ask(0, false)], [false, true, true, false]);
        let game = game.complete();
        assert_eq!(game.players[0].game_loop.notices(), [(1, Notice::Paused)]);
        assert_eq!(game.players[2].game_loop.news, [News::PauseRefused]);
    }
}

#[test]
fn one_player_cannot_take_anothers_pauses_away() {
    let mut game = Match::new(&["good", "good"], 20, 200, 1);
    game.run_for(1);
    let mut false_state = game.game_loop(0).simulation.as_ref().unwrap().state().clone();
    false_state.defeated = 0b10;
    game.game_loop(0).hides_defeats = true;
    game.client(0).report_defeats(&false_state);
    game.pass(seconds(1));
    let now = game.network.now();
    game.client(1).pause(now).unwrap();
    assert_eq!(game.complete().players[0].game_loop.notices(), [(1, Notice::Paused)]);
}
