//! `--predict` and `--referee`.

use serde_json::json;

use super::{Desk, number};

const MODELS: [&str; 3] = ["--late wait", "--late defer", "--referee"];

#[test]
fn one_script_gives_one_hash_log_under_every_setting() {
    let desk = Desk::new();
    desk.exits(0, "play --units 200 --turns 200 --apm 900 --out bots");
    desk.write("script", desk.exits(0, "replay dump bots/match.replay").stdout);
    for model in MODELS {
        for client in ["--predict 0", "--predict 1", "--predict 8 --delay 0", "--predict 128 --relay dedicated"] {
            let play = format!("play --units 200 --turns 200 --link poor --script script {model} {client}");
            let report = desk.json(&format!("{play} --turn-cost 0 --out out --force"));
            for log in ["out/player-0.hashlog", "out/player-1.hashlog"] {
                assert!(desk.hashes(log) == desk.hashes("bots/player-0.hashlog"), "{play}");
            }
            assert!(
                client.ends_with("t 1") || (report["players"][1]["rollbacks"] == 0) == (client == "--predict 0"),
                "{play}"
            );
        }
    }
}

#[test]
fn bots_play_without_delay_and_the_replay_has_only_true_turns() {
    for model in MODELS {
        let desk = Desk::new();
        let play = "play --units 200 --turns 600 --link poor --predict 8 --delay 0 --turn-cost 0";
        let report = desk.json(&format!("{play} {model} --out out"));
        for player in [0, 1].map(|seat| &report["players"][seat]) {
            assert!(player["mean_delay_ms"] == 0.0 && number(&player["stall_share"]) < 0.01, "{player}");
            assert!(
                player["commands_sent"] == player["commands_run"] && number(&player["rollbacks"]) > 50.0,
                "{player}"
            );
            let figures = ["max_depth", "mean_rerun_ms", "mean_corrected_units", "max_correction_cells"];
            assert!(figures.iter().all(|name| number(&player["prediction"][name]) > 0.0), "{player}");
        }
        assert_eq!(desk.json("replay verify out/match.replay")["final_hash"], report["final_hash"]);
    }
}

#[test]
fn a_skirmish_is_won_on_confirmed_turns() {
    let desk = Desk::new();
    let report =
        desk.json("play --scenario skirmish --bots rush,idle --link awful --predict 20 --delay 0 --referee --out out");
    assert_eq!((&report["winner"], &report["desync"]), (&json!(0), &json!(null)));
    assert_eq!(desk.json("replay verify out/match.replay")["turns"], report["turns"]);
}

#[test]
fn a_costly_turn_means_more_delay() {
    let delay = |cost: &str| {
        let report =
            Desk::new().json(&format!("play --units 20 --turns 300 --link 210ms --predict 8 --turn-cost {cost}"));
        number(&report["players"][1]["mean_delay_ms"])
    };
    assert_eq!(["0", "8", "30"].map(delay), [0.0, 150.0, 250.0]);
}

#[test]
fn a_fault_is_caught_and_explained_whatever_is_predicted() {
    for model in ["--late wait", "--late defer"].into_iter().flat_map(|late| ["host", "dedicated"].map(|it| (late, it)))
    {
        let desk = Desk::new();
        let options = format!("--link awful --predict 30 --delay 0 {} --relay {}", model.0, model.1);
        desk.exits(1, &format!("play --units 60 {options} --inject-desync 1:70:units.hp[7] --out out"));
        let found = desk.exits(1, "bisect out --json").json();
        assert_eq!(
            (&found["turn"], &found["fields"][0]["path"], &found["field_count"]),
            (&json!(70), &json!("units.hp[7]"), &json!(1))
        );
    }
}

