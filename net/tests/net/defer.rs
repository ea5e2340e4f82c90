//! The relay closes turns on time.

use phalanx_net::{Delay, Late, sim::Direction};

use crate::harness::{Match, link, numbered, seconds, under};

#[test]
fn a_bad_link_hurts_only_its_owner() {
    let [calm, troubled] = ["good", "awful"].map(|last| {
        Match::with(under(Late::Defer), &["good", "good", "good", last], 20, 2400, 1).chatty(2300).complete()
    });
    for seat in 0..3 {
        let (calm, troubled) = (calm.stats(seat), troubled.stats(seat));
        assert!(troubled.mean_delay < calm.mean_delay.mul_f64(1.05), "{calm:?} {troubled:?}");
        assert!(troubled.stall_share() < 0.005 && troubled.speed > 0.999, "{troubled:?}");
    }
    assert!(troubled.stats(3).mean_delay > 2 * troubled.stats(0).mean_delay);
    assert!(troubled.stats(3).stall_share() < 0.02, "{:?}", troubled.stats(3));
}

#[test]
fn late_commands_run_once_and_in_order_while_the_others_play_on() {
    let mut game = Match::with(under(Late::Defer), &["lan", "good"], 20, 400, 2).chatty(300);
    game.run_for(5);
    game.network.cut(1, Direction::Up, seconds(4));
    let game = game.complete();
    assert_eq!(game.players[0].game_loop.notes_from(1), numbered((0..300).step_by(3)));
    assert_eq!((game.stats(0).stalls, game.stats(1).commands_run), (0, 100));
    let on_time = game.players[0]
        .game_loop
        .ran()
        .into_iter()
        .filter(|(turn, sender, _)| sender.0 == 1 && (110..175).contains(turn));
    assert_eq!(on_time.count(), 0);
}

#[test]
fn a_fixed_delay_is_the_least_that_a_command_waits() {
    let game = Match::with(under(Late::Defer), &["lan", "lan"], 20, 100, 2).configure(|it| it.delay = Delay::Turns(7));
    let ran = game.chatty(80).complete().players[0].game_loop.ran();
    assert_eq!(ran.len(), 2 * 27);
    for (turn, _, note) in ran {
        assert_eq!(note, (turn - 7).to_le_bytes());
    }
}

#[test]
fn the_playout_buffer_follows_its_own_link() {
    let mut game = Match::with(under(Late::Defer), &["20ms", "20ms"], 20, 4000, 2);
    let mut delays = Vec::new();
    for text in ["20ms", "200ms~40ms", "20ms"] {
        game.network.set_link(1, Direction::Down, link(text));
        game.run_for(40);
        delays.push([game.stats(0).delay_turns, game.stats(1).delay_turns]);
    }
    assert_eq!(delays, [[1, 1], [1, 6], [1, 1]]);
}
