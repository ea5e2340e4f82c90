//! Air and ground, several weapons, minimum range, wind-up, friendly fire and walls.

use phalanx_rts::{Event, Order, Refusal, UnitId};

use super::{helpers::*, trial::*};

const BIRD: &str = "[units.bird]\nlayer = \"air\"\nradius = 0.5\nspeed = 5\nhp = 1000\n";

fn gun(keys: &str) -> String {
    format!("{BIRD}[units.gun]\nradius = 0.5\nspeed = 0\nhp = 99\ndamage = 7\nrange = 8\nreload = 1\n{keys}")
}

#[test]
fn a_flyer_goes_straight_over_walls_buildings_and_crowds() {
    let armies =
        vec![army(0, "bird", 1, (5.0, 20.0)), army(0, "block", 1, (14.0, 20.0)), army(1, "post", 9, (40.0, 20.0))];
    let mut game =
        trial_on(divided(64, 48, 24..30, &[]), &format!("{BIRD}[buildings.block]\nsize = 4\nhp = 9"), armies);
    game.order(0, [0], go((55.0, 20.0)));
    game.play(10.3);
    assert!(distance(game.at(0), (55.0, 20.0)) < 0.5, "{:?}", game.at(0));
}

#[test]
fn a_weapon_strikes_only_its_layers() {
    for (targets, struck) in
        [("", [false, true]), ("targets = [\"air\"]", [true, false]), ("targets = [\"air\", \"ground\"]", [true, true])]
    {
        for (name, is_struck) in ["bird", "post"].into_iter().zip(struck) {
            let mut game = trial(&gun(targets), vec![army(0, "gun", 1, (5.0, 5.0)), army(1, name, 1, (9.0, 5.0))]);
            assert_eq!(!hits_on(&game.play(2.0), 1).is_empty(), is_struck, "{targets} at {name}");
            assert_eq!(
                game.attempt(0, [0], Order::Attack(UnitId(1))).err(),
                (!is_struck).then_some(Refusal::WrongTarget)
            );
        }
    }
}

#[test]
fn each_target_gets_the_weapon_that_suits_it() {
    let keys = gun(
        "min_range = 3\nweapons = [{ damage = 20, range = 6, reload = 1, targets = [\"air\"] }, { damage = 2, range = 3, reload = 1 }]",
    );
    for (name, x, damage) in [("post", 12.0, 7), ("bird", 9.0, 20), ("post", 7.0, 2)] {
        let mut game = trial(&keys, vec![army(0, "gun", 1, (5.0, 5.0)), army(1, name, 1, (x, 5.0))]);
        game.play(1.0);
        assert_eq!(hits_on(&game.play(2.0), 1), [damage; 2], "{name} at {x}");
    }
}

#[test]
fn what_is_inside_the_minimum_range_is_safe() {
    let armies = vec![army(0, "gun", 1, (5.0, 5.0)), army(1, "post", 1, (7.0, 5.0)), army(1, "post", 1, (12.0, 5.0))];
    let events = trial(&gun("min_range = 3"), armies).play(3.0);
    assert!(hits_on(&events, 1).is_empty() && hits_on(&events, 2).len() >= 2);
}

#[test]
fn a_wind_up_delays_the_first_strike_and_not_the_rate() {
    let turns = |keys: &str| {
        let mut game = trial(&gun(keys), vec![army(0, "gun", 1, (5.0, 5.0)), army(1, "post", 1, (9.0, 5.0))]);
        Vec::from_iter((0..70).filter(|_| !hits_on(&game.play(0.05), 1).is_empty()).take(3))
    };
    assert_eq!(turns("wind_up = 0.5"), Vec::from_iter(turns("").iter().map(|turn| turn + 10)));
}

#[test]
fn splash_hurts_friends_only_with_friendly_fire_and_never_what_it_cannot_strike() {
    for is_on in [false, true] {
        let targets =
            [army(1, "post", 1, (12.0, 5.0)), army(0, "post", 1, (12.0, 6.5)), army(1, "bird", 1, (12.0, 4.0))];
        let mut game = trial(
            &gun(&format!("splash = 2\nfriendly_fire = {is_on}")),
            [&[army(0, "gun", 1, (5.0, 5.0))], &targets[..]].concat(),
        );
        game.play(2.0);
        assert_eq!([1, 2, 3].map(|id| game.hp(id) < 1000), [true, is_on, false]);
    }
}

#[test]
fn a_wall_is_broken_when_it_is_in_the_way_and_keeps_nobody_in_the_match() {
    let keys = "[buildings.wall]\nsize = 2\nhp = 30\nexpendable = true";
    let armies =
        vec![army(0, "gunner", 1, (5.0, 21.0)), army(1, "wall", 1, (25.0, 21.0)), army(1, "wall", 1, (40.0, 5.0))];
    let mut game = trial_on(divided(64, 48, 24..26, &[(20, 2)]), keys, armies);
    game.order(0, [0], charge((60.0, 46.0)));
    let events = game.play_seconds(40.0);
    assert!(events.iter().any(|event| matches!(event, Event::Died(unit) if unit.id == UnitId(1))));
    assert!(game.sim.is_over() && hits_on(&events, 2).is_empty());
}

#[test]
fn a_stance_without_a_weapon_for_the_air_stops_firing_at_a_flyer() {
    let keys = gun(
        "targets = [\"air\"]\nstances = [\"mortar\"]\n[units.mortar]\nradius = 0.5\nspeed = 0\nhp = 99\ndamage = 50\nrange = 8\nreload = 1",
    );
    let mut game = trial(&keys, vec![army(0, "gun", 1, (5.0, 5.0)), army(1, "bird", 1, (9.0, 5.0))]);
    game.order(0, [0], Order::Attack(UnitId(1)));
    assert!(!hits_on(&game.play(1.5), 1).is_empty());
    game.order(0, [0], Order::Stance(game.rules().find("mortar").unwrap()));
    assert!(hits_on(&game.play(3.0), 1).is_empty());
}
