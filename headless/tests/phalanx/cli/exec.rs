//! Bots in other processes, written here in the shell.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use super::{Desk, number};

const SKIRMISH: &str = "--scenario skirmish --turns 250 --bot-time-limit 60000";

fn with_bot(body: &str) -> Desk {
    let desk = Desk::new();
    desk.write("bot", format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(desk.path("bot"), fs::Permissions::from_mode(0o755)).unwrap();
    desk
}

#[test]
fn a_program_is_briefed_asks_gives_orders_and_hears_the_end() {
    let desk = with_bot(
        r#"hear() { read -r line; printf '%s\n' "$line" >>heard; }
        hear; hear
        echo '{"ask": "route", "from": [30, 30], "to": [70, 70], "type": "tank"}'; hear
        echo '{"ask": "place", "type": "house", "at": [80, 10]}'; hear
        printf '\r\n{"ask": "Fog"}\r\n'; hear
        echo '{"orders": [{"order": "train", "units": [0], "type": "worker"}, {"order": "attack", "units": "1", "target": 6}]}'; hear
        echo '{"sleep": 220}'; hear
        echo '{"orders": [], "sleep": 1000}'; hear"#,
    );
    for command in ["play", "tournament --games 1"] {
        desk.write("heard", "");
        desk.json(&format!("{command} {SKIRMISH} --bots exec:./bot,idle"));
        let heard = String::from_utf8(desk.read("heard")).unwrap();
        let heard: Vec<Value> = heard.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let [start, first, route, place, fog, second, later, end] = &heard[..] else { panic!("{heard:?}") };
        assert_eq!([&start["player"], &start["types"]["worker"]["cost"]["gold"], &start["map"]["width"]], [0, 50, 96]);
        assert_eq!(
            (&first["enemies"], &first["stock"]["gold"], &first["own"][0]["type"]),
            (&json!([]), &json!(100), &json!("base"))
        );
        assert!(number(&route["length"]) > 56.0 && place["reason"] == "unexplored");
        assert!(fog["rows"][20].to_string().contains("20"));
        assert_eq!(second["pending"][0], json!({"order": "train", "units": "0", "type": "worker"}));
        assert_eq!([&later["events"][0]["reason"], &later["events"][1]["unit"]["type"]], ["unseen", "worker"]);
        assert_eq!(end, &json!({"message": "end", "winners": []}));
    }
}

#[test]
fn a_program_that_breaks_the_protocol_forfeits() {
    for (body, reason) in [
        ("exit 3", "it exited"),
        ("echo thinking...; cat >/dev/null", "it wrote `thinking...`, which is no reply"),
        (r#"echo '{"orders": [{"order": "fly", "units": "1"}]}'"#, "unknown order `fly`"),
        (r#"echo '{"ask": "route"}'"#, "a malformed question"),
        (r#"echo '{"orders": [{"order": "resign"}]}'"#, "it resigned"),
        (r#"printf '{}\n\n{}\n'; cat >/dev/null"#, "answer each turn exactly once"),
        ("read -r a; read -r b; tr '\\0' x </dev/zero", "a line of over 16 MiB"),
    ] {
        let played = with_bot(body).json(&format!("play {SKIRMISH} --bots idle,exec:./bot"));
        assert!(
            played["winner"] == 0 && played["players"][1]["forfeit"].as_str().unwrap().contains(reason),
            "{played}"
        );
    }
}

/// The sleeper holds the command's stderr, so this ends only if it is stopped too.
#[test]
fn a_program_that_overruns_forfeits_and_is_stopped_with_its_children() {
    let report = with_bot("sleep 100000; echo")
        .json("tournament --units 2 --games 2 --bot-time-limit 20 --bots exec:./bot,idle");
    assert_eq!([&report["standings"][0]["wins"], &report["standings"][1]["forfeits"]], [2, 2]);
}
