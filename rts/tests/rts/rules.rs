//! Rules that contradict themselves, and the skirmish that they describe.

use phalanx_engine::{MatchSetup, PlayerId};
use phalanx_rts::{Map, NEUTRAL, Query, Rules, Scenario, Setup, World};

use super::helpers::*;
use crate::assert_says;

#[test]
fn a_contradiction_is_refused_with_its_key_and_line() {
    let cases = [
        (
            "trains = [\"worker\"]",
            "trains = [\"wroker\"]",
            "[buildings.base]: `trains` is wrong: the rules have no unit type \"wroker\"",
        ),
        ("trains = [\"tank\"]", "trains = [\"house\"]", "`trains` names \"house\", which is not a unit"),
        ("builds = [\"base\",", "builds = [\"mine\",", "`builds` names \"mine\", which is not a building"),
        (
            "speed = 5",
            "speed = 33",
            "[units.knight]: `speed` must be 0, or from 0.125 to 32, not 33: the check against walls",
        ),
        ("build_time = 12", "build_time = 0", "[units.soldier]: `build_time` must be above 0"),
        ("build_time = 12", "build_time = 10001", "`build_time` must be above 0 and at most 10000"),
        ("build_time = 12", "build_time = \"soon\"", "`build_time`: invalid type"),
        ("gather_time = 3", "gather_time = 0", "`gather_time` must be above 0"),
        (
            "cost = { gold = 80 }",
            "cost = { gems = 80 }",
            "`cost` is wrong: the rules have no resource \"gems\", only gold, wood",
        ),
        ("cost = { gold = 80 }", "cost = { gold = 80, GOLD = 1 }", "twice"),
        ("cost = { gold = 80 }", "cost = { gold = -80 }", "`cost`: -80.0 is not a whole number"),
        ("armour = \"heavy\"", "armour = \"plate\"", "`armour` is wrong"),
        ("versus = { stone = 70 }", "versus = { rock = 70 }", "`versus` is wrong"),
        ("versus = { stone = 70 }", "versus = { stone = 10001 }", "`versus` must be from 0 to 10000"),
        ("resource = \"wood\"", "resource = \"oil\"", "[deposits.grove]: `resource` is wrong"),
        ("amount = 2000", "amount = 0", "`amount` must be from 1"),
        ("supply = 4", "supply = 201", "`supply` is above `max_supply`"),
        ("splash = 0.75", "splash = 16.5", "`splash` must be from 0 to 16"),
        ("provides = 8", "speed = 1", "`speed` is for units"),
        ("provides = 8", "radius = 1", "`radius` is for units"),
        ("provides = 8", "builds = [\"house\"]", "`builds` is for units that move"),
        ("share = 7", "trains = [\"tank\"]", "`trains` is for buildings"),
        ("share = 7", "depot = true", "`depot` is for buildings"),
        ("share = 7", "size = 2", "`size` is for buildings"),
        ("size = 4", "size = 9", "`size` must be from 1 to 8"),
        ("size = 4", "size = 260", "`size` must be from 1 to 8"),
        ("gathers = { gold = 5, wood = 5 }", "gathers = { gold = 65536 }", "`gathers` must be from 0 to 65535"),
        ("base = \"base\"", "base = \"tank\"", "[skirmish]: `base` names \"tank\", which is not a building"),
        ("units = { worker = 5 }", "units = { peon = 5 }", "[skirmish]: `units` is wrong"),
        ("deposits = { mine = 2, grove = 2 }", "deposits = { mine = 17 }", "at most 16"),
    ];
    for (from, to, words) in cases {
        let line = Rules::BUILT_IN_TOML.lines().position(|line| line.starts_with(from)).expect(from) + 1;
        let error = Rules::from_toml(&Rules::BUILT_IN_TOML.replacen(&format!("\n{from}"), &format!("\n{to}"), 1))
            .expect_err(to);
        assert_eq!(error.line, line, "{error}");
        assert_says(error, words);
    }
    let elsewhere = [
        ("build_time = 12\n", "", "`trains` names \"soldier\", which is not given a `build_time`"),
        ("depot = true", "", "`gathers` needs a building with `depot = true`"),
        ("reload = 2\n", "reload = 0.01\n", "`projectile_speed` is so low"),
        ("reload = 2\n", "", "[units.tank]: `reload` is missing"),
    ];
    for (from, to, words) in elsewhere {
        assert_says(Rules::from_toml(&Rules::BUILT_IN_TOML.replacen(from, to, 1)).unwrap_err(), words);
    }
}

