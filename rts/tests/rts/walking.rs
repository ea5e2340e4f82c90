//! Detours, patrols and ground that a team has not seen, on every stage.

use phalanx_rts::{Order, Refusal, Rules};

use super::{helpers::*, stage::*};

#[test]
fn an_army_takes_another_door_when_one_is_held() {
    for stage in stages(96) {
        // The far door lies outside the corridor of the first route.
        for (holder, door) in [((0, "knight"), 14), ((0, "knight"), 80), ((1, "dummy"), 14)] {
            let walls = [(20..21, 0..10), (20..21, 11..door), (20..21, door + 1..96)];
            let armies = vec![army(holder.0, holder.1, 1, (20.5, 10.5)), army(0, "dummy", 12, (8.5, 8.5))];
            let mut game = stage.start(&walls, rules(), armies);
            game.order(holder.0, [0], Order::Hold);
            game.order(0, 1..13, go(stage.at((32.5, 8.5))));
            game.play_seconds(if door == 14 { 30.0 } else { 70.0 });
            let places = Vec::from_iter((1..13).map(|id| stage.place_of(&game, id)));
            assert!(
                places.iter().all(|at| distance(*at, (32.5, 8.5)) < 5.0),
                "{places:?} with door {door} on {stage:?}"
            );
        }
    }
}

#[test]
fn one_who_queues_behind_stuck_tanks_takes_a_door_that_they_do_not_fit() {
    let places = [(27.5, 9.5), (14.5, 9.5), (12.0, 9.5), (9.5, 9.5)];
    let armies = places.into_iter().map(|at| army(0, "tank", 1, at)).chain([army(0, "soldier", 1, (2.5, 9.5))]);
    let mut map = open(50, 30);
    for rows in [0..8, 11..26, 27..30] {
        paint(&mut map, 18..30, rows, false);
    }
    let mut game = Match::new(map, armies.collect());
    game.order(0, [0], Order::Hold);
    game.order(0, 1..4, go((42.5, 8.5)));
    game.run(200);
    game.order(0, [4], go((42.5, 8.5)));
    game.run_until(1200, |game| distance(game.at(4), (42.5, 8.5)) < 1.0);
    assert!((1..4).all(|id| game.at(id).0 < 27.5));
}

#[test]
fn an_army_waits_at_its_only_door_until_the_holder_makes_way() {
    for stage in stages(40) {
        let armies = vec![army(0, "knight", 1, (20.5, 10.5)), army(0, "dummy", 5, (8.5, 8.5))];
        let mut game = stage.start(&[(20..21, 0..10), (20..21, 11..40)], rules(), armies);
        game.order(0, [0], Order::Hold);
        game.order(0, 1..6, go(stage.at((38.5, 30.5))));
        game.play_seconds(10.0);
        assert!((1..6).all(|id| stage.place_of(&game, id).0 < 20.5), "{stage:?}");
        game.order(0, [0], go(stage.at((30.0, 2.0))));
        game.play_seconds(25.0);
        assert!((1..6).all(|id| distance(stage.place_of(&game, id), (38.5, 30.5)) < 4.0), "{stage:?}");
    }
}

#[test]
fn units_abreast_do_not_wedge_in_a_door() {
    for stage in stages(40) {
        for speed in [1, 4] {
            let rules = rules_and(&format!("[units.walker]\nradius = 0.5\nspeed = {speed}\nhp = 1"));
            let mut game =
                stage.start(&[(20..21, 0..10), (20..21, 11..40)], rules, vec![army(0, "walker", 12, (15.5, 12.5))]);
            game.order(0, 0..12, go(stage.at((36.5, 20.5))));
            game.play_seconds(80.0 / f64::from(speed));
            assert!((0..12).all(|id| stage.place_of(&game, id).0 > 21.0), "speed {speed} on {stage:?}");
        }
    }
}

#[test]
fn a_patrol_stays_together_and_keeps_going() {
    for stage in stages(64) {
        let mut game = stage.start(&[], rules(), vec![army(0, "soldier", 20, (10.5, 20.5))]);
        game.order(0, 0..20, Order::Patrol(point(stage.at((50.5, 30.5)))));
        let (mut laps, mut was_far) = (0, false);
        for _ in 0..120 {
            game.play_seconds(1.0);
            let xs = Vec::from_iter((0..20).map(|id| stage.place_of(&game, id).0));
            let (least, most) = (xs.iter().copied().fold(f64::MAX, f64::min), xs.iter().copied().fold(0.0, f64::max));
            assert!(most - least < 14.0, "from {least} to {most} on {stage:?}");
            laps += u32::from(std::mem::replace(&mut was_far, least > 30.0) && !was_far);
        }
        assert!(laps >= 4, "{laps} on {stage:?}");
    }
}

