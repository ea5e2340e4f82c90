//! What each order does about enemies, and how a match ends.

use phalanx_engine::{Game, Notice, Outcome, PlayerId, Turn, wire};
use phalanx_rts::{Event, Order, Refusal, UnitId};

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
        vec![army(0, "knight", 3, (5.0, 5.0)), army(1, "dummy", 1, (9.0, 5.0)), army(1, "soldier", 1, (40.0, 5.0))];
    let mut game = Match::start(&setup(divided(200, 48, 30..32, &[(40, 3)]), without_fog(rules()), armies, 20));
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
    let mut game = Match::start(&setup(divided(64, 32, 30..40, &[]), without_fog(rules()), armies, 20));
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
        assert_eq!(game.log.iter().filter(|event| matches!(event, Event::Died(_))).count(), 2);
    }
}

#[test]
fn a_unit_dies_once_however_hard_it_is_struck() {
    let keys = "radius = 0.5\nspeed = 0\nhp = 1\ndamage = 1000000000\nrange = 32\nreload = 0";
    let armies = vec![army(0, "knight", 1, (30.5, 8.5)), army(1, "turret", 9, (8.0, 8.0))];
    let mut game = Match::start(&setup(open(40, 16), rules_with("turret", keys), armies, 20));
    assert_eq!(fight(&mut game, 1), Some(Outcome::Winner(PlayerId(1))));
    assert!(matches!(game.log[..], [Event::Died(unit), Event::Defeated(_)] if unit.id == UnitId(0) && unit.hp == 0));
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

#[test]
fn a_strike_takes_the_share_that_the_armour_lets_through() {
    for (target, damage) in [("soldier", 24), ("knight", 40), ("house", 80), ("dummy", 40)] {
        let mut game = Match::new(open(32, 32), vec![army(0, "tank", 1, (8.5, 8.5)), army(1, target, 1, (16.5, 8.5))]);
        game.order(1, [1], Order::Hold);
        let full = game.unit(1).hp;
        game.run_until(20, |game| game.unit(1).hp < full);
        assert_eq!(game.sim.events(), [Event::Hit { attacker: UnitId(0), target: UnitId(1), damage }]);
        assert_eq!(game.unit(1).hp, full - damage as i32);
    }
}

#[test]
fn a_projectile_flies_for_its_time_and_lands_after_its_shooter_has_died() {
    for rate in [10, 20, 120] {
        let armies =
            vec![army(0, "tank", 1, (8.5, 8.5)), army(1, "dummy", 1, (15.5, 8.5)), army(2, "dummy", 1, (60.5, 8.5))];
        let mut game = Match::start(&setup(open(64, 16), rules(), armies, rate));
        let mut turn = Turn::empty(0);
        turn.notices.push((PlayerId(0), Notice::Resigned));
        game.sim.step(&turn).unwrap();
        assert_eq!(game.sim.events()[0], Event::Fired { attacker: UnitId(0), target: UnitId(1) });
        for flown in 0..rate / 2 {
            let flying: Vec<_> = game.world().projectiles(game.sim.context()).collect();
            let expected = (8.5 + 14.0 * f64::from(flown) / f64::from(rate), 8.5);
            assert!(flying.len() == 1 && distance(place(flying[0].position), expected) < 0.01, "{flying:?}");
            assert_eq!(game.unit(1).hp, DUMMY_HP);
            game.run(1);
        }
        assert_eq!((game.unit(1).hp, game.world().projectiles(game.sim.context()).count()), (DUMMY_HP - 40, 0));
    }
}

#[test]
fn splash_hits_the_enemies_near_where_it_lands_and_no_friend() {
    let others = [(1, (15.5, 8.5)), (1, (16.5, 8.5)), (1, (15.5, 9.5)), (1, (17.5, 8.5)), (0, (15.5, 7.5))];
    let armies =
        [army(0, "tank", 1, (8.5, 8.5))].into_iter().chain(others.map(|(player, at)| army(player, "dummy", 1, at)));
    let mut game = Match::new(open(32, 16), armies.collect());
    game.run(20);
    assert_eq!([1, 2, 3, 4, 5].map(|id| DUMMY_HP - game.unit(id).hp), [40, 40, 40, 0, 0]);
}

#[test]
fn a_runner_dodges_a_shell_but_not_a_shot_without_splash() {
    for (shooter, damage) in [("tank", 0), ("tower", 14)] {
        let mut game =
            Match::new(open(64, 32), vec![army(0, shooter, 1, (8.0, 8.0)), army(1, "dummy", 1, (16.0, 8.0))]);
        game.order(1, [1], go((60.0, 8.0)));
        game.run(60);
        assert_eq!(DUMMY_HP - game.unit(1).hp, damage, "{shooter}");
    }
}

#[test]
fn units_come_before_buildings_and_every_side_of_a_building_is_in_reach() {
    let armies =
        vec![army(0, "knight", 1, (12.5, 16.5)), army(1, "base", 1, (16.0, 16.0)), army(1, "dummy", 1, (12.5, 30.5))];
    let mut game = Match::new(open(32, 32), armies);
    game.run(20);
    assert_eq!(game.unit(0).target, Some(UnitId(1)));
    game.order(1, [2], go((12.5, 21.5)));
    game.run(60);
    assert_eq!(game.unit(0).target, Some(UnitId(2)));

    for (x, y) in [(10.5, 10.5), (16.0, 9.0), (21.5, 21.5), (23.0, 17.5), (11.0, 21.0)] {
        let mut game = Match::new(open(32, 32), vec![army(0, "knight", 1, (x, y)), army(1, "base", 1, (16.0, 16.0))]);
        game.run_until(50, |game| game.unit(1).hp < 1500);
    }
}

#[test]
fn allies_spare_each_other_and_win_together_though_one_has_fallen() {
    let armies = [(0, "soldier", 1, 30.0), (1, "knight", 2, 33.0), (2, "tank", 3, 8.0), (3, "soldier", 1, 36.0)];
    let mut setup =
        setup(open(64, 16), rules(), armies.map(|(seat, name, n, x)| army(seat, name, n, (x, 8.0))).into(), 20);
    let mut in_the_lobby = setup.clone();
    setup.game.teams = vec![7, 3, 7, 3];
    in_the_lobby.seats = [Some(1u8), Some(0), Some(1), None]
        .map(|team| wire::decode(&postcard::to_stdvec(&(team, 0u8)).unwrap()).unwrap())
        .into();
    assert_eq!((setup.teams(), in_the_lobby.teams()), (vec![0, 1, 0, 1], vec![0, 1, 0, 2]));

    let mut game = Match::start(&setup);
    assert_eq!(game.attempt(1, [1], Order::Attack(UnitId(6))), Err(Refusal::NotAnEnemy));
    game.run_until(200, |game| game.player(0).defeated);
    game.run(100);
    assert_eq!((game.unit(6).hp, game.world().outcome()), (40, None));
    game.order(2, 3..6, charge((40.0, 8.0)));
    let outcome = fight(&mut game, 600).unwrap();
    assert_eq!(outcome.winners().collect::<Vec<_>>(), [PlayerId(0), PlayerId(2)]);
}

#[test]
fn a_player_with_a_base_loses_with_their_last_building() {
    let armies = vec![
        army(0, "tank", 4, (8.0, 8.0)),
        army(1, "house", 1, (18.0, 8.0)),
        army(1, "house", 1, (25.0, 8.0)),
        army(1, "tank", 9, (90.0, 8.0)),
    ];
    let mut game = Match::new(open(99, 16), armies);
    game.order(0, 0..4, charge((24.0, 8.0)));
    game.run_until(400, |game| game.player(1).buildings == 1);
    assert_eq!(game.world().outcome(), None);
    assert_eq!(fight(&mut game, 400), Some(Outcome::Winner(PlayerId(0))));
    assert_eq!((game.world().units_of(PlayerId(1)), game.log.last()), (0, Some(&Event::Defeated(PlayerId(1)))));
}

/// The example `crowds` plays 400 seeds of larger battles.
#[test]
fn a_mirrored_battle_favours_neither_side_nor_seat() {
    let (mut left, mut first, mut decided) = (0, 0, 0);
    for seed in 0..1200 {
        let x = |seat: u8| if u64::from(seat) == seed % 2 { 8.5 } else { 31.5 };
        let armies = (0..2).map(|seat| army(seat, "soldier", 12, (x(seat), 6.5))).collect();
        let mut setup = setup(divided(40, 24, 19..21, &[(10, 6)]), rules(), armies, 20);
        (setup.seed, setup.terms.turn_limit) = (seed, 600);
        let mut game = Match::start(&setup);
        for seat in 0..2 {
            game.order(seat, 0..24, charge((x(1 - seat), 6.5)));
        }
        while !game.sim.is_over() {
            game.step();
        }
        if let Some(Outcome::Winner(seat)) = game.world().outcome() {
            (left, first, decided) = (left + u32::from(x(seat.0) < 20.0), first + u32::from(seat.0 == 0), decided + 1);
        }
    }
    assert!(
        decided > 1050 && [left, first].iter().all(|wins| (45..=55).contains(&(100 * wins / decided))),
        "{left} and {first} of {decided}"
    );
}

#[test]
fn a_tower_that_is_told_to_strike_beyond_its_range_still_defends_itself() {
    let armies =
        vec![army(0, "tower", 1, (8.0, 8.0)), army(1, "dummy", 1, (18.5, 8.5)), army(1, "dummy", 1, (8.5, 12.5))];
    let mut game = Match::new(open(32, 16), armies);
    assert_eq!(game.attempt(0, [0], Order::Attack(UnitId(1))), Ok(()));
    game.run(30);
    assert!(game.unit(1).hp == DUMMY_HP && game.unit(2).hp < DUMMY_HP);
}
