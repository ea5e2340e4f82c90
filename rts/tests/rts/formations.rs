//! Facing, and groups that keep their shape.

use super::{helpers::*, trial::*};

#[test]
fn a_slow_turner_faces_its_way_before_it_goes_or_fires() {
    let tank = |keys: &str| {
        format!("[units.tank]\nradius = 0.5\nspeed = 4\nhp = 99\ndamage = 1\nrange = 3\nreload = 1\n{keys}")
    };
    let there_and_back = |keys: &str| {
        let mut game = trial(&tank(keys), vec![army(0, "tank", 1, (10.0, 10.0))]);
        [(30.0, 10.0), (10.0, 10.0)].map(|to| {
            game.order(0, [0], go(to));
            game.finish_orders(400)
        })[1]
    };
    let lost = there_and_back("turn_rate = 90") - there_and_back("");
    assert!((20..=44).contains(&lost), "{lost}");

    // It starts facing the middle of the map.
    let mut game =
        trial(&tank("turn_rate = 90"), vec![army(0, "tank", 1, (10.0, 24.0)), army(1, "post", 1, (7.0, 24.0))]);
    assert!(hits_on(&game.play(1.5), 1).is_empty() && !hits_on(&game.play(1.5), 1).is_empty());
}

#[test]
fn a_formation_keeps_its_shape_and_the_pace_of_the_slowest() {
    let keys =
        "[units.ox]\nradius = 0.5\nspeed = 2\nhp = 9\n[units.bird]\nlayer = \"air\"\nradius = 0.5\nspeed = 9\nhp = 9";
    let armies =
        vec![army(0, "ox", 1, (6.0, 20.0)), army(0, "walker", 1, (9.0, 17.0)), army(0, "bird", 1, (9.0, 23.0))];
    let mut game = trial(keys, armies);
    let (player, order) = command(0, 0..3, go((48.0, 20.0)));
    game.queued.push((player, order.in_formation()));
    for _ in 0..24 {
        game.play(1.0);
        let ((x, y), [left, right]) = (game.at(0), [1, 2].map(|id| game.at(id)));
        assert!(
            distance(left, (x + 3.0, y - 3.0)) < 1.0 && distance(right, (x + 3.0, y + 3.0)) < 1.0,
            "{:?}",
            game.places()
        );
    }
    assert!(game.busy() == 0 && distance(game.at(0), (46.0, 20.0)) < 1.0);
}

#[test]
fn a_formation_files_through_a_gap_and_forms_again() {
    let mut game = trial_on(divided(64, 48, 28..32, &[(8, 2)]), "", vec![army(0, "walker", 25, (10.0, 24.0))]);
    let before = game.places();
    let (player, order) = command(0, 0..25, go((50.0, 24.0)));
    game.queued.push((player, order.in_formation()));
    game.play(40.0);
    let strays = (0..25)
        .filter(|id| distance(game.at(*id), (before[*id as usize].0 + 40.0, before[*id as usize].1)) > 3.0)
        .count();
    assert!(game.busy() == 0 && strays <= 5 && (0..25).all(|id| distance(game.at(id), (50.0, 24.0)) < 7.0), "{strays}");
}
