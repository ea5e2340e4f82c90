//! Construction, and what buildings do to the ground.

use phalanx_rts::{Army, Event, Map, Order, Refusal, UnitId};

use super::helpers::*;

/// With plenty of everything, and no fog.
fn start(map: Map, armies: Vec<Army>) -> Match {
    Match::start(&setup(map, without_fog(rich(1000)), armies, 20))
}

#[test]
fn a_site_is_paid_for_on_arrival_and_rises_faster_with_more_builders() {
    for builders in [1, 3] {
        let mut game = start(open(48, 32), vec![army(0, "worker", builders, (5.5, 10.5))]);
        game.order(0, 0..builders, build("barracks", (20.4, 10.6)));
        game.run_until(100, |game| game.player(0).stock != [1000, 1000]);
        let site = game.all("barracks")[0];
        assert_eq!((place(site.position), site.hp, site.finished), ((20.5, 10.5), 80, false));
        assert!(game.sim.next_turn() > 50);
        let turns = game.finish_orders(700);
        assert!((600 / builders..600 / builders + 12).contains(&turns), "{turns} turns");
        assert!(matches!(game.log[..], [Event::Spawned(_), Event::Built(built)] if built.hp == 800 && built.finished));
        assert_eq!(game.player(0).stock, [950, 900]);
    }
}

#[test]
fn a_site_waits_for_a_builder_does_nothing_and_can_be_cancelled() {
    let mut game = start(open(48, 32), vec![army(0, "worker", 2, (5.5, 10.5)), army(1, "dummy", 1, (16.5, 10.5))]);
    game.order(0, [0], build("tower", (9.0, 10.0)));
    game.run(100);
    game.order(0, [0], go((2.0, 30.0)));
    game.run(1);
    let site = game.unit(3);
    game.run(100);
    assert_eq!((game.unit(3), game.unit(2).hp), (site, 1_000_000));

    game.attempt(0, [1], build("tower", (9.0, 10.0))).unwrap();
    game.run(60);
    assert!(game.unit(3).hp > site.hp && game.player(0).stock == [960, 900]);
    game.attempt(0, [3], Order::Cancel(None)).unwrap();
    game.finish_orders(20);
    assert_eq!((game.world().unit(UnitId(3)), &game.player(0).stock[..]), (None, &[1000, 1000][..]));
}

#[test]
fn a_bad_site_is_refused_and_costs_nothing() {
    let armies = vec![army(0, "worker", 1, (8.5, 8.5)), deposit("mine", (4.5, 4.5)), army(1, "dummy", 1, (8.5, 13.5))];
    let mut game = Match::new(divided(48, 32, 12..14, &[(20, 4)]), armies);
    let sites = [(12.0, 8.0), (6.0, 4.0), (0.0, 8.0), (30_000.0, 8.0)].map(|at| (build("house", at), Refusal::Blocked));
    let others = [(build("house", (30.0, 20.0)), Refusal::Unexplored), (build("base", (8.0, 9.0)), Refusal::Lacks(0))];
    for (order, reason) in sites.into_iter().chain(others).chain([(build("mine", (8.0, 9.0)), Refusal::Unable)]) {
        assert_eq!(game.attempt(0, [0], order), Err(reason), "{order:?}");
    }
    game.attempt(0, [0], build("house", (8.0, 13.0))).unwrap();
    game.finish_orders(40);
    assert_eq!(
        (game.refusals(), &game.player(0).stock[..]),
        (vec![Refusal::Blocked], &[100, 100][..]),
        "an enemy is on it"
    );
}

#[test]
fn of_two_orders_that_the_stock_covers_once_the_second_is_refused_on_arrival() {
    let mut game = Match::new(open(32, 32), vec![army(0, "worker", 4, (8.5, 8.5))]);
    game.order(0, 0..2, build("house", (12.0, 8.0)));
    game.order(0, 2..4, build("house", (8.0, 14.0)));
    game.finish_orders(300);
    assert_eq!((game.refusals(), game.all("house").len(), game.player(0).stock[1]), (vec![Refusal::Lacks(1)], 1, 40));
}

#[test]
fn friends_on_a_site_are_put_outside_and_can_walk_away() {
    // The site fills a dead end, so the nearest free cells for some are in the pocket behind it.
    let mut map = divided(48, 32, 20..48, &[]);
    paint(&mut map, 20..28, 14..18, true);
    let others = [army(0, "soldier", 14, (24.5, 16.5)), army(0, "tank", 1, (18.5, 15.5))];
    let mut game = start(map, [&[army(0, "worker", 1, (5.5, 16.5))][..], &others].concat());
    game.order(0, 1..16, Order::Hold);
    game.order(0, [0], build("base", (22.0, 16.0)));
    game.run_until(200, |game| !game.all("base").is_empty());
    let shut_in: Vec<_> = game.all("soldier").into_iter().filter(|it| place(it.position).0 > 20.0).collect();
    assert!(
        shut_in.iter().all(|it| place(it.position).0 > 25.0),
        "only those who stood well behind it stay: {shut_in:?}"
    );
    game.order(0, 1..16, go((6.0, 6.0)));
    game.run(300);
    assert_eq!(game.places().iter().filter(|at| distance(**at, (6.0, 6.0)) < 5.0).count(), 15 - shut_in.len());
    assert!(shut_in.len() < 8);
}

