//! How units fight of their own accord, on every stage.

use std::collections::BTreeSet;

use phalanx_engine::Simulation;
use phalanx_rts::{Event, Order, UnitId, World};

use super::{helpers::*, stage::*};
use crate::assert_says;

const FULL: i32 = 1_000_000;

fn attack(id: u32) -> Order {
    Order::Attack(UnitId(id))
}

#[test]
fn a_faster_pursuer_strikes_one_who_runs_straight_away() {
    for stage in stages(128) {
        for (pursuer, runner, is_told) in
            [("knight", "dummy", true), ("knight", "dummy", false), ("soldier", "snail", true)]
        {
            let rules = rules_and("[units.snail]\nradius = 1\nspeed = 3\nhp = 1000000");
            let mut game =
                stage.start(&[], rules, vec![army(0, pursuer, 1, (4.5, 9.5)), army(1, runner, 1, (7.5, 10.5))]);
            game.order(1, [1], go(stage.at((120.0, 50.0))));
            if is_told {
                game.order(0, [0], attack(1));
            }
            let events = game.play_seconds(20.0);
            let blows = events.iter().filter(|event| matches!(event, Event::Hit { .. })).count();
            assert!(blows >= if is_told { 15 } else { 2 }, "{blows} by a {pursuer} on {stage:?}");
        }
    }
}

#[test]
fn a_slower_pursuer_strikes_nobody_who_is_out_of_range() {
    for stage in stages(128) {
        let mut game = stage.start(
            &[],
            without_fog(rules()),
            vec![army(0, "worker", 1, (4.5, 9.5)), army(1, "knight", 1, (7.5, 9.5))],
        );
        game.order(1, [1], go(stage.at((120.0, 9.5))));
        game.order(0, [0], attack(1));
        game.play_seconds(10.0);
        assert_eq!(game.hp(1), 110, "{stage:?}");
    }
}

#[test]
fn enemies_behind_a_wall_do_not_hide_one_who_can_be_reached() {
    for stage in stages(32) {
        let armies = vec![
            army(0, "knight", 1, (14.5, 16.5)),
            army(1, "dummy", 1, (8.5, 16.5)),
            army(1, "dummy", 20, (17.5, 16.5)),
        ];
        let mut game = stage.start(&[(15..16, 0..32)], rules(), armies);
        game.play_seconds(5.0);
        assert!(game.hp(1) < FULL && (2..22).all(|id| game.hp(id) == FULL), "{stage:?}");
    }
}

#[test]
fn idle_units_answer_fire_by_a_route_and_go_home() {
    let rules = || rules_and("[units.mortar]\nradius = 0.5\nspeed = 0\nhp = 30\ndamage = 3\nrange = 20\nreload = 1");
    for stage in stages(48) {
        // One shoots from behind a rock, and one from far beyond their sight.
        for (shooter, at) in [("soldier", (15.5, 24.5)), ("mortar", (31.5, 24.5))] {
            let armies =
                vec![army(0, "knight", 4, (10.5, 24.5)), army(1, shooter, 1, at), army(1, "house", 1, (45.0, 3.0))];
            let mut game = stage.start(&[(12..14, 20..29)], rules(), armies);
            let posts = game.places();
            game.order(1, [4], Order::Hold);
            game.play_seconds(2.5);
            assert!(
                (0..4).all(|id| distance(game.at(id), posts[id as usize]) > 1.0),
                "not all are called on {stage:?}"
            );
            assert_eq!(game.busy(), 0, "an errand is no order");
            game.play_seconds(30.0);
            assert_eq!(game.hp(4), 0, "the {shooter} on {stage:?}");
            assert!(
                (0..4).all(|id| distance(game.at(id), posts[id as usize]) < 2.5),
                "{:?} on {stage:?}",
                game.places()
            );
        }
    }
}

#[test]
fn guards_defend_a_building_but_do_not_run_at_what_they_cannot_reach() {
    for stage in stages(48) {
        for is_cut_off in [false, true] {
            let armies = vec![
                army(0, "knight", 2, (10.5, 24.5)),
                army(0, "base", 1, (16.0, 24.0)),
                army(1, "tank", 1, (26.5, 24.5)),
            ];
            let mut game = stage.start(&[(21..23, 0..if is_cut_off { 48 } else { 26 })], rules(), armies);
            let before = game.at(0);
            game.order(1, [3], Order::Hold);
            game.play_seconds(12.0);
            assert!(game.hp(2) < 1500 && (game.hp(3) == 300) == is_cut_off, "{stage:?}");
            assert!(!is_cut_off || game.at(0) == before, "{stage:?}");
        }
    }
}

