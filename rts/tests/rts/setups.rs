//! Generated maps, built-in battles, and where armies start.

use std::collections::BTreeSet;

use phalanx_engine::{Game, MatchSetup, PlayerId, Workers, wire};
use phalanx_rts::{Army, Cell, MAX_UNITS, Map, Rules, Setup, World};

use super::helpers::*;
use crate::assert_says;

fn ground(map: &Map) -> BTreeSet<Cell> {
    cells(0..map.width() as i32, 0..map.height() as i32).filter(|cell| map.is_walkable(*cell)).collect()
}

fn is_connected(mut ground: BTreeSet<Cell>) -> bool {
    let mut frontier = Vec::from_iter(ground.pop_first());
    while let Some(cell) = frontier.pop() {
        let sides = [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(x, y)| Cell::new(cell.x + x, cell.y + y));
        frontier.extend(sides.into_iter().filter(|side| ground.remove(side)));
    }
    ground.is_empty()
}

#[test]
fn generated_maps_are_connected_and_symmetric() {
    for (seed, side) in (0..).zip((1..100).chain([127, 128, 159, 160, 255])) {
        let (map, last) = (Map::generate(side, seed).unwrap(), side as i32 - 1);
        let ground = ground(&map);
        assert!(ground.len() as u32 > side * side / 2, "side {side}");
        assert!(ground.iter().all(|cell| map.is_walkable(Cell::new(last - cell.x, last - cell.y))), "side {side}");
        assert!(is_connected(ground), "side {side}");
    }
    assert_ne!(Map::generate(128, 1), Map::generate(128, 2));
    for side in [0, 4097, u32::MAX] {
        assert_says(Map::generate(side, 0).unwrap_err(), "1 to 4096");
    }
}

#[test]
fn generated_maps_have_chokes() {
    for seed in 0..20 {
        let map = Map::generate(128, seed).unwrap();
        for line in [cells(64..65, 0..128), cells(0..128, 64..65)] {
            let open: Vec<bool> = line.map(|cell| map.is_walkable(cell)).collect();
            let gaps: Vec<usize> = open.split(|open| !open).map(<[bool]>::len).filter(|width| *width > 0).collect();
            assert!((2..=4).contains(&gaps.len()) && gaps.iter().all(|it| (4..=24).contains(it)), "{seed}: {gaps:?}");
        }
    }
}

#[test]
fn a_battle_shares_its_units_evenly_and_starts_them_apart() {
    for (players, units) in [(1, 1), (2, 2), (3, 1000), (16, 16), (16, 1501)] {
        let map = Map::generate(Setup::battle_map_side(units), 1).unwrap();
        let setup = MatchSetup::new::<World>(players, Setup::battle(map, Rules::built_in(), players, units).unwrap());
        let game = Match::start(&setup);
        game.assert_sound();
        assert_eq!(game.world().units_alive(), units);
        assert!(setup.terms.seats().all(|seat| game.world().units_of(seat) - units / u32::from(players) <= 1));
        assert!(game.tightest() >= 0.99);
    }
}

#[test]
fn a_battle_leaves_out_what_does_not_fit_and_refuses_what_cannot_be() {
    let battle = |map, players, units| Setup::battle(map, Rules::built_in(), players, units);
    assert!(battle(maze(12, 1), 2, 80).unwrap().armies.iter().all(|army| army.unit_type != "tank"));
    assert_says(battle(divided(8, 8, 0..8, &[]), 2, 2).unwrap_err(), "no ground");
    assert_says(battle(open(8, 8), 0, 2).unwrap_err(), "number of players");
    assert_says(battle(open(8, 8), 3, 2).unwrap_err(), "one unit a player");
    assert_says(battle(open(8, 8), 2, MAX_UNITS + 1).unwrap_err(), "to 2000000 units");
    assert!(battle(open(8, 8), 2, MAX_UNITS).is_ok());
}

fn refusal(armies: Vec<Army>) -> phalanx_rts::StartError {
    let setup = MatchSetup::new::<World>(2, Setup::new(open(8, 8), rules(), armies));
    World::check_setup(&setup).expect_err("the setup is refused")
}

#[test]
fn a_bad_army_is_named_with_its_cause() {
    let cases = [
        (army(2, "soldier", 1, (1.0, 1.0)), "player 2 is not in this match"),
        (army(1, "solider", 1, (1.0, 1.0)), "no unit type \"solider\", only soldier, knight"),
        (army(1, "soldier", 0, (1.0, 1.0)), "at least 1 unit"),
        (army(1, "soldier", u32::MAX, (1.0, 1.0)), "at most 2000000 units"),
        (army(1, "soldier", 1, (8.0, 1.0)), "off the map"),
        (army(1, "soldier", 1, (1.0, -0.01)), "off the map"),
        (army(1, "soldier", 64, (1.0, 1.0)), "there is room for 63"),
    ];
    for (bad, words) in cases {
        let error = refusal(vec![army(0, "soldier", 1, (4.0, 4.0)), bad]);
        assert_eq!(error.army(), Some(1));
        assert_says(error, words);
    }
    assert_says(refusal(Vec::new()), "there is no army");
}

#[test]
fn armies_start_at_their_point_or_on_the_nearest_ground() {
    let armies =
        vec![army(0, "Soldier", 1, (3.25, 4.75)), army(1, "TANK", 1, (10.5, 8.5)), army(1, "knight", 40, (15.0, 8.0))];
    let game = Match::new(divided(32, 16, 10..14, &[]), armies);
    game.assert_sound();
    assert_eq!((game.at(0), game.at(1), game.unit(1).player), ((3.25, 4.75), (8.5, 8.5), PlayerId(1)));
    assert!((2..42).all(|id| game.at(id).0 > 14.0));
}

#[test]
fn a_setup_from_bytes_is_checked() {
    let mut setup = setup(maze(3, 1), rules(), vec![army(0, "soldier", 1, (1.5, 1.5))], 20);
    assert_eq!(wire::decode(&postcard::to_stdvec(&setup).unwrap()), Ok(setup.clone()));
    assert_eq!([[8, 1, 1, 255], [9, 1, 1, 255]].map(|bytes| wire::decode::<Map>(&bytes).is_ok()), [true, false]);
    setup.game.rules.types[0].hp = 0;
    assert_says(World::start(&setup, &Workers::single()).err().unwrap(), "`hp` must be from 1 to");
}

#[test]
fn the_parts_of_a_setup_keep_their_first_bytes_when_a_game_stores_them_alone() {
    let old = in_revision(1, setup(maze(3, 1), rules(), vec![army(0, "soldier", 1, (1.5, 1.5))], 20)).game;
    let parts = (1u32, &old.map, &old.rules, &old.armies, &old.teams);
    assert_eq!(postcard::to_stdvec(&parts).unwrap(), postcard::to_stdvec(&old).unwrap());

    let (mut map, mut armies) = (old.map.clone(), old.armies.clone());
    super::trial::shape(&mut map, 0..1, 0..1, |ground| ground.height = 1);
    armies[0].faction = Some("wild".into());
    let frontier = Rules::from_toml(include_str!("../../../games/frontier/rules.toml")).unwrap();
    let flyer = rules_with("bird", "radius = 0.5\nspeed = 1\nhp = 1\nlayer = \"air\"");
    let parts = ([old.map, map], [old.rules, flyer, frontier], [old.armies, armies]);
    assert_eq!(wire::decode(&postcard::to_stdvec(&parts).unwrap()), Ok(parts));
}
