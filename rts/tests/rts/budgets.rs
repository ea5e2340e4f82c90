//! Work that exceeds a player's budget waits, in its order, and holds up nobody else.

use phalanx_engine::{Notice, PlayerId, Rng, Turn, state};
use phalanx_rts::{Event, Map, Order, Refusal};

use super::helpers::*;

fn two_armies(count: u32) -> Match {
    Match::new(open(256, 256), vec![army(0, "dummy", count, (60.0, 128.0)), army(1, "dummy", count, (200.0, 128.0))])
}

/// A peer who joins now computes the same turns.
fn assert_a_cold_copy_agrees(game: &mut Match, turns: u32) {
    let mut cold = Match::start(&game.setup);
    cold.sim.restore(&game.sim.snapshot().unwrap()).unwrap();
    for _ in 0..turns {
        assert_eq!(cold.step(), game.step());
    }
}

#[test]
fn a_flood_of_orders_runs_in_its_order_and_delays_only_its_player() {
    let mut game = two_armies(2000);
    for nth in 0..200 {
        game.order(0, 0..2000, go((f64::from(nth), 20.0)));
    }
    game.order(1, 2000..4000, go((200.0, 20.0)));
    game.step();
    assert_eq!(game.unit(2000).order, Some(go((200.0, 20.0))));
    game.order(0, 0..2000, Order::Hold);
    game.step();
    assert_a_cold_copy_agrees(&mut game, 2);
    while let waiting @ 1.. = game.world().commands_waiting(PlayerId(0)) {
        assert_eq!(game.unit(0).order, Some(go(((200 - waiting) as f64, 20.0))));
        game.step();
    }
    assert!(
        (20..40).contains(&game.sim.next_turn())
            && game.unit(0).order == Some(Order::Hold)
            && game.refusals().is_empty()
    );
}

#[test]
fn a_human_never_waits() {
    // At 600 orders a minute and the lowest rate, a turn has two. A lost datagram can bunch four.
    for count in [1, 200, 20_000] {
        let mut game = two_armies(count);
        for nth in 0..4 {
            game.order(0, 0..count, charge((f64::from(nth), 20.0)));
        }
        game.step();
        assert_eq!((game.world().commands_waiting(PlayerId(0)), game.unit(0).order), (0, Some(charge((3.0, 20.0)))));
    }
}

#[test]
fn a_full_backlog_refuses_further_orders() {
    let (mut game, mut rng) = (two_armies(2000), Rng::new(1));
    let (player, scattered) = command(0, (0..20_000).map(|_| rng.below(1 << 30)), Order::Stop);
    game.queued = vec![(player, scattered); 120];
    game.step();
    let refused = game.refusals().iter().filter(|reason| **reason == Refusal::QueueFull).count();
    assert!(refused > 0 && game.sim.state_size() < phalanx_rts::MAX_BACKLOG_BYTES + (1 << 20), "{refused}");
}

fn has_in_state(game: &Match, part: &str) -> bool {
    state::diff(&Some(game.world()), &None, usize::MAX).unwrap().iter().any(|difference| difference.path.contains(part))
}

#[test]
fn a_scattered_army_sets_out_at_once_in_parties_and_meets_at_its_goal() {
    let mut rules = rules();
    rules.types[0].speed = phalanx_engine::math::Fx::from_int(16);
    let places = cells(0..9, 0..9).map(|at| (f64::from(at.x) * 120.0 + 20.0, f64::from(at.y) * 120.0 + 20.0));
    let mut game = Match::start(&setup(
        Map::generate(1024, 3).unwrap(),
        rules,
        places.map(|at| army(0, "soldier", 2, at)).collect(),
        10,
    ));
    let (before, goal) = (game.places(), place(game.unit(80).position));
    game.order(0, 0..162, go(goal));
    game.run(2);
    assert!(has_in_state(&game, "Approach") && game.busy() > 150);
    assert!(game.places().iter().zip(before).filter(|(now, before)| distance(**now, *before) > 0.5).count() > 150);
    assert_a_cold_copy_agrees(&mut game, 20);
    for _ in 0..1200 {
        game.step();
    }
    assert!(game.busy() == 0 && game.places().iter().all(|at| distance(*at, goal) < 16.0), "{}", game.busy());
}