#[test]
fn an_order_ends_an_errand_and_a_march_goes_on_after_one() {
    let rules = || rules_and("[units.mortar]\nradius = 0.5\nspeed = 0\nhp = 30\ndamage = 1\nrange = 20\nreload = 1");
    for stage in stages(64) {
        let armies = || {
            vec![
                army(0, "knight", 3, (10.5, 24.5)),
                army(1, "mortar", 1, (20.5, 40.5)),
                army(1, "house", 1, (61.0, 61.0)),
            ]
        };
        let mut game = stage.start(&[], rules(), armies());
        game.order(0, 0..3, charge(stage.at((56.0, 24.5))));
        game.play_seconds(3.0);
        assert!(game.army(0).iter().all(|unit| unit.order == Some(charge(stage.at((56.0, 24.5))))));
        assert_eq!(game.world().queued_orders(UnitId(0)).count(), 0);
        game.play_seconds(25.0);
        assert!(
            game.hp(3) == 0 && (0..3).all(|id| distance(stage.place_of(&game, id), (56.0, 24.5)) < 3.0),
            "{stage:?}"
        );

        let mut game = stage.start(&[], rules(), armies());
        game.play_seconds(1.0);
        game.then(0, 0..3, go(stage.at((3.0, 3.0))));
        game.play_seconds(15.0);
        assert!(
            game.hp(3) == 30 && (0..3).all(|id| distance(stage.place_of(&game, id), (3.0, 3.0)) < 3.0),
            "{stage:?}"
        );
    }
}

fn first_struck(events: &[Event]) -> Option<u32> {
    events.iter().find_map(|event| if let Event::Fired { target, .. } = event { Some(target.0) } else { None })
}

#[test]
fn what_can_hurt_comes_first_unless_the_rules_say_otherwise() {
    for stage in stages(32) {
        let target_with = |priorities: &[(&str, u8)]| {
            let mut rules = rules();
            for unit in &mut rules.types {
                unit.priority = priorities.iter().find(|(name, _)| *name == unit.name).map(|(_, priority)| *priority);
                unit.damage *= u32::from(unit.name != "worker" && unit.priority != Some(0));
            }
            let enemies = [("house", (13.0, 14.0)), ("worker", (13.5, 17.5)), ("tower", (17.0, 16.0))];
            let armies =
                [army(0, "soldier", 1, (10.5, 16.5))].into_iter().chain(enemies.map(|(name, at)| army(1, name, 1, at)));
            let mut events = stage.start(&[], rules, armies.collect()).play_seconds(1.0);
            events.retain(|event| matches!(event, Event::Fired { attacker: UnitId(0), .. }));
            first_struck(&events)
        };
        assert_eq!(target_with(&[]), Some(3));
        assert_eq!(target_with(&[("tower", 15)]), Some(2));
        assert_eq!(target_with(&[("house", 99)]), Some(1));
        assert_eq!(target_with(&[("house", 0), ("worker", 0), ("tower", 0)]), None);
    }
}

#[test]
fn a_priority_is_refused_out_of_its_range_and_in_revision_1() {
    let text = |priority: u32| format!("[units.a]\nradius = 1\nspeed = 1\nhp = 1\npriority = {priority}");
    for priority in [101, 256] {
        assert_says(phalanx_rts::Rules::from_toml(&text(priority)).unwrap_err(), "must be from 0 to 100");
    }
    let old = in_revision(
        1,
        setup(open(9, 9), phalanx_rts::Rules::from_toml(&text(5)).unwrap(), vec![army(0, "a", 1, (4.0, 4.0))], 20),
    );
    assert_says(
        Simulation::<World>::start(&old, &phalanx_engine::Workers::single()).err().unwrap(),
        "which revision 1 does not know",
    );
}

#[test]
fn nobody_wastes_a_strike_on_one_who_is_sure_to_die() {
    let rules = || {
        rules_and(
            "[units.archer]\nradius = 0.5\nspeed = 0\nhp = 9\ndamage = 6\nrange = 12\nreload = 2\nprojectile_speed = 6\n[units.sheep]\nradius = 0.5\nspeed = 0\nhp = 10",
        )
    };
    for stage in stages(32) {
        for shooter in ["soldier", "archer"] {
            let mut game =
                stage.start(&[], rules(), vec![army(0, shooter, 16, (12.5, 16.5)), army(1, "sheep", 4, (16.5, 16.5))]);
            let events = game.play_seconds(5.0);
            let strikes = events.iter().filter(|event| matches!(event, Event::Fired { .. })).count();
            assert_eq!((strikes, game.army(1).len()), (8, 0), "{shooter} on {stage:?}");
        }
    }
}

