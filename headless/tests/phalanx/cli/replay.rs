use serde_json::json;

use super::{Desk, number};

fn recorded() -> Desk {
    let desk = Desk::new();
    desk.exits(0, "play --units 60 --turns 110 --bots random,idle --out out");
    desk
}

#[test]
fn info_accounts_for_the_match_and_every_byte() {
    let desk = recorded();
    let info = desk.json("replay info out/match.replay");
    assert_eq!(
        (&info["turns"], &info["complete"], &info["players"]),
        (&json!(110), &json!(true), &json!(["random", "idle"]))
    );
    assert_eq!(info["commands"], desk.exits(0, "replay dump out/match.replay").stdout.lines().count());
    assert_eq!(
        number(&info["setup_bytes"]) + number(&info["command_bytes"]),
        desk.read("out/match.replay").len() as f64
    );
    assert!(desk.exits(0, "replay info out/match.replay").stdout.contains("generated (128 x 128)"));
    desk.refuses("replay units out/match.replay --turn 110", "has 110 turns, counted from 0, so no turn 110");
}

#[test]
fn a_cut_replay_plays_with_a_warning_and_a_damaged_one_is_refused() {
    let desk = recorded();
    let mut bytes = desk.read("out/match.replay");
    let in_last_turns = bytes.len() - 12;
    desk.write("cut.replay", &bytes[..in_last_turns]);
    let run = desk.exits(0, "replay verify cut.replay --json");
    assert_eq!((&run.json()["turns"], &run.json()["complete"]), (&json!(100), &json!(false)));
    assert!(run.stderr.contains("cut short after 100 turns"));

    bytes[in_last_turns] ^= 1;
    desk.write("bad.replay", bytes);
    for command in ["info", "verify", "units --turn 105"] {
        desk.refuses(&format!("replay {command} bad.replay"), "bad.replay: the replay is damaged after turn 99");
    }
    desk.refuses("replay verify out/player-0.hashlog", "this is not a Phalanx replay");
}

#[test]
fn the_replay_of_a_faulty_player_is_a_mismatch() {
    let desk = Desk::new();
    desk.exits(1, "play --units 60 --inject-desync 0:25:units.hp[3] --out out");
    let run = desk.exits(1, "replay verify out/match.replay --json");
    assert!(run.json()["diverged"][0] == 20 && run.stderr.contains("diverges in turns 20 to"), "{}", run.stderr);
}

#[test]
fn a_replay_does_not_depend_on_the_files_that_it_was_made_from() {
    let desk = Desk::with_scenario();
    desk.write("rules.toml", phalanx::engine::rts::Rules::BUILT_IN_TOML);
    let report = desk.json("play --scenario pass.toml --rules rules.toml --turns 60 --out out");
    for name in ["rules.toml", "pass.toml", "pass.map"] {
        desk.write(name, "changed");
    }
    assert_eq!(desk.json("replay verify out/match.replay")["final_hash"], report["final_hash"]);
}
