//! What each team sees and remembers.

use phalanx_engine::{PlayerId, Rng};
use phalanx_rts::{Cell, Order, Refusal, Unit, UnitId, Visibility};

use super::helpers::*;

fn sees(game: &Match, player: u8, id: u32) -> bool {
    game.world().can_see(game.sim.context(), PlayerId(player), UnitId(id))
}

fn remembered(game: &Match, player: u8) -> Vec<Unit> {
    game.world().remembered(PlayerId(player)).collect()
}

#[test]
fn the_fog_is_the_discs_of_sight_now_and_so_far() {
    for (sight, seed) in [(0, 1), (7, 2), (12, 3), (32, 4)] {
        let keys = format!("radius = 0.5\nspeed = 32\nhp = 1\nsight = {sight}");
        let mut game =
            Match::start(&setup(open(101, 77), rules_with("eye", &keys), vec![army(0, "eye", 3, (50.0, 40.0))], 5));
        let (mut rng, mut explored) = (Rng::new(seed), vec![false; 101 * 77]);
        for turn in 0..30 {
            let eyes: Vec<Cell> = game.world().units().map(|unit| Cell::of(unit.position)).collect();
            let fog = game.world().fog(PlayerId(0)).unwrap();
            for (cell, explored) in cells(0..101, 0..77).zip(&mut explored) {
                let is_near =
                    |eye: &Cell| f64::from(eye.x - cell.x).hypot(f64::from(eye.y - cell.y)) <= f64::from(sight) + 1.915;
                let visible = eyes.iter().any(is_near);
                *explored |= visible;
                let expected = [Visibility::Hidden, Visibility::Explored, Visibility::Visible]
                    [usize::from(*explored) + usize::from(visible)];
                assert_eq!(fog.at(cell), expected, "{cell:?} with a sight of {sight} from {eyes:?}");
                assert_eq!(fog.shows(cell.centre(), vec2((0.5, 0.5)).x), visible);
            }
            let lit: u32 = fog.blocks().map(|(.., explored)| explored.count_ones()).sum();
            assert!(lit as usize >= explored.iter().filter(|it| **it).count(), "a block is left out");
            for (corner, visible, explored) in fog.blocks() {
                for (bit, cell) in (0..64).map(|bit| (bit, Cell::new(corner.x + bit % 8, corner.y + bit / 8))) {
                    assert_eq!((visible >> bit & 1) + (explored >> bit & 1), fog.at(cell) as u64, "{cell:?}");
                }
            }
            if turn % 10 == 0 {
                for id in 0..3 {
                    game.order(0, [id], go((rng.between(-40, 140).into(), rng.between(-40, 120).into())))
                }
            }
            game.run(1);
        }
    }
}

#[test]
fn an_attack_needs_a_target_that_the_team_sees() {
    let armies =
        vec![army(0, "knight", 1, (4.5, 8.5)), army(1, "dummy", 1, (40.5, 8.5)), army(2, "dummy", 1, (60.5, 8.5))];
    let mut setup = setup(open(64, 16), rules(), armies, 20);
    for (teams, expected) in [([0, 1, 2], Err(Refusal::Unseen)), ([0, 1, 0], Ok(()))] {
        setup.game.teams = teams.into();
        let mut game = Match::start(&setup);
        assert_eq!(game.attempt(0, [0], Order::Attack(UnitId(1))), Err(Refusal::Unseen));
        game.order(2, [2], go((45.0, 8.5)));
        game.run(100);
        assert_eq!((game.attempt(0, [0], Order::Attack(UnitId(1))), sees(&game, 0, 2)), (expected, expected.is_ok()));
    }
    setup.game.rules.fog = false;
    assert_eq!(Match::start(&setup).attempt(0, [0], Order::Attack(UnitId(1))), Ok(()));
}