#[test]
fn names_are_read_in_any_letter_case() {
    let shouted = Rules::BUILT_IN_TOML
        .replace("[\"worker\"]", "[\" Worker\"]")
        .replace("{ gold", "{ GOLD")
        .replace("= \"stone\"", "= \"Stone\"");
    assert_eq!(Rules::from_toml(&shouted.replace('\n', "\r\n")), Ok(Rules::built_in()));
}

#[test]
fn a_scenario_has_teams_buildings_and_deposits() {
    let text = "teams = [1, 1]\n[[deposit]]\ntype = \"Mine\"\nat = [9, 9]\n[[army]]\nplayer = 1\ntype = \"base\"\ncount = 1\nat = [4, 4]\n";
    let scenario = Scenario::from_toml(text).unwrap();
    assert_eq!((scenario.players(), scenario.teams, scenario.army_lines), (2, vec![1, 1], vec![5, 2]));
    assert_eq!(scenario.armies, [army(1, "base", 1, (4.0, 4.0)), deposit("Mine", (9.0, 9.0))]);
    assert_says(Scenario::from_toml(&text.replace("1, 1", "1, 16")).unwrap_err(), "`teams` must be from 0 to 15");
}

#[test]
fn a_skirmish_gives_every_player_the_same_start() {
    for (players, side) in [(1, 64), (2, 64), (2, 96), (3, 96), (8, 256), (16, 384)] {
        let game = Setup::skirmish(Map::generate(side, 0).unwrap(), Rules::built_in(), players).unwrap();
        let game = Match::start(&MatchSetup::new::<World>(players, game));
        game.assert_sound();
        for seat in (0..players).map(PlayerId) {
            let known = game.world().remembered(seat);
            assert_eq!((game.world().units_of(seat), known.filter(|it| it.player == NEUTRAL).count()), (6, 4));
        }
        assert!(game.world().deposits().count() > 4 * usize::from(players), "there are free sites too");
        if players == 2 {
            let squares: Vec<_> =
                game.world().deposits().chain(game.world().find(Query::all().of_type(kind("base")))).collect();
            let turned = |at: Place| (f64::from(side) - at.0, f64::from(side) - at.1);
            assert!(squares.iter().all(|a| {
                squares.iter().any(|b| a.unit_type == b.unit_type && turned(place(a.position)) == place(b.position))
            }));
        }
    }
    assert_says(Setup::skirmish(maze(20, 1), Rules::built_in(), 2).unwrap_err(), "no room for the base");
    let mut rules = Rules::built_in();
    rules.skirmish.as_mut().unwrap().deposits = vec![(kind("mine"), 16)];
    assert!(Setup::skirmish(Map::generate(96, 0).unwrap(), rules.clone(), 2).is_ok());
    rules.skirmish = None;
    assert_says(Setup::skirmish(open(64, 64), rules, 2).unwrap_err(), "no [skirmish] table");
}

#[test]
fn a_name_is_found_whatever_its_case_its_spaces_and_the_encoding_of_its_accents() {
    let spellings =
        [("Légionnaire", "LE\u{301}GIONNAIRE"), ("Λόγος", "ΛΌΓΟΣ"), ("Straße", "STRASSE"), ("scout ", " Scout")];
    for (defined, written) in spellings {
        let unit = |name: &str| format!("[units.\"{name}\"]\nradius = 1\nspeed = 1\nhp = 1\n");
        assert!(Rules::from_toml(&unit(defined)).unwrap().find(written).is_ok(), "{written}");
        crate::assert_says(Rules::from_toml(&(unit(defined) + &unit(written))).unwrap_err(), "is used twice");
    }
    assert_says(Rules::built_in().find("sóldier").unwrap_err(), "the rules have no unit type");
}
