//! Heights, sight blockers, slow ground and water.

use phalanx_rts::{Map, Order, Refusal, UnitId};

use super::{helpers::*, trial::*};

const FOG: &str = "fog = true\n[units.bird]\nlayer = \"air\"\nradius = 0.5\nspeed = 5\nhp = 9\nsight = 7";

/// High ground from column 20 on, with a ramp at the rows 30 to 33.
fn plateau() -> Map {
    let mut map = open(64, 48);
    shape(&mut map, 20..64, 0..48, |ground| ground.height = 2);
    shape(&mut map, 17..20, 30..34, |ground| ground.height = 1);
    map.block_cliffs();
    map
}

#[test]
fn low_ground_does_not_see_high_ground_without_a_flyer() {
    let armies =
        vec![army(0, "gunner", 1, (17.5, 5.0)), army(1, "post", 1, (22.5, 5.0)), army(0, "bird", 1, (5.0, 5.0))];
    let mut game = trial_on(plateau(), FOG, armies);
    assert_eq!((hits_on(&game.play(2.0), 1), game.sees(0, 1), game.sees(1, 0)), (vec![], false, true));
    assert_eq!(game.attempt(0, [0], Order::Attack(UnitId(1))), Err(Refusal::Unseen));
    game.order(0, [2], go((17.0, 7.0)));
    assert!(!hits_on(&game.play(5.0), 1).is_empty());
}

#[test]
fn the_way_up_is_the_ramp() {
    let mut game = trial_on(plateau(), FOG, vec![army(0, "walker", 1, (15.0, 5.0))]);
    game.order(0, [0], go((25.0, 5.0)));
    game.run_until(400, |game| game.at(0).0 > 20.0);
    assert!((29.0..35.0).contains(&game.at(0).1));
    game.play(9.0);
    assert!(distance(game.at(0), (25.0, 5.0)) < 0.5);
}

#[test]
fn a_thicket_hides_what_is_behind_it_and_lets_units_through() {
    let mut map = open(64, 48);
    shape(&mut map, 20..21, 0..20, |ground| ground.blocks_sight = true);
    let armies =
        vec![army(0, "gunner", 1, (17.5, 5.5)), army(1, "post", 1, (23.5, 5.5)), army(1, "bird", 1, (23.5, 8.5))];
    let mut game = trial_on(map, FOG, armies);
    assert_eq!((hits_on(&game.play(2.0), 1), game.sees(0, 1), game.sees(1, 0)), (vec![], false, true));
    game.order(0, [0], go((22.0, 3.0)));
    assert!(!hits_on(&game.play(4.0), 1).is_empty());
}

#[test]
fn slow_ground_slows_and_routes_go_round_it_where_that_is_quicker() {
    let seconds = |rows: std::ops::Range<i32>| {
        let mut map = open(64, 48);
        shape(&mut map, 20..36, rows, |ground| ground.speed = 25);
        let mut game = trial_on(map, "", vec![army(0, "walker", 1, (8.0, 20.0))]);
        game.order(0, [0], go((48.0, 20.0)));
        f64::from(game.finish_orders(900)) / 20.0
    };
    let (through, round) = (seconds(0..48), seconds(14..26));
    assert!((21.5..23.0).contains(&through) && round < 12.5, "{through} and {round}");
}

#[test]
fn each_kind_of_unit_keeps_to_its_ground() {
    let keys = "[units.boat]\nterrain = [\"water\"]\nradius = 0.5\nspeed = 8\nhp = 9\n\
                [units.frog]\nterrain = [\"land\", \"water\"]\nradius = 0.5\nspeed = 8\nhp = 9";
    let mut map = open(64, 48);
    shape(&mut map, 20..30, 0..48, |ground| ground.water = true);
    let mut game = trial_on(
        map,
        keys,
        vec![army(0, "walker", 1, (9.0, 9.0)), army(0, "boat", 1, (22.0, 9.0)), army(0, "frog", 1, (9.0, 12.0))],
    );
    game.order(0, 0..3, go((40.0, 20.0)));
    game.play(12.0);
    let xs = [0, 1, 2].map(|id| game.at(id).0);
    assert!((18.0..20.0).contains(&xs[0]) && (28.0..30.0).contains(&xs[1]) && xs[2] > 38.0, "{xs:?}");
}

#[test]
fn an_attack_goes_on_to_where_its_target_vanished() {
    for speed in ["5", "6", "7", "8"] {
        let mut map = open(64, 48);
        shape(&mut map, 60..61, 0..1, |ground| ground.blocks_sight = true);
        let keys = format!("fog = true\n[units.hare]\nradius = 0.5\nspeed = {speed}\nhp = 999");
        let mut game = trial_on(map, &keys, vec![army(0, "gunner", 1, (5.0, 20.0)), army(1, "hare", 1, (12.0, 20.0))]);
        game.order(0, [0], Order::Attack(UnitId(1)));
        game.order(1, [1], go((60.0, 20.0)));
        game.run_until(200, |game| !game.sees(0, 1));
        let lost_at = game.at(0).0;
        game.play(4.0);
        assert!(game.at(0).0 > lost_at + 6.0, "{speed}: from {lost_at} to {:?}", game.at(0));
    }
}
