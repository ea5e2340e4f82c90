//! From connecting to turn 0, and chat.

use std::time::Duration;

use phalanx_engine::{Game, PlayerId};
use phalanx_net::{
    Access, Client, ClientConfig, Ending, JoinRefusal, Late, MAX_TEXT_BYTES, News, Phase, Relay, RelayConfig,
    RequestError,
};

use crate::{
    harness::{BOTH_MODELS, Match, link, seconds, setup, under},
    player::{Notes, noise, seated, spectator},
};

#[test]
fn the_relay_sends_the_setup_with_the_players_choices_once_all_are_ready() {
    let mut setup = setup(2, 20, 20);
    setup.game = noise(100_000);
    let (mut game, mut undecided) = (Match::empty(&setup, RelayConfig::default(), 0), seated(1));
    undecided.profile.is_ready = false;
    game.add(link("good"), Access::Play, seated(0));
    game.add(link("poor"), Access::Play, undecided.clone());
    game.pass(seconds(30));
    let shown = game.client(0).lobby()[1].clone().unwrap();
    assert_eq!((game.client(0).phase(), &shown.profile), (Phase::Lobby, &undecided.profile));
    assert!((180..220).contains(&shown.round_trip.unwrap().as_millis()), "{shown:?}");

    let (mut profile, now) = (undecided.profile, game.network.now());
    (profile.is_ready, profile.setup.team, profile.setup.choice) = (true, Some(3), b"elves".into());
    game.client(1).set_profile(now, profile.clone()).unwrap();
    setup.seats = vec![Default::default(), profile.setup];
    assert!(game.complete().players.iter().all(|player| player.game_loop.setup.as_ref() == Some(&setup)));
}

fn answer_to<G: Game>(edit_hello: impl Fn(&mut Vec<u8>)) -> String {
    let now = Duration::ZERO;
    let mut relay = Relay::new::<Notes>(&setup(2, 20, 20), RelayConfig::default(), now).unwrap();
    let mut client = Client::<G>::new(seated(0), ClientConfig::default(), now).unwrap();
    let (id, mut hello) = (relay.connect(now, Access::Play).unwrap(), client.poll_message().unwrap());
    edit_hello(&mut hello);
    relay.handle_message(now, id, &hello);
    client.handle_message(now, &relay.poll_message(id).unwrap());
    client.ending().map_or("let in".into(), Ending::to_string)
}

#[test]
fn another_protocol_game_or_revision_is_refused_by_name() {
    assert_eq!(answer_to::<Notes>(|_| ()), "let in");
    assert!(answer_to::<Notes>(|hello| *hello = vec![1, 0xff]).contains("the relay speaks protocol 3"));
    assert!(answer_to::<Notes<0>>(|_| ()).contains("of another game, \"notes\""));
    assert!(answer_to::<Notes<2>>(|_| ()).contains("of revision 1 of the game"));
}

#[test]
fn strangers_are_refused_and_the_match_goes_on() {
    let mut config = RelayConfig::default();
    config.max_spectators = 1;
    let mut game = Match::with(config, &["lan", "lan"], 20, 200, 0);
    game.pass(seconds(1));
    game.add(link("lan"), Access::Play, seated(7));
    // Not even a player's own token helps on a spectator's ticket.
    game.add(link("lan"), Access::Watch, seated(1));
    game.add(link("lan"), Access::Watch, spectator());
    game.add(link("good"), Access::Watch, spectator());
    let game = game.complete_for([0, 1, 4]);
    for (peer, refusal) in
        [(2, JoinRefusal::Full), (3, JoinRefusal::SpectatorsOnly), (5, JoinRefusal::TooManySpectators(1))]
    {
        assert_eq!(game.ending(peer), Some(&Ending::Refused(refusal)));
    }
}

#[test]
fn a_player_can_vanish_at_any_point_of_the_handshake_or_of_loading() {
    for (late, says_goodbye) in BOTH_MODELS.into_iter().flat_map(|late| [(late, false), (late, true)]) {
        for milliseconds in (0..4000).step_by(40) {
            let mut game = Match::with(under(late), &["good", "good", "good"], 20, 560, milliseconds);
            for player in &mut game.players {
                player.game_loop.load_cost = Duration::from_millis(600);
            }
            game.pass(Duration::from_millis(milliseconds));
            if says_goodbye {
                game.client(1).leave()
            } else {
                game.network.unplug(1)
            }
            game.pass(seconds(milliseconds % 3 * 6 + 1));
            game.restart(1);
            let game = game.chatty(500).complete();
            assert!(game.players[0].game_loop.notes_from(1).len() > 10, "{late:?} at {milliseconds} ms");
        }
    }
}

#[test]
fn a_seat_that_is_left_before_the_start_is_free_for_another() {
    let mut game = Match::with(under(Late::Wait), &["good", "good"], 20, 40, 0);
    game.game_loop(1).load_cost = seconds(60);
    game.pass(seconds(5));
    game.network.unplug(1);
    game.pass(seconds(11));
    assert_eq!(game.client(0).phase(), Phase::Lobby);
    let newcomer = game.add(link("good"), Access::Play, seated(9));
    let mut game = game.complete_for([0, newcomer]);
    assert_eq!(game.client(0).lobby()[1].as_ref().unwrap().profile.name, "player 9");
}

#[test]
fn chat_changes_no_hash_and_players_do_not_hear_spectators() {
    let hashes = [false, true].map(|talks| {
        let mut game = Match::new(&["20ms", "20ms"], 20, 100, 0);
        game.add(link("20ms"), Access::Watch, spectator());
        game.run_for(1);
        let now = game.network.now();
        if talks {
            game.client(1).chat(now, "gl hf").unwrap();
            game.client(2).chat(now, "his army is in the north").unwrap();
        }
        let game = game.complete();
        let greeting = News::Chat { from: Some(PlayerId(1)), name: "player 1".into(), text: "gl hf".into() };
        assert_eq!(game.players[0].game_loop.news, Vec::from_iter(talks.then_some(greeting)));
        assert_eq!(game.players[2].game_loop.news.len(), 2 * usize::from(talks));
        game.players[0].game_loop.turns[99].1
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_client_keeps_its_own_chat_within_the_limits() {
    let mut game = Match::new(&["lan", "lan"], 20, 100, 0);
    game.run_for(1);
    let (now, longest) = (game.network.now(), "x".repeat(MAX_TEXT_BYTES));
    assert!(matches!(game.client(0).chat(now, &format!("{longest}x")), Err(RequestError::TooLong(_))));
    let results: Vec<_> = (0..51).map(|_| game.client(0).chat(now, &longest)).collect();
    assert_eq!(results[49..], [Ok(()), Err(RequestError::TooFast)]);
    assert_eq!(game.complete().players[1].game_loop.news.len(), 50);
}
