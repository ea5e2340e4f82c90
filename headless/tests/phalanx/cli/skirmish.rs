//! Skirmishes and tournaments.

use serde_json::json;

use super::{Desk, number};

#[test]
fn a_skirmish_is_played_to_its_end_and_its_dump_plays_it_again_without_bots() {
    let (desk, options) = (Desk::new(), "--scenario Skirmish --rate 5 --link poor");
    let played = desk.json(&format!("play {options} --bots rush,BOOM --out out"));
    assert_eq!(played["winners"], json!([played["winner"]]));
    assert_eq!(desk.json("replay verify out/match.replay")["final_hash"], played["final_hash"]);
    desk.write("script", desk.exits(0, "replay dump out/match.replay").stdout);
    assert_eq!(desk.json(&format!("play {options} --script script"))["final_hash"], played["final_hash"]);

    let deposits = desk.json("replay units out/match.replay --turn 300 --deposits");
    assert!(deposits[0]["player"].is_null() && deposits[0]["type"] == "mine" && number(&deposits[0]["hp"]) < 3000.0);
}

#[test]
fn a_script_runs_an_economy_and_a_team_wins_together() {
    let desk = Desk::new();
    let script = r#"{"turn": 0, "player": 0, "order": "gather", "units": [1, 2], "to": [5, 5]}
        {"turn": 0, "player": 0, "order": "rally", "units": "0", "to": [26.5, 26.5]}
        {"turn": 0, "player": 0, "order": "Train", "units": "0", "type": "Worker"}
        {"turn": 0, "player": 0, "order": "train", "units": "0", "type": "worker"}
        {"turn": 5, "player": 0, "order": "cancel", "units": "0", "entry": 1}
        {"turn": 0, "player": 0, "order": "build", "units": "3", "type": "house", "to": [22, 15]}
        {"turn": 0, "player": 0, "order": "patrol", "units": "3", "to": [22, 22], "queued": true}
        {"turn": 600, "player": 1, "order": "resign"}"#;
    desk.write("script", script);
    desk.write(
        "open.map",
        format!("type octile\nheight 64\nwidth 64\nmap\n{}", format!("{}\n", ".".repeat(64)).repeat(64)),
    );
    let played = desk.json("play --scenario skirmish --map open.map --teams 0,1,0 --script script --out out");
    assert_eq!((&played["winners"], &played["result"]), (&json!([0, 2]), &json!("players 0, 2 won")));
    let units = desk.json("replay units out/match.replay --turn 599");
    let own: Vec<_> = units.as_array().unwrap().iter().filter(|unit| unit["player"] == 0).collect();
    assert_eq!((own.len(), &own[6]["type"], &own[6]["hp"]), (8, &json!("house"), &json!(300)));
    assert!((number(&own[7]["x"]) - 26.5).abs() < 0.1);
    assert_eq!(desk.json("replay dump out/match.replay")[5]["queued"], true);
}

#[test]
fn a_scripts_author_hears_of_refusals() {
    let desk = Desk::new();
    desk.write("script", r#"{"turn": 3, "player": 1, "order": "train", "units": "6", "type": "tank"}"#);
    let run = desk.exits(0, "play --scenario skirmish --turns 9 --script script");
    assert!(
        run.stderr.contains(r#"on turn 3, player 1 is refused {"order":"train","type":"tank"}: none of"#),
        "{}",
        run.stderr
    );
}

#[test]
fn a_tournament_is_the_same_on_any_threads_and_leaves_true_replays() {
    let (desk, options) =
        (Desk::new(), "tournament --scenario skirmish --rate 5 --bots rush,idle,random --games 2 --seed 7 --out out");
    let report = desk.json(&format!("{options} --threads 1"));
    desk.refuses(options, "already exists");
    assert_eq!(desk.json(&format!("{options} --threads 3 --force")), report);
    let best = &report["standings"][0];
    assert_eq!(
        [&best["bot"], &best["wins"], &best["losses"], &best["draws"]],
        [&json!("rush"), &json!(4), &json!(0), &json!(0)]
    );
    assert!((number(&best["interval"][0]) - 0.51).abs() < 0.001);
    let second = &report["matches"][1];
    assert_eq!([&second["bots"], &second["seed"], &second["winner"]], [&json!(["idle", "rush"]), &json!(8), &json!(1)]);
    assert_eq!(desk.json("replay verify out/match-1.replay")["final_hash"], second["final_hash"]);
    assert_eq!(desk.json("replay info out/match-1.replay")["players"], second["bots"]);
}

#[test]
fn a_tournament_that_cannot_be_is_refused() {
    for (options, cause) in [
        ("--bots rush", "at least two bots"),
        ("--bots rush,boom --games 0", "from 1 to 1000000 matches, not 0"),
        ("--bots rush,boom,idle --games 333334", "not 1000002"),
        ("--bots rush,boom --players 3", "two players or two teams, not 3"),
        ("--bots rush,,boom", "there is no bot \"\""),
    ] {
        Desk::new().refuses(&format!("tournament {options}"), cause);
    }
}

#[test]
fn a_skirmish_passes_the_sync_test() {
    let tested = Desk::new().json("synctest --scenario skirmish --bots rush --rate 5 --turns 300");
    assert_eq!((&tested["turns"], &tested["desync"]), (&json!(300), &json!(null)));
}
