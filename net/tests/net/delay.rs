//! The size of the delay buffer.

use std::time::Duration;

use phalanx_net::{
    Delay, Path,
    sim::{Link, LinkError},
};
use proptest::prelude::*;

use crate::harness::Match;

fn delay(latency_ms: u64, jitter_ms: u64, loss: f64, rate: u32) -> u32 {
    let path = Path::new(Duration::from_millis(latency_ms), Duration::from_millis(jitter_ms), loss);
    path.delay_turns(rate.try_into().unwrap(), 2)
}

#[test]
fn a_steady_link_needs_its_latency_in_whole_turns() {
    assert_eq!([0, 33, 34, 45, 50, 51].map(|latency| delay(latency, 0, 0.0, 60)), [0, 2, 3, 3, 3, 4]);
}

#[test]
fn a_live_client_measures_one_way_and_not_the_round_trip() {
    for link in ["45ms", "50ms"] {
        let game = Match::new(&["host", link], 60, 600, 0).chatty(500).complete();
        for stats in [game.stats(0), game.stats(1)] {
            assert_eq!((stats.delay_turns, stats.stalls), (3, 0), "{link}");
            assert!(stats.mean_delay.abs_diff(Duration::from_millis(50)) < Duration::from_millis(1), "{stats:?}");
        }
    }
}

proptest! {
    #[test]
    fn jitter_loss_and_latency_never_lower_the_delay(
        latency in 0..400u64, jitter in 0..200u64, loss in 0.0..0.6, more in 0..50u64, rate in 5..=120u32,
    ) {
        let base = delay(latency, jitter, loss, rate);
        prop_assert!(delay(latency, jitter + more, loss, rate) >= base);
        prop_assert!(delay(latency + more, jitter, loss, rate) >= base);
        prop_assert!(delay(latency, jitter, loss + more as f64 / 100.0, rate) >= base);
    }

    #[test]
    fn thirty_ms_of_jitter_at_60_hz_adds_a_turn(latency in 0..400u64) {
        prop_assert!(delay(latency, 30, 0.0, 60) > delay(latency, 0, 0.0, 60));
    }
}

#[test]
fn live_jitter_raises_the_delay() {
    let delays = ["50ms", "50ms~10ms", "50ms~30ms", "50ms~45ms"]
        .map(|link| Match::new(&["host", link], 60, 1200, 1).complete().stats(1).mean_delay);
    assert!(delays.is_sorted(), "{delays:?}");
    assert!(delays[2] >= delays[0] + Duration::from_secs(1) / 60, "{delays:?}");
}

#[test]
fn the_delay_follows_a_link_up_quickly_and_down_slowly() {
    let mut game = Match::new(&["host", "shifting"], 20, 3600, 0);
    let delays = [55, 5, 59, 16].map(|seconds| {
        game.run_for(seconds);
        game.stats(1).delay_turns
    });
    assert_eq!(delays, [1, 3, 3, 1]);
}

#[test]
fn the_delay_covers_the_way_to_the_farthest_player() {
    let game = Match::new(&["10ms", "20ms", "120ms"], 20, 200, 0).complete();
    assert_eq!([0, 1, 2].map(|seat| (game.stats(seat).delay_turns, game.stats(seat).stalls)), [(3, 0); 3]);
}

#[test]
fn extra_copies_buy_less_delay_on_a_lossy_link() {
    let [one, four] = [1, 4].map(|copies| {
        Match::new(&["host", "awful"], 20, 1200, 2).configure(|config| config.copies = copies).complete().stats(1)
    });
    assert!(four.mean_delay + Duration::from_millis(30) < one.mean_delay, "{one:?} {four:?}");
    assert!(four.stall_share() < 0.02, "{four:?}");
}

#[test]
fn too_short_a_fixed_delay_stalls_but_stays_in_step() {
    let game = Match::new(&["host", "poor"], 20, 200, 0).configure(|config| config.delay = Delay::Turns(0));
    let stats = game.chatty(190).complete().stats(1);
    assert!(stats.stall_share() > 0.9 && stats.delay_turns == 0, "{stats:?}");
}

#[test]
fn links_read_as_people_type_them() {
    assert_eq!(" 45 MS ~ 10ms , 1.0 %".parse::<Link>(), "Good".parse());
    assert!("good".parse::<Link>().is_ok());
    for bad in ["", "45", "fast", "45ms~10", "45ms,1"] {
        assert_eq!(bad.parse::<Link>(), Err(LinkError::Syntax), "{bad}");
    }
    for bad in ["-1ms", "5001ms", "1ms,101%", "nanms", "1ms~infms"] {
        assert_eq!(bad.parse::<Link>(), Err(LinkError::Range), "{bad}");
    }
}
