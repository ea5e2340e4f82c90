//! Lone units and small groups against the ground.

use phalanx_rts::{Cell, Order};

use super::helpers::*;

#[test]
fn a_soldier_walks_four_cells_a_second_at_every_rate() {
    for rate in [5, 20, 60, 120] {
        for goal in [(90.5, 10.5), (70.5, 90.5)] {
            let mut game = Match::start(&setup(open(99, 99), rules(), vec![army(0, "soldier", 1, (10.5, 10.5))], rate));
            game.order(0, [0], go(goal));
            game.run(10 * rate);
            let walked = distance(game.at(0), (10.5, 10.5));
            assert!((walked - 40.0).abs() < 0.05, "{walked} cells in 10 s at {rate} Hz");
        }
    }
}

#[test]
fn a_lone_unit_walks_straight_and_arrives_exactly() {
    let start = (40.5, 40.5);
    for goal in [(70.25, 51.0), (3.0, 44.5), (40.5, 2.0625), (12.0, 77.75), (40.625, 40.5), start] {
        for (name, rate) in [("soldier", 20), ("tank", 120), ("knight", 5)] {
            let mut game = Match::start(&setup(open(80, 80), rules(), vec![army(0, name, 1, start)], rate));
            game.order(0, [0], go(goal));
            game.run_until(20 * rate, |game| {
                let detour = distance(start, game.at(0)) + distance(game.at(0), goal) - distance(start, goal);
                assert!(detour < 0.001, "{name} strays to {:?} on the way to {goal:?}", game.at(0));
                game.busy() == 0
            });
            assert!(distance(game.at(0), goal) < 0.001, "{name} stops at {:?}, not {goal:?}", game.at(0));
        }
    }
}

#[test]
fn mazes_one_cell_wide_are_walked_alone_and_in_groups() {
    for (seed, count, rate) in [(1, 1, 20), (2, 1, 5), (3, 1, 120), (4, 5, 20), (5, 30, 20), (6, 12, 5), (7, 12, 60)] {
        let mut game = Match::start(&setup(maze(12, seed), rules(), vec![army(0, "soldier", count, (1.5, 1.5))], rate));
        game.order(0, 0..count, go((23.5, 23.5)));
        game.finish_orders(150 * rate);
        let mut finder = phalanx_rts::RouteFinder::new(&game.setup.game.map);
        for unit in game.world().units() {
            let left = finder.walk(Cell::of(unit.position), Cell::new(23, 23)).unwrap().len() as u32 / 4;
            assert!(left <= 2 * (count - 1), "in maze {seed}, {unit:?} stops {left} cells short");
        }
    }
}

#[test]
fn a_group_files_through_a_corridor_one_cell_wide() {
    let mut game = Match::new(divided(80, 32, 25..55, &[(16, 1)]), vec![army(0, "soldier", 60, (12.0, 16.0))]);
    game.order(0, 0..60, go((68.0, 16.0)));
    game.finish_orders(1500);
    assert!(game.places().iter().all(|at| distance(*at, (68.0, 16.0)) < 8.0), "{:?}", game.places());
}

#[test]
fn a_large_unit_takes_the_far_gap_that_it_fits() {
    let armies = vec![army(0, "tank", 1, (10.5, 9.5)), army(0, "soldier", 1, (14.5, 9.5))];
    let mut game = Match::new(divided(64, 64, 30..34, &[(8, 2), (50, 3)]), armies);
    game.order(0, 0..2, go((54.0, 9.0)));
    let mut lowest = [0.0f64; 2];
    game.run_until(1000, |game| {
        lowest = [0, 1].map(|id| lowest[id].max(game.at(id as u32).1));
        game.busy() == 0
    });
    assert!(lowest[0] > 50.0 && lowest[1] < 12.0, "{lowest:?}");
    assert!(game.places().iter().all(|at| distance(*at, (54.0, 9.0)) < 3.0));
}

#[test]
fn a_large_unit_stops_before_a_gap_that_it_does_not_fit() {
    let mut game = Match::new(divided(64, 32, 30..34, &[(15, 2)]), vec![army(0, "tank", 1, (10.5, 9.5))]);
    game.order(0, [0], go((54.0, 16.0)));
    game.finish_orders(300);
    assert!(distance(game.at(0), (29.0, 16.0)) < 1.5, "{:?}", game.at(0));
}

