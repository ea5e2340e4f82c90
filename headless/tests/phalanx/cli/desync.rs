//! From a desync to its field.

use serde_json::{Value, json};

use super::{Desk, number};

fn desynced(options: &str) -> Desk {
    let desk = Desk::new();
    desk.exits(1, &format!("play --units 60 --turns 200 --out out {options}"));
    desk
}

fn bisect(desk: &Desk, arguments: &str) -> Value {
    desk.exits(1, &format!("bisect {arguments} --json")).json()
}

fn raised_by(field: &Value) -> f64 {
    let value = |index: usize| field["values"][index].as_str().unwrap().parse::<f64>().unwrap();
    value(1) - value(0)
}

#[test]
fn default_settings_leave_every_peer_a_report_of_the_exact_turn_however_bad_the_lag() {
    for model in ["--late wait", "--late defer", "--late wait --relay dedicated", "--late defer --relay dedicated"] {
        let desk = Desk::new();
        let run = desk.exits(
            1,
            &format!("play --units 60 --players 3 --link 900ms~200ms,10% {model} --inject-desync 1:70:units.x[7]"),
        );
        let folder = desk.0.path().read_dir().unwrap().next().unwrap().unwrap().file_name().into_string().unwrap();
        assert!(
            run.stderr.contains(&folder) && run.stdout.contains("player 1 differs from the rest"),
            "{}",
            run.stderr
        );
        let found = bisect(&desk, &folder);
        assert_eq!(
            (&found["turn"], &found["fields_turn"], &found["sections"]),
            (&json!(70), &json!(70), &json!(["units.x"]))
        );
        let field = &found["fields"][0];
        assert_eq!((&found["field_count"], &field["path"], &field["id"]), (&json!(1), &json!("units.x[7]"), &json!(7)));
        assert!((raised_by(field) - 1.0 / 65536.0).abs() < 1e-9 && field["values"][0] == field["values"][2], "{field}");
        assert!(found["commands"].as_array().unwrap().iter().any(|command| number(&command["turn"]) <= 70.0));
    }
}

