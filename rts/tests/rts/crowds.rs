//! Units among other units.

use phalanx_rts::Order;

use super::helpers::*;

/// Every order ends, and everyone comes to a complete rest, spread out within `radius` of the goal.
#[track_caller]
fn assert_gathers(game: &mut Match, goal: Place, radius: f64, turns: u32) {
    game.finish_orders(turns);
    game.settle(600);
    let farthest = game.places().iter().map(|at| distance(*at, goal)).fold(0.0, f64::max);
    assert!(farthest < radius, "a unit rests {farthest} cells from the goal");
    assert!(game.tightest() > 0.6, "two units rest at {} of their width", game.tightest());
}

#[test]
fn a_group_crosses_open_ground_at_nearly_full_speed() {
    for rate in [5, 20, 60, 120] {
        let mut game = Match::start(&setup(open(96, 48), rules(), vec![army(0, "soldier", 200, (15.0, 20.0))], rate));
        game.order(0, 0..200, go((75.0, 28.0)));
        assert_gathers(&mut game, (75.0, 28.0), 11.0, 24 * rate);
    }
}

#[test]
fn a_thousand_units_pass_a_gap_and_rest_spread_out() {
    let mut game = Match::new(divided(128, 64, 62..66, &[(30, 4)]), vec![army(0, "soldier", 1000, (30.0, 32.0))]);
    game.order(0, 0..1000, go((100.0, 32.0)));
    assert_gathers(&mut game, (100.0, 32.0), 25.0, 3000);
}

#[test]
fn the_first_through_a_gap_do_not_plug_it_when_the_goal_is_close_behind() {
    let mut game = Match::new(divided(96, 48, 42..46, &[(22, 4)]), vec![army(0, "soldier", 500, (20.0, 24.0))]);
    game.order(0, 0..500, go((61.0, 24.0)));
    game.finish_orders(1600);
    assert!(game.places().iter().filter(|at| at.0 < 46.0).count() < 5);
}

#[test]
fn a_mixed_group_passes_a_gap() {
    let armies = [("tank", 10), ("soldier", 120), ("knight", 70)].map(|(name, n)| army(0, name, n, (15.0, 24.0)));
    let mut game = Match::new(divided(96, 48, 46..50, &[(22, 4)]), armies.into());
    game.order(0, 0..200, go((75.0, 24.0)));
    assert_gathers(&mut game, (75.0, 24.0), 14.0, 1500);
}

#[test]
fn a_group_spreads_along_a_wall_and_a_corridor() {
    let mut game = Match::new(divided(96, 48, 70..72, &[]), vec![army(0, "soldier", 200, (15.0, 20.0))]);
    game.order(0, 0..200, go((69.5, 24.0)));
    assert_gathers(&mut game, (69.5, 24.0), 16.0, 1200);

    let mut game = Match::new(divided(96, 48, 30..96, &[(22, 4)]), vec![army(0, "soldier", 100, (15.0, 20.0))]);
    game.order(0, 0..100, go((65.0, 24.0)));
    assert_gathers(&mut game, (65.0, 24.0), 22.0, 1200);
}

#[test]
fn units_sent_to_one_point_by_separate_orders_push_apart() {
    for (each, x) in [(1, 15.0), (1, 30.5), (1, 44.0), (2, 50.0), (10, 21.0), (50, 15.0)] {
        let mut game = Match::new(open(64, 64), vec![army(0, "soldier", 200, (x, 15.0))]);
        for first in (0..200).step_by(each) {
            game.order(0, first..first + each as u32, go((44.0, 44.0)));
        }
        assert_gathers(&mut game, (44.0, 44.0), 12.0, 1200);
    }
}

