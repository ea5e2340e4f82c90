use serde_json::{Value, json};

use super::{Desk, MAP, SCENARIO, number};

const SCRIPT: &str = r#"{"turn":10,"player":0,"order":"move","units":"0-1,3","to":[12.5,1.5]}
{"turn":10,"player":1,"order":"hold","units":"4"}
{"turn":12,"player":0,"order":"stop","units":"1"}
{"turn":70,"player":1,"order":"attack-move","units":"5","to":[10.0,2.25]}
{"turn":99,"player":0,"order":"attack","units":"2","target":5}
"#;

fn final_hash(desk: &Desk, script: &str, more: &str) -> Value {
    desk.write("orders.jsonl", script);
    desk.json(&format!("play --scenario pass.toml --script orders.jsonl --turns 100 {more}"))["final_hash"].clone()
}

#[test]
fn each_command_runs_on_exactly_its_turn_on_any_link() {
    let desk = Desk::with_scenario();
    assert_eq!(
        final_hash(&desk, SCRIPT, "--link awful --out out"),
        final_hash(&desk, SCRIPT, "--link lan --delay 600")
    );
    assert_eq!(desk.exits(0, "replay dump out/match.replay").stdout, SCRIPT);
    let first_unit = |turn: u32| desk.json(&format!("replay units out/match.replay --turn {turn}"))[0].clone();
    assert_eq!(
        first_unit(9),
        json!({"id": 0, "player": 0, "type": "soldier", "x": 2.5, "y": 2.5, "hp": first_unit(0)["hp"]})
    );
    assert!(number(&first_unit(10)["x"]) > 2.5 && number(&first_unit(69)["x"]) > 10.0);
}

#[test]
fn the_dump_of_a_bot_match_plays_to_the_same_hash() {
    let desk = Desk::new();
    let options = "--units 300 --players 3 --turns 900 --seed 5";
    let bots = desk.json(&format!("play {options} --out out"));
    let dump = desk.exits(0, "replay dump out/match.replay").stdout;
    assert_eq!(desk.json("replay dump out/match.replay").as_array().unwrap().len(), dump.lines().count());
    desk.write("dump.jsonl", dump);
    assert_eq!(
        desk.json(&format!("play {options} --script dump.jsonl --link awful"))["final_hash"],
        bots["final_hash"]
    );
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let desk = Desk::with_scenario();
    let clean = final_hash(&desk, SCRIPT, "");
    let saved = |text: &str| format!("\u{feff}{}\r\n \r\n\r\n", text.replace('\n', " \r\n"));
    desk.write("pass.map", saved(MAP));
    desk.write("pass.toml", saved(&SCENARIO.replace("count = 4", "count = 4.0").replace("soldier", "Soldier")));
    let script =
        SCRIPT.replace("10.0", "10").replace(":12,", ": 12.0, ").replace("hold", "Hold").replace("0-1,3", "3, 0 - 1");
    let reversed: Vec<&str> = script.lines().rev().collect();
    assert_eq!(final_hash(&desk, &saved(&reversed.join("\n\n")), ""), clean);
}

#[test]
fn orders_to_foreign_or_unknown_units_do_nothing_and_far_points_mean_the_edge() {
    let desk = Desk::with_scenario();
    let order =
        |units: &str, to: &str| format!(r#"{{"turn":0,"player":0,"order":"move","units":"{units}","to":{to}}}"#);
    let hash = |units: &str, to: &str| final_hash(&desk, &order(units, to), "");
    assert_eq!(hash("4-5,6,999999,4294967295", "[9,2]"), final_hash(&desk, "", ""));
    assert_eq!(hash("0-5", "[-1e300,2]"), hash("0-3", "[-5,2]"));
}

#[test]
fn one_order_reaches_ten_thousand_scattered_units_under_loss() {
    let desk = Desk::new();
    let mut rng = phalanx::engine::Rng::new(1);
    let ids: Vec<u32> = (0..10_000).map(|index| index * 4 + rng.below(3)).collect();
    let units = ids.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
    let line = format!("{}\n", json!({"turn": 2, "player": 1, "order": "hold", "units": units}));
    desk.write("many.toml", "[[army]]\nplayer = 1\ntype = \"soldier\"\ncount = 40000\nat = [300, 300]\n");
    desk.write("orders.jsonl", &line);
    let report = desk.json("play --scenario many.toml --script orders.jsonl --turns 4 --link 50ms~20ms,30% --out out");
    assert_eq!(report["players"][1]["commands_run"], 1);
    assert!(desk.exits(0, "replay dump out/match.replay").stdout == line);
    assert!((2400.0..5000.0).contains(&number(&desk.json("replay info out/match.replay")["command_bytes"])));
}

#[test]
fn commands_past_the_last_turn_are_not_dropped_silently() {
    let desk = Desk::with_scenario();
    desk.write("orders.jsonl", SCRIPT);
    let run = desk.exits(0, "play --scenario pass.toml --script orders.jsonl --turns 70");
    assert!(
        run.stderr.contains("goes on to turn 99, and --turns is 70. Commands that will not run: 2"),
        "{}",
        run.stderr
    );
}
