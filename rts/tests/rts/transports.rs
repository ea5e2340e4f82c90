//! Transports, garrisons and repair.

use phalanx_rts::{Event, Order, Refusal, UnitId};

use super::{helpers::*, trial::*};

fn ferry(keys: &str) -> String {
    format!("[units.ferry]\nlayer = \"air\"\nradius = 1\nspeed = 8\nhp = 40\ncarries = 3\n{keys}\n")
}

fn inside(game: &Match) -> usize {
    game.world().passengers(UnitId(0)).count()
}

#[test]
fn a_ferry_takes_those_that_fit_over_a_wall() {
    let armies = vec![army(0, "ferry", 1, (12.0, 20.0)), army(0, "walker", 4, (5.0, 20.0))];
    let mut game = trial_on(divided(64, 48, 24..30, &[]), &ferry(""), armies);
    game.order(0, 1..5, Order::Enter(UnitId(0)));
    game.play(4.0);
    assert_eq!((inside(&game), game.refusals(), game.busy()), (3, vec![Refusal::NoRoom], 0));
    let passenger = game.world().passengers(UnitId(0)).next().unwrap().0;
    assert!(!game.sees(1, passenger));
    game.order(0, [0], Order::Unload(point((45.0, 20.0))));
    game.play(8.0);
    assert_eq!((inside(&game), (1..5).filter(|id| distance(game.at(*id), (45.0, 20.0)) < 4.0).count()), (0, 3));
}

#[test]
fn nothing_enters_itself_an_enemy_or_what_does_not_take_it() {
    let armies = vec![
        army(0, "ferry", 2, (12.0, 20.0)),
        army(0, "walker", 1, (5.0, 20.0)),
        army(0, "gunner", 1, (5.0, 5.0)),
        army(1, "ferry", 1, (40.0, 20.0)),
    ];
    let mut game = trial(&ferry("passengers = [\"gunner\"]"), armies);
    for (unit, carrier) in [(0, 0), (1, 0), (2, 0), (3, 2), (3, 4), (3, 999)] {
        assert!(game.attempt(0, [unit], Order::Enter(UnitId(carrier))).is_err(), "{unit} into {carrier}");
    }
    game.attempt(0, [3], Order::Enter(UnitId(0))).unwrap();
}

#[test]
fn passengers_die_with_their_transport_unless_the_rules_spare_them() {
    for survive in [false, true] {
        let flak =
            "[units.flak]\nradius = 0.5\nspeed = 0\nhp = 9\ndamage = 99\nrange = 4\nreload = 1\ntargets = [\"air\"]";
        let armies =
            vec![army(0, "ferry", 1, (8.0, 20.0)), army(0, "walker", 2, (5.0, 20.0)), army(1, "flak", 1, (40.0, 20.0))];
        let mut game = trial(&(ferry(&format!("passengers_survive = {survive}")) + flak), armies);
        game.order(0, 1..3, Order::Enter(UnitId(0)));
        game.play(2.0);
        game.order(0, [0], go((40.0, 22.0)));
        game.play(6.0);
        assert_eq!([0, 1, 2].map(|id| game.hp(id) > 0), [false, survive, survive]);
    }
}

#[test]
fn a_garrison_fires_if_it_may_and_is_safe_until_its_building_falls() {
    for fires in [false, true] {
        let keys = format!(
            "[buildings.bunker]\nsize = 2\nhp = 60\ncarries = 2\npassengers_fire = {fires}\n\
            [units.ram]\nradius = 0.5\nspeed = 8\nhp = 999\ndamage = 20\nrange = 1\nreload = 1"
        );
        let mut game = trial(
            &keys,
            vec![
                army(0, "bunker", 1, (10.0, 10.0)),
                army(0, "gunner", 1, (6.0, 10.0)),
                army(1, "ram", 1, (30.0, 10.0)),
            ],
        );
        game.order(0, [1], Order::Enter(UnitId(0)));
        game.play(2.0);
        game.order(1, [2], charge((10.0, 10.0)));
        let mut events = game.play(6.0);
        events.truncate(events.iter().position(|event| matches!(event, Event::Died(_))).unwrap());
        assert_eq!((hits_on(&events, 1), !hits_on(&events, 2).is_empty()), (vec![], fires));
        assert!(game.hp(1) > 0 && game.unit(1).inside().is_none());
    }
}

#[test]
fn repair_takes_a_share_of_the_price_and_ends_when_the_building_is_whole() {
    let keys = "[buildings.hut]\nsize = 2\nhp = 200\ncost = { gold = 400 }\nbuild_time = 10\n\
        [units.fixer]\nradius = 0.5\nspeed = 4\nhp = 999\nrepairs = true\n\
        [units.bomb]\nradius = 0.5\nspeed = 4\nhp = 9\ndamage = 100\nrange = 3\nreload = 60";
    let armies = vec![
        army(0, "hut", 1, (10.0, 10.0)),
        army(0, "fixer", 1, (20.0, 20.0)),
        army(1, "bomb", 1, (6.0, 10.0)),
        army(0, "walker", 1, (30.0, 5.0)),
    ];
    let mut game = trial(keys, armies);
    game.play(1.0);
    assert_eq!((game.hp(0), game.attempt(0, [1], Order::Repair(UnitId(3)))), (100, Err(Refusal::WrongTarget)));
    game.order(0, [1], Order::Repair(UnitId(0)));
    game.play(12.0);
    assert_eq!((game.hp(0), game.unit(1).is_busy()), (200, false));
    assert!((949..=951).contains(&game.gold(0)), "{}", game.gold(0));
}

#[test]
fn an_idle_ship_comes_to_the_shore_for_its_passengers_if_it_can() {
    for (lake, boarded) in [(20..64, 2), (26..64, 2), (20..22, 0)] {
        let mut map = open(64, 48);
        shape(&mut map, lake, 0..40, |ground| ground.water = true);
        shape(&mut map, 30..64, 0..48, |ground| ground.water = true);
        paint(&mut map, 63..64, 47..48, true);
        if boarded == 0 {
            paint(&mut map, 22..30, 0..48, false);
        }
        let keys = "[units.ship]\nterrain = [\"water\"]\nradius = 1\nspeed = 4\nhp = 9\ncarries = 4";
        let mut game = trial_on(map, keys, vec![army(0, "ship", 1, (45.0, 20.0)), army(0, "walker", 2, (12.0, 20.0))]);
        game.order(0, 1..3, Order::Enter(UnitId(0)));
        game.play(25.0);
        assert_eq!((inside(&game), game.refusals().len(), game.busy()), (boarded, 2 - boarded, 0));
    }
}
