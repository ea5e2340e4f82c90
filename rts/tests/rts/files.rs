//! The text of maps, rules and scenarios.

use std::fmt::Debug;

use phalanx_engine::math::Fx;
use phalanx_rts::{Cell, FileError, Map, Rules, Scenario, UnitTypeId};
use proptest::{prelude::*, sample::Index};

use super::helpers::*;
use crate::assert_says;

const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n";
const RULES: &str =
    "[units.ant]\nradius = 1\nspeed = 4\nhp = 40\ndamage = 6\nrange = 5\nreload = 2\nsight = 32\nshare = 3\n";
const SCENARIO: &str = "map = \"a.map\"\n\n[[army]]\nplayer = 2\ntype = \"ant\"\ncount = 4\nat = [4, 7.5]\n";

type Reader<T> = fn(&str) -> Result<T, FileError>;

/// Each case replaces some text, and names the line and the words that the error must give.
#[track_caller]
fn assert_refused<T: Debug>(read: Reader<T>, clean: &str, cases: &[(&str, &str, usize, &str)]) {
    for (from, to, line, words) in cases {
        for text in disguises(&clean.replacen(from, to, 1)).iter().take(3) {
            let error = read(text).expect_err(text);
            assert_eq!(error.line, *line, "{error}, in {text:?}");
            assert_says(error, words);
        }
    }
}

/// The text as various editors would save it.
fn disguises(text: &str) -> [String; 6] {
    let (crlf, marked) = (text.replace('\n', "\r\n"), format!("\u{feff}{text}"));
    [text.into(), crlf, marked, format!("{text}\n \n\n"), text.trim_end().into(), text.replace('\n', " \t\n")]
}

#[track_caller]
fn assert_read_alike<T: Debug + PartialEq>(read: Reader<T>, clean: &str, others: &[String]) {
    let expected = read(clean).unwrap();
    for text in disguises(clean).iter().chain(others) {
        assert_eq!(read(text).as_ref(), Ok(&expected), "{text:?}");
    }
    assert_says(read(&clean.replace('\n', "\r")).unwrap_err(), "CR alone");
}

#[test]
fn clean_files_say_what_they_mean() {
    let map = Map::from_moving_ai(MAP).unwrap();
    assert_eq!(map.to_moving_ai(), "type octile\nheight 2\nwidth 4\nmap\n...@\n@@@.\n");
    assert!(map.is_walkable(Cell::new(3, 1)) && !map.is_walkable(Cell::new(4, 0)));

    let ant = &Rules::from_toml(RULES).unwrap().types[0];
    assert_eq!([ant.radius(), ant.speed, ant.range, ant.reload, ant.sight], [1, 4, 5, 2, 32].map(Fx::from_int));
    assert_eq!((ant.name.as_str(), ant.hp, ant.damage, ant.share), ("ant", 40, 6, 3));
    assert_eq!(
        ["soldier", "KNIGHT", " Tank "].map(|name| Rules::built_in().find(name)),
        [0, 1, 2].map(UnitTypeId).map(Ok)
    );

    let scenario = Scenario::from_toml(SCENARIO).unwrap();
    assert_eq!((scenario.players(), scenario.map, scenario.rules), (3, Some(("a.map".into(), 1)), None));
    assert_eq!((scenario.armies, scenario.army_lines), (vec![army(2, "ant", 4, (4.0, 7.5))], vec![3]));
}

#[test]
fn harmless_differences_read_like_the_clean_file() {
    let swapped = MAP.replace("height 2\nwidth 4", "width\t4\n\nheight  2");
    assert_read_alike(
        Map::from_moving_ai,
        MAP,
        &[MAP.to_uppercase(), MAP.to_lowercase(), MAP.replace('4', "4.0"), swapped],
    );
    assert_read_alike(Rules::from_toml, RULES, &[RULES.replace('\n', ".0\n").replace("].0", "]")]);
    assert_read_alike(Scenario::from_toml, SCENARIO, &[SCENARIO.replace('4', "4.0").replace('2', "2.0")]);
}

#[test]
fn a_bad_map_gives_its_line_and_cause() {
    let cases = [
        (MAP, "", 1, "ends before the line `map`"),
        ("octile", "hex", 1, "expected `type octile`"),
        ("height", "hieght", 2, "\"hieght 2\""),
        ("height 2", "height 0", 2, "from 1 to 4096"),
        ("width 4", "width 4097", 3, "from 1 to 4096"),
        ("width 4", "width 4.5", 3, "\"4.5\""),
        ("width 4", "height 2", 3, "given twice"),
        ("width 4\n", "", 3, "the width must be given"),
        (".GS@", ".Gé@", 5, "'é' in column 3"),
        (".GS@", ".GS", 5, "has 3 cells"),
        ("OTW.", "OTW.é", 6, "has 5 cells"),
        ("OTW.\n", "", 5, "after 1 of its 2 rows"),
        ("OTW.\n", "OTW.\n\n....\n", 8, "more rows than the height"),
    ];
    assert_refused(Map::from_moving_ai, MAP, &cases);
    for map in [open(1, 1), open(4096, 1), open(1, 4096)] {
        assert_eq!(Map::from_moving_ai(&map.to_moving_ai()), Ok(map));
    }
}