#[test]
fn a_referee_heals_a_desync_which_still_explains_itself() {
    // The second leaves a state that the game cannot run on.
    for (predict, path) in [(0, "units.hp[7]"), (8, "units.hp[7]"), (8, "units.group[7]"), (0, "players[0].units")] {
        let desk = Desk::new();
        let play = format!("play --units 60 --turns 200 --link poor --referee --predict {predict}");
        let report = desk.json(&format!("{play} --inject-desync 0:70:{path} --inject-desync 1:120:rng --out out"));
        assert_eq!((&report["desync"], &report["healed"]), (&json!({"turn": 70, "players": [0]}), &json!(true)));
        for (seat, turn) in [(0, 70), (1, 120)] {
            let player = &report["players"][seat];
            assert_eq!((&player["heals"], &player["final_hash"]), (&json!([turn]), &report["final_hash"]));
        }
        let verified = desk.json("replay verify out/match.replay");
        assert_eq!((&verified["final_hash"], &verified["turns"]), (&report["final_hash"], &json!(200)));
        let found = desk.exits(1, "bisect out --json").json();
        assert_eq!((&found["turn"], &found["fields"][0]["path"]), (&json!(70), &json!(path)));
    }
}

#[test]
fn a_player_who_keeps_diverging_is_dropped_and_the_match_goes_on() {
    let (desk, faults) =
        (Desk::new(), [20, 60, 100, 140].map(|turn| format!("--inject-desync 0:{turn}:rng")).join(" "));
    let run = desk.exits(1, &format!("play --units 60 --turns 200 --referee {faults} --out out --json"));
    assert!(
        run.stderr.contains("dropped player 0: its state differs from the referee's at turn 140"),
        "{}",
        run.stderr
    );
    assert_eq!((&run.json()["turns"], &run.json()["healed"]), (&json!(200), &json!(false)));
    assert_eq!(desk.json("replay verify out/match.replay")["turns"], 200);
}

#[test]
fn the_replay_of_one_who_is_dropped_for_diverging_has_no_false_hash() {
    let (desk, faults) =
        (Desk::new(), [20, 60, 100, 140].map(|turn| format!("--inject-desync 0:{turn}:rng")).join(" "));
    desk.exits(1, &format!("play --units 20 --players 1 --turns 200 --referee {faults} --out out"));
    assert!((130.0..=140.0).contains(&number(&desk.json("replay verify out/match.replay")["turns"])));
}

#[test]
fn bisect_finds_a_fault_that_all_players_share_or_whose_state_was_not_held() {
    for options in ["--units 40 --inject-desync 0:51:units.hp[7]", "--units 9000 --link awful --desync-memory 1"] {
        let desk = Desk::new();
        desk.exits(0, &format!("play --referee --turns 80 --inject-desync 1:51:units.hp[7] {options} --out out"));
        let found = desk.exits(1, "bisect out --json").json();
        assert_eq!((&found["turn"], &found["fields"][0]["path"]), (&json!(51), &json!("units.hp[7]")), "{options}");
    }
}

#[test]
fn a_referee_refuses_orders_to_the_units_of_others_and_says_why() {
    let desk = Desk::with_scenario();
    desk.write("script", r#"{"turn": 10, "player": 1, "order": "move", "units": "0-3", "to": [9, 0]}"#);
    let run = desk.exits(0, "play --scenario pass.toml --script script --turns 40 --referee --out out --json");
    assert!(
        run.stderr.contains("on turn 10, player 1 is refused") && run.stderr.contains("belong to others"),
        "{}",
        run.stderr
    );
    assert_eq!(run.json()["players"][1]["commands_refused"], 1);
    assert_eq!(desk.json("replay info out/match.replay")["commands"], 0);
}

#[test]
fn bad_settings_are_refused() {
    let desk = Desk::new();
    desk.refuses("play --referee --late wait", "--referee needs --late defer");
    desk.refuses("serve --listen 127.0.0.1:0 --referee --late wait", "--referee needs --late defer");
    desk.refuses("play --predict 129", "0 to 128 turns");
    desk.refuses("play --turn-cost NaN", "0 to 10000 milliseconds");
    desk.refuses("play --units 1000000 --predict 60", "--predict");
}
