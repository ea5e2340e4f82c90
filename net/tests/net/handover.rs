//! A match outlives its relay.

use std::time::Duration;

use phalanx_engine::PlayerId;
use phalanx_net::{ClientConfig, Ending, Late, SeatToken, Succession};

use crate::{
    harness::{BOTH_MODELS, link, seconds, setup, under},
    mesh_match::MeshMatch,
};

const TURNS: u32 = 1400;

fn started(players: u8, machines: usize, late: Late) -> MeshMatch {
    let machines = vec![(link("50ms"), ClientConfig::default()); machines];
    let mut game = MeshMatch::new(&setup(players, 20, TURNS), under(late), machines, Succession::Players, 1);
    game.pass(seconds(8));
    game
}

/// How long it takes until a turn is agreed that nobody had run.
fn until_play_goes_on(game: &mut MeshMatch) -> Duration {
    let run = game.agreed.len() + 8;
    game.run_until(|game| game.agreed.len() > run) - Duration::from_millis(400)
}

#[track_caller]
fn assert_complete(game: &mut MeshMatch, machines: &[usize]) {
    game.finish();
    let finishers = Vec::from_iter((0..game.players.len()).filter(|machine| game.has_completed(*machine)));
    assert_eq!(finishers, machines, "{:?}", game.endings());
    for machine in machines {
        assert_eq!(game.players[*machine].game_loop.history().count(), TURNS as usize);
    }
}

#[test]
fn play_goes_on_after_the_host_quits_or_dies_and_the_host_returns() {
    for late in BOTH_MODELS {
        for (players, says_goodbye, limit) in [(2, true, 1), (4, true, 1), (3, false, 5), (8, false, 5)] {
            let mut game = started(players, usize::from(players) + 1, late);
            game.stop(0, says_goodbye);
            let waited = until_play_goes_on(&mut game);
            assert!(waited < seconds(limit), "{late:?}, {players} players: {waited:?}");
            game.start(0);
            assert_complete(&mut game, &Vec::from_iter(0..=players.into()));
            assert_eq!([0, 1].map(|machine| game.players[machine].client.stats().relay_changes), [0, 1]);
        }
    }
}

#[test]
fn the_match_passes_from_host_to_host_until_one_player_is_left() {
    for late in BOTH_MODELS {
        let mut game = started(4, 4, late);
        for host in 0..3 {
            assert_eq!(game.hosts(), [host]);
            game.stop(host, true);
            game.pass(seconds(5));
        }
        assert_complete(&mut game, &[3]);
    }
}

#[test]
fn a_successor_that_dies_in_the_handover_is_passed_over() {
    for late in BOTH_MODELS {
        for moment in (0..600).step_by(40) {
            let mut game = started(5, 5, late);
            game.stop(0, true);
            game.pass(Duration::from_millis(moment));
            game.stop(1, false);
            assert_complete(&mut game, &[2, 3, 4]);
        }
    }
}

#[test]
fn an_outage_of_one_guest_moves_nothing() {
    let mut game = started(3, 3, Late::Wait);
    game.partition(&[1], seconds(7));
    assert_complete(&mut game, &[0, 1, 2]);
    assert_eq!(game.players[1].client.stats().relay_changes, 0);
}

#[test]
fn in_a_partition_the_majority_goes_on_and_the_host_wins_a_tie() {
    for late in BOTH_MODELS {
        for (players, side, winners) in
            [(3, &[0][..], &[1, 2][..]), (5, &[0, 1], &[2, 3, 4]), (4, &[0, 1], &[0, 1]), (2, &[0], &[0])]
        {
            let mut game = started(players, players.into(), late);
            game.partition(side, seconds(200));
            assert_complete(&mut game, winners);
            assert!(winners.contains(&0) || game.endings()[0] == Some(&Ending::Outvoted));
        }
    }
}

#[test]
fn an_arbiter_gives_a_duel_to_the_side_that_reaches_it() {
    for (cut_off, winner) in [(0, 1), (1, 0)] {
        let mut game = started(2, 2, Late::Wait);
        game.mesh.add_arbiter();
        game.partition(&[0], seconds(200));
        game.mesh.cut(cut_off, phalanx_net::sim::Mesh::ARBITER, seconds(200));
        assert_complete(&mut game, &[winner]);
    }
}

#[test]
fn a_host_whose_guests_all_crash_waits_for_one_to_return() {
    let mut game = started(3, 3, Late::Wait);
    game.stop(1, false);
    game.stop(2, false);
    game.pass(seconds(20));
    game.start(1);
    assert_complete(&mut game, &[0, 1]);
}

#[test]
fn a_seat_is_not_lent_while_its_player_may_still_outvote_the_host() {
    let mut game = started(3, 3, Late::Wait);
    game.partition(&[1, 2], seconds(200));
    // The host has dropped one of the two by now, but no turn says so yet.
    game.pass(seconds(12));
    let relay = game.mesh.relay_mut(0).unwrap();
    assert_eq!(relay.vacant_seats(), []);
    assert!((1..3).all(|seat| relay.reserve_stand_in(PlayerId(seat), SeatToken([9; 16])).is_err()));
    assert_complete(&mut game, &[1, 2]);

    let mut game = started(3, 3, Late::Wait);
    game.stop(2, false);
    game.pass(seconds(12));
    assert_eq!(game.mesh.relay(0).unwrap().vacant_seats(), [PlayerId(2)]);
}
