//! What each order does about enemies, and how a match ends.

use phalanx_engine::{
    Game, Outcome, PlayerId,
    rts::{Event, Order, UnitId},
};

use super::helpers::*;

const DUMMY_HP: i32 = 1_000_000;

/// A unit of player 0, and a harmless enemy this many cells to its right that holds its ground.
fn facing(name: &str, apart: f64, rate: u32) -> Match {
    let armies = vec![army(0, name, 1, (10.5, 16.5)), army(1, "dummy", 1, (10.5 + apart, 16.5))];
    let mut game = Match::start(&setup(open(64, 32), rules(), armies, rate));
    game.order(1, [1], Order::Hold);
    game
}

fn fight(game: &mut Match, limit: u32) -> Option<Outcome> {
    game.run_until(limit, |game| game.sim.is_over());
    game.world().outcome()
}

#[test]
fn strikes_follow_the_reload_time_at_every_rate() {
    for rate in [5, 20, 60, 120] {
        let mut game = facing("tank", 6.0, rate);
        game.run(10 * rate);
        assert_eq!(game.unit(1).hp, DUMMY_HP - 5 * 40, "at {rate} Hz");
    }
}

#[test]
fn repeating_an_order_does_not_reload() {
    let mut game = facing("tank", 6.0, 20);
    for _ in 0..80 {
        game.order(0, [0], Order::Attack(UnitId(1)));
        game.run(1);
    }
    assert_eq!(game.unit(1).hp, DUMMY_HP - 2 * 40);
}

#[test]
fn hold_strikes_only_within_range_and_never_moves() {
    for (apart, strikes) in [(6.0, true), (6.01, false)] {
        let mut game = facing("soldier", apart, 20);
        game.order(0, [0], Order::Hold);
        game.run(40);
        assert_eq!((game.at(0), game.unit(1).hp < DUMMY_HP), ((10.5, 16.5), strikes), "{apart} cells apart");
    }
}

#[test]
fn stop_ends_a_hold_and_chases_only_within_sight() {
    for (apart, chases) in [(8.0, true), (8.01, false)] {
        let mut game = facing("knight", apart, 20);
        game.order(0, [0], Order::Hold);
        game.run(10);
        game.order(0, [0], Order::Stop);
        game.run(60);
        assert_eq!((game.at(0) != (10.5, 16.5), game.unit(1).hp < DUMMY_HP), (chases, chases), "{apart} cells apart");
    }
}

#[test]
fn stop_and_hold_end_a_march_at_once() {
    for order in [Order::Stop, Order::Hold] {
        let mut game = facing("soldier", 50.0, 20);
        game.order(0, [0], go((40.0, 16.5)));
        game.run(20);
        let stopped_at = game.at(0);
        game.order(0, [0], order);
        game.run(20);
        assert_eq!((game.at(0), game.busy()), (stopped_at, 0));
    }
}

#[test]
fn a_move_ignores_enemies() {
    let mut game = facing("soldier", 15.0, 20);
    game.order(0, [0], go((50.0, 19.0)));
    game.finish_orders(220);
    assert_eq!(game.unit(1).hp, DUMMY_HP);
}

#[test]
fn an_attack_move_fights_on_the_way_and_then_goes_on() {
    let armies = [army(0, "knight", 5, (5.0, 16.0)), army(1, "soldier", 2, (30.0, 20.0))];
    let mut game = Match::new(open(99, 32), [&armies[..], &[army(1, "dummy", 1, (95.0, 2.0))]].concat());
    game.order(0, 0..5, charge((60.0, 16.0)));
    game.finish_orders(500);
    assert_eq!([0, 1].map(|player| game.world().units_of(PlayerId(player))), [5, 1]);
    assert!((0..5).all(|id| distance(game.at(id), (60.0, 16.0)) < 3.0));
}

#[test]
fn an_attack_passes_nearer_enemies_follows_its_target_round_walls_and_ends_with_it() {
    let armies =
        vec![army(0, "knight", 3, (5.0, 5.0)), army(1, "dummy", 1, (9.0, 5.0)), army(1, "tank", 1, (40.0, 5.0))];
    let mut game = Match::new(divided(200, 48, 30..32, &[(40, 3)]), armies);
    game.order(0, 0..3, Order::Attack(UnitId(4)));
    game.order(1, [4], go((195.0, 5.0)));
    game.finish_orders(1500);
    assert_eq!((game.world().unit(UnitId(4)), game.unit(3).hp), (None, DUMMY_HP));
}

