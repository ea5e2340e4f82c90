//! Gates, teleports and stances.

use phalanx_engine::PlayerId;
use phalanx_rts::{Army, Order, Refusal, Rules};

use super::helpers::*;
use crate::assert_says;

const GATE: Place = (15.5, 15.5);

/// A wall with one gap, which the gate fills. It is unit 0.
fn gated(gate: &str, others: Vec<Army>) -> Match {
    let armies = [vec![army(0, gate, 1, GATE)], others].concat();
    Match::start(&setup(divided(32, 32, 14..17, &[(14, 3)]), Rules::range(), armies, 20))
}

fn stance(name: &str) -> Order {
    Order::Stance(Rules::range().find(name).unwrap())
}

#[test]
fn units_wait_at_a_shut_gate_and_pass_an_open_one() {
    let mut game = gated("gate", vec![army(0, "runner", 8, (5.5, 5.5))]);
    game.order(0, 1..9, go((26.5, 5.5)));
    game.finish_orders(200);
    assert!(game.places()[1..].iter().all(|(x, _)| *x < 14.0));
    game.order(0, 1..9, go((26.5, 28.5)));
    game.run(2);
    assert_eq!(game.attempt(0, [0], stance("open-gate")), Ok(()));
    game.finish_orders(400);
    assert!(game.places()[1..].iter().all(|at| distance(*at, (26.5, 28.5)) < 4.0), "{:?}", game.places());

    game.order(0, 1..9, go((5.5, 5.5)));
    game.run(2);
    assert_eq!(game.attempt(0, [0], stance("gate")), Ok(()));
    game.finish_orders(400);
    assert!(game.places()[1..].iter().all(|(x, _)| *x > 17.0));
}

#[test]
fn a_gate_does_not_shut_on_a_unit_and_nothing_is_built_in_it() {
    let mut game = gated("open-gate", vec![army(1, "runner", 1, (11.5, 15.5))]);
    let (mut world, mut context, gate) = (game.world().clone(), game.sim.context().clone(), game.unit(0));
    assert_eq!(
        world.spawn(&mut context, PlayerId(0), gate.unit_type, gate.position, &mut Vec::new()),
        Err(Refusal::Blocked)
    );
    assert_eq!(game.attempt(1, [1], Order::Teleport(point(GATE))), Ok(()));
    assert_eq!(game.attempt(0, [0], stance("gate")), Err(Refusal::Blocked));
    game.order(1, [1], go((13.9, 15.5)));
    game.finish_orders(40);
    assert_eq!(game.attempt(0, [0], stance("gate")), Ok(()));
    assert_eq!((game.at(1), game.attempt(0, [0], stance("open-gate"))), ((13.5, 15.5), Err(Refusal::NotReady)));
    assert_eq!(game.attempt(0, [0], stance("runner")), Err(Refusal::Unable));
}

#[test]
fn a_teleport_is_short_passes_walls_and_keeps_the_order() {
    let mut game = gated("gate", vec![army(0, "runner", 1, (11.5, 5.5))]);
    assert_eq!(game.attempt(0, [1], Order::Teleport(point((30.5, 5.5)))), Err(Refusal::Blocked));
    game.order(0, [1], go((13.5, 5.5)));
    game.finish_orders(40);
    game.order(0, [1], go((13.5, 25.5)));
    assert_eq!(game.attempt(0, [1], Order::Teleport(point((30.5, 5.5)))), Ok(()));
    assert!(distance(game.at(1), (17.5, 5.5)) < 0.7 && game.busy() == 1);
    assert_eq!(game.attempt(0, [1], Order::Teleport(point((20.5, 5.5)))), Err(Refusal::NotReady));
    game.finish_orders(100);
    assert!(distance(game.at(1), (17.5, 25.5)) < 1.0, "{:?}", game.at(1));
}

#[test]
fn a_stance_has_its_own_speed_and_a_larger_one_steps_off_the_wall() {
    let mut game = gated("gate", vec![army(0, "croucher", 1, (5.5, 5.5))]);
    game.order(0, [1], go((14.5, 5.5)));
    game.run(10);
    assert!(distance(game.at(1), (9.5, 5.5)) < 0.01);
    game.finish_orders(100);
    game.order(0, [1], go((13.9, 5.5)));
    game.finish_orders(100);
    assert!(game.at(1).0 > 13.6);
    assert_eq!((game.attempt(0, [1], stance("runner")), game.at(1).0), (Ok(()), 13.5));
}

#[test]
fn rules_that_misuse_an_ability_are_refused_with_their_line() {
    for (old, new, words) in [
        ("range = 40", "range = 65", "line 11: [units.sniper.aimed]: `range` must be from 1 to 64"),
        (
            "range = 40",
            "range = 40\nwindow = 250",
            "line 12: [units.sniper.aimed]: `window` must be from 0 to 1, not 250: it is in seconds",
        ),
        ("range = 40", "range = 40\nammo = 0", "`ammo` must be from 1"),
        ("range = 40", "range = 40\nprojectile_speed = 2", "flies for over 16 reloads"),
        (
            "range = 40",
            "range = 40\nsampling = \"smooth\"",
            "`sampling` must be \"interpolated\" or \"whole-turns\", not \"smooth\"",
        ),
        ("range = 40", "", "missing field `range`"),
        ("range = 4,", "range = 33,", "[units.runner.teleport]: `range` must be from 0.25 to 32"),
        ("radius = 0.3", "radius = 0.6", "a stance cannot differ in its `radius`"),
        ("speed = 8\nhp = 1000000000", "speed = 8\nhp = 5", "a stance cannot differ in its `hp`"),
        ("[\"croucher\"]", "[\"gate\"]", "`stances` names \"gate\", which is not a unit"),
        ("speed = 8", "speed = 8\nopen = true", "`open` is for buildings"),
        ("open = true", "teleport = { range = 1, reload = 1 }", "`teleport` is for units"),
    ] {
        assert_says(Rules::from_toml(&Rules::RANGE_TOML.replace(old, new)).unwrap_err(), words);
    }
}