#[test]
fn a_building_that_would_leave_its_builder_nowhere_to_go_is_refused() {
    let mut map = divided(8, 8, 0..8, &[]);
    paint(&mut map, 3..5, 3..5, true);
    let mut game = start(map, vec![army(0, "worker", 1, (3.5, 3.5))]);
    assert_eq!(game.attempt(0, [0], build("house", (4.0, 4.0))), Err(Refusal::Blocked));
}

/// Ten soldiers march from (8, 9) to (60, 9), past a near gap at y = 8 and a far one at y = 56.
fn two_gaps(others: Vec<Army>, far_rows: i32) -> Match {
    let armies = [vec![army(0, "soldier", 10, (8.0, 9.0))], others].concat();
    let mut game = start(divided(72, 64, 40..44, &[(8, 2), (56, far_rows)]), armies);
    game.order(0, 0..10, go((60.0, 9.0)));
    game
}

fn assert_arrive(game: &mut Match) -> f64 {
    let mut lowest = 0.0f64;
    game.run_until(1200, |game| {
        lowest = (0..10).map(|id| game.at(id).1).fold(lowest, f64::max);
        (0..10).all(|id| !game.unit(id).is_busy())
    });
    assert!((0..10).all(|id| distance(game.at(id), (60.0, 9.0)) < 4.0), "{:?}", game.places());
    lowest
}

#[test]
fn a_march_turns_to_the_far_gap_when_a_building_shuts_the_near_one() {
    let mut game = two_gaps(vec![army(0, "worker", 1, (46.5, 16.5))], 3);
    game.order(0, [10], build("house", (43.0, 9.0)));
    assert!(assert_arrive(&mut game) > 55.0);
}

#[test]
fn a_march_turns_back_to_the_near_gap_when_the_building_in_it_falls() {
    for far_rows in [3, 0] {
        let mut game = two_gaps(vec![army(0, "worker", 1, (44.5, 10.5))], far_rows);
        game.queued.clear();
        game.order(0, [10], build("house", (43.0, 9.0)));
        game.run(10);
        game.order(0, 0..10, go((60.0, 9.0)));
        game.run(60);
        game.attempt(0, [11], Order::Cancel(None)).unwrap();
        assert!(assert_arrive(&mut game) < 30.0);
    }
}

#[test]
fn those_whom_a_building_cuts_off_stop_at_it_and_search_no_more() {
    let armies = vec![
        army(0, "soldier", 5, (8.0, 9.0)),
        army(0, "soldier", 5, (50.0, 30.0)),
        army(0, "worker", 1, (46.5, 12.5)),
    ];
    let mut game = start(divided(200, 64, 40..44, &[(8, 2)]), armies);
    game.order(0, 0..10, go((190.0, 9.0)));
    game.order(0, [10], build("house", (43.0, 9.0)));
    game.run(60);
    game.run_until(900, |game| {
        assert_eq!(game.world().routes_pending(), 0);
        game.busy() == 0
    });
    assert!(
        (0..10).all(|id| distance(game.at(id), if id < 5 { (41.0, 9.0) } else { (190.0, 9.0) }) < 6.0),
        "{:?}",
        game.places()
    );
}

#[test]
fn a_goal_that_is_built_over_moves_beside_the_building() {
    let mut game = start(open(72, 32), vec![army(0, "soldier", 1, (4.5, 9.5)), army(0, "worker", 1, (60.5, 15.5))]);
    game.order(0, [0], go((60.0, 9.0)));
    game.order(0, [1], build("base", (60.0, 9.0)));
    game.run_until(500, |game| !game.unit(0).is_busy());
    assert!(distance(game.at(0), (60.0, 9.0)) < 4.0, "{:?}", game.at(0));
}

#[test]
fn a_building_in_an_abandoned_future_leaves_no_trace() {
    let [mut straight, mut rewinding] = [(); 2].map(|()| two_gaps(vec![army(0, "worker", 1, (44.5, 10.5))], 3));
    for _ in 0..25 {
        assert_eq!(rewinding.step(), straight.step());
        let snapshot = rewinding.sim.snapshot().unwrap();
        rewinding.order(0, [10], build("house", (45.0, 9.0)));
        rewinding.run(3);
        rewinding.sim.restore(&snapshot).unwrap();
        for _ in 0..12 {
            assert_eq!(rewinding.step(), straight.step());
        }
    }
    assert!(rewinding.log.iter().any(|event| matches!(event, Event::Spawned(_))));
}

#[test]
fn an_enemy_behind_a_site_is_walled_in_and_not_moved() {
    let mut map = divided(32, 20, 20..32, &[]);
    paint(&mut map, 20..23, 10..12, true);
    let mut game = start(map, vec![army(0, "worker", 1, (18.5, 10.5)), army(1, "dummy", 1, (22.5, 10.5))]);
    game.attempt(0, [0], build("house", (21.0, 11.0))).unwrap();
    game.run(10);
    assert_eq!((game.all("house").len(), game.at(1)), (1, (22.5, 10.5)));
}