#[test]
fn a_point_off_the_map_means_the_nearest_edge() {
    for (goal, end) in [((-500.0, 10.5), (0.5, 10.5)), ((32_767.0, 32_767.0), (31.5, 31.5))] {
        let mut game = Match::new(open(32, 32), vec![army(0, "soldier", 1, (16.5, 16.5))]);
        game.order(0, [0], go(goal));
        game.finish_orders(200);
        assert!(distance(game.at(0), end) < 0.01, "{:?}", game.at(0));
    }
}

#[test]
fn extreme_bodies_and_speeds_arrive_without_entering_walls() {
    for (radius, speed, rate) in
        [(0.25, 32, 5), (3.0, 32, 5), (0.25, 32, 120), (3.0, 4, 20), (0.5, 32, 5), (1.5, 9, 20)]
    {
        let keys = format!("radius = {radius}\nspeed = {speed}\nhp = 1\ndamage = 0\nrange = 0\nreload = 0");
        let mut map = divided(128, 80, 60..61, &[(60, 7)]);
        paint(&mut map, 80..81, 30..80, false);
        let mut game =
            Match::start(&setup(map, rules_with("odd", &keys), vec![army(0, "odd", 12, (20.0, 20.0))], rate));
        game.order(0, 0..12, go((105.0, 55.0)));
        game.finish_orders(100 * rate);
        game.settle(20 * rate);
        let farthest = game.places().iter().map(|at| distance(*at, (105.0, 55.0))).fold(0.0, f64::max);
        assert!(farthest < 7.0 * radius + 1.0, "radius {radius}, speed {speed}, {rate} Hz: {farthest} cells off");
    }
}

#[test]
fn the_slowest_unit_moves_at_the_highest_rate_and_a_tower_never_does() {
    for (speed, end) in [(0.125, 6.5), (0.0, 5.5)] {
        let keys = format!("radius = 0.5\nspeed = {speed}\nhp = 1\ndamage = 0\nrange = 0\nreload = 0");
        let mut game =
            Match::start(&setup(open(16, 16), rules_with("odd", &keys), vec![army(0, "odd", 1, (5.5, 5.5))], 120));
        game.order(0, [0], go((6.5, 5.5)));
        game.finish_orders(9 * 120);
        assert_eq!(game.at(0), (end, 5.5));
    }
}

#[test]
fn the_largest_values_work_in_the_corners_of_the_largest_map() {
    let keys = "radius = 3\nspeed = 32\nhp = 1000000000\ndamage = 1000000000\nrange = 32\nreload = 60\nsight = 32";
    let corners = [(0.0, 0.0), (4095.9, 4095.9), (4095.9, 0.0), (0.0, 4095.9)];
    let armies = (0..4).map(|player| army(player, "titan", 5, corners[usize::from(player)])).collect();
    let mut game = Match::start(&setup(open(4096, 4096), without_fog(rules_with("titan", keys)), armies, 5));
    for player in 0..4 {
        game.order(player, 0..20, go(corners[usize::from(player ^ 1)]));
    }
    game.finish_orders(1100);
    for unit in game.world().units() {
        assert!(distance(place(unit.position), corners[unit.player.index() ^ 1]) < 30.0, "{unit:?}");
    }

    game.order(0, 0..5, Order::Attack(phalanx_rts::UnitId(10)));
    game.run_until(800, |game| game.world().units_alive() < 20);
    assert!(game.world().units_alive() > 10 && game.world().units().all(|unit| unit.hp == 1_000_000_000));
}

#[test]
fn an_attack_over_open_ground_is_a_straight_charge_from_its_first_turn() {
    let (start, target) = ((10.2, 10.9), (16.9, 13.1));
    for wait in 0..8 {
        let mut game = Match::new(open(40, 40), vec![army(0, "knight", 1, start), army(1, "worker", 1, target)]);
        game.order(0, [0], Order::Hold);
        game.order(1, [1], Order::Hold);
        game.run(1 + wait);
        let (start, target) = (game.at(0), game.at(1));
        game.order(0, [0], Order::Attack(phalanx_rts::UnitId(1)));
        for _ in 0..8 {
            game.step();
            let detour = distance(start, game.at(0)) + distance(game.at(0), target) - distance(start, target);
            assert!(game.at(0) != start && detour < 0.0001, "it strays to {:?}", game.at(0));
        }
    }
}