#[test]
fn bad_rules_give_their_line_and_cause() {
    let twice = format!("{RULES}{}", RULES.replace("ant", "Ant"));
    let cases = [
        (RULES, "", 1, "missing field `units`"),
        (RULES, "[units]", 1, "from 1 to 256 unit types"),
        (RULES, &twice, 10, "the name is used twice"),
        ("units", "unit", 1, "unknown field `unit`"),
        ("ant", "\"\"", 1, "a name must be 1 to 64 bytes"),
        ("speed", "sped", 3, "unknown field `sped`"),
        ("sight", "sihgt", 8, "unknown field `sihgt`"),
        ("hp = 40\n", "", 1, "`hp` is missing"),
        ("damage", "hp", 5, "duplicate key"),
        ("= 4\n", "= \"fast\"\n", 3, "expected a number"),
        ("= 4\n", "= nan\n", 3, "out of range"),
        ("= 4\n", "= 1e9\n", 3, "out of range"),
        ("= 40", "= 4.5", 4, "not a whole number"),
        ("= 40", "= -1", 4, "not a whole number"),
        ("= 40", "= 99999999999999999999", 4, "is too large"),
    ];
    assert_refused(Rules::from_toml, RULES, &cases);
}

#[test]
fn rule_limits_hold_from_both_sides() {
    let limits = [
        ("radius", ["0.249", "0.25", "3", "3.001"]),
        ("speed", ["0.124", "0.125", "32", "32.001"]),
        ("speed", ["-0.001", "0", "32", "33"]),
        ("hp", ["0", "1", "1000000000", "1000000001"]),
        ("damage", ["-1", "0", "1000000000", "1000000001"]),
        ("range", ["-0.001", "0", "32", "32.001"]),
        ("reload", ["-0.001", "0", "60", "60.001"]),
        ("sight", ["4.999", "5", "32", "32.001"]),
        ("share", ["-1", "0", "1000", "1001"]),
    ];
    for (key, values) in limits {
        let (number, line) = (1..).zip(RULES.lines()).find(|(_, line)| line.starts_with(key)).unwrap();
        let read = |value| Rules::from_toml(&RULES.replace(line, &format!("{key} = {value}")));
        assert_eq!(values.map(|value| read(value).err().map(|it| it.line)), [Some(number), None, None, Some(number)]);
    }
    let types = |count| (0..count).map(|n: u32| RULES.replace("ant", &n.to_string())).collect::<String>();
    assert_eq!([256, 257].map(|count| Rules::from_toml(&types(count)).is_ok()), [true, false]);
    assert_eq!(
        [64, 65].map(|bytes| Rules::from_toml(&RULES.replace("ant", &"a".repeat(bytes))).is_ok()),
        [true, false]
    );
}

#[test]
fn a_bad_scenario_gives_its_line_and_cause() {
    let cases = [
        (SCENARIO, "", 1, "missing field `army`"),
        ("map =", "mpa =", 1, "unknown field `mpa`"),
        ("[[army]]", "[army]", 3, "[[army]]"),
        ("player = 2", "player = 16", 4, "from 0 to 15"),
        ("count", "cuont", 6, "unknown field `cuont`"),
        ("player = 2\n", "", 3, "missing field `player`"),
        ("count = 4", "count = -4", 6, "not a whole number"),
        ("\"ant\"", "ant", 5, "quoted"),
        ("[4, 7.5]", "[4]", 7, "two numbers"),
        ("[4, 7.5]", "[4, 7.5, 1]", 7, "two numbers"),
        ("[4, 7.5]", "4", 7, "two numbers"),
        ("7.5", "inf", 7, "out of range"),
    ];
    assert_refused(Scenario::from_toml, SCENARIO, &cases);
    assert_eq!(Scenario::from_toml(&SCENARIO.replace("player = 2", "player = 15")).unwrap().players(), 16);
}

proptest! {
    #![proptest_config(crate::cases(2000))]

    #[test]
    fn a_damaged_file_is_read_or_refused_at_one_of_its_lines(at: Index, cut in 0..6usize, junk in "[ -~\n\r\0é]{0,4}") {
        let damage = |text: &str| {
            let (before, after) = text.split_at(at.index(text.len()));
            format!("{before}{junk}{}", after.get(cut..).unwrap_or(""))
        };
        let [map, rules, scenario] = [MAP, RULES, SCENARIO].map(damage);
        let errors = [Map::from_moving_ai(&map).err(), Rules::from_toml(&rules).err(), Scenario::from_toml(&scenario).err()];
        for (error, text) in errors.into_iter().zip([map, rules, scenario]) {
            let lines = 1..=text.split('\n').count();
            prop_assert!(error.is_none_or(|error| lines.contains(&error.line) && !error.cause.is_empty()));
        }
    }
}