#[test]
fn a_long_search_goes_on_over_several_turns_even_while_the_ground_changes() {
    // Each row of sectors is one bend of a single passage, so the way leads through every region of the map.
    let mut map = open(1600, 1600);
    for y in (3..1600).step_by(4) {
        paint(&mut map, if y % 8 == 3 { 0..1598 } else { 2..1600 }, y..y + 1, false);
    }
    let armies = vec![army(0, "dummy", 1, (800.5, 1.5)), army(0, "worker", 1, (800.5, 1500.5))];
    let mut game = Match::start(&setup(map, rich(1000), armies, 20));
    game.order(0, [0], go((800.5, 1597.5)));
    game.order(0, [1], build("house", (802.0, 1501.0)));
    game.step();
    assert!(has_in_state(&game, ".nodes") && game.log.iter().any(|event| matches!(event, Event::Spawned(_))));
    assert_a_cold_copy_agrees(&mut game, 8);
    game.run(40);
    assert!(game.world().routes_pending() == 0 && game.at(0).0 > 806.0, "{:?}", game.at(0));
}

#[test]
fn builders_take_turns_to_begin_and_all_get_theirs() {
    let sites = Vec::from_iter(cells(0..6, 0..5).map(|at| (f64::from(at.x) * 8.0 + 5.0, f64::from(at.y) * 8.0 + 5.0)));
    let armies = sites.iter().map(|(x, y)| army(0, "worker", 1, (x - 1.5, y + 0.5))).collect();
    let mut game = Match::start(&setup(open(56, 48), rich(10_000), armies, 20));
    for (id, site) in (0..).zip(&sites) {
        game.order(0, [id], build("house", *site));
    }
    game.run(1);
    assert_eq!(game.all("house").len(), 5);
    game.run(6);
    assert_eq!((game.all("house").len(), game.refusals().len()), (30, 0));
}

#[test]
fn an_order_to_very_many_gates_is_spread_over_turns_and_stays_in_its_place() {
    let rules = phalanx_rts::Rules::range();
    let (gate, opened) = (rules.find("gate").unwrap(), rules.find("open-gate").unwrap());
    let armies =
        cells(0..12, 0..10).map(|at| army(0, "gate", 1, (f64::from(at.x) * 5.0 + 3.5, f64::from(at.y) * 5.0 + 3.5)));
    let mut game =
        Match::start(&setup(open(64, 64), rules, armies.chain([army(0, "runner", 1, (62.5, 62.5))]).collect(), 20));
    game.order(0, 0..120, Order::Stance(opened));
    game.order(0, [120], Order::Hold);
    let shut = |game: &Match| game.world().units().filter(|unit| unit.unit_type == gate).count();
    game.run(1);
    assert!((60..100).contains(&shut(&game)) && game.unit(120).order.is_none(), "{}", shut(&game));
    game.run(3);
    assert_eq!((shut(&game), game.unit(120).order, game.refusals().len()), (0, Some(Order::Hold), 0));
}

#[test]
fn a_defeated_players_buildings_fall_over_several_turns_unless_the_match_ends() {
    for (players, standing) in [(2, vec![0]), (3, vec![344, 88, 0])] {
        let houses =
            cells(0..30, 0..20).map(|at| army(0, "house", 1, (f64::from(at.x * 4 + 3), f64::from(at.y * 4 + 3))));
        let others = (0..players).map(|seat| army(seat, "dummy", 1, (f64::from(seat) * 40.0 + 10.5, 120.5)));
        let mut game = Match::new(open(128, 128), houses.chain(others).collect());
        for (number, standing) in (0..).zip(standing) {
            let mut turn = Turn::empty(number);
            turn.notices.extend((number == 0).then_some((PlayerId(0), Notice::Resigned)));
            game.sim.step(&turn).unwrap();
            assert_eq!((game.all("house").len(), game.army(0).len()), (standing, standing));
            game.assert_sound();
        }
    }
}
