//! Queued orders and patrols.

use phalanx_rts::{MAX_QUEUED_ORDERS, Order, Refusal, UnitId};

use super::helpers::*;

/// The indexes of the places that a unit comes near, in order, over some turns.
fn visits(game: &mut Match, id: u32, places: &[Place], within: f64, turns: u32) -> Vec<usize> {
    let mut visits = Vec::new();
    for _ in 0..turns {
        game.run(1);
        visits.extend(places.iter().position(|place| distance(game.at(id), *place) < within));
    }
    visits.dedup();
    visits
}

#[test]
fn a_group_takes_its_waypoints_in_order_round_walls_and_then_holds() {
    let stops = [(50.0, 8.0), (12.0, 40.0), (50.0, 40.0)];
    let mut game = Match::new(divided(64, 48, 30..32, &[(22, 4)]), vec![army(0, "soldier", 40, (10.0, 8.0))]);
    for stop in stops.iter() {
        game.then(0, 0..40, go(*stop));
    }
    game.then(0, 0..40, Order::Hold);
    assert_eq!(visits(&mut game, 17, &stops, 6.0, 1300), [0, 1, 2]);
    assert!(
        game.world().units().all(|it| it.order == Some(Order::Hold) && distance(place(it.position), stops[2]) < 7.0)
    );
}

#[test]
fn a_plain_order_clears_the_queue_of_its_units_alone() {
    let mut game = Match::new(open(64, 48), vec![army(0, "soldier", 2, (10.0, 8.0))]);
    for stop in [(30.0, 8.0), (30.0, 30.0)].iter() {
        game.then(0, 0..2, go(*stop));
    }
    game.run(20);
    game.order(0, [1], go((5.5, 20.5)));
    game.finish_orders(300);
    assert!(distance(game.at(0), (30.0, 30.0)) < 1.0 && distance(game.at(1), (5.5, 20.5)) < 0.01);
}

#[test]
fn a_queue_has_a_limit() {
    let mut game = Match::new(open(64, 48), vec![army(0, "soldier", 1, (10.5, 8.5))]);
    for step in 0..MAX_QUEUED_ORDERS + 2 {
        game.then(0, [0], go((11.5 + step as f64 / 2.0, 8.5)));
    }
    game.finish_orders(400);
    assert_eq!((game.refusals(), game.at(0)), (vec![Refusal::QueueFull], (11.5 + MAX_QUEUED_ORDERS as f64 / 2.0, 8.5)));
}

#[test]
fn queued_attacks_pass_over_a_target_that_has_died() {
    let armies =
        [army(0, "tank", 1, (8.5, 8.5))].into_iter().chain([4.5, 8.5, 12.5].map(|y| army(1, "worker", 1, (16.5, y))));
    let mut game = Match::new(open(64, 16), armies.chain([army(1, "dummy", 1, (60.5, 8.5))]).collect());
    game.order(1, 1..4, Order::Hold);
    for target in [3, 3, 1] {
        game.then(0, [0], Order::Attack(UnitId(target)));
    }
    game.run_until(100, |game| game.world().unit(UnitId(3)).is_none());
    game.finish_orders(200);
    assert_eq!([1, 2].map(|id| game.world().unit(UnitId(id)).is_some()), [false, true]);
}

#[test]
fn a_worker_builds_in_turn_and_goes_back_to_gathering() {
    let armies =
        vec![army(0, "worker", 1, (14.5, 12.5)), army(0, "base", 1, (10.0, 10.0)), deposit("grove", (17.0, 10.0))];
    let mut game = Match::new(open(32, 32), armies);
    let gather = Order::Gather(point((17.0, 10.0)));
    for order in [build("house", (14.0, 16.0)), gather, gather, gather, gather, build("house", (11.0, 16.0)), gather] {
        game.then(0, [0], order);
    }
    game.run(1300);
    assert_eq!((game.refusals(), game.player(0).supply_provided, game.unit(0).order), (vec![], 26, Some(gather)));
}

#[test]
fn a_patrol_goes_round_fights_on_the_way_and_ends_when_another_order_is_queued() {
    let stops = [(8.5, 8.5), (28.5, 8.5), (18.5, 24.5)];
    let armies =
        vec![army(0, "knight", 1, stops[0]), army(1, "worker", 1, (20.5, 4.5)), army(1, "dummy", 1, (62.5, 46.5))];
    let mut game = Match::new(open(64, 48), armies);
    game.order(0, [0], Order::Patrol(point(stops[1])));
    assert_eq!(visits(&mut game, 0, &stops, 0.5, 480)[..5], [0, 1, 0, 1, 0]);
    assert_eq!(game.world().unit(UnitId(1)), None);

    game.then(0, [0], Order::Patrol(point(stops[2])));
    let round = visits(&mut game, 0, &stops, 0.5, 700);
    assert!(
        round.len() > 6 && round.windows(4).skip(1).all(|it| it[0] == it[3] && it[0] + it[1] + it[2] == 3),
        "{round:?}"
    );
    game.then(0, [0], go((2.5, 40.5)));
    game.finish_orders(500);
    assert!(distance(game.at(0), (2.5, 40.5)) < 0.01);
}

#[test]
fn a_patrol_that_has_ended_does_not_merge_into_a_later_one() {
    let stops = [(8.5, 8.5), (28.5, 8.5), (8.5, 28.5), (28.5, 28.5)];
    let mut game = Match::new(open(40, 40), vec![army(0, "knight", 1, stops[0])]);
    for it in [Order::Patrol(point(stops[1])), go(stops[2]), Order::Patrol(point(stops[3]))] {
        game.then(0, [0], it);
    }
    assert_eq!(visits(&mut game, 0, &stops, 0.5, 600)[..8], [0, 1, 0, 2, 3, 2, 3, 2]);
}

#[test]
fn a_queued_leg_learns_that_a_building_has_gone() {
    let armies = vec![army(0, "knight", 1, (4.5, 9.5)), army(0, "worker", 1, (34.5, 11.5))];
    let mut game = Match::new(divided(64, 20, 30..34, &[(8, 2)]), armies);
    game.order(0, [1], build("house", (33.0, 9.0)));
    game.run(10);
    game.order(0, [0], Order::Patrol(point((55.5, 9.5))));
    game.run(160);
    game.attempt(0, [2], Order::Cancel(None)).unwrap();
    game.run_until(400, |game| game.at(0).0 > 55.0);
}

#[test]
fn one_builders_refusal_leaves_anothers_queued_order() {
    let armies = vec![army(0, "worker", 2, (8.5, 8.5)), army(1, "dummy", 1, (14.5, 8.5))];
    let mut game = Match::new(open(64, 32), armies);
    game.order(0, [0], build("house", (14.0, 8.0)));
    game.order(0, [1], go((8.5, 30.5)));
    game.then(0, [1], build("house", (14.0, 8.0)));
    game.run_until(60, |game| game.refusals() == [Refusal::Blocked]);
    game.order(1, [2], go((60.0, 8.0)));
    game.run_until(300, |game| game.all("house").len() == 1);
}
