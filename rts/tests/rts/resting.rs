//! Units that have settled are spared most of a turn's work, which must not show.

use super::helpers::*;

#[test]
fn a_unit_that_has_long_rested_gives_way_in_the_turn_after_it_is_touched() {
    for wait in 100..132 {
        let armies = vec![
            army(0, "soldier", 1, (40.5, 10.5)),
            army(0, "soldier", 1, (4.5, 10.7)),
            army(0, "soldier", 200, (80.0, 80.0)),
        ];
        let mut game = Match::new(open(100, 100), armies);
        game.run(wait);
        let rested_at = game.at(0);
        game.order(0, [1], go((60.5, 10.7)));
        game.run_until(400, |game| distance(game.at(0), game.at(1)) < 0.9 || game.at(0) != rested_at);
        game.step();
        assert_ne!(game.at(0), rested_at, "after {wait} turns");
    }
}

#[test]
fn a_crowd_settles_alike_whether_or_not_an_unseen_enemy_walks_nearby() {
    let armies = vec![army(0, "soldier", 200, (20.0, 20.0)), army(1, "worker", 1, (44.5, 4.5))];
    let [mut quiet, mut watched] = [(); 2].map(|()| Match::new(open(64, 64), armies.clone()));
    for game in [&mut quiet, &mut watched] {
        game.order(0, 0..200, go((17.0, 1.0)));
    }
    watched.order(1, [200], phalanx_rts::Order::Patrol(point((44.5, 14.5))));
    for turn in 0..900 {
        for game in [&mut quiet, &mut watched] {
            if turn == 600 {
                game.order(0, (0..200).step_by(7), go((17.0, 40.0)));
            }
            game.step();
        }
        assert_eq!(quiet.places()[..200], watched.places()[..200], "turn {turn}");
    }
    assert!(watched.unit(200).is_busy() && watched.unit(200).hp == 40);
}