#[test]
fn strikes_cross_a_wall_but_nobody_chases_through_one() {
    let armies =
        vec![army(0, "knight", 1, (8.5, 4.5)), army(0, "soldier", 1, (8.5, 6.5)), army(1, "dummy", 1, (13.5, 5.5))];
    let mut game = Match::new(divided(32, 32, 10..12, &[(28, 2)]), armies);
    game.run(30);
    assert_eq!((game.at(0), game.unit(2).hp), ((8.5, 4.5), DUMMY_HP - 2 * 6));
}

#[test]
fn an_attack_on_an_island_waits_at_the_shore_without_searching_again() {
    let armies = vec![army(0, "knight", 30, (8.0, 8.0)), army(1, "dummy", 1, (55.5, 20.5))];
    let mut game = Match::new(divided(64, 32, 30..40, &[]), armies);
    game.order(0, 0..30, Order::Attack(UnitId(30)));
    for _ in 0..400 {
        game.run(1);
        assert_eq!(game.world().routes_pending(), 0);
    }
    assert!((0..30).all(|id| distance(game.at(id), (29.5, 20.5)) < 8.0), "{:?}", game.places());
}

#[test]
fn damage_lands_at_once_so_equals_draw() {
    for (name, apart) in [("soldier", 4.0), ("soldier", 8.0), ("knight", 7.0), ("tank", 10.0)] {
        let armies = vec![army(0, name, 1, (10.5, 10.5)), army(1, name, 1, (10.5 + apart, 10.5))];
        let mut game = Match::new(open(32, 32), armies);
        assert_eq!(fight(&mut game, 400), Some(Outcome::Draw), "{name}s {apart} cells apart");
        assert_eq!(game.sim.events().len(), 2);
    }
}

#[test]
fn a_unit_dies_once_however_hard_it_is_struck() {
    let keys = "radius = 0.5\nspeed = 0\nhp = 1\ndamage = 1000000000\nrange = 32\nreload = 0";
    let armies = vec![army(0, "knight", 1, (30.5, 8.5)), army(1, "tower", 9, (8.0, 8.0))];
    let mut game = Match::start(&setup(open(40, 16), rules_with("tower", keys), armies, 20));
    assert_eq!(fight(&mut game, 1), Some(Outcome::Winner(PlayerId(1))));
    assert!(matches!(game.sim.events(), [Event::Died(unit)] if unit.id == UnitId(0) && unit.hp == 0));
}

#[test]
fn the_last_player_with_units_wins_and_a_lone_player_never_does() {
    let armies =
        vec![army(0, "knight", 1, (20.0, 8.0)), army(1, "knight", 1, (50.0, 8.0)), army(3, "tank", 4, (8.0, 8.0))];
    let mut game = Match::new(open(64, 16), armies);
    game.order(3, 2..6, charge((60.0, 8.0)));
    game.run_until(200, |game| game.world().units_of(PlayerId(0)) == 0);
    assert_eq!(game.world().outcome(), None);
    assert_eq!(fight(&mut game, 400), Some(Outcome::Winner(PlayerId(3))));

    let mut alone = Match::new(open(16, 16), vec![army(1, "knight", 1, (8.0, 8.0))]);
    alone.run(5);
    assert!(!alone.sim.is_over());
}

#[test]
fn the_larger_army_wins_from_either_seat_and_side() {
    for (strong, x) in [(0, 12.0), (1, 12.0), (0, 68.0), (1, 68.0)] {
        let mixed = |player, scale: u32, x| {
            [("tank", 1), ("soldier", 12), ("knight", 7)].map(|(name, n)| army(player, name, n * scale, (x, 20.0)))
        };
        let armies = [mixed(strong, 5, x), mixed(1 - strong, 4, 80.0 - x)].concat();
        let mut game = Match::new(open(80, 40), armies);
        while !game.sim.is_over() {
            assert!(game.sim.next_turn() < 2000, "the battle never ends");
            if game.sim.next_turn().is_multiple_of(100) {
                let units: Vec<_> = game.world().units().collect();
                for unit in [units[0], units[units.len() - 1]] {
                    game.order(1 - unit.player.0, 0..180, charge(place(unit.position)));
                }
            }
            game.run(1);
        }
        assert_eq!(game.world().outcome(), Some(Outcome::Winner(PlayerId(strong))));
    }
}
