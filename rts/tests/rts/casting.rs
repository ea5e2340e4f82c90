//! Abilities that are cast: their targets, prices and effects.

use phalanx_rts::{Army, Event, Refusal, Target};

use super::{helpers::*, trial::*};

/// Unit 0 is a mage with one ability, `spell`, and 50 energy of 100.
fn mage(top: &str, ability: &str, others: Vec<Army>) -> Match {
    let keys = format!(
        "{top}\n[abilities.spell]\n{ability}\n[units.mage]\nradius = 0.5\nspeed = 4\nhp = 999\nsight = 7\nenergy = 100\n\
         energy_start = 50\nenergy_regen = 2\nabilities = [\"spell\"]"
    );
    trial(&keys, [vec![army(0, "mage", 1, (5.0, 5.0))], others].concat())
}

#[test]
fn a_caster_walks_into_range_and_then_needs_its_cooldown_and_its_energy() {
    let bolt = "target = \"unit\"\nrange = 4\nenergy = 40\ncooldown = 5\neffects = [{ damage = 30 }, { damage = 40 }]";
    let mut game = mage("", bolt, vec![army(1, "post", 1, (18.0, 5.0)), army(0, "post", 1, (5.0, 9.0))]);
    let cast = game.cast("spell", at_unit(1));
    assert_eq!(game.attempt(0, [0], game.cast("spell", at_unit(2))), Err(Refusal::WrongTarget));
    game.attempt(0, [0], cast).unwrap();
    assert_eq!(hits_on(&game.play(3.0), 1), [70]);
    assert!((12.5..14.0).contains(&game.at(0).0) && game.busy() == 0, "{:?}", game.at(0));
    assert!(game.attempt(0, [0], cast).is_err());
    game.play(5.0);
    assert_eq!(game.attempt(0, [0], cast), Err(Refusal::NoEnergy));
    game.play(8.0);
    game.order(0, [0], cast);
    assert_eq!(hits_on(&game.play(1.0), 1), [70]);
}

#[test]
fn an_area_spell_affects_the_side_that_it_names() {
    for (side, hurt) in
        [("enemies", [false, true, false]), ("friends", [true, false, false]), ("all", [true, true, false])]
    {
        let storm =
            format!("target = \"point\"\nrange = 20\nradius = 2\naffects = \"{side}\"\neffects = [{{ damage = 9 }}]");
        let mut game = mage(
            "",
            &storm,
            vec![army(0, "post", 1, (19.0, 5.0)), army(1, "post", 1, (22.0, 5.0)), army(1, "post", 1, (20.0, 8.0))],
        );
        game.order(0, [0], game.cast("spell", Target::Point(point((20.0, 5.0)))));
        game.play(1.0);
        assert_eq!([1, 2, 3].map(|id| game.hp(id) < 1000), hurt, "{side}");
    }
}

#[test]
fn an_autocast_heals_the_hurt_and_nobody_else() {
    let heal = "target = \"unit\"\nrange = 5\nenergy = 1\nautocast = true\neffects = [{ heal = 20 }]";
    let mut game = mage("", heal, vec![army(0, "post", 1, (9.0, 5.0)), army(1, "gunner", 1, (30.0, 5.0))]);
    let casts = |events: Vec<Event>| events.iter().filter(|event| matches!(event, Event::Cast { .. })).count();
    assert_eq!(casts(game.play(2.0)), 0);
    game.order(1, [2], charge((9.0, 5.0)));
    assert!(casts(game.play(12.0)) > 3 && game.hp(1) >= 980, "{}", game.hp(1));
}

#[test]
fn summoned_units_appear_on_free_ground_and_die_when_their_time_is_up() {
    let summon = "target = \"point\"\nrange = 20\neffects = [{ spawn = \"walker\", count = 3, time = 4 }]";
    let mut game = mage("[buildings.block]\nsize = 4\nhp = 9", summon, vec![army(0, "block", 1, (14.0, 6.0))]);
    game.order(0, [0], game.cast("spell", Target::Point(point((14.0, 6.0)))));
    game.play(3.5);
    assert_eq!(game.all("walker").len(), 3);
    game.play(1.0);
    assert_eq!(game.all("walker").len(), 0);
}

#[test]
fn a_reveal_lifts_the_fog_for_a_while() {
    let scan = "target = \"point\"\nrange = 60\neffects = [{ reveal = 4, time = 3 }]";
    let mut game = mage("fog = true", scan, vec![army(1, "post", 1, (40.0, 5.0)), army(1, "post", 1, (48.0, 5.0))]);
    game.order(0, [0], game.cast("spell", Target::Point(point((41.0, 5.0)))));
    game.play(2.0);
    assert_eq!([1, 2].map(|id| game.sees(0, id)), [true, false]);
    game.play(2.0);
    assert!(!game.sees(0, 1));
}

#[test]
fn of_a_group_only_the_nearest_casts_at_a_target_and_all_cast_at_nothing() {
    for (ability, target, count) in
        [("target = \"unit\"\nrange = 30", at_unit(2), 1), ("target = \"none\"\nradius = 16", Target::None, 2)]
    {
        let others = vec![army(0, "mage", 1, (9.0, 5.0)), army(1, "post", 1, (15.0, 5.0))];
        let mut game = mage("", &format!("{ability}\neffects = [{{ damage = 1 }}]"), others);
        game.order(0, 0..2, game.cast("spell", target));
        assert_eq!(hits_on(&game.play(1.0), 2).len(), count);
    }
}
