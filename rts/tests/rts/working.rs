//! Where workers go, and what they can reach, on every stage.

use phalanx_rts::{Order, Refusal};

use super::{helpers::*, stage::*};

fn gather(stage: Stage, at: Place) -> Order {
    Order::Gather(point(stage.at(at)))
}

#[test]
fn workers_use_the_depot_with_the_shortest_walk() {
    for stage in stages(160) {
        // The second lies beyond a short walk, where regions are compared.
        for home in [(8.0, 6.0), (18.0, 66.0)] {
            let income = |wall_end: i32, other_base: bool| {
                let mut armies =
                    vec![army(0, "worker", 4, (15.5, 9.5)), army(0, "base", 1, home), deposit("mine", (19.5, 6.5))];
                armies.extend(other_base.then(|| army(0, "base", 1, (27.0, 6.0))));
                let mut game = stage.start(&[(22..24, 0..wall_end)], rules(), armies);
                game.order(0, 0..4, gather(stage, (19.5, 6.5)));
                game.play_seconds(25.0);
                game.player(0).stock[0] - 100
            };
            let alone = income(150, false);
            assert!(
                alone >= 20 && [150, 160].iter().all(|end| 10 * income(*end, true) >= 9 * alone),
                "{home:?} on {stage:?}"
            );
        }
    }
}

#[test]
fn the_next_deposit_is_the_one_with_the_shortest_walk() {
    let rules = || rules_and("[deposits.nugget]\nsize = 1\nresource = \"gold\"\namount = 5");
    for stage in stages(64) {
        let deposits = [deposit("nugget", (20.5, 10.5)), deposit("mine", (25.5, 10.5)), deposit("mine", (14.5, 17.5))];
        let armies =
            [vec![army(0, "worker", 1, (19.5, 10.5)), army(0, "base", 1, (14.0, 8.0))], deposits.into()].concat();
        let mut game = stage.start(&[(22..23, 0..60)], rules(), armies);
        game.order(0, [0], gather(stage, (20.5, 10.5)));
        game.play_seconds(14.0);
        assert!(game.hp(2) == 0 && game.hp(3) == 3000 && game.hp(4) < 3000, "{stage:?}");
    }
}

#[test]
fn nobody_mines_or_builds_through_a_wall_but_finds_the_way_round() {
    for stage in stages(40) {
        for wall_end in [40, 36] {
            let armies = vec![
                army(0, "worker", 1, (9.5, 6.5)),
                army(0, "worker", 1, (9.5, 20.5)),
                deposit("mine", (12.5, 20.5)),
            ];
            let mut game = stage.start(&[(10..11, 0..wall_end)], rich(1000), armies);
            game.order(0, [0], build("base", stage.at((13.0, 6.0))));
            game.order(0, [1], gather(stage, (12.5, 20.5)));
            game.play_seconds(5.0);
            assert_eq!((game.all("base").len(), game.hp(2)), (0, 3000), "{stage:?}");
            game.play_seconds(20.0);
            if wall_end == 40 {
                assert_eq!(game.refusals(), [Refusal::Unreachable; 2], "{stage:?}");
            } else {
                assert_eq!((game.all("base").len(), game.hp(2)), (1, 2995), "{stage:?}");
            }
        }
    }
}

#[test]
fn a_click_beside_a_wall_means_the_deposit_that_can_be_reached() {
    for stage in stages(32) {
        let armies =
            vec![army(0, "worker", 1, (12.5, 12.5)), deposit("mine", (18.5, 10.5)), deposit("mine", (9.5, 15.5))];
        let mut game = stage.start(&[(16..17, 0..32)], rules(), armies);
        game.order(0, [0], gather(stage, (15.5, 10.5)));
        game.play_seconds(6.0);
        assert_eq!((game.hp(1), game.hp(2)), (3000, 2995), "{stage:?}");
    }
}
