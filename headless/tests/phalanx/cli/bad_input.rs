use super::{Desk, MAP, SCENARIO};

#[test]
fn a_bad_script_is_refused_with_its_file_line_and_cause() {
    let desk = Desk::with_scenario();
    let good = r#"{"turn": 1, "player": 0, "order": "move", "units": "0-1", "to": [3, 3]}"#;
    for (from, to, cause) in [
        ("\"turn\"", "\"trun\"", "unknown field `trun`"),
        ("\"turn\": 1, ", "", "missing field `turn`"),
        ("1,", "-1,", "-1 is not a whole number"),
        ("1,", "1.5,", "1.5 is not a whole number"),
        ("0,", "2,", "player 2 is not in this match"),
        ("move", "fly", "unknown order `fly`"),
        ("move", "stop", "`stop` takes no `to`, `target`"),
        ("\"move\"", "\"build\"", "`build` takes `type` and `to`"),
        ("\"move\"", "\"build\", \"type\": \"hut\"", "`type`: the rules have no unit type \"hut\""),
        ("[3, 3]", "[3]", "`move` takes `to`, as [x, y]"),
        ("0-1", "9-1", "`units`: \"9-1\" is neither"),
        ("0-1", "0-4000000000", "`units`: a selection can hold at most"),
        ("}", "", "EOF while parsing"),
        (good, "[1, 0]", "expected an object"),
    ] {
        desk.write("bad.jsonl", format!("{good}\n\n{}\n", good.replacen(from, to, 1)));
        desk.refuses("play --scenario pass.toml --script bad.jsonl --out out", &format!("bad.jsonl: line 3: {cause}"));
    }
    assert!(!desk.path("out").exists());
}

#[test]
fn a_bad_scenario_is_refused_with_its_file_line_and_cause() {
    let desk = Desk::with_scenario();
    for (from, to, message) in [
        ("count = 2", "cuont = 2", "line 12: unknown field `cuont`"),
        ("count = 2", "count = 2000000", "line 9: a match can have at most 2000000 units"),
        ("count = 2", "count = 5000", "line 9: "),
        ("37.5", "99", "line 9: [99, 2.5] is off the map"),
        ("soldier", "dragon", "line 3: "),
        ("pass.map", "lost.map", "line 1: cannot read lost.map"),
    ] {
        desk.write("bad.toml", SCENARIO.replacen(from, to, 1));
        desk.refuses("play --scenario bad.toml", &format!("bad.toml: {message}"));
    }
    desk.refuses("play --scenario pass.toml --players 1", "pass.toml: line 9: player 1 is not in this match");
}

#[test]
fn a_scenario_finds_its_files_beside_itself() {
    let desk = Desk::new();
    desk.write("mod/pass.toml", format!("rules = \"rules.toml\"\n{SCENARIO}"));
    desk.write("mod/pass.map", MAP);
    desk.write("mod/rules.toml", "[units.soldier]\nspede = 4\n");
    desk.refuses("play --scenario mod/pass.toml", "rules.toml: line 2: unknown field `spede`");
}

#[test]
fn a_bad_map_is_refused_with_its_file_line_and_cause() {
    let desk = Desk::new();
    desk.write("wide.map", MAP.replace("width 40", "width 4097"));
    desk.refuses("play --map wide.map", "wide.map: line 3: ");
    desk.write("utf16.map", MAP.encode_utf16().flat_map(u16::to_le_bytes).chain([0xff, 0xfe]).collect::<Vec<_>>());
    desk.refuses("play --map utf16.map", "this is not UTF-8 text");
}

#[test]
fn options_outside_their_limits_are_refused_by_name() {
    for (options, message) in [
        ("--players 17", "17 is not in 1..=16"),
        ("--players 0", "0 is not in 1..=16"),
        ("--units 2000001", "to 2000000 units"),
        ("--turns 0", "turns must be from 1 to"),
        ("--rate 121", "rate must be from 5 to 120"),
        ("--delay 601", "delay must be from 0 to 600"),
        ("--copies 9", "copies must be from 1 to 8"),
        ("--threads 0", "threads must be from 1 to 256"),
        ("--bots idle,idle,idle", "--bots names 3 bots"),
        ("--bots clever", "the bots are random, idle, rush, boom, veteran, marksman, or exec:COMMAND"),
        ("--bots exec:", "`exec:` needs a command"),
        ("--bots exec:./missing", "is no program"),
        ("--teams 0,1,1 --players 2", "`teams` must have a number for each of 2 players"),
        ("--link slow", "expected lan, good"),
        ("--link 2=lan", "--link names player 2"),
        ("--link 0=lan", "player 0 hosts the relay"),
        ("--scenario siege", "neither `battle`, `skirmish`, `range` nor a file"),
        ("--inject-desync 1:5", "expected PLAYER:TURN:PATH"),
        ("--inject-desync 1:5:units.luck[0]", "units.luck[0]"),
        ("--inject-desync 1:5:units.hp[9999]", "units.hp[9999]"),
        ("--inject-desync 1:1200:units.hp[0]", "past the match's last turn"),
    ] {
        Desk::new().refuses(&format!("play {options}"), message);
    }
}

#[test]
fn text_from_a_file_cannot_steer_the_terminal() {
    let desk = Desk::with_scenario();
    desk.write("bad.jsonl", r#"{"turn": 1, "player": 0, "order": "\u001b[2j", "units": "0"}"#);
    desk.refuses("play --scenario pass.toml --script bad.jsonl", "`\\u{1b}[2j`");
}