#[test]
fn a_fault_in_any_section_is_named() {
    let desk = Desk::new();
    desk.exits(0, "play --units 20 --turns 1 --out out");
    let line = desk.hashes("out/player-0.hashlog").remove(0);
    let columns = line.split([' ', '=']).filter(|word| word.starts_with("units.")).map(|column| format!("{column}[3]"));
    let paths: Vec<String> = columns
        .chain(["rng", "players[1].stock[0]", "teams[0].fog.explored[0]", "groups[0].members"].map(String::from))
        .collect();
    assert!(paths.len() > 15);
    desk.write("script", r#"{"turn": 5, "player": 0, "order": "move", "units": "0-9", "to": [64, 64]}"#);
    for path in paths {
        desk.exits(
            1,
            &format!("play --units 20 --turns 60 --script script --inject-desync 1:30:{path} --out out --force"),
        );
        let found = bisect(&desk, "out");
        assert_eq!(
            (&found["turn"], &found["fields"][0]["path"], &found["field_count"]),
            (&json!(30), &json!(path), &json!(1))
        );
    }
}

#[test]
fn a_duel_cannot_say_who_is_right_but_the_replay_can() {
    let desk = Desk::new();
    let run = desk.exits(1, "play --units 60 --inject-desync 0:50:units.hp[7] --out out");
    assert!(run.stdout.contains("cannot tell who is right") && run.stderr.contains("after turn 50: units.hp[7]: "));
    let found = bisect(&desk, "out/player-0.hashlog out/player-1.hashlog --replay out/match.replay");
    assert_eq!((&found["turn"], &found["this_build_agrees_with"]), (&json!(50), &json!(["out/player-1.hashlog"])));
    assert!(found["commands"][0]["command"].as_str().unwrap().contains(", units "));
    assert_eq!(bisect(&desk, "out/player-0.hashlog --replay out/match.replay")["turn"], 50);
    assert_eq!(desk.json("bisect out/player-1.hashlog --replay out/match.replay")["turn"], Value::Null);
    assert_eq!(raised_by(&bisect(&desk, "out/player-0.desync --replay out/match.replay")["fields"][0]), -1.0);
}

#[test]
fn this_build_vouches_only_for_the_turns_that_it_has_compared() {
    let desk = desynced("--link awful --inject-desync 1:50:units.hp[7]");
    desk.write("late", desk.hashes("out/player-0.hashlog")[52..].join("\n"));
    let found = bisect(&desk, "out/player-1.hashlog late --replay out/match.replay");
    assert_eq!(
        (&found["turn"], &found["exact"], &found["this_build_agrees_with"]),
        (&json!(50), &json!(true), &json!(["late"]))
    );

    let setup_bytes = number(&desk.json("replay info out/match.replay")["setup_bytes"]) as usize;
    desk.write("cut.replay", &desk.read("out/match.replay")[..setup_bytes + 20]);
    let run = desk.exits(1, "bisect out/player-0.hashlog out/player-1.hashlog --replay cut.replay --json");
    assert!(run.json()["this_build_agrees_with"].is_null() && run.stderr.contains("cut short"), "{}", run.stdout);
}

#[test]
fn a_report_from_the_replay_reaches_the_field() {
    let desk = desynced("--inject-desync 1:50:units.hp[7]");
    assert_eq!(desk.json("replay verify out/match.replay --report-at 50")["report"], "turn-50.desync");
    assert_eq!(desk.json("replay verify out/match.replay --report-at 50 --simd off")["report"], "turn-50-2.desync");
    assert_eq!(desk.json("bisect turn-50.desync turn-50-2.desync")["turn"], Value::Null);
    let text = desk.exits(1, "bisect turn-50.desync out/player-1.desync").stdout;
    assert!(
        text.starts_with("first difference: turn 50\nsections: units.hp\n") && text.contains(" (unit 7)\n"),
        "{text}"
    );
    desk.refuses("replay verify out/match.replay --report-at 199", "so no turn 199");
}

#[test]
fn a_report_says_when_the_exact_turn_was_no_longer_held() {
    let desk = desynced("--link poor --desync-memory 0 --inject-desync 1:51:units.hp[7]");
    let found = bisect(&desk, "out/player-0.desync out/player-1.desync");
    assert!(found["turn"] == 51 && found["notes"][0].as_str().unwrap().contains("no longer held the state of turn 51"));

    assert_eq!(bisect(&desk, "out/player-0.desync out/player-1.desync --replay out/match.replay")["turn"], 51);

    // Room for three states, and a lag of forty turns.
    let desk = Desk::new();
    desk.exits(
        1,
        "play --units 9000 --bots idle --link 1000ms --desync-memory 1 --inject-desync 1:51:units.hp[7] --out out",
    );
    let found = bisect(&desk, "out/player-0.desync out/player-1.desync");
    assert!(
        (52.0..=64.0).contains(&number(&found["fields_turn"])) && found["fields"][0]["path"] == "units.hp[7]",
        "{found}"
    );
}

#[test]
fn files_of_different_matches_are_refused() {
    let desk = desynced("--inject-desync 1:50:units.hp[7]");
    desk.exits(0, "play --units 60 --turns 200 --seed 1 --out seed");
    desk.exits(0, "play --units 60 --turns 200 --bots idle --out idle");
    desk.refuses("bisect out/player-0.hashlog seed/player-0.hashlog", "are of different matches");
    desk.refuses("bisect out/player-0.hashlog idle/player-0.hashlog", "different matches with the same setup");
    desk.exits(1, "play --units 60 --turns 200 --link poor --inject-desync 1:50:units.hp[7] --out poor");
    desk.refuses("bisect out/player-0.desync poor/player-0.desync", "different matches with the same setup");
    desk.refuses("bisect out/player-0.desync --replay poor/match.replay", "different matches with the same setup");
    desk.refuses("bisect out --replay seed/match.replay", "are of different matches");
    desk.refuses("bisect out/player-0.hashlog out/match.replay", "pass it as --replay");
    desk.refuses("bisect out/player-0.hashlog", "needs two hash logs");
    assert_eq!(desk.json("bisect idle")["compared_turns"], 200);
}

#[test]
fn the_rts_passes_its_sync_test() {
    let tested = Desk::new().json("synctest --units 300 --players 3 --turns 150 --apm 1200");
    assert_eq!((&tested["turns"], &tested["desync"]), (&json!(150), &Value::Null));
}

#[cfg(unix)]
#[test]
fn the_git_bisect_step_skips_what_it_cannot_judge() {
    use std::{fs, os::unix::fs::PermissionsExt, process::Command};

    let desk = desynced("--inject-desync 0:50:units.hp[7]");
    desk.exits(0, "play --units 20 --turns 20 --out sound");
    // This stands in for cargo, and runs the binary that is already built.
    desk.write("bin/cargo", "#!/bin/sh\n[ $1 = build ] && exit $BUILD\nwhile [ $1 != -- ]; do shift; done\nshift\nexec \"$PHALANX\" \"$@\"\n");
    fs::set_permissions(desk.path("bin/cargo"), fs::Permissions::from_mode(0o755)).unwrap();
    let step = |build: &str, file: &str| {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tools/git-bisect-step"));
        command.env("PATH", format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").unwrap()));
        command.env("BUILD", build).env("PHALANX", env!("CARGO_BIN_EXE_phalanx")).arg(desk.path(file));
        command.output().unwrap().status.code().unwrap()
    };
    let cases = [
        ("0", "sound/match.replay"),
        ("0", "out/match.replay"),
        ("101", "sound/match.replay"),
        ("0", "out/player-0.desync"),
        ("0", "none"),
    ];
    assert_eq!(cases.map(|(build, file)| step(build, file)), [0, 1, 125, 125, 128]);
}