#[test]
fn the_fast_of_a_patrol_wait_for_the_slow_at_each_end() {
    for stage in stages(64) {
        let mut game =
            stage.start(&[], rules(), vec![army(0, "knight", 6, (10.5, 20.5)), army(0, "tank", 2, (10.5, 25.5))]);
        game.order(0, 0..8, Order::Patrol(point(stage.at((40.5, 20.5)))));
        for _ in 0..100 {
            game.play_seconds(1.0);
            assert!(distance(game.at(0), game.at(7)) < 20.0, "{stage:?}");
        }
    }
}

#[test]
fn a_route_goes_round_a_building_only_once_it_is_seen() {
    for stage in stages(64) {
        let mut game =
            stage.start(&[], rules(), vec![army(0, "dummy", 1, (4.5, 32.0)), army(1, "base", 1, (40.0, 32.0))]);
        game.order(0, [0], go(stage.at((60.5, 32.0))));
        game.play_seconds(5.0);
        assert!((stage.place_of(&game, 0).1 - 32.0).abs() < 0.01, "{stage:?}");
        game.play_seconds(10.5);
        assert!(distance(stage.place_of(&game, 0), (60.5, 32.0)) < 0.1, "{stage:?}");
    }
}

#[test]
fn a_teleport_onto_an_unseen_building_lands_in_front_of_it() {
    let rules = || {
        Rules::from_toml(&format!(
            "{}\n[units.imp]\nradius = 0.5\nspeed = 4\nhp = 9\nteleport = {{ range = 30, reload = 0 }}",
            Rules::BUILT_IN_TOML
        ))
    };
    for stage in stages(48) {
        let mut game =
            stage.start(&[], rules().unwrap(), vec![army(0, "imp", 1, (4.5, 24.5)), army(1, "base", 1, (30.0, 24.0))]);
        let jump = Order::Teleport(point(stage.at((30.5, 24.5))));
        assert_eq!(game.attempt(0, [0], jump), Ok(()));
        assert!(distance(stage.place_of(&game, 0), (27.5, 24.5)) < 0.6, "{stage:?}");
        game.play_seconds(1.0);
        assert_eq!(game.attempt(0, [0], jump), Err(Refusal::Blocked));
    }
}

#[test]
fn an_army_finds_the_door_that_is_left_and_a_goal_on_which_a_friend_stands() {
    for stage in stages(48) {
        let holders = [(20.5, 10.5), (20.5, 18.5), (24.5, 10.5)].map(|at| army(0, "knight", 1, at));
        let walls = [(20..21, 0..10), (20..21, 11..18), (20..21, 19..48)];
        for (leaver, goal) in [(0, (44.5, 14.5)), (1, (44.5, 14.5)), (1, (24.5, 10.5))] {
            let mut game = stage.start(&walls, rules(), [&holders[..], &[army(0, "dummy", 4, (10.5, 8.5))]].concat());
            game.order(0, 0..3, Order::Hold);
            game.order(0, 3..7, go(stage.at(goal)));
            game.play_seconds(if goal.0 > 40.0 { 20.0 } else { 0.5 });
            game.order(0, [leaver], go(stage.at((30.0, 44.0))));
            game.play_seconds(25.0);
            assert!((3..7).all(|id| stage.place_of(&game, id).0 > 21.0), "{leaver} and {goal:?} on {stage:?}");
        }
    }
}

#[test]
fn separate_patrols_to_one_point_do_not_wait_for_each_other() {
    let mut game =
        Match::new(open(128, 16), vec![army(0, "soldier", 1, (110.5, 8.5)), army(0, "soldier", 1, (4.5, 8.5))]);
    for id in 0..2 {
        game.order(0, [id], Order::Patrol(point((120.5, 8.5))));
    }
    game.play_seconds(5.0);
    assert!(game.at(0).0 < 114.0, "{:?}", game.at(0));
}

#[test]
fn units_that_step_to_and_fro_before_a_holder_find_the_other_door() {
    for (rate, seed) in [10, 20, 60].into_iter().flat_map(|rate| (0..16).map(move |seed| (rate, seed))) {
        let armies = vec![army(0, "knight", 1, (20.5, 10.5)), army(0, "dummy", 1 + seed % 4, (10.5, 8.5))];
        let mut setup = setup(divided(48, 48, 20..21, &[(10, 1), (18, 1)]), rules(), armies, rate);
        setup.seed = seed.into();
        let mut game = Match::start(&setup);
        game.order(0, [0], Order::Hold);
        game.order(0, 1..2 + seed % 4, go((44.5, 14.5)));
        game.play_seconds(20.0);
        assert!(game.places()[1..].iter().all(|at| at.0 > 21.0), "{:?} at {rate} Hz with seed {seed}", game.places());
    }
}
