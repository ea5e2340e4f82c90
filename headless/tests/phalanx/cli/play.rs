use serde_json::json;

use super::{Desk, number};

#[test]
fn a_plain_match_needs_no_file_and_leaves_none() {
    let desk = Desk::new();
    let run = desk.exits(0, "play --turns 40");
    assert!(run.stdout.starts_with("40 turns at 100.0% speed") && run.stderr.contains("turn 40/40"), "{}", run.stdout);
    assert_eq!(desk.0.path().read_dir().unwrap().count(), 0);
}

#[test]
fn every_player_and_the_replay_without_bots_agree_on_every_turn() {
    let desk = Desk::new();
    let report = desk.json("play --units 400 --players 4 --turns 600 --link poor --link 2=awful --out out");
    assert!(number(&report["units_alive"]) < 400.0 && report["desync"].is_null());
    let verified = desk.json("replay verify out/match.replay --hashlog again.hashlog --threads 3 --simd off");
    assert_eq!((&verified["final_hash"], &verified["turns"]), (&report["final_hash"], &json!(600)));
    let hashes = desk.hashes("again.hashlog");
    assert!(hashes[599].starts_with(&format!("599 {} revision=", report["final_hash"].as_str().unwrap())));
    for seat in 0..4 {
        let player = &report["players"][seat];
        assert!(desk.hashes(&format!("out/player-{seat}.hashlog")) == hashes);
        assert_eq!(player["commands_sent"], player["commands_run"]);
        assert!((135.0..=155.0).contains(&number(&player["commands_run"])), "{player}");
    }
}

#[test]
fn the_seed_decides_the_match_and_the_tuning_does_not() {
    let hash = |more: &str| Desk::new().json(&format!("play --units 200 --turns 100 {more}"))["final_hash"].clone();
    assert_eq!(hash("--seed 1 --threads 1"), hash("--seed 1 --threads 3 --simd off"));
    assert_ne!(hash("--seed 1"), hash("--seed 2"));
}

#[test]
fn a_match_ends_with_its_winner() {
    let desk = Desk::with_scenario();
    let report = desk.json("play --scenario pass.toml --bots random,idle --turns 20000 --out out");
    assert!(report["winner"] == 0 && number(&report["turns"]) < 20000.0, "{report}");
    let info = desk.json("replay info out/match.replay");
    assert_eq!((&info["result"], &info["turns"]), (&json!("player 0 won"), &report["turns"]));
}

#[test]
fn traffic_does_not_grow_with_the_army() {
    let [small, large] =
        [100, 10_000].map(|units| Desk::new().json(&format!("play --bots idle --turns 100 --units {units}")));
    for direction in ["bytes_up_per_s", "bytes_down_per_s"] {
        let ratio = number(&large["players"][1][direction]) / number(&small["players"][1][direction]);
        assert!((0.95..=1.05).contains(&ratio), "{ratio}");
    }
}

#[test]
fn an_injected_fault_is_caught_on_its_turn_wherever_the_relay_is() {
    for relay in ["host", "dedicated", "host --late defer", "dedicated --late defer"] {
        let desk = Desk::new();
        let play =
            format!("play --units 90 --players 3 --relay {relay} --inject-desync 1:30:units.hp[7] --out out --json");
        assert_eq!(desk.exits(1, &play).json()["desync"], json!({"turn": 30, "players": [1]}));
        let (sound, faulty) = (desk.hashes("out/player-0.hashlog"), desk.hashes("out/player-1.hashlog"));
        assert_eq!(sound[..30], faulty[..30]);
        let differing = sound[30].split(' ').zip(faulty[30].split(' ')).skip(2).filter(|(a, b)| a != b);
        assert_eq!(differing.map(|(section, _)| &section[..9]).collect::<Vec<_>>(), ["units.hp="]);
    }
}

#[test]
fn a_command_takes_at_most_24_bytes_of_a_replay() {
    let desk = Desk::new();
    desk.exits(0, "play --units 1500 --out out");
    let info = desk.json("replay info out/match.replay");
    assert!(number(&info["command_bytes"]) / number(&info["commands"]) <= 24.0, "{info}");
}

#[test]
fn a_fixed_delay_is_kept() {
    let report = Desk::new().json("play --units 20 --turns 200 --delay 4 --link lan --relay dedicated");
    assert_eq!(
        (&report["players"][0]["mean_delay_ms"], &report["players"][0]["stall_share"]),
        (&json!(200.0), &json!(0.0))
    );
}

#[test]
fn an_existing_replay_is_overwritten_only_by_force() {
    let desk = Desk::new();
    desk.exits(0, "play --units 20 --turns 5 --out out");
    let files = || ["out/match.replay", "out/player-1.hashlog"].map(|name| desk.read(name));
    let before = files();
    desk.refuses("play --units 20 --turns 9 --out out", "match.replay already exists");
    desk.refuses("play --units 20 --turns 9 --out out --force --apm 99999", "at most 60000");
    desk.refuses("replay verify out/match.replay --hashlog out/match.replay", "is not a hash log");
    desk.refuses("replay verify out/match.replay --hashlog out/player-1.hashlog", "is the log of a live match");
    desk.refuses("play --units 20 --out out --force --inject-desync 0:5:units.hp[20]", "--inject-desync: ");
    desk.refuses("play --units 20 --out out/match.replay", "is not a folder");
    assert!(files() == before);
    for _ in 0..2 {
        desk.exits(0, "replay verify out/match.replay --hashlog again.hashlog");
    }
    desk.exits(0, "play --units 20 --players 1 --turns 9 --out out --force");
    assert!(!desk.path("out/player-1.hashlog").exists());
    assert_eq!(desk.json("replay info out/match.replay")["turns"], 9);
}

#[test]
fn failures_of_the_network_and_the_disk_exit_with_3() {
    let desk = Desk::new();
    assert!(desk.exits(3, "play --units 20 --link 10ms,100%").stderr.contains("broke off for player 1: an outage"));
    desk.write("file", "");
    assert!(desk.exits(3, "play --units 20 --out file/out").stderr.contains("cannot create"));
}