#[test]
fn units_ordered_to_an_island_stop_at_the_nearest_shore() {
    let mut map = open(160, 96);
    paint(&mut map, 100..160, 0..96, false);
    paint(&mut map, 120..140, 38..58, true);
    let mut game = Match::new(map, vec![army(0, "soldier", 1000, (30.0, 48.0))]);
    game.order(0, 0..1000, go((130.0, 48.0)));
    for _ in 0..200 {
        game.run(1);
        assert_eq!(game.world().routes_pending(), 0, "the search is repeated");
    }
    assert_gathers(&mut game, (99.5, 48.0), 35.0, 3000);
}

#[test]
fn a_queue_at_the_near_gap_sends_nobody_to_the_far_one() {
    let map = divided(96, 128, 46..50, &[(19, 2), (110, 10)]);
    let mut game = Match::new(map, vec![army(0, "soldier", 200, (25.0, 20.0))]);
    game.order(0, 0..200, go((75.0, 20.0)));
    game.run_until(2000, |game| {
        assert!(game.places().iter().all(|at| at.1 < 45.0));
        game.busy() == 0
    });
    assert!(game.places().iter().all(|at| at.0 > 60.0));
}

#[test]
fn friends_parked_in_a_corridor_yield() {
    for width in [1, 2, 3] {
        let armies = vec![army(0, "soldier", 10, (8.0, 16.0)), army(0, "soldier", 8 * width as u32, (40.5, 16.5))];
        let mut game = Match::new(divided(80, 32, 20..60, &[(16, width)]), armies);
        game.order(0, 0..10, go((72.0, 16.0)));
        game.finish_orders(1200);
        assert!((0..10).all(|id| game.at(id).0 > 66.0), "width {width}: {:?}", game.places());
    }
}

#[test]
fn friendly_columns_pass_head_on_in_a_corridor() {
    for width in [1, 2, 4] {
        let armies = vec![army(0, "soldier", 40, (10.0, 16.0)), army(0, "soldier", 40, (70.0, 16.0))];
        let mut game = Match::new(divided(80, 32, 25..55, &[(16, width)]), armies);
        game.order(0, 0..40, go((70.0, 16.0)));
        game.order(0, 40..80, go((10.0, 16.0)));
        game.finish_orders(2000);
        assert!((0..80).all(|id| (game.at(id).0 - 40.0) * if id < 40 { 1.0 } else { -1.0 } > 20.0), "width {width}");
    }
}

#[test]
fn enemies_on_hold_shut_a_corridor() {
    for (width, count, rate) in [(1, 1, 20), (1, 60, 20), (3, 60, 20), (3, 60, 5), (3, 60, 120)] {
        let mut armies: Vec<_> = (0..width).map(|row| army(1, "dummy", 1, (30.5, 16.5 + f64::from(row)))).collect();
        armies.push(army(0, "dummy", count, (10.0, 16.0)));
        let mut game = Match::start(&setup(divided(64, 32, 25..36, &[(16, width)]), rules(), armies, rate));
        let guards = game.places()[..width as usize].to_vec();
        game.order(1, 0..100, Order::Hold);
        game.order(0, 0..100, go((55.0, 16.0)));
        game.run(30 * rate);
        assert_eq!(game.places()[..width as usize], guards);
        let through = game.places().iter().filter(|at| at.0 > 30.5).count();
        assert_eq!(through, 0, "of {count}, at width {width} and {rate} Hz");
    }
}

#[test]
fn a_unit_walks_round_those_who_hold_in_the_open() {
    for (player, count) in [(0, 1), (1, 1), (0, 9), (1, 9), (1, 40)] {
        let armies = vec![army(0, "dummy", 1, (5.5, 16.5)), army(player, "dummy", count, (20.5, 16.5))];
        let mut game = Match::new(open(48, 32), armies);
        game.order(player, 1..=count, Order::Hold);
        game.order(0, [0], go((40.5, 16.5)));
        game.finish_orders(600);
        assert!(distance(game.at(0), (40.5, 16.5)) < 0.01, "{count} of player {player}: {:?}", game.at(0));
    }
}
