//! The scenario `range`, and `replay shots`.

use serde_json::{Value, json};

use super::{Desk, number};

/// Half a minute at 60 Hz.
fn shots(desk: &Desk, options: &str) -> Value {
    desk.json(&format!("play --scenario range --rate 60 --turns 1800 --out out --force {options}"));
    desk.json("replay shots out/match.replay")
}

fn share(report: &Value, key: &str) -> f64 {
    number(&report["total"][key]) / number(&report["total"]["shots"])
}

#[test]
fn marksmen_hit_what_they_see_within_the_window_and_little_beyond_it() {
    let desk = Desk::new();
    for options in ["", "--referee --relay dedicated", "--link poor --rewind-window 500 --players 3"] {
        let report = shots(&desk, options);
        assert!(number(&report["players"][1]["shots"]) > 30.0 && share(&report, "hits") >= 0.99, "{}", report["total"]);
        assert!(share(&report, "behind_cover") > 0.05 && report["total"]["repeated"] == 0, "{}", report["total"]);
    }
    let off = shots(&desk, "--rewind-window 0");
    assert!(
        share(&off, "hits") < 0.3 && off["shots"][9]["claim"] == "ignored" && !desk.path("out/arrivals.jsonl").exists()
    );
    for options in ["--link poor --rewind-window 100", "--link poor --max-allowance 100"] {
        let short = shots(&desk, options);
        assert!(share(&short, "clamped") > 0.99 && share(&short, "oldest") > 0.9 && share(&short, "hits") < 0.8);
    }
}

#[test]
fn a_dump_gets_the_same_verdicts_and_hashes_on_another_link_and_with_rollbacks() {
    let desk = Desk::new();
    let (report, hashes) = (shots(&desk, "--link poor"), desk.hashes("out/player-0.hashlog"));
    let arrivals = String::from_utf8(desk.read("out/arrivals.jsonl")).unwrap();
    assert_eq!(arrivals.lines().count() as f64, number(&report["total"]["shots"]));
    desk.write("script", desk.exits(0, "replay dump out/match.replay").stdout);
    for options in ["--link lan", "--link awful --predict 12 --delay 0", "--referee --predict 8 --turn-cost 0"] {
        assert_eq!(shots(&desk, &format!("--script script {options}")), report, "{options}");
        assert!(desk.hashes("out/player-1.hashlog") == hashes, "{options}");
    }
}

#[test]
fn a_verdict_says_what_was_claimed_allowed_used_and_met() {
    let desk = Desk::new();
    let shot = |turn: u32, attack: u32, seen: f64| json!({"turn": turn, "player": 0, "order": "Aimed-Shot", "units": "0", "to": [26.5, 10.5], "attack": attack, "seen": seen});
    let allowance = json!({"turn": 0, "player": 0, "order": "allowance", "turns": 4});
    let lines = [allowance, shot(20, 7, 17.5), shot(21, 7, 17.5), shot(22, 8, 23.0), shot(60, 9, 1.0)];
    desk.write("script", lines.map(|line| line.to_string()).join("\r\n"));
    let report = shots(&desk, "--script script");
    let keys = ["attack", "hit", "claimed", "ran", "allowance", "used", "claim", "reason", "policy_version"];
    let rows: Vec<Value> =
        report["shots"].as_array().unwrap().iter().map(|shot| json!(keys.map(|key| &shot[key]))).collect();
    assert_eq!(
        rows,
        [
            json!([7, true, 17.5, 20, 4, 17.5, "fair", null, 1]),
            json!([8, false, 23.0, 22, 4, 22.0, "future", "not-ready", 1]),
            json!([9, true, 1.0, 60, 4, 56.0, "too-old", null, 1]),
        ]
    );
    assert_eq!(
        report["shots"][0]["sample"],
        json!({"turns": [17, 18], "unit": 4, "x": 26.5, "y": 10.5, "radius": 0.5})
    );
    assert_eq!(["future", "abrupt", "repeated"].map(|key| &report["players"][0][key]), [1, 2, 1]);
    assert!(desk.exits(0, "replay shots out/match.replay").stdout.contains("too-old  hit: unit 4 at [26.50, 10.50]"));
}

#[test]
fn bad_options_and_lines_are_refused() {
    let desk = Desk::with_scenario();
    desk.refuses("play --scenario range --players 1", "at least 2 players");
    desk.refuses("play --scenario range --map pass.map", "takes no other");
    desk.refuses("play --scenario range --rewind-window 1001", "0..=1000");
    for flag in ["--rewind-window", "--max-allowance"] {
        assert!(desk.exits(0, &format!("play --units 2 --turns 1 {flag} 9")).stderr.contains("no aimed weapon"));
    }
    for (fields, message) in [
        (r#""order": "aimed-shot", "units": "0", "to": [1, 1], "attack": 1"#, "needs `attack`"),
        (r#""order": "aimed-shot", "units": "0", "to": [1, 1], "attack": 1, "seen": -1"#, "`seen` must be from 0"),
        (r#""order": "stop", "units": "0", "seen": 1"#, "only `aimed-shot`"),
        (r#""order": "allowance", "turns": 256"#, "from 0 to 255"),
        (r#""order": "stance", "units": "2", "type": "prone""#, "no unit type \"prone\""),
    ] {
        desk.write("script", format!(r#"{{"turn": 0, "player": 0, {fields}}}"#));
        desk.refuses("play --scenario range --script script", message);
    }
}

#[test]
fn the_range_passes_the_sync_test_and_a_fault_in_its_history_is_named() {
    let desk = Desk::new();
    let tested = desk.json("synctest --scenario range --turns 300");
    assert_eq!((&tested["turns"], tested.get("desync")), (&json!(300), Some(&Value::Null)));
    desk.exits(1, "play --scenario range --inject-desync 1:50:aiming.history.present.x[2] --out out");
    assert_eq!(desk.exits(1, "bisect out --json").json()["fields"][0]["path"], "aiming.history.present.x[2]");
}

#[test]
fn a_scripts_allowance_holds_in_a_resumed_match() {
    let desk = Desk::new();
    let shot =
        r#"{"turn": 60, "player": 0, "order": "aimed-shot", "units": "0", "to": [9, 9], "attack": 0, "seen": 56}"#;
    desk.write("script", format!("{{\"turn\": 0, \"player\": 0, \"order\": \"allowance\", \"turns\": 1}}\n{shot}"));
    let whole = desk.json("play --scenario range --script script --turns 90 --out whole");
    let resumed = desk.json("play --resume whole/match.replay --at 20 --script script --link poor");
    assert_eq!(resumed["final_hash"], whole["final_hash"]);
}

#[test]
fn a_window_that_is_shorter_than_the_lag_gets_the_blame() {
    let desk = Desk::new();
    desk.exits(0, "play --scenario range --link poor --turns 200 --rewind-window 50 --out out");
    let report = desk.json("replay shots out/match.replay");
    assert_eq!(report["windows_ms"]["sniper"], 50.0);
    let text = desk.exits(0, "replay shots out/match.replay").stdout;
    let blamed: f64 = text.rsplit("within the allowance: ").next().unwrap().trim().parse().unwrap();
    assert!(blamed > 0.0 && blamed <= number(&report["total"]["clamped"]), "{text}");
}
