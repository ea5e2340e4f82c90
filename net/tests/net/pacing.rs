//! Clocks and datagram rates.

use std::time::Duration;

use phalanx_net::sim::Direction;

use crate::harness::Match;

#[test]
fn drifting_clocks_stay_in_step_without_more_delay() {
    let mut game = Match::new(&["40ms", "40ms", "40ms"], 20, 6000, 0).chatty(5900);
    game.network.set_clock_drift(1, 500);
    game.network.set_clock_drift(2, -500);
    let game = game.complete();
    for seat in 0..3 {
        let stats = game.stats(seat);
        assert_eq!((stats.stalls, stats.delay_turns), (0, 2), "{stats:?}");
    }
}

#[test]
fn turns_begin_evenly_on_an_uneven_link() {
    let game = Match::new(&["host", "poor"], 20, 1200, 3).chatty(1100).complete();
    let gaps = game.players[1].game_loop.began_at.windows(2).map(|pair| pair[1] - pair[0]);
    let uneven = gaps.filter(|gap| gap.abs_diff(Duration::from_millis(50)) > Duration::from_millis(2)).count();
    assert!(uneven < 24, "{uneven}");
}

#[test]
fn a_duel_stays_smooth_on_one_and_a_half_datagrams_a_turn() {
    for (link, rate) in [("good", 20), ("awful", 20), ("poor", 60), ("shifting", 60)] {
        let turns = 150 * rate;
        let game = Match::new(&["host", link], rate, turns, 1).chatty(turns - 100).complete();
        for seat in 0..2 {
            let (stats, up) = (game.stats(seat), game.network.traffic(seat, Direction::Up));
            assert!(stats.stall_share() < 0.01 && stats.speed >= 0.99, "{link} at {rate} Hz: {stats:?}");
            assert!(up.packets * 2 <= u64::from(turns) * 3, "{link} at {rate} Hz: {up:?}");
        }
    }
}

#[test]
fn one_seed_gives_one_match() {
    let [first, again, other] =
        [7, 7, 8].map(|seed| Match::new(&["awful", "poor"], 20, 300, seed).chatty(250).complete());
    assert_eq!(first.players[1].game_loop.began_at, again.players[1].game_loop.began_at);
    assert_ne!(first.players[1].game_loop.began_at, other.players[1].game_loop.began_at);
}