#[test]
fn an_attack_loses_a_target_that_outruns_its_sight() {
    let rules = rules_with("hare", "radius = 0.5\nspeed = 16\nhp = 1000");
    let mut game = Match::start(&setup(
        open(99, 99),
        rules,
        vec![army(0, "knight", 1, (4.5, 8.5)), army(1, "hare", 1, (11.5, 8.5))],
        20,
    ));
    game.order(0, [0], Order::Attack(UnitId(1)));
    game.order(1, [1], go((30.0, 8.5)));
    game.then(1, [1], go((30.0, 90.0)));
    game.finish_orders(200);
    assert!(!sees(&game, 0, 1) && distance(game.at(0), (13.0, 8.5)) < 4.0, "{:?}", game.at(0));
}

#[test]
fn buildings_and_deposits_are_remembered_as_last_seen() {
    let armies =
        vec![army(0, "dummy", 1, (4.5, 8.5)), army(1, "worker", 1, (44.5, 8.5)), deposit("grove", (40.0, 12.0))];
    let mut game = Match::new(open(64, 16), armies);
    game.order(1, [1], build("house", (42.0, 8.0)));
    game.run(1);
    assert_eq!((remembered(&game, 0).len(), remembered(&game, 1).len()), (0, 1));

    game.order(0, [0], go((33.5, 8.5)));
    game.then(0, [0], go((4.5, 8.5)));
    game.run(220);
    let [grove, house] = remembered(&game, 0)[..] else { panic!("{:?}", remembered(&game, 0)) };
    assert!(grove.hp == 2000 && !house.finished && house.hp < game.unit(house.id.0).hp && !sees(&game, 0, house.id.0));
    assert_eq!(game.attempt(0, [0], Order::Attack(house.id)), Err(Refusal::Unseen));

    game.attempt(1, [house.id.0], Order::Cancel(None)).unwrap();
    game.run(100);
    assert_eq!(remembered(&game, 0), [grove, house]);
    game.order(0, [0], go((33.5, 8.5)));
    game.finish_orders(200);
    assert_eq!(remembered(&game, 0), [grove]);
}

#[test]
fn a_refusal_does_not_give_away_a_building_in_the_fog() {
    let armies = vec![army(0, "worker", 1, (20.5, 8.5)), army(1, "worker", 1, (40.5, 8.5))];
    let mut game = Match::new(open(64, 16), armies);
    game.order(0, [0], go((2.5, 8.5)));
    game.order(1, [1], go((24.5, 8.5)));
    game.run(100);
    game.order(1, [1], build("house", (22.0, 8.0)));
    game.run(20);
    assert_eq!((game.all("house").len(), game.attempt(0, [0], build("house", (22.0, 8.0)))), (1, Ok(())));
    game.run_until(120, |game| !game.refusals().is_empty());
    assert_eq!(game.attempt(0, [0], build("house", (22.0, 8.0))), Err(Refusal::Blocked));
}

#[test]
fn the_state_grows_with_the_ground_explored_and_not_with_the_map() {
    let size =
        |side| Match::new(open(side, side), vec![army(0, "soldier", 9, (32.0, 32.0))]).sim.snapshot().unwrap().len();
    assert_eq!(size(64), size(2048));
}

#[test]
fn an_unarmed_unit_loses_the_trail_too() {
    let rules = rules_with(
        "hare",
        "radius = 0.5\nspeed = 16\nhp = 1000\nsight = 0\n[units.hound]\nradius = 0.5\nspeed = 4\nhp = 1",
    );
    let mut game = Match::start(&setup(
        open(99, 16),
        rules,
        vec![army(0, "hound", 1, (4.5, 8.5)), army(1, "hare", 1, (11.5, 8.5))],
        20,
    ));
    game.order(0, [0], Order::Attack(UnitId(1)));
    game.order(1, [1], go((90.0, 8.5)));
    game.finish_orders(200);
    assert!(game.at(0).0 < 21.0, "{:?}", game.at(0));
}