#[test]
fn guards_and_patrols_give_up_a_chase_and_go_back() {
    for stage in stages(128) {
        for (guard, most) in [("worker", 16.0), ("knight", 32.0)] {
            for is_patrol in [false, true] {
                let mut game =
                    stage.start(&[], rules(), vec![army(0, guard, 3, (10.5, 10.5)), army(1, "dummy", 1, (15.5, 10.5))]);
                if is_patrol {
                    game.order(0, 0..3, Order::Patrol(point(stage.at((10.5, 16.5)))));
                }
                game.order(1, [3], go(stage.at((120.5, 10.5))));
                let mut farthest: f64 = 0.0;
                for _ in 0..40 {
                    game.play_seconds(1.0);
                    farthest = (0..3).map(|id| stage.place_of(&game, id).0 - 10.5).fold(farthest, f64::max);
                }
                assert!((6.0..most).contains(&farthest), "a {guard} goes {farthest} on {stage:?}");
                assert!((0..3).all(|id| stage.place_of(&game, id).0 < 14.0), "{:?} on {stage:?}", game.places());
            }
        }
    }
}

#[test]
fn an_army_breaks_the_buildings_that_shut_its_only_way_and_no_other() {
    let walls = [(24..30, 0..36), (24..30, 38..48)];
    for stage in stages(48) {
        for (has_fog, order) in
            [(true, charge(stage.at((40.0, 8.0)))), (false, charge(stage.at((40.0, 8.0)))), (false, attack(9))]
        {
            let buildings =
                [("house", (25.0, 37.0)), ("house", (27.0, 37.0)), ("house", (3.0, 3.0)), ("base", (40.0, 8.0))];
            let armies = [army(0, "knight", 3, (14.5, 37.5)), army(0, "soldier", 3, (11.5, 37.5))];
            let armies = armies.into_iter().chain(buildings.map(|(name, at)| army(1, name, 1, at))).collect();
            let mut game = stage.start(&walls, if has_fog { rules() } else { without_fog(rules()) }, armies);
            game.order(0, 0..6, order);
            game.play_seconds(90.0);
            assert_eq!([6, 7, 8, 9].map(|id| game.hp(id)), [0, 0, 300, 0], "{order:?} with fog {has_fog} on {stage:?}");
        }
    }
}

#[test]
fn attackers_fight_those_who_bar_the_way_to_their_target() {
    let rules = || without_fog(rules_and("[units.sentry]\nradius = 0.5\nspeed = 0\nhp = 30"));
    for stage in stages(40) {
        let armies = vec![
            army(0, "knight", 4, (8.5, 20.5)),
            army(1, "sentry", 1, (20.5, 20.5)),
            army(1, "dummy", 1, (34.5, 20.5)),
        ];
        let mut game = stage.start(&[(19..22, 0..20), (19..22, 21..40)], rules(), armies);
        game.order(0, 0..4, attack(5));
        game.play_seconds(20.0);
        assert!(game.hp(4) == 0 && game.hp(5) < FULL, "{stage:?}");
    }
}

#[test]
fn a_ranged_group_fans_out_until_most_fire() {
    let rules = || without_fog(rules_and("[buildings.keep]\nsize = 4\nhp = 1000000"));
    for stage in stages(48) {
        for order in [attack(60), charge(stage.at((40.0, 24.0)))] {
            let mut game =
                stage.start(&[], rules(), vec![army(0, "soldier", 60, (12.5, 24.5)), army(1, "keep", 1, (30.0, 24.0))]);
            game.order(0, 0..60, order);
            game.play_seconds(9.0);
            let fired = |event: Event| if let Event::Fired { attacker, .. } = event { Some(attacker) } else { None };
            let firing = BTreeSet::from_iter(game.play_seconds(2.0).into_iter().filter_map(fired)).len();
            assert!(firing >= 36, "{firing} for {order:?} on {stage:?}");
        }
    }
}

