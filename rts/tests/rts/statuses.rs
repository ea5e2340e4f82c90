//! Timed statuses, auras, regeneration and cloaking.

use phalanx_rts::{Order, Refusal, Target, UnitId};

use super::{helpers::*, trial::*};

/// A mage, unit 0, gives unit 1 a status for four seconds.
fn under(status: &str, others: Vec<phalanx_rts::Army>) -> Match {
    let keys = format!(
        "[statuses.spell]\n{status}\n[units.mage]\nradius = 0.5\nspeed = 0\nhp = 999\nabilities = [\"spell\"]\n\
         [abilities.spell]\ntarget = \"unit\"\nrange = 30\naffects = \"all\"\neffects = [{{ status = \"spell\", time = 4 }}]"
    );
    let mut game = trial(&keys, [vec![army(0, "mage", 1, (5.0, 20.0))], others].concat());
    game.attempt(0, [0], game.cast("spell", at_unit(1))).unwrap();
    game.play(0.05);
    assert!(game.has_status(1, "spell"));
    game
}

fn cells_walked(game: &mut Match, seconds: f64) -> f64 {
    let from = game.at(1);
    game.play(seconds);
    distance(from, game.at(1))
}

#[test]
fn slow_and_haste_change_the_pace_until_they_end() {
    for (percent, pace) in [(-50, 2.0), (50, 6.0), (-100, 0.125)] {
        let mut game = under(
            &format!("effects = [{{ stat = \"speed\", percent = {percent} }}]"),
            vec![army(0, "walker", 1, (5.0, 5.0))],
        );
        game.order(0, [1], go((60.0, 5.0)));
        game.play(1.0);
        assert!((cells_walked(&mut game, 2.0) - 2.0 * pace).abs() < 0.1, "{percent}");
        game.play(1.2);
        assert!((cells_walked(&mut game, 2.0) - 8.0).abs() < 0.1, "{percent}");
    }
}

#[test]
fn a_stunned_unit_neither_fires_nor_walks_and_then_does_as_it_was_told() {
    let mut game = under("stuns = true", vec![army(1, "gunner", 1, (20.0, 5.0)), army(0, "post", 1, (24.0, 5.0))]);
    game.order(1, [1], go((40.0, 15.0)));
    assert_eq!((hits_on(&game.play(3.5), 2), game.at(1)), (vec![], (20.0, 5.0)));
    game.play(8.0);
    assert!(distance(game.at(1), (40.0, 15.0)) < 1.0);
}

#[test]
fn poison_hurts_by_the_second_and_a_second_dose_only_prolongs_it() {
    let mut game = under("damage = 5", vec![army(1, "post", 1, (20.0, 5.0))]);
    game.play(1.9);
    game.attempt(0, [0], game.cast("spell", at_unit(1))).unwrap();
    game.play(9.0);
    assert_eq!((game.hp(1), game.has_status(1, "spell")), (970, false));
}

#[test]
fn a_shield_absorbs_so_much() {
    let mut game = under("shield = 25", vec![army(0, "post", 1, (20.0, 5.0)), army(1, "gunner", 1, (32.0, 5.0))]);
    game.order(1, [2], Order::Attack(UnitId(1)));
    let fired = game.play(9.0).iter().filter(|event| matches!(event, phalanx_rts::Event::Fired { .. })).count() as i32;
    assert!(fired > 5);
    assert_eq!(game.hp(1), 1000 + 25 - 10 * fired);
}

#[test]
fn auras_of_one_status_do_not_stack_and_end_out_of_range() {
    let keys = "[statuses.brave]\neffects = [{ stat = \"damage\", add = 5 }]\n\
                [units.banner]\nradius = 0.5\nspeed = 8\nhp = 9\nauras = [{ status = \"brave\", radius = 4 }]";
    let armies =
        vec![army(0, "banner", 2, (18.0, 5.0)), army(0, "gunner", 1, (21.0, 5.0)), army(1, "post", 1, (23.0, 5.0))];
    let mut game = trial(keys, armies);
    game.play(1.0);
    assert_eq!((hits_on(&game.play(2.0), 3), game.has_status(3, "brave")), (vec![15; 2], false));
    game.order(0, 0..2, go((5.0, 5.0)));
    game.play(2.0);
    assert_eq!(hits_on(&game.play(2.0), 3), [10; 2]);
}

#[test]
fn a_weapon_gives_its_status_and_defence_and_regeneration_count() {
    let keys = "[statuses.marked]\n[units.troll]\nradius = 0.5\nspeed = 0\nhp = 100\nregen = 2.5\ndefence = 3\n\
                [units.archer]\nradius = 0.5\nspeed = 4\nhp = 9\ndamage = 43\nrange = 5\nreload = 60\non_hit = { status = \"marked\", time = 2 }";
    let mut game = trial(keys, vec![army(0, "troll", 1, (20.0, 5.0)), army(1, "archer", 1, (24.0, 5.0))]);
    assert_eq!((hits_on(&game.play(1.0), 0), game.has_status(0, "marked")), (vec![40], true));
    let hurt = game.hp(0);
    game.play(4.0);
    assert_eq!((game.hp(0), game.has_status(0, "marked")), (hurt + 10, false));
    game.play(20.0);
    assert_eq!(game.hp(0), 100);
}

#[test]
fn a_cloaked_unit_is_seen_and_struck_only_near_a_detector() {
    for fog in [false, true] {
        let keys = format!(
            "fog = {fog}\n[units.ghost]\nradius = 0.5\nspeed = 0\nhp = 999\ncloaked = true\n[units.eye]\nradius = 0.5\nspeed = 8\nhp = 9\ndetects = 5"
        );
        let mut game = trial(
            &keys,
            vec![army(1, "ghost", 1, (20.0, 5.0)), army(0, "gunner", 1, (24.0, 5.0)), army(0, "eye", 1, (40.0, 5.0))],
        );
        assert_eq!((hits_on(&game.play(2.0), 0), game.sees(0, 0), game.sees(1, 0)), (vec![], false, true));
        assert_eq!(game.attempt(0, [1], Order::Attack(UnitId(0))), Err(Refusal::Unseen));
        game.order(0, [2], go((22.0, 7.0)));
        assert!(!hits_on(&game.play(5.0), 0).is_empty() && game.sees(0, 0));
        game.order(0, [2], go((50.0, 7.0)));
        game.play(2.0);
        assert_eq!((hits_on(&game.play(3.0), 0), game.sees(0, 0)), (vec![], false));
    }
}

#[test]
fn a_status_can_cloak() {
    let mut game = under("cloaks = true", vec![army(0, "walker", 1, (20.0, 5.0))]);
    game.play(1.0);
    assert!(!game.sees(1, 1));
    game.play(4.0);
    assert!(game.sees(1, 1));
    assert_eq!(game.attempt(0, [0], game.cast("spell", Target::None)), Err(Refusal::WrongTarget));
}
