//! Who gets which seat in a match that goes on from a saved point.

use std::time::Duration;

use phalanx_engine::{Notice, PlayerId, Simulation, Turn, Workers};
use phalanx_net::{Access, Ending, Identity, JoinRefusal, Relay, RelayConfig, Role, SeatToken, sim::Network};

use crate::{
    harness::{Match, link, seconds, setup},
    player::Notes,
};

/// After one turn, in which these seats resigned.
fn resumed(names: &[&str], resigned: &[u8]) -> Match {
    let setup = setup(names.len() as u8, 20, 100);
    let (mut saved, mut turn) = (Simulation::<Notes>::start(&setup, &Workers::single()).unwrap(), Turn::empty(0));
    turn.notices = resigned.iter().map(|seat| (PlayerId(*seat), Notice::Resigned)).collect();
    let hash = saved.step(&turn).unwrap();
    let relay = Relay::resume(&setup, &saved, &[(turn, hash)], RelayConfig::default(), Duration::ZERO).unwrap();
    let mut game = Match::empty(&setup, RelayConfig::default(), 1);
    game.network = Network::new(relay.with_former_names(&Vec::from_iter(names.iter().map(|it| it.to_string()))), 1);
    game
}

fn join(game: &mut Match, name: &str, seat: Option<u8>) -> Result<u8, JoinRefusal> {
    let mut identity = Identity::new(Role::Player(SeatToken([game.players.len() as u8; 16])), name);
    identity.required_seat = seat.map(PlayerId);
    let peer = game.add(link("lan"), Access::Play, identity);
    game.pass(seconds(1) / 10);
    match game.ending(peer) {
        Some(Ending::Refused(refusal)) => Err(refusal.clone()),
        _ => Ok(game.client(peer).player().unwrap().0),
    }
}

#[test]
fn each_player_gets_the_seat_that_had_their_name() {
    let mut game = resumed(&["Ada", "ada", "Émile", "Kim"], &[]);
    assert_eq!(["kim", " émile ", "ada", "Ada"].map(|name| join(&mut game, name, None)), [3, 2, 1, 0].map(Ok));
    game.complete();
}

#[test]
fn a_name_that_leaves_a_doubt_must_pick_a_seat() {
    let mut game = resumed(&["red", "bot", "bot"], &[]);
    let refusal = join(&mut game, "stranger", None).unwrap_err();
    assert!(refusal.to_string().contains(r#"pick seat 0 ("red") or seat 1 ("bot") or seat 2 ("bot")"#), "{refusal}");
    assert_eq!(join(&mut game, "bot", None), Err(refusal));
    assert_eq!(join(&mut game, "bot", Some(2)), Ok(2));
    assert_eq!(join(&mut game, "red", Some(2)), Err(JoinRefusal::SeatTaken(PlayerId(2))));
    assert_eq!(join(&mut game, "red", Some(3)), Err(JoinRefusal::NoSuchSeat(PlayerId(3), 3)));
    assert_eq!(join(&mut game, "bot", None), Ok(1));
    assert!(matches!(join(&mut game, "bot", None), Err(JoinRefusal::SeatUnclear(_))), "it took red's army");
    assert_eq!(join(&mut game, "stranger", None), Ok(0));
}

#[test]
fn newcomers_fill_seats_that_no_name_tells_apart() {
    let mut game = resumed(&["random", "random"], &[]);
    assert_eq!(["red", "blue"].map(|name| join(&mut game, name, None)), [Ok(0), Ok(1)]);
}

#[test]
fn nobody_waits_for_a_seat_that_had_resigned() {
    let mut game = resumed(&["red", "gone", "blue"], &[1]);
    assert_eq!(join(&mut game, "blue", None), Ok(2));
    assert_eq!(
        [join(&mut game, "gone", None), join(&mut game, "red", Some(1))],
        [const { Err(JoinRefusal::SeatClosed) }; 2]
    );
    assert_eq!(join(&mut game, "red", None), Ok(0));
    let game = game.complete_for([0, 3]);
    assert_eq!(game.network.relay().lobby()[1].as_ref().unwrap().profile.name, "gone");
    assert_eq!(game.players[0].game_loop.notices(), [(1, Notice::Resigned)]);
}