#[test]
fn a_sword_does_not_reach_through_a_wall_but_finds_the_way_round() {
    let rules =
        || without_fog(rules_and("[units.pike]\nradius = 0.5\nspeed = 4\nhp = 9\ndamage = 9\nrange = 1.5\nreload = 1"));
    for stage in stages(32) {
        for (target, at) in [("base", (13.0, 16.0)), ("dummy", (11.5, 16.5))] {
            for (wall_end, is_told) in [(32, false), (32, true), (28, true)] {
                let mut game = stage.start(
                    &[(10..11, 0..wall_end)],
                    rules(),
                    vec![army(0, "pike", 1, (9.5, 16.5)), army(1, target, 1, at)],
                );
                let full = game.hp(1);
                if is_told {
                    game.order(0, [0], attack(1));
                }
                game.play_seconds(2.0);
                assert_eq!(game.hp(1), full, "{target} on {stage:?}");
                game.play_seconds(10.0);
                assert_eq!(game.hp(1) < full, wall_end < 32, "{target} on {stage:?}");
            }
        }
    }
}

#[test]
fn a_patrol_that_has_chased_once_fights_again_farther_along() {
    let rules = || rules_and("[units.sheep]\nradius = 0.5\nspeed = 0\nhp = 10");
    for stage in stages(128) {
        let armies = vec![
            army(0, "knight", 3, (8.5, 20.5)),
            army(1, "sheep", 1, (15.5, 25.5)),
            army(1, "dummy", 1, (80.5, 25.5)),
        ];
        let mut game = stage.start(&[], rules(), armies);
        game.order(0, 0..3, Order::Patrol(point(stage.at((120.5, 20.5)))));
        game.play_seconds(22.0);
        assert!(game.hp(3) == 0 && game.hp(4) < FULL, "{stage:?}");
    }
}

/// A wall whose only gaps are shut by an enemy's gate, which is unit 0, and by the attackers' own, which is unit 1.
fn at_the_gates(stage: Stage, others: Vec<phalanx_rts::Army>) -> Match {
    let gate = |name: &str, other: &str, keys: &str| {
        format!("[buildings.{name}]\nsize = 2\nhp = 1000000\npriority = 0\nstances = [\"{other}\"]\n{keys}\n")
    };
    let mortar = "[units.mortar]\nradius = 0.5\nspeed = 0\nhp = 30\ndamage = 1\nrange = 14\nreload = 1";
    let rules = rules_and(&(gate("gate", "arch", "") + &gate("arch", "gate", "open = true") + mortar));
    let armies = [vec![army(1, "gate", 1, (21.0, 21.0)), army(0, "gate", 1, (21.0, 31.0))], others].concat();
    stage.start(&[(20..22, 0..20), (20..22, 22..30), (20..22, 32..48)], without_fog(rules), armies)
}

#[test]
fn a_breach_ends_when_any_way_opens_and_the_unarmed_follow() {
    for stage in stages(48) {
        for (player, gate) in [(1, 0), (0, 1)] {
            let mut game =
                at_the_gates(stage, vec![army(0, "knight", 2, (12.5, 18.5)), army(0, "dummy", 2, (9.5, 18.5))]);
            game.order(0, 2..6, charge(stage.at((44.0, 36.0))));
            game.play_seconds(10.0);
            assert!(game.hp(0) < FULL && game.busy() == 4, "{stage:?}");
            game.order(player, [gate], Order::Stance(game.setup.game.rules.find("arch").unwrap()));
            game.play_seconds(20.0);
            assert!(
                (2..6).all(|id| distance(stage.place_of(&game, id), (44.0, 36.0)) < 4.0),
                "gate {gate} on {stage:?}"
            );
        }
    }
}

#[test]
fn a_breach_ends_with_its_attack_and_gives_way_to_an_answer() {
    for stage in stages(48) {
        let mut game = at_the_gates(
            stage,
            vec![
                army(0, "knight", 1, (16.5, 20.5)),
                army(1, "worker", 1, (40.5, 10.5)),
                army(0, "soldier", 1, (44.5, 10.5)),
            ],
        );
        game.order(1, [3], Order::Hold);
        game.order(0, [2], attack(3));
        game.then(0, [2], go(stage.at((3.5, 3.5))));
        game.play_seconds(14.0);
        assert!(
            game.hp(0) < FULL && game.hp(3) == 0 && distance(stage.place_of(&game, 2), (3.5, 3.5)) < 1.0,
            "{stage:?}"
        );

        let mut game = at_the_gates(stage, vec![army(0, "knight", 2, (18.5, 20.5)), army(1, "mortar", 1, (8.5, 12.5))]);
        game.order(0, 2..4, charge(stage.at((44.0, 20.0))));
        game.play_seconds(10.0);
        let gate = game.hp(0);
        game.play_seconds(5.0);
        assert!(game.hp(4) == 0 && game.hp(0) < gate, "{stage:?}");
    }
}
